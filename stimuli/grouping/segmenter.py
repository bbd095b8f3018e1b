"""Letting the closures prompt a pretrained segmenter, SAM 2.1. It needs the extra `vision`."""

import os
from dataclasses import replace
from functools import cache
from importlib.util import find_spec
from typing import Any

import cv2
import numpy as np

from amodal.common.errors import InputError, missing_extra
from amodal.stimuli.grouping.cues import depth_of, fitted, resized
from amodal.stimuli.grouping.cutting import CHOICES, FINE_PX, Cut, agreement, distinct
from amodal.stimuli.grouping.refining import one_object

MODEL = "facebook/sam2.1-hiera-tiny"
_SIDE = 1024
_MEAN, _SD = np.array([[0.485, 0.456, 0.406], [0.229, 0.224, 0.225]], np.float32)
_POINTS = 3


def check_installed() -> None:
    if not (find_spec("torch") and find_spec("transformers")):
        raise missing_extra("--refine sam", "vision")


@cache
def _model() -> Any:
    import transformers

    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    name = os.environ.get("AMODAL_SEGMENTER") or MODEL
    try:
        return transformers.Sam2Model.from_pretrained(name).eval()
    except (OSError, ValueError) as error:
        raise InputError(
            f"The segmenter {name} could not be loaded ({str(error).splitlines()[0]}). Go online "
            "once, or set AMODAL_SEGMENTER to a folder with its files."
        ) from None


class Segmenter:
    """Of one picture."""

    def __init__(self, pixels: np.ndarray) -> None:
        import torch

        square = cv2.resize(pixels, (_SIDE, _SIDE), interpolation=cv2.INTER_CUBIC)
        values = ((square.astype(np.float32) / 255 - _MEAN) / _SD).transpose(2, 0, 1)
        with torch.inference_mode():
            self._seen = _model().get_image_embeddings(torch.from_numpy(values[None].copy()))

    def ask(self, box: np.ndarray | None, points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Three maps of log odds, and its score of each. Prompts are shares of the picture."""
        import torch

        prompts = {}
        if box is not None:
            prompts["input_boxes"] = torch.tensor(box * _SIDE).float()[None, None]
        if len(points):
            prompts["input_points"] = torch.tensor(points * _SIDE).float()[None, None]
            prompts["input_labels"] = torch.ones(1, 1, len(points), dtype=torch.int)
        with torch.inference_mode():
            found = _model()(image_embeddings=self._seen, multimask_output=True, **prompts)
        return found.pred_masks[0, 0].numpy(), found.iou_scores[0, 0].numpy()


def prompts_of(mask: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Its box, and points that lie deep inside it and far from each other."""
    x, y, width, height = cv2.boundingRect(mask.view(np.uint8))
    depth = depth_of(mask)
    deep = np.argwhere(depth >= 0.4 * depth.max())[:, ::-1]
    points = [np.unravel_index(depth.argmax(), depth.shape)[::-1]]
    while len(points) < _POINTS:
        points.append(deep[np.linalg.norm(deep[:, None] - points, axis=2).min(axis=1).argmax()])
    size = np.array(mask.shape[::-1])
    return np.array([x, y, x + width, y + height]) / [*size, *size], (np.array(points) + 0.5) / size


def segmented(cuts: list[Cut]) -> list[Cut]:
    """The segmenter's best masks, and then the closures."""
    first, view = cuts[0], cuts[0].view
    pixels = fitted(view.crop, max(min(max(view.crop.shape), FINE_PX), max(first.mask.shape)))
    segmenter, found = Segmenter(view.crop), list[tuple[float, Cut]]()
    wanted = resized(first.mask, pixels) > 0.5
    pointed = view.pointed(pixels.shape)

    def ask(mask: np.ndarray, boxed: bool, count: int) -> None:
        box, points = prompts_of(mask)
        points = np.array([*filter(None, [view.point]), *points[:count]])
        for odds, score in zip(*segmenter.ask(box if boxed else None, points), strict=True):
            own = (resized(odds, pixels) > 0) & view.allowed(pixels.shape)
            if own[wanted].any() and own[pointed].all():
                own = one_object(own, wanted)
                fit = agreement(own, wanted)
                cut = replace(first, mask=own, exact=True, sureness=float(min(score, fit + 0.15)))
                found.append((score + fit, cut))

    for boxed, count in ((True, 0), (True, _POINTS), (False, 1), (False, _POINTS)):
        ask(wanted, boxed, count)
    if found:  # its own mask has the legs, and so makes a better box
        ask(max(found, key=lambda own: own[0])[1].mask, True, 1)
    best = [cut for _, cut in sorted(found, key=lambda own: -own[0])]
    return list(distinct([*list(distinct(best or cuts))[:4], *cuts]))[:CHOICES]
