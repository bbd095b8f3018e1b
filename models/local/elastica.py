"""Elastica: the curve, tangent to both visible end segments, that minimises ∫(κ² + λ) ds.

Its length is free, and the chord is the unit of length. λ is the value with the least mean absolute
error on training shapes.
"""

import math
from collections.abc import Sequence
from functools import cache

import numpy as np

from amodal.models.cache import remember
from amodal.models.frame import end_angles
from amodal.models.interface import Guess, ModelFailure, Trained, Training
from amodal.models.local.elastica_solver import solve, sweep
from amodal.models.training import (
    FEWEST_SHAPES,
    GAPS_PER_SHAPE,
    SHAPES,
    Shapes,
    training_gaps,
    usual_training,
)
from amodal.stimuli.geometry import MIDDLE, Points, ProbeLine

SEGMENTS = 48  # finer curves hardly move the offset: see docs/models.md
LAMBDAS = 2 ** (np.arange(-4, 25) / 2)  # 0.25 to 4096
_NO_SHAPES = "there is no other shape to train λ on; give it, as in --set elastica.lam=20"


def complete(
    visible: Points, n_hidden: int, lam: float | None = None, segments: int = SEGMENTS
) -> Guess:
    if lam is None:
        lam = default_lambda(len(visible) + n_hidden, n_hidden, segments)
    points = np.empty((segments + 1, 2))
    energy = solve(*end_angles(visible), lam, points)
    if energy == math.inf:
        raise ModelFailure("the search for the least energy did not converge")
    a, b = complex(*visible[-1].tolist()), complex(*visible[0].tolist())
    curve = points[1:-1].view(complex) * (b - a) + a
    return Guess(curve.view(float), details={"lam": lam, "energy": energy})


def offsets(
    visible: Points, n_hidden: int, at: float, lam: Sequence[float], segments: int = SEGMENTS
) -> np.ndarray:
    found, points = np.empty((1, len(lam))), np.empty((segments + 1, 2))
    sweep(np.array([end_angles(visible)]), np.array(lam, float), at, points, found)
    return found[0] * ProbeLine.of(visible).chord


def train(training: Training, segments: int = SEGMENTS) -> Trained:
    """If hardly a shape is left unscored, each scored one gets the λ that suits the others."""
    crossed = len(training.shapes) < FEWEST_SHAPES
    shapes = training.scored if crossed else training.shapes
    owners, errors = _errors(shapes, training.n_hidden, segments)
    curve = errors.mean(axis=0)
    best = int(curve.argmin())
    at_end = best in (0, len(LAMBDAS) - 1)
    shared = {"at_end": at_end, "shapes": len(set(owners)), "gaps": len(owners)}
    rows = [
        {"lam": lam, "mae": float(curve[i]), "chosen": i == best, **shared}
        for i, lam in enumerate(LAMBDAS.tolist())
    ]
    notes = []
    if at_end:
        notes.append(
            f"the training error is still falling at λ = {LAMBDAS[best]:g}, the end of the swept"
            " range." + (" Elastica then comes close to the straight line." if best else "")
        )
    if not crossed:
        return Trained(lambda case: {"lam": float(LAMBDAS[best])}, rows, notes)
    notes.append(
        "too few shapes are unscored, so each stimulus has a λ trained on the class's other scored"
        " shapes, without its own or any near-duplicate. The curve shows all of them together."
    )
    groups = np.array([training.groups[name] for name in owners])
    without = cache(lambda group: _best(errors[groups != group]))
    return Trained(lambda case: {"lam": without(training.groups[case.shape])}, rows, notes)


@cache
def default_lambda(dots: int, n_hidden: int, segments: int = SEGMENTS) -> float:
    """λ as trained on natural shapes, with this many dots and this share hidden."""
    training = usual_training(dots, n_hidden)
    return _best(_errors(training.shapes, training.n_hidden, segments)[1])


def _best(errors: np.ndarray) -> float:
    if not len(errors):
        raise ModelFailure(_NO_SHAPES)
    return float(LAMBDAS[errors.mean(axis=0).argmin()])


def _errors(shapes: Shapes, n_hidden: int, segments: int) -> tuple[list[str], np.ndarray]:
    """Each training gap's shape, and its absolute error in shape units at each λ."""

    def compute() -> tuple[list[str], np.ndarray]:
        per_shape = max(GAPS_PER_SHAPE, SHAPES * GAPS_PER_SHAPE // len(shapes))
        gaps = training_gaps(shapes, n_hidden, per_shape)
        if not gaps.owners:
            raise ModelFailure(_NO_SHAPES)
        offsets = np.empty((len(gaps.owners), len(LAMBDAS)))
        angles = np.array([end_angles(visible) for visible in gaps.visible])
        sweep(angles, LAMBDAS, MIDDLE, np.empty((segments + 1, 2)), offsets)
        if np.isnan(offsets).any():
            raise ModelFailure("the search for the least energy did not converge in training")
        return gaps.owners, (abs(offsets.T * gaps.chord - gaps.truth) / gaps.shape_unit).T.copy()

    return remember(compute, "λ", sorted(shapes.items()), n_hidden, segments)
