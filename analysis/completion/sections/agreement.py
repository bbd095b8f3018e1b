"""The models' errors beside people's, as the thesis compares them."""

from functools import partial

import pandas as pd

from amodal.analysis.completion import comparisons, measures, plots
from amodal.analysis.completion.levels import cell
from amodal.analysis.completion.measures import CONDITION
from amodal.analysis.completion.results import Results
from amodal.analysis.report.page import Block, Heading, Plot, Section, Table
from amodal.analysis.report.words import interval


def section(study: Results) -> Section:
    predictions = study.modelled.with_reference
    correlations, differences = study.correlations(), study.model_differences()
    overall = correlations[correlations["gap_percent"].isna()].set_index("model")
    rows = measures.values(study.trials, predictions)
    mad = rows.groupby("system")["mad"].mean()
    ranking = overall.loc[:, "r":].assign(
        mad=mad,
        partial_r=comparisons.partial_correlations(study.trials, predictions),
        stimuli=rows.groupby("system")["mad"].count(),
    )
    ranking = ranking.sort_values("mad", kind="stable").reset_index()
    shown = ranking[["model", "stimuli", "mad"]].join(_intervals(ranking))
    blocks: list[Block] = [
        "These measures describe; they do not say which model people follow. The models are as "
        "trained on true contours, and any two errors correlate because both hold the true offset. "
        "Even an observer who never looks is close to some model here.",
        "Correlations are of signed errors on single trials, centred within participant and "
        "condition. The ceiling is the correlation that a perfect model of what people share would "
        "reach, given how much they differ; it needs two participants. Brackets are 95% bootstrap "
        "intervals over participants and shapes; a study of only a few shapes has none.",
        Table(
            "model-ranking",
            "The models, closest to people first, over all conditions. A person's error and a "
            "model's both contain the true offset, which alone makes them correlate; the partial r "
            "holds it fixed (and is undefined for a straight line).",
            ranking,
            shown.assign(partial_r=ranking["partial_r"]),
        ),
        Plot(
            "correlations",
            "Each model's correlation with single settings, with 95% intervals.",
            partial(plots.correlations, correlations),
        ),
        Table(
            "correlations",
            "Correlations in each condition.",
            correlations,
            correlations[["model", *cell(correlations)]].join(_intervals(correlations)),
            folded=True,
        ),
    ]
    if len(differences):
        caption = (
            "Models against each other (first − second), on the stimuli that both answered. "
            "Intervals and p are Bonferroni-adjusted over the pairs."
        )
        blocks.append(Table("model-differences", caption, differences))
    blocks.append(Heading("Stimulus by stimulus"))
    errors = study.predictions[["stimulus", "model", "error"]]
    for (shape_class, gap), trials in study.trials.groupby(CONDITION):
        name = plots.condition_name(shape_class, gap)
        caption = (
            f"People's errors against each model's: {name}. Grey dots are single trials, coloured "
            "marks the mean on a stimulus. On the line, model and people agree."
        )
        figure = partial(plots.scatter, trials, errors, name, study.cohort.system)
        blocks.append(Plot(f"scatter-{shape_class}-{gap:g}", caption, figure))
    return Section("Errors of models and people", blocks)


def _intervals(table: pd.DataFrame) -> pd.DataFrame:
    names = {"r": "r", "ceiling": "noise ceiling", "share": "share of the ceiling"}
    return pd.DataFrame(
        {
            label: [
                interval(value, low, high, 2)
                for value, low, high in table[[key, f"{key}_low", f"{key}_high"]].to_numpy()
            ]
            for key, label in names.items()
        }
    )
