"""Messages, tables and progress bars in the terminal. Users' text is never read as markup."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, TypeVar

from rich.console import Console
from rich.markup import escape
from rich.progress import track
from rich.table import Table

if TYPE_CHECKING:
    import pandas as pd

Item = TypeVar("Item")


def _console(stderr: bool = False) -> Console:
    return Console(stderr=stderr, markup=False, emoji=False, highlight=False)


def say(text: str, stderr: bool = False) -> None:
    _console(stderr).print(text, soft_wrap=True)


def say_lists(lists: Mapping[str, Sequence[str]]) -> None:
    """Each list that has lines, under its heading."""
    for title, lines in lists.items():
        if lines:
            say("\n  ".join([f"{title} ({len(lines)}):", *lines]))


def show_table(frame: "pd.DataFrame") -> None:
    """Print a table whole: a narrow terminal never cuts a cell."""
    table = Table(*map(str, frame.columns), box=None, pad_edge=False)
    for row in frame.itertuples(index=False):
        table.add_row(*(f"{cell:.4g}" if isinstance(cell, float) else str(cell) for cell in row))
    console = _console()
    console.width = 10_000
    console.print(table)


def progress(items: Iterable[Item], description: str, total: int | None = None) -> Iterator[Item]:
    """Yield the items while a progress bar runs on standard error."""
    yield from track(items, escape(description), total=total, console=_console(stderr=True))
