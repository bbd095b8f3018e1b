"""The analyst's commands: analyze and export, for any task."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from amodal import tasks
from amodal.common.console import say
from amodal.common.errors import InputError

_FLAGS = {"models": "--models", "settings": "--set", "thesis_tests": "--thesis-tests"}

Data = Annotated[Path, Argument(help="A data folder, or one session's folder.")]
Models = Annotated[
    str | None,
    Option(
        help="Names or .py files with commas between them, or all.",
        show_default="linear,elastica,shapelet,formlet",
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
) -> None:
    """Compare people with the models, and write a report."""
    from amodal.analysis.cohort import gather
    from amodal.analysis.output import replacing
    from amodal.analysis.report import writing
    from amodal.analysis.report.page import drawing_ahead, summary

    options = {"models": models, "settings": settings, "thesis_tests": thesis_tests or None}
    given = {name: value for name, value in options.items() if value is not None}
    with replacing(out) as folder:
        cohort = gather(data, kinds=kinds, study=study, exclude=exclude or (), rename=rename or ())
        task = tasks.find(cohort.task)
        if unfit := [_FLAGS[name] for name in given if name not in task.options]:
            raise InputError(f"{data} holds the {cohort.task} task. Leave out {', '.join(unfit)}.")
        with drawing_ahead(cohort.stamp):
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
