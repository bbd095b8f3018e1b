"""The simple solids that objects are built of. Each is a skin over a series of rings."""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import ArrayLike
from scipy.interpolate import PchipInterpolator

from amodal.stimuli.objects.meshes import Mesh

SIDES = 20  # of what should look round


def skin(rings: np.ndarray) -> Mesh:
    """Over [ring, point, xyz], closed at both ends."""
    count, sides = rings.shape[:2]
    ends = rings[[0, -1]].mean(axis=1, keepdims=True).repeat(sides, axis=1)
    at = np.arange((count + 2) * sides).reshape(-1, sides)
    beside = np.roll(at, -1, axis=1)
    faces = np.stack([at[:-1], beside[:-1], beside[1:], at[:-1], beside[1:], at[1:]], axis=-1)
    return Mesh(np.vstack([ends[0], *rings, ends[1]]), faces.reshape(-1, 3))


def ring(power: float = 2, sides: int = SIDES) -> np.ndarray:
    """A superellipse of radius 1: a circle for the power 2, and ever squarer above it."""
    angle = (np.arange(sides) + 0.5) * 2 * np.pi / sides
    circle = np.column_stack([np.cos(angle), np.sin(angle)])
    return np.sign(circle) * abs(circle) ** (2 / power)


def smooth(rows: ArrayLike, steps: int = 3) -> np.ndarray:
    """A curve through the rows, with this many steps from each to the next. It never overshoots."""
    given = np.asarray(rows, float)
    along = np.arange((len(given) - 1) * steps + 1) / steps
    return np.asarray(PchipInterpolator(np.arange(len(given)), given)(along))


def body(stations: ArrayLike, power: float = 2) -> Mesh:
    """Along x. A station has x, the heights of its bottom and top, and its half width."""
    x, low, high, half = np.asarray(stations, float).T[..., None]
    up, across = ring(power).T
    y = (low + high) / 2 + (high - low) / 2 * up
    return skin(np.stack(np.broadcast_arrays(x, y, half * across), axis=-1))


def turned(profile: ArrayLike, at: ArrayLike = (0, 0, 0), power: float = 2) -> Mesh:
    """Upright, as from a lathe. The profile has rows of height and radius."""
    y, radius = np.asarray(profile, float).T[..., None]
    x, z = ring(power, 28).T
    return skin(np.stack(np.broadcast_arrays(radius * x, y, radius * z), axis=-1) + at)


def tube(path: ArrayLike, radius: ArrayLike, sides: int = 10) -> Mesh:
    """Along a path that lies nearly in one plane."""
    points = np.asarray(path, float)
    ahead = np.gradient(points, axis=0)
    ahead /= np.linalg.norm(ahead, axis=1, keepdims=True)
    side = np.cross(ahead, np.eye(3)[abs(ahead).max(axis=0).round(6).argmin()])
    side /= np.linalg.norm(side, axis=1, keepdims=True)
    across = ring(2, sides) @ np.stack([side, np.cross(ahead, side)], axis=1)
    return skin(points[:, None] + across * np.reshape(radius, (-1, 1, 1)))


def slab(outline: ArrayLike, through: ArrayLike) -> Mesh:
    """An outline in space that its centre sees whole, moved by half of `through` each way."""
    half = np.divide(through, 2)
    return skin(np.stack([np.subtract(outline, half), np.add(outline, half)]))


def box(centre: ArrayLike, size: Sequence[float], lean: float = 0) -> Mesh:
    """`lean` shifts it in x, for each unit of height."""
    square = np.array([[1, 0, 1], [1, 0, -1], [-1, 0, -1], [-1, 0, 1]]) * np.divide(size, 2)
    return slab(square + centre, (lean * size[1], size[1], 0))


def cushion(centre: ArrayLike, size: Sequence[float], power: float = 5, lean: float = 0) -> Mesh:
    """A box with rounded edges."""
    radius, y = np.roll(ring(power), SIDES // 4, axis=0)[: SIDES // 2].T[..., None]
    x, z = ring(power).T
    rings = np.stack(np.broadcast_arrays(radius * x, y, radius * z), axis=-1) * np.divide(size, 2)
    rings[..., 0] += lean * rings[..., 1]
    return skin(rings + centre)


def wheel(centre: ArrayLike, radius: float, width: float) -> Mesh:
    """On an axle along z, with a sunken hub."""
    z = np.array([-0.3, -0.5, -0.5, -0.35, 0.35, 0.5, 0.5, 0.3])[:, None] * width
    radii = np.array([0.55, 0.62, 0.88, 1, 1, 0.88, 0.62, 0.55])[:, None] * radius
    x, y = ring().T
    return skin(np.stack(np.broadcast_arrays(radii * x, radii * y, z), axis=-1) + centre)


def arc(centre: ArrayLike, radii: ArrayLike, start_deg: float, end_deg: float) -> np.ndarray:
    """A path along an ellipse in the plane of x and y."""
    angle = np.radians(np.linspace(start_deg, end_deg, 3 + int(abs(end_deg - start_deg) / 15)))
    flat = np.column_stack([np.cos(angle), np.sin(angle)]) * radii
    return np.pad(flat, [(0, 0), (0, 1)]) + centre


def pair(*parts: Mesh) -> Iterator[Mesh]:
    """Each part, and its mirror image on the other side of z = 0."""
    for part in parts:
        yield part
        yield Mesh(part.vertices * (1, 1, -1), part.faces)
