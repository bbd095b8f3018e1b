"""Reasons to look at a cut before trusting it."""

import cv2
import numpy as np

from amodal.stimuli.grouping.cues import resized
from amodal.stimuli.grouping.cutting import VIEW_PX, Cut

# Limits by judgement. docs/validation.md says how well they flag poor cuts.
SUPPORT, CLOSED, SURE = 0.86, 0.6, 0.8
_ON_FRAME = 0.05  # of the outline's length
_SMALLEST_PX = 40


def doubts(cut: Cut) -> list[str]:
    cues, photo = cut.view.cues, cut.view.photo
    whole = cut.at_size(photo.shape)
    size = max(cv2.boundingRect(whole.view(np.uint8))[2:])
    on_frame = whole[[0, -1]].sum() + whole[:, [0, -1]].sum()
    ours = cut.sureness is None
    found = {
        cut.doubt: bool(cut.doubt),
        "its outline is unsure, or there is more than one object": (
            cut.support < SUPPORT if cut.sureness is None else cut.sureness < SURE
        ),
        "much of its outline follows no contour": (
            ours and closedness(resized(cut.mask, cues.figure) > 0.5, cues.contour) < CLOSED
        ),
        "the edge of the photograph cuts it": on_frame > _ON_FRAME * _rim(whole).sum(),
        "it is very small": size < _SMALLEST_PX,
    }
    return [reason for reason, holds in found.items() if holds]


def closedness(mask: np.ndarray, contour: np.ndarray) -> float:
    """The share of the outline that has a contour beside it."""
    rim, near = _rim(mask), cv2.dilate(contour, np.ones((VIEW_PX // 50,) * 2, np.uint8))
    return float((near[rim] > 0.4).mean()) if rim.any() else 0


def _rim(mask: np.ndarray) -> np.ndarray:
    kernel = np.ones((3, 3), np.uint8)
    return np.asarray(mask & ~cv2.erode(mask.view(np.uint8), kernel, borderValue=0).view(bool))
