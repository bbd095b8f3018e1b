"""Outlines from SVG drawings, rendered by resvg from the file's own content and nothing else."""

import gzip
import io
import re
import tempfile
from pathlib import Path
from xml.etree import ElementTree as xml

import numpy as np
import resvg_py
from PIL import Image

from amodal.common.files import read_bytes
from amodal.stimuli.geometry import Points
from amodal.stimuli.importing.found import Found, Options, attempt, joined
from amodal.stimuli.importing.tracing import WORKING_PX, TooSmall, trace

ENDINGS = (".svg", ".svgz")
LIMIT_MB = 50
_SVG = "{http://www.w3.org/2000/svg}"
_LARGEST_PX = 6000  # 144 MB as RGBA, well within a worker's memory
_WORTH_ZOOMING = 2.5  # a drawing this many times smaller than its page is rendered again
_ZOOMED_PX_SHARE = 0.9  # of WORKING_PX: a larger object would be traced at half the resolution
_PX = {"": 1, "px": 1, "pt": 96 / 72, "pc": 16, "mm": 96 / 25.4, "cm": 96 / 2.54, "in": 96}
# Inline PNG, JPEG, GIF or WebP, known by its first bytes. An inline SVG could hold more links.
_EMBEDDED = r"data:[\w/]*;base64,\s*(iVBORw0K|/9j/|R0lGOD|UklGR)[\w+/=\s%]*"


def read(path: Path, options: Options) -> list[Found]:
    content = read_bytes(path, LIMIT_MB)
    root = xml.fromstring(gzip.decompress(content) if content[:2] == b"\x1f\x8b" else content)
    if root.tag not in ("svg", f"{_SVG}svg"):
        raise ValueError("it is not an SVG drawing")
    for element in root.iter():
        element.tag = element.tag if element.tag.startswith("{") else _SVG + element.tag
    omitted = ["its links to other files were not followed"] * _cut_links(root)
    omitted += ["its text is not drawn"] * (root.find(f".//{_SVG}text") is not None)

    def outline() -> tuple[Points, str]:
        try:
            points, remark = _trace(root, "auto" if options.figure == "labels" else options.figure)
        except ValueError as error:
            raise ValueError("; ".join([str(error), *omitted])) from None
        return points, joined(remark, *omitted)

    return [attempt(outline, notes=_notes(root))]


def _cut_links(root: xml.Element) -> bool:
    """Remove each link that leads out of the file, and say whether the picture needed one."""
    cut = False
    for element in root.iter():
        tag = element.tag.rpartition("}")[2]
        # resvg reads whatever else an image's link holds as a path.
        own = {"image": _EMBEDDED, "feImage": rf"{_EMBEDDED}|#[\w-]+"}.get(tag, "#.*")
        for key, link in list(element.items()):
            if key.rpartition("}")[2] == "href" and not re.fullmatch(own, link):
                del element.attrib[key]
                cut |= tag in ("image", "feImage", "use")
    return cut


def _trace(root: xml.Element, figure: str) -> tuple[Points, str]:
    """Trace the page, and again at a higher resolution if the drawing is small on it."""
    try:
        points, remark = trace(_render(root, WORKING_PX), figure)
        zoom = WORKING_PX / np.ptp(points, axis=0).max()
    except TooSmall:
        zoom = np.inf
    if zoom < _WORTH_ZOOMING:
        return points, remark
    return trace(_render(root, int(min(_ZOOMED_PX_SHARE * zoom * WORKING_PX, _LARGEST_PX))), figure)


def _render(root: xml.Element, size_px: int) -> Image.Image:
    _resize(root, size_px)
    with tempfile.TemporaryDirectory() as empty:
        try:
            png = resvg_py.svg_to_bytes(
                xml.tostring(root, encoding="unicode"),
                width=size_px,
                height=size_px,
                dpi=96,
                resources_dir=empty,
                skip_system_fonts=True,
            )
        except ValueError as error:
            raise ValueError(f"it cannot be drawn ({error})") from None
    return Image.open(io.BytesIO(png))


def _resize(root: xml.Element, size_px: int) -> None:
    """State the page's size in whole pixels: resvg rounds it, which would stretch a small page."""
    size = [_length_px(root.get(key, "")) for key in ("width", "height")]
    if all(size) and "viewBox" not in root.attrib:
        root.set("viewBox", f"0 0 {size[0]} {size[1]}")
    if not all(size):
        size = [_length_px(part) for part in root.get("viewBox", "").replace(",", " ").split()[2:]]
    if len(size) == 2 and all(size):
        for key, length in zip(("width", "height"), size, strict=True):
            root.set(key, str(max(1, round(length / max(size) * size_px))))


def _length_px(text: str) -> float:
    """0 for a relative or missing length."""
    match = re.fullmatch(r"\+?((?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d\d?)?)\s*([a-z]*)", text.strip())
    return float(match[1]) * _PX.get(match[2], 0) if match else 0


def _notes(root: xml.Element) -> dict[str, str]:
    """The creator and licence in the metadata that Inkscape and clip-art libraries write."""
    creator, licence = root.find(".//{*}creator"), root.find(".//{*}license")
    return {
        "credit": "" if creator is None else " ".join(creator.itertext()),
        "licence": ""
        if licence is None
        else " ".join([*licence.attrib.values(), *licence.itertext()]),
    }
