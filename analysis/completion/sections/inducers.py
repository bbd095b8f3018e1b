"""Settings between inducers, against the models' curves."""

from collections.abc import Iterator
from functools import partial

from amodal.analysis.completion import factor_plots, nearness, overlays, tangents
from amodal.analysis.completion.drawings import Drawings
from amodal.analysis.completion.measures import ALPHA
from amodal.analysis.completion.results import Results
from amodal.analysis.completion.sections import factors, responses
from amodal.analysis.completion.sections.measures import test_tables
from amodal.analysis.report.page import Block, Plot, Section, Table
from amodal.analysis.report.words import listed
from amodal.conditions.completion.condition import GEOMETRY

# Each measure's axis, and its words for a rise and a fall.
_MEASURES = {
    "response_deg": ("Offset (°)", "settings lie {}° more outward", "settings lie {}° more inward"),
    "tangent_deg": (
        "Tangent (°)",
        "tangents turn {}° more counter-clockwise",
        "tangents turn {}° more clockwise",
    ),
    "precision": (
        "Precision (SD)",
        "the precision's SD is {} larger",
        "the precision's SD is {} smaller",
    ),
}


def section(study: Results) -> Section | None:
    induced = study.induced
    if (trials := induced.trials).empty:
        return None
    summary, names, method = study.inducers(), factors.factors_of(trials), induced.modelled.method
    blocks: list[Block] = [
        "Inducers have no true contour, so there are no errors: the settings stand beside the "
        "curves of the models that join two ends. Offsets and tangents are in degrees, and a shape "
        "unit is half the separation. The pairs were built and not sampled, so only participants "
        "are random in the tests."
    ]
    if method == "draw":
        blocks += responses.drawn(Drawings(trials, induced.modelled), "inducer-drawing")
    else:
        caption = "The settings between the inducers, and the models' curves."
        blocks.append(Plot("inducers", caption, overlays.overlay(trials, induced.modelled)))
    if method == "choice" and study.trials.empty:
        blocks += responses.psychometric(study, trials)
    tests = {measure: induced.tests(measure) for measure in induced.measures}
    for measure in induced.measures if names else ():
        along = max(names, key=lambda name: (name in GEOMETRY, trials[name].nunique()))
        figure = partial(
            factor_plots.systems_by_factor,
            summary,
            along,
            measure,
            _MEASURES[measure][0],
            study.cohort.system,
        )
        caption = (
            f"{_MEASURES[measure][0]} against {along}, with standard errors over participants."
        )
        blocks.append(Plot(f"inducers-{measure}", caption, figure))
    caption = "Each system on each stimulus. People's SD is that of one participant's repeats."
    alone = study.trials.empty
    blocks.append(
        Table(
            "summary" if alone else "inducers", caption, summary, folder="" if alone else "tables"
        )
    )
    if induced.comparable:
        caption = (
            "The mean distance of a setting from each model's, in degrees, once each participant's "
            f"own bias is taken out; then that bias and the SD around it. {responses.NEAREST}"
        )
        blocks.append(Table("inducer-models", caption, induced.nearest()))
        caption = (
            "The elastica's λ that fits each participant best, with the RMS miss that remains."
        )
        blocks.append(Table("inducer-lambda", caption, induced.fitted_lambda(), folded=True))
    if method == "tangent":
        nearest = tangents.nearest(trials, induced.modelled.fitted.table, sampled=False)
        blocks.append(
            Table(
                "inducer-tangent-models",
                "The mean angle between people's tangents and each model's.",
                nearest,
            )
        )
    for measure, tables in tests.items():
        blocks += test_tables(tables, f"inducers-{measure}", _MEASURES[measure][0])
    told = [(tests[measure], *_MEASURES[measure][1:]) for measure in tests]
    found = [
        *_nearest(study, tests["response_deg"]),
        *factors.conclusions(names, told, "the settings between inducers"),
    ]
    ran = [model.name for model in induced.modelled.run]
    if left := [model.name for model in study.models if model.name not in ran]:
        blocks.append(f"Not run, since they need a closed contour: {listed(left)}.")
    return Section(
        "Inducers",
        blocks,
        found,
        [note for note in induced.modelled.fitted.notes if " failed on " in note],
    )


def _nearest(study: Results, tests: factors.Tables) -> Iterator[str]:
    if not study.induced.comparable:
        yield "There are too few pairs of inducers to compare the models. That takes three."
        return
    effects = (
        tests["effects"][tests["effects"]["term"].isin(GEOMETRY)] if "effects" in tests else None
    )
    if effects is None or not (effects["p"] * len(effects) < ALPHA).any():
        yield "The settings were not shown to follow the inducers, so no curve is named as nearest."
    else:
        induced = study.induced
        yield from nearness.conclusion(
            induced.nearest(), "the settings between inducers", "degrees", 2
        )
        low, middle, high = induced.fitted_lambda()["lam"].quantile([0.25, 0.5, 0.75])
        yield (
            f"The elastica that suits a participant best has λ = {middle:.3g} in the median "
            f"(quartiles {low:.3g} and {high:.3g})."
        )
