"""The motion study's methods section, filled in from the sessions' own records."""

from collections.abc import Iterator
from importlib.metadata import version
from typing import Any

from amodal.analysis.motion.results import Results
from amodal.analysis.psychometric import LAPSE, REPLICATES
from amodal.analysis.report.page import Section
from amodal.analysis.report.sittings import display, participants
from amodal.analysis.report.words import counted, either, listed
from amodal.conditions.motion.config import MotionConfig
from amodal.models.motion.kalman import MEASUREMENT_RANGE, PROCESS_RANGE, STEP_S


def methods(results: Results) -> Section:
    cohort = results.cohort
    configs: dict[str, Any] = {s.info.name: s.config for s in cohort.sessions}
    parts = [_people(results), display(cohort), *map(_study, configs.values()), _analysis(results)]
    return Section("Methods", [" ".join(part) for part in parts])


def _people(results: Results) -> Iterator[str]:
    frames, sessions = results.frames, results.cohort.sessions
    yield from participants(results.cohort)
    if observers := [s.info.observer for s in sessions if s.info.observer]:
        yield (
            f"Simulated participants were {either(o['model'] for o in observers)} Kalman observers "
            "with noise levels of their own. No person gave those data."
        )
    used, shown, visual = (int(frames[name].sum()) for name in ("used", "shown", "visual_cue"))
    yield f"Of {counted(shown, 'trial')}, {shown - used:,} were left out for dropped frames."
    if visual:
        yield f"On {visual:,}, a change of the fixation dot's colour stood in for the tone."


def _study(config: MotionConfig) -> Iterator[str]:
    look, conditions = config.stimulus, config.conditions
    yield (
        f"In “{config.name}”, a target of radius {look.target_radius_deg:g}° moved from left to "
        f"right at {look.speed_deg_s:g}°/s."
    )
    if config.judgement == "extrapolation":
        own, arcs = config.extrapolation, [config.arc(c) for c in conditions]
        yield (
            f"For {own.duration_s:g} s it followed a concave-up arc of curvature "
            f"{either(a.curvature_per_deg for a in arcs)} per degree, which was level where it met "
            "the middle of the straight edge of a half-disk of radius "
            f"{own.occluder_radius_deg:g}°."
        )
        if any(arc.sampling.hidden for arc in arcs):
            yield f"Its sampling was {either(arc.sampling for arc in arcs)}."
        yield (
            "After a cue, participants judged whether it would "
            f"come out above or below a {own.tick_length_deg:g}° tick on the curved edge. A "
            f"one-up, one-down staircase moved the tick in steps of {_steps(own.steps_deg)}°."
        )
    else:
        bend = config.smoothness
        yield (
            f"In each of two intervals of {bend.duration_s:g} s it turned by {bend.turn_deg:g}° "
            "between two straight lines, round a corner blurred by a Gaussian. Its SD was "
            f"{either(c.standard_ms for c in conditions)} ms of travel in the standard and more in "
            f"the test. Each path was shifted by up to {bend.jitter_deg:g}°. After a cue, "
            "participants chose the smoother. A one-up, three-down staircase changed the "
            f"difference in steps of {_steps(bend.steps_log10)} log units."
        )
    yield (
        f"The display was turned at random by up to ±{look.rotation_deg:g}°. There "
        f"{'were' if len(conditions) > 1 else 'was'} "
        f"{counted(len(conditions), 'staircase', 'interleaved staircases')} of "
        f"{either(c.trials for c in conditions)} trials, after {config.procedure.practice_trials} "
        "for practice, with no feedback."
    )


def _steps(steps: tuple[float, ...]) -> str:
    return listed(f"{step:g}" for step in steps)


def _analysis(results: Results) -> Iterator[str]:
    yield (
        f"Cumulative normals were fitted with psignifit {version('psignifit')}, with the lapse "
        f"rate fixed at {LAPSE:.0%}. Thresholds are posterior means. Intervals come from "
        f"{REPLICATES:,} parametric bootstrap runs of the staircase."
    )
    if len(results.main):
        spans = [f"{100 * a:g} to {100 * b:g}%" for a, b in (MEASUREMENT_RANGE, PROCESS_RANGE)]
        yield (
            "Following Fulvio, Maloney and Schrater (2015), each participant was classed by the "
            "ratio of the likelihoods of their angles under a quadratic and a linear Kalman "
            f"filter, which measured velocity only, at {1 / STEP_S:g} Hz. Each angle was "
            "taken as normal about the filter's end point, with that end point's trial-to-trial "
            "variance plus the angle's squared standard error. The likelihoods were integrated "
            f"under a flat prior on the SDs of measurement noise ({spans[0]} of the speed) and "
            f"process noise ({spans[1]}). A participant was not classed if their answers were more "
            "likely under guessing than under a psychometric function."
        )
