"""A Metropolis chain over simple, closed, counter-clockwise polygons with edges of length 1.

Its stationary density, over turning angles θ and given closure, is

    exp(Σ log_weight(θ[i]) − stiffness · Σ (θ[i+1] − θ[i])²).

A move cuts the polygon at four pivots and flexes the pieces as a four-bar linkage: one bar stays,
the next turns, and the other two follow. Closure gives the pose of the followers b and c the
density 1 / |b × c|, so the ratio of that term enters the acceptance.

Vertices are computed with + − × / and square roots only, which round alike on all processors.
"""

import math

import numpy as np
from numba import njit

# The sizes of moves set only how fast a chain mixes, not the density that it samples.
_FINEST_TURNS = 30  # about this many span the angles' interquartile range
_FEWEST_OCTAVES = 3
_SURELY = 0.99  # of a distance: edges have length 1 only nearly


@njit(cache=True, nogil=True, error_model="numpy")
def walk(
    z: np.ndarray,
    edges: np.ndarray,
    log_weights: np.ndarray,
    stiffness: float,
    moves: int,
    rng: np.random.Generator,
) -> None:
    """Try `moves` moves on the complex vertices z, in place.

    Angles between edges[k] and edges[k + 1] have log_weights[k]; none lies outside the edges.
    """
    n = len(z)
    angles, weights = np.empty(n), np.empty(n)
    for i in range(n):
        angles[i] = _phase((z[(i + 1) % n] - z[i]) * (z[i] - z[i - 1]).conjugate())
        weights[i] = _log_weight(angles[i], edges, log_weights)
    # Turns span the octaves from the whole range of angles down to well within their bulk.
    widest = min(1.0, (edges[-1] - edges[0]) / 4)
    bulk = edges[3 * len(edges) // 4] - edges[len(edges) // 4]
    octaves = max(_FEWEST_OCTAVES, int(math.log2(_FINEST_TURNS * widest / bulk)))
    trial, bent, new_weights = z.copy(), angles.copy(), np.empty(4)
    for _ in range(moves):
        # Short bars reshape details cheaply, and long ones change the whole.
        longest = 2 + (n / 3 - 2) * rng.random() ** 2
        p = int(rng.random() * n)
        q = p + 1 + int(rng.random() * longest)
        r = q + 1 + int(rng.random() * longest)
        s = r + 1 + int(rng.random() * longest)
        if s - p >= n:
            continue
        pivots = (p, _wrap(q, n), _wrap(r, n), _wrap(s, n))
        zp, zq, zr, zs = z[p], z[pivots[1]], z[pivots[2]], z[pivots[3]]
        t = widest * (2 * rng.random() - 1) / (1 << int(rng.random() * octaves))
        turn_a = complex(1 - t * t, 2 * t) * (1 / (1 + t * t))
        new_q = zp + (zq - zp) * turn_a
        b, c, span = zr - zq, zs - zr, zs - new_q
        along = (_square(b) - _square(c)) / (2 * _square(span)) + 0.5
        across = _square(b) / _square(span) - along * along
        if not across > 0:
            continue
        new_b = span * complex(along, -math.copysign(math.sqrt(across), _cross(b, c)))
        new_c = span - new_b
        turn_b = new_b * b.conjugate() * (1 / _square(b))
        turn_c = new_c * c.conjugate() * (1 / _square(c))
        da, db, dc = _phase(turn_a), _phase(turn_b), _phase(turn_c)
        changes = (da, db - da, dc - db, -dc)
        gain = 0.0
        for k in range(4):
            i = pivots[k]
            bent[i] += changes[k]
            new_weights[k] = _log_weight(bent[i], edges, log_weights)
            gain += new_weights[k] - weights[i]
            kink = 2 * bent[i] - changes[k] - bent[i - 1] - bent[_wrap(i + 1, n)]
            gain -= 2 * stiffness * changes[k] * kink
        accepted = rng.random() * abs(_cross(new_b, new_c)) < math.exp(gain) * abs(_cross(b, c))
        if accepted:
            for i in range(p + 1, s):
                j = _wrap(i, n)
                if i <= q:
                    trial[j] = zp + (z[j] - zp) * turn_a
                elif i < r:
                    trial[j] = new_q + (z[j] - zq) * turn_b
                else:
                    trial[j] = zs + (z[j] - zs) * turn_c
            accepted = not _crosses(trial, p, s)
            for i in range(p + 1, s):
                j = _wrap(i, n)
                z[j] = trial[j] = trial[j] if accepted else z[j]
        for k in range(4):
            i = pivots[k]
            if accepted:
                angles[i], weights[i] = bent[i], new_weights[k]
            else:
                bent[i] = angles[i]


@njit(error_model="numpy")
def _crosses(z: np.ndarray, first: int, last: int) -> bool:
    """Whether an edge between the vertices first and last crosses any other edge."""
    n = len(z)
    for i in range(first, last):
        a, b = z[_wrap(i, n)], z[_wrap(i + 1, n)]
        j = i + 2
        while j < min(i + n - 1, first + n):
            c = z[_wrap(_wrap(j, n), n)]
            clear = int(_SURELY * math.sqrt(_square(c - (a + b) * 0.5)) - 0.5)
            if clear > 0:  # that many unit edges from c cannot reach this one
                j += clear
                continue
            j += 1
            d = z[_wrap(_wrap(j, n), n)]
            if (
                _cross(b - a, c - a) * _cross(b - a, d - a) < 0
                and _cross(d - c, a - c) * _cross(d - c, b - c) < 0
            ):
                return True
    return False


@njit(error_model="numpy")
def _log_weight(angle: float, edges: np.ndarray, log_weights: np.ndarray) -> float:
    low, size = 0, len(log_weights)
    while size > 1:
        half = size // 2
        low += half * (edges[low + half] <= angle)
        size -= half
    return log_weights[low] if edges[0] < angle < edges[-1] else -math.inf


@njit(error_model="numpy")
def _wrap(index: int, n: int) -> int:
    return index - n * (index >= n)


@njit(error_model="numpy")
def _square(z: complex) -> float:
    return z.real * z.real + z.imag * z.imag


@njit(error_model="numpy")
def _cross(a: complex, b: complex) -> float:
    return a.real * b.imag - a.imag * b.real


@njit(error_model="numpy")
def _phase(z: complex) -> float:
    return math.atan2(z.imag, z.real)
