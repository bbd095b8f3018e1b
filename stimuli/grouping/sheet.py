"""One self-contained page of pictures with outlines drawn over them."""

import base64
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import cv2
import jinja2
import numpy as np

from amodal.common.errors import InputError
from amodal.common.files import write_atomically
from amodal.stimuli.grouping.cues import fitted

NAME = "sheet.html"
COLOURS = ("#FFD400", "#00C2FF", "#FF5CA8", "#5CFF8A", "#FF8A3D", "#B99CFF")
Panel = dict[str, Any]  # `lines` over the card's `picture`, or its own; and a `label`


def thumbnail(pixels: np.ndarray, side: int = 520) -> str:
    saved = cv2.imencode(".jpg", fitted(pixels, side)[..., ::-1], [cv2.IMWRITE_JPEG_QUALITY, 80])
    return base64.b64encode(saved[1].tobytes()).decode()


def line(curves: Sequence[np.ndarray], colour: str, closed: bool = True, title: str = "") -> Panel:
    """Curves are rows of x and y."""
    moves = ("M" + " ".join(f"{x:.5g},{y:.5g}" for x, y in own) + "Z" * closed for own in curves)
    return {"path": "".join(moves), "colour": colour, "closed": closed, "title": title}


def rims(mask: np.ndarray, size: Sequence[int]) -> list[np.ndarray]:
    """A mask's outer outlines, in the pixels of a picture of that width and height."""
    contours, _ = cv2.findContours(mask.view(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)
    plain = (cv2.approxPolyDP(contour, 0.7, True)[:, 0] for contour in contours)
    return [((own + 0.5) * size / mask.shape[::-1]).round(1) for own in plain]


def check_folder(folder: Path, overwrite: bool, replaces_ours: bool = True) -> None:
    if folder.exists() and not folder.is_dir():
        raise InputError(f"--out {folder} is a file. Give a folder.")
    if (page := folder / NAME).exists() and not overwrite:
        with page.open("rb") as file:
            if not (replaces_ours and b'content="amodal"' in file.read(300)):
                raise InputError(
                    f"{page} already exists. Choose another --out, or add --overwrite."
                )


def write(folder: Path, title: str, lead: Sequence[str], cards: Sequence[dict[str, Any]]) -> Path:
    """A card has a `name`, `size`, `picture` and `warnings`; and `main`, `second` and `panels`."""
    loader = jinja2.FileSystemLoader(Path(__file__).parent)
    template = jinja2.Environment(loader=loader, autoescape=True, trim_blocks=True).get_template(
        NAME
    )
    write_atomically(folder / NAME, template.render(title=title, lead=lead, cards=cards).encode())
    return folder / NAME
