"""A square cloth that falls on an object and comes to rest, by position-based dynamics.

Müller, Heidelberger, Hennix and Ratcliff, Position Based Dynamics (2007), in many short steps.
Particles on a grid are joined to their neighbours by stiff threads, and by weak ones across the
diagonals (shear) and to the next but one (bending). Air slows them, and the object holds them off
with Coulomb friction. The cloth does not collide with itself.

It uses + − × / and square roots only, which round alike on all processors.
"""

import math
from dataclasses import dataclass
from functools import cache

import numpy as np

from amodal.stimuli.objects.meshes import Mesh
from amodal.stimuli.objects.raster import compiled

CELLS, REACH = 80, 0.6  # the grid of distances from the object, and how far it extends from 0
_CELL = 2 * REACH / (CELLS - 1)
_BAND = 0.09  # greater distances are not told apart
FRICTION = 1.0
DRAG = 1.6  # the share of its speed that the air takes, in half the time of a free fall of 1
SIDE = 2.2  # in objects' diameters
_F = np.float32


@dataclass(frozen=True)
class Weave:
    """Times are in steps. A weaker `gravity` a step is a shorter step, and so a stiffer thread."""

    particles: int  # along a side
    clearance: float  # from the object: over half a mesh's diagonal, so that no spike gets through
    gravity: float
    shear: float
    bending: float
    at_rest: float  # the speed below which it is, as a share of that after a fall of 1
    side: float = SIDE


FINE = Weave(96, 0.024, 4e-6, 0.002, 0.012, 0.002)  # for stimuli
COARSE = Weave(36, 0.048, 3e-5, 0.0015, 0.0005, 0.01)  # for an observer's guesses


@dataclass(frozen=True)
class Drape:
    mesh: Mesh
    rests: bool
    steps: int


def distances(mesh: Mesh) -> np.ndarray:
    """From the object's surface, on the grid. They have no sign, so a mesh may have holes."""
    if not abs(mesh.vertices).max() < REACH - _BAND:
        raise ValueError("the mesh must be fitted")
    return np.sqrt(_squared_distances((mesh.vertices + REACH) / _CELL, mesh.faces)) * _F(_CELL)


def laid_out(weave: Weave, height: float, rng: np.random.Generator) -> np.ndarray:
    """[particle, xyz] before the fall: level, at a random angle, and very slightly uneven."""
    along = (np.arange(weave.particles) / (weave.particles - 1) - 0.5) * weave.side
    u, v = (own.ravel() for own in np.meshgrid(along, along))
    t = rng.uniform(0, 1)
    cos, sin = (1 - t * t) / (1 + t * t), 2 * t / (1 + t * t)
    y = height + rng.uniform(0, 0.002, len(u))
    return np.column_stack([cos * u - sin * v, y, sin * u + cos * v])


def drape(field: np.ndarray, turn: np.ndarray, weave: Weave, rng: np.random.Generator) -> Drape:
    """Over the object of these `distances`, turned by this matrix and held still."""
    return fall(laid_out(weave, 0.5 + weave.clearance, rng), field, turn, weave)


def fall(start: np.ndarray, field: np.ndarray, turn: np.ndarray, weave: Weave) -> Drape:
    n, spacing = weave.particles, weave.side / (weave.particles - 1)
    column = np.arange(n * n) % n
    threads = [  # how far on the other particle is, in rows and columns, and the stiffness
        *((0, 2, weave.bending), (2, 0, weave.bending), (1, 1, weave.shear), (1, -1, weave.shear)),
        *((0, 1, 0.32), (1, 0, 0.32)),  # from a third on, a step would overshoot
    ]
    offsets = np.array([rows * n + columns for rows, columns, _ in threads])
    lengths = np.array([spacing * math.sqrt(r * r + c * c) for r, c, _ in threads], _F)
    stiffness = np.array([k * (column + c >= 0) * (column + c < n) for _, c, k in threads], _F)
    points, speed = np.ascontiguousarray(start.T, _F), math.sqrt(2 * weave.gravity)
    most = int(60 / speed)
    steps = _fall(
        *(points, offsets, lengths, stiffness, field, (turn / _CELL).astype(_F)),
        *(
            _F(weave.clearance),
            _F(weave.gravity),
            _F(1 - DRAG * speed),
            weave.at_rest * speed,
            most,
        ),
    )
    return Drape(Mesh(points.T.astype(float, order="C"), _faces(n)), steps < most, steps)


@cache
def _faces(n: int) -> np.ndarray:
    at = np.arange(n * n).reshape(n, n)
    a, b, c, d = at[:-1, :-1], at[:-1, 1:], at[1:, 1:], at[1:, :-1]
    return np.stack([a, b, c, a, c, d], axis=-1).reshape(-1, 3)


@compiled
def _squared_distances(vertices: np.ndarray, faces: np.ndarray) -> np.ndarray:
    """In cells. Each face is sampled densely, and one sample in each half cell marks the grid."""
    band = _BAND / _CELL
    squares = np.full((CELLS, CELLS, CELLS), band * band, np.float32)
    taken = np.zeros((2 * CELLS, 2 * CELLS, 2 * CELLS), np.bool_)
    for f in range(len(faces)):
        for corner in range(3):  # from each edge to the centre, so that edges are sampled exactly
            a, b = vertices[faces[f, corner]], vertices[faces[f, (corner + 1) % 3]]
            c = vertices[faces[f, (corner + 2) % 3]]
            ex, ey, ez = b[0] - a[0], b[1] - a[1], b[2] - a[2]
            cx, cy, cz = (ex + c[0] - a[0]) / 3, (ey + c[1] - a[1]) / 3, (ez + c[2] - a[2]) / 3
            edge, along = ex * ex + ey * ey + ez * ez + 1e-12, ex * cx + ey * cy + ez * cz
            rows = int(math.sqrt(max(cx * cx + cy * cy + cz * cz - along * along / edge, 0))) + 1
            for row in range(rows + 1):
                t = row / rows
                count = int(1.5 * math.sqrt(edge) * (1 - t)) + 1
                for step in range(count):
                    s = (1 - t) * step / count
                    x, y, z = a[0] + t * cx + s * ex, a[1] + t * cy + s * ey, a[2] + t * cz + s * ez
                    if not taken[int(2 * x), int(2 * y), int(2 * z)]:
                        taken[int(2 * x), int(2 * y), int(2 * z)] = True
                        _mark(squares, x, y, z, band)
    return squares


@compiled
def _mark(squares: np.ndarray, x: float, y: float, z: float, band: float) -> None:
    for i in range(math.ceil(x - band), int(x + band) + 1):
        for j in range(math.ceil(y - band), int(y + band) + 1):
            flat = (i - x) * (i - x) + (j - y) * (j - y)
            if flat < band * band:
                for k in range(math.ceil(z - band), int(z + band) + 1):
                    squares[i, j, k] = min(squares[i, j, k], _F(flat + (k - z) * (k - z)))


@compiled
def _pull(
    points: np.ndarray, offset: int, length: _F, stiffness: np.ndarray, work: np.ndarray
) -> None:
    """Move all the threads of one direction toward their length."""
    count = points.shape[1] - offset
    x, y, z = points[0], points[1], points[2]
    far_x, far_y, far_z = x[offset:], y[offset:], z[offset:]
    by_x, by_y, by_z = work[0], work[1], work[2]
    for i in range(count):
        dx, dy, dz = far_x[i] - x[i], far_y[i] - y[i], far_z[i] - z[i]
        share = stiffness[i] * (_F(1) - length / np.sqrt(dx * dx + dy * dy + dz * dz + _F(1e-12)))
        by_x[i], by_y[i], by_z[i] = share * dx, share * dy, share * dz
    for axis in range(3):
        near, far, by = points[axis], points[axis, offset:], work[axis]
        for i in range(count):
            near[i] += by[i]
        for i in range(count):
            far[i] -= by[i]


@compiled
def _hold_off(
    points: np.ndarray, before: np.ndarray, field: np.ndarray, turn: np.ndarray, clearance: _F
) -> None:
    """`turn` takes a point to the object's own axes, in cells."""
    middle, one = _F((CELLS - 1) / 2), _F(1)
    for p in range(points.shape[1]):
        x, y, z = points[0, p], points[1, p], points[2, p]
        if not x * x + y * y + z * z < _F(0.58 * 0.58):
            continue
        u = turn[0, 0] * x + turn[1, 0] * y + turn[2, 0] * z + middle
        v = turn[0, 1] * x + turn[1, 1] * y + turn[2, 1] * z + middle
        w = turn[0, 2] * x + turn[1, 2] * y + turn[2, 2] * z + middle
        i, j, k = np.uint32(u), np.uint32(v), np.uint32(w)
        if field[i, j, k] > clearance + _F(1.75 * _CELL):
            continue
        u, v, w = u - _F(i), v - _F(j), w - _F(k)
        a, b, c, d = field[i, j, k], field[i, j + 1, k], field[i + 1, j, k], field[i + 1, j + 1, k]
        da, db = field[i, j, k + 1] - a, field[i, j + 1, k + 1] - b
        dc, dd = field[i + 1, j, k + 1] - c, field[i + 1, j + 1, k + 1] - d
        a, b, c, d = a + w * da, b + w * db, c + w * dc, d + w * dd
        near, far = a + v * (b - a), c + v * (d - c)
        depth = clearance - (near + u * (far - near))
        if depth <= 0:
            continue
        du, dv = far - near, (one - u) * (b - a) + u * (d - c)
        dw = (one - u) * (da + v * (db - da)) + u * (dc + v * (dd - dc))
        nx = turn[0, 0] * du + turn[0, 1] * dv + turn[0, 2] * dw
        ny = turn[1, 0] * du + turn[1, 1] * dv + turn[1, 2] * dw
        nz = turn[2, 0] * du + turn[2, 1] * dv + turn[2, 2] * dw
        scale = one / np.sqrt(nx * nx + ny * ny + nz * nz + _F(1e-12))
        nx, ny, nz = nx * scale, ny * scale, nz * scale
        dx, dy, dz = x - before[0, p], y - before[1, p], z - before[2, p]
        out = dx * nx + dy * ny + dz * nz
        dx, dy, dz = dx - out * nx, dy - out * ny, dz - out * nz
        held = min(one, _F(FRICTION) * depth / np.sqrt(dx * dx + dy * dy + dz * dz + _F(1e-20)))
        points[0, p], points[1, p] = x + depth * nx - held * dx, y + depth * ny - held * dy
        points[2, p] = z + depth * nz - held * dz


@compiled
def _fall(
    points: np.ndarray,
    offsets: np.ndarray,
    lengths: np.ndarray,
    stiffness: np.ndarray,
    field: np.ndarray,
    turn: np.ndarray,
    clearance: _F,
    gravity: _F,
    kept: _F,
    at_rest: float,
    most: int,
) -> int:
    """Move [xyz, particle] in place until their mean speed is `at_rest`. Gives the steps taken."""
    before, checked, work = points.copy(), points.copy(), np.empty_like(points)
    every = most // 120
    for step in range(1, most + 1):
        for axis in range(3):
            now, last, down = points[axis], before[axis], gravity if axis == 1 else _F(0)
            for i in range(len(now)):
                now[i], last[i] = now[i] + kept * (now[i] - last[i]) - down, now[i]
        for thread in range(len(offsets)):
            _pull(points, offsets[thread], lengths[thread], stiffness[thread], work)
        _hold_off(points, before, field, turn, clearance)
        if step % every == 0:
            moved = 0.0
            for i in range(points.shape[1]):
                dx, dy = points[0, i] - checked[0, i], points[1, i] - checked[1, i]
                dz = points[2, i] - checked[2, i]
                moved += math.sqrt(dx * dx + dy * dy + dz * dz)
            if moved < at_rest * every * points.shape[1]:
                return step
            checked[:] = points
    return most
