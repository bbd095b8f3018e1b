"""The tasks that a config can name. An entry only names its parts, so listing one costs nothing.

Another package adds a task by pointing an entry point of the group `amodal.tasks` to an `Entry`.
CONTRIBUTING.md walks through that.
"""

from dataclasses import dataclass
from functools import cache
from importlib.metadata import entry_points
from pkgutil import resolve_name
from typing import Any, Literal

from amodal.common.errors import InputError

GROUP = "amodal.tasks"
Part = Literal[
    "config", "trials", "view", "observers", "report", "export", "planner", "importer", "guessers"
]


@dataclass(frozen=True, kw_only=True)
class Entry:
    """All that amodal knows of a task. Each part is written as "module:name".

    Attributes:
        title: Heads the report.
        config: A subclass of `conditions.schema.StudyConfig`.
        trials: A subclass of `experiment.task.Task`: the plan, the columns and the pictures.
        view: Called with the screen and the config. Its `respond(trial)` returns the answer.
        observers: Called with the config and an `analysis.simulate.Recipe`. Returns a `Population`.
        report: Called with the cohort and the `options` that were given. Returns the sections.
        export: An `analysis.dictionary.Dictionary` of the task and its columns.
        planner: Called with the config, an `analysis.planning.asked.Asked` and a `Runner`. Returns
            an `Outcome`. Without one, the task has no `amodal power`.
        importer: Called with an `analysis.importing.Request` and the `options` that were given.
            Without one, the task has no `amodal import-data`.
        guessers: Called with a cohort. Returns those who `--above-chance` leaves out, each with
            the reason.
        options: Those of `analyze`, `simulate` and `import-data` that only some tasks take.
        joins_studies: Whether one report holds studies of different names, and keeps them apart.
    """

    title: str
    config: str
    trials: str
    view: str
    observers: str
    report: str
    export: str
    planner: str | None = None
    importer: str | None = None
    guessers: str | None = None
    options: tuple[str, ...] = ()
    joins_studies: bool = False

    def load(self, part: Part) -> Any:
        """Import one part, and no other."""
        return resolve_name(getattr(self, part))


DEFAULT = "completion"  # of a config that names no task
BUILT_IN = {
    "completion": Entry(
        title="Shape completion",
        config="amodal.conditions.completion.config:CompletionConfig",
        trials="amodal.experiment.completion.task:CompletionTask",
        view="amodal.experiment.completion.view:View",
        observers="amodal.analysis.completion.observers:population",
        report="amodal.analysis.completion.report:analyze",
        export="amodal.analysis.completion.export:DICTIONARY",
        planner="amodal.analysis.completion.planning.power:plan",
        importer="amodal.analysis.completion.importing.job:import_table",
        options=(
            *("models", "settings", "thesis_tests", "effects", "tangent_noise", "tangent_bias"),
            *("shapes", "factor", "first_index", "positive", "scale"),
        ),
    ),
    "motion": Entry(
        title="Motion extrapolation",
        config="amodal.conditions.motion.config:MotionConfig",
        trials="amodal.experiment.motion.task:MotionTask",
        view="amodal.experiment.motion.view:View",
        observers="amodal.analysis.motion.observers:population",
        report="amodal.analysis.motion.report:sections",
        export="amodal.analysis.motion.export:DICTIONARY",
        planner="amodal.analysis.motion.power:plan",
        joins_studies=True,
    ),
    "matching": Entry(
        title="Objects under a cloth",
        config="amodal.conditions.matching.config:MatchingConfig",
        trials="amodal.experiment.matching.task:MatchingTask",
        view="amodal.experiment.matching.view:View",
        observers="amodal.analysis.matching.observers:population",
        report="amodal.analysis.matching.report:sections",
        export="amodal.analysis.matching.export:DICTIONARY",
        importer="amodal.analysis.matching.importing:import_table",
        guessers="amodal.analysis.matching.people:guessers",
        options=("models", "settings", "above_chance", "workers", "cluster", "stimuli"),
    ),
}


def names() -> list[str]:
    return list(dict.fromkeys([*BUILT_IN, *sorted(entry_points(group=GROUP).names)]))


def exists(name: str) -> bool:
    return name in BUILT_IN or name in names()


@cache
def find(name: str) -> Entry:
    if name in BUILT_IN:
        return BUILT_IN[name]
    point = entry_points(group=GROUP)[name]
    try:
        entry: Entry = point.load()
    except (ImportError, AttributeError) as error:
        raise InputError(
            f"The task {name} cannot be loaded from {point.value} ({error}). "
            "Install its package again."
        ) from None
    return entry
