"""The analyst's commands: predict, analyze, export and demo."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from amodal.common.console import say
from amodal.common.errors import InputError

DEMO_PARTICIPANTS = 12  # as in the thesis

Data = Annotated[Path, Argument(help="A data folder, or one session's folder.")]
Models = Annotated[
    str | None,
    Option(
        help="Names or .py files with commas between them, or all.",
        show_default="linear,elastica,shapelet,formlet",
    ),
]
Settings = Annotated[
    list[str] | None, Option("--set", help="A model's setting, like formlet.count=32. Repeatable.")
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


def predict(
    data: Data,
    out: Annotated[Path, Option(help="The CSV file to write.")],
    models: Models = None,
    settings: Settings = None,
    kinds: Kinds = "",
    study: Studies = "",
) -> None:
    """Run the models on a study's stimuli, and write one row for each stimulus and model."""
    from amodal.analysis.cohort import one_session
    from amodal.analysis.completion.predictions import check_target, run_models, stimuli_of
    from amodal.common.tables import write_table
    from amodal.models.registry import THESIS, resolve

    chosen = resolve(THESIS if models is None else models, settings or ())
    check_target(out)
    session = one_session(data, kinds, study)
    fitted = run_models(session, stimuli_of([session]), chosen)
    write_table(fitted.table, out)
    for note in fitted.notes:
        say(note)
    say(f"Wrote {len(fitted.table):,} predictions for the study {session.info.name} to {out}")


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
    from amodal.analysis.completion.study import Study
    from amodal.analysis.output import replacing
    from amodal.analysis.report import writing as report
    from amodal.models.registry import THESIS, resolve

    chosen = resolve(THESIS if models is None else models, settings or ())
    with replacing(out) as folder:
        cohort = gather(data, kinds=kinds, study=study, exclude=exclude or (), rename=rename or ())
        if cohort.task == "completion":
            sections = report.completion_sections(Study(cohort, chosen), thesis_tests)
        elif models or settings or thesis_tests:
            raise InputError(
                f"{data} holds the motion task. Leave out --models, --set and --thesis-tests."
            )
        else:
            from amodal.analysis.motion import report as motion

            sections = motion.sections(cohort)
        sections = report.write(folder, cohort, sections)
    if cohort.stamp:
        say(f"{cohort.stamp}.")
    lines = [f"- {sentence}" for section in sections for sentence in section.conclusions]
    lines += [f"! {sentence}" for section in sections for sentence in section.cautions]
    say("\n".join([*lines, f"Open {out / 'report.html'}"]))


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
    say(f"Wrote {len(cohort.members)} {' and '.join(cohort.kinds)} session(s) to {out}")


def demo(
    out: Annotated[Path, Option(help="The folder for the data and the report.")] = Path("demo"),
) -> None:
    """Simulate the thesis's whole study, run the models and write the report. Needs no screen."""
    from amodal.analysis.simulate import simulate
    from amodal.conditions.loading import load_config
    from amodal.experiment.commands import SHIPPED

    config = load_config(SHIPPED / "config.yaml")
    simulate(config, out / "data", DEMO_PARTICIPANTS)
    analyze(out / "data", out, kinds="simulated", study=config.name)
