"""Analysis by synthesis: complete the contour as known shapes that fit its visible dots do.

Every shape and its mirror image is fitted at every starting dot, by shift, turn and scale, with the
dots near the gap counting most. With noise of unknown size, a fit that leaves the squared error E
has likelihood E^(−ν). Each fit's hidden part is stretched onto the gap, and the completion is the
one at the posterior median of the offset.
"""

from collections.abc import Collection, Mapping
from dataclasses import dataclass

import numpy as np

from amodal.common.errors import InputError
from amodal.models.chord import STANDARD_DOTS, Real, chord_frame, crossing, cut, from_gap, reach
from amodal.models.frame import Complex
from amodal.models.interface import Guess, ModelFailure, Trained, Training
from amodal.models.learning import library as libraries
from amodal.models.learning.library import Library
from amodal.stimuli.geometry import Points, as_complex, as_points

# Empirical values. ν sets the intervals' width, and is chosen for their coverage.
_SHARPNESS = ((0.25, 0.5), (4, 3))  # ν by the share hidden: less contour says less
_KEPT = 300  # the best fits, which stand for the whole posterior
_AMBIGUOUS = 0.05  # prior weight of a hidden part that crosses the probe line more than once
_CHORD_WEIGHT = 0.1  # of the squared difference in chord and reach, in half lengths of the gap
# A dot's weight is a power of its distance from the gap. Small gaps need the near dots most, so the
# exponent is −_FALLOFF / √(share hidden), up to a limit.
_FALLOFF, _STEEPEST_FALLOFF = 0.7, 3


@dataclass(frozen=True, eq=False)
class Fits:
    """The best fits, stretched onto the gap in its chord frame, in order of their offsets."""

    curves: Complex
    offsets: Real  # as a share of the reach
    misfit: Real
    prior: Real

    def posterior(self, sharpness: float) -> Real:
        weights = self.prior * (self.misfit / self.misfit.min()) ** -sharpness
        return weights / weights.sum()


def complete(
    visible: Points,
    n_hidden: int,
    shapes: Mapping[str, Points] | None = None,
    known: tuple[Library, Collection[int]] | None = None,
) -> Guess:
    """Draws on the caller's `shapes`, a study's `known` ones, or else the unlike natural ones."""
    z = as_complex(visible)
    if known:
        library, barred = known
    elif shapes is not None:
        library, barred = libraries.of_shapes(shapes, len(z) + n_hidden), ()
    else:
        library, z = libraries.for_natural(z, n_hidden)
        barred = library.lookalikes(z)
    n_hidden = library.dots - len(z)
    origin, unit = chord_frame(z)
    z = (z - origin) / unit
    fits = best_fits(library, z, barred)
    posterior = fits.posterior(float(np.interp((n_hidden + 1) / library.dots, *_SHARPNESS)))
    low, middle, high = np.searchsorted(posterior.cumsum(), (0.1, 0.5, 0.9))  # an 80% interval
    length = float(reach(z[0].real, n_hidden)) * abs(unit[0])
    return Guess(
        as_points(fits.curves[middle, 1:-1] * unit + origin),
        interval=(fits.offsets[low] * length, fits.offsets[high] * length),
        details={"effective_fits": float(1 / (posterior @ posterior))},
    )


def train(training: Training, shapes: None = None) -> Trained:
    if shapes is not None:
        raise InputError("in a study, exemplar draws on the study's own shapes; leave out `shapes`")
    library = libraries.of_study(training)
    return Trained(
        lambda case: {"known": (library, [training.groups[case.shape]])},
        [{"shapes": library.count}],
        libraries.caveats(library),
    )


def best_fits(
    library: Library,
    visible: Complex,
    barred: Collection[int],
    end_dots: int | None = None,
    up: Complex | None = None,
) -> Fits:
    """The fits to dots in their chord frame, or to the `end_dots` beside each end of the gap."""
    n_hidden, steps = library.dots - len(visible), from_gap(len(visible))
    falloff = min(_FALLOFF * np.sqrt(library.dots / (n_hidden + 1)), _STEEPEST_FALLOFF)
    weights = (1 + steps * STANDARD_DOTS / library.dots) ** -falloff
    misfit = library.misfit(visible, weights * (steps < (end_dots or len(visible))), up)
    misfit[np.isin(library.groups, list(barred))] = np.inf
    kept = min(_KEPT, np.isfinite(misfit).sum())
    if not kept:
        raise ModelFailure("no shape is left to learn from")
    best = np.argpartition(misfit, kept - 1, axis=None)[:kept]
    _, curves = cut(library.runs(*np.divmod(best, library.dots)), n_hidden, end_dots)
    half_chord, own = visible[0].real, curves[:, -1:].real
    height, own_height = reach(half_chord, n_hidden), reach(own, n_hidden)
    stretch = np.hypot(half_chord - own, height - own_height)[:, 0] * 2 / (n_hidden + 1)
    misfit = misfit.ravel()[best] + _CHORD_WEIGHT * stretch**2
    x = curves.real + np.clip(curves.real / own, -1, 1) * (half_chord - own)  # overhangs stay
    curves = x + 1j * curves.imag * height / own_height
    offsets, crossings = crossing(curves)
    order = np.argsort(offsets)
    prior = np.where(crossings == 1, 1, _AMBIGUOUS)
    return Fits(curves[order], offsets[order] / height, misfit[order], prior[order])
