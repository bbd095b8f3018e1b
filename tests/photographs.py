"""Made-up photographs whose objects are known: an outline with a coat, on a textured ground."""

import cv2
import numpy as np
import skimage.data

from amodal.stimuli import load_shapes
from amodal.stimuli.geometry import radii


def animal(number):
    return list(load_shapes("natural").values())[number]


def mask_of(points, centre=(160, 120), radius=100, size=(320, 240)):
    centred = points - points.mean(axis=0)
    placed = centred * [1, -1] * radius / radii(centred).max() + centre
    mask = np.zeros(size[::-1], np.uint8)
    cv2.fillPoly(mask, [(placed * 16).astype(np.int32)], 1, cv2.LINE_8, 4)
    return mask > 0


def texture(name, colour, size, contrast=0.5):
    grey = cv2.resize(getattr(skimage.data, name)(), size, interpolation=cv2.INTER_AREA) / 255
    return np.multiply.outer(1 + contrast * (grey / grey.mean() - 1), colour)


def photograph(*masks):
    """A meadow under a pale sky, with a brown object and then a blue one."""
    height, width = masks[0].shape
    picture = texture("grass", (90, 130, 70), (width, height), 0.9)
    picture[: height // 3] = texture("moon", (190, 205, 225), (width, height))[: height // 3]
    for mask, colour in zip(masks, ((150, 85, 45), (50, 70, 150)), strict=False):
        picture[mask] = texture("gravel", colour, (width, height), 0.3)[mask]
    return cv2.GaussianBlur(picture, (0, 0), 0.6).clip(0, 255).astype(np.uint8)


def region_f(a, b):
    return 2 * (a & b).sum() / (a.sum() + b.sum())
