"""`amodal simulate`: simulated observers, who answer through the same loop as people."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from amodal import tasks
from amodal.analysis.commands import Settings, given_options
from amodal.common.console import progress, say
from amodal.common.errors import InputError
from amodal.experiment.commands import DEFAULT_CONFIG, ConfigFile, DataFolder, data_folder

if TYPE_CHECKING:
    from amodal.conditions.schema import StudyConfig


_OF_SOME_TASKS = ("settings", "effects", "tangent_noise", "tangent_bias")

Effects = Annotated[
    list[str] | None,
    typer.Option(
        "--effect",
        metavar="KEY=LEVEL:SIZE",
        help="Shift settings outward at one level: style=line:0.1, gap=50:-0.2. Repeatable.",
    ),
]


@dataclass(frozen=True)
class Recipe:
    """What the user asked for. None stands for the task's default."""

    observer: str | None = None
    noise: float | None = None
    bias: float | None = None
    bias_sd: float | None = None
    # These are for the tasks that name them among their `options`.
    settings: Sequence[str] | None = None
    effects: Sequence[str] | None = None
    tangent_noise: float | None = None
    tangent_bias: float | None = None


@dataclass(frozen=True)
class Simulated:
    """One simulated participant."""

    settings: dict[str, Any]  # stored in session.json
    answer: Callable[[Any, int], dict[str, Any]]  # from a trial and its number, and nothing else


@dataclass(frozen=True)
class Population:
    name: str  # goes into the participants' IDs
    member: Callable[[str], Simulated]  # from a participant ID


@dataclass(frozen=True)
class _Observer:
    simulated: Simulated
    rows: list[dict[str, Any]]

    def show(self, text: str) -> None:
        """A simulated observer needs no instructions and no rest."""

    def respond(self, trial: Any) -> dict[str, Any]:
        return self.simulated.answer(trial, len(self.rows) + 1)


def simulate(
    config: "StudyConfig", data: Path, participants: int, observer: str | None = None, **more: Any
) -> list[Path]:
    """Make sure that the folder has this many finished simulated sessions, and return them.

    `more` takes the other fields of a `Recipe`.
    """
    from amodal.experiment.folders import claim, sessions_of
    from amodal.experiment.identity import require_same_stimuli, same_study
    from amodal.experiment.participants import participant_folder
    from amodal.experiment.session import run_session

    require_same_stimuli(data, config, "simulated")
    task = tasks.find(config.task)
    given_options(config.task, "This is", **{key: more.get(key) for key in _OF_SOME_TASKS})
    population: Population = task.load("observers")(config, Recipe(observer, **more))
    folders = []
    for number in progress(range(1, participants + 1), "Simulating"):
        participant = f"sim-{population.name}-{number:02}"
        simulated = population.member(participant)
        sessions = sessions_of(participant_folder(data, participant))
        earlier = [s for s in sessions if same_study(s.info, config, "simulated")]
        if earlier and earlier[-1].info.observer != simulated.settings:
            raise InputError(
                f"{earlier[-1].folder} was simulated with other settings "
                f"({earlier[-1].info.observer}). Choose another folder with --data."
            )
        if earlier and earlier[-1].info.ended:
            folders.append(earlier[-1].folder)
            continue
        with claim(data, participant, config, "simulated", observer=simulated.settings) as record:
            run_session(record, _Observer(simulated, record.rows))
        folders.append(record.folder)
    return folders


def amount(text: str, least: float = -100) -> Any:
    return typer.Option(min=least, max=100, help=text, show_default=False)


def command(
    participants: Annotated[
        int, typer.Option(min=1, max=10_000, metavar="N", help="Those already there count.")
    ],
    observer: Annotated[
        str | None,
        typer.Option(
            metavar="MODEL", help="What they follow (elastica; motion: mixed; matching: typical)."
        ),
    ] = None,
    config: ConfigFile = DEFAULT_CONFIG,
    data: DataFolder = None,
    noise: Annotated[float | None, amount("SD from trial to trial (0.15 shape units).", 0)] = None,
    bias: Annotated[float | None, amount("Mean bias, positive outward (0).")] = None,
    bias_sd: Annotated[float | None, amount("SD of bias between participants (0.03).", 0)] = None,
    settings: Settings = None,
    effects: Effects = None,
    tangent_noise: Annotated[float | None, amount("SD of a tangent's angle (8°).", 0)] = None,
    tangent_bias: Annotated[float | None, amount("Its bias, counter-clockwise (0°).")] = None,
) -> None:
    """Run simulated participants: a model plus noise and a bias of their own.

    The motion task's observers are linear, quadratic and mixed. There, noise is the SD of a
    velocity measurement in °/s, and biases are in degrees.

    The matching task's are typical, flat, guessing and its four models. There, noise is the SD of
    the stimuli's ease, and it and the biases are in log odds.
    """
    from amodal.conditions.loading import load_config

    data = data_folder(config, data)
    study = load_config(config)
    done = simulate(
        study,
        data,
        participants,
        observer,
        noise=noise,
        bias=bias,
        bias_sd=bias_sd,
        settings=settings,
        effects=effects,
        tangent_noise=tangent_noise,
        tangent_bias=tangent_bias,
    )
    say(f"{data} has {len(done)} simulated sessions, up to {done[-1].parent.name}.")
