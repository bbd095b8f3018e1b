"""Newton's method for the discrete elastica across a chord of length 1.

The curve has n equal segments with directions θ. With C = mean cos θ its length is 1/C, and it ends
on the chord's line if S = mean sin θ is 0. Its energy is n·B·C + λ/C, where B sums the squared
turns. The two end turns count double, because each is taken over half a segment.

The Hessian is tridiagonal plus terms in ∇B, ∇C and ∇S, so a step costs O(n). After each step the
curve is turned back onto the chord, so each iterate is a completion and the energy only falls.
"""

import math
from typing import Any

import numpy as np

from amodal.models.compiled.kernels import helper, inlined, kernel

_TOLERANCE = 1e-7  # the share of the energy that a last step saves; convergence is quadratic
_STEPS, _HALVINGS = 200, 40  # limits that only end a search which is failing
_ENOUGH_DESCENT = 1e-4  # Armijo's rule: the share of the promised saving that a step must make
_TIE = 1e-9  # of ways whose energies differ by a smaller share, the first wins
_WAYS = 5  # of turning at the two ends, and the balloon
_TRUST = 0.9  # in a bound that rests on a search, which may have missed a slightly lower minimum
_LONGEST_STEP = 1.0  # radians
_BALLOON_BELOW = 1.3  # in λ: there the short way round may have two minima
_FOLLOWED_STEP = 2.0  # the largest ratio of λ over which a minimum is followed
_SINE = tuple((-1) ** k / math.factorial(2 * k + 1) for k in range(8, -1, -1))
_COSINE = tuple((-1) ** k / math.factorial(2 * k) for k in range(8, -1, -1))


@inlined
def _cos_sin(angle: float) -> tuple[float, float]:
    """To 1e-11, by the series of half the angle. Unlike the library's, this vectorises."""
    half = (angle - 2 * math.pi * np.floor(angle * (0.5 / math.pi) + 0.5)) / 2
    cos = sin = 0.0
    for k in range(len(_SINE)):
        cos = cos * (half * half) + _COSINE[k]
        sin = sin * (half * half) + _SINE[k]
    sin *= half
    return cos * cos - sin * sin, 2 * sin * cos


@helper
def _close(curve: np.ndarray, start: float, end: float, lam: float) -> tuple[float, float, float]:
    """Turn the curve (rows θ, cos θ, sin θ) to end on the chord. Returns the energy, B and C."""
    n = curve.shape[1]
    for i in range(n):
        curve[1, i], curve[2, i] = _cos_sin(curve[0, i])
    x = y = bending = 0.0
    for i in range(n):
        x += curve[1, i]
        y += curve[2, i]
        bending += (curve[0, i] - curve[0, max(i - 1, 0)]) ** 2
    reach, turn = math.sqrt(x * x + y * y), math.atan2(y, x)
    x, y = x / reach, y / reach
    for i in range(n):
        cos, sin = curve[1, i], curve[2, i]
        curve[0, i], curve[1, i], curve[2, i] = (
            curve[0, i] - turn,
            cos * x + sin * y,
            sin * x - cos * y,
        )
    bending += 2 * (curve[0, 0] - start) ** 2 + 2 * (end - curve[0, n - 1]) ** 2
    return bending * reach + lam * n / reach, bending, reach / n


@helper
def _newton(
    curve: np.ndarray,
    work: np.ndarray,
    start: float,
    end: float,
    lam: float,
    bending: float,
    reach: float,
) -> float:
    """Put a downhill step in work[0] and return the energy's slope along it.

    With W = (∇B, ∇C, ∇S) and the tridiagonal part A, the step is A⁻¹W times three numbers. A is
    shifted until the signs of the pivots show that the Hessian is positive along the constraint.
    """
    n = curve.shape[1]
    by_b, by_c = n * reach, n * bending - lam / reach**2  # the energy's derivatives
    for i in range(n):
        before = curve[0, i] - curve[0, i - 1] if i > 0 else 2 * (curve[0, 0] - start)
        after = curve[0, i + 1] - curve[0, i] if i < n - 1 else 2 * (end - curve[0, i])
        work[1, i] = 2 * (before - after)
    multiplier = -4 * n * (curve[0, 0] - start + curve[0, n - 1] - end)
    off, shift, share = -2 * by_b, 0.0, 1 / n
    for _ in range(_STEPS):
        negative, inverse, u, v, s = 0, 0.0, 0.0, 0.0, 0.0
        uu = uv = us = vv = vs = ss = 0.0
        for i in range(n):  # A = LDLᵀ; (u, v, s) = L⁻¹W; uu to ss = WᵀA⁻¹W
            cos, sin = curve[1, i] * share, curve[2, i] * share
            diagonal = by_b * (4 if 0 < i < n - 1 else 6) - by_c * cos - multiplier * sin + shift
            factor = off * inverse
            inverse = 1 / (diagonal - off * off * inverse)
            negative += inverse < 0
            u, v, s = work[1, i] - factor * u, -sin - factor * v, cos - factor * s
            du, dv, ds = u * inverse, v * inverse, s * inverse
            work[2, i], work[3, i], work[4, i], work[5, i] = du, dv, ds, off * inverse
            uu, uv, us = uu + u * du, uv + u * dv, us + u * ds
            vv, vs, ss = vv + v * dv, vs + v * ds, ss + s * ds
        # Eliminate the constraint, then add the inverse of the second derivatives in B and C.
        corner = -2 * lam / (reach**3 * n * n)
        p, q, r = uu - us * us / ss + corner, uv - us * vs / ss + 1 / n, vv - vs * vs / ss
        determinant = p * r - q * q
        positive = (ss > 0) + (1 if determinant < 0 else 2 * (p > 0))
        if negative + positive == 2:
            break
        shift = max(4 * shift, 4 * by_b / (n * n))
    first, second = corner * by_b + by_c / n, by_b / n
    a, b = (q * second - r * first) / determinant, (q * first - p * second) / determinant
    c = -(a * us + b * vs) / ss
    step = slope = 0.0
    for i in range(n - 1, -1, -1):
        step = a * work[2, i] + b * work[3, i] + c * work[4, i] - work[5, i] * step
        work[0, i] = step
        slope += step * (by_b * work[1, i] - by_c * share * curve[2, i])
    return slope


@helper
def _descend(curve: np.ndarray, work: np.ndarray, start: float, end: float, lam: float) -> float:
    """Move the curve to the nearest minimum and return its energy, or infinity if none is found."""
    n = curve.shape[1]
    energy, bending, reach = _close(curve, start, end, lam)
    for _ in range(_STEPS):
        slope = _newton(curve, work, start, end, lam, bending, reach)
        longest = _LONGEST_STEP
        for i in range(n):
            work[1, i], longest = curve[0, i], max(longest, abs(work[0, i]))
        size, before = _LONGEST_STEP / longest, energy
        for _ in range(_HALVINGS):
            for i in range(n):
                curve[0, i] = work[1, i] + size * work[0, i]
            energy, bending, reach = _close(curve, start, end, lam)
            if abs(slope) < _TOLERANCE * before:
                return energy
            if energy < before + _ENOUGH_DESCENT * size * slope:
                break
            size /= 2
    return math.inf


@inlined
def _floor(first: float, last: float, lam: float, via_zero: bool) -> float:
    """A lower bound on the energy, from κ² + λ(1 − cos θ) ≥ 2|κ|·√(λ(1 − cos θ))."""
    a, b = 1 - _cos_sin(first / 2)[0], 1 - _cos_sin(last / 2)[0]
    turning = a + b if via_zero or first * last < 0 else abs(a - b)
    return lam + 0.9 * 4 * math.sqrt(2 * lam) * turning  # segments cost a little less than arcs


@inlined
def _first_guess(
    curve: np.ndarray, bend: np.ndarray, first: float, last: float, lam: float, balloon: bool
) -> None:
    """End bends that fade along the curve, as they do at small angles.

    At λ = 0 those go as (1 − t)(1 − 3t), so the rate of fading is then 3.
    """
    n = curve.shape[1]
    fade, decay = 1.0, math.exp(-math.sqrt(lam / 2 + 9) / n)
    for i in range(n):
        bend[i] = fade * math.sqrt(decay) * (1 - (i + 0.5) / n)
        fade *= decay
    for i in range(n):
        curve[0, i] = first * bend[i] + last * bend[n - 1 - i]
        if balloon:  # where length is cheap, a U-turn has this second minimum
            t = (i + 0.5) / n
            curve[0, i] = first + (last - first) * (t - 0.5 * _cos_sin(2 * math.pi * t)[1])


@inlined
def _fresh(n: int) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """Room for a curve and its steps. By way: the excess, whether it has a trail, and that trail.

    A trail is the directions at the last λ, and their change from the λ before.
    """
    followed, trail = np.zeros(_WAYS, np.bool_), np.empty((_WAYS, 2, n))
    return np.empty((3, n)), np.empty((6, n)), np.zeros(_WAYS), followed, trail


@helper
def _least(start: float, end: float, lam: float, points: np.ndarray, state: Any) -> float:
    """Fill `points` with the least-energy curve from (0, 0) to (1, 0); return its energy.

    The end directions are in [−π, π]. Each can be reached by turning left or right, and the long
    way round can cost less, so all four ways are tried unless a bound rules them out.
    A way's `excess` of energy over λ never falls as λ grows, so a smaller λ's is such a bound too.
    Where a way has only one minimum, the search for it starts from that at the smaller λ.
    """
    curve, work, excess, followed, trail = state
    n, least = len(points) - 1, math.inf
    for way in range(_WAYS if lam < 1 else _WAYS - 1):
        first = start - math.copysign(2 * math.pi, start) * (way & 1)
        last = end - math.copysign(2 * math.pi, end) * (way >> 1 & 1)
        known, followed[way] = followed[way], False
        if lam + _TRUST * excess[way] > least or _floor(first, last, lam, way == 3) > least:
            continue
        if known:
            for i in range(n):
                curve[0, i] = trail[way, 0, i] + trail[way, 1, i]
        else:
            _first_guess(curve, work[0], first, last, lam, way == 4)
        energy = _descend(curve, work, first, last, lam)
        excess[way] = energy - lam if energy < math.inf else 0.0
        followed[way] = energy < math.inf and (lam >= _BALLOON_BELOW or 0 < way < 4)
        for i in range(n):
            trail[way, 1, i] = curve[0, i] - trail[way, 0, i] if known else 0.0
            trail[way, 0, i] = curve[0, i]
        if energy < least * (1 - _TIE):
            least, x, y = energy, 0.0, 0.0
            points[0, 0] = points[0, 1] = 0.0
            for i in range(n):
                x, y = x + curve[1, i], y + curve[2, i]
                points[i + 1, 0], points[i + 1, 1] = x, y
            for i in range(n + 1):
                points[i, 0], points[i, 1] = points[i, 0] / x, points[i, 1] / x
    return least


@kernel("f8(f8, f8, f8, f8[:, ::1])")
def solve(start: float, end: float, lam: float, points: np.ndarray) -> float:
    """`_least` for one λ alone."""
    return _least(start, end, lam, points, _fresh(len(points) - 1))


@kernel("void(f8[:, ::1], f8[::1], f8, f8[:, ::1], f8[:, ::1])")
def sweep(
    angles: np.ndarray, lams: np.ndarray, at: float, points: np.ndarray, offsets: np.ndarray
) -> None:
    """Fill in the offset at x = `at`, in chords, by end directions (row) and λ (column)."""
    found, state = np.empty(len(points)), _fresh(len(points) - 1)
    for row in range(len(angles)):
        for column in range(len(lams)):
            if column == 0 or not 1 <= lams[column] / lams[column - 1] <= _FOLLOWED_STEP:
                state = _fresh(len(points) - 1)
            count, energy = 0, _least(angles[row, 0], angles[row, 1], lams[column], points, state)
            for i in range(len(points) - 1):
                x, next_x = points[i, 0] - at, points[i + 1, 0] - at
                if (x < 0) != (next_x < 0):
                    offset, j = (points[i, 1] * next_x - points[i + 1, 1] * x) / (x - next_x), count
                    while j > 0 and found[j - 1] > offset:  # keep them sorted
                        found[j], j = found[j - 1], j - 1
                    found[j], count = offset, count + 1
            offsets[row, column] = found[count // 2] if energy < math.inf else math.nan
