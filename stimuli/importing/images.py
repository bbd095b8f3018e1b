"""Outlines from PNG, GIF, JPEG, BMP, TIFF and WebP files."""

from functools import partial
from pathlib import Path

from PIL import ExifTags, Image, ImageOps

from amodal.stimuli.importing.found import Found, Options, attempt
from amodal.stimuli.importing.tracing import trace

ENDINGS = (".png", ".gif", ".jpg", ".jpeg", ".bmp", ".tif", ".tiff", ".webp")
LIMIT_MEGAPIXELS = 150
_FORMATS = ("PNG", "GIF", "JPEG", "BMP", "TIFF", "WEBP")  # others may start outside programs


def read(path: Path, options: Options) -> list[Found]:
    """One outline, or one for each page of a TIFF stack."""
    Image.MAX_IMAGE_PIXELS = None  # our own limit follows, and this runs in its own process
    found = []
    with Image.open(path, formats=_FORMATS) as image:
        pages = getattr(image, "n_frames", 1) if image.format == "TIFF" else 1
        for page in range(pages):
            image.seek(page)
            if image.width * image.height > LIMIT_MEGAPIXELS * 1e6:
                raise ValueError(
                    f"it is too large: {image.width} × {image.height} pixels, and the limit is "
                    f"{LIMIT_MEGAPIXELS} million; scale it down"
                )
            ImageOps.exif_transpose(image, in_place=True)
            place = f"page {page + 1}" * (pages > 1)
            found.append(attempt(partial(trace, image, options.figure), "", place, _notes(image)))
    return found


def _notes(image: Image.Image) -> dict[str, str]:
    exif = image.getexif()
    return {
        "credit": str(image.info.get("Author") or exif.get(ExifTags.Base.Artist, "")),
        "licence": str(image.info.get("Copyright") or exif.get(ExifTags.Base.Copyright, "")),
    }
