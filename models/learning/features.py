"""What the learner sees of a gap. Rows are visible dots in their chord frame.

Every factor, divisor and offset applied to a finished feature only brings it to about mean 0 and
SD 1 on animal outlines. They are fixed, not estimated, so that a shape left out of training has no
influence at all.
"""

import numpy as np

from amodal.models.chord import STANDARD_DOTS, Real, mirrored, resampled
from amodal.models.frame import Complex
from amodal.stimuli.gaps import MIN_VISIBLE

# Where the contour is sampled, in dots of 120 from the gap: most closely beside it.
_ALONG = np.array([4, 7, 10, 14, 19, 25, 33])
_PLACES_AT, _TURNED_AT, _ROUGH_AT = (7, 14, 25), (3, 7, 14, 25), (5, 12, 25)
_STRAIGHTNESS = ((3, 0.92, 0.04), (8, 0.78, 0.08), (20, 0.6, 0.1))  # chord / arc: dots, mean, SD
_MOST_END_DOTS = 9  # more are resampled to this many, which bounds the number of features
_WANDER = 0.75  # distance grows as a power of arc length: ½ on a random walk, 1 on a line
_LEAST_CLEARANCE = 0.03  # in gap lengths; keeps the logarithm finite
_STANCE_COPIES = 2  # each projection draws a few features at random; copies are drawn more often
_DIRECTIONS = np.exp(2j * np.pi * np.arange(8) / 8).tolist()
_AROUND_GAP = np.add.outer([-0.3, 0, 0.3], [-0.4j, -0.2j, 0.2j, 0.4j]).ravel()  # in gap lengths


def features(
    visible: Complex, n_hidden: int, end_dots: int | None, up: Complex | None = None
) -> Real:
    """Of the `end_dots` at each end of the gap, or of the whole visible contour if that is None.

    `up` has each row's upward direction, if the learner of whole contours is to know it.
    """
    if end_dots:
        return np.column_stack(_ends(visible, n_hidden, end_dots))
    shrink = STANDARD_DOTS / (visible.shape[1] + n_hidden)
    z = resampled(visible, max(round((visible.shape[1] - 1) * shrink) + 1, MIN_VISIBLE)) * shrink
    own = _ends(visible, n_hidden, default_end_dots(visible.shape[1] + n_hidden))
    columns = [*own, *_flank(z), *_flank(mirrored(z)), *_whole(z, (n_hidden + 1) * shrink)]
    return np.column_stack(columns if up is None else columns + _stance(z, up))


def default_end_dots(dots: int) -> int:
    """Those that span a thirtieth of the contour, 5 of 120. It takes 3 to show a turn."""
    return max(round(dots / 30) + 1, 3)


def _ends(visible: Complex, n_hidden: int, end_dots: int) -> list[Real]:
    """The chord's share of the gap's length, and the directions and turns that lead up to it."""
    share = np.minimum(2 * visible[:, 0].real / (n_hidden + 1), 1)
    columns = [3 * share - 1.5, 3 * np.sqrt(1.001 - share**2) - 1.5]
    for side in (visible, mirrored(visible)):
        edges = np.diff(resampled(side[:, :end_dots], min(end_dots, _MOST_END_DOTS)))
        edges /= abs(edges) + 1e-12
        # tanh tells slight turns apart, and keeps a sharp corner from outweighing them.
        columns += [1.5 * edges.real, 1.5 * edges.imag, 1.5 * np.tanh(2 * _turns(edges))]
    return columns


def _flank(z: Complex) -> list[Real]:
    """Directions, positions, net turning and roughness along the contour after the gap."""
    last, turns = z.shape[1] - 1, _turns(np.diff(z))
    edges = 1.6 * np.diff(z[:, np.minimum(_ALONG, last)]) / np.diff(_ALONG)
    steps = np.clip([*_PLACES_AT, last // 2 - 2], 1, last)
    places = (z[:, steps] - z[:, :1]) / steps**_WANDER
    turned = turns.cumsum(axis=1)[:, np.minimum(_TURNED_AT, last - 2)] / 1.3
    rough = abs(turns).cumsum(axis=1)[:, np.minimum(_ROUGH_AT, last - 2)] / [1.1, 1.8, 3]
    return [edges.real, edges.imag, places.real, places.imag, turned, rough - [1.5, 2, 2.5]]


def _whole(z: Complex, gap_length: float) -> list[Real]:
    """Where the visible contour lies, how large, elongated and winding it is, and what is free."""
    count, turns, centre = z.shape[1], _turns(np.diff(z)), z.mean(axis=1)
    around = z - centre[:, None]
    variance = (around.real**2 + around.imag**2).mean(axis=1)
    elongation = 2.5 * (around**2).mean(axis=1) / variance
    area = (z.conj() * np.roll(z, -1, axis=1)).imag.sum(axis=1) / 2
    columns = [centre.real / 6, (centre.imag - 8) / 6, elongation.real, elongation.imag]
    columns += [(area / count - 4) / 1.6, (np.sqrt(variance) - 11) / 2.5]
    columns += [(abs(turns).mean(axis=1) - 0.3) / 0.1, (turns.sum(axis=1) - count / 19) / 2]
    for lag, mean, sd in _STRAIGHTNESS:
        lag = min(lag, count - 1)
        columns.append((abs(z[:, lag:] - z[:, :-lag]).mean(axis=1) / lag - mean) / sd)
    columns += [((z * direction).real.max(axis=1) - 12) / 7 for direction in _DIRECTIONS]
    x, y = z.real / gap_length, z.imag / gap_length
    for place in _AROUND_GAP.tolist():
        clearance = np.sqrt(((x - place.real) ** 2 + (y - place.imag) ** 2).min(axis=1))
        columns.append(2 * np.log(clearance + _LEAST_CLEARANCE) + 2.5)
    return columns


def _stance(z: Complex, up: Complex) -> list[Real]:
    """Which way the gap faces, where it lies in the standing figure, and how that stands."""
    standing = z * (1j * up.conj())[:, None]
    centre = standing.mean(axis=1)
    around = standing - centre[:, None]
    elongation = 2.5 * (around**2).mean(axis=1) / (around.real**2 + around.imag**2).mean(axis=1)
    columns = [1.4 * up.real, 1.4 * up.imag, centre.real / 8, centre.imag / 8]
    columns += [(standing.imag.max(axis=1) - 12) / 7, (-standing.imag.min(axis=1) - 12) / 7]
    return _STANCE_COPIES * [*columns, elongation.real, elongation.imag]


def _turns(edges: Complex) -> Real:
    return np.angle(edges[:, 1:] * edges[:, :-1].conj())
