"""Restoring the match of turning angles after controls are resampled to another dot count."""

import numpy as np
import shapely
from scipy.ndimage import gaussian_filter1d

from amodal.stimuli.geometry import as_complex, as_points, turning_angles
from amodal.stimuli.spacing import close_walks

_ROUNDS = 30
_REACH_DOTS = 2
_FIRST_SHARE = 0.5  # of the wanted bend that a round applies; halved whenever a shape crosses
_JITTER_RAD = 1e-4


def bent_like(shapes: np.ndarray, like: np.ndarray) -> np.ndarray:
    """Bend even shapes, (shapes, dots, 2), until their pooled angles are those of `like`.

    Each angle moves toward the angle of the same rank in `like`. The shapes stay closed, even and
    simple: a bend that would make one cross itself is dropped, and a smaller one tried next.
    """
    shapes, rng = shapes.copy(), np.random.default_rng(0)
    pooled = np.sort(turning_angles(like), axis=None)
    wanted = pooled[np.linspace(0, len(pooled) - 1, shapes.size // 2).astype(int)]
    share = np.full((len(shapes), 1), _FIRST_SHARE)
    for _ in range(_ROUNDS):
        angles = turning_angles(shapes)
        bend = -angles
        # Dots on one straight edge tie at zero; the jitter ranks them alike on every machine.
        bend.flat[np.argsort(angles + rng.normal(0, _JITTER_RAD, angles.shape), axis=None)] += (
            wanted
        )
        swing = share * np.cumsum(bend - bend.mean(axis=1, keepdims=True), axis=1)
        # Each bend is undone within a few dots, which leaves the whole as it was.
        swing -= gaussian_filter1d(swing, _REACH_DOTS, axis=1, mode="wrap")
        z = as_complex(shapes)
        steps = (np.roll(z, -1, axis=1) - z) * np.exp(1j * swing)
        bent = as_points(close_walks(np.pad(np.cumsum(steps, axis=1), ((0, 0), (1, 0)))))
        rings = shapely.linearrings(bent)
        good = shapely.is_simple(rings) & shapely.is_ccw(rings)
        shapes[good] = bent[good]
        share[~good] /= 2
    return shapes
