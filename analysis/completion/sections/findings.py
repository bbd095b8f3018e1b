"""The thesis's findings beside this data's."""

import pandas as pd

from amodal.analysis.completion.findings import UNINFORMATIVE
from amodal.analysis.completion.results import Results
from amodal.analysis.report.page import Block, Section, Table
from amodal.analysis.report.words import listed

_PHRASES = {
    "agrees": "agree with {}",
    "partly": "partly agree with {}",
    "differs": "differ from {}",
    "inconclusive": "leave {} open",
    "not tested": "cannot test {}",
}


def section(study: Results) -> Section:
    findings = study.findings()
    blocks: list[Block] = [
        "The thesis (Factors in Perceptual Shape Completion) had its own shapes and 12 "
        "participants, and its tests counted each model's values once per participant. The "
        "verdicts here rest on tests with participants and stimuli random, which are stricter. "
        "People's bias is taken without any reliable pull of the probe's start.",
        Table(
            "thesis-findings",
            "The thesis's findings beside this data's. “people” is the verdict on the tests that "
            "involve participants. “shuffled” is the same once each participant's settings are "
            "dealt anew among the shapes of a condition.",
            findings,
        ),
    ]
    return Section("Beside the thesis", blocks, [conclusion(findings)])


def conclusion(findings: pd.DataFrame) -> str:
    own = findings[findings["people"] != ""]
    verdicts = own["people"].value_counts()
    if UNINFORMATIVE in verdicts:
        return (
            "These data are no evidence for or against the thesis's findings about people, since "
            "the settings were not shown to depend on the shapes."
        )
    parts = [phrase.format(verdicts[key]) for key, phrase in _PHRASES.items() if key in verdicts]
    text = f"Of the thesis's {len(own)} findings about people, these data {listed(parts)}."
    if trivial := (own["shuffled"].eq("agrees") | own["shuffled"].eq(own["people"])).sum():
        text += (
            f" For {trivial} of them the agreement holds even when the settings are shuffled among "
            "the shapes, so it says nothing about how shapes are completed."
        )
    return text
