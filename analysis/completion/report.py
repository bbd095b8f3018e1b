"""The sections of the completion report, in their order."""

from collections.abc import Iterable

from amodal.analysis.cohort import Cohort
from amodal.analysis.completion.results import Results
from amodal.analysis.completion.sections import (
    agreement,
    bias,
    cues,
    explained,
    findings,
    measures,
    methods,
    models,
    quality,
)
from amodal.analysis.report.page import Section
from amodal.models.registry import THESIS, resolve


def analyze(
    cohort: Cohort,
    models: str | Iterable[str] = THESIS,
    settings: Iterable[str] = (),
    thesis_tests: bool = False,
) -> list[Section]:
    return sections(Results(cohort, resolve(models, settings)), thesis_tests)


def sections(study: Results, thesis_tests: bool = False) -> list[Section]:
    tested = ["crossed", "thesis"] if thesis_tests else ["crossed"]
    parts = [
        explained.cohort_section(study),
        explained.participant_section(study),
        cues.section(study),
        measures.measures_section(study),
        bias.section(study),
        agreement.section(study),
        measures.tests_section(study, tested),
        findings.section(study),
        models.section(study),
        quality.section(study),
        methods.section(study),
    ]
    return [section for section in parts if section]
