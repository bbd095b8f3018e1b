"""The small learned measures: each is a chance, from features through one hidden layer."""

from functools import cache
from pathlib import Path

import numpy as np
from scipy.special import expit

WEIGHTS = Path(__file__).with_name("weights")


def chance(measure: str, features: np.ndarray) -> np.ndarray:
    """For each row of features. `training/measures.py` fits the weights."""
    first, shift, second, offset = _weights(measure)
    return np.asarray(expit(np.maximum(features @ first + shift, 0) @ second + offset))[:, 0]


@cache
def _weights(measure: str) -> list[np.ndarray]:
    with np.load(WEIGHTS / f"{measure}.npz") as stored:
        return list(stored.values())
