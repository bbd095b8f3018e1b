"""Combinations of keys that make no sense together, each with its mend."""

from collections.abc import Iterator

from amodal.conditions.completion.condition import INDUCERS, JITTERS, PIECES, Condition
from amodal.conditions.completion.keys import CompletionKeys
from amodal.conditions.schema import MAX_TRIALS, Fault
from amodal.stimuli.gaps import MIN_VISIBLE, hidden_count
from amodal.stimuli.geometry import MIDDLE

MAX_DOTS = 3_000_000  # in all of a study's stimuli together
_APART = "Combinations that a list cannot cross go in conditions of their own"


def condition_faults(config: CompletionKeys) -> Iterator[Fault]:
    dots, trials, stimuli = config.stimulus.dots, 0, 0
    most, seen = min(MAX_TRIALS, MAX_DOTS // dots), set[tuple]()
    set_of: dict[str, str] = {}
    class_of: dict[str, str] = {}
    for i, c in enumerate(config.conditions):
        for key, text in (*_of_the_display(c), *_of_the_response(c, config)):
            yield ("conditions", i, key), text
        if (
            not c.inducers
            and not 1 <= (n_hidden := hidden_count(dots, c.percent)) <= dots - MIN_VISIBLE
        ):
            yield (
                ("conditions", i, "gap_percent"),
                f"would hide {max(n_hidden, 0)} of {dots} dots; write a percentage from "
                f"{200 / dots:.3g} to {100 * (dots - MIN_VISIBLE + 1) / dots:.3g}",
            )
        cells = {(c.label, c.gap_percent, *levels.values()) for levels in c.crossed if c.drawn}
        if cells & seen:
            yield ("conditions", i, "gap_percent"), f"is there twice for {c.label}; keep one"
        seen |= cells
        clash = c.shapes != INDUCERS and class_of.setdefault(c.shapes, c.label) != c.label
        if set_of.setdefault(c.label, c.shapes) != c.shapes or clash:
            yield (
                ("conditions", i, "shapes"),
                f"gets the class '{c.label}'; give each set one shape_class of its own",
            )
        own = len(c.crossed) * (c.trials if c.drawn else 1)
        shown = len(c.crossed) * c.trials * c.repeats * config.response.showings
        if stimuli + own > most or trials + shown > MAX_TRIALS:
            limit = most if stimuli + own > most else MAX_TRIALS
            yield ("conditions", i, "trials"), f"takes the study past its limit of {limit} trials"
        else:
            stimuli, trials = stimuli + own, trials + shown


def _of_the_display(c: Condition) -> Iterator[tuple[str, str]]:
    if c.inducers and "filled" in c.style:
        yield "style", "needs a closed shape to fill; show inducers as dots, line or gabors"
    elif "filled" in c.style and "none" in c.occluder:
        yield (
            "style",
            f"would show no gap; add `occluder: opaque` or `illusory`. {_APART}",
        )
    if c.inducers and "illusory" in c.occluder:
        yield "occluder", "needs a closed shape; write none or opaque for inducers"
    elif (pieces := [style for style in PIECES if style in c.style]) and "illusory" in c.occluder:
        yield (
            "occluder",
            f"needs a figure of one colour, which {pieces[0]} are not; write opaque. {_APART}",
        )
    if any(c.mask) and not any(c.duration_s):
        yield "mask", "follows a limited viewing; add `duration_s`, or remove the mask"
    for key, styles in JITTERS.items():
        if any(getattr(c, key)) and not set(styles) & set(c.style):
            mend = " or ".join(f"`style: {style}`" for style in styles)
            yield key, f"is for separate elements; add {mend}, or remove it"
    if len({angle % 360 for angle in c.rotation_deg}) < len(c.rotation_deg):
        yield "rotation_deg", "has two angles a full turn apart; keep one"


def _of_the_response(c: Condition, config: CompletionKeys) -> Iterator[tuple[str, str]]:
    response = config.response
    method = f"`method: {response.method}`"
    if response.method in ("choice", "draw") and c.start_deg is not None:
        yield "start_deg", f"places a probe, and {method} has none to move; remove it"
    if response.method == "choice":
        if c.repeats > 1 or (c.trials > 1 and not c.drawn):
            yield (
                "repeats" if c.repeats > 1 else "trials",
                f"is not for {method}, whose staircases repeat each stimulus; remove it, "
                "and raise `staircase_trials` under response",
            )
        if any(duration and duration < response.flash_s for duration in c.duration_s):
            yield (
                "duration_s",
                f"is shorter than the dot's flash of {response.flash_s:g} s; raise it, or lower "
                "`flash_s` under response",
            )
    if response.method == "draw":
        for key, given in (("probe_at", c.probe_at != (MIDDLE,)), ("range_deg", c.range_deg)):
            if given:
                yield key, f"is for a probe, and {method} has none; remove it"
        if any(c.duration_s):
            yield (
                "duration_s",
                f"takes away the ends that {method} must join; remove it, or choose another method",
            )
