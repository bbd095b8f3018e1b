"""What a small learned network sees in a photograph: objects' contours, and which side is figure.

`training/network.py` defines and trains it, on composed scenes alone.
"""

from dataclasses import dataclass
from functools import cache, cached_property

import cv2
import numpy as np

from amodal.stimuli.grouping.learned import WEIGHTS

SIDE = 128  # pixels: the network sees any photograph squeezed into a square
_POINT_SD = 5  # of the spot that marks a user's point, in those pixels

Point = tuple[float, float]  # x to the right and y down, as shares of the picture


@dataclass(frozen=True, eq=False)
class Cues:
    """Probabilities, at the size of the pixels."""

    pixels: np.ndarray  # RGB, 8 bits
    figure: np.ndarray
    contour: np.ndarray

    @cached_property
    def lab(self) -> np.ndarray:
        return lab_of(self.pixels)

    @cached_property
    def gradient(self) -> np.ndarray:
        """Of the colour, in hundreds of CIELAB units a pixel."""
        return gradient_of(cv2.GaussianBlur(self.lab, (0, 0), 0.8))

    @cached_property
    def depth(self) -> np.ndarray:
        """How far each pixel lies within the likely figure."""
        return depth_of(self.figure > 0.4)

    def enlarged(self, pixels: np.ndarray) -> "Cues":
        """For the same picture at another size."""
        return Cues(pixels, *(resized(own, pixels) for own in (self.figure, self.contour)))


def depth_of(mask: np.ndarray) -> np.ndarray:
    """The distance to the nearest pixel outside the mask or the picture."""
    return cv2.distanceTransform(np.pad(mask, 1).view(np.uint8), cv2.DIST_L2, 5)[1:-1, 1:-1]


def lab_of(pixels: np.ndarray) -> np.ndarray:
    """CIELAB over 100."""
    return cv2.cvtColor(pixels.astype(np.float32) / 255, cv2.COLOR_RGB2Lab) / 100


def gradient_of(picture: np.ndarray) -> np.ndarray:
    down, across = (cv2.Sobel(picture, -1, i, 1 - i, scale=1 / 8) for i in (0, 1))
    return np.asarray(np.sqrt(np.einsum("ijk->ij", np.atleast_3d(down**2 + across**2))))


def resized(values: np.ndarray, like: np.ndarray) -> np.ndarray:
    return cv2.resize(values.astype(np.float32), like.shape[1::-1])


def fitted(pixels: np.ndarray, side: int) -> np.ndarray:
    """Scaled so that the longer side has this many pixels."""
    scale = side / max(pixels.shape[:2])
    size = [max(round(scale * own), 2) for own in pixels.shape[1::-1]]
    return cv2.resize(pixels, size, interpolation=cv2.INTER_AREA if scale < 1 else cv2.INTER_CUBIC)


def network_input(pixels: np.ndarray, point: Point | None) -> np.ndarray:
    """[channel, row, column]: the colours with even contrast, and the point if there is one."""
    square = cv2.resize(pixels, (SIDE, SIDE), interpolation=cv2.INTER_AREA).astype(np.float32)
    square -= square.mean()
    spot = np.zeros((SIDE, SIDE), np.float32)
    if point:
        x, y = (np.exp(-(((np.arange(SIDE) - at * SIDE) / _POINT_SD) ** 2) / 2) for at in point)
        spot[:] = 4 * np.outer(y, x)
    return np.concatenate([square.transpose(2, 0, 1) / (square.std() + 10), spot[None]])


def cues_of(pixels: np.ndarray, point: Point | None = None) -> Cues:
    """The mean of the network's answers to the picture and to its mirror image."""
    seen, answers = network_input(pixels, point), []
    for step in (1, -1):
        _network().setInput(np.ascontiguousarray(seen[None, ..., ::step]))
        answers.append(_network().forward()[0, ..., ::step])
    chances = (1 / (1 + np.exp(-np.clip(answers, -30, 30)))).mean(axis=0)
    return Cues(pixels, *chances).enlarged(pixels)


@cache
def _network() -> cv2.dnn.Net:
    # From bytes, since OpenCV cannot open every path on Windows.
    return cv2.dnn.readNetFromONNX(np.fromfile(WEIGHTS / "cues.onnx", np.uint8))
