"""Near-duplicates and mirror symmetry, whatever the pose and the starting dot.

Shapes are compared as filled silhouettes, since a thin spike shifts all the dots after it but
hardly changes the area. Each is centred, scaled to one radius of gyration and slightly blurred.
Their distance is the least RMS difference over all turns, as a share of a silhouette's own RMS.
"""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from amodal.stimuli.geometry import Points, as_complex

NEAR_DUPLICATE = 0.17  # an empirical limit on that distance
# The polar grid. Pooling subrings and dropping the higher harmonics is the blur.
_RINGS, _SUBRINGS, _SPOKES, _HARMONICS = 16, 3, 128, 16
_REACH = 2.4  # radii of gyration
_RADII = (np.arange(_RINGS * _SUBRINGS) + 0.5) * _REACH / (_RINGS * _SUBRINGS)
_DIRECTIONS = np.exp(2j * np.pi * np.arange(_SPOKES) / _SPOKES)
_TURNS = 512  # tried for each pair: over 30 to a period of the highest harmonic


def duplicate_groups(shapes: Sequence[Points]) -> np.ndarray:
    """A label per shape, from 0 up, shared by copies, mirror images and near-duplicates."""
    spectra = np.array([_spectrum(points) for points in shapes])
    sizes = np.abs(spectra).reshape(len(shapes), _RINGS * _HARMONICS)
    labels = np.arange(len(shapes))
    for i, spectrum in enumerate(spectra):
        # Amplitudes alone bound the distance from below, which rules out nearly every pair.
        near = np.flatnonzero(sizes[:i] @ sizes[i] > 1 - NEAR_DUPLICATE**2 / 2)
        if not len(near):
            continue
        # One member of each group is tried first, so that a set of copies costs no more.
        for others in (near[np.unique(labels[near], return_index=True)[1]], near):
            if len(others := others[labels[others] != labels[i]]):
                apart = [_distance(spectra[others], s) for s in (spectrum, spectrum.conj())]
                twins = others[np.minimum(*apart) < NEAR_DUPLICATE]
                labels[np.isin(labels, labels[twins])] = labels[i]
    return np.unique(labels, return_inverse=True)[1]


def asymmetry(points: Points) -> float:
    """The distance from a shape to its mirror image: 0 if it has an axis of symmetry."""
    spectrum = _spectrum(points)
    return float(_distance(spectrum[None], spectrum.conj())[0])


def _spectrum(points: Points) -> np.ndarray:
    """Fourier coefficients around each ring, of unit norm. A mirror image has their conjugates."""
    return _spectrum_of(np.asarray(points, float).tobytes())


@lru_cache(maxsize=2048)  # a study compares its scored shapes with each class's training shapes
def _spectrum_of(coordinates: bytes) -> np.ndarray:
    points = np.frombuffer(coordinates).reshape(-1, 2)
    a = as_complex(points - points.mean(axis=0))
    b = np.roll(a, -1)
    share = (a.conj() * b).imag / (a.conj() * b).imag.sum()  # of the area, by triangle
    centre = share @ (a + b) / 3
    gyration = np.sqrt(
        share @ (a * a.conj() + a * b.conj() + b * b.conj()).real / 6 - abs(centre) ** 2
    )
    # The principal axis fixes the grid to the shape, so that exact copies are sampled alike.
    axis = np.exp(0.5j * np.angle(share @ (a * a + a * b + b * b) / 6 - centre**2))
    z = (a - centre) / (gyration * axis)
    rings = (_filled(z) * np.sqrt(_RADII)[:, None]).reshape(_RINGS, _SUBRINGS, _SPOKES).sum(axis=1)
    spectrum = np.fft.rfft(rings)[:, :_HARMONICS]
    spectrum[:, 0] /= np.sqrt(2)  # the others each stand for a pair of frequencies
    return spectrum / (np.linalg.norm(spectrum) or 1)


def _filled(z: np.ndarray) -> np.ndarray:
    """By radius and spoke, whether the spoke has an odd number of crossings further out."""
    after = np.roll(z, -1)
    spoke = np.ceil(np.angle(z) * (_SPOKES / (2 * np.pi))).astype(int)  # the next one to the left
    passed = (np.roll(spoke, -1) - spoke + _SPOKES // 2) % _SPOKES - _SPOKES // 2
    area = (z.conj() * after).imag
    passed[(passed == -_SPOKES // 2) & (area > 0)] *= -1  # half a turn, close by the centre
    counts = abs(passed)
    edge = np.repeat(np.arange(len(z)), counts)
    first = spoke + np.minimum(passed, 0) - (counts.cumsum() - counts)
    crossed = (first[edge] + np.arange(len(edge))) % _SPOKES
    across = (_DIRECTIONS[crossed].conj() * (after - z)[edge]).imag
    radius = area[edge] / np.where(across == 0, np.inf, across)
    radius = np.minimum(radius, np.maximum(abs(z), abs(after))[edge])  # an edge along its spoke
    cells = np.searchsorted(_RADII, radius) * _SPOKES + crossed
    crossings = np.bincount(cells, minlength=(len(_RADII) + 1) * _SPOKES).reshape(-1, _SPOKES)
    return crossings[:0:-1].cumsum(axis=0)[::-1] & 1


def _distance(spectra: np.ndarray, other: np.ndarray) -> np.ndarray:
    match = np.fft.fft((spectra * other.conj()).sum(axis=1), _TURNS).real.max(axis=1)
    return np.sqrt(np.maximum(2 - 2 * match, 0))
