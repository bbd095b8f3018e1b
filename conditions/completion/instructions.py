"""The standard instructions, which follow what a study shows and how it is answered."""

from collections.abc import Sequence

from amodal.conditions.completion.condition import Condition

_PROBES = {"adjust": ", and one coloured dot", "tangent": ", and a short coloured line"}
_TASKS = {
    "adjust": "The coloured dot slides along a straight line across the gap. That line is not "
    "shown. Move the dot to where you think the missing part of the outline crosses it.\n\n"
    "Tap an arrow key for a small step, or hold it to move faster. "
    "Press Enter to confirm. There is no time limit.",
    "tangent": "Move and turn the coloured line until it lies along the missing part of the "
    "outline.\n\nThe arrow keys move it, and D and F turn it. Tap a key for a small step, or hold "
    "it to go faster. Press Enter to confirm. There is no time limit.",
    "choice": "A coloured dot will flash near the gap. Decide on which side of the missing part of "
    "the outline it was.\n\nPress I if it was inside, or O if it was outside. If you are not sure, "
    "give your best guess.",
    "draw": "Draw the missing part of the outline, from one end of the gap to the other. Hold the "
    "mouse button down to draw, or use the pen. You may draw it in several strokes.\n\n"
    "Press U to take back the last stroke, and Enter when you are done. There is no time limit.",
}


def standard(conditions: Sequence[Condition], method: str) -> str:
    seen, task = "part of a shape's outline", _TASKS[method]
    if all(c.style == ("dots",) and not c.inducers for c in conditions):
        seen += ", drawn in dots"
    if any(c.inducers for c in conditions):
        seen = "two ends of an outline with a gap between them"
        if method == "choice":
            task += " Inside is the side of the gap to which the two ends open."
    brief = any(duration for c in conditions for duration in c.duration_s)
    limit = " The outline may vanish soon. Then answer from memory." * brief
    return (
        f"You will see {seen}{_PROBES.get(method, '')}.{limit}\n\n{task}\n\nPress Enter to begin."
    )
