"""Naming a closed contour by the part of a vocabulary that fits it best.

Every form is first matched at every starting point, by its low harmonics. The best of each kind is
then fitted by least squares, with its pose, width and deformation free.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.optimize import least_squares

from amodal.stimuli.geometry import as_points, signed_area
from amodal.stimuli.grouping.vocabulary import Form, Kind, Vocabulary, along, distances

_POINTS, _STARTS = 64, 48
_HARMONICS = np.r_[-9:0, 1:10]
_RIVALS, _MOST_RIVALS = (1.6, 0.03), 5  # kinds within this factor and margin of the best are fitted
_PLAINER = 1.12  # a deformation must lower the misfit by this factor


@dataclass(frozen=True, eq=False)
class Named:
    form: Form
    centre: complex
    axis: complex  # half of its length, in its direction
    misfit: float  # the RMS distance between it and the contour, over the root of its area

    @property
    def outline(self) -> np.ndarray:
        return self.centre + self.axis * self.form.outline

    def moved(self, origin: complex, scale: float) -> "Named":
        return Named(self.form, origin + scale * self.centre, scale * self.axis, self.misfit)


@dataclass(frozen=True, eq=False)
class Namer:
    vocabulary: Vocabulary

    @cached_property
    def _forms(self) -> list[Form]:
        return [form for kind in self.vocabulary for form in kind.forms()]

    @cached_property
    def _spectra(self) -> np.ndarray:
        return (
            np.array([_spectrum(f.kind.outline(f.width, f.amount)) for f in self._forms])
            .conj()
            .astype("c8")
        )

    @cached_property
    def _shifts(self) -> np.ndarray:
        return np.exp(2j * np.pi * np.outer(_HARMONICS, range(_STARTS)) / _STARTS).astype("c8")

    def prepared(self) -> "Namer":
        """So that other processes need not each work out the spectra."""
        _ = self._spectra
        return self

    def _likeness(self, contour: np.ndarray) -> np.ndarray:
        """[form, start], up to 1."""
        return np.asarray(abs(self._spectra @ (_spectrum(contour)[:, None] * self._shifts)))

    def rough_misfit(self, contour: np.ndarray) -> float:
        """Quick, and for a counter-clockwise contour: the share that the best form leaves."""
        return float(np.sqrt(max(1 - self._likeness(contour).max() ** 2, 0)))

    def name(self, contour: np.ndarray) -> Named:
        likeness = self._likeness(contour)
        left = np.sqrt(np.maximum(1 - likeness.max(axis=1) ** 2, 0))
        best: dict[Kind, int] = {}
        for i in np.argsort(left, kind="stable"):
            if left[i] > _RIVALS[0] * left.min() + _RIVALS[1] or len(best) == _MOST_RIVALS:
                break
            best.setdefault(self._forms[i].kind, i)
        fits = (_fitted(self._forms[i], contour, likeness[i].argmax()) for i in best.values())
        return min(fits, key=lambda f: f.misfit * _PLAINER ** (len(f.form.kind.amounts) > 1))


def _spectrum(contour: np.ndarray) -> np.ndarray:
    spectrum = np.fft.fft(along(contour, _POINTS))[_HARMONICS]
    return (spectrum / np.linalg.norm(spectrum)).astype("c8")


def _fitted(form: Form, contour: np.ndarray, start: int) -> Named:
    origin, size = contour.mean(), np.sqrt(abs(signed_area(as_points(contour))))
    seen = along((contour - origin) / size, 2 * _STARTS)
    design = np.column_stack([np.ones(len(seen)), along(form.outline, len(seen))])
    centre, axis = np.linalg.lstsq(design, np.roll(seen, -2 * start))[0]
    kind = form.kind

    def placed(values: np.ndarray) -> tuple[Form, complex, complex]:
        return Form(kind, *values[4:]), complex(*values[:2]), complex(*values[2:4])

    def misses(values: np.ndarray) -> np.ndarray:
        own, centre, axis = placed(values)
        outline = centre + axis * own.outline
        return np.r_[distances(seen, outline), distances(outline[::3], seen)]

    first = [centre.real, centre.imag, axis.real, axis.imag, form.width, form.amount]
    low = [*[-np.inf] * 4, kind.widths[0] / 1.2, kind.amounts[0] - 1e-6]
    high = [*[np.inf] * 4, kind.widths[-1] * 1.2, kind.amounts[-1] + 1e-6]
    found = least_squares(misses, first, bounds=(low, high), ftol=1e-2, max_nfev=15)
    own, centre, axis = placed(found.x)
    return Named(own, origin + size * centre, size * axis, float(np.sqrt(np.mean(found.fun**2))))
