"""What the shape commands share."""

from pathlib import Path
from typing import Annotated

import typer

from amodal.common.errors import InputError

SET_HELP = "natural, synthetic or a shape file."
Out = Annotated[Path, typer.Option(help="The shape file to write, such as mine.csv.")]
Dots = Annotated[int, typer.Option(help="Dots a shape; use the study's stimulus.dots.")]
Overwrite = Annotated[bool, typer.Option("--overwrite", help="Replace the --out file.")]
Credit = Annotated[str, typer.Option(help="Whom to credit, where a file does not say.")]
Licence = Annotated[str, typer.Option(help="The licence, where a file does not say.")]


def check_out(out: Path, overwrite: bool, endings: str, inputs: list[Path]) -> None:
    """Refuse a bad --out before the work, not after it."""
    if out.suffix.lower() not in endings.split() or out.is_dir():
        raise InputError(f"{out}: give --out a file name ending in {' or '.join(endings.split())}.")
    if out.exists() and any(path.exists() and out.samefile(path) for path in inputs):
        raise InputError(f"{out} is also the input. Choose another --out.")
    if out.exists() and not overwrite:
        raise InputError(f"{out} already exists. Choose another --out, or add --overwrite.")
