"""Local and global cues: what the whole contour adds, and where people disagree.

Both questions come down to a semipartial correlation over single trials, centred within participant
and condition. Its standard error is clustered by shape and by participant, so both count as random.
Settings and predictions are offsets in shape units. Errors would not do, as they share the truth.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations

import numpy as np
import pandas as pd
from scipy import stats

from amodal.analysis.completion.measures import CONDITION, others

GLOBAL, LOCAL = "learned", "learned-local"
OTHER_LOCAL = ("elastica", "euler")
FEWEST_SHAPES = 20  # in a condition
_FOLDS = 10
_CELL = ["participant", *CONDITION]


def local_models(predictions: pd.DataFrame) -> list[str]:
    """The models that make up the local account: all that were run and see only the gap's ends."""
    return [name for name in (LOCAL, *OTHER_LOCAL) if (predictions["model"] == name).any()]


def contribution(trials: pd.DataFrame, predictions: pd.DataFrame) -> pd.DataFrame:
    """The share of the settings' variance that `learned` explains beyond the local models.

    One row a condition, one a class (no gap), and one a pair of classes ("first − second").
    `local_r2` and `gain` are cross-validated over shapes. The interval is 95%, and p two-sided.

    Args:
        trials: `Study.trials`.
        predictions: `Study.predictions`, with `learned` and `learned-local` among the models.
    """
    local = local_models(predictions)
    offsets = predictions.pivot(index="stimulus", columns="model", values="prediction_deg")
    cells = _cells(trials).join(offsets[[*local, GLOBAL]].add_prefix("model "), on="stimulus")
    columns = [f"model {name}" for name in (*local, GLOBAL)]
    # Nobody can answer beyond the probe's range, however far out a model's curve lies.
    settings = cells.groupby(CONDITION)["response_deg"]
    low, high = settings.transform("min"), settings.transform("max")
    cells[columns] = cells[columns].clip(low, high, axis=0).div(cells["shape_unit_deg"], axis=0)
    cells["setting"] = cells["response_deg"] / cells["shape_unit_deg"]
    rows = _standardised(cells, "setting", columns[-1], ["size", *columns[:-1]])

    table, classes = [], {}
    for labels, part in _parts(rows):
        r = _Estimate.of(part)
        local_r2, gain = _cross_validated(part)
        low, high = np.maximum(r.interval, 0) ** 2
        table.append(
            labels
            | {"local_r2": local_r2, "gain": gain, "ci_low": min(low, gain)}
            | {"ci_high": max(high, gain), "r": r.value, "p": r.p}
        )
        if pd.isna(labels["gap_percent"]):
            classes[labels["shape_class"]] = (gain, r.squared())
    for first, second in combinations(classes, 2):
        (gain, one), (other_gain, other) = classes[first], classes[second]
        difference = _Estimate(one.value - other.value, pd.concat([one.pulls, -other.pulls]))
        low, high = difference.interval
        table.append(
            {"shape_class": f"{first} − {second}", "gain": gain - other_gain, "p": difference.p}
            | {"ci_low": min(low, gain - other_gain), "ci_high": max(high, gain - other_gain)}
        )
    columns = ["stimuli", "local_r2", "gain", "ci_low", "ci_high", "r", "p"]
    return pd.DataFrame(table, columns=[*CONDITION, *columns])


def intervals(trials: pd.DataFrame, predictions: pd.DataFrame) -> pd.DataFrame:
    """One row an answered stimulus and model with an interval. Widths are in shape units."""
    about = trials[["stimulus", *CONDITION, "truth_deg", "shape_unit_deg"]]
    rows = predictions[["stimulus", "model", "low_deg", "high_deg"]].dropna()
    rows = rows.merge(about.drop_duplicates("stimulus"), on="stimulus")
    rows["width"] = (rows["high_deg"] - rows["low_deg"]) / rows["shape_unit_deg"]
    rows["covered"] = rows["truth_deg"].between(rows["low_deg"], rows["high_deg"])
    spread = _disagreements(trials).groupby("stimulus")["disagreement"].mean()
    return rows.join(spread, on="stimulus")[
        ["stimulus", "model", *CONDITION, "width", "covered", "disagreement"]
    ]


def disagreement(trials: pd.DataFrame, predictions: pd.DataFrame) -> pd.DataFrame:
    """The rank correlation of a model's interval width with a setting's distance from the others'.

    One row a model and condition, and one a model and class (no gap). The interval is 95%.

    Args:
        trials: `Study.trials`.
        predictions: `Study.predictions`. Only models that give an interval are used.
    """
    cells, table = _disagreements(trials), []
    for model, widths in intervals(trials, predictions).groupby("model", sort=False):
        rows = cells.join(widths.set_index("stimulus")["width"], on="stimulus").dropna()
        ranked = ["disagreement", "width", "size"]
        rows[ranked] = rows.groupby(_CELL)[ranked].rank(pct=True)
        for labels, part in _parts(_standardised(rows, "disagreement", "width", ["size"])):
            r = _Estimate.of(part)
            low, high = r.interval
            table.append(
                {"model": model, **labels, "r": r.value, "ci_low": low, "ci_high": high, "p": r.p}
            )
    columns = ["model", *CONDITION, "stimuli", "r", "ci_low", "ci_high", "p"]
    return pd.DataFrame(table, columns=columns)


def _cells(trials: pd.DataFrame) -> pd.DataFrame:
    """One row a participant and stimulus. `size` takes up effects that are constant in degrees."""
    keys = ["stimulus", "shape", *_CELL]
    cells = trials.groupby(keys, as_index=False)[["response_deg", "shape_unit_deg", "error"]].mean()
    return cells.assign(size=1 / cells["shape_unit_deg"])


def _disagreements(trials: pd.DataFrame) -> pd.DataFrame:
    """A participant's own bias is no disagreement about a stimulus, so it is taken out."""
    cells = _cells(trials)
    apart = cells["error"] - others(cells)["mean"]
    bias = apart.groupby([cells[key] for key in _CELL]).transform("mean")
    return cells.assign(disagreement=(apart - bias).abs())


def _standardised(cells: pd.DataFrame, y: str, x: str, known: list[str]) -> pd.DataFrame:
    """In each condition, at unit variance: y, and the part of x that `known` does not predict.

    `y_left` is what `known` leaves of y. The `held_` columns are the same residuals from fits to
    the other shapes, and `unshrink` makes up for the part of x that the fit takes by chance.
    A condition with too few shapes, or with nothing that varies, is left out.
    """
    cells = cells.dropna(subset=[y, x, *known])
    values = cells[[y, x, *known]] - cells.groupby(_CELL)[[y, x, *known]].transform("mean")
    parts = []
    for _, part in cells.groupby(CONDITION):
        shape, names = pd.factorize(part["shape"], sort=True)
        pair, design = np.split(values.loc[part.index].to_numpy(dtype=float), [2], axis=1)
        left = pair - design @ np.linalg.lstsq(design, pair)[0]
        scale = np.array([pair[:, 0].std(), left[:, 1].std()])
        if len(names) < FEWEST_SHAPES or scale.min() < 1e-9:
            continue
        fold, held = shape % _FOLDS, np.empty_like(pair)
        for out in fold == np.arange(_FOLDS)[:, None]:
            held[out] = pair[out] - design[out] @ np.linalg.lstsq(design[~out], pair[~out])[0]
        columns = np.c_[pair[:, 0] / scale[0], left / scale, held / scale].T
        named = dict(zip(("y", "y_left", "x", "held_y", "held_x"), columns, strict=True))
        named["unshrink"] = np.sqrt((len(names) - 1) / (len(names) - 1 - len(known)))
        parts.append(part[["stimulus", "shape", *_CELL]].assign(fold=fold, **named))
    return pd.concat(parts) if parts else cells[:0]


def _parts(rows: pd.DataFrame) -> Iterator[tuple[dict, pd.DataFrame]]:
    """Each class as a whole, and then at each of its gaps."""
    for shape_class, whole in rows.groupby("shape_class"):
        for gap, part in [(np.nan, whole), *whole.groupby("gap_percent")]:
            count = part["stimulus"].nunique()
            yield {"shape_class": shape_class, "gap_percent": gap, "stimuli": count}, part


def _cross_validated(rows: pd.DataFrame) -> tuple[float, float]:
    """R² of the local models on held-out shapes, and its rise when x joins with a weight ≥ 0."""
    x, y, fold = (rows[name].to_numpy() for name in ("x", "y_left", "fold"))
    xy, xx = (np.bincount(fold, product) for product in (x * y, x * x))
    weight = np.maximum((xy.sum() - xy) / (xx.sum() - xx), 0)[fold]
    before = (rows["held_y"] ** 2).mean()
    return 1 - before, before - ((rows["held_y"] - weight * rows["held_x"]) ** 2).mean()


@dataclass(frozen=True, eq=False)
class _Estimate:
    value: float
    pulls: pd.Series  # each trial's first-order pull on the value, by shape and participant

    @classmethod
    def of(cls, rows: pd.DataFrame) -> "_Estimate":
        """The semipartial correlation. Residuals of held-out shapes allow for leverage."""
        x, y = rows["x"], rows["y"]
        r = float((x * y).mean())
        pulls = x * (rows["held_y"] - r * rows["held_x"]) + r * (x**2 - y**2) / 2
        pulls = (pulls - pulls.mean()) * rows["unshrink"] / len(rows)
        index = pd.MultiIndex.from_frame(rows[["shape", "participant"]])
        return cls(float((x * y * rows["unshrink"]).mean()), pulls.set_axis(index))

    def squared(self) -> "_Estimate":
        r = max(self.value, 0)
        return _Estimate(r**2, 2 * r * self.pulls)

    @cached_property
    def error(self) -> tuple[float, float]:
        """The two-way clustered standard error, and Satterthwaite's degrees of freedom."""
        sums = [self.pulls.groupby(level=level).sum() for level in (0, 1, [0, 1])]
        counts = np.array([len(each) for each in sums])
        free = np.maximum(counts - 1, 1)
        shapes, people, both = np.array([(each**2).sum() for each in sums]) * counts / free
        variance = shapes + max(people - both, 0) + 1e-100
        noise = shapes**2 / free[0] + (people > both) * people**2 / free[1] + 1e-200
        return np.sqrt(variance), max(variance**2 / noise, 1)

    @property
    def interval(self) -> np.ndarray:
        se, df = self.error
        return self.value + np.array([-1, 1]) * se * stats.t.isf(0.025, df)

    @property
    def p(self) -> float:
        se, df = self.error
        return float(2 * stats.t.sf(abs(self.value) / se, df))
