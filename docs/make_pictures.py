"""Draw the pictures of the docs: `python launch.py python docs/make_pictures.py`."""

from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image, ImageDraw

from amodal.conditions.completion.config import CompletionConfig
from amodal.conditions.completion.design import Item, design
from amodal.conditions.completion.plan import describe
from amodal.conditions.loading import load_config
from amodal.experiment.completion import scenes
from amodal.experiment.window.canvas import Canvas
from amodal.models import complete
from amodal.stimuli.objects.categories import CATEGORIES, member
from amodal.stimuli.objects.pictures import Solid, cloth_picture
from amodal.stimuli.scene import Dots, Line, Scene

FOLDER = Path(__file__).parent
SIDE_PX = 260
RED = (220, 0, 0)


def answer(item: Item, method: str) -> Scene:
    """A plausible one, enlarged."""
    stimulus = item.stimulus
    found = complete("elastica", stimulus.visible, stimulus.n_hidden, lam=5)
    at = stimulus.line.at([found.offset])
    if method == "draw":
        return (Line(found.curve, 0.07, RED),)
    if method == "tangent":
        return (Line(found.curve[np.hypot(*(found.curve - at).T) < 0.5], 0.08, RED),)
    return (Dots(at, 0.25, RED),)


def picture(config: CompletionConfig, item: Item, scale: float = 21) -> Image.Image:
    look = config.stimulus.model_copy(
        update={"dot_arcmin": 5, "line_arcmin": 4, "gabor_arcmin": 14}
    )
    shown = scenes.contour(
        item.stimulus, describe(item, design(config)), config.model_copy(update={"stimulus": look})
    )
    canvas = Canvas((2 * SIDE_PX,) * 2, scale, config.display.background, 2.2)
    whole = Image.fromarray(canvas.picture((*shown, *answer(item, config.response.method))))
    x, y = (item.stimulus.points.min(axis=0) + item.stimulus.points.max(axis=0)) / 2 * scale
    left, top = round(SIDE_PX / 2 + x), round(SIDE_PX / 2 - y)
    return whole.crop((left, top, left + SIDE_PX, top + SIDE_PX))


def save(name: str, pictures: list[Image.Image], columns: int) -> None:
    step = SIDE_PX + 4
    sheet = Image.new("RGB", (columns * step - 4, -(-len(pictures) // columns) * step - 4), "white")
    for i, each in enumerate(pictures):
        sheet.paste(each, (i % columns * step, i // columns * step))
    sheet.save(FOLDER / "images" / f"design-{name}.png", optimize=True)


def styles() -> None:
    kinds: list[dict[str, Any]] = [
        {"style": ["dots", "line"], "occluder": ["none", "opaque", "illusory"]},
        {"style": "filled", "occluder": ["opaque", "illusory"]},
        {"style": ["gabors", "fragments"], "occluder": ["none", "opaque"]},
    ]
    row = {"shapes": "natural", "gap_percent": 15}
    more = {
        "display": {"background": "#bababa"},
        "stimulus": {"occluder_colour": "#808080"},
        "procedure": {"practice_trials": 0},
    }
    drawn = CompletionConfig.model_validate({"conditions": [row | kinds[0] | {"trials": 9}]} | more)
    shape, pictures = design(drawn).items[-1].shape, []
    for first in range(120):
        rows = [row | kind | {"shape": shape, "first_hidden": first} for kind in kinds]
        config = CompletionConfig.model_validate({"conditions": rows} | more)
        if not list(config.faults()):
            break
    for item in design(config).items:
        pictures.append(picture(config, item, 26))
        ImageDraw.Draw(pictures[-1]).text(
            (6, 4), "{style}, {occluder}".format(**item.levels), "black", font_size=15
        )
    save("styles", pictures, 4)


def objects() -> None:
    columns = []
    for seed, category in enumerate(CATEGORIES):
        rng = np.random.default_rng(seed)
        solid, pose = Solid(member(category, rng)), rng.uniform(-15, 15, 3)
        sheet = solid.covering(pose, rng)
        assert sheet
        columns.append(
            np.vstack([solid.bare(pose, 170)[:130], cloth_picture(sheet, 170)])[:, 15:-15]
        )
    Image.fromarray(np.hstack(columns)).save(FOLDER / "images" / "objects.png", optimize=True)


if __name__ == "__main__":
    chosen = {
        "occluder": (82, 83),
        "inversion": (0, 1),
        "inducers": (9, 31),
        "localisation": (2, 3),
        "drawing": (1, 22),
    }
    for name, places in chosen.items():
        study = load_config(FOLDER.parent / "studies" / f"{name}.yaml")
        assert isinstance(study, CompletionConfig)
        save(name, [picture(study, design(study).items[i]) for i in places], 2)
    styles()
    objects()
