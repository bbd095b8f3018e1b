"""Completion by reflection in the best mirror axis of the visible contour, whole or of a part.

Candidate axes are refined by matching each reflected dot to the nearest point of the contour. A dot
at distance d from it gives the evidence log(tolerance / d), less on straight stretches, which match
anything. The symmetric part runs from the gap's ends as far as makes the summed evidence greatest.
Where the gap's mirror image is hidden too, or the evidence is weak, elastica stands in.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.typing import NDArray

from amodal.models.chord import STANDARD_DOTS, Real, chord_frame, crossing, from_gap
from amodal.models.frame import Complex
from amodal.models.interface import Guess, Trained, Training
from amodal.models.local import elastica
from amodal.models.symmetric import mirror
from amodal.stimuli.geometry import Points, as_complex, as_points

# Empirical values, not derived ones. Lengths are in 120ths of the contour, and bends in radians.
MIN_EVIDENCE = 50.0
_TOLERANCE = 1.0  # a dot's image further from the contour counts against the axis
_PRECISION = 0.03  # distances well below this count alike, except as exact matches
_BAND = 4  # how far along the contour from a dot's partner its match is sought
_WIDE, _NARROW, _ONE_SIDE = 12, 4, 6  # over which the weights of a part beside the gap fall by e
_CANDIDATES, _STEPS = 3, 7  # axes for each weighting, and rounds of matching for each axis
_HIDDEN_END = 0.4  # the discount on an axis for each end of the gap whose image is hidden
_STRAIGHT, _PER_BEND, _FULL_BEND = 0.4, 1.2, 0.5  # a match's weight rises from 0.4 to 1 with bend
_EXACT_BEND = 0.05  # from which an exact match counts in full
_SAME_PLACE = 1e-3  # in dots


@dataclass(frozen=True)
class _Axis:
    centre: complex
    turn: complex
    evidence: float
    support: float  # the share of the visible dots that match within the symmetric part
    partners: tuple[float, float]  # where the gap's start and end reflect to, in dots; or NaN


def complete(
    visible: Points, n_hidden: int, min_evidence: float = MIN_EVIDENCE, lam: float | None = None
) -> Guess:
    lam = lam or elastica.default_lambda(len(visible) + n_hidden, n_hidden)
    z, origin, unit = _framed(visible, n_hidden)
    axes = _axes(z, n_hidden)
    if not axes:
        return _smooth(visible, lam, {"evidence": 0.0, "support": 0.0})
    best = _best(axes, min_evidence)
    direction = np.degrees(np.angle(best.turn * unit[0] ** 2)) / 2 % 180
    x, y = as_points(best.centre * unit + origin)[0]
    details = {"evidence": best.evidence, "support": best.support}
    details |= {"axis_x": x, "axis_y": y, "axis_direction_deg": direction}
    if not _serves(best, min_evidence):
        return _smooth(visible, lam, details)
    fallback = "part" if np.isnan(best.partners).any() else "none"
    between = as_points(_reflection(z, best, lam) * unit + origin)
    return Guess(between, details={**details, "fallback": fallback})


def train(training: Training, min_evidence: float = MIN_EVIDENCE) -> Trained:
    """The smooth completion takes the study's λ."""
    return Trained(elastica.train(training).keywords)


def offsets(
    visible: Points, n_hidden: int, at: float, min_evidence: Sequence[float], lam: Sequence[float]
) -> np.ndarray:
    z, _, unit = _framed(visible, n_hidden)
    axes, smooth = _axes(z, n_hidden), elastica.offsets(visible, n_hidden, at, lam)
    foot = (1 - at) * z[-1] + at * z[0]

    @cache
    def reflected(axis: _Axis) -> list[float]:
        values = lam if np.isnan(axis.partners).any() else lam[:1]  # only a bridge depends on λ
        curves = (np.r_[z[-1], _reflection(z, axis, value), z[0]] for value in values)
        return [crossing(curve[None] - foot)[0][0] * abs(unit[0]) for curve in curves]

    found = np.tile(smooth, (len(min_evidence), 1))
    for row, least in enumerate(min_evidence if axes else ()):
        if _serves(best := _best(axes, least), least):
            found[row] = reflected(best)
    return found.ravel()


def _framed(visible: Points, n_hidden: int) -> tuple[Complex, Complex, Complex]:
    """The dots in their chord frame at the standard length, and that frame's origin and unit."""
    z = as_complex(visible)
    origin, unit = chord_frame(z)
    unit = unit * (len(z) + n_hidden) / STANDARD_DOTS
    return (z - origin) / unit, origin, unit


def _best(axes: list[_Axis], min_evidence: float) -> _Axis:
    """An axis that shows the whole gap goes before a somewhat better one that shows part of it."""
    return max(axes, key=lambda a: (a.evidence >= min_evidence, a.evidence * _usefulness(a)))


def _serves(axis: _Axis, min_evidence: float) -> bool:
    return axis.evidence >= min_evidence and not np.isnan(axis.partners).all()


def _smooth(visible: Points, lam: float, details: dict[str, float]) -> Guess:
    return Guess(elastica.complete(visible, 1, lam).between, details={**details, "fallback": "all"})


def _usefulness(axis: _Axis) -> float:
    return _HIDDEN_END ** np.isnan(axis.partners).sum()


def _axes(z: Complex, n_hidden: int) -> list[_Axis]:
    """The best few pairings for the whole contour and for parts beside the gap, refined."""
    per_unit = (len(z) + n_hidden) / STANDARD_DOTS
    after = np.arange(len(z)) / per_unit
    nearest = from_gap(len(z)) / per_unit
    parts = [nearest / _WIDE, nearest / _NARROW, after / _ONE_SIDE, after[::-1] / _ONE_SIDE]
    weights = np.exp(-np.array([0 * after, *parts]))
    found = mirror.search(z, n_hidden, weights)
    doubt = found.doubt
    dips = (doubt <= np.roll(doubt, 1, axis=1)) & (doubt <= np.roll(doubt, -1, axis=1))
    doubt = np.where(dips, doubt, np.inf)
    kind, pairing = np.nonzero((doubt <= np.sort(doubt)[:, [_CANDIDATES - 1]]) & (doubt < np.inf))
    start = (part[kind, pairing, None] for part in (found.centre, found.turn))
    return _refined(z, n_hidden, pairing, weights[kind], *start) if len(kind) else []


def _refined(
    z: Complex, n_hidden: int, pairing: NDArray, weights: Real, centre: Complex, turn: Complex
) -> list[_Axis]:
    dots = len(z) + n_hidden
    stride = max(1, dots // STANDARD_DOTS)
    half = np.arange(0, (len(z) + 1) // 2, stride)
    tested = np.union1d(half, len(z) - 1 - half)
    own, weights = z[tested], weights[:, tested]
    bend = np.abs(np.angle(np.diff(own)[1:] * np.diff(own)[:-1].conj()))
    bend = np.pad(bend, 1, "edge") * dots / (STANDARD_DOTS * stride)
    partner = (pairing[:, None] - tested) % dots
    paired = partner < len(z)
    reach = int(np.ceil(_BAND * dots / STANDARD_DOTS))
    segments = np.clip(partner[..., None] + np.arange(-reach, reach), 0, len(z) - 2)
    start, edge = z[segments], np.diff(z)[segments]
    for step in range(_STEPS):
        image = mirror.reflect(own, centre, turn)
        match, place = _nearest(segments, start, edge, image)
        distance = np.abs(match - image)
        evidence = paired * _evidence(distance, bend) * stride * STANDARD_DOTS / dots
        part = paired & (_best_run(evidence) | _best_run(evidence[:, ::-1])[:, ::-1])
        if step < _STEPS - 1:
            # Two rounds settle the axis, before the symmetric part is trusted to fit it.
            w = paired * (weights if step < 2 else part + 1e-6 * weights)
            w /= np.hypot(distance, _PRECISION) ** min(step, 2)
            centre = (w * (own + match)).sum(1, keepdims=True) / (2 * w.sum(1, keepdims=True))
            product = (w * (own - centre) * (match - centre)).sum(1, keepdims=True)
            turn = product / (abs(product) + 1e-30)
    ends = np.where(paired, place, np.nan)[:, [-1, 0]]
    support = (part & (evidence > 0)).mean(axis=1)
    rows = zip(centre[:, 0], turn[:, 0], (evidence * part).sum(1), support, ends, strict=True)
    return [_Axis(*row[:4], tuple(row[4])) for row in rows]


def _evidence(distance: Real, bend: Real) -> Real:
    """Straight stretches match anything; bent ones hardly ever match exactly by chance.

    A miss costs at most 1. An exact match is one within about twice `_PRECISION`, and is resolved
    ten times as finely.
    """
    near = np.maximum(np.log(_TOLERANCE / np.hypot(distance, _PRECISION)), -1)
    exact = np.maximum(np.log(2 * _PRECISION / np.hypot(distance, _PRECISION / 10)), 0)
    weight = _STRAIGHT + _PER_BEND * np.minimum(bend, _FULL_BEND)
    return near * weight + exact * np.minimum(bend / _EXACT_BEND, 1)


def _nearest(
    segments: NDArray, start: Complex, edge: Complex, points: Complex
) -> tuple[Complex, Real]:
    """For each point, the nearest point on its own segments, and its fractional index."""
    apart = points[..., None] - start
    along = apart.real * edge.real + apart.imag * edge.imag
    t = np.clip(along / (edge.real**2 + edge.imag**2 + 1e-30), 0, 1)
    apart -= t * edge
    best = (apart.real**2 + apart.imag**2).argmin(axis=-1)
    index = (*np.indices(best.shape, sparse=True), best)
    return points - apart[index], segments[index] + t[index]


def _best_run(evidence: Real) -> NDArray[np.bool_]:
    """In each row, the run from the start with the greatest sum. It may be empty."""
    sums = np.pad(evidence.cumsum(axis=1), ((0, 0), (1, 0)))
    return np.arange(evidence.shape[1]) < sums.argmax(axis=1)[:, None]


def _reflection(z: Complex, axis: _Axis, lam: float) -> Complex:
    """The points across the gap: the image of the contour between its ends' partners."""
    start, end = axis.partners
    first, last = len(z) - 1 if np.isnan(start) else start, 0 if np.isnan(end) else end
    dots = np.arange(len(z))[::-1]
    at = np.r_[first, dots[(dots < first - _SAME_PLACE) & (dots > last + _SAME_PLACE)], last]
    image = mirror.reflect(np.asarray(np.interp(at, dots[::-1], z)), axis.centre, axis.turn)
    if first - last < _SAME_PLACE:
        return _bridge(z[-2:], z[:2], lam)
    if np.isnan(end):
        image += z[-1] - image[0]
        return np.r_[image[1:], _bridge(image[-2:], z[:2], lam)]
    if np.isnan(start):
        image += z[0] - image[-1]
        return np.r_[_bridge(z[-2:], image[:2], lam), image[:-1]]
    return (image + np.interp(at, [last, first], z[[0, -1]] - image[[-1, 0]]))[1:-1]


def _bridge(before: Complex, after: Complex, lam: float) -> Complex:
    if abs(after[0] - before[-1]) < 1e-6:
        return after[:0]
    return as_complex(elastica.complete(as_points(np.r_[after, before]), 1, lam).between)
