"""How often two fragments occur at each displacement, by products of Fourier transforms."""

import numpy as np
from scipy import fft


def joint_shares(found: np.ndarray, kinds: int, shape: tuple[int, ...], reach: int) -> np.ndarray:
    """[a, b, reach + y, reach + x]: the share of places that have a, with b at x right and y up.

    `found` has rows of a kind, a row and a column. Only places count whose partner lies inside
    `shape` too, and the padding keeps the two sides of the image from meeting.
    """
    size = [fft.next_fast_len(side + reach, real=True) for side in shape]
    present, which = np.unique(found[:, 0], return_inverse=True)
    maps = np.zeros((len(present), *size), np.float32)
    maps[which, shape[0] - 1 - found[:, 1], found[:, 2]] = 1
    spectra, lags = fft.rfft2(maps, overwrite_x=True), np.arange(-reach, reach + 1)
    counts = np.zeros((kinds, kinds, len(lags), len(lags)), np.float32)
    for i, a in enumerate(present):
        first = spectra[i].conj()
        for b, second in zip(present[i:], spectra[i:], strict=True):
            rows = fft.ifft(first * second, axis=0, overwrite_x=True)[lags]
            counts[a, b] = np.rint(fft.irfft(rows, size[1])[:, lags])  # whole numbers, so exact
            counts[b, a] = counts[a, b, ::-1, ::-1]
    return np.asarray(counts / np.outer(*(side - abs(lags) for side in shape)))
