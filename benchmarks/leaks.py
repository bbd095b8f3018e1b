"""What does the screen give away about the hidden part, beyond the visible dots' form?

Boosted trees predict the truth from that form, and then with one further cue. The figures are mean
absolute errors in shape units, cross-validated over the bundled shapes, with ten gaps a shape.
"""

import numpy as np
from sklearn.ensemble import HistGradientBoostingRegressor
from sklearn.model_selection import GroupKFold, cross_val_predict

from amodal.conditions.completion.design import RANGE_FACTOR
from amodal.models.chord import chord_frame
from amodal.models.learning.features import features
from amodal.models.training import training_gaps
from amodal.stimuli import load_shapes
from amodal.stimuli.geometry import as_complex, radii


def errors(shapes, n_hidden):
    owners, gaps = zip(*training_gaps(shapes, n_hidden, 10), strict=True)
    z = as_complex(np.array([gap.visible for gap in gaps]))
    origin, axis = chord_frame(z)
    form, spacing = features((z - origin) / axis, n_hidden, None), abs(axis[:, 0])
    truth, unit = np.array([(gap.truth, gap.shape_unit) for gap in gaps]).T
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
    trees = HistGradientBoostingRegressor(
        loss="absolute_error",
        learning_rate=0.12,
        max_iter=120,
        max_depth=4,
        max_bins=32,
        random_state=0,
    )
    for name, more in cues.items():
        x = np.column_stack([form, *more])
        found = cross_val_predict(trees, x, truth / spacing, groups=owners, cv=GroupKFold(4))
        yield f"{name} {np.mean(abs(found * spacing - truth) / unit):.3f}"


if __name__ == "__main__":
    for source in ("natural", "synthetic"):
        sized = {n: (p - p.mean(0)) * 4 / radii(p).max() for n, p in load_shapes(source).items()}
        for percent, n_hidden in ((25, 29), (50, 59)):
            print(f"{source}, {percent}%: {'; '.join(errors(sized, n_hidden))}", flush=True)
