"""What does the screen give away about the hidden part, beyond the visible dots' form?

Boosted trees predict the truth from that form, and then with one further cue. The figures are mean
absolute errors in shape units, cross-validated over the bundled shapes, with ten gaps a shape.

    python benchmarks/leaks.py [occluders]
"""

import sys
from itertools import islice

import numpy as np
from sklearn.ensemble import HistGradientBoostingRegressor
from sklearn.model_selection import GroupKFold, cross_val_predict

from amodal.conditions.completion.design import RANGE_FACTOR
from amodal.conditions.completion.keys import Look
from amodal.models.chord import chord_frame
from amodal.models.learning.features import features
from amodal.stimuli import load_shapes, occluders
from amodal.stimuli.gaps import random_gaps
from amodal.stimuli.geometry import as_complex, radii


def _trees():
    return HistGradientBoostingRegressor(
        loss="absolute_error",
        learning_rate=0.12,
        max_iter=120,
        max_depth=4,
        max_bins=32,
        random_state=0,
    )


def _gaps(shapes, n_hidden, count):
    rng = np.random.default_rng(0)
    own = ((name, random_gaps(shapes[name], n_hidden, rng)) for name in sorted(shapes))
    return zip(*((name, gap) for name, gaps in own for gap in islice(gaps, count)), strict=True)


def _described(gaps, n_hidden):
    z = as_complex(np.array([gap.visible for gap in gaps]))
    origin, axis = chord_frame(z)
    truth, unit = np.array([(gap.truth, gap.shape_unit) for gap in gaps]).T
    return (
        z,
        origin,
        axis,
        features((z - origin) / axis, n_hidden, None),
        abs(axis[:, 0]),
        truth,
        unit,
    )


def errors(shapes, n_hidden):
    owners, gaps = _gaps(shapes, n_hidden, 10)
    z, origin, axis, form, spacing, truth, unit = _described(gaps, n_hidden)
    farthest = abs(z - z.mean(axis=1, keepdims=True)).max(axis=1)
    cues = {
        "form alone": [],
        "centre: shape": [(origin / axis).imag[:, 0], (origin / axis).real[:, 0]],
        "size": [farthest, spacing],
    }
    rng = np.random.default_rng(0)
    for trials in (100, 10, 2):  # in the stimulus's condition
        others = abs(rng.choice(truth, (len(truth), trials - 1))).max(axis=1)
        limit = RANGE_FACTOR * np.maximum(others, abs(truth))
        cues[f"size and range of {trials}"] = [farthest, spacing, limit / spacing]
    for name, more in cues.items():
        x = np.column_stack([form, *more])
        found = cross_val_predict(_trees(), x, truth / spacing, groups=owners, cv=GroupKFold(4))
        yield f"{name} {np.mean(abs(found * spacing - truth) / unit):.3f}"


def occluded(shapes, n_hidden):
    """On gaps that an occluder suits: from all gaps' form, from theirs, and with the occluder too.

    The step from the first to the second is what knowing that the occluder hides the gap tells.
    Style adds nothing: each is drawn from the visible dots alone.
    """
    owners, gaps = _gaps(shapes, n_hidden, 60)
    *_, form, spacing, truth, unit = _described(gaps, n_hidden)
    form = np.column_stack([form, spacing])  # the size shows without an occluder too
    discs = np.array([occluders.disc_offset(gap) for gap in gaps], float)
    radius = np.hypot(discs, [gap.line.chord / 2 for gap in gaps])
    patch_deg = Look().patch_deg
    patches = np.array([len(occluders.patches(gap.visible, patch_deg)) for gap in gaps])
    kinds = {
        "opaque": (np.isfinite(discs), [discs, radius, discs + radius] / spacing),
        "illusory": (
            np.array([occluders.patches_suit(gap, patch_deg) for gap in gaps]),
            [patches, patch_deg / spacing],
        ),
    }
    fold, rng = np.unique(owners, return_inverse=True)[1] % 4, np.random.default_rng(0)
    for name, (suited, seen) in kinds.items():
        any_gaps = rng.permutation(suited)  # as many, so that only their kind differs
        found = []
        for learned, x in (
            (any_gaps, form),
            (suited, form),
            (suited, np.column_stack([form, *seen])),
        ):
            misses = []
            for out in fold == np.arange(4)[:, None]:
                trees = _trees().fit(x[learned & ~out], (truth / spacing)[learned & ~out])
                misses += list((abs(trees.predict(x) * spacing - truth) / unit)[suited & out])
            found.append(f"{np.mean(misses):.3f}")
        yield f"{name} ({suited.mean():.0%} of gaps) {' → '.join(found)}"


if __name__ == "__main__":
    for source in ("natural", "synthetic"):
        sized = {n: (p - p.mean(0)) * 4 / radii(p).max() for n, p in load_shapes(source).items()}
        for percent, n_hidden in ((25, 29), (50, 59)):
            measure = occluded if sys.argv[1:] == ["occluders"] else errors
            print(f"{source}, {percent}%: {'; '.join(measure(sized, n_hidden))}", flush=True)
