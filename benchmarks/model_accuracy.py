"""The thesis models' errors on the bundled shapes, and the formlet paper's occlusion experiment."""

from itertools import islice

import numpy as np
import pandas as pd
import shapely

from amodal.models import complete
from amodal.models.pursuit import formlet, shapelet
from amodal.models.study import Case, predict
from amodal.models.training import SHAPES, bundled
from amodal.stimuli.gaps import hidden_count, random_gaps
from amodal.stimuli.sets import BUNDLED

GAPS = (10, 25, 50)
COUNTS = (0, 1, 2, 4, 8, 16, 32)


def gaps_of(shapes, percent, per_shape):
    rng = np.random.default_rng(percent)
    for name, points in shapes.items():
        for stimulus in islice(random_gaps(points, hidden_count(120, percent), rng), per_shape):
            yield name, stimulus


def errors():
    """300 shapes of each class, with three gaps of each size; λ from 90 others."""
    cases, training = [], {}
    for source in BUNDLED:
        shapes = list(bundled(source, 120).items())
        training[source] = dict(shapes[:SHAPES])
        for percent in GAPS:
            for name, stimulus in gaps_of(dict(shapes[-300:]), percent, 3):
                cases.append(Case(str(len(cases)), source, percent, name, stimulus))
    found = predict(cases, training)
    print(*found.notes, found.lambda_curves.query("chosen").to_string(index=False), sep="\n")
    about = pd.DataFrame(map(vars, cases)).drop(columns="stimulus").set_index("name")
    table = found.table.join(about, on="stimulus").assign(absolute=found.table["error"].abs())
    cells = table.groupby(["shape_class", "model", "gap_percent"], sort=False)
    summary = cells.agg(bias=("error", "mean"), mae=("absolute", "mean"), se=("absolute", "sem"))
    print("\nError in shape units", summary.unstack().round(3).to_string(), sep="\n")
    return cases, table[table["model"] == "elastica"]


def discretisation(cases, elastica):
    change = []
    for case, row in zip(cases, elastica.itertuples(), strict=True):
        s = case.stimulus
        fine = complete("elastica", s.visible, s.n_hidden, lam=row.lam, segments=768)
        change.append(abs(fine.offset - row.prediction_deg) / s.shape_unit)
    median, high = np.quantile(change, [0.5, 0.99])
    print(f"\nElastica, 48 against 768 segments: median {median:.5f}, 99th percentile {high:.4f}")


def handedness(cases):
    change = []
    for s in (case.stimulus for case in cases[::9]):
        mirrored = (s.visible * [-1, 1])[::-1]
        a, b = (complete("shapelet", dots, s.n_hidden).offset for dots in (s.visible, mirrored))
        change.append((b - a) / s.shape_unit)
    typical, mean = np.median(np.abs(change)), np.mean(change)
    print(f"Shapelet offset of a mirror image: median change {typical:.3f}, mean {mean:+.3f}")


def distance(a, b):
    """Symmetric RMS distance from each curve's dots to the nearest point of the other curve."""
    one = shapely.distance(shapely.points(a), shapely.LineString(b))
    other = shapely.distance(shapely.points(b), shapely.LineString(a))
    return np.sqrt((np.mean(one**2) + np.mean(other**2)) / 2)


def occlusion():
    rows = []
    for percent in (10, 30):
        for _, s in gaps_of(bundled("natural", 120), percent, 2):
            seen = len(s.visible)
            for model in (shapelet, formlet):
                for count in COUNTS:
                    fit = model.fit(s.visible, s.n_hidden, count)
                    labels = percent, model.__name__.rpartition(".")[2], count
                    visible = distance(fit[:seen], s.visible) / s.shape_unit
                    rows.append((*labels, visible, distance(fit[seen:], s.hidden) / s.shape_unit))
    table = pd.DataFrame(rows, columns=["gap_percent", "model", "count", "visible", "hidden"])
    means = table.groupby(["gap_percent", "model", "count"]).mean().unstack()
    print("\nOcclusion experiment, in shape units; 0 components is the ellipse")
    for part in ("visible", "hidden"):
        ratio = means[part][COUNTS[-1]] / means[part][0]
        print(part, means[part].assign(of_ellipse=ratio).round(3).to_string(), sep="\n")


if __name__ == "__main__":
    scored, elastica_rows = errors()
    discretisation(scored, elastica_rows)
    handedness(scored)
    occlusion()
