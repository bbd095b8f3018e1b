"""The commands that only the completion task has: predict, import-data, design and demo."""

from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

from amodal.analysis.commands import Data, Kinds, Models, Settings, Studies, analyze
from amodal.common.console import say, show_table
from amodal.common.errors import InputError
from amodal.experiment.commands import DEFAULT_CONFIG, ConfigFile

DEMO_PARTICIPANTS = 12  # as in the thesis


def predict(
    data: Data,
    out: Annotated[Path, Option(help="The CSV file to write.")],
    models: Models = None,
    settings: Settings = None,
    kinds: Kinds = "",
    study: Studies = "",
) -> None:
    """Run the models on a study's stimuli, and write one row for each stimulus and model."""
    import pandas as pd

    from amodal.analysis.cohort import study_sessions
    from amodal.analysis.completion.levels import for_files
    from amodal.analysis.completion.predictions import Modelled, check_target
    from amodal.common.tables import write_table
    from amodal.experiment.completion.files import IMPORTED
    from amodal.models.registry import THESIS, resolve

    chosen = resolve(THESIS if models is None else models, settings or ())
    check_target(out)
    session, *others = study_sessions(data, kinds, study)
    sessions = [session, *others] if IMPORTED in session.info.plan else [session]
    parts = [Modelled(data, sessions, chosen, inducers) for inducers in (False, True)]
    found = [part.fitted for part in parts if part.rows]
    table = pd.concat([for_files(fitted.table) for fitted in found], ignore_index=True)
    write_table(table, out)
    for note in (note for fitted in found for note in fitted.notes):
        say(note)
    say(f"Wrote {len(table):,} predictions for the study {session.info.name} to {out}")


def import_data(
    table: Annotated[Path, Argument(help="One row a trial, as CSV or .xlsx.")],
    shapes: Annotated[
        list[str], Option(metavar="FILE", help="A shape file, or a bundled set. Repeatable.")
    ],
    out: Annotated[Path, Option(metavar="DATA", help="The data folder for the sessions.")],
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

    It needs the columns participant, shape, first_hidden, n_hidden or gap_percent, and response or
    response_x and response_y. It may have shape_class, session, trial, practice, probe_at, start
    and rt_s.
    """
    from amodal.analysis.completion.importing import job
    from amodal.analysis.completion.importing.doubts import Stated

    if not 0 < len(name.strip()) <= 200:
        raise InputError("--name must have 1 to 200 characters.")
    stated = Stated(first_index, positive, scale)
    found, understood = job.prepare(
        table, shapes, column or (), factor or (), stated, name.strip(), kind
    )
    new, old = found.write(out)
    show_table(job.conditions(found))
    say("\n".join(["", *understood, f"Check the sample trials in {job.save_samples(found, out)}"]))
    say(f"Wrote {new} session(s) to {out}" + f"; {old} were there already" * bool(old) + ".")


def design(
    separate: Annotated[
        str, Option(metavar="MODELS", help="Those to tell apart, with commas between them.")
    ],
    out: Annotated[Path, Option(metavar="FILE", help="The table of conditions to write, as CSV.")],
    config: ConfigFile = DEFAULT_CONFIG,
    trials: Annotated[
        int | None, Option(min=2, help="Stimuli a condition.", show_default="as in the config")
    ] = None,
    settings: Settings = None,
) -> None:
    """Pick the shapes and gaps on which models differ most."""
    from amodal.analysis.completion.planning import choosing
    from amodal.common.tables import write_table
    from amodal.conditions.loading import load_config
    from amodal.models.registry import resolve

    choosing.check_target(out)
    chosen = choosing.choose(load_config(config), resolve(separate, settings or ()), trials)
    write_table(chosen.table(out.parent), out)
    show_table(chosen.gains)
    say(
        f"\nWrote {len(chosen.picks)} stimuli to {out}. Name that file under `conditions:` in "
        "the config."
    )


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
