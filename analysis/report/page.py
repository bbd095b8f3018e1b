"""A report as sections of text, figures and tables, and its self-contained HTML page."""

import base64
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from contextvars import ContextVar
from dataclasses import dataclass
from functools import partial
from math import isfinite
from pathlib import Path
from statistics import median
from typing import Any

import jinja2
import pandas as pd
from matplotlib.figure import Figure

from amodal.analysis.report.helper import Helper
from amodal.analysis.report.style import panels, render, styled
from amodal.analysis.report.words import number, p_value
from amodal.common.console import progress
from amodal.common.tables import table_bytes
from amodal.models.jobs import one_thread_each

MAX_SHOWN_ROWS = 400  # the CSV has them all
OPEN_ROWS = 32  # longer tables start folded
_NUMERIC = re.compile(r"[<+−]?\s?\d|–$")
_WORDS = {"percent": "(%)", "lam": "λ", "epsilon1": "ε1", "epsilon2": "ε2"} | {
    word: word.upper() for word in ("sd", "se", "mae", "mad")
}


@dataclass(frozen=True, eq=False)
class Plot:
    """Saved as figures/NAME.png and .pdf.

    A `partial` that builds the figure can be drawn on another core. See `drawing_ahead`.
    """

    name: str
    caption: str
    figure: Figure | partial[Figure]

    def __post_init__(self) -> None:
        if artist := _artist.get():
            artist.offer(self)

    def built(self) -> Figure:
        return self.figure() if isinstance(self.figure, partial) else self.figure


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


Drawing = tuple[dict[str, bytes], float]  # a figure's files by suffix, and its width in inches


def _draw(
    save: Callable[[Figure, str], dict[str, bytes]], build: Callable[[], Figure], stamp: str
) -> Drawing:
    figure = build()
    return save(figure, stamp), figure.get_figwidth()


def warm_up() -> None:
    """Load the code and the fonts that a helper's first figure would wait for."""
    render(styled(panels)(1)[0], "amodal")


@dataclass(eq=False)
class _Artist:
    """Shares out the figures of one report between this process and a helper."""

    stamp: str
    helper: Helper

    def offer(self, plot: Plot) -> None:
        if isinstance(plot.figure, partial):
            self.helper.offer(plot, partial(_draw, render, plot.figure, self.stamp))

    def draw(self, plot: Plot) -> Drawing:
        return self.helper.take(plot) or _draw(render, plot.built, self.stamp)


_artist: ContextVar[_Artist | None] = ContextVar("artist", default=None)


@contextmanager
def drawing_ahead(stamp: str, helper: Helper | None = None) -> Iterator[None]:
    """Within this, another core starts on each `Plot` of a `partial` as soon as it is made.

    `write_page`, called within it with the same stamp, then finds most figures ready. A `helper`
    that was started earlier has done its imports by now.
    """
    with _artist_for(stamp, helper) as artist:
        artist.helper.start()
        with one_thread_each():  # idle threads of linear algebra would spin on the helper's core
            yield


@contextmanager
def _artist_for(stamp: str, helper: Helper | None = None) -> Iterator[_Artist]:
    if (artist := _artist.get()) and artist.stamp == stamp:
        yield artist
        return
    with nullcontext(helper) if helper else Helper() as own:
        token = _artist.set(artist := _Artist(stamp, own))
        try:
            yield artist
        finally:
            _artist.reset(token)


def write_page(
    folder: Path, title: str, lead: str, stamp: str, sections: Sequence[Section]
) -> None:
    """Write report.html, its figures and its tables. `stamp` marks the page and every figure."""
    (folder / "figures").mkdir(exist_ok=True)
    taken: set[str] = set()
    plots = [block for section in sections for block in section.blocks if isinstance(block, Plot)]
    with _artist_for(stamp) as artist:
        for plot in plots:
            artist.offer(plot)
        blocks = [[_write_block(block, folder, taken) for block in s.blocks] for s in sections]
        places = [block["path"] for own in blocks for block in own if block["kind"] == "plot"]
        paths = dict(zip(plots, places, strict=True))
        drawn = {
            paths[plot]: _write_figure(artist.draw(plot), folder / paths[plot])
            for plot in progress(artist.helper.shared_out(plots), "Drawing the figures", len(plots))
        }
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent), autoescape=True, trim_blocks=True
    )
    html = environment.get_template("page.html").render(
        title=title, lead=lead, stamp=stamp, sections=sections, blocks=blocks, drawn=drawn
    )
    (folder / "report.html").write_text(html, encoding="utf-8")


def summary(sections: Sequence[Section], folder: Path) -> str:
    """The page's opening, for a terminal."""
    lines = [f"- {sentence}" for section in sections for sentence in section.conclusions]
    lines += [f"! {sentence}" for section in sections for sentence in section.cautions]
    return "\n".join([*lines, f"Open {folder / 'report.html'}"])


def _write_figure(drawing: Drawing, stem: Path) -> dict[str, Any]:
    files, inches = drawing
    for suffix, content in files.items():
        stem.with_suffix(f".{suffix}").write_bytes(content)
    return {"png": base64.b64encode(files["png"]).decode(), "width": round(inches * 110)}


def _write_block(block: Block, folder: Path, taken: set[str]) -> dict[str, Any]:
    if isinstance(block, str):
        return {"kind": "text", "text": block}
    if isinstance(block, Heading):
        return {"kind": "heading", "text": block.text}
    if isinstance(block, Plot):
        path = _free_path("figures", block.name, taken)
        return {"kind": "plot", "text": block.caption, "path": path}
    path = _free_path(block.folder, block.name, taken) + ".csv"
    (folder / path).parent.mkdir(exist_ok=True)
    (folder / path).write_bytes(table_bytes(block.frame))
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
    return all(pd.isna(value) or _NUMERIC.match(str(value)) for value in column.tolist())


def _cells(column: pd.Series) -> list[str]:
    values = column.tolist()
    if column.dtype.kind == "b":
        return ["yes" if value else "no" for value in values]
    if column.dtype.kind != "f":
        return ["–" if pd.isna(value) else str(value) for value in values]
    if re.fullmatch(r"p|p_.*|.*_p", str(column.name)):
        return [p_value(value) for value in values]
    known = [abs(value) for value in values if pd.notna(value) and isfinite(value)]
    digits = 0 if all(map(float.is_integer, known)) else 1 if median(known) >= 10 else 3
    return [number(value, digits) for value in values]
