"""Cluttered scenes with parts of a vocabulary planted in them. They serve only for measuring."""

from collections.abc import Sequence

import cv2
import numpy as np
import shapely

from amodal.stimuli.geometry import as_points
from amodal.stimuli.grouping.naming import Named
from amodal.stimuli.grouping.training.scenes import Composer
from amodal.stimuli.grouping.vocabulary import Form, Kind

_CONTRAST = 0.25  # the least RGB distance of a part's colour from the mean of what it covers


def planted(composer: Composer, kinds: Sequence[Kind]) -> tuple[np.ndarray, list[Named]]:
    """A ground of photographs and animal outlines, then a part of each kind wherever there is room.

    Parts are shaded and textured. Half have two tones, and a third are crossed by a line.
    """
    rng, picture, parts = composer.rng, composer.ground(), list[Named]()
    frame = np.array([composer.width, composer.height])
    for _ in range(4):
        points = composer.material.outlines[rng.integers(len(composer.material.outlines))]
        points = (points - points.mean(axis=0)) / np.ptp(points) * rng.uniform(60, 140)
        cv2.fillPoly(
            picture, [(points + frame * rng.random(2)).astype(np.int32)], rng.random(3).tolist()
        )
    taken = shapely.box(-99, -99, *frame + 99) - shapely.box(0, 0, *frame)
    for kind in kinds:
        for _ in range(100):
            width = np.clip(rng.uniform(0.25, 0.7), *kind.widths[[0, -1]])
            form = Form(kind, width, rng.uniform(*np.quantile(kind.amounts, [0.15, 0.9])))
            axis = rng.uniform(32, 65) * np.exp(2j * np.pi * rng.random())
            part = Named(form, complex(*frame * rng.random(2)), axis, 0)
            if not taken.intersects(region := shapely.Polygon(as_points(part.outline)).buffer(4)):
                picture, taken = _painted(composer, picture, part), taken | region
                parts.append(part)
                break
    return composer.photographed(picture), parts


def _painted(composer: Composer, picture: np.ndarray, part: Named) -> np.ndarray:
    rng, mask = composer.rng, np.zeros(picture.shape[:2], np.uint8)
    corners = as_points(part.outline - 0.5 - 0.5j) * 16
    cv2.fillPoly(mask, [corners.round().astype(np.int32)], 255, cv2.LINE_8, 4)
    under = picture[mask > 0].mean(axis=0)
    while np.linalg.norm((colour := rng.uniform(0.1, 0.9, 3)) - under) < _CONTRAST:
        pass
    y, x = np.indices(mask.shape)
    shade, tone, line = (
        ((x + 1j * y - part.centre) * np.exp(2j * np.pi * rng.random())).real for _ in range(3)
    )
    texture = composer.texture(0.5)
    coat = colour + 0.2 * (texture - texture.mean(axis=(0, 1))) + 0.0015 * shade[..., None]
    coat += (tone > 0)[..., None] * rng.normal(0, 0.1, 3) * (rng.random() < 0.5)
    coat *= 1 - 0.6 * (abs(line) < 1)[..., None] * (rng.random() < 1 / 3)
    alpha = cv2.GaussianBlur(mask.astype(np.float32) / 255, (0, 0), 0.6)[..., None]
    return np.asarray(picture + (coat - picture) * alpha, np.float32)
