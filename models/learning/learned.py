"""One learner of shape statistics, here with the whole visible contour in view.

Its distribution for the offset mixes a kernel regression on the gap's features, the posterior of
the known shapes that fit best, and the contour's mirror image as far as an axis is supported. It
predicts the median. Nothing that it draws on has seen the shape in question, or a near-duplicate.

With `upright`, it learns from shapes as they stand, and takes the dots' y axis to point up.
"""

from collections.abc import Collection
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from amodal.models.cache import remember
from amodal.models.chord import Real, chord_frame, reach, upward
from amodal.models.frame import Complex
from amodal.models.interface import Case, Completion, Guess, Trained, Training
from amodal.models.learning import exemplar, regression
from amodal.models.learning import library as libraries
from amodal.models.learning.library import Library
from amodal.models.symmetric import symmetry
from amodal.stimuli.geometry import Points, ProbeLine, as_complex, as_points

# Chosen by cross-validation on the natural shapes, without those that the benchmark holds out.
_EXEMPLAR_SHARE = 0.3
_SHARPNESS, _LOCAL_SHARPNESS = 8.0, 2.0  # a fit to a few dots says less
_MIRROR_SHARE = ((35, 65, 110), (0, 0.22, 0.7))  # by the evidence for the axis
_TAIL = ((0.1, 0.5), (0.12, 0.1))  # by the share hidden, as mixing widens small gaps' intervals
_MIRROR_LAMBDA = 20.0  # of the elastica that bridges what a reflection leaves open
_MOST_MIRROR_SHARE = {"none": 1, "part": 0.2, "all": 0}  # by how much of the gap elastica fills

# These shape the curve only, not its offset.
_NEAR_MEDIAN = 0.01  # in squared reaches: a fit that crosses this far off counts half
_OFF_LINE = 1e-3  # in spacings: keeps the other points off the probe line


@dataclass(frozen=True, eq=False)
class Fit:
    """What was learned from a library without the barred groups."""

    library: Library
    barred: Collection[int]
    weights: NDArray[np.float32]
    end_dots: int | None  # None for the whole contour
    upright: bool = False


def complete(
    visible: Points, n_hidden: int, upright: bool = False, fit: Fit | None = None
) -> Guess:
    if fit:
        return predict(fit, as_complex(visible))
    library, z = libraries.for_natural(as_complex(visible), n_hidden)
    return predict(natural_fit(library, z, None, upright), z)


def train(training: Training, end_dots: int | None = None, upright: bool = False) -> Trained:
    """Cross-fitting: each case is completed from the training shapes and the other folds."""
    library = libraries.of_study(training, upright)
    equations = regression.equations(library, training.n_hidden, end_dots, upright)
    folds = {regression.fold_of(training.groups[case.shape]) for case in training.cases}
    weights = {fold: equations.solve([fold]) for fold in folds}

    def keywords(case: Case) -> dict[str, Fit]:
        group = training.groups[case.shape]
        return {"fit": Fit(library, [group], weights[regression.fold_of(group)], end_dots, upright)}

    return Trained(keywords, [{"shapes": library.count}], libraries.caveats(library))


def natural_fit(
    library: Library, visible: Complex, end_dots: int | None, upright: bool = False
) -> Fit:
    """The fit to the natural shapes, without any that the visible dots may come from."""
    barred = library.lookalikes(visible)
    if end_dots:  # so that a known shape's answer stays when far dots are altered
        barred += library.sources(visible, end_dots)
    folds = tuple(sorted(set(map(regression.fold_of, barred))))
    weights = _natural_weights(library, library.dots - len(visible), end_dots, upright, folds)
    return Fit(library, barred, weights, end_dots, upright)


@lru_cache(maxsize=256)
def _natural_weights(
    library: Library, n_hidden: int, end_dots: int | None, upright: bool, without: tuple[int, ...]
) -> NDArray[np.float32]:
    def compute() -> NDArray[np.float32]:
        return _natural_equations(library, n_hidden, end_dots, upright).solve(without)

    return remember(compute, "learned", library.checksum, n_hidden, end_dots, upright, without)


_natural_equations = lru_cache(maxsize=3)(regression.equations)


def predict(fit: Fit, visible: Complex) -> Guess:
    n_hidden = fit.library.dots - len(visible)
    origin, unit = chord_frame(visible, fit.end_dots)
    z = (visible - origin) / unit
    scale = float(reach(z[0].real, n_hidden))
    up = upward(unit) if fit.upright else None
    fits = exemplar.best_fits(fit.library, z, fit.barred, fit.end_dots, up)
    posterior = fits.posterior(_LOCAL_SHARPNESS if fit.end_dots else _SHARPNESS)
    distribution = regression.projections(z[None], n_hidden, fit.end_dots, up)[0] @ fit.weights
    distribution += _EXEMPLAR_SHARE * (posterior @ regression.below(fits.offsets) - distribution)
    if not fit.end_dots:
        share, offset = _mirror_image(as_points(z), n_hidden)
        distribution += share * (regression.below(np.array(offset / scale)) - distribution)
    tail = float(np.interp((n_hidden + 1) / fit.library.dots, *_TAIL))
    low, median, high = regression.quantiles(distribution, (tail, 0.5, 1 - tail))
    weights = fits.posterior(1) / (_NEAR_MEDIAN + (fits.offsets - median) ** 2)
    curve = _through(weights @ fits.curves / weights.sum(), median * scale)
    length = scale * abs(unit[0])
    return Guess(as_points(curve * unit + origin), interval=(low * length, high * length))


def _mirror_image(visible: Points, n_hidden: int) -> tuple[float, float]:
    """The weight and the offset of the completion by reflection."""
    guess = symmetry.complete(visible, n_hidden, _MIRROR_SHARE[0][0], _MIRROR_LAMBDA)
    share = float(np.interp(float(guess.details["evidence"]), *_MIRROR_SHARE))
    share = min(share, _MOST_MIRROR_SHARE[str(guess.details["fallback"])])
    return share, Completion.of(guess, visible, ProbeLine.of(visible)).offset


def _through(curve: Complex, offset: float) -> Complex:
    """The points between a curve's ends, bent to meet the probe line once, at the offset."""
    before = int((curve.real < 0).sum())
    side = np.where(np.arange(len(curve)) < before, -1, 1)
    curve = side * np.maximum(side * curve.real, _OFF_LINE) + 1j * curve.imag
    t = np.linspace(0, 1, len(curve))
    pair = slice(before - 1, before + 1)
    at = np.interp(0, curve.real[pair], t[pair])
    bump: Real = np.sin(np.pi / 2 * np.minimum(t / at, (1 - t) / (1 - at))) ** 2
    curve = curve - 1j * bump * (offset + np.interp(at, t, curve.imag))
    return np.insert(curve, before, -1j * offset)[1:-1]
