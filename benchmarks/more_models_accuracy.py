"""Errors and interval coverage of all the models, on shapes that they did not learn from.

With a shape file as its argument, it scores `complete` on those shapes instead. With
`upright`, it compares `learned.upright=1` with `learned` on upright and inverted animals.
"""

import sys
from dataclasses import replace
from itertools import islice

import numpy as np
import pandas as pd

from amodal.models import THESIS, complete, configure
from amodal.models.interface import Case, Training
from amodal.models.learning import learned
from amodal.models.local import elastica
from amodal.models.registry import MODELS
from amodal.models.study import predict
from amodal.models.training import SHAPES, bundled
from amodal.stimuli.gaps import hidden_count, occlude, random_gaps
from amodal.stimuli.sets import BUNDLED, DATA, load_shapes

GAPS = (10, 25, 50)
SLOW = ("shapelet", "formlet")  # these get one gap position on a third of the shapes
# No constant of `learned` was chosen with the outlines of these packages in view.
HELD_OUT = ("@iconify-json/twemoji", "fonts-symbola", "gcompris-qt-data")


def cases(shapes, label, positions):
    rng = np.random.default_rng(2718)
    return [
        Case(f"{label}/{gap}/{name}/{i}", label, gap, name, stimulus)
        for gap in GAPS
        for name, points in shapes.items()
        for i, stimulus in enumerate(
            islice(random_gaps(points, hidden_count(120, gap), rng), positions)
        )
    ]


def row(case, model, offset, interval):
    truth, (low, high) = case.stimulus.truth, interval or (np.nan, np.nan)
    return {
        "set": case.shape_class,
        "gap": case.gap_percent,
        "shape": case.shape,
        "model": model,
        "mae": abs(offset - truth) / case.stimulus.shape_unit,
        "coverage": np.nan if np.isnan(low) else float(low <= truth <= high),
    }


def show(title, rows):
    table = pd.DataFrame(rows)
    print(f"\n{title}")
    for value in ("mae", "coverage"):
        means = table.pivot_table(value, ["set", "model"], "gap", sort=False)
        print(f"{value}\n{means.round(3)}")
    print("learned / best thesis model, ± a standard error over shapes")
    for name, part in table.groupby("set", sort=False):
        ratios = []
        for _, own in part.groupby("gap"):
            by_shape = own.pivot_table("mae", "shape", "model")
            best = by_shape[by_shape.dropna().filter(THESIS).mean().idxmin()].dropna()
            ratio = by_shape["learned"][best.index].mean() / best.mean()
            error = (by_shape["learned"] - ratio * best).sem() / best.mean()
            ratios.append(f"{ratio:.3f} ± {error:.3f} ({best.name})")
        print(f"{name:30} {part['shape'].nunique():4} shapes ", *ratios, sep="  ", flush=True)


def in_a_study():
    for label in BUNDLED:
        shapes = list(bundled(label, 120).items())
        training, scored = {label: dict(shapes[:SHAPES])}, dict(shapes[SHAPES:])
        named = {case.name: case for case in cases(scored, label, 4 if label == "natural" else 2)}
        first = [case for name, case in named.items() if name.endswith("/0")][::3]
        quick = [name for name in MODELS if name not in SLOW]
        for chosen, models in ((named.values(), quick), (first, SLOW)):
            for r in predict(chosen, training, models).table.itertuples():
                yield row(named[r.stimulus], r.model, r.prediction_deg, (r.low_deg, r.high_deg))


def by_source():
    shapes = load_shapes("natural")
    package = pd.read_csv(DATA / "natural.credits.csv", index_col="shape")["package"]
    source = package.where(~package.str.startswith("@"), "other emoji")
    source = source.where(~package.isin(HELD_OUT), "held out")
    for label, names in source.groupby(source).groups.items():
        others = {name: points for name, points in shapes.items() if name not in names}
        every = cases({name: shapes[name] for name in names}, label, 5)
        for gap in GAPS:
            own = [case for case in every if case.gap_percent == gap]
            training = Training(
                120, hidden_count(120, gap), others, {}, dict.fromkeys(names, 0), own
            )
            for name, code in (("elastica", elastica), ("learned", learned)):
                keywords = code.train(training).keywords
                for case in own:
                    found = MODELS[name].complete(
                        case.stimulus.visible, training.n_hidden, keywords(case)
                    )
                    yield row(case, name, found.offset, found.interval)


def alone(path):
    for case in cases(load_shapes(path), "file", 6):
        for name in ("linear", "elastica", "exemplar", "learned"):
            found = complete(name, case.stimulus.visible, case.stimulus.n_hidden)
            yield row(case, name, found.offset, found.interval)


def inverted(case):
    points, n_hidden = case.stimulus.points, case.stimulus.n_hidden
    return replace(case, stimulus=occlude(-points, -n_hidden, n_hidden), rotation_deg=180)


def inversion():
    shapes = list(bundled("natural", 120).items())
    training = {"natural": dict(shapes[:SHAPES])}
    standing = cases(dict(shapes[SHAPES:]), "natural", 4)
    knowing = configure("learned", upright=1)
    runs = {
        "learned": (standing, "learned"),
        "upright": (standing, knowing),
        "inverted": ([inverted(case) for case in standing], knowing),
    }
    errors = pd.DataFrame(
        {
            name: predict(own, training, [model]).table["error"]
            for name, (own, model) in runs.items()
        }
    ).abs()
    labels = [np.array([getattr(c, key) for c in standing]) for key in ("gap_percent", "shape")]
    print("Mean absolute error, and its ratio to learned's ± a standard error over shapes")
    for gap, own in errors.groupby(labels).mean().groupby(level=0):
        plain = own["learned"]
        for name, error in own.items():
            ratio = error.mean() / plain.mean()
            doubt = (error - ratio * plain).sem() / plain.mean()
            print(f"{gap}% {name:9} {error.mean():.3f}  {ratio:.3f} ± {doubt:.3f}")


if __name__ == "__main__":
    if sys.argv[1:] == ["upright"]:
        inversion()
    elif sys.argv[1:]:
        show(sys.argv[1], alone(sys.argv[1]))
    else:
        show("In a study: 90 training shapes, and the rest cross-fitted", in_a_study())
        show("Each source of outlines, learned from the other sources only", by_source())
