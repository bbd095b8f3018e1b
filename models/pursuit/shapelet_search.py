"""The exhaustive search for the best shapelet, compiled.

Every atom is scored in float32, sixteen μ at a time. The cosine wave is even and the sine odd, so
the residual is folded about μ first; the waves' low rank over σ saves most of the rest. Atoms that
come near the best are scored again in float64, so the choice is that of a plain search.
"""

import numpy as np

from amodal.models.compiled.kernels import helper, kernel
from amodal.models.compiled.lanes import WIDTH, any_above, fma, greater, load, spread, store, zeros

ROWS = 3  # matrix rows per pass: their sums fill the registers of a 256-bit processor
_NEAR = 0.998  # the share of the best float32 score that earns an exact one
_TIE = 1 + 1e-10  # of atoms this close the first wins, whatever the rounding
_PAIR = 2 * WIDTH  # a row of the work arrays: x for sixteen μ, then y


@helper
def _multiply(matrix: np.ndarray, spans: np.ndarray, rows: np.ndarray, out: np.ndarray) -> None:
    for group in range(len(spans)):
        i = group * ROWS
        x0 = y0 = x1 = y1 = x2 = y2 = spread(0.0)
        for j in range(max(spans[group, 0], 0), spans[group, 1]):
            x, y = load(rows, j * _PAIR), load(rows, j * _PAIR + WIDTH)
            a, b, c = matrix[i, j], matrix[i + 1, j], matrix[i + 2, j]
            x0, x1, x2 = fma(a, x, x0), fma(b, x, x1), fma(c, x, x2)
            y0, y1, y2 = fma(a, y, y0), fma(b, y, y1), fma(c, y, y2)
        for k, value in enumerate((x0, y0, x1, y1, x2, y2)):
            store(out, i * _PAIR + k * WIDTH, value)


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


@kernel(
    "void(c16[::1], c16[::1], i8, f8, f8[:, :, ::1], f8[:, :, :, ::1], f4[:, :, :, :, ::1],"
    " f4[:, :, ::1], f4[:, :, ::1], i8[:, ::1], i8[:, ::1])"
)
def add_shapelets(
    curve: np.ndarray,
    target: np.ndarray,
    count: int,
    exact: float,
    waves: np.ndarray,
    whitening: np.ndarray,
    lane_whitening: np.ndarray,
    basis: np.ndarray,
    mix: np.ndarray,
    basis_spans: np.ndarray,
    mix_spans: np.ndarray,
) -> None:
    """Add to the curve in place. The arrays are those of `shapelet.Atoms`."""
    n, blocks, sigmas = len(curve), len(lane_whitening), len(whitening)
    residual = np.empty(len(target), np.complex128)
    ring = zeros(2 * (3 * n + WIDTH))
    folded, inner = zeros(2 * (n // 2 + 1) * _PAIR), zeros(basis.shape[1] * _PAIR)
    dots, scores = zeros(2 * mix.shape[1] * _PAIR), zeros(blocks * sigmas * WIDTH)
    for _ in range(count):
        largest, best = 0.0, zeros(WIDTH)
        for i in range(len(target)):
            residual[i] = target[i] - curve[i]
            largest = max(largest, abs(residual[i].real), abs(residual[i].imag))
            for at in range(i, 3 * n, n):
                ring[at], ring[len(ring) // 2 + at] = residual[i].real, residual[i].imag
        if largest < exact:
            return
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
        for i in range(n):
            cos, sin = waves[0, place[0], i - place[1]], waves[1, place[0], i - place[1]]
            curve[i] += cos * winner[1] + sin * winner[2]
