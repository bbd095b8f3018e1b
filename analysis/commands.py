"""The analyst's commands: analyze, export and import-data, for any task."""

from pathlib import Path
from typing import Annotated, Any, Literal

from typer import Argument, Option

from amodal import tasks
from amodal.common.console import say
from amodal.common.errors import InputError

_FLAGS = {"settings": "--set", "effects": "--effect"}  # the others are spelt as their names

Data = Annotated[Path, Argument(help="A data folder, or one session's folder.")]
Models = Annotated[
    str | None,
    Option(
        help="Names or .py files with commas between them, or all.",
        show_default="linear,elastica,shapelet,formlet; for matching, its observers",
    ),
]
Settings = Annotated[
    list[str] | None,
    Option(
        "--set",
        metavar="MODEL.KEY=VALUE",
        help="A model's setting, like formlet.count=32. Repeatable.",
    ),
]
Kinds = Annotated[
    str,
    Option(
        help="Which of real, pilot and simulated to take; several, with commas, are mixed.",
        show_default="the first of those that the folder has",
    ),
]
Studies = Annotated[
    str, Option(help="If the folder holds several: a study's name, task or stimulus code.")
]
Exclude = Annotated[
    list[str] | None,
    Option(
        help='Leave out a participant, session, trials or folder: "P03: fell asleep", P03/2, '
        "P03/2/10-25. Repeatable; each is listed in the output."
    ),
]
Rename = Annotated[
    list[str] | None,
    Option(help="FOLDER=ID counts that folder's sessions as this participant's. Repeatable."),
]
Workers = Annotated[
    int | None, Option(min=1, max=1024, help="Processes.", show_default="all cores")
]
Cluster = Annotated[str | None, Option(metavar="ADDRESS", help="Run on this Dask scheduler.")]


def analyze(
    data: Data,
    out: Annotated[Path, Option(help="The folder for report.html, its figures and its tables.")],
    models: Models = None,
    settings: Settings = None,
    kinds: Kinds = "",
    study: Studies = "",
    exclude: Exclude = None,
    rename: Rename = None,
    thesis_tests: Annotated[
        bool,
        Option(
            "--thesis-tests",
            help="Add the tests as the thesis ran them, for comparison. Their p is too small.",
        ),
    ] = False,
    above_chance: Annotated[
        bool,
        Option("--above-chance", help="For matching: leave out those who may have been guessing."),
    ] = False,
    workers: Workers = None,
    cluster: Cluster = None,
) -> None:
    """Compare people with the models, and write a report."""
    from amodal.analysis.output import replacing
    from amodal.analysis.report.helper import Helper

    with replacing(out) as folder, Helper() as helper:
        helper.start()  # so that its imports run beside these
        from amodal.analysis.cohort import gather
        from amodal.analysis.report import writing
        from amodal.analysis.report.page import drawing_ahead, summary

        cohort = gather(data, kinds=kinds, study=study, exclude=exclude or (), rename=rename or ())
        task = tasks.find(cohort.task)
        given = given_options(
            cohort.task,
            f"{data} holds",
            models=models,
            settings=settings,
            thesis_tests=thesis_tests or None,
            above_chance=above_chance or None,
            workers=workers,
            cluster=cluster,
        )
        if given.pop("above_chance", False):
            cohort = cohort.without(task.load("guessers")(cohort))
        with drawing_ahead(cohort.stamp, helper):
            sections = writing.write(folder, cohort, task.load("report")(cohort, **given))
    if cohort.stamp:
        say(f"{cohort.stamp}.")
    say(summary(sections, out))


def export(
    data: Data,
    out: Annotated[Path, Option(help="The folder for the data set.")],
    kinds: Kinds = "",
    study: Studies = "",
    exclude: Exclude = None,
    rename: Rename = None,
) -> None:
    """Write the sessions as a BIDS behavioural data set, with a data dictionary."""
    from amodal.analysis import bids
    from amodal.analysis.cohort import gather
    from amodal.analysis.output import replacing

    with replacing(out, "export") as folder:
        cohort = gather(data, kinds=kinds, study=study, exclude=exclude or (), rename=rename or ())
        bids.write(folder, cohort)
    for row in cohort.left_out.itertuples():
        say(f"Left out {row.folder}, trials: {row.trials} ({row.reason})")
    for note in cohort.notes:
        say(note)
    say(f"Wrote {len(cohort.members)} {' and '.join(cohort.kinds)} session(s) to {out}")


def import_data(
    table: Annotated[Path, Argument(help="One row a trial, as CSV or .xlsx.")],
    out: Annotated[Path, Option(metavar="DATA", help="The data folder for the sessions.")],
    task: Annotated[str, Option(metavar="NAME", help="completion or matching.")] = tasks.DEFAULT,
    shapes: Annotated[
        list[str] | None, Option(metavar="FILE", help="A shape file, or a bundled set. Repeatable.")
    ] = None,
    stimuli: Annotated[
        Path | None, Option(metavar="DIR", help="For matching: the trials' pictures and meshes.")
    ] = None,
    column: Annotated[
        list[str] | None,
        Option(
            metavar="OURS=THEIRS",
            help="The table's name for a column: participant=subj. Repeatable.",
        ),
    ] = None,
    factor: Annotated[
        list[str] | None,
        Option(metavar="COLUMN", help="A further column whose levels to compare. Repeatable."),
    ] = None,
    first_index: Annotated[
        int | None, Option(min=0, max=1, help="What first_hidden counts from.", show_default="0")
    ] = None,
    positive: Annotated[
        Literal["outward", "inward", "up", "down", "right", "left"] | None,
        Option(
            help="Where a positive response points. Up is toward a larger y.",
            show_default="outward",
        ),
    ] = None,
    scale: Annotated[
        float | None,
        Option(min=1e-9, help="Turns answers into the shapes' unit.", show_default="1"),
    ] = None,
    name: Annotated[str, Option(help="The study's name.")] = "imported",
    kind: Annotated[
        Literal["real", "pilot", "simulated"], Option(help="What the data are.")
    ] = "real",
) -> None:
    """Make sessions of another program's table of trials.

    For completion, it needs the columns participant, shape, first_hidden, n_hidden or gap_percent,
    and response or response_x and response_y. It may have shape_class, session, trial, practice,
    probe_at, start and rt_s.

    For matching, it needs participant, stimulus, occluded and correct. It may have duration_s,
    distractor, rt_s, session, trial and practice.
    """
    from amodal.analysis.importing import Request

    if not 0 < len(name.strip()) <= 200:
        raise InputError("--name must have 1 to 200 characters.")
    if not tasks.exists(task := task.strip().lower()) or not tasks.find(task).importer:
        able = [each for each in tasks.names() if tasks.find(each).importer]
        raise InputError(f"--task {task}: only tables of {' or '.join(able)} can be imported.")
    given = given_options(
        task,
        "This is",
        shapes=shapes,
        stimuli=stimuli,
        factor=factor,
        first_index=first_index,
        positive=positive,
        scale=scale,
    )
    tasks.find(task).load("importer")(
        Request(table, out, column or (), name.strip(), kind), **given
    )


def given_options(task: str, opening: str, **options: Any) -> dict[str, Any]:
    """The options that the user gave, which must all be the task's."""
    given = {name: value for name, value in options.items() if value is not None}
    if unfit := [name for name in given if name not in tasks.find(task).options]:
        flags = (_FLAGS.get(name, f"--{name.replace('_', '-')}") for name in unfit)
        raise InputError(f"{opening} the {task} task. Leave out {', '.join(flags)}.")
    return given
