"""Vocabularies of simple parts. Outlines are complex, counter-clockwise, and 2 long along x."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from amodal.common.errors import InputError
from amodal.stimuli.geometry import as_complex

NAME = "standard"
MOST_SHAPES = 200  # in a user's vocabulary
_SIDE = np.linspace(-1, 1, 12, endpoint=False)
# It starts in the middle of an end, so that a mirror image has the same points.
_SQUARE = np.roll(np.concatenate([(1 + 1j * _SIDE) * 1j**turns for turns in range(4)]), -6)
_CIRCLE = np.exp(2j * np.pi * np.arange(64) / 64)
_INNER_RADIUS = 0.9  # a bent part's half width is at most this share of its axis's radius


@dataclass(frozen=True, eq=False)
class Kind:
    """A family of parts. `outline` takes the width as a share of the length, and a deformation."""

    name: str
    outline: Callable[[float, float], np.ndarray]
    widths: np.ndarray  # to start a fit from; the first and the last bound it
    amounts: np.ndarray  # the same, for the deformation

    def forms(self) -> Iterator["Form"]:
        return (Form(self, width, amount) for width in self.widths for amount in self.amounts)


@dataclass(frozen=True, eq=False)
class Form:
    kind: Kind
    width: float
    amount: float

    @cached_property
    def outline(self) -> np.ndarray:
        return self.kind.outline(self.width, self.amount)


def _superellipse(width: float, exponent: float) -> np.ndarray:
    radius = (abs(_CIRCLE.real) ** exponent + abs(_CIRCLE.imag) ** exponent) ** (-1 / exponent)
    return _stretched(radius * _CIRCLE, width)


def _sheared(width: float, slope: float) -> np.ndarray:
    return _SQUARE.real + (slope + 1j) * width * _SQUARE.imag


def _tapered(width: float, taper: float) -> np.ndarray:
    """The ends are 1 + taper and 1 − taper times the width."""
    return _SQUARE.real + 1j * width * _SQUARE.imag * (1 - taper * _SQUARE.real)


def _bent(width: float, angle: float) -> np.ndarray:
    """The axis turns by this many radians."""
    radius = 2 / angle
    across = min(width, _INNER_RADIUS * radius) * _SQUARE.imag
    return 1j * ((radius + across) * np.exp(-1j * _SQUARE.real / radius) - radius)


def _stretched(outline: np.ndarray, width: float, _: float = 0) -> np.ndarray:
    return outline.real + 1j * width * outline.imag


_WIDTHS, _NONE = np.geomspace(0.08, 1, 10), np.zeros(1)
STANDARD = (
    Kind("superellipse", _superellipse, _WIDTHS, np.array([1.4, 2, 2.8, 4])),
    Kind("rectangle", _sheared, _WIDTHS, _NONE),
    Kind("sheared rectangle", _sheared, _WIDTHS, np.array([0.2, 0.45, 0.7, 1])),
    Kind("sheared rectangle", _sheared, _WIDTHS, -np.array([1, 0.7, 0.45, 0.2])),
    Kind("tapered rectangle", _tapered, np.geomspace(0.08, 3, 14), np.linspace(0.15, 0.95, 5)),
    Kind("bent rectangle", _bent, _WIDTHS[:-1], np.linspace(0.35, 2.75, 7)),
)
Vocabulary = tuple[Kind, ...]


def vocabulary_of(source: str) -> Vocabulary:
    """The standard one, or a set's shapes. Those may be mirrored, and stretched up to 1.5 times."""
    from amodal.stimuli.sets import load_shapes

    if source.lower() == NAME:
        return STANDARD
    if len(shapes := load_shapes(source, 96)) > MOST_SHAPES:
        raise InputError(
            f"{source}: a vocabulary may have {MOST_SHAPES} shapes, not {len(shapes)}. Keep the "
            "few that others are built of."
        )
    kinds = []
    for name, points in shapes.items():
        z = as_complex(points - points.mean(axis=0))
        z *= np.exp(-0.5j * np.angle((z**2).sum()))
        length, width = np.ptp(z.real), np.ptp(z.imag)
        unit, widths = 2 * z.real / length + 2j * z.imag / width, np.geomspace(2 / 3, 1.5, 5)
        for own in (unit, unit[::-1].conj()):
            kinds.append(Kind(name, partial(_stretched, own), widths * width / length, _NONE))
    return tuple(kinds)


def along(curve: np.ndarray, count: int, closed: bool = True) -> np.ndarray:
    """Points at equal steps of arc length, from the first on."""
    path = np.r_[curve, curve[0]] if closed else curve
    length = np.r_[0, abs(np.diff(path)).cumsum()]
    return np.interp(np.linspace(0, length[-1], count, endpoint=not closed), length, path)


def distances(points: np.ndarray, outline: np.ndarray) -> np.ndarray:
    """From each point to a closed outline."""
    sides = np.roll(outline, -1) - outline
    apart = points[..., None] - outline
    share = ((apart * sides.conj()).real / (abs(sides) ** 2 + 1e-300)).clip(0, 1)
    return np.asarray(abs(apart - share * sides).min(axis=-1))
