"""Putting a cohort's report together."""

from collections.abc import Sequence
from importlib.metadata import version
from pathlib import Path

from amodal import tasks
from amodal.analysis.cohort import Cohort
from amodal.analysis.report.page import Section, write_page
from amodal.analysis.report.sessions import sessions_section
from amodal.analysis.report.words import counted, listed


def write(folder: Path, cohort: Cohort, sections: Sequence[Section]) -> list[Section]:
    """Write a task's sections, and after them the list of sessions. Returns them all."""
    table, sections = cohort.table(), [*sections, sessions_section(cohort)]
    first, last = (when[:10] for when in (table["started"].min(), table["started"].max()))
    lead = (
        f"{counted(table['participant'].nunique(), 'participant')}, "
        f"{counted(len(cohort.trials), 'trial')}, {first}{f' to {last}' * (last != first)}. "
        f"Analysed with amodal {version('amodal')}."
    )
    title = f"{tasks.find(cohort.task).title}: {listed(table['study'].unique())}"
    write_page(folder, title, lead, cohort.stamp, sections)
    return sections
