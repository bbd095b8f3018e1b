"""The sections of the matching report, and those of them that are about people alone."""

from collections.abc import Iterable
from functools import partial

import pandas as pd

from amodal.analysis.cohort import Cohort
from amodal.analysis.dictionary import HUMAN
from amodal.analysis.matching import figures, people, rivals
from amodal.analysis.matching.inference import FACTORS, Model
from amodal.analysis.matching.methods import methods
from amodal.analysis.matching.people import TIMED_S, WINDOW
from amodal.analysis.matching.phrases import ALPHA, group_of, percent, where
from amodal.analysis.matching.results import Results
from amodal.analysis.report.page import Block, Plot, Section, Table
from amodal.analysis.report.words import counted, interval, listed, number, said_p
from amodal.models.matching.registry import resolve

_NAMES = {
    "occluded": "the cloth",
    "duration_s": "viewing time",
    "distractor": "the kind of distractor",
}


def sections(
    cohort: Cohort,
    models: str | None = None,
    settings: Iterable[str] = (),
    workers: int | None = None,
    cluster: str | None = None,
) -> list[Section]:
    study = Results(cohort, resolve(models, settings), workers, cluster)
    parts = [_accuracy(study), _times(study), _learning(study), *rivals.sections(study, models)]
    return [part for part in [*parts, _participants(study), methods(study)] if part]


def _accuracy(study: Results) -> Section:
    summary, cells = study.by_condition, study.summary([*FACTORS])
    own = summary[summary["system"] == HUMAN].sort_values("accuracy")
    ends = [f"{percent(row.accuracy)} ({group_of(row)})" for row in own.itertuples()]
    span = f"ranged from {ends[0]} to {ends[-1]}" if ends[1:] else f"was {ends[0]}"
    draw = partial(figures.by_time, cells[cells["system"] == HUMAN], "accuracy", "distractor")
    blocks: list[Block] = [
        Plot(
            "accuracy",
            "Accuracy by the distractor's category, with 95% intervals over participants.",
            partial(draw, "Share correct", study.durations, study.cohort.system),
        ),
        Table(
            "summary",
            "Accuracy in each condition, with its 95% interval over participants or, for an "
            "observer, over stimuli. The observers have no viewing time.",
            summary,
            folder="",
        ),
        Table("by-distractor", "The same for each kind of distractor.", cells, folded=True),
        *_tests(study.accuracy_model, "accuracy", "log odds of a right answer"),
    ]
    conclusions = [f"The accuracy of {study.cohort.who} {span}."]
    return Section(
        "Accuracy",
        blocks,
        conclusions + _effects(study.accuracy_model, "Accuracy"),
        _doubts(study.accuracy_model, "accuracy"),
    )


def _times(study: Results) -> Section | None:
    if not (timed := study.trials["rt_s"].count()):
        return None
    model, cautions = study.time_model, _doubts(study.time_model, "response time")
    if beyond := timed - len(model.trials):
        cautions.append(
            f"{counted(beyond, 'response time')} ({percent(beyond / timed)}) lay outside "
            f"{TIMED_S[0]:g} to {TIMED_S[1]:g} s. The tests of time leave those trials out; "
            "accuracy and the medians have them."
        )
    caption = "Each participant's median response time, and the median of those."
    draw = partial(
        figures.times, study.trials[["participant", *FACTORS, "rt_s"]].dropna(), study.durations
    )
    blocks = [Plot("response-times", caption, draw), *_tests(model, "time", "log response time")]
    return Section("Response time", blocks, _effects(model, "Response time"), cautions)


def _tests(model: Model, name: str, unit: str) -> list[Block]:
    if model.terms.empty:
        return []
    return [
        Table(
            f"{name}-tests",
            f"The mixed model of the {unit}. “chi2” and “wald p” are Wald's large-sample test, as "
            "lme4 gives it. “p” allows for the numbers of participants and stimuli.",
            model.terms,
        ),
        Table(
            f"{name}-contrasts",
            f"Differences in the {unit}, Bonferroni-adjusted within each factor and kind of trial.",
            model.pairs,
            folded=True,
        ),
        Table(f"{name}-spreads", "The SDs of the random effects.", model.spreads, folded=True),
    ]


def _effects(model: Model, subject: str) -> list[str]:
    sentences, tested = [], model.terms.dropna(subset="p")
    for row in tested[tested["term"].isin(FACTORS)].itertuples():
        each = model.trials.groupby([row.term, "participant"])
        if model.column == "correct":
            values = each["correct"].mean().groupby(row.term).mean().map(percent)
        else:
            values = each["rt_s"].median().groupby(row.term).median().map("{:.2f} s".format)
        levels = listed(f"{value} {where(row.term, level)}" for level, value in values.items())
        verdict = "depended" if row.p < ALPHA else "was not shown to depend"
        test = f"F({row.df1:g}, {row.df2:g}) = {number(row.F, 1)}, {said_p(row.p)}"
        sentences.append(f"{subject} {verdict} on {_NAMES[row.term]}: {levels}; {test}.")
    joint = tested[~tested["term"].isin(FACTORS) & (tested["p"] < ALPHA)]
    if told := [
        f"{' with '.join(map(_NAMES.__getitem__, row.term.split(' × ')))} ({said_p(row.p)})"
        for row in joint.itertuples()
    ]:
        sentences.append(f"In {subject.lower()}, these interacted: {'; '.join(told)}.")
    return sentences


def _doubts(model: Model, subject: str) -> list[str]:
    notes = model.terms["note"].dropna().unique()
    doubts = [note.replace("Not tested", f"Not tested for {subject}") for note in notes if note]
    if len(model.terms) and not isinstance(model.fit, str) and model.fit.bounded:
        doubts.append(
            "In a cell of the design every answer was right, or every one wrong. A weak prior "
            "keeps its log odds finite, and the tests that involve it are rough."
        )
    return doubts


def _learning(study: Results) -> Section | None:
    if (curves := people.learning_curves(study.trials)).empty:
        return None
    caption = f"Accuracy over the last {WINDOW} trials, ± its standard error over participants."
    blocks: list[Block] = [
        Plot("learning", caption, partial(figures.learning, curves, study.durations)),
        Table("learning-curves", "The same in numbers.", curves, folded=True),
    ]
    if people.shares_one_order(study.trials):
        caution = (
            "The participants' trials are in much the same order, so learning cannot be told from "
            "the stimuli's difficulty. A table that was sorted needs a column called trial."
        )
        return Section("Learning", blocks, cautions=[caution])
    table = people.learning(study.trials)
    blocks.append(Table("learning", "The change in accuracy over 100 trials.", table))
    told = [
        f"{interval(100 * row.change, 100 * row.low, 100 * row.high, 1)} "
        f"{where('occluded', row.occluded)} ({said_p(row.p)})"
        for row in table.dropna().itertuples()
    ]
    conclusion = f"Over 100 trials, accuracy changed by this many points: {listed(told)}."
    return Section("Learning", blocks, [conclusion] * bool(told))


def _participants(study: Results) -> Section:
    table, cautions = people.participants(study.trials), []
    caption = "“above chance” is by a two-sided binomial test at 5%."
    blocks: list[Block] = [Table("participants", caption, table)]
    if doubtful := table["participant"][~table["above_chance"]].unique().tolist():
        cautions.append(
            f"Not clearly above chance, but included: {listed(doubtful)}. "
            "--above-chance leaves them out, which raises accuracy most in the hardest groups."
        )
    if len(late := _late(study.trials)):
        cautions.append(
            f"In {counted(len(late), 'trial')} of {listed(late['participant'].unique())}, the "
            "pictures were paused or stayed over a tenth too long."
        )
    return Section("Participants", blocks, cautions=cautions)


def _late(trials: pd.DataFrame) -> pd.DataFrame:
    if "shown_s" not in trials:
        return trials[:0]
    limit_s = pd.to_numeric(trials["duration_s"].astype(str), errors="coerce")
    return trials[(trials["shown_s"] > 1.1 * limit_s + 0.01) | (limit_s * trials["paused_s"] > 0)]
