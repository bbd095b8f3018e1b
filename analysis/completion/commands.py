"""The commands that only the completion task has: predict, design and demo."""

from pathlib import Path
from typing import Annotated

from typer import Option

from amodal.analysis.commands import Data, Kinds, Models, Settings, Studies, analyze
from amodal.common.console import say, show_table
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
    from amodal.experiment.info import IMPORTED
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
