"""The sections of the motion report. Each is left out where the data have nothing for it."""

from collections.abc import Iterator
from typing import TypeVar

import pandas as pd

from amodal.analysis.cohort import Cohort
from amodal.analysis.motion import figures, groups
from amodal.analysis.motion.methods import methods
from amodal.analysis.motion.results import NONE, SET, Results, Run
from amodal.analysis.report.page import Block, Plot, Section, Table
from amodal.analysis.report.words import counted, interval, listed, number, said_p

PANELS = 24  # participants in one figure
Value = TypeVar("Value")


def sections(cohort: Cohort) -> list[Section]:
    results = Results(cohort)
    parts = (_angles, _strategies, _sampling, _sensitivity, _checks, methods)
    return [section for part in parts if (section := part(results))]


def _pages(name: str, by_person: dict[str, Value]) -> Iterator[tuple[str, dict[str, Value]]]:
    items = list(by_person.items())
    for start in range(0, len(items), PANELS):
        suffix = f"-{start // PANELS + 1}" if start else ""
        yield name + suffix, dict(items[start : start + PANELS])


def _noted(table: pd.DataFrame, what: str) -> list[str]:
    return [
        f"{counted(len(own), what)} of {listed(own['participant'].unique())}: {note}."
        for note, own in table[table["note"] != ""].groupby("note")
    ]


def _angles(results: Results) -> Section | None:
    if results.angles.empty:
        return None
    blocks: list[Block] = [
        "An angle is where the tick was judged above the target's exit as often as below it. It is "
        "measured at the point of occlusion from the level direction, and is positive upward."
    ]
    if len(main := results.main):
        rows = results.angles.merge(main[[*SET, "strategy"]])
        caption = "Each participant's angles by curvature, and against their better model."
        blocks.append(Plot("overview", caption, figures.overview(rows)))
        titles = {row.participant: f"{row.strategy}, {row.strength}" for row in main.itertuples()}
        caption = (
            "Angles with 95% bootstrap intervals, beside the true end points and those of each "
            "model at the noise levels that suit that participant best."
        )
        blocks += [
            Plot(n, caption, figures.angles(rows, own)) for n, own in _pages("angles", titles)
        ]
    caption = "Every staircase. “low” and “high” bound the 95% interval; “spread” is the fit's SD."
    blocks.append(Table("summary", caption, results.angles, folder=""))
    return Section("Extrapolated angles", blocks, cautions=_noted(results.angles, "angle"))


def _strategies(results: Results) -> Section | None:
    if (table := results.strategies).empty:
        return None
    guessers = table.loc[table["main"] & (table["strategy"] == NONE), "participant"]
    unclassed = [
        f"The answers of {listed(guessers)} were not shown to depend on the tick, "
        "so they are not classed."
    ] * bool(len(guessers))
    if (main := results.main).empty:
        return Section("Strategies", [Table("strategies", "Nobody has one.", table)], unclassed)
    counts = main["strategy"].value_counts()
    conclusion = (
        f"Of {results.cohort.who}, {counts.get('quadratic', 0)} extrapolated more like the "
        f"quadratic observer and {counts.get('linear', 0)} more like the linear one."
    )
    if weak := (main["strength"] == "weak").sum():
        conclusion += f" For {weak} of them the evidence is too weak to rely on."
    against = main["slope"] * (2 * (main["strategy"] == "linear") - 1) > 1.96 * main["slope_se"]
    doubts = {
        "The evidence is weak (under 3 to 1) for {}.": main["strength"] == "weak",
        "The angles of {} change with curvature in the direction of the other strategy, so neither "
        "model describes them well.": against,
    }
    cautions = [
        text.format(listed(main["participant"][who])) for text, who in doubts.items() if who.any()
    ]
    shown = results.strategies.loc[:, :"misfit_deg"].drop(columns=["trials", "angles"])
    blocks: list[Block] = [
        Plot(
            "evidence",
            "The log ratio of the two observers' likelihoods, each integrated over both noise "
            "levels. In the grey band the odds are under 3 to 1.",
            figures.evidence(main),
        ),
        Table(
            "strategies",
            "“slope” is that of the angles on the true ones: 1 follows the curve, 0 is level, and "
            "below 0 is the linear observer's order. “error” is the mean distance from the true "
            "angles, and “misfit” the RMS distance from the better model's.",
            results.strategies,
            shown,
        ),
    ]
    return Section("Strategies", blocks, [conclusion, *unclassed], cautions)


def _sampling(results: Results) -> Section | None:
    if (means := groups.mean_angles(results)).empty:
        return None
    strategy = results.main.set_index("participant")["strategy"]
    anova = groups.split_plot(means, strategy)
    classes = results.strategies[results.strategies["participant"].isin(means.index)]
    kept = (classes.groupby("participant")["strategy"].nunique() == 1).sum()
    conclusions = [f"{kept} of {len(means)} were classed alike under every sampling."]
    blocks: list[Block] = [
        Plot(
            "sampling",
            "Angles averaged over curvatures. Bars are standard errors within participants, as "
            "the test compares each with themselves. Thin lines are participants.",
            figures.sampling(means, strategy),
        ),
        Table(
            "sampling",
            f"Means, and the paired change from {means.columns[0]} with its 95% interval.",
            groups.sampling_effects(means, strategy),
        ),
    ]
    for row in anova.query("term == 'sampling'").itertuples():
        verdict = "changed" if row.p < 0.05 else "was not shown to change"
        conclusions.insert(
            0,
            f"Sub-sampling {verdict} the mean angle: F({row.df1}, {row.df2}) = {number(row.F, 2)}, "
            f"ε = {number(row.epsilon, 2)}, {said_p(row.p)}.",
        )
    if len(anova):
        caption = (
            f"ANOVA on the {len(means.dropna())} who have every sampling, with Greenhouse–Geisser "
            "p-values. The strategies were classed from angles, so their main effect is no finding."
        )
        blocks.append(Table("sampling-anova", caption, anova))
    else:
        blocks.append("Too few participants have every sampling for a test.")
    return Section("Sub-sampling", blocks, conclusions)


def _sensitivity(results: Results) -> Section | None:
    if (table := results.sensitivity).empty:
        return None
    caption = (
        "The extra smoothness that was told from the standard on 79% of trials, with its 95% "
        "interval. A smaller SD of that threshold means more sensitivity to curvature."
    )
    blocks: list[Block] = [Table("sensitivity", caption, table)]
    conclusions, cautions = [], _noted(table, "smoothness threshold")
    if (
        table["study"].nunique() == table["standard_ms"].nunique() == 1
        and table["threshold_ms"].count()
    ):
        median = number(table["threshold_ms"].median(), 1)
        conclusions.append(f"The median smoothness threshold was {median} ms.")
    if len(both := groups.with_sensitivity(results)):
        caption = (
            f"Strategy against sensitivity, at the standard of {both['standard_ms'].iloc[0]:g} ms "
            f"in {both['study'].iloc[0]}."
        )
        blocks.insert(0, Plot("strategy-and-sensitivity", caption, figures.sensitivity(both)))
        if unmatched := sorted(set(table["participant"]) - set(both["participant"])):
            cautions.append(
                f"Left out of strategy against sensitivity: {listed(unmatched)}. It needs a class, "
                "and a threshold at that standard from about as many trials as the others had."
            )
        tests = groups.sensitivity_tests(both)
        for row in tests.itertuples():
            value = f"{interval(row.estimate, row.low, row.high, 2)}, {said_p(row.p)}"
            conclusions.append(
                f"The rank correlation of the evidence ratio with the threshold's SD was {value} "
                f"(n = {len(both)}). It is negative if the less sensitive lean to linear."
                if row.test == "rank correlation"
                else f"The threshold's SD in the linear group over that in the quadratic "
                f"was {value}."
            )
        caption = (
            "Spearman's correlation with a permutation test, and the ratio of the groups' "
            "geometric mean SDs with Welch's test."
        )
        halves = "Extrapolation in the two halves of a median split by the threshold's SD."
        if len(tests):
            blocks.append(Table("sensitivity-tests", caption, tests))
            blocks.append(Table("sensitivity-halves", halves, groups.sensitivity_halves(both)))
    return Section("Sensitivity", blocks, conclusions, cautions)


def _checks(results: Results) -> Section:
    frames, cautions = results.frames, []
    lost = frames["shown"] - frames["used"] - frames["repeated"]
    kept = frames["dropped_frames"] - frames["repeated"] - lost
    for count, fate in ((lost, "are left out"), (kept, "count, since this is a pilot")):
        if count.any():
            whose = listed(frames["participant"][count > 0].unique())
            cautions.append(
                f"{counted(count.sum(), 'trial')} of {whose} dropped frames after the repeats had "
                f"run out. They {fate}."
            )
    caption = "Counts of trials, by session. Trials that were repeated are not used."
    blocks: list[Block] = [Table("frames", caption, frames)]
    arcs = {
        key[0]: {f"curvature {r.arc.curvature_per_deg:g}/°": r for r in results.sets[tuple(key)]}
        for key in (results.main[SET].to_numpy() if len(results.main) else [])
    }
    bends: dict[str, dict[str, Run]] = {}
    for run in results.runs:
        if run.fit and (ms := run.condition.standard_ms):
            bends.setdefault(run.participant, {})[f"{run.config.name}, {ms:g} ms"] = run
    caption = "The answers and their fits. A dot's area is its share of the staircase's trials."
    for name, runs, x, y in (
        ("fits-extrapolation", arcs, "Tick (°)", "Share “below”"),
        ("fits-smoothness", bends, "log₁₀ extra smoothness (ms)", "Share correct"),
    ):
        blocks += [
            Plot(n, caption, figures.psychometric(own, x, y)) for n, own in _pages(name, runs)
        ]
    return Section("Checks", blocks, cautions=cautions)
