"""A methods section, filled in from the sessions' own records."""

from collections.abc import Iterator

from amodal.analysis.cohort import Cohort
from amodal.analysis.completion import inference
from amodal.analysis.completion.comparisons import RESAMPLES
from amodal.analysis.completion.levels import LEVELS
from amodal.analysis.completion.measures import ALPHA
from amodal.analysis.completion.results import Results
from amodal.analysis.completion.sections.design import cautions, imported, procedure, shown
from amodal.analysis.completion.settings import FOLDS
from amodal.analysis.report.page import Section
from amodal.analysis.report.sittings import display, participants, software
from amodal.analysis.report.words import counted, either, listed
from amodal.experiment.info import IMPORTED
from amodal.models.pursuit.outset import COUNT
from amodal.models.registry import Model

_MODELS = {
    "linear": "the chord",
    "elastica": "the curve, tangent at both ends, that minimises ∫(κ² + λ) ds with the chord as "
    "the unit of length",
    "shapelet": "an ellipse plus {count} shapelets fitted greedily to the visible dots",
    "formlet": "an ellipse deformed by {count} formlets fitted greedily to the visible dots",
    "euler": "the Euler spiral through both ends and their tangents",
    "symmetry": "a reflection in the visible contour's best mirror axis",
    "parts": "the continuation of the superellipses and rectangles that the visible dots support",
    "exemplar": "training shapes fitted to the visible dots and weighted by likelihood",
    "learned": "a learner trained on shapes, given the whole visible contour",
    "learned-local": "the same learner, given only the dots next to the gap",
    "constant": "an outward offset by a fixed share of the contour's length, trained on shapes",
}


def section(study: Results) -> Section:
    cohort = study.cohort
    parts = [_people(cohort), display(cohort), shown(study), procedure(cohort)]
    if IMPORTED in study.modelled.plan:
        parts[1:] = [imported(study)]
    if len(study.trials):
        parts += [_models(study), _analysis(study)]
    if len(study.induced.trials):
        parts.append(_inducers(study))
    return Section(
        "Methods",
        [" ".join(part) for part in [*parts, software(cohort)]],
        cautions=list(cautions(study)),
    )


def _people(cohort: Cohort) -> Iterator[str]:
    yield from participants(cohort)
    yield f"{counted(len(cohort.trials), 'trial')} entered the analysis."
    if observers := [s.info.observer for s in cohort.sessions if s.info.observer]:
        yield (
            f"Simulated participants followed the {either(o['model'] for o in observers)} model, "
            f"with Gaussian noise of SD {either(o['noise'] for o in observers)} shape units and a "
            "constant bias of their own. No person gave those data."
        )
        if planted := dict.fromkeys(
            text for o in observers for key in ("settings", "effects") for text in o.get(key, ())
        ):
            yield f"They were given {listed(planted)}."


def _describe(model: Model) -> str:
    text = _MODELS.get(model.name, "") if model.built_in else "the analyst's own"
    settings = [
        f"{key} = {either([value])}"
        for key, value in model.settings.items()
        if f"{{{key}" not in text
    ]
    if model.settings.get("upright"):
        settings = [text for text in settings if not text.startswith("upright")]
        settings.append("trained on upright shapes, and told which way is up")
    about = "; ".join(
        filter(None, [text.format(count=model.settings.get("count", COUNT)), *settings])
    )
    return f"{model.name} ({about})" if about else model.name


def _models(study: Results) -> Iterator[str]:
    yield (
        "The models saw only the visible dots and the number of hidden ones, and predicted the "
        "point where their completion crosses the probe line (the median, if there were several). "
        f"They were: {listed(map(_describe, study.models), most=100)}."
    )
    chosen = study.fitted.lambda_curves.query("chosen")
    if len(chosen):
        values = (f"{r.lam:.3g} ({r.shape_class}, {r.gap_percent:g}%)" for r in chosen.itertuples())
        yield (
            f"λ minimised the mean absolute error on {either(chosen['shapes'].astype(int))} other "
            f"shapes of each class, and was {listed(values, most=100)}."
        )


def _inducers(study: Results) -> Iterator[str]:
    yield (
        "Settings between inducers were compared with the curves of "
        f"{listed(map(_describe, study.induced.modelled.run), most=100)}. Effects on them were "
        "tested on each participant's means, with Greenhouse and Geisser's correction."
    )


def _analysis(study: Results) -> Iterator[str]:
    yield (
        "Error was the setting less the true offset, positive outward, divided by the mean "
        "distance of the shape's dots from their centroid."
    )
    yield inference.METHODS["crossed"]
    if LEVELS in study.trials:
        yield (
            "A factor's scores were differences between its levels within a shape and, unless it "
            "varied between groups, within a participant. All other effects were averaged "
            "over levels."
        )
    yield (
        "To ask which model described the participants, settings and predictions were freed, "
        "within participant and condition, of their mean, the probe's start, the shape's size and "
        "the place of the screen's centre on the probe line. Each model's settings and a gain were "
        f"fitted by least squares in {FOLDS}-fold cross-validation over shapes, with conditions "
        "weighted equally. The variance explained was divided by the covariance between "
        "participants. Its standard errors were clustered by shape and by participant, and claims "
        f"were tested at α = {ALPHA}, Bonferroni-adjusted over the models."
    )
    yield (
        f"Intervals of correlations and of differences between models came from {RESAMPLES:,} "
        "bootstrap resamples of participants and, within conditions, shapes."
    )
