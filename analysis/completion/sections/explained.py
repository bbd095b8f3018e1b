"""Which fitted model describes the settings: of the cohort, and of each participant."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd

from amodal.analysis.completion import fit_plots
from amodal.analysis.completion.explained import Explained
from amodal.analysis.completion.individuals import LINEAR, MOST, NONE
from amodal.analysis.completion.measures import ALPHA
from amodal.analysis.completion.results import Results
from amodal.analysis.completion.settings import FEWEST_SHAPES, FOLDS
from amodal.analysis.mixed.clustered import Estimate
from amodal.analysis.report.page import Block, Plot, Section, Table
from amodal.analysis.report.words import counted, interval, listed

_NEGLIGIBLE = 0.05  # a share that a true model can miss, by the probe's limits and the fit's steps
_SYMBOLS = {"lam": "λ"}


def cohort_section(study: Results) -> Section:
    found, table = study.explanation, study.explained()
    blocks: list[Block] = [
        "First, all that needs no look at the shape is taken out of the settings: each "
        "participant's mean in each condition, the probe's start, the screen's centre and the "
        "shape's size. What participants still have in common is what could be explained. Each "
        f"model's settings are fitted to {FOLDS - 1} tenths of the shapes and tried on the rest. "
        "The straight line and the constant give every shape the same answer, so they explain "
        "nothing here. By chance a share can lie a little above 1 or below 0."
    ]
    if found.follow_shapes:
        caption = (
            "The share of what could be explained that each model explains, with 95% intervals."
        )
        blocks.append(Plot("explained", caption, partial(fit_plots.shares, table)))
    caption = "The same shares. A model “explains” if its held-out predictions are reliably of use."
    blocks.append(Table("explained", caption, table))
    if len(rivals := found.rivals()):
        caption = "The best model's share less each other's, with 95% intervals. p is adjusted."
        blocks.append(Table("explained-differences", caption, rivals))
    if found.explaining:
        rows = [(found.explaining[0], k, v.value, *v.interval) for k, v in found.parts.items()]
        caption = (
            "The best model's share in two parts: its own, which a mixture of all the others "
            "lacks, and the rest, which they have too."
        )
        parts = pd.DataFrame(rows, columns=["model", "part", "share", "low", "high"])
        blocks.append(Table("explained-parts", caption, parts))
    fitted = study.fitted_settings()
    caption = (
        "Settings fitted to the cohort, with 95% intervals; the file has each participant's too. "
        "The gain scales a model's offsets. Where it has no interval, the data did not ask for "
        "another than 1. A model that explains nothing has no values."
    )
    shown = pd.DataFrame(found.fitted, columns=fitted.columns[1:]).dropna(subset="value")
    for name in ("value", "low", "high"):
        shown[name] = shown[name].map(_figure)
    blocks.append(Table("fitted", caption, fitted, shown))
    return Section("Which model describes the settings", blocks, list(cohort_conclusions(study)))


def _figure(value: float) -> str:
    if pd.isna(value):
        return "–"
    return np.format_float_positional(value, 3, fractional=False, trim="-").replace("-", "−")


def _percent(share: Estimate) -> str:
    low, high = share.interval
    return interval(100 * share.value, 100 * low, 100 * high, 0).replace(" [", "% [")


def cohort_conclusions(study: Results) -> Iterator[str]:
    found, who = study.explanation, study.cohort.who
    if not found.settings.enough:
        yield (
            "There are too few shapes to say which model describes the settings. That takes about "
            f"{FEWEST_SHAPES + 10}, each answered by several participants or all by one."
        )
    elif len(followed := _followed(study.individuals.best)) > 1:
        yield f"No single model describes {who}. Each of {listed(followed.index)} fits some."
    elif found.explaining:
        yield " ".join(_best_model(found, who))
    elif followed.drop(LINEAR, errors="ignore").any():
        yield f"No model explains the settings of {who} as a whole."
    else:
        text = "No model explains these settings reliably, beyond what needs no look at the shape."
        if found.agree:
            text += f" Yet {who} agree on something in the shapes, which these models miss."
        elif study.uninformative and study.trials["participant"].nunique() > 1:
            text += " Nor were they shown to agree on anything in the shapes."
        yield text


def _best_model(found: Explained, who: str) -> Iterator[str]:
    best, parts, rivals = found.explaining[0], found.parts, found.rivals()
    share = found.share(found.fits[best].saved)
    whole = "what could be explained" if found.agree else "all the variance, noise included"
    if found.agree and share.interval[1] < MOST:
        yield f"No model explains even half of what could be explained in the settings of {who}."
    yield f"On held-out shapes, the {best} model explains {_percent(share)} of {whole}."
    rivals = rivals[rivals["second"].isin(found.explaining)]
    beaten = rivals["p_adjusted"] < ALPHA
    if beaten.any():
        yield f"That is reliably more than {listed(rivals['second'][beaten])}."
    if not beaten.all():
        yield f"These data do not set it apart from {listed(rivals['second'][~beaten])}."
    if len(rivals):
        own, common = (_percent(parts[name]) for name in ("own", "common"))
        yield f"Of that, {own} is its own, and the other models explain the remaining {common} too."
    if (left := parts.get("unexplained")) and left.interval[0] > _NEGLIGIBLE:
        yield f"It leaves {_percent(left)} unexplained at the settings tried."
    values = [
        f"{_SYMBOLS.get(setting, setting)} = {_figure(value)} [{_figure(low)}, {_figure(high)}]"
        for model, setting, value, low, high in found.fitted
        if model == best and pd.notna(low)
    ]
    if values and (share.value >= MOST or not found.agree):
        yield f"Its best fit has {listed(values)}."


def _followed(best: pd.DataFrame) -> pd.Series:
    """How many participants each model fits reliably better than every other."""
    return best.loc[best["clear"].astype(bool), "model"].value_counts()


def participant_conclusions(study: Results) -> list[str]:
    if (best := study.individuals.best).empty:
        return []
    unfit = (best["model"] == NONE).sum()
    if unfit == len(best):
        whom = "any single participant" if unfit > 1 else "this participant"
        return [f"No model fits {whom} reliably."]
    parts = [
        f"the settings of {count} stay on the chord, as {model} predicts"
        if model == LINEAR
        else f"{model} fits {count} reliably better than every other model"
        for model, count in _followed(best).items()
    ]
    if undecided := len(best) - unfit - _followed(best).sum():
        parts.append(f"the data of {undecided} leave a choice between models open")
    if unfit:
        parts.append(f"no model fits {unfit}")
    return [f"Of {counted(len(best), 'participant')}, {listed(parts)}."]


def participant_section(study: Results) -> Section:
    fits, best = study.participant_fits(), study.best_models()
    blocks: list[Block] = [
        "Each model is fitted to each participant and tried on held-out shapes, as above. It fits "
        "a participant if it explains a reliable part of their settings, and at least half of what "
        "all models and the other participants' settings explain together. The straight line fits "
        "if nothing else explains the settings and they lie near the chord."
    ]
    if few := sorted(set(study.trials["participant"]) - set(best["participant"])):
        blocks.append(f"Too few shapes were answered to judge {listed(few)}.")
    if len(fits):
        caption = (
            "The share of each participant's variance, noise included, that each model explains."
        )
        blocks.append(Plot("participants", caption, partial(fit_plots.explained_of_each, fits)))
    blocks += [
        Table(
            "best-models",
            "Each participant's best model. “offset” is their mean setting less the model's, and "
            "“distance” the mean distance that remains, in shape units. p is the largest of its "
            "tests against the other models, Bonferroni-adjusted.",
            best,
        ),
        Table("participant-fits", "Every participant against every model.", fits, folded=True),
    ]
    return Section("Each participant's model", blocks, participant_conclusions(study))
