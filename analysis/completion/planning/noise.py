"""How simulated answers vary, in shape units: as stated, or as in a pilot."""

from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd

from amodal.analysis.completion import localisation
from amodal.analysis.completion.levels import CONDITION, cell
from amodal.analysis.completion.observers import DEFAULTS
from amodal.analysis.completion.study import load
from amodal.analysis.planning.asked import Asked
from amodal.analysis.report.words import counted, either
from amodal.common.errors import InputError
from amodal.conditions.completion.keys import Response
from amodal.conditions.seeds import seeded
from amodal.experiment.completion.responses.choice import rule
from amodal.experiment.staircase import Staircase

EFFECT_SD = 0.03
FEWEST_DF = 10  # of a pilot's condition, for its noise
_STAIRCASES = 200


@dataclass(frozen=True, eq=False)
class Noise:
    """Standard deviations. `by_condition` has `trial`, and `stimulus` or NaN, by class and gap."""

    by_condition: pd.DataFrame
    bias_sd: float  # of participants, in all conditions alike
    effect_sd: float  # of participants' differences between two cells
    source: str = ""
    located: bool = False  # whether `trial` is that of whole settings already, and no precision

    @classmethod
    def of(cls, asked: Asked) -> Self:
        """What is stated takes the place of what a pilot shows."""
        usual = pd.DataFrame(
            [("", 25, DEFAULTS["noise"], np.nan)], columns=[*CONDITION, "trial", "stimulus"]
        )
        noise = (
            cls._like(asked.like)
            if asked.like
            else cls(usual, float(str(DEFAULTS["bias_sd"])), EFFECT_SD)
        )
        stated = {"trial": asked.recipe.noise, "stimulus": asked.stimulus_sd}
        table = noise.by_condition.assign(
            **{key: sd for key, sd in stated.items() if sd is not None}
        )
        more: dict[str, Any] = {"bias_sd": asked.recipe.bias_sd, "effect_sd": asked.effect_sd}
        located = noise.located and asked.recipe.noise is None
        return replace(
            noise,
            by_condition=table,
            located=located,
            **{k: v for k, v in more.items() if v is not None},
        )

    @classmethod
    def _like(cls, data: Path) -> Self:
        study = load(data, "elastica")
        trials = study.every_setting
        parts = {key: _parts(own) for key, own in trials.groupby(CONDITION)}
        if not (known := {key: own for key, own in parts.items() if own}):
            raise InputError(
                f"{data}: this pilot cannot tell noise from the differences between shapes. That "
                f"takes about {FEWEST_DF + 2} stimuli of one condition, each answered twice or by "
                "two people. State --noise instead."
            )
        table = pd.DataFrame(
            [(*key, *own[:2]) for key, own in known.items()],
            columns=[*CONDITION, "trial", "stimulus"],
        )
        people, usual = pd.concat([own[2] for own in known.values()], axis=1), cls.of(Asked(()))
        source = (
            f"a pilot of {counted(len(people), 'participant')} "
            f"({study.cohort.stamp.lower() or 'real data'})"
        )
        if len(people) < 3:
            return cls(
                table,
                usual.bias_sd,
                usual.effect_sd,
                f"{source}, too few to show how people differ",
                True,
            )
        covariance = people.cov().to_numpy()
        own = max(
            np.nanmean(np.diag(covariance)) - np.mean([each[3] for each in known.values()]), 0
        )
        apart = covariance[~np.eye(len(covariance), dtype=bool)]
        shared = np.clip(np.nanmean(apart), 0, own) if np.isfinite(apart).any() else own
        effect_sd = np.sqrt(2 * (own - shared)) if len(covariance) > 1 else usual.effect_sd
        return cls(table, float(np.sqrt(shared)), float(effect_sd), source, True)

    def on(self, shown: pd.DataFrame, response: Response) -> pd.DataFrame:
        """`trial` and `stimulus` for each row's mean setting, from the nearest condition."""
        table, found = self.by_condition, []
        for (label, gap), rows in shown.groupby(CONDITION):
            apart = (table["gap_percent"] - gap).abs() + 1e-3 * (table["shape_class"] != label)
            trial, stimulus = table.loc[apart.idxmin(), ["trial", "stimulus"]]
            if response.method == "choice" and not self.located:
                unit_deg, range_deg = rows[["shape_unit_deg", "range_deg"]].median()
                trial = _location_sd(
                    trial,
                    range_deg / unit_deg,
                    response.least_step_arcmin / 60 / unit_deg,
                    response.staircase_trials,
                )
            found.append(
                pd.DataFrame({"trial": trial / np.sqrt(rows["showings"]), "stimulus": stimulus})
            )
        return pd.concat(found).loc[shown.index]

    def sentence(self, differences: bool, observer: str) -> str:
        """`observer` is empty if no errors were drawn for shapes."""

        def span(name: str) -> str:
            return " to ".join(
                either([sd])
                for sd in dict.fromkeys(self.by_condition[name].agg(["min", "max"]).round(3))
            )

        text = (
            (
                f"In shape units, answers had an SD of {span('trial')} from trial to trial. "
                f"Participants' biases had an SD of {self.bias_sd:.2g}"
            )
            + f", and their differences between conditions one of {self.effect_sd:.2g}"
            * differences
            + "."
        )
        if observer and self.by_condition["stimulus"].isna().any():
            text += f" Mean errors varied between shapes as those of the {observer} model do."
        elif observer:
            text += f" Mean errors had an SD of {span('stimulus')} between shapes."
        return text + f" Values that we did not state came from {self.source}." * bool(self.source)


def _parts(rows: pd.DataFrame) -> tuple[float, float, pd.DataFrame, float] | None:
    """The SDs of trials and stimuli; each participant's effect by cell, and its noise variance."""
    own = [rows[key] for key in ("participant", *cell(rows))]
    person = pd.Series(0.0, rows.index)
    for _ in range(20):  # one round is exact if everyone answered everything
        stimulus = (rows["error"] - person).groupby(rows["stimulus"]).transform("mean")
        person = (rows["error"] - stimulus).groupby(own).transform("mean")
    cells = rows.groupby(cell(rows)).ngroups
    df = len(rows) - rows["stimulus"].nunique() - person.groupby(own).ngroups + cells
    if df < FEWEST_DF:
        return None
    trial = ((rows["error"] - stimulus - person) ** 2).sum() / df
    each = stimulus.groupby([rows["stimulus"], *own[1:]]).agg(["first", "size"])
    centred = each["first"] - each.groupby(cell(rows))["first"].transform("mean")
    between = (centred**2).sum() / max(len(each) - cells, 1) - trial * (1 / each["size"]).mean()
    people = person.groupby(own).agg(["first", "size"])
    return (
        np.sqrt(trial),
        np.sqrt(max(between, 0)),
        people["first"].unstack(cell(rows)),
        trial * (1 / people["size"]).mean(),
    )


@cache
def _location_sd(precision: float, limit: float, least_step: float, trials: int) -> float:
    """The error of a location, from simulated staircases and the analysis's own fit."""
    rng = seeded("staircases")
    true = rng.uniform(-limit / 2, limit / 2, _STAIRCASES)
    stairs = {
        sign: Staircase(rule(limit, least_step), np.full(_STAIRCASES, limit / 2))
        for sign in (1, -1)
    }
    dots, outside = np.empty((2, trials, _STAIRCASES))
    for number in range(trials):
        sign = 1 - 2 * (number % 2)
        dots[number] = sign * stairs[sign].level
        outside[number] = dots[number] > rng.normal(true, precision)
        stairs[sign].add((outside[number] == (sign > 0)).astype(int))
    found = localisation.fitted([(*pair, limit) for pair in zip(dots.T, outside.T, strict=True)])
    return float((found[:, 0] - true).std())
