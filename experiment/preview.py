"""What `amodal check` shows of a study before anyone runs it."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd
from PIL import Image

from amodal.common.files import write_atomically
from amodal.conditions.schema import Input, StudyConfig
from amodal.experiment.folders import claim
from amodal.experiment.log import make_row
from amodal.experiment.record import Record
from amodal.experiment.task import task_class
from amodal.experiment.window.canvas import Canvas
from amodal.stimuli.scene import Scene

PICTURES = 12
ARROWS = {"up", "down", "left", "right"}


def describe(config: StudyConfig) -> tuple[pd.DataFrame, list[str]]:
    outline, display = task_class(config.task).outline(config), config.display
    minutes = (outline.trials + outline.practice_trials) * outline.trial_s / 60
    width, height = display.resolution_px
    return outline.conditions, [
        f"{outline.trials} trials after {outline.practice_trials} for practice: "
        f"about {max(minutes, 1):.0f} min without breaks, at {outline.trial_s:.1f} s a trial.",
        f"{width}×{height} px, {display.width_cm:g} cm wide at {display.distance_cm:g} cm: "
        f"{config.px_per_deg:.2f} pixels per degree.",
        *outline.lines,
        *_keys(config),
    ]


def _keys(config: StudyConfig) -> Iterator[str]:
    """The keys in use, and the pages that still name one that the config has replaced."""
    keys, usual = config.input, Input()
    roles = dict.fromkeys((*config.trial_keys, "confirm", "stop", "go_on"))
    yield f"The keys are {keys.listed(roles)}."
    gone = [key for r in roles for key in getattr(usual, r) if key not in getattr(keys, r)]
    words = [key.title() for key in gone] + ["arrow"] * bool(ARROWS & set(gone))
    for name, pages in config.text:
        text = pages if isinstance(pages, str) else " ".join(pages)
        if named := [word for word in dict.fromkeys(words) if re.search(rf"\b{word}\b", text)]:
            yield f"Note: `text.{name}` says {', '.join(named)}, but `input` names other keys."


@contextmanager
def sample_session(config: StudyConfig) -> Iterator[Record]:
    """A session that is thrown away."""
    with TemporaryDirectory() as data, claim(Path(data), "sample", config, "pilot") as record:
        yield record


def save_pictures(config: StudyConfig, folder: Path) -> list[Path]:
    """Trials spread evenly over a session that is thrown away, drawn as on the screen."""
    folder.mkdir(parents=True, exist_ok=True)
    paths = []
    with sample_session(config) as record:
        task = record.task
        answer = dict.fromkeys(task.responses, 0)
        step, number = -(-task.progress[1] // PICTURES), 0
        while (trial := task.upcoming()) is not None:
            number += 1
            if not trial.columns["practice"] and task.progress[0] % step == 0:
                paths.append(folder / f"trial-{number:03}.png")
                save_picture(config, task.scene(trial), paths[-1])
            task.advance(make_row(record.info, task, number, trial, answer))
    return paths


def save_picture(config: StudyConfig, scene: Scene, path: Path) -> None:
    """The pixels that the screen would show, as a PNG file."""
    display, png = config.display, BytesIO()
    canvas = Canvas(display.resolution_px, config.px_per_deg, display.background, display.gamma)
    Image.fromarray(canvas.picture(scene)).save(png, "PNG")
    write_atomically(path, png.getvalue())
