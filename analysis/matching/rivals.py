"""The sections of the matching report that set the observers beside people."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd
from PIL import Image

from amodal.analysis.dictionary import HUMAN
from amodal.analysis.matching import figures
from amodal.analysis.matching.agreement import LEAST_PARTICIPANTS, LEAST_STIMULI, WITHIN, Group
from amodal.analysis.matching.people import GROUP
from amodal.analysis.matching.phrases import ALPHA, percent, where
from amodal.analysis.matching.results import Results
from amodal.analysis.report.page import Block, Plot, Section, Table
from amodal.analysis.report.words import counted, interval, listed, number
from amodal.experiment.matching.archive import TARGETS, TESTS
from amodal.models.matching.registry import OBSERVERS

EXAMPLES = 6


def sections(study: Results, models: str | None) -> list[Section | None]:
    """`models` is what the analyst asked for."""
    if not study.asked:
        return []
    return [_observers(study, models), _agreement(study), _iterations(study)]


def _observers(study: Results, models: str | None) -> Section:
    cautions = list(_left_out(study, models))
    if not study.answers:
        return Section("Observers", ["None was run."], cautions=cautions)
    summary, conclusions = study.by_condition, []
    for occluded, own in summary[summary["system"] != HUMAN].groupby("occluded"):
        means = own.groupby("system", sort=False)["accuracy"].mean()
        told = listed(f"{name} {percent(mean)}" for name, mean in means.items())
        conclusions.append(f"The observers' accuracy {where('occluded', occluded)}: {told}.")
    draw = partial(figures.by_time, summary, "accuracy", "system", "Share correct", study.durations)
    caption = "Each observer's final answers. The evidence for the match runs from −1 to 1."
    blocks: list[Block] = [
        Plot(
            "observers",
            "The observers beside the participants, with 95% intervals over stimuli and over "
            "participants.",
            partial(draw, study.cohort.system),
        ),
        Table("observers", caption, study.observers_by_stimulus(), folded=True),
        _examples(study),
    ]
    if study.imported:
        cautions.append(
            "The pictures are another program's. The observers that imagine or learn use amodal's "
            "camera, lights and cloth, so they do worse wherever those differ."
        )
    return Section("Observers", blocks, conclusions, cautions)


def _left_out(study: Results, models: str | None) -> Iterator[str]:
    if not study.stimuli:
        yield "The data have no stimuli, so no observer was run. Import them with --stimuli."
        return
    if lacking := [own.name for own in study.asked if own not in study.observers]:
        yield f"The stimuli have no meshes, so these observers were not run: {listed(lacking)}."
    if models is None and len(study.asked) < len(OBSERVERS):
        yield "The three observers that use a network need the extra amodal[vision]."


def _examples(study: Results) -> Plot:
    ease = study.trials.groupby("stimulus")["correct"].mean().sort_values(kind="stable")
    chosen = ease.iloc[np.unique(np.linspace(0, len(ease) - 1, EXAMPLES).round().astype(int))]
    parts = [*(TARGETS[level] for level in study.trials["occluded"].cat.categories), *TESTS]
    pictures = {
        f"{name[:16]}: {share:.0%}": {
            part: np.asarray(Image.fromarray(study.archive.picture(name, part)).resize((240, 240)))
            for part in parts
        }
        for name, share in chosen.items()
    }
    caption = "Stimuli from the hardest to the easiest, with the participants' accuracy."
    return Plot("stimuli", caption, partial(figures.examples, pictures))


def _agreement(study: Results) -> Section | None:
    if not study.answers:
        return None
    if (table := study.correlations).empty:
        reason = f"A group needs {LEAST_PARTICIPANTS} participants and {LEAST_STIMULI} stimuli."
        return Section(
            "Agreement", [f"Observers and people were not compared by stimulus. {reason}"]
        )
    within, pairs = _within(table), study.by_group(Group.comparisons)
    draw = partial(figures.by_time, within, "r", "observer", "Correlation with accuracy (r)")
    blocks: list[Block] = [
        "Everyone finds a distractor of another category easier, so any observer correlates with "
        f"people over all trials. Conclusions rest on the correlation {WITHIN} of distractor.",
        Plot(
            "agreement",
            f"The observers' evidence for the match against the participants' accuracy, {WITHIN}, "
            "with 95% bootstrap intervals.",
            partial(draw, study.durations, study.cohort.system),
        ),
        Table(
            "correlations", "The same, also over all trials and for each kind.", table, folded=True
        ),
    ]
    if len(pairs):
        blocks.append(Table("comparisons", f"Differences between correlations {WITHIN}.", pairs))
    return Section("Agreement", blocks, _agreeing(within, pairs, study.cohort.who))


def _judged(table: pd.DataFrame, values: pd.Series) -> pd.DataFrame:
    """A row is `clear` if its value is positive, and passes Bonferroni's test over the table."""
    return table.assign(clear=(values > 0) & (table["p"] * table["p"].count() < ALPHA))


def _within(table: pd.DataFrame) -> pd.DataFrame:
    own = table[table["trials"] == WITHIN]
    return _judged(own, own["r"])


def _correlated(table: pd.DataFrame) -> str:
    """The observers whose r is clear in any group, the best first. Empty if there is none."""
    groups, told = len(table[GROUP].drop_duplicates()), []
    clear = table[table["clear"]].sort_values("r", ascending=False)
    for name, own in clear.groupby("observer", sort=False)["r"]:
        span = " to ".join(dict.fromkeys(number(r, 2) for r in (own.min(), own.max())))
        told.append(f"{name} (r = {span}{f', in {len(own)} of {groups} groups' * (groups > 1)})")
    return listed(told)


def _agreeing(within: pd.DataFrame, pairs: pd.DataFrame, who: str) -> list[str]:
    if not within["clear"].any():
        return [f"No observer was shown to predict which stimuli of a kind {who} found hard."]
    sentences = []
    for occluded, own in within.groupby("occluded"):
        told = _correlated(own)
        opening = where("occluded", occluded).capitalize()
        sentences.append(
            f"{opening}, the stimuli's difficulty was predicted by {told}."
            if told
            else f"{opening}, no observer was shown to predict the stimuli's difficulty."
        )
    if len(pairs):
        turned = pairs.rename(columns={"observer": "against", "against": "observer"})
        both = pd.concat(
            [_judged(pairs, pairs["difference"]), _judged(turned, -pairs["difference"])]
        )
        wins = both[both["clear"]].merge(within.loc[within["clear"], [*GROUP, "observer"]])
        for name, own in wins.groupby("observer"):
            counts = own["against"].value_counts().sort_index()
            beaten = listed(f"{other} in {counted(n, 'group')}" for other, n in counts.items())
            sentences.append(f"In predicting it, {name} beat {beaten}.")
    return sentences


def _iterations(study: Results) -> Section | None:
    if (curves := study.iterations()).empty:
        return None
    summary, searches = study.by_condition, study.searches()
    draw = partial(
        figures.iterations,
        curves,
        summary[summary["system"] == HUMAN],
        study.durations,
        study.cohort.system,
    )
    blocks: list[Block] = [
        Plot("iterations", "Accuracy after each iteration, with 95% intervals over stimuli.", draw),
        Table("iterations", "The same in numbers.", curves, folded=True),
        Table(
            "searches",
            "Each search's evidence for the match. The file has every iteration.",
            searches,
            searches.iloc[:, [*range(4), -1]],
            folded=True,
        ),
    ]
    conclusions, cautions = list[str](), list[str]()
    if len(best := study.by_group(Group.best_iterations)):
        caption = "The iteration whose accuracies by stimulus are nearest to the participants'."
        blocks.append(Table("best-iterations", caption, best))
        # Some iteration is always the nearest, which says little unless the observer is like them.
        within = _within(study.correlations)
        best = best.merge(within.loc[within["clear"], ["observer", "occluded"]].drop_duplicates())
        conclusions += _stopping(best, study.cohort.who)
        if any(observer.settings.get("runs") == 1 for observer in study.observers):
            cautions.append("With one run, the best iteration is biased toward the most accurate.")
        if (best["iteration"] == curves["iteration"].max()).any():
            cautions.append("A best iteration is the last one. Raise synthesis.iterations.")
    if study.trials["log_rt"].count() and len(times := study.by_group(Group.times)):
        caption = "The log iteration at which an answer settled, against log response time."
        blocks += [_settling(study), Table("iterations-and-time", caption, times, folded=True)]
        later = _correlated(_within(times))
        conclusions.append(
            f"Stimuli that took more iterations took {study.cohort.who} longer, for {later}."
            if later
            else "Within a kind of distractor, iterations were not shown to predict response time."
        )
    return Section("Iterations", blocks, conclusions, cautions)


def _stopping(best: pd.DataFrame, who: str) -> Iterator[str]:
    for (name, occluded), own in best.groupby(["observer", "occluded"], sort=False):
        told = listed(
            f"{interval(row.iteration, row.low, row.high, 0)} {where('duration_s', row.duration_s)}"
            for row in own.itertuples()
        )
        opening = where("occluded", occluded).capitalize()
        yield f"{opening}, {name} was nearest to {who} at iteration {told}."


def _settling(study: Results) -> Plot:
    """For the first observer that searches, at each occlusion's longest viewing time."""
    frames = {}
    for (occluded, _), group in study.groups.items():
        answers = next(a for a in group.answers if a.observer.searches)
        kinds = group.trials.groupby("stimulus")["distractor"].first()[group.stimuli].astype(str)
        frames[occluded] = kinds.to_frame().assign(
            observer=answers.observer.name,
            occluded=occluded,
            settled_at=np.exp(group.settling(answers)),
            time=np.exp(group.log_rt[0]),
        )
    caption = "Each stimulus's response time at the longest viewing time, against iterations."
    return Plot(
        "iterations-and-time", caption, partial(figures.settling, pd.concat(frames.values()))
    )
