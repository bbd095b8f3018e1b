"""What an observer takes from pictures: unit vectors, whose product is a correlation."""

from collections.abc import Callable

import numpy as np
from scipy.ndimage import gaussian_filter

from amodal.models.matching import network

SIZE_PX = 112  # of the pictures that observers see
BLUR_PX = 2

Encoder = Callable[[np.ndarray], np.ndarray]  # from 8-bit greys, [picture, row, column]


def pixels(pictures: np.ndarray) -> np.ndarray:
    return _unit(gaussian_filter(pictures.astype(np.float32), BLUR_PX, axes=(1, 2))[:, ::2, ::2])


def features(pictures: np.ndarray) -> np.ndarray:
    """The network's last three stages, which count alike."""
    return np.hstack([_unit(maps) for maps in network.feature_maps(pictures)[1:]]) / 3**0.5


def _unit(values: np.ndarray) -> np.ndarray:
    rows = values.reshape(len(values), -1)
    rows = rows - rows.mean(axis=1, keepdims=True)
    return np.asarray(rows / np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), 1e-12))


def evidence(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """For the first of two objects, from −1 to 1, given each one's distance from the target."""
    return np.asarray((second - first) / np.maximum(first + second, 1e-12))
