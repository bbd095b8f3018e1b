"""stimuli.zip: a session's pictures and meshes, as STIMULUS-PART.png and STIMULUS-PART.ply."""

import io
import zlib
from collections.abc import Mapping
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

import numpy as np
from PIL import Image

from amodal.common.errors import InputError
from amodal.common.files import read_bytes
from amodal.common.tables import LIMIT_MB
from amodal.stimuli.objects.meshes import Mesh, read_mesh

ARCHIVE = "stimuli.zip"
TARGETS = ("bare", "cloth")  # by `occluded`
TESTS = ("match", "distractor")
_MOST_FACES, _GRAIN = 10_000, 2.0**-6  # a mesh with more is stored on a grid this coarse


def png(greys: np.ndarray) -> bytes:
    file = io.BytesIO()
    Image.fromarray(greys).save(file, "png")
    return file.getvalue()


def ply(mesh: Mesh) -> bytes:
    return (mesh if len(mesh.faces) <= _MOST_FACES else mesh.on_grid(_GRAIN)).as_ply()


def packed(files: Mapping[str, bytes]) -> bytes:
    """The same files give the same bytes."""
    content = io.BytesIO()
    with ZipFile(content, "w") as archive:
        for name in sorted(files):
            method = ZIP_STORED if name.endswith(".png") else ZIP_DEFLATED
            archive.writestr(ZipInfo(name), files[name], method)
    if content.tell() > LIMIT_MB * 2**20:
        raise InputError(f"The stimuli take over {LIMIT_MB} MB. Use fewer, or smaller pictures.")
    return content.getvalue()


class Archive:
    """It is read whole and checked, so that no trial needs the disk or meets a fault."""

    def __init__(self, path: Path, content: bytes | None = None) -> None:
        self.path, self.content = path, content or read_bytes(path, LIMIT_MB)
        try:
            with ZipFile(io.BytesIO(self.content)) as archive:
                self.files = {name: archive.read(name) for name in archive.namelist()}
        except (BadZipFile, zlib.error, EOFError, NotImplementedError) as error:
            raise self._damaged(str(error)) from None

    def picture(self, stimulus: str, part: str) -> np.ndarray:
        return np.asarray(Image.open(io.BytesIO(self._file(f"{stimulus}-{part}.png"))))

    def mesh(self, stimulus: str, part: str) -> Mesh:
        name = f"{stimulus}-{part}.ply"
        return read_mesh(self.path / name, content=self._file(name))

    def _file(self, name: str) -> bytes:
        if name not in self.files:
            raise self._damaged(f"it lacks {name}")
        return self.files[name]

    def _damaged(self, cause: str) -> InputError:
        return InputError(
            f"{self.path}: damaged ({cause}). Put in a copy from another session of this study."
        )
