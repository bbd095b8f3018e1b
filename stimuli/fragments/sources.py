"""Grey images from files, from arrays, or drawn from a shape set; one at a time."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image, ImageDraw

from amodal.common.errors import InputError
from amodal.stimuli.geometry import Points, radii
from amodal.stimuli.sets import is_set, load_shapes

SIZE_PX = 1024  # larger pictures are scaled down to this
_SHAPE_PX, _SHAPE_RADIUS_PX, _FINE = 256, 112, 4
_LUMA = np.array([299, 587, 114])


def grey(image: Any) -> np.ndarray:
    """Of rows of greys, or of RGB(A)."""
    image = np.asarray(image, float)
    image = image[..., :3] @ _LUMA if image.ndim == 3 and image.shape[2] in (3, 4) else image
    if image.ndim != 2 or not image.size or not np.isfinite(image).all():
        raise InputError(
            "An image must be rows of finite greys, or of RGB. Give several in a list."
        )
    return np.asarray(image)


def silhouette(points: Points) -> np.ndarray:
    """Dark on light, and scaled by its farthest dot as in a trial."""
    centred = (points - points.mean(axis=0)) * [1, -1] / radii(points).max()
    picture = Image.new("L", (_SHAPE_PX * _FINE,) * 2, 255)
    corners = (centred * _SHAPE_RADIUS_PX + _SHAPE_PX / 2) * _FINE
    ImageDraw.Draw(picture).polygon(corners.ravel().tolist(), 0)
    return np.asarray(picture.reduce(_FINE), float)


@dataclass(frozen=True, eq=False)
class Images:
    name: str
    named: Iterable[tuple[str, np.ndarray]]  # lazily
    count: int | None = None
    refused: list[str] = field(default_factory=list)  # it grows as they are read


def images_of(source: Any, size_px: int = SIZE_PX, out: Path | None = None) -> Images:
    """`out` is a folder whose own pictures are no source."""
    given = [source] if isinstance(source, str | Path) else source
    if not (isinstance(given, Sequence) and given and isinstance(given[0], str | Path)):
        arrays = [given] if isinstance(given, np.ndarray) and given.ndim == 2 else given
        return Images("images", ((str(i), grey(own)) for i, own in enumerate(arrays)))
    paths = [*map(Path, given)]
    if sets := [path for path in paths if is_set(path)]:
        if len(paths) > 1:
            raise InputError(f"{sets[0]} is a set of shapes. Give it alone, or after --against.")
        shapes = load_shapes(str(sets[0]))
        drawn = ((name, silhouette(points)) for name, points in shapes.items())
        return Images(sets[0].stem, drawn, len(shapes))
    return _files(paths, size_px, out)


def _files(paths: list[Path], size_px: int, out: Path | None) -> Images:
    from amodal.stimuli.grouping import photos
    from amodal.stimuli.importing.reading import reason_for

    sources, refused = photos.sources_in(paths, out)[0], list[str]()

    def read() -> Iterator[tuple[str, np.ndarray]]:
        for source in sources:
            try:
                frames = photos.read(source).frames
            except Exception as error:  # each decoder has its own kinds
                refused.append(f"{source.path}: {reason_for(error, source.path)}")
                continue
            for number, frame in enumerate(frames, start=1):
                name = source.name + f", frame {number}" * (len(frames) > 1)
                yield name, grey(photos.at_most(frame, size_px))

    name = paths[0].resolve().stem if len(paths) == 1 and paths[0].exists() else "images"
    return Images(name, read(), len(sources), refused)
