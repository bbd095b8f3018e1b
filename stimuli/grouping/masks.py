"""One photograph's or clip's masks as files, and its card on the sheet."""

import io
import shlex
from dataclasses import dataclass
from typing import Any

import numpy as np
from PIL import Image
from PIL.PngImagePlugin import PngInfo

from amodal.stimuli.grouping import photos, sheet
from amodal.stimuli.grouping.choices import Choice
from amodal.stimuli.grouping.clips import clip_cuts
from amodal.stimuli.grouping.cues import fitted
from amodal.stimuli.grouping.cutting import Cut, cuts_of
from amodal.stimuli.grouping.doubts import doubts
from amodal.stimuli.grouping.segmenter import segmented
from amodal.stimuli.importing.images import CUT
from amodal.stimuli.importing.reading import reason_for

_SHOWN_FRAMES, _DRAWN_PX = 12, 520
_KEYS = {"credit": "Author", "licence": "Copyright"}  # as PNG has them


@dataclass(frozen=True, eq=False)
class Masks:
    files: dict[str, bytes]  # by their paths in the folder
    doubts: list[str]
    card: dict[str, Any]


def masks_of(source: photos.Source, choice: Choice, notes: dict[str, str]) -> Masks | str:
    """Or why there are none. `notes` serve where the photograph has none."""
    try:
        picture = photos.read(source)
        hint = choice.hint(picture.size)
    except Exception as error:  # each decoder has its own kinds
        return reason_for(error, source.path)
    if all(not np.ptp(frame, axis=(0, 1)).any() for frame in picture.frames):
        return "it is blank"
    if is_clip := len(picture.frames) > 1:
        choices = clip_cuts(picture.frames, hint)
    else:
        cuts = list(cuts_of(picture.frames[0], hint))
        choices = [[cut] for cut in (segmented(cuts) if choice.refine == "sam" else cuts)]
    if choice.pick > len(choices):
        return f"--pick {choice.pick}: it has only {len(choices)} choices"
    chosen = choices[choice.pick - 1]
    if is_clip and choice.refine == "sam":
        chosen = [segmented([cut])[0] for cut in chosen]
    chosen, files, found = [cut.finished() for cut in chosen], {}, dict[str, list[int]]()
    for number, cut in enumerate(chosen, start=1):
        # A user who has picked another outline has looked at it.
        reasons = doubts(cut) if choice.pick == 1 else []
        own = notes | picture.notes
        own["source"] += f" (frame {number})" * is_clip
        name = f"{source.name}{f'-{number:03}' * is_clip}.png"
        files[name] = _png(cut.at_size(picture.size[::-1]), own, "; ".join(reasons))
        for reason in reasons:
            found.setdefault(reason, []).append(number)
    said = [
        reason + f" ({len(frames)} of {len(chosen)} frames, first: {frames[0]})" * is_clip
        for reason, frames in found.items()
    ]
    return Masks(files, said, _card(source.name, picture, choice, choices, chosen))


def _png(mask: np.ndarray, notes: dict[str, str], doubt: str) -> bytes:
    texts = PngInfo()
    texts.add_text(CUT, doubt and f"a doubtful cut: {doubt}")
    for key, text in notes.items():
        texts.add_text(_KEYS.get(key, f"{CUT} {key}"), text)
    image = Image.fromarray(mask.view(np.uint8) * np.uint8(255))
    image.save(file := io.BytesIO(), "png", pnginfo=texts)
    return file.getvalue()


def _card(
    name: str, picture: photos.Picture, choice: Choice, choices: list[list[Cut]], chosen: list[Cut]
) -> dict[str, Any]:
    shape = fitted(picture.frames[0], _DRAWN_PX).shape

    def panel(cut: Cut, label: str, colour: int = 0, **more: Any) -> sheet.Panel:
        outline = sheet.line(sheet.rims(cut.at_size(shape), picture.size), sheet.COLOURS[colour])
        return {"lines": [outline], "label": label, **more}

    how = [f"Choice {choice.pick}", *["the segmenter"] * (choice.refine == "sam")]
    main = panel(chosen[0], "")
    for option, places in (("point", choice.point), ("box", choice.box)):
        if places:
            how.append(f"{option} {','.join(f'{at:g}' for at in places)}")
            main["lines"].append(sheet.line([_mark(places, picture.size)], sheet.COLOURS[2]))
    main["label"] = f"{'; '.join(how)}. {picture.size[0]} × {picture.size[1]} pixels"
    panels = [
        panel(cuts[0], f"Choice {n}", int(n != choice.pick), pick=n, chosen=n == choice.pick)
        for n, cuts in enumerate(choices, start=1)
    ]
    for t in np.unique(np.linspace(1, len(chosen), _SHOWN_FRAMES + 1).round().astype(int))[1:] - 1:
        frame = sheet.thumbnail(picture.frames[t], 240)
        panels.append(panel(chosen[t], f"Frame {t + 1}", picture=frame))
    plain = name.replace(" ", "").replace("/", "").replace("-", "").replace("_", "").isalnum()
    return {
        "name": name,
        "quoted": (f'"{name}"' if " " in name else name) if plain else shlex.quote(name),
        "size": picture.size,
        "picture": sheet.thumbnail(picture.frames[0]),
        "main": main,
        "panels": panels,
    }


def _mark(places: Any, size: tuple[int, int]) -> np.ndarray:
    """A box, or a small one around a point."""
    near = np.tile(places[:2], 2) + np.array([-1, -1, 1, 1]) * max(size) / 100
    return np.array(places if len(places) == 4 else near)[[[0, 1], [2, 1], [2, 3], [0, 3]]]
