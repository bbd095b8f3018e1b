"""Corners as drawn: rows of an edge's end, the vertex and the other end. Complex, with y up."""

import numpy as np

_APART = 2.4  # edges: the least way along a contour from one vertex to the next
_PLACES = 6  # that a vertex may take, within the length of an edge


def jittered(
    corners: np.ndarray, place: float, rotation_deg: float, rng: np.random.Generator
) -> np.ndarray:
    """Each is moved by `place` in a random direction, and turned left or right about its vertex.

    The directions do not depend on the amounts, and they turn with the corner.
    """
    vertices, count = corners[:, 1:2], len(corners)
    ways = np.exp(2j * np.pi * rng.random((count, 1)) + 1j * np.angle(corners[:, :1] - vertices))
    turns = np.exp(1j * np.radians(rotation_deg) * rng.choice([-1, 1], (count, 1)))
    return np.asarray(vertices + place * ways + turns * (corners - vertices))


def along_contour(run: np.ndarray, edge: float) -> np.ndarray:
    """Corners that follow an open run: one at each end, and then where it bends most."""
    path = np.r_[0, abs(np.diff(run)).cumsum()]
    edge = min(edge, path[-1] / 2)
    places = np.linspace(edge, path[-1] - edge, round(_PLACES * (path[-1] / edge - 2)) + 1)
    corners = np.interp(places[:, None] + [-edge, 0, edge], path, run)
    steps = np.diff(corners, axis=1)
    bends = abs(np.angle(steps[:, 1] * steps[:, 0].conj())).round(4)
    kept = sorted({0, len(places) - 1})
    for i in np.argsort(-bends, kind="stable").tolist():
        if abs(places[kept] - places[i]).min() > _APART * edge:
            kept.append(i)
    return np.asarray(corners[sorted(kept)])
