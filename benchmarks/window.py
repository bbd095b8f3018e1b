"""The cost of a frame, the work between two trials, and memory over a long session.

    python benchmarks/window.py [TRIALS]

It uses the real screen if there is one, and otherwise a virtual one of 2560×1440.
"""

import os
import sys
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path

import numpy as np
import psutil

from amodal.conditions.completion.config import CompletionConfig
from amodal.experiment.folders import claim
from amodal.experiment.live import Person
from amodal.experiment.session import run_session

FRAME_S = 1 / 60


def frame_costs(screen, view, trial):
    """Time to draw, and to draw and flip, against a bare ElementArrayStim. Runs are interleaved."""
    from amodal.experiment.window.toolkit import gl, visual

    xys = trial.stimulus.points * screen.px_per_deg
    bare = visual.ElementArrayStim(
        screen.win, nElements=120, xys=xys, sizes=0.9, elementTex=None, elementMask="circle"
    )
    view.prepare(trial)

    def moving():
        view.method.probe.offset_deg = np.sin(time.perf_counter())
        view.draw()

    draws = {"bare": bare.draw, "probe at rest": view.draw, "probe moving": moving}
    times_s = {name: [] for name in draws}
    for _ in range(300):
        for name, draw in draws.items():
            gl.glFinish()
            start_s = time.perf_counter()
            draw()
            drawn_s = time.perf_counter()
            screen.win.flip()
            times_s[name].append((drawn_s - start_s, time.perf_counter() - start_s))
    bare_s = np.median(times_s.pop("bare"), axis=0)
    print(f"Bare ElementArrayStim: draw {bare_s[0] * 1e3:.2f} ms, frame {bare_s[1] * 1e3:.2f} ms")
    for name, each in times_s.items():
        draw, frame = np.median(each, axis=0) / bare_s
        print(f"  {name}: draw {draw:.2f}×, whole frame {frame:.2f}×")


def long_session(screen, person, record):
    """The real loop and window. Each trial is answered at once, with Up and Enter."""
    from amodal.experiment.window.timing import Timing
    from amodal.experiment.window.toolkit import pyglet

    begin, prepare, log = screen.begin, person.view.prepare, record.log
    logged_from_s, between_s, memory_mb = [], [], []

    def begin_and_answer(label):
        onset_s = begin(label)
        for key in (pyglet.window.key.UP, pyglet.window.key.ENTER):
            screen.win.winHandle.dispatch_event("on_key_press", key, 0)
        return onset_s

    def timed_log(trial, response):
        memory_mb.append(psutil.Process().memory_info().rss / 1e6)
        logged_from_s[:] = [time.perf_counter()]
        log(trial, response)

    def timed_prepare(trial):
        prepare(trial)
        between_s.extend(time.perf_counter() - start_s for start_s in logged_from_s)

    screen.begin, person.view.prepare, record.log = begin_and_answer, timed_prepare, timed_log
    person.show = lambda text: None
    screen.timing = Timing(synced=True)  # no pacing by clock
    run_session(record, person)
    median, worst = np.percentile(between_s, [50, 99]) / FRAME_S
    print(
        f"Logging a trial and preparing the next: {median:.2f} of a 60 Hz frame, "
        f"{worst:.2f} at the 99th percentile"
    )
    early, last = memory_mb[len(memory_mb) // 10], memory_mb[-1]
    print(
        f"Memory after {len(memory_mb)} trials: {last:.0f} MB, {last / early:.3f}× that after a "
        "tenth of them"
    )


def use_a_screen(stack):
    """The config's `display` for it."""
    if sys.platform == "linux" and not os.environ.get("DISPLAY"):
        sys.path.append(str(Path(__file__).parent.parent / "tests"))
        from xdriver import virtual_screen

        os.environ["DISPLAY"] = stack.enter_context(virtual_screen((2560, 1440))).name
    from amodal.experiment.window.toolkit import screens

    return {"resolution_px": (screens()[0].width, screens()[0].height)}


def main(trials=6000):
    conditions = [
        {"shapes": shapes, "gap_percent": gap, "trials": int(trials) // 6}
        for shapes in ("natural", "synthetic")
        for gap in (10, 25, 50)
    ]
    procedure = {"practice_trials": 0, "blank_s": 0, "reuse_shapes": True}
    with ExitStack() as stack:
        display = use_a_screen(stack)
        from amodal.experiment.window.screen import open_screen

        config = CompletionConfig(conditions=conditions, procedure=procedure, display=display)
        data = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        record = stack.enter_context(claim(data, "benchmark", config, "pilot"))
        screen = stack.enter_context(open_screen(config))
        person = Person(screen, record)
        frame_costs(screen, person.view, record.task.upcoming())
        long_session(screen, person, record)


if __name__ == "__main__":
    main(*sys.argv[1:])
