"""Putting a cohort's report together."""

from collections.abc import Sequence
from importlib.metadata import version
from pathlib import Path

from amodal.analysis.cohort import Cohort
from amodal.analysis.completion.sections import agreement, cues, methods, models, results
from amodal.analysis.completion.sections import quality as data
from amodal.analysis.completion.study import Study
from amodal.analysis.report.page import Section, counted, listed, write_page

TITLES = {"completion": "Shape completion", "motion": "Motion extrapolation"}


def completion_sections(study: Study, thesis_tests: bool = False) -> list[Section]:
    tested = ["crossed", "thesis"] if thesis_tests else ["crossed"]
    sections = [
        results.measures_section(study),
        agreement.cohort_section(study),
        agreement.participant_section(study),
        cues.section(study),
        results.tests_section(study, tested),
        results.findings_section(study),
        models.section(study),
        data.quality_section(study),
        methods.section(study),
    ]
    return [section for section in sections if section]


def write(folder: Path, cohort: Cohort, sections: Sequence[Section]) -> list[Section]:
    """Write a task's sections, and after them the list of sessions. Returns them all."""
    table, sections = cohort.table(), [*sections, data.sessions_section(cohort)]
    first, last = (when[:10] for when in (table["started"].min(), table["started"].max()))
    lead = (
        f"{counted(table['participant'].nunique(), 'participant')}, "
        f"{counted(len(cohort.trials), 'trial')}, {first}{f' to {last}' * (last != first)}. "
        f"Analysed with amodal {version('amodal')}."
    )
    title = f"{TITLES[cohort.task]}: {listed(table['study'].unique())}"
    write_page(folder, title, lead, cohort.stamp, sections)
    return sections
