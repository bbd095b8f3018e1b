"""Moving a closure's boundary to the pixel, by one minimum cut where the evidence leaves doubt."""

import cv2
import numpy as np
from scipy.special import logit

from amodal.stimuli.grouping.closure import minimum_cut
from amodal.stimuli.grouping.cues import Cues
from amodal.stimuli.grouping.superpixels import neighbours

# Evidence is in log odds for the figure. The weights were chosen on composed scenes.
COLOUR = ((0.8, 0.92), (0.8, 2))  # by how well colour alone gives the figure: its weight
SMOOTHNESS = 1.2
_BINS = 12  # of each colour channel
_SURE = 4.0  # a pixel with more evidence is not reconsidered
_LOOSE = 0.2  # the most that a closure counts for, where the figure may grow or shrink freely
_HOLE = 0.01  # of the figure's area: a smaller hole is filled


def refined(cues: Cues, mask: np.ndarray, within_px: float | None = None) -> np.ndarray:
    """The boundary moves by about `within_px`. Without that, lost limbs can come back."""
    if not mask.any() or mask.all():
        return mask
    inside, outside = (
        cv2.distanceTransform(m.view(np.uint8), cv2.DIST_L2, 3) for m in (mask, ~mask)
    )
    seen = logit(cues.figure.clip(0.02, 0.98))
    closure = (inside - outside) * (_SURE / within_px if within_px else _LOOSE)
    evidence = seen + (closure if within_px else closure.clip(-_LOOSE, 2 * _LOOSE))
    colour = _colour_evidence(cues.pixels, likely := evidence > 0)
    alone = 2 * (likely & (colour > 0)).sum() / (likely.sum() + (colour > 0).sum() + 1)
    evidence += np.interp(alone, *COLOUR) * colour
    found, free = (evidence > 0).ravel(), (abs(evidence) < _SURE).ravel()
    if free.any():
        pairs = neighbours(mask.shape)
        pairs = pairs[free[pairs[:, 0]] | free[pairs[:, 1]]]
        colours = cues.lab.reshape(-1, 3)
        change = ((colours[pairs[:, 0]] - colours[pairs[:, 1]]) ** 2).sum(axis=1)
        weights = SMOOTHNESS * (0.1 + np.exp(-change / (change.mean() + 1e-9)))
        used = np.zeros(mask.size, bool)
        used[pairs] = True
        costs = -(evidence.ravel() * np.where(free, 1, 100))[used]
        found[used] = minimum_cut((used.cumsum() - 1)[pairs], weights, costs)
    return one_object(found.reshape(mask.shape), mask)


def one_object(mask: np.ndarray, like: np.ndarray) -> np.ndarray:
    """The piece that overlaps `like` most, without specks of holes. If none does, `like`."""
    count, labels = cv2.connectedComponents(mask.view(np.uint8))
    if count < 2 or not (overlaps := np.bincount(labels[like], minlength=count)[1:]).any():
        return like
    piece = labels == 1 + overlaps.argmax()
    _, holes, stats, _ = cv2.connectedComponentsWithStats(
        np.pad(~piece, 1, constant_values=True).view(np.uint8), connectivity=4
    )
    small = stats[:, cv2.CC_STAT_AREA] < _HOLE * piece.sum()
    small[holes[0, 0]] = False
    return np.asarray(piece | small[holes[1:-1, 1:-1]])


def _colour_evidence(pixels: np.ndarray, mask: np.ndarray) -> np.ndarray:
    from scipy.ndimage import gaussian_filter

    bins = (pixels.astype(np.int32) * _BINS >> 8) @ _BINS ** np.arange(3)
    counts = np.bincount((bins + _BINS**3 * mask).ravel(), minlength=2 * _BINS**3)
    counts = gaussian_filter(counts.reshape(2, *[_BINS] * 3).astype(float), (0, 0.5, 0.5, 0.5))
    ground, figure = (own.ravel() / (own.sum() + 1) + 1e-4 for own in counts)
    return np.asarray(np.log(figure / ground).clip(-4, 4)[bins])
