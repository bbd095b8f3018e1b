"""The exhaustive search for the best shapelet, compiled.

Every atom is scored in float32, sixteen μ at a time. The cosine wave is even and the sine odd, so
the residual is folded about μ first; the waves' low rank over σ saves most of the rest. Atoms that
come near the best are scored again in float64, so the choice is that of a plain search.
"""

from typing import Any

import numpy as np

from amodal.models.compiled.kernels import helper, inlined, kernel
from amodal.models.compiled.lanes import (
    WIDE,
    WIDTH,
    any_above,
    fma,
    greater,
    load,
    spread,
    store,
    zeros,
)

ROWS = 6  # matrix rows per pass: their sums fill the registers of a 256-bit processor
_NEAR = 0.998  # the share of the best float32 score that earns an exact one
_TIE = 1 + 1e-10  # of atoms this close the first wins, whatever the rounding
_PAIR = 2 * WIDTH  # a row of the work arrays: x for sixteen μ, then y


@inlined
def _accumulated(by: np.ndarray, x: Any, sums: Any) -> Any:
    a, b, c = fma(by[0], x, sums[0]), fma(by[1], x, sums[1]), fma(by[2], x, sums[2])
    return a, b, c, fma(by[3], x, sums[3]), fma(by[4], x, sums[4]), fma(by[5], x, sums[5])


@helper
def _multiply(matrix: np.ndarray, spans: np.ndarray, rows: np.ndarray, out: np.ndarray) -> None:
    """A wide processor has registers enough to take x and y in one pass."""
    zero = spread(0.0)
    for group in range(len(spans)):
        for axis in range(0, WIDTH if WIDE else _PAIR, WIDTH):
            own = beside = (zero, zero, zero, zero, zero, zero)
            for j in range(max(spans[group, 0], 0), spans[group, 1]):
                own = _accumulated(matrix[group, j], load(rows, j * _PAIR + axis), own)
                if WIDE:
                    beside = _accumulated(matrix[group, j], load(rows, j * _PAIR + WIDTH), beside)
            for k in range(ROWS):
                store(out, (group * ROWS + k) * _PAIR + axis, own[k])
                if WIDE:
                    store(out, (group * ROWS + k) * _PAIR + WIDTH, beside[k])


@helper
def _fold(ring: np.ndarray, first: int, n: int, folded: np.ndarray) -> None:
    """The residual's even and odd parts about sixteen μ. `ring` repeats it: first x, then y."""
    odd = len(folded) // 2
    for axis in range(2):
        centre = axis * len(ring) // 2 + n + first
        for lag in range(n // 2 + 1):
            ahead, behind = load(ring, centre + lag), load(ring, centre - lag)
            once, at = lag == 0 or 2 * lag == n, lag * _PAIR + axis * WIDTH
            store(folded, at, ahead if once else ahead + behind)
            store(folded, odd + at, ahead if once else ahead - behind)


@helper
def _score(dots: np.ndarray, whitening: np.ndarray, scores: np.ndarray, best: np.ndarray) -> None:
    """From the dot products with cosine and sine, the error that each atom would remove."""
    sine, top = len(dots) // 2, load(best, 0)
    for sigma in range(len(whitening)):
        total = spread(0.0)
        for row in range(2):
            at = (2 * sigma + row) * _PAIR
            by_cos, by_sin = load(whitening, at), load(whitening, at + WIDTH)
            for axis in range(2):
                at = sigma * _PAIR + axis * WIDTH
                part = fma(by_cos, load(dots, at), by_sin * load(dots, sine + at))
                total = fma(part, part, total)
        store(scores, sigma * WIDTH, total)
        top = greater(total, top)
    store(best, 0, top)


@helper
def _solve(
    residual: np.ndarray,
    waves: np.ndarray,
    whitening: np.ndarray,
    sigma: int,
    mu: int,
) -> tuple[float, complex, complex]:
    """The error that one atom removes, and its matrix's two columns, exactly."""
    cx = cy = sx = sy = 0.0
    for i in range(len(residual)):
        cos, sin = waves[0, sigma, i - mu], waves[1, sigma, i - mu]
        x, y = residual[i].real, residual[i].imag
        cx, cy, sx, sy = cx + cos * x, cy + cos * y, sx + sin * x, sy + sin * y
    saving, by_cos, by_sin = 0.0, 0j, 0j
    for row in range(2):
        a, b = whitening[sigma, mu, row, 0], whitening[sigma, mu, row, 1]
        part = complex(a * cx + b * sx, a * cy + b * sy)
        saving += part.real * part.real + part.imag * part.imag
        by_cos, by_sin = by_cos + a * part, by_sin + b * part
    return saving, by_cos, by_sin


@helper
def _add(
    curve: np.ndarray, waves: np.ndarray, sigma: int, mu: int, atom: tuple[float, complex, complex]
) -> None:
    for i in range(len(curve)):
        curve[i] += waves[0, sigma, i - mu] * atom[1] + waves[1, sigma, i - mu] * atom[2]


@kernel("void(c16[:, ::1], c16[::1], i8[:, ::1], f8[:, :, ::1], f8[:, :, :, ::1])")
def apply_shapelets(
    curves: np.ndarray,
    target: np.ndarray,
    places: np.ndarray,
    waves: np.ndarray,
    whitening: np.ndarray,
) -> None:
    """From the first curve, fill in the one after each row of `places`."""
    residual = np.empty(len(target), np.complex128)
    for step in range(len(places)):
        curve, sigma, mu = curves[step + 1], places[step, 0], places[step, 1]
        for i in range(len(curve)):
            curve[i] = curves[step, i]
        for i in range(len(target)):
            residual[i] = target[i] - curve[i]
        _add(curve, waves, sigma, mu, _solve(residual, waves, whitening, sigma, mu))


@kernel(
    "i8(c16[::1], c16[::1], i8[:, ::1], f8, f8[:, :, ::1], f8[:, :, :, ::1], f4[:, :, :, :, ::1],"
    " f4[:, :, :, ::1], f4[:, :, :, ::1], i8[:, ::1], i8[:, ::1])"
)
def find_shapelets(
    curve: np.ndarray,
    target: np.ndarray,
    places: np.ndarray,
    exact: float,
    waves: np.ndarray,
    whitening: np.ndarray,
    lane_whitening: np.ndarray,
    basis: np.ndarray,
    mix: np.ndarray,
    basis_spans: np.ndarray,
    mix_spans: np.ndarray,
) -> int:
    """Add to the curve in place, fill in a row of `places` per step, and return their number.

    A row has the indices of σ and μ. The later arrays are those of `shapelet.Atoms`.
    """
    n, blocks, sigmas = len(curve), len(lane_whitening), len(whitening)
    residual = np.empty(len(target), np.complex128)
    ring = zeros(2 * (3 * n + WIDTH))
    folded, inner = zeros(2 * (n // 2 + 1) * _PAIR), zeros(basis.shape[1] * ROWS * _PAIR)
    dots, scores = zeros(2 * mix.shape[1] * ROWS * _PAIR), zeros(blocks * sigmas * WIDTH)
    for step in range(len(places)):
        largest, best = 0.0, zeros(WIDTH)
        for i in range(len(target)):
            residual[i] = target[i] - curve[i]
            largest = max(largest, abs(residual[i].real), abs(residual[i].imag))
            for at in range(i, 3 * n, n):
                ring[at], ring[len(ring) // 2 + at] = residual[i].real, residual[i].imag
        if largest < exact:
            return step
        for block in range(blocks):
            _fold(ring, block * WIDTH, n, folded)
            for pair in range(2):
                _multiply(basis[pair], basis_spans, folded[pair * len(folded) // 2 :], inner)
                _multiply(mix[pair], mix_spans, inner, dots[pair * len(dots) // 2 :])
            _score(dots, lane_whitening[block], scores[block * sigmas * WIDTH :], best)
        bar = 0.0
        for lane in range(WIDTH):
            bar = max(bar, _NEAR * best[lane])
        winner, place = (0.0, 0j, 0j), (0, 0)
        for sigma in range(sigmas):
            for block in range(blocks):
                at = (block * sigmas + sigma) * WIDTH
                if any_above(load(scores, at), bar):
                    for lane in range(WIDTH):
                        if scores[at + lane] > bar:
                            mu = block * WIDTH + lane
                            atom = _solve(residual, waves, whitening, sigma, mu)
                            if atom[0] > winner[0] * _TIE:
                                winner, place = atom, (sigma, mu)
        places[step, 0], places[step, 1] = place
        _add(curve, waves, place[0], place[1], winner)
    return len(places)
