"""`amodal shapes`: import, synthesize and show. `grouping` adds its own."""

import itertools
from functools import partial
from pathlib import Path
from typing import Annotated, Literal

import typer

from amodal.common.console import say, say_lists, show_table
from amodal.common.errors import InputError
from amodal.stimuli.grouping import commands as grouping
from amodal.stimuli.options import SET_HELP, Credit, Dots, Licence, Out, Overwrite, check_out

app = typer.Typer(
    help="Import your own shapes, make matched controls, and look at them.", no_args_is_help=True
)


@app.command("import")
def import_(
    sources: Annotated[list[Path], typer.Argument(help="Files of shapes, or folders.")],
    out: Out,
    dots: Dots = 120,
    credit: Credit = "",
    licence: Licence = "",
    figure: Annotated[
        Literal["auto", "dark", "light", "labels"],
        typer.Option(help="Which part of an image is the object; with labels, each colour is one."),
    ] = "auto",
    y_down: Annotated[
        bool, typer.Option("--y-down", help="Coordinates count y downward, as pixels do.")
    ] = False,
    row_column: Annotated[
        bool, typer.Option("--row-column", help="Coordinates are a pixel's row, then its column.")
    ] = False,
    y_up: Annotated[
        bool, typer.Option("--y-up", help="Coordinates count y upward, even if they look traced.")
    ] = False,
    overwrite: Overwrite = False,
) -> None:
    """Turn silhouettes, drawings, coordinates and annotations into one shape file."""
    from amodal.stimuli.importing.collect import import_shapes
    from amodal.stimuli.importing.found import Axes, Options
    from amodal.stimuli.sets import write_shapes

    check_out(out, overwrite, ".csv", sources)
    if y_down + row_column + y_up > 1:
        raise InputError("Give only one of --y-down, --row-column and --y-up.")
    axes: Axes = "y-down" if y_down else "row-column" if row_column else "y-up" if y_up else "auto"
    result = import_shapes(sources, dots, Options(figure, axes, credit, licence), skip=out)
    say_lists(result.listing)
    if not result.outlines:
        raise InputError("No shape could be imported, so nothing was written.")
    write_shapes(result.outlines, out)
    count = len(result.outlines)
    distinct = sum(not outline.notes.get("duplicate_of") for outline in result.outlines)
    say(
        f"Wrote {count} shape{'s' * (count > 1)} of {dots} dots to {out}; {distinct} distinct.\n"
        f"Shown once each, they allow {count} trial{'s' * (count > 1)}, practice included. "
        "For more, set `reuse_shapes: true` under `procedure`.\n"
        f'Look at them with: amodal shapes show "{out}"'
    )


@app.command()
def synthesize(
    out: Out,
    like: Annotated[str, typer.Option(help=f"The set to match: {SET_HELP}")] = "natural",
    count: Annotated[
        int | None, typer.Option(min=1, max=20_000, help="How many. [default: as many as --like]")
    ] = None,
    seed: Annotated[int, typer.Option(min=0, help="The same seed gives the same shapes.")] = 1,
    dots: Dots = 120,
    match_correlation: Annotated[
        bool, typer.Option("--match-correlation", help="Also match neighbouring angles.")
    ] = False,
    effort: Annotated[float, typer.Option(min=0.1, max=100, help="Lengthen the chains.")] = 1,
    overwrite: Overwrite = False,
) -> None:
    """Make maximum-entropy controls that have a set's turning angles."""
    import numpy as np

    from amodal.stimuli.sets import Outline, load_shapes, write_shapes
    from amodal.stimuli.synthesis import sampler as synthesis

    check_out(out, overwrite, ".csv", [Path(like)])
    targets = np.array(list(load_shapes(like, dots).values()))
    result = synthesis.synthesize(targets, count or len(targets), seed, match_correlation, effort)
    recipe = (
        f"amodal shapes synthesize --like {Path(like).name} --count {len(result.shapes)} "
        f"--seed {seed} --dots {dots} --effort {effort:g}"
        + " --match-correlation"
        * match_correlation
    )
    write_shapes(
        [
            Outline(f"synthetic-{i:03}", points, {"source": recipe})
            for i, points in enumerate(result.shapes, start=1)
        ],
        out,
    )
    say(f"Wrote {len(result.shapes)} controls of {dots} dots to {out}.\n{result.report()}")


@app.command()
def show(
    shapes: Annotated[str, typer.Argument(metavar="SET", help=SET_HELP)],
    other: Annotated[str | None, typer.Argument(help="A second set, to compare with.")] = None,
    out: Annotated[
        Path | None, typer.Option(help="A .pdf or .png file. [default: SET-sheet.pdf]")
    ] = None,
    dots: Dots = 120,
    lines: Annotated[bool, typer.Option("--lines", help="Join the dots.")] = False,
    overwrite: Overwrite = False,
) -> None:
    """Draw a labelled contact sheet of a set's dots, and compare it with another set."""
    from amodal.stimuli import sheets
    from amodal.stimuli.comparison import Summary, table
    from amodal.stimuli.sets import load_shapes

    sources = [shapes] if other is None else [shapes, other]
    stem = "-".join([*(Path(source).stem for source in sources), "sheet"])
    names = (Path(f"{stem}{f'-{number}' * (number > 1)}.pdf") for number in itertools.count(1))
    out = out or next(path for path in names if overwrite or not path.exists())
    check = partial(check_out, overwrite=overwrite, endings=".pdf .png", inputs=[])
    check(out)
    summaries = [Summary.of(source, load_shapes(source, dots)) for source in sources]
    written = sheets.save(summaries, out, lines, check)
    show_table(table(summaries))
    say(f"Wrote {out}" + f" to {written[-1]}" * (len(written) > 1))


app.command()(grouping.cut)
for command in (grouping.parts, grouping.abstract):
    app.command(cls=grouping.WithVocabulary)(command)
