"""Finding fragments in an image, by Gabor filters and a thresholded AND.

An edge is the energy of a pair of Gabor filters, half an edge's length from the vertex. It counts
if it is strong enough, and if no filter at another half step responds much more there: otherwise a
slanted straight edge would pass for a wide corner. A vertex is a peak of the two energies' product.
"""

from functools import lru_cache
from typing import Any

import numpy as np
from scipy import fft, ndimage
from skimage.filters import gabor_kernel

from amodal.stimuli.fragments.basis import Basis, pixels_along

THRESHOLD = 0.27  # of the image's strongest edge
_BESIDE = 0.8  # of the strongest energy at that place, over all half steps
# As shares of an edge's length:
_WAVELENGTH, _ALONG, _ACROSS, _BLUR = 0.38, 0.27, 0.09, 0.125
_LEVELS = 2**16  # energies are rounded to these, so that equal ones stay equal in a turned image
_FLAT = 1e-9  # of the image's greys: a range below this is rounding


def _fine_px(basis: Basis) -> float:
    """Nearer directions need narrower filters."""
    return basis.scale_px * min(basis.step_deg / 45, 1) ** 1.5


def filters(basis: Basis) -> list[dict[str, Any]]:
    """Arguments for scikit-image's Gabor filters, for edges at every half step from 0° up."""
    fine = _fine_px(basis)
    sizes = {"sigma_x": _ACROSS * fine, "sigma_y": _ALONG * basis.scale_px}
    angles = np.radians(90 - np.arange(basis.directions) * basis.step_deg / 2)  # rows run down
    return [{"frequency": 1 / (_WAVELENGTH * fine), "theta": own, **sizes} for own in angles]


def detail(image: np.ndarray, basis: Basis) -> np.ndarray:
    """The image less its local mean, at a range of 1."""
    spread = np.ptp(image)
    if spread <= _FLAT * abs(image).max():
        return np.zeros(image.shape)
    image = (image - image.min()) / spread
    return np.asarray(
        image - ndimage.gaussian_filter(image, _BLUR * _fine_px(basis), mode="nearest")
    )


@lru_cache(maxsize=2)
def _spectra(basis: Basis, shape: tuple[int, int]) -> np.ndarray:
    placed = np.zeros((basis.directions, *shape), complex)
    for own, arguments in zip(placed, filters(basis), strict=True):
        kernel = gabor_kernel(**arguments)
        rows, columns = (np.arange(side) - side // 2 for side in kernel.shape)
        own[np.ix_(rows, columns)] = kernel
    return np.asarray(fft.fft2(placed, overwrite_x=True).real)  # a Gabor's spectrum is real


def energies(image: np.ndarray, basis: Basis) -> np.ndarray:
    """[half step, row, column]. Beyond the image there is no detail."""
    reach = int(3 * filters(basis)[0]["sigma_y"]) + 2
    shape = tuple(fft.next_fast_len(max(side, reach + 1) + reach) for side in image.shape)
    spectrum, (rows, columns) = fft.fft2(detail(image, basis), shape), image.shape
    found = (fft.ifft2(own * spectrum, overwrite_x=True) for own in _spectra(basis, shape))
    return np.array([abs(own[:rows, :columns]) for own in found])


def vertices(energy: np.ndarray, basis: Basis) -> np.ndarray:
    """Rows of a fragment, a row and a column. None lies within half an edge of the border."""
    if not (strongest := energy.max()) > 0:
        return np.empty((0, 3), int)
    levels = np.rint(energy * (_LEVELS / strongest)).astype(np.int32)
    edges = levels[::2]
    counts = edges > np.maximum(THRESHOLD * _LEVELS, _BESIDE * levels.max(axis=0))
    margin, (rows, columns) = margin_px(basis), energy.shape[1:]
    arms = [
        (
            way % len(edges),
            np.s_[
                margin + y - 1 : rows - margin + y + 1, margin + x - 1 : columns - margin + x + 1
            ],
        )
        for way, (y, x) in enumerate(pixels_along(basis, basis.scale_px / 2))
    ]
    found, (down, right) = [], np.indices((3, 3)).reshape(2, -1, 1)
    for kind, pair in enumerate(basis.edges):
        (a, at_a), (b, at_b) = (arms[way] for way in pair)
        both = counts[a][at_a] & counts[b][at_b]
        y, x = np.divmod(np.flatnonzero(both[1:-1, 1:-1]), both.shape[1] - 2)
        near = y + down, x + right
        product = edges[a][at_a][near].astype(np.int64) * edges[b][at_b][near]
        peak = product[4] == product.max(axis=0)
        found.append(
            np.column_stack([np.full(peak.sum(), kind), y[peak] + margin, x[peak] + margin])
        )
    return np.concatenate(found)


def margin_px(basis: Basis) -> int:
    return int(np.ceil(basis.scale_px / 2)) + 1
