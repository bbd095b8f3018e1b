"""The operator's and the experimenter's commands."""

import shutil
from pathlib import Path
from typing import Annotated

import typer

from amodal.common.console import say, show_table
from amodal.common.errors import InputError
from amodal.experiment.starter import note_python

SHIPPED = Path(__file__).parent.parent  # holds config.yaml, in a checkout and when installed
DEFAULT_CONFIG = Path("config.yaml")

ConfigFile = Annotated[Path, typer.Option(metavar="FILE", help="The study's config.")]
DataFolder = Annotated[
    Path | None,
    typer.Option(metavar="DIR", help="Where sessions go.", show_default="data, beside the config"),
]


def data_folder(config: Path, data: Path | None) -> Path:
    """Beside the config by default, so that a session resumes from whatever folder it is run in."""
    return config.parent / "data" if data is None else data


def run(
    participant: Annotated[
        str | None, typer.Option(metavar="ID", help="Asked for in a dialog if not given.")
    ] = None,
    config: ConfigFile = DEFAULT_CONFIG,
    data: DataFolder = None,
    pilot: Annotated[
        bool, typer.Option("--pilot", help="Run scaled in a window; the data is marked as pilot.")
    ] = False,
    again: Annotated[
        bool, typer.Option("--again", help="Give a participant who has finished another session.")
    ] = False,
) -> None:
    """Run a session, or resume the participant's unfinished one."""
    from amodal.conditions.loading import load_config
    from amodal.experiment.folders import unfinished
    from amodal.experiment.participants import check_id

    data = data_folder(config, data)
    participant = None if participant is None else check_id(participant)
    try:
        study = load_config(config)
    except InputError as error:
        session = participant and unfinished(data, participant, "pilot" if pilot else "real")
        if not session:
            raise
        say(f"{error}\nMend that before the next participant. This session has its stored config.")
        study = session.config
    note_python(config.parent)

    from amodal.experiment import live

    live.run(study, participant, data, pilot, again)


def calibrate(config: ConfigFile = DEFAULT_CONFIG) -> None:
    """Check the display's size with a ruler, its keys, frames and sound, and try a trial."""
    from amodal.conditions.loading import load_config

    study = load_config(config)
    note_python(config.parent)

    from amodal.experiment import calibrating

    calibrating.calibrate(study)


def check(
    config: ConfigFile = DEFAULT_CONFIG,
    data: DataFolder = None,
    pictures: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Save pictures of sample trials there.")
    ] = None,
) -> None:
    """Check a config and print its plan."""
    from amodal.conditions.loading import load_config
    from amodal.experiment.identity import require_same_stimuli
    from amodal.experiment.preview import describe, save_pictures

    study = load_config(config)
    table, lines = describe(study)
    show_table(table)
    say("\n" + "\n".join(lines))
    if pictures:
        for path in save_pictures(study, pictures):
            say(f"Saved {path}")
    require_same_stimuli(data_folder(config, data), study, "real")
    say(f"{config} is ready to run.")


def status(
    folder: Annotated[Path, typer.Argument(metavar="DATA", help="A data folder.")] = Path("data"),
    data: Annotated[Path | None, typer.Option(metavar="DIR", help="The same as DATA.")] = None,
) -> None:
    """List the sessions in a data folder and how far each got."""
    from amodal.experiment.status import survey

    table, problems = survey(data or folder)
    if len(table):
        show_table(table)
    elif not problems:
        say(f"{data or folder} has no sessions yet.")
    if problems:
        raise InputError("\n".join(problems))


def init(folder: Annotated[Path, typer.Argument(metavar="DIR")]) -> None:
    """Make a study folder with a config and conditions to edit."""
    patterns = ("config.yaml", "run_experiment.py", "conditions/*.yaml", "studies/*.yaml")
    names = [path.relative_to(SHIPPED) for pattern in patterns for path in SHIPPED.glob(pattern)]
    if taken := [str(name) for name in names if (folder / name).exists()]:
        raise InputError(f"{folder} has {', '.join(sorted(taken))} already. Choose a new folder.")
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(SHIPPED / name, folder / name)
    note_python(folder)
    say(f"Made {folder}. Edit its config.yaml, then run `amodal check` in that folder.")
