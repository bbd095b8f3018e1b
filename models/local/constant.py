"""A reference that ignores the shape: the same outward offset for every gap of one size.

The offset is a share of the contour's length, which the dots' spacing gives. Like elastica's λ, the
share is the one with the least mean absolute error on training shapes.
"""

from functools import cache

import numpy as np

from amodal.models.interface import Guess, ModelFailure, Trained, Training
from amodal.models.training import GAPS_PER_SHAPE, Shapes, training_gaps, usual_training
from amodal.stimuli.geometry import Points, ProbeLine, spacing


def complete(visible: Points, n_hidden: int, share: float | None = None) -> Guess:
    dots = len(visible) + n_hidden
    share = _default_share(dots, n_hidden) if share is None else share
    apex = ProbeLine.of(visible).at([share * dots * spacing(visible)])
    return Guess(apex, details={"share": share})


def train(training: Training) -> Trained:
    share = _best(training.shapes, training.n_hidden)
    return Trained(lambda case: {"share": share}, [{"share": share}])


@cache
def _default_share(dots: int, n_hidden: int) -> float:
    training = usual_training(dots, n_hidden)
    return _best(training.shapes, training.n_hidden)


def _best(shapes: Shapes, n_hidden: int) -> float:
    """Errors count in shape units, so the least absolute error is at a weighted median."""
    gaps = training_gaps(shapes, n_hidden, GAPS_PER_SHAPE)
    if not gaps.owners:
        raise ModelFailure(
            "there is no shape to train on; give it, as in --set constant.share=0.02"
        )
    length = np.array([(len(visible) + n_hidden) * spacing(visible) for visible in gaps.visible])
    weights = length / gaps.shape_unit
    return float(np.quantile(gaps.truth / length, 0.5, method="inverted_cdf", weights=weights))
