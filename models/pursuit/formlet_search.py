"""The search for the best formlet, compiled.

With d = z − ζ and q = |d|²/σ², a formlet moves z by β·d·h(q), where β = α/σ and
h(q) = sin(2π√q)/√q·exp(−q). h is smooth in q, so the search uses short polynomials in float32.

Each scale has a lattice of centres σ/5 apart. A dot adds its share to the 16×16 centres around it,
so the cost grows with the dots and not with the area. The sixteen best peaks then descend together
by Gauss–Newton steps, one in each lane. The winner's gain and warp are exact, in float64.
"""

import math
from typing import Any

import numpy as np

from amodal.models.compiled.kernels import helper, inlined, kernel
from amodal.models.compiled.lanes import (
    WIDTH,
    any_above,
    fma,
    greater,
    if_above,
    lesser,
    load,
    spread,
    store,
    zeros,
)

GAIN_LIMITS = (-(1 - 1e-9) / (2 * math.pi), 0.1956 * (1 - 1e-9))  # of β; the interval is open
SIGMA_LIMITS = (0.02, 12.8)  # in RMS radii, like the scales; the descent may leave their range
SCALES = (0.3, 0.44, 0.64, 0.94, 1.4, 2.0, 3.0, 4.4, 6.4)  # even steps in log σ, rounded
_CELLS_PER_SIGMA = 5  # so that 16 centres span the coarse h, which reaches 1.5σ each way
_DESCENT_STEPS = 8
_DAMPING = 1.001  # Marquardt's factor on the diagonal, which keeps the equations solvable
_RETREAT = 0.3  # the share of a failed step that is tried next
_COARSE_Q, _FINE_Q = 1.5**2, 2.5**2  # zeros of h, past which the search takes it as 0
_COLUMNS = np.arange(WIDTH, dtype=np.float32)
_X, _Y, _SIGMA, _SAVING = range(0, 4 * WIDTH, WIDTH)  # where the starts' fields begin


def _polynomial(last_q: float, degree: int) -> tuple[float, ...]:
    """h in powers of 2q/last_q − 1, highest first, rounded to be the same on every machine."""
    t = np.polynomial.chebyshev.chebpts2(degree + 1)
    q = (t + 1) / 2 * last_q
    h = 2 * np.pi * np.sinc(2 * np.sqrt(q)) * np.exp(-q)
    return tuple(np.polyfit(t, h, degree).round(6).astype(np.float32))


# The lattices only rank peaks, so a low degree serves them. The descent needs h′ as well.
_COARSE, _FINE = _polynomial(_COARSE_Q, 7), _polynomial(_FINE_Q, 15)


@inlined
def _gain(along: Any, norm: Any) -> tuple[Any, Any]:
    """The best β and the error it removes, from Σ push·residual and Σ push²."""
    gain = lesser(greater(along / (norm + 1e-12), GAIN_LIMITS[0]), GAIN_LIMITS[1])
    return gain, gain * (along + along - gain * norm)


@helper
def _score_lattice(
    dots: np.ndarray, left: float, bottom: float, cell: float, width: int, sums: np.ndarray
) -> None:
    """Leave each centre's saving in the first half of `sums`. Lengths here are in cells."""
    half, to_t = len(sums) // 2, 2 / (_COARSE_Q * _CELLS_PER_SIGMA**2)
    for i in range(len(dots)):
        x, y = (dots[i, 0] - left) / cell, (dots[i, 1] - bottom) / cell
        column, row = int(x) - WIDTH // 2 + 1, int(y) - WIDTH // 2 + 1
        dx, dy = (x - column) - load(_COLUMNS, 0), spread(y - row)
        across, pull, pull_y = dx * dx, dx * (dots[i, 2] / cell), spread(dots[i, 3] / cell)
        for step in range(WIDTH):
            square = fma(dy, dy, across)
            t, h = lesser(fma(square, to_t, -1.0), 1.0), spread(_COARSE[0])
            for k in range(1, len(_COARSE)):
                h = fma(h, t, _COARSE[k])
            at = (row + step) * width + column
            store(sums, at, fma(h, fma(dy, pull_y, pull), load(sums, at)))
            store(sums, half + at, fma(h * h, square, load(sums, half + at)))
            dy = dy - 1.0
    for at in range(0, half, WIDTH):
        store(sums, at, _gain(load(sums, at), load(sums, half + at))[1] * (cell * cell))


@helper
def _find_starts(dots: np.ndarray, starts: np.ndarray) -> None:
    """Keep the best peaks of all lattices in `starts`, best first. A dot is x, y, residual x, y."""
    left = bottom = math.inf
    right = top = -math.inf
    for i in range(len(dots)):
        left, right = min(left, dots[i, 0]), max(right, dots[i, 0])
        bottom, top = min(bottom, dots[i, 1]), max(top, dots[i, 1])
    store(starts, _SAVING, spread(0.0))
    for sigma in SCALES:
        cell = sigma / _CELLS_PER_SIGMA
        x0, y0 = left - (WIDTH + 1) / 2 * cell, bottom - (WIDTH + 1) / 2 * cell
        width = (int((right - left) / cell) + 2 * WIDTH + 2) // WIDTH * WIDTH
        height = int((top - bottom) / cell) + WIDTH + 4
        sums = zeros(2 * width * height)
        _score_lattice(dots, x0, y0, cell, width, sums)
        for at in range(width, width * (height - 1), WIDTH):
            if not any_above(load(sums, at), starts[-1]):
                continue
            beside = greater(load(sums, at - 1), load(sums, at + 1))
            around = greater(beside, greater(load(sums, at - width), load(sums, at + width)))
            peaks = if_above(around, load(sums, at), 0.0, load(sums, at))
            if any_above(peaks, starts[-1]):
                store(sums, len(sums) - WIDTH, peaks)
                for lane in range(WIDTH):
                    saving = sums[len(sums) - WIDTH + lane]
                    if saving > starts[-1]:
                        row, column = divmod(at + lane, width)
                        _insert(
                            starts, (x0 + column * cell, y0 + row * cell, sigma, np.float64(saving))
                        )


@inlined
def _insert(starts: np.ndarray, start: tuple[float, float, float, float]) -> None:
    rank = WIDTH - 1
    while rank > 0 and starts[_SAVING + rank - 1] < start[3]:
        for at in range(rank, len(starts), WIDTH):
            starts[at] = starts[at - 1]
        rank -= 1
    for k in range(4):
        starts[k * WIDTH + rank] = start[k]


@inlined
def _gauss_newton(dots: np.ndarray, x: Any, y: Any, sigma: Any) -> tuple[Any, Any, Any, Any]:
    """Each lane's saving, and its step in ζx, ζy and log σ.

    With k = 2h′/σ², the push d·h has the derivatives −(h + k·ddᵀ) in ζ and −k|d|²d in log σ. The
    sums pair them (x, y, s) with each other, with the push (p) and with the residual (e).
    """
    to_t = (2 / _FINE_Q) / (sigma * sigma)
    pp = px = py = ps = ep = ex = ey = es = hh = xx = xy = yy = xs = ys = ss = spread(0.0)
    for i in range(len(dots)):
        dx, dy = dots[i, 0] - x, dots[i, 1] - y
        square = fma(dx, dx, dy * dy)
        t = lesser(fma(square, to_t, -1.0), 1.0)
        h, k = spread(_FINE[0]), spread(0.0)
        for power in range(1, len(_FINE)):
            h, k = fma(h, t, _FINE[power]), fma(k, t, h)
        h, k = if_above(1.0, t, h, 0.0), if_above(1.0, t, k * (to_t + to_t), 0.0)
        s, pull = k * square, fma(dx, dots[i, 2], dy * dots[i, 3])
        radial = h + s
        mixed, hr, sr, kp, hs = k * (h + radial), h * radial, s * radial, k * pull, h * square
        pp, px, py, ps = fma(hs, h, pp), fma(hr, dx, px), fma(hr, dy, py), fma(hs, s, ps)
        ep, es = fma(h, pull, ep), fma(s, pull, es)
        ex, ey = fma(kp, dx, fma(h, dots[i, 2], ex)), fma(kp, dy, fma(h, dots[i, 3], ey))
        hh, xx, xy = fma(h, h, hh), fma(mixed * dx, dx, xx), fma(mixed * dx, dy, xy)
        yy, xs, ys = fma(mixed * dy, dy, yy), fma(sr, dx, xs), fma(sr, dy, ys)
        ss = fma(s * s, square, ss)
    gain, saving = _gain(ep, pp)
    ex, ey, es = px - ex / gain, py - ey / gain, ps - es / gain
    # Where β is within its limits it follows the step, which takes the push out of the equations.
    free = if_above(gain, GAIN_LIMITS[0], if_above(GAIN_LIMITS[1], gain, 1.0 / pp, 0.0), 0.0)
    fx, fy = free * px, free * py
    xx, yy = (hh + xx) * _DAMPING - fx * px, (hh + yy) * _DAMPING - fy * py
    xy, xs, ys, ss = xy - fx * py, xs - fx * ps, ys - fy * ps, ss * _DAMPING - free * ps * ps
    a, b = xy / xx, xs / xx
    yy, ys, ey = yy - a * xy, ys - a * xs, ey - a * ex
    c = ys / yy
    step_s = (es - b * ex - c * ey) / (ss - b * xs - c * ys)
    step_y = ey / yy - c * step_s
    return saving, ex / xx - a * step_y - b * step_s, step_y, step_s


@helper
def _descend(dots: np.ndarray, starts: np.ndarray) -> None:
    """Improve every start in place. A step that saves less is taken back and shortened."""
    x, y, sigma = load(starts, _X), load(starts, _Y), load(starts, _SIGMA)
    best = dx = dy = ds = spread(0.0)
    for _ in range(_DESCENT_STEPS):
        new_sigma = lesser(greater(fma(sigma, ds, sigma), SIGMA_LIMITS[0]), SIGMA_LIMITS[1])
        saving, new_dx, new_dy, new_ds = _gauss_newton(dots, x + dx, y + dy, new_sigma)
        x, y = if_above(saving, best, x + dx, x), if_above(saving, best, y + dy, y)
        sigma = if_above(saving, best, new_sigma, sigma)
        length = (new_dx * new_dx + new_dy * new_dy) / (sigma * sigma) + new_ds * new_ds
        size = 1.0 / fma(length, 4.0, 1.0)  # no step is longer than σ/4
        dx = if_above(saving, best, new_dx * size, dx * _RETREAT)
        dy = if_above(saving, best, new_dy * size, dy * _RETREAT)
        ds = if_above(saving, best, new_ds * size, ds * _RETREAT)
        best = greater(saving, best)
    for k, value in enumerate((x, y, sigma, best)):
        store(starts, k * WIDTH, value)


@helper
def _warp(curve: np.ndarray, target: np.ndarray, x: float, y: float, sigma: float) -> float:
    """Apply a formlet to the whole curve in place, with the exact gain, and return that gain."""
    push, along, norm = np.empty(len(curve), np.complex128), 0.0, 1e-300
    for i in range(len(curve)):
        d = curve[i] - complex(x, y)
        r = max(math.sqrt(d.real * d.real + d.imag * d.imag), 1e-12)
        push[i] = d * (math.sin(2 * math.pi * r / sigma) * math.exp(-r * r / (sigma * sigma)) / r)
        if i < len(target):
            along += (push[i] * (target[i] - curve[i]).conjugate()).real
            norm += (push[i] * push[i].conjugate()).real
    gain = min(max(along / norm, GAIN_LIMITS[0] * sigma), GAIN_LIMITS[1] * sigma)
    for i in range(len(curve)):
        curve[i] += gain * push[i]
    return gain


@kernel("void(c16[:, ::1], c16[::1], f8[:, ::1], f8[::1])")
def apply_formlets(
    curves: np.ndarray, target: np.ndarray, places: np.ndarray, gains: np.ndarray
) -> None:
    """From the first curve, fill in the one after each row of `places`, and that row's gain."""
    for step in range(len(places)):
        curve = curves[step + 1]
        for i in range(len(curve)):
            curve[i] = curves[step, i]
        gains[step] = _warp(curve, target, places[step, 0], places[step, 1], places[step, 2])


@kernel("i8(c16[::1], c16[::1], f8[:, ::1], f8)")
def find_formlets(curve: np.ndarray, target: np.ndarray, places: np.ndarray, exact: float) -> int:
    """Warp the curve in place, fill in a row of `places` per step, and return their number."""
    dots, starts = np.empty((len(target), 4), np.float32), zeros(4 * WIDTH)
    for step in range(len(places)):
        for i in range(len(target)):
            z, residual = curve[i], target[i] - curve[i]
            dots[i, 0], dots[i, 1] = z.real, z.imag
            dots[i, 2], dots[i, 3] = residual.real, residual.imag
        _find_starts(dots, starts)
        if not starts[_SAVING] > exact * exact:
            return step
        _descend(dots, starts)
        best = 0
        for lane in range(WIDTH):
            best = lane if starts[_SAVING + lane] > starts[_SAVING + best] else best
        for k in range(3):
            places[step, k] = starts[k * WIDTH + best]
        _warp(curve, target, places[step, 0], places[step, 1], places[step, 2])
    return len(places)
