"""Which fitted model describes each participant, if any does."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from amodal.analysis.completion.explained import Explained, together
from amodal.analysis.completion.fitting import Candidates, Fit
from amodal.analysis.completion.measures import ALPHA
from amodal.analysis.completion.settings import FOLDS, Settings

NONE = "none"
UNDECIDED = "undecided"
LINEAR = "linear"
MOST = 0.5  # of what could be explained: a model that explains less does not fit
_ON_CHORD = 0.5  # settings follow the chord if their RMS offset is under this share of the truth's
_FIT = ["explained", "distance", "offset", "offset_se", "stimuli"]
_FITS = ["participant", "model", "rank", *_FIT, "p"]
_BEST = ["participant", "model", *_FIT, "runner_up", "runner_up_distance", "p", "clear"]


@dataclass(frozen=True, eq=False)
class Individuals:
    """Only participants with trials enough are here."""

    fits: pd.DataFrame  # one row a participant and model
    best: pd.DataFrame  # one row a participant
    explained: dict[str, Explained]


def individuals(settings: Settings, models: Mapping[str, Candidates]) -> Individuals:
    fits, best, explained = [], [], {}
    each = settings.of_each()
    for name, own in each.items():
        if own.enough:
            fitted = {model: Fit(own, candidates) for model, candidates in models.items()}
            found = explained[name] = Explained(own, fitted, ALPHA / len(each))
            choice = _choice(found, np.nan_to_num(settings.others[own.rows.index]))
            rows = [{"participant": name} | row for row in _ranked(found, choice)]
            fits += rows
            best.append(_best(rows, choice))
    tables = pd.DataFrame(fits, columns=_FITS), pd.DataFrame(best, columns=_BEST)
    return Individuals(*tables, explained)


def _choice(found: Explained, others: np.ndarray) -> str:
    """All models and the other participants' settings show what could be explained, at least."""
    own = found.settings
    if found.explaining:
        possible = together(own, [*found.columns(), np.tile(others, (FOLDS, 1))]).sum()
        enough = found.fits[found.explaining[0]].saved.sum() >= MOST * possible
        return found.explaining[0] if enough else NONE
    varies = own.clusters.total(own.y * others).p_above < ALPHA
    return LINEAR if LINEAR in found.fits and _near_chord(own) and not varies else NONE


def _near_chord(own: Settings) -> bool:
    """The chord has no variance to explain, so it is judged by how near the settings lie to it."""
    setting, truth = own.rows["setting"], own.rows["truth_deg"] * own.rows["degree"]
    return bool((setting**2).mean() < _ON_CHORD**2 * (truth**2).mean())


def verdict(found: Explained) -> str:
    """The model that a cohort's conclusions name: the best, if it beats all that explain any."""
    if found.explaining:
        beaten = all(found.lead(name)[1] < ALPHA for name in found.explaining[1:])
        return found.explaining[0] if beaten else UNDECIDED
    on_chord = LINEAR in found.fits and found.settings.enough and _near_chord(found.settings)
    return LINEAR if on_chord and not found.agree else NONE


def _ranked(found: Explained, choice: str) -> list[dict]:
    own, fits = found.settings, found.fits
    order = sorted(fits, key=lambda name: (name != choice, -fits[name].saved.sum()))
    setting, pairs = own.rows["setting"].to_numpy(), len(fits) * (len(fits) - 1) / 2
    rows = []
    for rank, name in enumerate(order, start=1):
        apart = setting - fits[name].best[own.item]
        lead = own.clusters.total(fits[order[0]].saved - fits[name].saved)
        rows.append(
            {
                "model": name,
                "rank": rank,
                "explained": fits[name].saved.sum() / max(own.y @ own.y, 1e-9),
                "distance": abs(apart - apart.mean()).mean(),
                "offset": apart.mean(),
                "offset_se": apart.std(ddof=1) / np.sqrt(len(apart)),
                "stimuli": len(apart),
                "p": min(lead.p * pairs, 1) if rank > 1 and choice != LINEAR else np.nan,
            }
        )
    return rows


def _best(rows: list[dict], choice: str) -> dict:
    first, *rest = rows
    if choice == NONE:
        return {key: first[key] for key in ("participant", "stimuli")} | {
            "model": NONE,
            "clear": False,
        }
    best = first | {"p": max((row["p"] for row in rest), default=np.nan)}
    if rest:
        best |= {"runner_up": rest[0]["model"], "runner_up_distance": rest[0]["distance"]}
    return best | {"clear": not best["p"] >= 0.05}
