"""Closure against OpenCV's GrabCut, on one core.

    python benchmarks/grouping_closure.py horses FOLDER [sam]    # NNN.jpg beside NNN-mask.png
    python benchmarks/grouping_closure.py composed PACKAGES      # held-out objects and grounds

Region F is twice the overlap of two masks, over the sum of their areas.
"""

import sys
import time
from pathlib import Path

import cv2
import numpy as np
import pandas as pd
from PIL import Image

from amodal.stimuli.grouping.cutting import Hint, agreement, cuts_of
from amodal.stimuli.grouping.doubts import doubts
from amodal.stimuli.grouping.training.material import Material
from amodal.stimuli.grouping.training.scenes import Composer


def horses(folder):
    for path in sorted(Path(folder).glob("*.jpg")):
        mask = np.asarray(Image.open(path.with_name(f"{path.stem}-mask.png")).convert("L")) > 127
        yield "horses", np.asarray(Image.open(path).convert("RGB")), mask


def composed(packages, rounds=3):
    """Each object anywhere in the frame, at two sizes."""
    material = Material.of(Path(packages), held_out=True)
    composer = Composer(material, np.random.default_rng(0), 400, 300)
    for stamp in [*range(len(material.stamps))] * rounds:
        for name, size in (("large", 0.85), ("small, off-centre", 0.35)):
            scene = composer.scene(1, size, stamp)
            if (mask := scene.masks[-1] > 0.5).any():
                yield name, scene.pixels, mask


def grab_cut(pixels):
    labels, (height, width) = np.zeros(pixels.shape[:2], np.uint8), pixels.shape[:2]
    box, models = (5, 5, width - 10, height - 10), np.zeros((2, 1, 65))
    cv2.grabCut(pixels, labels, box, *models, 5, cv2.GC_INIT_WITH_RECT)
    return labels % 2 == 1


def timed(job):
    start = time.perf_counter()
    return job(), time.perf_counter() - start


def measured(pixels, true, sam):
    theirs, their_s = timed(lambda: grab_cut(pixels))
    cuts = cuts_of(pixels, Hint())
    ours, our_s = timed(lambda: (first := next(cuts), first.finished().at_size(true.shape)))
    rest, rest_s = timed(lambda: list(cuts))
    scores = [agreement(ours[1], true), *(agreement(c.at_size(true.shape), true) for c in rest)]
    closure = ours[0].view.best[ours[0].view.regions.labels]
    y, x = np.nonzero(true)
    box = np.array([x.min(), y.min(), x.max() + 1, y.max() + 1]) / (true.shape[::-1] * 2)
    row = {"GrabCut": agreement(theirs, true), "GrabCut, s": their_s}
    row |= {"first": scores[0], "first, s": our_s, "best of ten": max(scores)}
    row |= {"ten, s": our_s + rest_s, "flagged": bool(doubts(ours[0]))}
    row["unrefined"] = agreement(type(ours[0])(ours[0].view, closure).at_size(true.shape), true)
    point = np.array([x[len(x) // 2], y[len(y) // 2]]) / true.shape[::-1]
    for name, hint in (("box", Hint(box=tuple(box))), ("point", Hint(point=tuple(point)))):
        row[name] = agreement(next(cuts_of(pixels, hint)).finished().at_size(true.shape), true)
    if sam:
        from amodal.stimuli.grouping.segmenter import segmented

        cuts, row["segmenter, s"] = timed(lambda: segmented([ours[0], *rest]))
        row["segmenter"] = agreement(cuts[0].at_size(true.shape), true)
    return row


if __name__ == "__main__":
    cv2.setNumThreads(1)
    cases = {"horses": horses, "composed": composed}[sys.argv[1]](sys.argv[2])
    rows = pd.DataFrame({"set": n} | measured(*case, "sam" in sys.argv[3:]) for n, *case in cases)
    print(rows.groupby("set").agg(["mean", "median"]).T.round(3).to_string())
    print(f"First choice in {rows['first, s'].sum() / rows['GrabCut, s'].sum():.2f} of the time")
    poor = (rows["first"] < 0.8).rename("F under 0.8")
    print(pd.crosstab(poor, rows["flagged"]), rows.groupby("flagged")["first"].mean(), sep="\n")
