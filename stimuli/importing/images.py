"""Outlines from PNG, GIF, JPEG, BMP, TIFF, WebP and Netpbm files."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import tifffile
from PIL import ExifTags, Image, ImageOps, UnidentifiedImageError

from amodal.stimuli.importing.found import Found, Options, attempt, joined
from amodal.stimuli.importing.labels import mask_outlines
from amodal.stimuli.importing.tracing import trace

_TIFF = (".tif", ".tiff")
_NETPBM = (".pbm", ".pgm", ".ppm", ".pnm")
ENDINGS = (".png", ".gif", ".jpg", ".jpeg", ".jfif", ".bmp", *_TIFF, ".webp", *_NETPBM)
LIMIT_MEGAPIXELS = 150
CUT = (
    "amodal cut"  # the key of a PNG text that marks a mask from `shapes cut`, and holds its doubts
)
_FORMATS = ("PNG", "GIF", "JPEG", "BMP", "TIFF", "WEBP", "PPM")  # others may start outside programs


def read(path: Path, options: Options) -> list[Found]:
    """The outlines of a picture, or of each page of a TIFF stack."""
    pages = []
    for image in pages_of(path):
        ImageOps.exif_transpose(image, in_place=True)
        notes, doubt = notes_of(image), image.info.get(CUT)
        if doubt is None:
            found = image_outlines(image, options.figure)
        else:
            found = [attempt(partial(trace, image, "light"))]
        if doubt is None and _is_photograph(image):
            doubt = "it looks like a photograph, so `amodal shapes cut` may serve it better"
        pages.append([replace(f, notes=notes, remark=joined(f.remark, doubt or "")) for f in found])
    return [
        replace(found, place=f"{f'page {number}' * (len(pages) > 1)} {found.place}".strip())
        for number, page in enumerate(pages, start=1)
        for found in page
    ]


def _is_photograph(image: Image.Image) -> bool:
    """Whether its border is opaque and far from plain."""
    if image.mode not in ("RGB", "L", "CMYK", "RGBA", "P"):
        return False
    small = np.asarray(image.resize((64, 64), Image.Resampling.NEAREST).convert("RGBA"), int)
    rim = np.concatenate([small[0], small[-1], small[:, 0], small[:, -1]])
    unusual = abs(rim - np.median(rim, axis=0)).max(axis=1) > 10
    return bool(rim[:, 3].min() > 250 and unusual.mean() > 0.3 and len(np.unique(rim, axis=0)) > 30)


def image_outlines(image: Image.Image, figure: str) -> list[Found]:
    return mask_outlines(image, figure) or [attempt(partial(trace, image, figure))]


def check_size(width: int, height: int) -> None:
    if width * height > LIMIT_MEGAPIXELS * 1e6:
        raise ValueError(
            f"it is too large: {width} × {height} pixels, and the limit is "
            f"{LIMIT_MEGAPIXELS} million; scale it down"
        )


def array_image(array: np.ndarray) -> Image.Image:
    """Rows of greys or of RGB(A), in any type of number."""
    array = np.nan_to_num(array.astype(np.float32), posinf=0, neginf=0)
    if array.ndim == 2:
        return Image.fromarray(array)
    if array.ndim != 3 or array.shape[2] not in (3, 4):
        raise ValueError("its pixels are neither grey nor RGB; save one channel or an 8-bit PNG")
    array -= min(array.min(), 0)
    return Image.fromarray((array * (255 / (array.max() or 1))).round().astype(np.uint8))


def pages_of(path: Path, animated: bool = False) -> Iterator[Image.Image]:
    """Each page of a TIFF, not yet decoded. Of an animation, only the first unless asked."""
    Image.MAX_IMAGE_PIXELS = None  # our own limit follows
    try:
        opened = Image.open(path, formats=_FORMATS)
    except UnidentifiedImageError:
        if path.suffix.lower() not in _TIFF:
            raise
        yield from _scientific_pages(path)
        return
    with opened as image:
        several = image.format == "TIFF" or (animated and image.format != "MPO")  # a preview
        for page in range(getattr(image, "n_frames", 1) if several else 1):
            image.seek(page)
            check_size(*image.size)
            yield image


def _scientific_pages(path: Path) -> Iterator[Image.Image]:
    """A TIFF of numbers that Pillow has no mode for, such as NumPy's and MATLAB's 64 bits."""
    try:
        with tifffile.TiffFile(path) as file:
            pages = [page.aspage() for page in file.pages]
            if not pages:
                raise UnidentifiedImageError
            for page in pages:
                check_size(page.imagewidth, page.imagelength)
                if page.compression not in tifffile.TIFF.DECOMPRESSORS:
                    raise ValueError("its compression cannot be read; save it without, or as PNG")
                array = page.asarray()
                array = np.moveaxis(array, 0, -1) if page.axes[0] == "S" else array
                if page.photometric == tifffile.PHOTOMETRIC.MINISWHITE:
                    array = np.nanmax(array) - array
                image = array_image(array)
                tag = ExifTags.Base.Orientation
                image.getexif()[tag] = int(page.tags.valueof(tag, 1))
                yield image
    except tifffile.TiffFileError:
        raise UnidentifiedImageError from None


def notes_of(image: Image.Image) -> dict[str, str]:
    exif = image.getexif()
    return {
        "credit": str(image.info.get("Author") or exif.get(ExifTags.Base.Artist, "")),
        "licence": str(image.info.get("Copyright") or exif.get(ExifTags.Base.Copyright, "")),
        **{key: str(image.info.get(f"{CUT} {key}", "")) for key in ("source", "grade")},
    }
