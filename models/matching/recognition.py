"""The observers that only compare the three pictures, and imagine nothing.

The bottom-up one takes the test object whose features correlate best with the target's. The
fine-tuned one first passes them through a linear read-out, learned on other objects: the
discriminant axes (Fisher, 1936) that tell those apart across poses, and with or without a cloth.
"""

import numpy as np
from sklearn.decomposition import PCA
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

from amodal.models.matching.encoders import Encoder, evidence
from amodal.models.matching.library import known
from amodal.models.matching.synthesis import imagined
from amodal.stimuli.objects.pictures import Solid

VIEWS = 4  # of each object as a target, and as many as a test object
COMPONENTS, AXES = 300, 40


def bottom_up(trials: np.ndarray, encode: Encoder) -> list[float]:
    """The evidence for the first test. Pictures are [trial, target and tests, row, column]."""
    return _compared(np.array([encode(pictures) for pictures in trials]))


def fine_tuned(
    trials: np.ndarray, occluded: bool, limit_deg: float, encode: Encoder, objects: int
) -> list[float]:
    rng, seen = np.random.default_rng(0), []
    for solid in map(Solid, known(objects)):
        poses = rng.uniform(-limit_deg, limit_deg, (2 * VIEWS, 3))
        views = [imagined(solid, pose, occluded and i < VIEWS, rng) for i, pose in enumerate(poses)]
        seen.append(encode(np.array(views)))
    examples, labels = np.vstack(seen), np.arange(objects).repeat(2 * VIEWS)
    reduce = PCA(min(COMPONENTS, 2 * objects), copy=False, random_state=0)
    read_out = LinearDiscriminantAnalysis(n_components=min(AXES, objects - 1))
    read_out.fit(reduce.fit_transform(examples), labels)
    found = read_out.transform(reduce.transform(np.vstack([encode(own) for own in trials])))
    found /= np.linalg.norm(found, axis=1, keepdims=True)
    return _compared(found.reshape(len(trials), 3, -1))


def _compared(vectors: np.ndarray) -> list[float]:
    distances = 1 - np.einsum("id,ijd->ji", vectors[:, 0], vectors[:, 1:], dtype=float)
    return list(evidence(*distances).round(6).tolist())
