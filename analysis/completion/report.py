"""The sections of the completion report, in their order."""

from collections.abc import Iterable
from dataclasses import replace

from amodal.analysis.cohort import Cohort
from amodal.analysis.completion.levels import for_files
from amodal.analysis.completion.results import Results
from amodal.analysis.completion.sections import (
    agreement,
    bias,
    consistency,
    cues,
    explained,
    factors,
    findings,
    inducers,
    measures,
    methods,
    models,
    quality,
    responses,
)
from amodal.analysis.report.page import Block, Section, Table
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
    # Its figures need least work beforehand, so another core can start on them.
    failures = models.section(study) if len(study.trials) else None
    parts = [
        inducers.section(study),
        consistency.reliability_section(study),
        consistency.confidence_section(study),
        quality.section(study),
        methods.section(study),
    ]
    if len(study.trials):
        parts[:0] = [
            factors.section(study),
            explained.cohort_section(study),
            explained.participant_section(study),
            responses.section(study),
            cues.section(study),
            measures.measures_section(study),
            bias.section(study),
            agreement.section(study),
            measures.tests_section(study, tested),
            findings.section(study),
            failures,
        ]
    return [replace(part, blocks=[*map(_by_factor, part.blocks)]) for part in parts if part]


def _by_factor(block: Block) -> Block:
    """A reader gets a column for each factor, in place of the label of their levels."""
    if not isinstance(block, Table):
        return block
    shown = None if block.shown is None else for_files(block.shown)
    return replace(block, frame=for_files(block.frame), shown=shown)
