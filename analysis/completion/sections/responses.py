"""What the other ways of answering add to a setting: a tangent, a precision or a whole curve."""

from collections.abc import Iterator
from functools import partial

import pandas as pd

from amodal.analysis.completion import factor_plots, inference, nearness, overlays, tangents
from amodal.analysis.completion.drawings import Drawings
from amodal.analysis.completion.levels import cell
from amodal.analysis.completion.localisation import FEWEST_TRIALS
from amodal.analysis.completion.measures import HUMAN
from amodal.analysis.completion.plots import NAMES
from amodal.analysis.completion.results import Results
from amodal.analysis.completion.sections import factors
from amodal.analysis.completion.sections.measures import test_tables
from amodal.analysis.completion.summary import summary as summarise
from amodal.analysis.report.page import Block, Plot, Section, Table
from amodal.analysis.report.words import counted, number

NEAREST = (
    "“excess” is a model's distance less the nearest one's, with its Bonferroni-adjusted p. The "
    "models are not fitted here, so even an observer who never looks is nearest to one of them."
)


def section(study: Results) -> Section | None:
    build = {"tangent": _tangents, "choice": _localisation, "draw": _drawings}
    return build[method](study) if (method := study.modelled.method) in build else None


def _tangents(study: Results) -> Section:
    summary, tests = study.tangents(), tangents.tests(study.trials)
    nearest = tangents.nearest(study.trials, study.predictions)
    axes = {measure: f"{NAMES[measure]} of the tangent (°)" for measure in ("bias", "sd", "mae")}
    blocks: list[Block] = [
        "A tangent's error is its angle less the true contour's at the probe line, in degrees "
        "counter-clockwise, from −90 to 90. Guessing gives an MAE of 45°.",
        Plot(
            "tangents",
            "The tangents that were set, and the models' curves.",
            overlays.overlay(study.trials, study.modelled),
        ),
        *factors.figures(summary[summary["system"] == HUMAN], "tangent", axes),
        Table(
            "tangent-summary", "The four measures of the tangent, with standard errors.", summary
        ),
        Table(
            "tangent-models",
            f"The mean angle between people's tangents and each model's. {NEAREST}",
            nearest,
        ),
    ]
    for measure, tables in tests.items():
        blocks += test_tables(
            tables, f"tangent-{measure}", f"The tangent's {NAMES[measure]}, in degrees"
        )
    told = [(tests["mae"], "tangents miss by {}° more", "tangents miss by {}° less")]
    found = factors.conclusions(factors.factors_of(study.trials), told, "the tangents' MAE")
    near = () if study.uninformative else nearness.conclusion(nearest, "the tangents", "degrees", 1)
    return Section("Tangents", blocks, [*near, *found])


def psychometric(study: Results, settings: pd.DataFrame) -> Iterator[Block]:
    keys = ["participant", "stimulus"]
    choices = study.cohort.trials.merge(settings[[*keys, "response_deg", "precision"]], on=keys)
    apart = (choices["dot_deg"] - choices["response_deg"]) / choices["shape_unit_deg"]
    yield (
        "For each participant and stimulus, the share of “outside” is fitted by a cumulative "
        "normal of the dot's offset. Its mean is the location, which counts as the setting "
        "everywhere in this report. Its SD is the precision, in shape units, so less is sharper."
    )
    caption = "All answers together, each measured from its own fit. Larger marks hold more."
    if len(choices := choices.assign(apart=apart / choices["precision"]).dropna(subset="apart")):
        yield Plot("psychometric", caption, partial(factor_plots.psychometric, choices))
    columns = [
        "participant",
        *cell(settings),
        "stimulus",
        "choices",
        "response_deg",
        "precision",
        "at_limit",
    ]
    yield Table("locations", "Each location and precision.", settings[columns], folded=True)


def _localisation(study: Results) -> Section:
    trials = study.trials.dropna(subset="precision")
    if trials.empty:
        said = "No precision can be told, since the answers to each stimulus never changed."
        return Section("Dot localisation", [*psychometric(study, study.trials)], [said])
    table = summarise(trials.assign(error=trials["precision"]), inference.NO_MODELS)
    table = table[[*cell(trials), "bias", "bias_se", "n"]].rename(
        columns=lambda c: c.replace("bias", "precision")
    )
    tests = inference.factor_tables(trials, "precision")
    blocks: list[Block] = [
        *psychometric(study, study.trials),
        *factors.figures(table, "precision", {"precision": "Precision (SD, shape units)"}),
        Table("precision", "The mean precision, with its standard error.", table),
        *test_tables(tests, "precision", "Precision", folded=False),
    ]
    told = [
        (
            tests,
            "the precision's SD is {} shape units larger",
            "the precision's SD is {} shape units smaller",
        )
    ]
    found = [
        f"Dots were told from the contour with an SD of {number(trials['precision'].median(), 2)} "
        "shape units (the median over participants and stimuli).",
        *factors.conclusions(factors.factors_of(trials), told, "the precision"),
    ]
    begun = study.cohort.trials.groupby(["participant", "stimulus"]).ngroups
    few = begun - len(study.every_setting)
    cautions = [
        f"Left out, with under {FEWEST_TRIALS} answers: {counted(few, 'staircase pair')}."
    ] * bool(few)
    return Section("Dot localisation", blocks, found, cautions)


def drawn(drawings: Drawings, stem: str) -> list[Block]:
    figure = overlays.overlay(drawings.trials, drawings.modelled, drawings)
    means = drawings.mean_table()
    return [
        "Each curve is taken at equal steps along its length. The mean curve averages "
        "corresponding points, and the distance between two curves is the mean distance between "
        "those, in shape units. Where a drawing crosses the probe line counts as its setting.",
        Plot(f"{stem}s", "The drawings, their mean and the models' curves.", figure),
        Table(
            f"{stem}-distances",
            "The mean distance of a drawing from each curve.",
            drawings.summary(),
        ),
        Table(f"{stem}-models", f"The same over all stimuli. {NEAREST}", drawings.nearest()),
        Table(f"{stem}-means", "The mean curves, in degrees:", means, means.head(0)),
    ]


def _drawings(study: Results) -> Section:
    drawings = study.drawn
    near = nearness.conclusion(drawings.nearest(), "the drawings", "shape units", 2)
    return Section(
        "Drawings", drawn(drawings, "drawing"), [] if study.uninformative else list(near)
    )
