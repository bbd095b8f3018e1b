"""An object as triangles, with y up. In a study, each fills a sphere of diameter 1 about 0."""

import hashlib
import io
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Self

import numpy as np

from amodal.common.errors import InputError
from amodal.common.files import read_bytes

ENDINGS = (".glb", ".obj", ".off", ".ply", ".stl")
LIMIT_MB = 100
MOST_FACES = 2_000_000
GRAIN = 2.0**-14  # coordinates are multiples of it, so that all computers get the same ones


@dataclass(frozen=True, eq=False)
class Mesh:
    vertices: np.ndarray  # [vertex, xyz]
    faces: np.ndarray  # [face, 3]; they may wind either way, and need not close

    @classmethod
    def joined(cls, parts: Iterable["Mesh"]) -> Self:
        vertices, faces, count = [], [], 0
        for part in parts:
            vertices.append(part.vertices)
            faces.append(part.faces + count)
            count += len(part.vertices)
        return cls(np.vstack(vertices), np.vstack(faces))

    def fitted(self) -> "Mesh":
        """Centred and scaled, with coinciding vertices merged. Doing it twice changes nothing."""
        centre = (self.vertices.min(axis=0) + self.vertices.max(axis=0)) / 2
        diameter = 2 * np.linalg.norm(self.vertices - centre, axis=1).max()
        if abs(np.r_[centre, diameter - 1]).max() < 8 * GRAIN:
            return self.on_grid(GRAIN)
        return Mesh((self.vertices - centre) / diameter, self.faces).on_grid(GRAIN)

    def on_grid(self, grain: float) -> "Mesh":
        """Each vertex at the nearest point of a grid. Faces that then coincide become one."""
        steps = np.floor(self.vertices / grain + 0.50123).astype(np.int64)  # off round numbers
        first, place = np.unique(steps @ _KEY, return_index=True, return_inverse=True)[1:]
        faces = np.sort(place[self.faces], axis=1)
        # A face that has shrunk to a line stays: a thin rod still holds up a cloth.
        faces = np.unique(faces[faces[:, 0] != faces[:, 2]], axis=0)
        return Mesh(steps[first] * grain, faces)

    @cached_property
    def code(self) -> str:
        """The same for the same object, whatever its name."""
        steps = np.rint(self.vertices / GRAIN).astype("<i4")
        return hashlib.sha256(steps.tobytes() + self.faces.astype("<i4").tobytes()).hexdigest()[:16]

    def as_ply(self) -> bytes:
        from trimesh import Trimesh
        from trimesh.exchange.ply import export_ply

        return bytes(export_ply(Trimesh(self.vertices, self.faces, process=False)))


_KEY = np.array([2**40, 2**20, 1])


def read_mesh(path: Path, up: str = "y", content: bytes | None = None) -> Mesh:
    """Upright and fitted, from `content` if that is given. `up` is the file's upright axis."""
    import trimesh

    content = read_bytes(path, LIMIT_MB) if content is None else content
    mend = "Export it again from a 3D program, as triangles."
    try:
        found = trimesh.load_mesh(
            io.BytesIO(content), path.suffix.lower()[1:], process=False, skip_materials=True
        )
        used, faces = np.unique(found.faces, return_inverse=True)
        vertices = np.array(found.vertices[used], float)
    except Exception as error:  # each format's reader has its own exceptions
        raise InputError(f"{path}: this cannot be read as a mesh ({error}). {mend}") from None
    if len(faces) > MOST_FACES:
        raise InputError(f"{path}: it has over {MOST_FACES:,} faces. Simplify it.")
    if not len(faces) or not np.isfinite(vertices).all() or not np.ptp(vertices, axis=0).any():
        raise InputError(f"{path}: it holds no surface. {mend}")
    upright = vertices[:, [0, 2, 1]] * (1, 1, -1) if up == "z" else vertices
    return Mesh(upright, faces.reshape(-1, 3)).fitted()
