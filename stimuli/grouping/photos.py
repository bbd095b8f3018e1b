"""Finding and reading photographs, clips and stacks of frames."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain, count
from pathlib import Path

import cv2
import numpy as np
from PIL import ExifTags, Image, ImageOps

from amodal.common.errors import InputError
from amodal.stimuli.grouping.cues import fitted
from amodal.stimuli.importing import images
from amodal.stimuli.importing.collect import files_in, stated
from amodal.stimuli.importing.credits import given_notes

CLIPS = (".mp4", ".mov", ".avi", ".mkv", ".webm", ".m4v")
_UNREAD = (".heic", ".heif", ".avif", ".dng", ".cr2", ".cr3", ".nef", ".arw", ".raf", ".orf")
PHOTO_PX, FRAME_PX = 2048, 640  # the longer side that is kept
LEAST_PX, MOST_ASPECT, MOST_FRAMES = 24, 12, 300


@dataclass(frozen=True)
class Source:
    """One photograph or clip."""

    name: str  # with any subfolders, and no ending
    files: tuple[Path, ...]  # several are a clip's frames
    notes: dict[str, str] = field(default_factory=dict)  # from a credits.csv
    root: Path = Path()

    @property
    def path(self) -> Path:
        return self.files[0] if len(self.files) == 1 else self.files[0].parent


@dataclass(frozen=True, eq=False)
class Picture:
    frames: list[np.ndarray]  # upright RGB, perhaps scaled down
    size: tuple[int, int]  # the upright width and height in the file
    notes: dict[str, str]


def sources_in(
    given: Sequence[Path], out: Path | None, frames: bool = False
) -> tuple[list[Source], list[str]]:
    """With remarks on credits. With `frames`, the images of each folder are one clip."""
    files = files_in(given)
    own = out and out.resolve()
    if any(root.resolve() == own for root in files.values()):
        raise InputError(f"--out {out} holds the photographs. Give a folder of its own.")
    files = {
        path: root
        for path, root in files.items()
        if (path.suffix.lower() in (*images.ENDINGS, *CLIPS, *_UNREAD) or path in given)
        and not (own in path.resolve().parents and own not in root.resolve().parents)
    }
    if not files:
        raise InputError(
            f"{', '.join(map(str, given))}: there is no photograph there. They may be "
            f"{' '.join((*images.ENDINGS, *CLIPS))}."
        )
    notes, remarks = given_notes(files)
    groups: dict[Path, list[Path]] = {}
    for path in sorted(files, key=_by_number):
        stacked = frames and path.suffix.lower() not in CLIPS
        groups.setdefault(path.parent if stacked else path, []).append(path)
    found: dict[str, Source] = {}
    for key, paths in groups.items():
        root = files[paths[0]]
        name = key.relative_to(root).as_posix() if key != root else root.resolve().name
        stem = name.removesuffix(key.suffix) if key in files else name
        names = chain([stem, f"{stem}-{key.suffix[1:].lower()}"], (f"{stem}-{n}" for n in count(2)))
        name = next(name for name in names if name.casefold() not in found)
        found[name.casefold()] = Source(name, tuple(paths), stated(notes[paths[0]]), root)
    return list(found.values()), remarks


def _by_number(path: Path) -> str:
    """So that frame 2 comes before frame 10."""
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), path.as_posix())


def read(source: Source) -> Picture:
    """Raises ValueError, or whatever a decoder raises."""
    frames, sizes, notes = list[np.ndarray](), set[tuple[int, int]](), dict[str, str]()
    for pixels, size, own in (page for path in source.files for page in _pages(path)):
        if min(size) < LEAST_PX or max(size) > MOST_ASPECT * min(size):
            raise ValueError(
                f"it has {size[0]} × {size[1]} pixels; use a picture of at least {LEAST_PX} each "
                f"way, and at most {MOST_ASPECT} times as long as it is wide"
            )
        if len(sizes := sizes | {size}) > 1:
            raise ValueError("its frames differ in size; save them alike, or as files of their own")
        if len(frames) == MOST_FRAMES:
            raise ValueError(f"it has over {MOST_FRAMES} frames; cut it into shorter clips")
        frames, notes = [*frames, pixels], notes or stated(own)
        if len(frames) > 1:
            frames[-2:] = (at_most(frame, FRAME_PX) for frame in frames[-2:])
    if not frames:
        raise ValueError(
            "it is damaged, or in a format that cannot be read; save it as MP4 (H.264)"
        )
    place = source.path.relative_to(source.root) if source.path != source.root else source.name
    return Picture(frames, sizes.pop(), {"source": Path(place).as_posix()} | notes | source.notes)


def _pages(path: Path) -> Iterator[tuple[np.ndarray, tuple[int, int], dict[str, str]]]:
    if path.suffix.lower() in _UNREAD:
        raise ValueError("its format cannot be read; save it as JPEG or PNG")
    if path.suffix.lower() in CLIPS:
        video = cv2.VideoCapture(str(path.resolve()), cv2.CAP_FFMPEG)
        while (frame := video.read()[1]) is not None:
            yield at_most(frame, FRAME_PX)[..., ::-1].copy(), frame.shape[1::-1], {}
        return
    for page in images.pages_of(path, animated=True):
        turned = page.getexif().get(ExifTags.Base.Orientation) in (5, 6, 7, 8)
        size = page.size[::-1] if turned and page.format != "TIFF" else page.size
        page.draft("RGB", (PHOTO_PX // 2, PHOTO_PX // 2))
        small = page if page.mode in ("RGB", "L", "RGBA") else _in_eight_bits(page)
        exif, notes = page.getexif(), images.notes_of(page)
        small = small.reduce(max(max(small.size) // PHOTO_PX, 1))
        small.info["exif"] = exif.tobytes()
        upright = ImageOps.exif_transpose(small).convert("RGBA")
        flat = Image.alpha_composite(Image.new("RGBA", upright.size, "white"), upright)
        yield at_most(np.array(flat.convert("RGB")), PHOTO_PX), size, notes


def _in_eight_bits(page: Image.Image) -> Image.Image:
    if not page.mode.startswith(("I", "F")):
        return page.convert("RGBA")
    grey = np.nan_to_num(np.asarray(page, np.float32), posinf=0, neginf=0)
    return Image.fromarray(cv2.normalize(grey, None, 0, 255, cv2.NORM_MINMAX, cv2.CV_8U))  # type: ignore[call-overload]


def at_most(pixels: np.ndarray, side: int) -> np.ndarray:
    return fitted(pixels, side) if max(pixels.shape) > side else pixels
