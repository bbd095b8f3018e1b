"""What each style, occluder and way of answering costs: in a frame, and before a trial.

It uses the real screen if there is one, and otherwise a virtual one of 2560×1440. Times are shares
of a frame at 60 Hz. A frame's time includes the drawing itself (glFinish), but not the flip.
"""

import tempfile
import time
from contextlib import ExitStack
from pathlib import Path

import numpy as np
from window import FRAME_S, use_a_screen

from amodal.conditions.completion.config import CompletionConfig
from amodal.conditions.matching.config import MatchingConfig
from amodal.experiment.folders import claim
from amodal.experiment.log import make_row
from amodal.experiment.window.events import Event

CASES = [
    *(
        {"style": s, "occluder": o}
        for s in ("dots", "line")
        for o in ("none", "opaque", "illusory")
    ),
    *({"style": "filled", "occluder": o} for o in ("opaque", "illusory")),
    *({"style": s, "occluder": o} for s in ("gabors", "fragments") for o in ("none", "opaque")),
    {"style": "gabors", "occluder": "opaque", "method": "tangent"},
    {"style": "gabors", "occluder": "opaque", "method": "draw"},
    {"style": "gabors", "occluder": "opaque", "method": "choice", "duration_s": 0.5, "mask": True},
]


def costs(screen, record):
    """Over ten trials: preparing one, and its frames with the probe or the pen on the move."""
    from amodal.experiment.completion.view import View
    from amodal.experiment.window.toolkit import gl

    view, task, before_s, frames_s = View(screen, record.config), record.task, [], []
    for number in range(1, 11):
        trial = task.upcoming()
        _ = trial.stimulus
        start_s = time.perf_counter()
        view.prepare(trial)
        before_s.append(time.perf_counter() - start_s)
        view.method.take(Event("press", 0, "click", at_px=(0, 0)), False)
        for step in range(60):
            view.method.take(Event("press", 0, ("up", "down")[step % 2]), False)
            view.method.take(Event("move", 0, at_px=(3 * step, 50 * np.sin(step / 9))), False)
            phases = [painted for _, painted in view._phases]
            gl.glFinish()
            start_s = time.perf_counter()
            screen.draw(*phases[step % len(phases)]) if phases else view.draw()
            gl.glFinish()
            frames_s.append(time.perf_counter() - start_s)
            screen.win.flip()
        task.advance(
            make_row(
                record.info, task, number, trial, {k: kind() for k, kind in task.responses.items()}
            )
        )
    return np.percentile(frames_s, [50, 95]) / FRAME_S, max(before_s)


def matching_costs(screen, data):
    """The same for the three pictures of a matching trial."""
    from amodal.experiment.window.toolkit import gl

    rows, before_s, frames_s = [{"distractor": "same", "trials": 1}], [], []
    config = MatchingConfig(task="matching", conditions=rows, groups={"occluded": [True]})
    with claim(data, "cloth", config, "pilot") as record:
        for _ in range(10):
            start_s = time.perf_counter()
            painted = screen.paint(record.task.upcoming().scene)
            before_s.append(time.perf_counter() - start_s)
            for _ in range(60):
                gl.glFinish()
                start_s = time.perf_counter()
                screen.draw(*painted)
                gl.glFinish()
                frames_s.append(time.perf_counter() - start_s)
                screen.win.flip()
    return np.percentile(frames_s, [50, 95]) / FRAME_S, max(before_s)


def show(name, shares, before_s):
    print(
        f"{name}: a frame {shares[0]:.2f} ({shares[1]:.2f} at the 95th percentile); preparing at "
        f"most {before_s * 1e3:.0f} ms",
        flush=True,
    )


def main():
    with ExitStack() as stack:
        display = use_a_screen(stack) | {"background": "#bababa"}
        from amodal.experiment.window.screen import open_screen

        data, screen = Path(stack.enter_context(tempfile.TemporaryDirectory())), None
        for number, case in enumerate(CASES):
            levels = {key: value for key, value in case.items() if key != "method"}
            config = CompletionConfig(
                name=str(number),
                conditions=[{"shapes": "natural", "gap_percent": 25, "trials": 10} | levels],
                procedure={"practice_trials": 0, "training_shapes": 0},
                response={"method": case.get("method", "adjust")},
                display=display,
            )
            screen = screen or stack.enter_context(open_screen(config))
            with claim(data, f"P{number}", config, "pilot") as record:
                show(", ".join(map(str, case.values())), *costs(screen, record))
        show("matching", *matching_costs(screen, data))


if __name__ == "__main__":
    main()
