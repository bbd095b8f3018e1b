"""Each participant's reliability over repeats, and what their confidence says."""

from amodal.analysis.completion import consistency, inference
from amodal.analysis.completion.levels import LEVELS
from amodal.analysis.completion.measures import ALPHA
from amodal.analysis.completion.results import Results
from amodal.analysis.completion.sections.measures import test_tables
from amodal.analysis.report.page import Block, Section, Table
from amodal.analysis.report.words import interval, number


def reliability_section(study: Results) -> Section | None:
    if (table := study.reliability()).empty:
        return None
    caption = (
        "Over stimuli that a participant answered more than once. SD is that of the settings on "
        "one stimulus, in shape units. The ICC is the share of their variance that stays from one "
        "showing to the next, within a condition: 0 for guessing, and 1 without noise."
    )
    found = (
        "On a repeated stimulus, a participant's settings have an SD of "
        f"{number(table['sd'].median(), 2)} shape units"
    )
    if table["icc"].notna().any():
        found += f" and a reliability (ICC) of {number(table['icc'].median(), 2)}"
    return Section(
        "Reliability", [Table("reliability", caption, table)], [f"{found}, in the median."]
    )


def confidence_section(study: Results) -> Section | None:
    if "confidence" not in (trials := study.every_setting):
        return None
    caption = "The settings at each rating, with their MAE and MAD in shape units."
    blocks: list[Block] = [
        Table("confidence", caption, consistency.by_confidence(trials.dropna(subset="confidence")))
    ]
    found, rated = (
        [],
        study.trials.dropna(subset="confidence") if len(study.trials) else study.trials,
    )
    if LEVELS in rated:
        blocks += test_tables(
            inference.factor_tables(rated, "confidence"), "confidence", "Confidence"
        )
    if len(rated) and (slope := consistency.confidence_slope(rated)):
        size = interval(slope.value, *slope.interval)
        blocks.append(
            "Within a participant and condition, one step of confidence goes with a change of "
            f"{size} in MAE."
        )
        if slope.p < ALPHA:
            way = "nearer to" if slope.value < 0 else "farther from"
            found.append(
                f"More confident settings lie {way} the true contour: {size} shape units a step."
            )
    return Section("Confidence", blocks, found)
