"""A methods section, filled in from the sessions' own records."""

from collections.abc import Iterator
from importlib.metadata import version
from pathlib import PureWindowsPath
from typing import Any

from amodal.analysis.cohort import Cohort
from amodal.analysis.completion import inference
from amodal.analysis.completion.comparisons import RESAMPLES
from amodal.analysis.completion.measures import ALPHA, CONDITION
from amodal.analysis.completion.results import Results
from amodal.analysis.completion.settings import FOLDS
from amodal.analysis.report.page import Section
from amodal.analysis.report.sittings import display, participants
from amodal.analysis.report.words import counted, either, listed
from amodal.conditions.completion.design import RANGE_FACTOR
from amodal.models.cache import model_version
from amodal.models.pursuit.outset import COUNT
from amodal.models.registry import Model

_CENTRES = {"shape": "whole shape", "visible": "visible dots", "probe_line": "probe line"}
_SETS = {
    "natural": "animal outlines",
    "synthetic": "maximum-entropy contours with the turning angles of the animal outlines",
}
_MODELS = {
    "linear": "the chord",
    "elastica": "the curve, tangent at both ends, that minimises ∫(κ² + λ) ds with the chord as "
    "the unit of length",
    "shapelet": "an ellipse plus {count} shapelets fitted greedily to the visible dots",
    "formlet": "an ellipse deformed by {count} formlets fitted greedily to the visible dots",
    "euler": "the Euler spiral through both ends and their tangents",
    "symmetry": "a reflection in the visible contour's best mirror axis",
    "exemplar": "training shapes fitted to the visible dots and weighted by likelihood",
    "learned": "a learner trained on shapes, given the whole visible contour",
    "learned-local": "the same learner, given only the dots next to the gap",
    "constant": "an outward offset by a fixed share of the contour's length, trained on shapes",
}


def section(study: Results) -> Section:
    cohort = study.cohort
    parts = [_people(cohort), display(cohort), _stimuli(study), _procedure(cohort)]
    return Section("Methods", [" ".join(part) for part in [*parts, _models(study), _analysis()]])


def _people(cohort: Cohort) -> Iterator[str]:
    yield from participants(cohort)
    yield f"{counted(len(cohort.trials), 'trial')} entered the analysis."
    if observers := [s.info.observer for s in cohort.sessions if s.info.observer]:
        yield (
            f"Simulated participants followed the {either(o['model'] for o in observers)} model, "
            f"with Gaussian noise of SD {either(o['noise'] for o in observers)} shape units and a "
            "constant bias of their own. No person gave those data."
        )


def _stimuli(study: Results) -> Iterator[str]:
    config = study.cohort.config
    look = config.stimulus
    sets = {
        c.label: _SETS.get(c.shapes, f"from {PureWindowsPath(c.shapes).name}")
        for c in config.conditions
    }
    planned = study.predictions.drop_duplicates("stimulus")
    hidden = {row.gap_percent: study.stimuli[row.stimulus].n_hidden for row in planned.itertuples()}
    gaps = sorted(hidden)
    yield (
        f"The shapes were {listed(f'{label} ({source})' for label, source in sets.items())}. Each "
        f"was a closed contour of {look.dots} evenly spaced dots, {look.dot_arcmin:g} arcmin "
        f"across, the farthest{' visible one' * (look.size_of == 'visible')} {look.radius_deg:g}° "
        f"from {'their' if look.size_of == 'visible' else 'the'} centroid, placed with the "
        f"{_CENTRES[look.centre]} at the centre of the screen"
        + f" and jittered by up to {look.jitter_deg:g}°"
        * (look.jitter_deg > 0)
        + f". A random run of {either(hidden[gap] for gap in gaps)} dots was removed, leaving a "
        f"gap of {either(gaps)}% of the contour."
    )
    sizes, shapes = (
        planned.groupby(CONDITION).size(),
        len(planned.groupby(["shape_class", "shape"])),
    )
    yield (
        f"All participants had the same {counted(len(planned), 'stimulus', 'stimuli')} "
        f"({counted(len(sizes), 'condition')} of {either(sizes)} trials; "
        f"{counted(shapes, 'shape')}; seed {config.seed})."
    )


def _procedure(cohort: Cohort) -> Iterator[str]:
    configs: list[Any] = [session.config for session in cohort.sessions]
    ways = ("up", "down", "left", "right")
    arrows = all(getattr(c.input, way) == (way,) for c in configs for way in ways)
    keys = "the arrow keys" if arrows else "keys or buttons"
    orders = {"blocked": "in one block a condition", "interleaved": "with conditions interleaved"}
    yield (
        "Participants moved a probe along the undrawn perpendicular bisector of the gap's chord, "
        f"with {keys}{' or the mouse' * any(c.response.mouse for c in configs)}, to where "
        "the missing contour would cross it. The probe started at random within "
        f"±{RANGE_FACTOR:g} times the condition's largest true offset. "
        "There was no feedback and no time limit. After "
        f"{either(c.procedure.practice_trials for c in configs)} practice trials, the trials came "
        f"{either(orders[c.procedure.order] for c in configs)}, in an order shuffled for each "
        f"participant. The median response took {cohort.trials['rt_s'].median():.1f} s."
    )


def _describe(model: Model) -> str:
    text = _MODELS.get(model.name, "") if model.built_in else "the analyst's own"
    settings = [
        f"{key} = {value}" for key, value in model.settings.items() if f"{{{key}" not in text
    ]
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
            "λ minimised the mean absolute error on "
            f"{either(chosen['shapes'].astype(int))} other shapes of each class, and was "
            f"{listed(values, most=100)}."
        )
    ran = [session.info.software for session in study.cohort.sessions]
    shown = [s.info.software["psychopy"] for s in study.cohort.sessions if s.info.displays]
    yield (
        f"Sessions ran in amodal {either(software['amodal'] for software in ran)}"
        f"{f' with PsychoPy {either(shown)}' if shown else ''}, and the analysis in amodal "
        f"{version('amodal')} (models {model_version()})."
    )


def _analysis() -> Iterator[str]:
    yield (
        "Error was the setting less the true offset, positive outward, divided by the mean "
        "distance of the shape's dots from their centroid."
    )
    yield inference.METHODS["crossed"]
    yield (
        "To ask which model described the participants, settings and predictions were freed, "
        "within participant and condition, of their mean, the probe's start, the shape's size and "
        "the place of the screen's centre on the probe line. Each model's settings and a gain "
        f"were fitted by least squares in {FOLDS}-fold cross-validation over shapes, "
        "with conditions weighted equally. The variance explained was divided by the "
        "covariance between participants. "
        " Its standard errors were clustered by shape and by participant, and claims "
        f"were tested at α = {ALPHA}, Bonferroni-adjusted over the models."
    )
    yield (
        f"Intervals of correlations and of differences between models came from {RESAMPLES:,} "
        "bootstrap resamples of participants and, within conditions, shapes."
    )
