"""`amodal power`."""

import re
from pathlib import Path
from typing import Annotated, Any

from typer import Option

from amodal import tasks
from amodal.analysis.commands import Cluster, Models, Settings, Workers
from amodal.analysis.simulate import Effects, Recipe, amount
from amodal.common.console import say
from amodal.common.errors import InputError
from amodal.experiment.commands import DEFAULT_CONFIG, ConfigFile

MOST_PARTICIPANTS, MOST_TRIALS, MOST_SIZES = 1000, 2000, 20


def _sizes(flag: str, text: str, least: int, most: int) -> list[int]:
    words = re.split(r"[,;\s]+", text.strip(" ,"))
    if len(words) > MOST_SIZES or not all(w.isdecimal() and least <= int(w) <= most for w in words):
        raise InputError(
            f"{flag} {text}: give up to {MOST_SIZES} whole numbers from {least} to {most}, like "
            "6,12,24."
        )
    return sorted(set(map(int, words)))


def _name(text: str) -> Any:
    return Option(metavar="MODEL", help=text, show_default=False)


def power(
    out: Annotated[Path, Option(metavar="DIR", help="The folder for power.csv and report.html.")],
    config: ConfigFile = DEFAULT_CONFIG,
    participants: Annotated[str, Option(metavar="N,N", help="The cohorts to try.")] = "6,12,24",
    trials: Annotated[
        str | None,
        Option(metavar="N,N", help="Each condition's `trials`.", show_default="as in the config"),
    ] = None,
    bias: Annotated[float | None, amount("An effect: the mean error, positive outward.")] = None,
    effects: Effects = None,
    observer: Annotated[str | None, _name("What people follow (elastica).")] = None,
    against: Annotated[str | None, _name("An effect: --observer explains more than this.")] = None,
    noise: Annotated[float | None, amount("SD from trial to trial (0.15 shape units).", 0)] = None,
    bias_sd: Annotated[float | None, amount("SD of bias between participants (0.03).", 0)] = None,
    effect_sd: Annotated[float | None, amount("SD of a difference between them (0.03).", 0)] = None,
    stimulus_sd: Annotated[
        float | None, amount("SD of the mean error between shapes (as for --observer).", 0)
    ] = None,
    like: Annotated[
        Path | None, Option(metavar="DATA", help="Take the SDs from this pilot.")
    ] = None,
    models: Models = None,
    settings: Settings = None,
    runs: Annotated[
        int | None,
        Option(min=10, max=1_000_000, help="Simulations of each design.", show_default=False),
    ] = None,
    alpha: Annotated[
        float, Option(min=1e-6, max=0.5, help="For the test of a bias or a difference.")
    ] = 0.05,
    workers: Workers = None,
    cluster: Cluster = None,
) -> None:
    """Simulate a study at several sizes, and find how often its tests would succeed.

    With no effect stated, it reports on telling the models apart. A run that is stopped goes on
    when the command is repeated.
    """
    from amodal.analysis.output import replacing
    from amodal.analysis.planning import page
    from amodal.analysis.planning.asked import Asked
    from amodal.analysis.report.page import summary
    from amodal.analysis.running import running
    from amodal.conditions.loading import load_config

    asked = Asked(
        _sizes("--participants", participants, 2, MOST_PARTICIPANTS),
        _sizes("--trials", trials, 1, MOST_TRIALS) if trials else None,
        Recipe(observer, noise, bias, bias_sd, settings, effects),
        against,
        models,
        stimulus_sd,
        effect_sd,
        like,
        runs,
        alpha,
    )
    study = load_config(config)
    if not (task := tasks.find(study.task)).planner:
        raise InputError(f"{config}: the task {study.task} has no power analysis.")
    store = out / ".amodal-unfinished"
    with running(store, workers, cluster) as runner, replacing(out, "power") as folder:
        sections = page.write(folder, study.name, task.load("planner")(study, asked, runner))
    say(summary(sections, out))
