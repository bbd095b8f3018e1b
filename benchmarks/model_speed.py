"""`complete()` beside the plain baseline: CPU time per stimulus, and the quality of the answers."""

from functools import partial

import numpy as np
import pandas as pd
import plain_models
from joblib import Parallel, delayed
from model_baseline import arguments, draw, timed
from threadpoolctl import threadpool_limits

from amodal.models import complete
from amodal.models.pursuit.outset import forget_searches
from amodal.stimuli.geometry import as_complex

COUNTS = {  # stimuli at each number of dots; the baseline's formlets take seconds each
    120: {"formlet": 30, "shapelet": 60, "elastica": 150},
    60: {"formlet": 3, "shapelet": 12, "elastica": 15},
    480: {"formlet": 2, "shapelet": 3, "elastica": 15},
}
LAMBDAS = (1.0, 5.0, 20.0, 80.0, 320.0)


def energy(visible, curve, lam):
    """∫(κ² + λ) ds of a polyline with the visible end tangents, the chord being 1."""
    edges = np.diff(np.r_[visible[-2], curve, visible[1]]) / abs(visible[0] - visible[-1])
    lengths = np.r_[0, abs(edges[1:-1]), 0]
    turns = np.angle(edges[1:] / edges[:-1])
    return (turns**2 * 2 / (lengths[1:] + lengths[:-1])).sum() + lam * lengths.sum()


def compare(model, stimulus, lam):
    z, n_hidden, unit = as_complex(stimulus.visible), stimulus.n_hidden, stimulus.shape_unit
    settings, repeats = ({"lam": lam}, 200) if model == "elastica" else ({}, 5)
    ours = partial(complete, model, stimulus.visible, n_hidden, **settings)
    baseline = getattr(plain_models, model if settings else f"{model}_fit")
    with threadpool_limits(1):
        result = ours()
        _, ours_s = timed(lambda: [(forget_searches(), ours()) for _ in range(repeats)])
        curve, plain_s = timed(baseline, z, n_hidden, **settings)
    row = {"plain_ms": plain_s * 1e3, "ours_ms": ours_s * 1e3 / repeats}
    if settings:
        return row | {
            "ours": energy(z, as_complex(result.curve), lam),
            "plain": energy(z, curve, lam),
        }
    offset = plain_models.offset(z, np.r_[z[-1], curve[len(z) :], z[0]])
    return row | {
        "ours": result.fit_rms / unit,
        "plain": np.sqrt(np.mean(abs(curve[: len(z)] - z) ** 2)) / unit,
        "same": abs(offset - result.offset) <= 0.001 * unit,
    }


def quality(model, rows):
    if model == "elastica":
        ratio = rows["ours"] / rows["plain"]
        return f"energy at most {ratio.max():.6f}x; over 0.5% lower on {(ratio < 0.995).mean():.0%}"
    text = f"mean visible RMS error {rows['ours'].mean() / rows['plain'].mean():.4f}x"
    return text + (f"; same offset on {rows['same'].mean():.0%}" if model == "shapelet" else "")


def main():
    options = arguments(__doc__)
    print("dots  model     stimuli  baseline ms   ours ms  speed-up  quality against the baseline")
    for dots, counts in COUNTS.items():
        for model, count in counts.items():
            rows = pd.DataFrame(
                Parallel(n_jobs=2)(
                    delayed(compare)(model, stimulus, LAMBDAS[i % len(LAMBDAS)])
                    for i, stimulus in enumerate(draw(count, options.seed, dots))
                )
            )
            slow, quick = rows["plain_ms"].mean(), rows["ours_ms"].mean()
            print(
                f"{dots:4}  {model:9} {count:7} {slow:12.1f} {quick:9.3f} {slow / quick:8.0f}x"
                f"  {quality(model, rows)}",
                flush=True,
            )


if __name__ == "__main__":
    main()
