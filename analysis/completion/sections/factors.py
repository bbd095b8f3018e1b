"""What the factors that a study varies do to people's answers."""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial

import pandas as pd

from amodal.analysis.completion import factor_plots, levels
from amodal.analysis.completion.levels import LEVELS
from amodal.analysis.completion.measures import ALPHA
from amodal.analysis.completion.plots import NAMES
from amodal.analysis.completion.results import Results
from amodal.analysis.completion.sections.measures import test_tables
from amodal.analysis.dictionary import HUMAN
from amodal.analysis.report.page import Block, Plot, Section
from amodal.analysis.report.words import interval, listed

Tables = Mapping[str, pd.DataFrame]
_CHANGES = {
    "bias": ("errors lie {} shape units more outward", "errors lie {} shape units more inward"),
    "mae": ("MAE is {} shape units higher", "MAE is {} shape units lower"),
}


def section(study: Results) -> Section | None:
    if not (names := factors_of(study.trials)):
        return None
    summary = study.summary()
    summary = summary[summary["system"] == HUMAN]
    blocks: list[Block] = [
        "A factor is tested on the differences between its levels: within a shape where the levels "
        "share their shapes, and within a participant unless they were in groups. The statistical "
        "tests have the interactions. All other tests there are averaged over the levels."
    ]
    axes = {measure: f"{NAMES[measure]} (shape units)" for measure in ("bias", "sd", "mae")}
    blocks += figures(summary, "factor", axes)
    tests = {measure: study.tests(measure) for measure in _CHANGES}
    for measure, tables in tests.items():
        own = {name: table for name, table in tables.items() if name.startswith("factor_")}
        blocks += test_tables(own, measure, NAMES[measure], folded=False)
    told = [(tests[measure], *ways) for measure, ways in _CHANGES.items()]
    return Section("The factors", blocks, list(conclusions(names, told, "the bias or the MAE")))


def factors_of(trials: pd.DataFrame) -> list[str]:
    """Those of which two levels have been answered."""
    own = pd.DataFrame(map(levels.split, trials[LEVELS].unique()) if LEVELS in trials else [])
    return [name for name in own if len(set(own[name]) - {""}) > 1]


def figures(table: pd.DataFrame, stem: str, axes: Mapping[str, str]) -> Iterator[Plot]:
    for name in factors_of(table):
        caption = f"The participants at each level of {name}, with standard errors."
        yield Plot(f"{stem}-{name}", caption, partial(factor_plots.by_factor, table, name, axes))


def conclusions(
    names: list[str], measures: Sequence[tuple[Tables, str, str]], what: str
) -> Iterator[str]:
    """Each measure comes with its words for a rise and for a fall."""
    alpha, open_, untested = ALPHA / len(measures), list[str](), list[str]()
    for name in names:
        found, tested = [], False
        for tables, rise, fall in measures:
            rows = tables.get("factor_contrasts", pd.DataFrame(columns=["factor", "p_adjusted"]))
            rows = rows[rows["factor"] == name].dropna(subset="p_adjusted")
            tested |= len(rows) > 0
            if len(rows := rows[rows["p_adjusted"] < alpha]):
                found.append(_sentence(name, rows, rise, fall))
        yield from found
        if not found:
            (open_ if tested else untested).append(name)
    if open_:
        yield f"No reliable effect of {listed(open_, last='or')} on {what} was found."
    if untested:
        yield f"These data allow no test of {listed(untested, last='or')}."
    for tables, *_ in measures[:1]:
        effects = tables.get("effects", pd.DataFrame(columns=["term", "p"]))
        joint = (
            effects[[" × " in t and t.split(" × ")[0] in names for t in effects["term"]]]
            if len(effects)
            else effects
        )
        if len(reliable := joint["term"][joint["p"] * len(joint) < ALPHA]):
            yield f"These effects are not the same throughout: see the test of {listed(reliable)}."


def _sentence(name: str, rows: pd.DataFrame, rise: str, fall: str) -> str:
    top = rows.loc[rows["estimate"].abs().idxmax()]
    sign = 1 if top["estimate"] > 0 else -1
    low, high = sorted(sign * top[["ci_low", "ci_high"]])
    size = interval(abs(top["estimate"]), low, high, 2)
    first, second = (levels.phrase(name, top[key]) for key in ("first", "second"))
    more = f" That is the largest of {len(rows)} reliable differences." * (len(rows) > 1)
    change = (rise if sign > 0 else fall).format(size)
    return f"For {first} against {second}, {change}.{more} {top['note']}".strip()
