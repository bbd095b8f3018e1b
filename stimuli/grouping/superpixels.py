"""Superpixels, the borders between them, and the learned gap along those borders."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from skimage.segmentation import watershed

from amodal.stimuli.grouping.closure import Graph
from amodal.stimuli.grouping.cues import Cues
from amodal.stimuli.grouping.learned import chance

STEP = 9  # pixels between the closure's superpixels
_LEAST_GAP = 0.02  # a pixel of the surest contour still costs this, so that area has its say
_LEAST_AREA = 0.01  # and a pixel of the surest ground counts for this
_FRAME_GAP = (3, 0.4)  # of a pixel along the frame, beside ground and beside figure
_COLOUR, _COMPACTNESS = 3, 0.12  # beside the learned contour, in a superpixel's growth


def neighbours(shape: tuple[int, ...]) -> np.ndarray:
    """[pair, 2]: the flat places of all pixels that lie side by side."""
    place = np.arange(shape[0] * shape[1]).reshape(shape[:2])
    across, down = (place[:, :-1], place[:, 1:]), (place[:-1], place[1:])
    return np.concatenate([np.stack(two, axis=-1).reshape(-1, 2) for two in (across, down)])


@dataclass(frozen=True, eq=False)
class Regions:
    labels: np.ndarray  # counted from 0, with none left out

    @cached_property
    def areas(self) -> np.ndarray:
        return np.bincount(self.labels.ravel())

    @cached_property
    def _borders(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The pairs of regions, the pairs of pixels between any, and the border of each."""
        pixels = neighbours(self.labels.shape)
        first, second = self.labels.ravel()[pixels].T
        parted = first != second
        low, high = np.sort([first[parted], second[parted]], axis=0).astype(np.int64)
        codes, border = np.unique(low * len(self.areas) + high, return_inverse=True)
        return np.column_stack(np.divmod(codes, len(self.areas))), pixels[parted], border

    @property
    def pairs(self) -> np.ndarray:
        return self._borders[0]

    @cached_property
    def lengths(self) -> np.ndarray:
        return np.bincount(self._borders[2])

    @cached_property
    def rims(self) -> np.ndarray:
        """Each region's length along the frame."""
        rim = np.concatenate([*self.labels[[0, -1]], *self.labels.T[[0, -1]]])
        return np.bincount(rim, minlength=len(self.areas))

    def inside(self, values: np.ndarray) -> np.ndarray:
        """Each region's mean of a map, or of each of its channels."""
        if values.ndim == 3:
            return np.column_stack([self.inside(own) for own in np.moveaxis(values, 2, 0)])
        return np.asarray(np.bincount(self.labels.ravel(), values.ravel()) / self.areas)

    def along(self, values: np.ndarray) -> np.ndarray:
        """Each border's mean of a map, on the side where that is higher."""
        _, pixels, border = self._borders
        return np.asarray(np.bincount(border, values.ravel()[pixels].max(axis=1)) / self.lengths)

    def across(self, values: np.ndarray) -> np.ndarray:
        """For each pair, the distance between the two means of a map with channels."""
        means = self.inside(values)[self.pairs]
        return np.asarray(np.linalg.norm(means[:, 0] - means[:, 1], axis=1))


def superpixels(cues: Cues, step: int = STEP, compactness: float = _COMPACTNESS) -> Regions:
    """A watershed of the contours, from seeds on a grid."""
    seeds = np.zeros(cues.figure.shape, np.int32)
    top, left = np.minimum(step, seeds.shape) // 2
    grid = seeds[top::step, left::step]
    grid[:] = np.arange(1, grid.size + 1).reshape(grid.shape)
    height = cues.contour + _COLOUR * cues.gradient
    return Regions(watershed(height, seeds, compactness=compactness / step) - 1)


def border_features(cues: Cues, regions: Regions) -> np.ndarray:
    figure = np.sort(regions.inside(cues.figure)[regions.pairs], axis=1)
    along = (regions.along(own) for own in (cues.contour, cues.contour**2, cues.gradient**0.5))
    return np.column_stack([figure, *along, regions.across(cues.lab) ** 0.5, regions.lengths**-0.5])


def graph_of(cues: Cues, regions: Regions) -> Graph:
    """A border's gap is its length, times the learned chance that it is no object's contour.

    Area counts by the chance that it is figure, or else the frame is often the best closure.
    """
    figure, every = regions.inside(cues.figure), np.ones(len(regions.areas), bool)
    gaps = regions.lengths * (1 + _LEAST_GAP - chance("gap", border_features(cues, regions)))
    rims = regions.rims * np.interp(figure, (0, 1), _FRAME_GAP)
    return Graph(regions.pairs, gaps, rims, regions.areas * (figure + _LEAST_AREA), every, ~every)
