"""Symmetric parts against a ridge detector, and planted parts of the vocabulary.

    python benchmarks/grouping_parts.py horses FOLDER
    python benchmarks/grouping_parts.py composed PACKAGES
    python benchmarks/grouping_parts.py planted PACKAGES [SCENES [SEED]]

An axis pixel is right if one of the true medial axis lies within 1% of the picture's diagonal. F is
the harmonic mean of precision and recall, over all pixels of all pictures.
"""

import sys
import time
from pathlib import Path

import cv2
import numpy as np
import pandas as pd
import shapely
from grouping_closure import composed, horses
from scipy import ndimage

from amodal.stimuli.geometry import as_points
from amodal.stimuli.grouping.cycles import named_parts
from amodal.stimuli.grouping.naming import Namer
from amodal.stimuli.grouping.symmetric import parts_in
from amodal.stimuli.grouping.training.material import Material
from amodal.stimuli.grouping.training.measures import medial_axis
from amodal.stimuli.grouping.training.planted import planted
from amodal.stimuli.grouping.training.scenes import Composer
from amodal.stimuli.grouping.vocabulary import STANDARD

THRESHOLDS = np.geomspace(1, 30, 16)  # of the ridges' strength; the best for the whole set is used


def ridges(pixels):
    """Lindeberg's: light and dark ridges of lightness, each at the scale where it is strongest."""
    light = cv2.cvtColor(pixels.astype(np.float32) / 255, cv2.COLOR_RGB2Lab)[..., 0]
    places, strengths, peaks = np.indices(light.shape), [], []
    for sd in np.geomspace(0.008, 0.13, 10) * max(light.shape):
        smooth = cv2.GaussianBlur(light, (0, 0), sd)
        (yy, xy), (_, xx) = (np.gradient(own) for own in np.gradient(smooth))
        sign = np.sign(xx + yy)
        angle = np.arctan2(2 * xy * sign, (xx - yy) * sign) / 2
        across = np.array([np.sin(angle), np.cos(angle)]) * 0.75
        sides = (ndimage.map_coordinates(smooth, places + k * across, order=1) for k in (-1, 1))
        peaks.append(np.all([(side - smooth) * sign > 0 for side in sides], axis=0))
        strengths.append(sd**2 * np.hypot(xx - yy, 2 * xy))
    best = ndimage.maximum_filter1d(strengths, 3, axis=0) == strengths
    return (np.array(strengths) * best * peaks).max(axis=0)


def counts(found, true):
    near = 0.01 * np.hypot(*true.shape)
    right = (ndimage.distance_transform_edt(~true)[found] <= near).sum()
    met = (ndimage.distance_transform_edt(~found)[true] <= near).sum() * found.any()
    return right, found.sum(), met, true.sum()


def f_of(totals):
    right, found, met, true = np.moveaxis(totals, -1, 0)
    return 2 / (np.maximum(found, 1) / np.maximum(right, 1) + true / np.maximum(met, 1))


def axes(cases):
    ours, theirs, taken = 0, 0, []
    for _, pixels, mask in cases:
        true, drawn, start = medial_axis(mask), np.zeros(mask.shape, np.uint8), time.perf_counter()
        for part in parts_in(pixels):
            cv2.polylines(drawn, [as_points(part.ribbon.axis).astype(np.int32)], False, 1)
        taken.append(time.perf_counter() - start)
        ours, strength = ours + np.array(counts(drawn > 0, true)), ridges(pixels)
        theirs += np.array([counts(strength > least, true) for least in THRESHOLDS])
    print(f"Parts: F {f_of(ours):.3f}, precision {ours[0] / ours[1]:.2f}, {np.mean(taken):.2f} s")
    print(f"Ridges: F {f_of(theirs).max():.3f}. Ratio {f_of(ours) / f_of(theirs).max():.2f}")


def plantings(packages, scenes=100, seed=0):
    """A part is found if a reported one shares 80% of their union. Any other report is false."""
    material, namer = Material.of(Path(packages), held_out=True), Namer(STANDARD)
    composer = Composer(material, np.random.default_rng(int(seed)), 400, 300)
    rows, false, taken = [], 0, 0
    for _ in range(int(scenes)):
        pixels, parts = planted(composer, composer.rng.choice(STANDARD, 3, replace=False))
        start = time.perf_counter()
        found = [own.part for own in named_parts(pixels, namer)]
        taken, false = taken + time.perf_counter() - start, false + len(found)
        for part in parts:
            true, *others = (shapely.Polygon(as_points(p.outline)) for p in (part, *found))
            same = [(true & other).area > 0.8 * (true | other).area for other in others]
            name = found[same.index(True)].form.kind.name if any(same) else "not found"
            rows.append((part.form.kind.name, name))
            false -= any(same)
    true, named = pd.DataFrame(rows).T.to_numpy()
    print(pd.crosstab(true, named).to_string())
    print(
        f"Of {len(rows)}: found {np.mean(named != 'not found'):.1%}, named "
        f"{np.mean(true == named):.1%}"
    )
    print(f"{false / int(scenes):.2f} false parts and {taken / int(scenes):.1f} s a scene")


if __name__ == "__main__":
    what, *arguments = sys.argv[1:]
    if what == "planted":
        plantings(*arguments)
    else:
        axes({"horses": horses, "composed": composed}[what](*arguments))
