"""Statistics by which two shape sets are matched and compared. Sets are (shapes, dots, 2)."""

import numpy as np
from scipy.spatial import KDTree

from amodal.stimuli.geometry import Points, as_complex, turning_angles


def angle_distance(shapes: np.ndarray, others: np.ndarray, resolution_rad: float = 1e-12) -> float:
    """The Kolmogorov–Smirnov distance between the pooled turning angles of two sets."""
    pooled = [
        np.sort(np.round(turning_angles(s) / resolution_rad), axis=None) for s in (shapes, others)
    ]
    first, second = (np.searchsorted(p, np.concatenate(pooled), "right") / len(p) for p in pooled)
    return float(np.abs(first - second).max())


def neighbour_correlation(shapes: np.ndarray) -> float:
    """The correlation of each turning angle with the next, pooled; 0 where angles do not vary."""
    angles = turning_angles(shapes)
    angles -= angles.mean()
    return float((angles * np.roll(angles, 1, axis=-1)).mean() / (angles.var() + 1e-9))


def compactness(shapes: np.ndarray) -> np.ndarray:
    """4π × area / perimeter² of each shape: 1 for a circle, near 0 for a thin or ragged shape."""
    z = as_complex(shapes - shapes.mean(axis=-2, keepdims=True))
    following = np.roll(z, -1, axis=-1)
    area = (z.conj() * following).imag.sum(axis=-1) / 2
    return 4 * np.pi * area / np.abs(following - z).sum(axis=-1) ** 2


def crowded_dots(points: Points) -> int:
    """How many even dots lie within half a spacing of another, so that their order is unclear."""
    nearest = KDTree(points).query(points, k=2)[0][:, 1]
    return int((nearest < np.linalg.norm(points[1] - points[0]) / 2).sum())
