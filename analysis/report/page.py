"""A report as sections of text, figures and tables, and its self-contained HTML page."""

import base64
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import jinja2
import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from amodal.analysis.report.style import render
from amodal.analysis.report.words import number, p_value
from amodal.common.console import progress
from amodal.common.tables import write_table

MAX_SHOWN_ROWS = 400  # the CSV has them all
OPEN_ROWS = 32  # longer tables start folded
_WORDS = {"percent": "(%)", "lam": "λ", "epsilon1": "ε1", "epsilon2": "ε2"} | {
    word: word.upper() for word in ("sd", "se", "mae", "mad")
}


@dataclass(frozen=True)
class Plot:
    """Saved as figures/NAME.png and .pdf."""

    name: str
    caption: str
    figure: Figure


@dataclass(frozen=True)
class Table:
    """`frame` is saved as FOLDER/NAME.csv. The page has `shown` instead, where that is given."""

    name: str
    caption: str
    frame: pd.DataFrame
    shown: pd.DataFrame | None = None
    folded: bool = False
    folder: str = "tables"


@dataclass(frozen=True)
class Heading:
    text: str


Block = str | Heading | Plot | Table  # a string is a paragraph of plain text


@dataclass(frozen=True)
class Section:
    """`conclusions` and `cautions` are sentences computed from the data. They open the page."""

    title: str
    blocks: Sequence[Block]
    conclusions: Sequence[str] = ()
    cautions: Sequence[str] = ()


def write_page(
    folder: Path, title: str, lead: str, stamp: str, sections: Sequence[Section]
) -> None:
    """Write report.html, its figures and its tables. `stamp` marks the page and every figure."""
    (folder / "figures").mkdir(exist_ok=True)
    taken: set[str] = set()
    blocks: list[list[dict[str, Any]]] = [[] for _ in sections]
    work = [(index, block) for index, section in enumerate(sections) for block in section.blocks]
    for index, block in progress(work, "Writing the report"):
        blocks[index].append(_write_block(block, folder, stamp, taken))
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent), autoescape=True, trim_blocks=True
    )
    html = environment.get_template("page.html").render(
        title=title, lead=lead, stamp=stamp, sections=sections, blocks=blocks
    )
    (folder / "report.html").write_text(html, encoding="utf-8")


def _write_block(block: Block, folder: Path, stamp: str, taken: set[str]) -> dict[str, Any]:
    if isinstance(block, str):
        return {"kind": "text", "text": block}
    if isinstance(block, Heading):
        return {"kind": "heading", "text": block.text}
    if isinstance(block, Plot):
        path = _free_path("figures", block.name, taken)
        files = render(block.figure, stamp)
        for suffix, content in files.items():
            (folder / f"{path}.{suffix}").write_bytes(content)
        png, width = (
            base64.b64encode(files["png"]).decode(),
            round(block.figure.get_figwidth() * 110),
        )
        return {"kind": "plot", "text": block.caption, "path": path, "png": png, "width": width}
    path = _free_path(block.folder, block.name, taken) + ".csv"
    (folder / path).parent.mkdir(exist_ok=True)
    write_table(block.frame, folder / path)
    shown = block.frame if block.shown is None else block.shown
    columns = [column for _, column in shown.head(MAX_SHOWN_ROWS).items()]
    tested = [name for name in ("p", "p_adjusted") if name in shown and shown[name].dtype == float]
    return {
        "kind": "table",
        "text": block.caption,
        "path": path,
        "header": [_header(str(name)) for name in shown.columns],
        "numeric": [_is_numeric(column) for column in columns],
        "rows": list(zip(*map(_cells, columns), strict=True)),
        "bold": (shown[tested[-1]] < 0.05).tolist() if tested else [],
        "total": len(shown),
        "open": not block.folded and len(shown) <= OPEN_ROWS,
    }


def _free_path(folder: str, name: str, taken: set[str]) -> str:
    """Names hold users' text, so they are made safe, and distinct on any file system."""
    stem = re.sub(r"[^\w-]+", "-", name.lower()).strip("-")[:80]
    path = (Path(folder) / stem).as_posix()
    while path in taken:
        path += "_"
    taken.add(path)
    return path


def _header(name: str) -> str:
    return " ".join(_WORDS.get(word, word) for word in name.split("_"))


def _is_numeric(column: pd.Series) -> bool:
    if column.dtype.kind in "iuf":
        return True
    return bool(column.dropna().astype(str).str.match(r"[<+−]?\s?\d|–$").all())


def _cells(column: pd.Series) -> list[str]:
    if column.dtype.kind == "b":
        return ["yes" if value else "no" for value in column]
    if column.dtype.kind != "f":
        return ["–" if pd.isna(value) else str(value) for value in column]
    if re.fullmatch(r"p|p_.*|.*_p", str(column.name)):
        return [p_value(value) for value in column]
    known = column[np.isfinite(column)]
    digits = 0 if (known % 1 == 0).all() else 1 if known.abs().median() >= 10 else 3
    return [number(value, digits) for value in column]
