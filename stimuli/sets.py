"""Shape sets: the bundled ones, and files with the columns shape, x, y."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd

from amodal.common.errors import InputError
from amodal.common.tables import Table, read_table, write_table
from amodal.stimuli.geometry import Points
from amodal.stimuli.spacing import checked_outline, even_dots

BUNDLED = ("natural", "synthetic")
DATA = Path(__file__).with_name("data")
COLUMNS = ("shape", "x", "y")
NOTES = ("source", "credit", "licence", "grade", "duplicate_of")
"""Optional columns, which need a value in just one row of a shape."""


@dataclass(frozen=True, eq=False)
class Outline:
    """A named contour as its source gives it, with its credit and other `NOTES`."""

    name: str
    points: Points
    notes: Mapping[str, str] = field(default_factory=dict)


def load_shapes(source: str | Path, dots: int = 120) -> dict[str, Points]:
    """A bundled set or a shape file, as simple, counter-clockwise, evenly spaced dots.

    Args:
        source: "natural", "synthetic", or the path of a shape file.
        dots: How many dots each shape gets.

    Returns:
        A dict from each shape's name to its (dots, 2) array.
    """
    outlines, checked = read_outlines(source, dots), []
    for outline in outlines:
        try:
            checked.append(checked_outline(outline.points))
        except ValueError as error:
            raise InputError(
                f"{source}: shape '{outline.name}' is no outline: {error}. "
                "List its points once, in order around the contour, or remove it."
            ) from None
    shapes = np.array(even_dots(checked, dots))
    if source == "synthetic" and stored_dots("synthetic", dots) != dots:
        from amodal.stimuli.synthesis.bending import (
            bent_like,  # SciPy is slow to import, and seldom needed here
        )

        shapes = bent_like(shapes, np.array(list(load_shapes("natural", dots).values())))
    return {outline.name: points for outline, points in zip(outlines, shapes, strict=True)}


def is_set(source: Path) -> bool:
    """Where pictures could be meant too."""
    bundled = str(source) in BUNDLED and not source.exists()
    return bundled or source.suffix.lower() in (".csv", ".tsv", ".txt", ".xlsx")


def preferred(source: str | Path) -> set[str]:
    """The names of the grade A shapes, which go to the experiment first."""
    return {o.name for o in read_outlines(source) if o.notes.get("grade", "").upper() == "A"}


def read_outlines(source: str | Path, dots: int = 120) -> list[Outline]:
    """A set as it is stored. A bundled set is stored at several dot counts: see `stored_dots`."""
    if isinstance(source, str) and source in BUNDLED:
        return _bundled(source, stored_dots(source, dots))
    if not Path(source).is_file():
        raise InputError(
            f"{source}: there is no such shape file. Give {', '.join(BUNDLED)}, "
            "or a file made by `amodal shapes import`."
        )
    return table_outlines(read_table(Path(source), COLUMNS).noted())


def table_outlines(table: Table) -> list[Outline]:
    """The shapes of a table. A row without a name belongs to the shape above it."""
    frame = table.frame.rename(columns={} if "licence" in table.frame else {"license": "licence"})
    if frame.empty:
        raise InputError(f"{table.path}: there are no shapes under the header. Add their points.")
    names = frame["shape"].str.normalize("NFC").where(frame["shape"] != "").ffill()
    if pd.isna(names.iloc[0]):
        raise InputError(f"{table.path}, line {frame.index[0]}: the shape has no name. Add one.")
    starts = np.flatnonzero(names != names.shift())
    heads = names.iloc[starts]
    for line, name in heads[heads.duplicated()].items():
        raise InputError(
            f"{table.path}, line {line}: shape '{name}' starts again. "
            "Keep each shape's rows together, and give each shape its own name."
        )
    points = np.split(np.column_stack([table.numbers("x"), table.numbers("y")]), starts[1:])
    cells = {key: np.split(frame[key].to_numpy(), starts[1:]) for key in NOTES if key in frame}
    return [
        Outline(name, points[i], {key: next(filter(None, cells[key][i]), "") for key in cells})
        for i, name in enumerate(heads)
    ]


def write_shapes(outlines: list[Outline], path: Path) -> None:
    """Write a shape file, with each shape's notes in its first row."""
    keys = [key for key in NOTES if any(outline.notes.get(key) for outline in outlines)]
    rows = []
    for outline in outlines:
        decimals = 6 - int(np.floor(np.log10(np.ptp(outline.points, axis=0).max())))
        for i, (x, y) in enumerate(outline.points.round(decimals) + 0.0):
            rows.append([outline.name, x, y, *("" if i else outline.notes.get(k) for k in keys)])
    write_table(pd.DataFrame(rows, columns=[*COLUMNS, *keys]), path)


def stored_dots(name: str, dots: int) -> int:
    """Which file of a bundled set serves a dot count: its own, or else the most detailed."""
    counts = [int(path.name.split("-")[1].split(".")[0]) for path in DATA.glob(f"{name}-*.gz")]
    return dots if dots in counts else max(counts)


@cache
def _bundled(name: str, dots: int) -> list[Outline]:
    frame = pd.read_csv(DATA / f"{name}-{dots}.csv.gz", usecols=COLUMNS)
    credits = DATA / f"{name}.credits.csv"
    notes = pd.read_csv(credits, index_col="shape").to_dict("index") if credits.exists() else {}
    points = frame[["x", "y"]].to_numpy()
    return [
        Outline(shape, points[rows], notes.get(shape, {}))
        for shape, rows in frame.groupby("shape", sort=False).indices.items()
    ]
