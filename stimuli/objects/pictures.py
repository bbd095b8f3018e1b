"""The picture of an object in a pose, bare or under a cloth, from the one camera that all share."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from amodal.stimuli.objects import cloth, raster
from amodal.stimuli.objects.meshes import Mesh

FRAME = 1.5  # the picture's side, in objects' diameters
RAISED = 0.13  # the object's centre above the picture's, which leaves room for the cloth's hem
ELEVATION_DEG = 25  # of the camera
YAW_DEG = -40  # of an object that is not turned: it faces right, and somewhat to the viewer
BACKDROP = 24
_CREASE = 0.78  # the cosine of the sharpest edge that is shaded as smooth
_SIZES = (1, 1.1, 1.2, 1.3, 1.4, 1.5)  # of the cloths that are tried
_FADED = 0.14  # of the height: there a hem fades out, where a cut would draw an edge of its own
_LEAST_LIGHT, _GAMMA = 0.035, 2.2


def _about(axis: int, angle_deg: float) -> np.ndarray:
    cos, sin = np.cos(np.radians(angle_deg)), np.sin(np.radians(angle_deg))
    return np.roll([[1, 0, 0], [0, cos, -sin], [0, sin, cos]], axis, axis=(0, 1))


def rotation(pose_deg: ArrayLike) -> np.ndarray:
    """A pose is a yaw about the upright, then a pitch toward the viewer, then a roll."""
    yaw, pitch, roll = np.asarray(pose_deg, float)
    # Rounded, since sines differ in their last digit from one computer to another.
    return np.round(_about(2, roll) @ _about(0, pitch) @ _about(1, yaw + YAW_DEG), 6)


CAMERA = _about(0, ELEVATION_DEG)
# Turns from the camera's view to each light's, and its power: a lamp above left, and the sky.
_LIGHTS = [
    (_about(0, up) @ _about(1, left), power)
    for left, up, power in [
        *((52, 42, 0.28), (64, 32, 0.24), (46, 26, 0.24), (0, 0, 0.03), (-70, 10, 0.06)),
        *((-25, 60, 0.04), (-15, -35, 0.025)),
    ]
]


@dataclass(frozen=True, eq=False)
class Solid:
    """A mesh, with what its pictures in all poses share."""

    mesh: Mesh

    @cached_property
    def field(self) -> np.ndarray:
        return cloth.distances(self.mesh)

    @cached_property
    def normals(self) -> np.ndarray:
        return raster.corner_normals(self.mesh.vertices, self.mesh.faces, _CREASE)

    def bare(self, pose_deg: ArrayLike, size_px: int, finer: int = 2) -> np.ndarray:
        return shaded(self.mesh, self.normals, CAMERA @ rotation(pose_deg), size_px, finer)

    def drape(
        self, pose_deg: ArrayLike, rng: np.random.Generator, weave: cloth.Weave
    ) -> cloth.Drape:
        return cloth.drape(self.field, rotation(pose_deg), weave, rng)

    def covering(self, pose_deg: ArrayLike, rng: np.random.Generator) -> Mesh | None:
        """A fine cloth at rest that hides it. After a fall that does not, a larger one is tried."""
        for size in _SIZES:
            weave = replace(
                cloth.FINE, side=cloth.FINE.side * size, clearance=cloth.FINE.clearance * size
            )
            fallen = self.drape(pose_deg, rng, weave)
            if fallen.rests and self.is_covered(pose_deg, fallen.mesh):
                return fallen.mesh
        return None

    def is_covered(self, pose_deg: ArrayLike, sheet: Mesh) -> bool:
        """Whether the cloth hides all of it from the camera, and from straight above."""
        posed = Mesh(self.mesh.vertices @ rotation(pose_deg).T, self.mesh.faces)
        both = Mesh.joined([sheet, posed])
        views = (_in_pixels(both.vertices @ turn.T, 600) for turn in (CAMERA, _about(0, 90)))
        return all(raster.rasterise(v, both.faces, 600)[1].max() < len(sheet.faces) for v in views)


def cloth_picture(sheet: Mesh, size_px: int, finer: int = 2) -> np.ndarray:
    normals = raster.corner_normals(sheet.vertices, sheet.faces, 0.0)
    return shaded(sheet, normals, CAMERA, size_px, finer)


def shaded(
    mesh: Mesh, normals: np.ndarray, turn: np.ndarray, size_px: int, finer: int
) -> np.ndarray:
    """8-bit greys, top row first. Each pixel is the mean light of `finer`² samples."""
    size = size_px * finer
    points = _in_pixels(mesh.vertices @ turn.T, size)
    depth, seen = raster.rasterise(points, mesh.faces, size)
    turned = (normals.reshape(-1, 3) @ turn.T).reshape(-1, 3, 3)
    found = raster.surface(points, mesh.faces, turned, depth, seen)
    light = np.full(found.shape[1], _LEAST_LIGHT, np.float32)
    for view, power in _LIGHTS:
        scaled = view / finer
        own = points @ scaled.T
        corner = own.min(axis=0) - 2
        shadow = raster.rasterise(own - corner, mesh.faces, int(max(own.max(axis=0) - corner)) + 3)
        raster.shine(found, np.column_stack([scaled, -corner]), shadow[0], power, light)
    backdrop = (BACKDROP / 255) ** _GAMMA
    picture = np.full((size, size), backdrop, np.float32)
    picture[seen >= 0] = np.minimum(light, 1)
    faded = round(_FADED * size)
    picture[:faded] += (backdrop - picture[:faded]) * (1 - np.linspace(0, 1, faded)[:, None] ** 3)
    mean = sum(picture[i::finer, j::finer] for i, j in np.ndindex(finer, finer)) / finer**2
    return np.rint(255 * np.flipud(mean) ** (1 / _GAMMA)).astype(np.uint8)


def _in_pixels(points: np.ndarray, size: int) -> np.ndarray:
    return (points + np.array([FRAME / 2, FRAME / 2 + RAISED, 0])) * (size / FRAME)
