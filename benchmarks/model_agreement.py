"""Whether two computers' models give the same completions.

python benchmarks/model_agreement.py here.npz             # on one
python benchmarks/model_agreement.py there.npz here.npz   # on the other
"""

import sys

import numpy as np

from amodal.models import complete
from amodal.stimuli.gaps import hidden_count, random_gaps
from amodal.stimuli.sets import load_shapes

MODELS = ("linear", "elastica", "euler", "symmetry", "shapelet", "formlet")
GAPS = (10, 25, 50) * 4


def main(out, other=None):
    shapes, rng = list(load_shapes("natural", 120).values())[::30], np.random.default_rng(0)
    gaps = [
        next(random_gaps(shape, hidden_count(120, percent), rng))
        for shape, percent in zip(shapes, GAPS, strict=False)
    ]
    found = {
        model: np.array(
            [complete(model, s.visible, s.n_hidden).offset / s.shape_unit for s in gaps]
        )
        for model in MODELS
    }
    np.savez(out, **found)
    if other:
        for model, theirs in np.load(other).items():
            apart = abs(found[model] - theirs).max()
            print(f"{model}: at most {apart:.1e} shape units apart, in {len(gaps)} gaps")


if __name__ == "__main__":
    main(*sys.argv[1:])
