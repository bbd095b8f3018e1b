"""The methods section's account of the stimuli and the procedure."""

from collections import Counter
from collections.abc import Iterator
from pathlib import PureWindowsPath
from typing import Any

import pandas as pd

from amodal.analysis.cohort import Cohort
from amodal.analysis.completion import levels
from amodal.analysis.completion.localisation import LAPSE
from amodal.analysis.completion.results import Results
from amodal.analysis.report.words import counted, either, listed
from amodal.conditions.completion.design import RANGE_FACTOR
from amodal.conditions.fields import UNLIMITED
from amodal.experiment.completion.scenes import GABOR_STEP
from amodal.experiment.info import IMPORTED

_CENTRES = {"shape": "whole shape", "visible": "visible dots", "probe_line": "probe line"}
_SETS = {
    "natural": "animal outlines",
    "synthetic": "maximum-entropy contours with the turning angles of the animal outlines",
}
_ORDERS = {
    "blocked": "in one block a condition, in an order shuffled for each participant",
    "interleaved": "with conditions interleaved, in an order shuffled for each participant",
    "latin": "in one block a condition, with the blocks' order counterbalanced by a "
    "Williams square and the trials shuffled",
    "listed": "in one fixed order of conditions",
}


def _all(config: Any, key: str) -> list[Any]:
    """The levels that a factor has anywhere in the study."""
    found = dict.fromkeys(own[key] for c in config.conditions for own in c.crossed)
    return sorted(
        (level for level in found if level is not None),
        key=lambda level: levels.rank(levels.text(level)),
    )


def imported(study: Results) -> Iterator[str]:
    planned, records = (
        study.modelled.planned,
        [s.info.plan[IMPORTED] for s in study.cohort.sessions],
    )
    yield (
        "The trials were run by another program, and imported from "
        f"{either(r['table'] for r in records)} with the shapes of "
        f"{either(name for r in records for name in r['shapes'])}. There were "
        f"{counted(len(planned), 'stimulus', 'stimuli')}, with gaps of "
        f"{listed(f'{gap:g}' for gap in sorted(set(planned['gap_percent'])))}% of the contour. An "
        "answer was an offset on the probe line, at a right angle to the gap's chord. Lengths that "
        "this report gives in degrees are in the shape file's unit. Describe the display and the "
        "procedure here."
    )
    yield from dict.fromkeys(note for record in records for note in record["notes"])


def cautions(study: Results) -> Iterator[str]:
    if IMPORTED in study.modelled.plan:
        records = (session.info.plan[IMPORTED] for session in study.cohort.sessions)
        yield from dict.fromkeys(note for record in records for note in record["notes"])
    elif chosen := dict.fromkeys(
        c.chosen_for for c in study.cohort.config.conditions if c.chosen_for
    ):
        yield (
            f"The stimuli were chosen to set these models apart: {listed(chosen)}. They are no "
            "random sample of gaps. That biases the bias, SD, MAE and MAD, their tests, the "
            "correlations, the sizes of the shares explained and the comparison with the thesis: "
            "those hold for such stimuli only. It does not bias which of these models describes "
            "people, or its fitted settings."
        )


def shown(study: Results) -> Iterator[str]:
    config = study.cohort.config
    if study.modelled.rows:
        yield from _shapes(study)
    if study.induced.modelled.rows:
        second = (("angle_deg", "an angle of {}°"), ("curvature", "a curvature of {} per degree"))
        other = [
            form.format(either(own))
            for key, form in second
            if (own := _all(config, f"second_{key}"))
        ]
        yield (
            f"Pairs of inducers, {either(_all(config, 'length_deg'))}° long, ended "
            f"{either(_all(config, 'separation_deg'))}° apart. They met the chord at "
            f"{either(_all(config, 'angle_deg'))}°, with a curvature of "
            f"{either(_all(config, 'curvature'))} per degree"
            + (f"; where the second differed, it had {listed(other)}." if other else ".")
        )
    yield from _display(config)
    if factors := study.cohort.sessions[0].info.plan.get("factors"):
        between = config.procedure.between
        named = (
            (
                f"{name} ({', '.join(map(levels.text, _all(config, name)))}; "
                f"{'between' if name in between else 'within'} participants)"
            )
            for name in factors
        )
        yield (
            f"The factors were {listed(named, most=100)}. Levels of one condition shared their "
            "shapes and gaps."
        )
    if between := list(config.procedure.between):
        sizes = Counter(
            study.cohort.trials.dropna(subset=between).groupby(between)["participant"].nunique()
        )
        yield (
            "Each participant was assigned at random among the emptiest groups, which had "
            f"{either(sorted(sizes))} each."
        )


def _shapes(study: Results) -> Iterator[str]:
    config, planned = study.cohort.config, study.modelled.planned
    look, conditions = config.stimulus, [c for c in config.conditions if not c.inducers]
    sets = {
        c.label: _SETS.get(c.shapes, f"from {PureWindowsPath(c.shapes).name}") for c in conditions
    }
    hidden = {row.gap_percent: study.stimuli[row.stimulus].n_hidden for row in planned.itertuples()}
    gaps, chosen = sorted(hidden), either("random" if c.drawn else "chosen" for c in conditions)
    yield (
        f"The shapes were {listed(f'{label} ({source})' for label, source in sets.items())}. Each "
        f"was a closed contour of {look.dots} evenly spaced dots"
        + f", {look.dot_arcmin:g} arcmin across"
        * ("dots" in _all(config, "style"))
        + f", the farthest{' visible one' * (look.size_of == 'visible')} {look.radius_deg:g}° "
        f"from {'their' if look.size_of == 'visible' else 'the'} centroid, placed with the "
        f"{_CENTRES[look.centre]} at the centre of the screen"
        + f" and jittered by up to {look.jitter_deg:g}°"
        * (look.jitter_deg > 0)
        + f". A {chosen} run of {either(hidden[gap] for gap in gaps)} dots was removed, leaving a "
        f"gap of {either(gaps)}% of the contour."
    )
    sizes, shapes = (
        planned.groupby(levels.cell(planned)).size(),
        len(planned.groupby(["shape_class", "shape"])),
    )
    who = "The groups together had" if config.procedure.between else "All participants had the same"
    yield (
        f"{who} {counted(len(planned), 'stimulus', 'stimuli')} ({counted(len(sizes), 'condition')} "
        f"of {either(sizes)} trials; {counted(shapes, 'shape')}; seed {config.seed})."
    )


def _display(config: Any) -> Iterator[str]:
    look, styles, occluders = config.stimulus, _all(config, "style"), _all(config, "occluder")
    drawn = {
        "dots": "as dots",
        "line": f"as a line {look.line_arcmin:g} arcmin wide",
        "filled": "as a filled figure",
        "gabors": f"as odd-symmetric Gabor patches (wavelength {look.gabor_arcmin:g} arcmin, "
        f"SD half of that, {GABOR_STEP} wavelengths apart, contrast {config.gabor_contrast:.2f}), "
        f"turned from the contour by ±{either(_all(config, 'orientation_jitter_deg'))}°",
        "fragments": f"as corners of two lines, {look.fragment_arcmin:g} arcmin long and "
        f"{look.line_arcmin:g} wide, at the gap's ends and where the contour bent most, each "
        f"turned about its vertex by ±{either(_all(config, 'orientation_jitter_deg'))}° and moved "
        f"in a random direction by {either(_all(config, 'position_jitter_deg'))}°",
    }
    if styles != ["dots"]:
        yield f"The contour was drawn {listed((drawn[style] for style in styles), last='or')}."
    if "opaque" in occluders:
        yield (
            "An opaque occluder was a disc whose rim passed through both ends of the gap. It was "
            "placed from the visible part alone."
        )
    if "illusory" in occluders:
        yield (
            "An illusory figure had the background's colour, and showed only over dark discs of "
            f"radius {look.patch_deg:g}° along its visible part."
        )
    if occluders != ["none"] and any(c.drawn for c in config.conditions):
        yield "Only gaps that the occluder hid wholly, while it left the rest in view, were used."
    if any(_all(config, "mirrored")):
        yield "A mirrored stimulus was flipped from left to right."
    if any(turns := _all(config, "rotation_deg")):
        yield f"Stimuli were turned by {either(turns)}° about the screen's centre."


def procedure(cohort: Cohort) -> Iterator[str]:
    configs: list[Any] = [session.config for session in cohort.sessions]
    config, trials = configs[0], cohort.trials
    yield from _response(configs)
    if limited := [duration for duration in _all(config, "duration_s") if duration != UNLIMITED]:
        intended = pd.to_numeric(trials.get("duration_s", limited[0]), errors="coerce")
        miss_ms = 1000 * (trials["shown_s"] - intended).abs().dropna()
        masked = _all(config, "mask")
        yield (
            f"Limited viewing lasted {either(limited)} s, in whole frames"
            + (
                f" (the achieved time was within {miss_ms.quantile(0.99):.0f} ms of that on 99% "
                "of trials)"
            )
            * bool(len(miss_ms))
            + (
                f", and was {'' if all(masked) else 'in some conditions '}followed by a random "
                f"pattern mask for {config.stimulus.mask_s:g} s"
            )
            * any(masked)
            + "."
        )
    if "repeat" in trials:
        yield (
            f"A stimulus was shown up to {trials['repeat'].max():g} times, and repeats were "
            "averaged for the tests."
        )
    if scales := [c.response.confidence for c in configs if c.response.confidence]:
        yield f"Each answer was rated for confidence, from 1 to {either(scales)}."
    fed = (
        "Only practice trials showed the true contour afterwards, and there was"
        if any(c.response.feedback for c in configs)
        else "There was no feedback and"
    )
    yield (
        f"{fed} no time limit{' on the answer' * bool(limited)}. After "
        f"{either(c.procedure.practice_trials for c in configs)} practice trials, the trials came "
        f"{either(_ORDERS[c.procedure.order] for c in configs)}. "
        f"The median response took {trials['rt_s'].median():.1f} s."
    )


def _response(configs: list[Any]) -> Iterator[str]:
    config, response = configs[0], configs[0].response
    arrows = all(
        getattr(c.input, way) == (way,) for c in configs for way in ("up", "down", "left", "right")
    )
    keys = ("the arrow keys" if arrows else "keys or buttons") + " or the mouse" * any(
        c.response.mouse for c in configs
    )
    line = "the undrawn perpendicular bisector of the gap's chord"
    if (places := _all(config, "probe_at")) != [0.5]:
        line = (
            f"an undrawn line at a right angle to the gap's chord, {either(places)} of the way "
            "along it"
        )
    ranges = either(
        f"±{c.range_deg:g}°"
        if c.range_deg
        else f"±{RANGE_FACTOR:g} times "
        + ("half the inducers' separation" if c.inducers else "the condition's largest true offset")
        for c in config.conditions
    )
    if response.method == "draw":
        yield (
            "Participants drew the missing contour with a mouse or pen, and could undo strokes. "
            f"The setting was where the drawing crossed {line}."
        )
    elif response.method == "choice":
        yield (
            f"A dot flashed for {response.flash_s:g} s on {line}, and participants judged it "
            "inside or outside the missing contour (Guttman & Kellman, 2004). Each stimulus had "
            "two interleaved 2-down 1-up staircases, of "
            f"{either(c.response.staircase_trials for c in configs)} trials together, within "
            f"{ranges}. A cumulative normal with a lapse rate of {LAPSE:g} gave its location, "
            "which served as the setting, and its precision."
        )
    else:
        probe = "a probe"
        if response.method == "tangent":
            probe = f"a line {config.stimulus.tangent_arcmin:g} arcmin long"
        starts = either(
            "at random" if c.start_deg is None else f"at {c.start_deg:g}°"
            for c in config.conditions
        )
        yield (
            f"Participants moved {probe} along {line}, with {keys}, to where the missing contour "
            f"would cross it. The probe started {starts} within {ranges}."
        )
        if response.method == "tangent":
            yield (
                "They also turned it, from a random angle, to the contour's tangent (Singh & "
                "Fulvio, 2005)."
            )
