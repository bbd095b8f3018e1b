"""Completion by continuing the simple parts that the visible dots support.

At each end of the gap, parts of the standard vocabulary are laid against the last dots, at every
size and place on their rims. Any visible dot on the rim supports a part, even across a limb, and
any inside it counts against it. A part is followed into the gap to where it comes nearest to the
other end, and a straight line joins them. The completion is the mean of these curves, weighted by
their support and by how nearly they have the hidden length.
"""

from dataclasses import dataclass
from functools import cache, lru_cache

import numpy as np
import shapely
from scipy.spatial import KDTree

from amodal.models.chord import STANDARD_DOTS
from amodal.models.frame import Complex
from amodal.models.interface import Guess
from amodal.stimuli.geometry import Points, as_complex, as_points, spacing
from amodal.stimuli.grouping.vocabulary import STANDARD, Form, along

# Empirical values. Lengths are in 120ths of the contour.
_RIMS = np.geomspace(15, STANDARD_DOTS, 10)  # the parts' perimeters
_RUNS = ((5, 0), (14, 0), (4, 4), (10, 10))  # dots before and beyond the gap that a part is laid on
_KEPT = 100  # the best parts for each run
_TOLERANCE, _INSIDE = 0.5, 2.0  # for a dot on the rim; the weight of one inside, against that
_TEMPERATURE = 4.0  # this much more support makes a part e times as likely
_LENGTH_SD = 0.1  # of the logarithm of a curve's length over the hidden one
_PLACES, _FINE = 96, 960  # on a rim
_GRID, _REACH = 145, 0.36  # of the tables of distances, in perimeters from the centre
_FAR = 0.1  # in perimeters: all distances beyond this count alike
_THINNEST = 0.2  # a part's width, over its length
_STEPS = 48  # of a completion


@dataclass(frozen=True, eq=False)
class _Library:
    rims: Complex  # [form, place], with a perimeter of 1
    outside: np.ndarray  # [form, x, y]: the signed distance from the rim


def complete(visible: Points, n_hidden: int) -> Guess:
    z, step = as_complex(visible), spacing(visible)
    unit = step * (len(z) + n_hidden) / STANDARD_DOTS
    hidden, count = (n_hidden + 1) * step / unit, max(round((len(z) - 1) * step / unit), 3) + 1
    dots = along(z - z[-1], count, closed=False) / unit
    # The other end is the first in a mirror, where the dots run the same way round again.
    forward, back = (_continued(own - own[-1], hidden) for own in (dots, dots[::-1].conj()))
    support = np.r_[forward[0], back[0]]
    curves = np.r_[forward[1], back[1][:, ::-1].conj() + dots[0]]
    weights = np.exp((support - support.max()) / _TEMPERATURE)
    curve = weights @ curves / weights.sum() * unit + z[-1]
    return Guess(as_points(curve[1:-1]))


def _continued(dots: Complex, hidden: float) -> tuple[np.ndarray, Complex]:
    """The support and the curve of each likely part at the last dot, which lies at 0."""
    library, found, turns = _library(), [], []
    for behind, beyond in sorted({(min(a, len(dots)), min(b, len(dots))) for a, b in _RUNS}):
        runs, lengths = _runs(behind, beyond, round(2 * hidden) / 2 if beyond else 0)
        products = (runs @ np.r_[dots[::-1][:behind], dots[:beyond]].conj()).conj()
        misses = lengths - 2 * abs(products)
        best = np.flatnonzero(misses < np.partition(misses, _KEPT)[_KEPT] + 1e-7)
        found.append(best)
        turns.append(np.exp(1j * np.angle(products[best])))
    shape = len(library.rims), _PLACES, len(_RIMS)
    form, place, size = (own[:, None] for own in np.unravel_index(np.concatenate(found), shape))
    place = place * (_FINE // _PLACES)
    scale, start = np.concatenate(turns)[:, None] * _RIMS[size], library.rims[form, place]

    cells = (as_points(dots / scale + start) / _REACH + 1) * (_GRID - 1) / 2
    x, y = np.moveaxis(np.round(cells).clip(0, _GRID - 1).astype(int), -1, 0)
    apart = library.outside[form, x, y] * _RIMS[size] / _TOLERANCE
    near = np.exp(-(apart**2) / 2)
    support = (near - _INSIDE * (1 - near) * (apart < 0)).sum(axis=1)

    gone = np.linspace(0, hidden, _STEPS + 1)
    ahead = (place + np.round(gone / _RIMS[size] * _FINE).astype(int)) % _FINE
    rims = (library.rims[form, ahead] - start) * scale
    left = abs(rims - dots[0])
    reaches = (gone + left <= hidden + _TOLERANCE) | (gone == 0)
    last = np.where(reaches, left, np.inf)[:, :-1].argmin(axis=1, keepdims=True)
    length = np.take_along_axis(gone + left, last, axis=1)[:, 0]
    support -= _TEMPERATURE * (np.log(length / hidden) / _LENGTH_SD) ** 2 / 2
    leaving, onward = np.take_along_axis(rims, last, axis=1), np.arange(_STEPS + 1) - last
    straight = leaving + (dots[0] - leaving) * onward / (_STEPS - last)
    return support, np.where(onward > 0, straight, rims)


@lru_cache(maxsize=8)
def _runs(behind: int, beyond: int, hidden: float) -> tuple[Complex, np.ndarray]:
    """[form × place × size, dot]: where those dots would lie on each rim; and their squares."""
    steps = np.r_[-np.arange(behind), hidden + np.arange(beyond)]
    places = np.arange(0, _FINE, _FINE // _PLACES)[:, None, None]
    runs = _library().rims[
        :, (places + np.round(steps / _RIMS[:, None] * _FINE).astype(int)) % _FINE
    ]
    runs = ((runs - runs[..., :1]) * _RIMS[:, None]).reshape(-1, len(steps))
    return runs, (abs(runs) ** 2).sum(axis=1)


@cache
def _library() -> _Library:
    forms = [
        Form(kind, width, amount)
        for kind in STANDARD
        for width in kind.widths[(kind.widths > _THINNEST) & (kind.widths < 1.5)]
        for amount in _some(kind.amounts)
    ]
    rims = np.array([along(form.outline, _FINE) for form in forms])
    rims -= rims.mean(axis=1, keepdims=True)
    rims /= abs(rims - np.roll(rims, 1, axis=1)).sum(axis=1, keepdims=True)
    side = np.linspace(-_REACH, _REACH, _GRID)
    grid, outside = side[:, None] + 1j * side, []
    for rim in rims[:, ::4]:
        inside = shapely.contains_xy(shapely.Polygon(as_points(rim)), grid.real, grid.imag)
        nearest = KDTree(as_points(rim)).query(as_points(grid), distance_upper_bound=_FAR)[0]
        outside.append(np.minimum(nearest, _FAR) * (1 - 2 * inside))
    return _Library(rims, np.array(outside))


def _some(amounts: np.ndarray) -> np.ndarray:
    """Every second deformation, counted from the least, and alike for mirror images."""
    ordered = amounts[np.argsort(abs(amounts))]
    return ordered[1::2] if len(ordered) > 1 else ordered
