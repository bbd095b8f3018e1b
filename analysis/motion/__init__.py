"""The analysis of the motion study, and its simulated observers."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from amodal.analysis.motion.results import Results


def load(data: str | Path, study: str | list[str] | None = None, **choice: Any) -> "Results":
    """The motion sessions in a data folder.

    Args:
        data: A data folder, a folder of several, or one session.
        study: The names of the studies to take. By default, all those of the motion task.
        **choice: `kinds`, `exclude` and `rename`, as for `analysis.load`.
    """
    from amodal.analysis.cohort import gather
    from amodal.analysis.motion.results import Results
    from amodal.common.errors import InputError

    cohort = gather(data, study=study or "motion", **choice)
    if cohort.task != "motion":
        raise InputError(f"{data}: {study} is of the {cohort.task} task, not the motion task.")
    return Results(cohort)
