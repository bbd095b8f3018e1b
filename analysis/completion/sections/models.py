"""Where the models fail, and how they were trained."""

from functools import partial

from amodal.analysis.completion import gallery, plots
from amodal.analysis.completion.results import Results
from amodal.analysis.report.page import Block, Heading, Plot, Section, Table
from amodal.analysis.report.words import listed
from amodal.experiment.info import IMPORTED


def section(study: Results) -> Section:
    fitted, worst = study.fitted, study.worst_stimuli()
    blocks: list[Block] = []
    for model in study.model_names:
        rows = worst[worst["model"] == model]
        if len(rows):
            own = set(rows["stimulus"])  # only these are sent to the core that draws
            stimuli = {name: study.stimuli[name] for name in own}
            drawn = {key: curve for key, curve in fitted.curves.items() if key[0] in own}
            trials, degrees = (
                study.trials[study.trials["stimulus"].isin(own)],
                IMPORTED not in study.modelled.plan,
            )
            figure = partial(
                gallery.gallery, rows, trials, stimuli, drawn, study.model_names, degrees
            )
            caption = f"Where {model} (the heavy line) misses the true contour most, by condition. "
            caption += "Each model's mark is its prediction."
            blocks.append(Plot(f"worst-{model}", caption, figure))
    blocks.append(Table("worst-stimuli", "The stimuli shown above.", worst, folded=True))

    failures = study.predictions.loc[study.predictions["error"].isna()]
    cautions = [
        f"{model} gave no prediction for {len(rows)} of {len(study.stimuli)} stimuli "
        f"({listed(rows['stimulus'], 5)}), which are left out of its measures and comparisons."
        for model, rows in failures.groupby("model", sort=False)
    ]
    if cautions:
        table = failures[["model", "stimulus", "failure"]]
        blocks += [Heading("Failed predictions"), Table("failures", "Each with its reason.", table)]

    curves = fitted.lambda_curves
    cautions += [note for note in fitted.notes if " failed on " not in note]
    if len(fitted.training):
        blocks.append(Heading("Training"))
    if len(curves):
        caption = "The elastica's error on the training shapes as λ, the cost of length, varies."
        chosen = curves[curves["chosen"]].drop(columns="chosen")
        blocks += [
            Plot("lambda", caption, partial(plots.lambda_curves, curves)),
            Table("lambda", "The chosen λ; the file has the whole curves.", curves, chosen),
        ]
    rest = fitted.training.query("model != 'elastica'").dropna(axis=1, how="all")
    if len(rest):
        blocks.append(Table("training", "The other models' training.", rest, folded=True))
    caption = "Every prediction, as amodal predict writes them:"
    blocks.append(Table("predictions", caption, study.predictions, study.predictions.head(0)))
    return Section("Where the models fail", blocks, cautions=cautions)
