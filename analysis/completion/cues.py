"""Local and global cues: what the whole contour adds, and where people disagree.

Both questions come down to a semipartial correlation over single trials, centred within participant
and condition. Its standard error is clustered by shape and by participant, so both count as random.
Settings and predictions are offsets in shape units. Errors would not do, as they share the truth.
"""

from collections.abc import Iterator
from itertools import combinations

import numpy as np
import pandas as pd

from amodal.analysis.completion.levels import cell
from amodal.analysis.completion.measures import CONDITION, others
from amodal.analysis.completion.settings import CUES, cells
from amodal.analysis.mixed.clustered import Clusters, Estimate

GLOBAL, LOCAL = "learned", "learned-local"
OTHER_LOCAL = ("elastica", "euler")
FEWEST_SHAPES = 20  # in a condition
_FOLDS = 10


def _own(rows: pd.DataFrame) -> list[str]:
    return ["participant", *cell(rows)]


def local_models(predictions: pd.DataFrame) -> list[str]:
    """The models that make up the local account: all that were run and see only the gap's ends."""
    return [name for name in (LOCAL, *OTHER_LOCAL) if (predictions["model"] == name).any()]


def contribution(
    trials: pd.DataFrame, predictions: pd.DataFrame, more_local: pd.DataFrame | None = None
) -> pd.DataFrame:
    """The share of the settings' variance that `learned` explains beyond the local models.

    One row a condition, one a class (no gap), and one a pair of classes ("first − second").
    `gain` is the squared semipartial correlation, with its sign. Its interval is 95%, and p is
    two-sided. `local_r2` and `held_out_gain` are cross-validated over shapes. The screen's centre,
    the shape's size and the probe's start are held fixed too.

    Args:
        trials: A study's `trials`.
        predictions: Its `predictions`, with `learned` and `learned-local` among the models.
        more_local: Further local predictions to hold fixed, in degrees: a row a stimulus, a column
            each. The report gives elastica at the λ fitted to the participants.
    """
    offsets = predictions.pivot(index="stimulus", columns="model", values="prediction_deg")
    offsets = offsets[[*local_models(predictions), GLOBAL]]
    if more_local is not None:
        offsets = more_local.add_prefix("more ").reindex(offsets.index).join(offsets)
    screen = predictions.drop_duplicates("stimulus").set_index("stimulus")
    screen = screen.filter(["spacing_deg", "centre_deg"]).drop(columns=trials, errors="ignore")
    answers = cells(trials.join(screen, on="stimulus")).join(
        offsets.add_prefix("model "), on="stimulus"
    )
    columns = [f"model {name}" for name in offsets]
    # Nobody can answer beyond the probe's range, however far out a model's curve lies.
    settings = answers.groupby(CONDITION)["response_deg"]
    low, high = settings.transform("min"), settings.transform("max")
    answers[columns] = answers[columns].clip(low, high, axis=0).mul(answers["degree"], axis=0)
    rows = _standardised(answers, "setting", columns[-1], [*CUES, *columns[:-1]])

    table, classes = [], {}
    for labels, part in _parts(rows):
        value, influence = _semipartial(part)
        r, (local_r2, held_out) = _estimate(value, influence), _cross_validated(part)
        gain, low, high = (each * abs(each) for each in (value, *r.interval))
        table.append(
            labels
            | {"local_r2": local_r2, "gain": gain, "ci_low": low, "ci_high": high}
            | {"held_out_gain": held_out, "r": value, "p": r.p}
        )
        if pd.isna(labels["gap_percent"]):
            classes[labels["shape_class"]] = (
                gain,
                influence.assign(influence=2 * abs(value) * influence["influence"]),
            )
    for name, difference in _differences(classes):
        low, high = difference.interval
        table.append(
            {"shape_class": name, "gain": difference.value, "p": difference.p}
            | {"ci_low": low, "ci_high": high}
        )
    columns = ["stimuli", "local_r2", "gain", "ci_low", "ci_high", "held_out_gain", "r", "p"]
    return pd.DataFrame(table, columns=[*CONDITION, *columns])


def intervals(trials: pd.DataFrame, predictions: pd.DataFrame) -> pd.DataFrame:
    """One row an answered stimulus and model with an interval. Widths are in shape units."""
    return _intervals(trials, predictions, _disagreements(trials))


def _intervals(
    trials: pd.DataFrame, predictions: pd.DataFrame, answers: pd.DataFrame
) -> pd.DataFrame:
    about = trials[["stimulus", *CONDITION, "truth_deg", "shape_unit_deg"]]
    rows = predictions[["stimulus", "model", "low_deg", "high_deg"]].dropna()
    rows = rows.merge(about.drop_duplicates("stimulus"), on="stimulus")
    rows["width"] = (rows["high_deg"] - rows["low_deg"]) / rows["shape_unit_deg"]
    rows["covered"] = rows["truth_deg"].between(rows["low_deg"], rows["high_deg"])
    spread = answers.groupby("stimulus")["disagreement"].mean()
    return rows.join(spread, on="stimulus")[
        ["stimulus", "model", *CONDITION, "width", "covered", "disagreement"]
    ]


def disagreement(trials: pd.DataFrame, predictions: pd.DataFrame) -> pd.DataFrame:
    """The rank correlation of a model's interval width with a setting's distance from the others'.

    One row a model and condition, one a model and class (no gap), and one a model and pair of
    classes. The interval is 95%.

    Args:
        trials: `Study.trials`.
        predictions: `Study.predictions`. Only models that give an interval are used.
    """
    answers, table = _disagreements(trials), []
    for model, widths in _intervals(trials, predictions, answers).groupby("model", sort=False):
        rows = answers.join(widths.set_index("stimulus")["width"], on="stimulus").dropna()
        ranked = ["disagreement", "width", "degree"]
        rows[ranked] = rows.groupby(_own(rows))[ranked].rank(pct=True)
        found, classes = [], {}
        for labels, part in _parts(_standardised(rows, "disagreement", "width", ["degree"])):
            found.append((labels, _estimate(*(own := _semipartial(part)))))
            if pd.isna(labels["gap_percent"]):
                classes[labels["shape_class"]] = own
        found += [({"shape_class": name}, r) for name, r in _differences(classes)]
        for labels, r in found:
            low, high = r.interval
            table.append(
                {"model": model, **labels, "r": r.value, "ci_low": low, "ci_high": high, "p": r.p}
            )
    columns = ["model", *CONDITION, "stimuli", "r", "ci_low", "ci_high", "p"]
    return pd.DataFrame(table, columns=columns)


def _disagreements(trials: pd.DataFrame) -> pd.DataFrame:
    """A participant's own bias is no disagreement about a stimulus, so it is taken out."""
    rows = cells(trials)
    apart = rows["error"] - others(rows)["mean"]
    bias = apart.groupby([rows[key] for key in _own(rows)]).transform("mean")
    return rows.assign(disagreement=(apart - bias).abs())


def _standardised(cells: pd.DataFrame, y: str, x: str, known: list[str]) -> pd.DataFrame:
    """In each condition, at unit variance: y, and the part of x that `known` does not predict.

    `y_left` is what `known` leaves of y. The `held_` columns are the same residuals from fits to
    the other shapes, and `unshrink` makes up for the part of x that the fit takes by chance.
    A condition with too few shapes, or with nothing that varies, is left out.
    """
    cells = cells.dropna(subset=[y, x, *known])
    cells = cells.assign(
        **{k: pd.factorize(cells[k], sort=True)[0] for k in ("participant", "shape", "stimulus")}
    )
    values = cells[[y, x, *known]] - cells.groupby(_own(cells))[[y, x, *known]].transform("mean")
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
        named["unshrink"] = np.sqrt(
            (len(names) - 1) / (len(names) - 1 - np.linalg.matrix_rank(design))
        )
        parts.append(
            part[["stimulus", "shape", "participant", *CONDITION]].assign(fold=fold, **named)
        )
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


def _semipartial(rows: pd.DataFrame) -> tuple[float, pd.DataFrame]:
    """The correlation, and each trial's influence on it. Held-out residuals allow for leverage."""
    x, y, held_x, held_y, unshrink = (
        rows[name].to_numpy() for name in ("x", "y", "held_x", "held_y", "unshrink")
    )
    r = float((x * y).mean())
    influence = x * (held_y - r * held_x) + r * (x**2 - y**2) / 2
    influence = (influence - influence.mean()) * unshrink / len(rows)
    return float((x * y * unshrink).mean()), rows[["shape", "participant"]].assign(
        influence=influence
    )


def _estimate(value: float, influence: pd.DataFrame) -> Estimate:
    return Clusters.of(influence["shape"], influence["participant"]).estimate(
        value, influence["influence"].to_numpy()
    )


def _differences(classes: dict[str, tuple[float, pd.DataFrame]]) -> Iterator[tuple[str, Estimate]]:
    for (first, (one, own)), (second, (other, theirs)) in combinations(classes.items(), 2):
        influence = pd.concat([own, theirs.assign(influence=-theirs["influence"])])
        yield f"{first} − {second}", _estimate(one - other, influence)
