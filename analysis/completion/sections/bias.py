"""People's bias, and how much of it is only the pull of the probe's start."""

from collections.abc import Iterator

from amodal.analysis.completion import inference
from amodal.analysis.completion.anchoring import MOST_PULL
from amodal.analysis.completion.measures import ALPHA, CONDITION
from amodal.analysis.completion.plots import condition_name
from amodal.analysis.completion.results import Results
from amodal.analysis.report.page import Block, Section, Table
from amodal.analysis.report.words import counted, interval, listed, number


def section(study: Results) -> Section:
    pull = study.pull.cohort
    blocks: list[Block] = [
        "The probe starts at random around the chord, which is inward of most true contours. So "
        "someone who stops short of their aim seems biased inward. The pull is the share of the "
        "start that stays in a setting: "
        + (f"here {interval(pull.value, *pull.interval)}." if pull else "too few trials to tell."),
        Table(
            "anchoring",
            "People's bias in shape units, as measured and without each participant's own pull. "
            f"Someone with a pull above {MOST_PULL} is left out of the second.",
            study.anchoring(),
        ),
    ]
    if not study.trials["start_deg"].any():
        blocks = [
            (
                "There was no probe with a start of its own to pull the answers. The tests below "
                "have the bias."
            )
        ]
    return Section("Bias and the probe's start", blocks, list(conclusions(study)))


def conclusions(study: Results) -> Iterator[str]:
    who, pull, pulled = study.cohort.who, study.pull.cohort, study.pull.pulls.any()
    if pull and study.pull.general:
        way = "toward" if pull.value > 0 else "away from"
        share = interval(pull.value, *pull.interval, 2)
        yield f"The settings are pulled {way} the probe's start, by {share} of the way."
    if study.uninformative or study.aims.empty:
        return  # any fixed or random setting lies to one side of the contours
    # People alone, so that the adjustment of p does not depend on which models were run.
    rows = inference.tests(study.aims, study.predictions[:0], "bias")["against_zero"]
    rows = rows.dropna(subset="p_adjusted")
    if rows.empty:
        return
    measured = study.trials.groupby(CONDITION)["error"].mean()
    parts = []
    for direction, sign in (("inward", -1), ("outward", 1)):
        found = rows[(rows["p_adjusted"] < ALPHA) & (sign * rows["estimate"] > 0)]
        if len(found):
            top = found.loc[found["estimate"].abs().idxmax()]
            size = interval(top["estimate"], top["ci_low"], top["ci_high"], 2) + " shape units"
            size += f", and {number(measured[tuple(top[CONDITION])], 2)} with the pull" * bool(
                pulled
            )
            parts.append(
                f"{direction} in at least {len(found)} of {counted(len(rows), 'condition')} "
                f"({condition_name(*top[CONDITION])}: {size})"
            )
    opening = "Without the pull of the probe's start, the" if pulled else "The"
    if parts:
        notes = " ".join(rows["note"].unique())
        yield f"{opening} settings of {who} are reliably biased {listed(parts)}. {notes}".strip()
    else:
        yield f"{opening} settings of {who} show no reliable bias, inward or outward."
