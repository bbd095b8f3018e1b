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
MOST_KINDS = 60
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
        if name in ("agree", "skip", "more", "feedback"):
            continue  # Enter turns these pages whatever the keys
        text = pages if isinstance(pages, str) else " ".join(pages)
        if named := [word for word in dict.fromkeys(words) if re.search(rf"\b{word}\b", text)]:
            yield f"Note: `text.{name}` says {', '.join(named)}, but `input` names other keys."


@contextmanager
def sample_session(
    config: StudyConfig, data: Path | None = None, name: str = "sample"
) -> Iterator[Record]:
    """A session that is thrown away."""
    with TemporaryDirectory() as own, claim(data or Path(own), name, config, "pilot") as record:
        yield record


def save_pictures(config: StudyConfig, folder: Path) -> list[Path]:
    """Trials spread evenly over a session of each group, drawn as on the screen."""
    folder.mkdir(parents=True, exist_ok=True)
    paths, groups = [], (*task_class(config.task).seats(config), 1)[0]
    with TemporaryDirectory() as data:
        for group in range(1, groups + 1):
            with sample_session(config, Path(data), f"sample{group}") as record:
                for name, scene in _samples(record, max(PICTURES // groups, 1)):
                    paths.append(folder / f"{f'group-{group}-' * (groups > 1)}{name}.png")
                    save_picture(config, scene, paths[-1])
    return paths


def _samples(record: Record, count: int) -> Iterator[tuple[str, Scene]]:
    """About that many, and one of each kind of trial."""
    task, kinds = record.task, set[str]()
    answer = {name: kind() for name, kind in task.responses.items()}
    step, number = -(-task.progress[1] // count), 0
    while (trial := task.upcoming()) is not None:
        number, kind = number + 1, task.kind(trial)
        new = kind not in kinds and len(kinds) < MOST_KINDS
        if not trial.columns["practice"] and (new or task.progress[0] % step == 0):
            kinds.add(kind)
            name = re.sub(r"[^\w.]+", "-", f"trial {number:03} {kind}".strip())
            yield name[:150], task.scene(trial)
        task.advance(make_row(record.info, task, number, trial, answer))


def save_picture(config: StudyConfig, scene: Scene, path: Path) -> None:
    """The pixels that the screen would show, as a PNG file."""
    display, png = config.display, BytesIO()
    canvas = Canvas(display.resolution_px, config.px_per_deg, display.background, display.gamma)
    Image.fromarray(canvas.picture(scene)).save(png, "PNG")
    write_atomically(path, png.getvalue())
