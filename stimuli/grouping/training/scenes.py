"""Composed photographs whose objects are known exactly.

Grounds and objects share their textures and colours, so that only an outline can tell them apart.
"""

from dataclasses import dataclass

import cv2
import numpy as np

from amodal.stimuli.geometry import as_points
from amodal.stimuli.grouping.training.material import Material
from amodal.stimuli.grouping.vocabulary import STANDARD


@dataclass(frozen=True, eq=False)
class Scene:
    pixels: np.ndarray  # RGB, 8 bits
    masks: list[np.ndarray]  # what shows of each object, from 0 to 1; the main one is last


@dataclass(frozen=True, eq=False)
class Composer:
    """Pictures in the making are float32 RGB, from 0 to 1."""

    material: Material
    rng: np.random.Generator
    width: int
    height: int

    def scene(self, objects: int = 1, size: float | None = None, stamp: int | None = None) -> Scene:
        """`size` is the main object's share of the frame. `stamp` names it."""
        rng, picture, masks = self.rng, self.ground(), list[np.ndarray]()
        for left in range(objects)[::-1]:
            usual = rng.uniform(0.7, 1.0) if rng.random() < 0.6 else rng.uniform(0.22, 0.7)
            own = rng.uniform(0.2, 0.6) if objects > 1 else usual
            colours, alpha = self._object(own if left else size or own, None if left else stamp)
            if rng.random() < 0.4:  # nearly the ground's colour
                colours += rng.uniform(0.2, 0.8) * (_mean(picture, alpha) - _mean(colours, alpha))
            if rng.random() < 0.5:
                picture *= 1 - rng.uniform(0.2, 0.8) * self._shadow(alpha)[..., None]
            picture = _over(
                picture, colours, cv2.GaussianBlur(alpha, (0, 0), rng.uniform(0.1, 0.8))
            )
            masks = [*(mask * (1 - alpha) for mask in masks), alpha]
        return Scene(self.photographed(picture), masks)

    def ground(self) -> np.ndarray:
        rng, picture = self.rng, self.texture()
        for _ in range(rng.choice(4, p=[0.4, 0.3, 0.2, 0.1])):  # horizons, walls and hedges
            rows = np.arange(self.height, dtype=np.float32)[:, None] - rng.uniform(0, self.height)
            edge = rows - rng.normal(0, 0.08) * np.arange(self.width, dtype=np.float32)
            edge += self._noise(rng.integers(3, 30)) * rng.exponential(4)
            side = (edge * rng.choice([-1, 1]) / rng.uniform(1, 4) + 0.5).clip(0, 1)
            picture = _over(picture, self.texture(), side)
        if rng.random() < 0.35:
            picture = _over(picture, self._coat(), self._fence())
        if rng.random() < 0.2:
            patches = (3 * (self._noise(rng.integers(8, 30)) - rng.uniform(0.9, 1.8))).clip(0, 1)
            picture = _over(picture, self.texture(), patches)
        if rng.random() < 0.25:
            picture = cv2.GaussianBlur(picture, (0, 0), 0.5 + rng.exponential(1.2))
        if rng.random() < 0.12:  # a branch, or a table's edge
            (y, x), turn = np.indices(picture.shape[:2], np.float32), rng.normal(0, 0.6)
            away = (y - rng.uniform(0.3, 1) * self.height) * np.cos(turn)
            away += (x - self.width / 2) * np.sin(turn) + 3 * rng.random() * self._noise(3)
            alpha = (rng.uniform(2, 14) - abs(away)).clip(0, 1).astype(np.float32)
            picture = _over(picture, self._shaded(self._coat(), alpha), alpha)
        return picture

    def texture(self, most: float = 1) -> np.ndarray:
        rng = self.rng
        photo = self.material.grounds[rng.integers(len(self.material.grounds))]
        height, width = (np.multiply(photo.shape[:2], rng.uniform(0.15, 1) * most) + 2).astype(int)
        top, left = rng.integers(np.maximum(np.subtract(photo.shape[:2], (height, width)), 1))
        crop = photo[top : top + height, left : left + width]
        crop = cv2.pyrDown(crop) if height > 1.8 * self.height else crop
        crop = cv2.resize(crop, (self.width, self.height))[:, :: rng.choice([-1, 1])]
        return self._recoloured(crop.astype(np.float32) / 255)

    def photographed(self, picture: np.ndarray) -> np.ndarray:
        rng = self.rng
        picture = picture.clip(0, 1) ** np.float32(rng.uniform(0.7, 1.4))
        picture = picture * rng.normal(1, 0.05, 3).astype(np.float32)
        picture += rng.standard_normal((*picture.shape[:2], 1), np.float32) * rng.uniform(0, 0.02)
        if rng.random() < 0.06:
            picture[:] = picture.mean(axis=2, keepdims=True)
        if rng.random() < 0.4:
            picture = cv2.GaussianBlur(picture, (0, 0), rng.uniform(0.3, 0.9))
        pixels = (picture.clip(0, 1) * 255).astype(np.uint8)
        saved = cv2.imencode(".jpg", pixels, [cv2.IMWRITE_JPEG_QUALITY, int(rng.integers(60, 100))])
        return np.asarray(cv2.imdecode(saved[1], cv2.IMREAD_COLOR))

    def _object(self, size: float, stamp: int | None) -> tuple[np.ndarray, np.ndarray]:
        rng, material = self.rng, self.material
        if stamp is None and (not material.stamps or rng.random() < 0.45):
            if rng.random() < 0.25:
                return self._thing(size)
            points = material.outlines[rng.integers(len(material.outlines))] * [1, -1]
            alpha = self._filled(points, self._pose(points, size))
            return self._shaded(self._coat(), alpha), alpha
        cut = material.stamps[rng.integers(len(material.stamps)) if stamp is None else stamp]
        scale = min(1.3 * size * max(self.width, self.height) / max(cut.shape), 1)
        cut = cv2.resize(cut, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
        pose = self._pose(np.argwhere(cut[::3, ::3, 3] > 0)[:, ::-1] * 3.0, size)
        placed = cv2.warpAffine(cut, pose, (self.width, self.height)).astype(np.float32) / 255
        colours, alpha = self._recoloured(placed[..., :3]), np.ascontiguousarray(placed[..., 3])
        if stamp is None and rng.random() < 0.35:  # its own shading, in another coat
            grey = colours.mean(axis=2, keepdims=True)
            colours = self._coat() * (grey / (_mean(grey, alpha) + 0.05)) ** rng.uniform(0.4, 1)
        return colours, alpha

    def _thing(self, size: float) -> tuple[np.ndarray, np.ndarray]:
        """A few simple parts that overlap, as in something made."""
        rng, parts = self.rng, []
        for number in range(rng.integers(1, 4)):
            kind = STANDARD[rng.integers(len(STANDARD)) * rng.integers(2)]
            outline = kind.outline(rng.uniform(0.35, 1), rng.choice(kind.amounts))
            outline = outline * 1j ** rng.integers(4) * rng.uniform(0.3, 0.8) ** bool(number)
            parts.append(as_points(outline) + rng.uniform(-0.6, 0.6, 2) * bool(number))
        pose, colours = self._pose(np.concatenate(parts), size), self._coat()
        masks, coat = [self._filled(part, pose) for part in parts], colours
        for mask in masks:
            coat = self._coat() if rng.random() < 0.5 else coat
            colours = _over(colours, self._shaded(coat, mask), mask)
        return colours, np.max(masks, axis=0)

    def _filled(self, points: np.ndarray, pose: np.ndarray) -> np.ndarray:
        mask, placed = (
            np.zeros((self.height, self.width), np.uint8),
            cv2.transform(points[None], pose),
        )
        cv2.fillPoly(mask, [(placed[0] * 16).astype(np.int32)], 255, cv2.LINE_AA, 4)
        return mask.astype(np.float32) / 255

    def _pose(self, points: np.ndarray, size: float) -> np.ndarray:
        """An affine map that puts the points anywhere in the frame, or a little beyond it."""
        rng, frame = self.rng, np.array([self.width, self.height])
        turn = rng.uniform(0, 2 * np.pi) if rng.random() < 0.15 else rng.normal(0, 0.12)
        matrix = np.array([[np.cos(turn), -np.sin(turn)], [np.sin(turn), np.cos(turn)]])
        matrix = matrix * [rng.choice([-1, 1]), 1] * np.exp(rng.normal(0, 0.2, (2, 1)))
        turned = points @ matrix.T
        extent = np.ptp(turned, axis=0) + 1e-6
        scale = size * (frame / extent).min() * (extent.max() / extent) ** rng.uniform(0, 0.6)
        room = frame - scale * extent
        corner = room * rng.random(2) + rng.normal(0, 0.08, 2) * frame * (rng.random() < 0.12)
        return np.column_stack([matrix * scale[:, None], corner - scale * turned.min(axis=0)])

    def _coat(self) -> np.ndarray:
        rng = self.rng
        coat = self.texture(0.4)
        colour = rng.uniform(0.03, 0.95) * (1 + rng.normal(0, 0.15) * rng.uniform(-2, 2, 3))
        mean = np.array(cv2.mean(coat)[:3], np.float32)
        plain = colour.astype(np.float32) if rng.random() < 0.7 else mean
        coat = plain + (coat - mean) * np.float32(rng.uniform(0.1, 0.9))
        if rng.random() < 0.3:
            patches = (4 * (self._noise(rng.integers(5, 16)) - rng.uniform(0.2, 1))).clip(0, 1)
            coat = _over(coat, coat - plain + np.float32(rng.random()), patches)
        return coat.clip(0, 1)

    def _shaded(self, coat: np.ndarray, alpha: np.ndarray) -> np.ndarray:
        """As if the outline were inflated, with bumps, and lit from one side."""
        rng = self.rng
        depth = np.sqrt(cv2.distanceTransform((alpha > 0.5).astype(np.uint8), cv2.DIST_L2, 3))
        depth = cv2.GaussianBlur(depth, (0, 0), 1.5) + 0.5 * rng.random() * self._noise(14)
        down, across = np.gradient(depth)
        light = 1 + rng.normal(0.8, 0.8) * down + rng.normal(0, 0.9) * across
        return coat * (light + 0.15 * self._noise(4)).clip(0.2, 1.8)[..., None]

    def _shadow(self, alpha: np.ndarray) -> np.ndarray:
        rng, foot = self.rng, np.argmax(alpha.sum(axis=1).cumsum() >= 0.995 * alpha.sum())
        shear, squash = rng.normal(0, 0.4), rng.uniform(0.08, 0.3) * rng.choice([-1, 1])
        flat = np.array([[1, shear, -shear * foot], [0, squash, foot * (1 - squash)]])
        cast = cv2.warpAffine(alpha, flat, (self.width, self.height))
        return cv2.GaussianBlur(cast, (0, 0), rng.uniform(0.5, 3))

    def _fence(self) -> np.ndarray:
        rng, mask = self.rng, np.zeros((self.height, self.width), np.uint8)
        slope, top = rng.normal(0, 0.06) * self.width, rng.uniform(0, 0.7) * self.height
        step, thick = rng.uniform(0.05, 0.2) * self.height, int(rng.integers(1, 6))
        ends = [(0, y, self.width, y + slope) for y in top + step * np.arange(rng.integers(5))]
        for x in rng.uniform(0, self.width, rng.integers(5)):
            ends.append((x, top * rng.integers(2), x + rng.normal(0, 3), top + step * 4))
        for x0, y0, x1, y1 in np.array(ends, int).tolist():
            cv2.line(mask, (x0, y0), (x1, y1), 255, thick, cv2.LINE_AA)
        return mask.astype(np.float32) / 255

    def _noise(self, cells: int | np.integer) -> np.ndarray:
        coarse = self.rng.standard_normal((cells, cells), np.float32)
        return cv2.resize(coarse, (self.width, self.height), interpolation=cv2.INTER_CUBIC)

    def _recoloured(self, picture: np.ndarray) -> np.ndarray:
        rng = self.rng
        mix = np.eye(3)[rng.permutation(3)] if rng.random() < 0.25 else np.eye(3)
        mix = 1 / 3 + (mix + rng.normal(0, 0.08, (3, 3)) - 1 / 3) * rng.uniform(0.3, 1.3)
        contrast = np.exp(rng.normal(0, 0.25))
        lift = (1 - contrast) * 0.4 + rng.normal(0, 0.08)
        return cv2.transform(picture, np.column_stack([mix * contrast, [lift] * 3])).clip(0, 1)


def _over(under: np.ndarray, over: np.ndarray, alpha: np.ndarray) -> np.ndarray:
    return under + (over - under).astype(np.float32) * alpha[..., None].astype(np.float32)


def _mean(picture: np.ndarray, alpha: np.ndarray) -> np.ndarray:
    return np.asarray(alpha.ravel() @ picture.reshape(alpha.size, -1) / (alpha.sum() + 1))
