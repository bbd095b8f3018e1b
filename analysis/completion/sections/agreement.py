"""Which model describes people: over the cohort, and for each participant."""

import pandas as pd

from amodal.analysis.completion import comparisons, measures, plots
from amodal.analysis.completion.measures import CONDITION, HUMAN
from amodal.analysis.completion.results import Results
from amodal.analysis.report.page import Block, Heading, Plot, Section, Table
from amodal.analysis.report.words import counted, interval, listed, number


def cohort_section(study: Results) -> Section:
    correlations, differences = study.correlations(), study.model_differences()
    overall = correlations[correlations["gap_percent"].isna()].set_index("model")
    rows = measures.values(study.trials, study.predictions)
    mad = rows.groupby("system")["mad"].mean()
    ranking = overall.drop(columns=CONDITION).assign(
        mad=mad,
        partial_r=comparisons.partial_correlations(study.trials, study.predictions),
        stimuli=rows.groupby("system")["mad"].count(),
    )
    ranking = ranking.sort_values("mad", kind="stable").reset_index()
    shown = ranking[["model", "stimuli", "mad"]].join(_intervals(ranking))
    blocks: list[Block] = [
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
            plots.correlations(correlations),
        ),
        Table(
            "correlations",
            "Correlations in each condition.",
            correlations,
            correlations[["model", *CONDITION]].join(_intervals(correlations)),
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
    for (shape_class, gap), trials in study.trials.groupby(CONDITION):
        name = plots.condition_name(shape_class, gap)
        caption = (
            f"People's errors against each model's: {name}. Grey dots are single trials, coloured "
            "marks the mean on a stimulus. On the line, model and people agree."
        )
        figure = plots.scatter(trials, study.predictions, name, study.cohort.system)
        blocks.append(Plot(f"scatter-{shape_class}-{gap:g}", caption, figure))
    conclusions = _conclusions(ranking, differences, mad[HUMAN], study.cohort.who)
    return Section("Models against people", blocks, conclusions)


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


def _conclusions(
    ranking: pd.DataFrame, differences: pd.DataFrame, ceiling: float, who: str
) -> list[str]:
    # Failing on the hard stimuli would lower a model's mean, so pairs decide on shared stimuli.
    pairs = differences[differences["measure"] == "mad"]
    swapped = pairs.assign(
        first=pairs["second"], second=pairs["first"], difference=-pairs["difference"]
    )
    pairs = pd.concat([pairs, swapped])
    ranking = ranking[ranking["stimuli"] >= max(ranking["stimuli"].max() / 2, 1)]
    if ranking.empty:
        return []
    losses = (pairs["difference"] > 0).groupby(pairs["first"]).sum()
    best = ranking.loc[
        losses.reindex(ranking["model"], fill_value=0).set_axis(ranking.index).idxmin()
    ]
    rivals = pairs[pairs["first"] == best["model"]].dropna(subset="difference")
    clear = (rivals["p_adjusted"] < 0.05) & (rivals["difference"] < 0)
    text = f"The {best['model']} model"
    text += f" is closest to {who}: it lies" if len(rivals) else " lies"
    text += f" {number(best['mad'])} shape units from the mean setting"
    if pd.notna(ceiling):
        text += f", where a single participant lies {number(ceiling)} from the others' mean"
    text += "."
    if clear.any():
        text += f" It is reliably closer than {listed(rivals['second'][clear])}."
    if len(rivals) and rivals["se"].isna().all():
        text += " There are too few stimuli to test the difference."
    elif not clear.all():
        text += f" These data do not set it apart from {listed(rivals['second'][~clear])}."
    sentences = [text]
    if ranking["r"].notna().any():
        top = ranking.loc[ranking["r"].idxmax()]
        most = " most" * (len(ranking) > 1)
        r = interval(top["r"], top["r_low"], top["r_high"], 2)
        share = "" if pd.isna(top["share"]) else f", {top['share']:.0%} of the noise ceiling"
        sentences.append(
            f"Trial by trial, {top['model']} correlates with them{most}: r = {r}{share}."
        )
    return sentences


def participant_section(study: Results) -> Section:
    fits = study.participant_fits()
    if fits.empty:
        return Section("Each participant's model", ["Nobody has the three trials that this needs."])
    best = comparisons.best_models(fits)
    counts = [f"{model} for {count}" for model, count in best["model"].value_counts().items()]
    conclusion = (
        f"The best-fitting model is {listed(counts)} of {counted(len(best), 'participant')}; "
        f"for {best['clear'].sum()} of them it fits reliably better than every other."
    )
    blocks: list[Block] = [
        "A participant's offset from a model is their mean setting less the model's (outward is "
        "positive). Their distance is the mean absolute distance left once that offset is removed, "
        "so a constant bias does not decide the match. Both are in shape units.",
        Plot(
            "participants",
            "Each participant's distance from each model. The lowest mark is their best model.",
            plots.participant_fits(fits, study.model_names),
        ),
        Table(
            "best-models",
            "Each participant's best model. p is the largest of its paired tests against the other "
            "models, Bonferroni-adjusted.",
            best,
        ),
        Table("participant-fits", "Every participant against every model.", fits, folded=True),
    ]
    return Section("Each participant's model", blocks, [conclusion] * (len(study.model_names) > 1))
