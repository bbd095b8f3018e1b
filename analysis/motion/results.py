"""A motion cohort's thresholds and strategies, as tables."""

from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from amodal.analysis import psychometric
from amodal.analysis.cohort import Cohort
from amodal.analysis.psychometric import Fit
from amodal.common.console import progress
from amodal.conditions.motion.config import Condition, MotionConfig
from amodal.experiment.motion.judgements import judgement_of
from amodal.models.motion.kalman import STATES, evidence
from amodal.stimuli.motion import Arc

SET = ["participant", "study", "sampling"]  # the angles that are classed together
CONTINUOUS = "continuous"
NONE = "none"  # the strategy of someone who guesses
MIN_TRIALS = 6  # a run with fewer gets no fit
_VAGUE_SDS = 3  # a fit is vague if fewer of its SDs lie between 0 and the tick's limit
# The log Bayes factor below which each word applies; 3 and 20 are the conventional steps.
_STRENGTHS = {"weak": np.log(3), "moderate": np.log(20), "strong": np.inf}


@dataclass(frozen=True, eq=False)
class Run:
    """One participant's answers in one condition of one study, over all their sessions of it."""

    participant: str
    config: MotionConfig
    condition: Condition
    trials: int
    fit: Fit | None

    @classmethod
    def of(cls, participant: str, config: MotionConfig, condition: Condition, rows: Any) -> "Run":
        judgement, fit = judgement_of(config), None
        if len(rows) >= MIN_TRIALS:
            floor = 0.5 if condition.standard_ms else psychometric.LAPSE
            levels, yes = rows[judgement.LEVEL], judgement.yes(rows)
            fit = psychometric.fit(levels, yes, judgement.rule(condition), floor)
        return cls(participant, config, condition, len(rows), fit)

    @property
    def arc(self) -> Arc:
        return self.config.arc(self.condition)

    @property
    def note(self) -> str:
        if self.fit is None:
            return "too few trials" if self.trials < MIN_TRIALS else "the answers never changed"
        if self.condition.standard_ms and self.fit.log_odds < 0:
            return "the answers are at chance"
        if not self.fit.bracketed:
            return "beyond the levels shown"
        vague = self.fit.spread > self.config.extrapolation.limit_deg / _VAGUE_SDS
        return "the answers hardly depend on the tick" if vague else ""

    def row(self, **condition: Any) -> dict[str, Any]:
        who = {"participant": self.participant, "study": self.config.name}
        return who | condition | {"trials": self.trials}


@dataclass(frozen=True, eq=False)
class Results:
    """A motion study's thresholds and strategies, as `load` returns them.

    Its tables are DataFrames. Studies of different names are never pooled.

    Attributes:
        cohort: The chosen sessions, as in `Study`.
    """

    cohort: Cohort

    @cached_property
    def frames(self) -> pd.DataFrame:
        """One row a session: its dropped frames, early presses and cue."""
        return pd.DataFrame(
            {
                "participant": member.participant,
                "session": member.number,
                "shown": len(rows := member.rows.query("practice == 0")),
                "dropped_frames": int((rows["dropped_frames"] > 0).sum()),
                "repeated": int(rows["repeated"].sum()),
                "used": len(_usable(rows, member.session.info.kind)),
                "early_presses": int((rows["early_presses"] > 0).sum()),
                "visual_cue": int((rows["tone"] == 0).sum()),
                "median_rt_s": rows["rt_s"].median(),
            }
            for member in self.cohort.members
        )

    @cached_property
    def runs(self) -> list[Run]:
        """The fits behind the tables: one for each participant, study and condition."""
        pools: dict[Any, list[tuple[Any, Condition, pd.DataFrame]]] = defaultdict(list)
        for member in self.cohort.members:
            config: Any = member.session.config
            rows = _usable(member.rows, member.session.info.kind)
            for number, c in enumerate(config.conditions, start=1):
                key = (member.participant, config.name, config.arc(c), c.standard_ms)
                pools[key].append((config, c, rows[rows["staircase"] == number]))
        return [
            Run.of(key[0], *pool[0][:2], pd.concat(rows for *_, rows in pool))
            for key, pool in progress(pools.items(), "Fitting")
        ]

    @cached_property
    def sets(self) -> dict[tuple[str, ...], list[Run]]:
        """The extrapolation runs by participant, study and sampling, in order of curvature."""
        sets = defaultdict(list)
        for run in self.runs:
            if run.config.judgement == "extrapolation":
                sets[run.participant, run.config.name, str(run.arc.sampling)].append(run)
        return {
            key: sorted(own, key=lambda r: r.arc.curvature_per_deg) for key, own in sets.items()
        }

    @cached_property
    def angles(self) -> pd.DataFrame:
        """One row a staircase, with the end points of each model at its best noise levels."""
        return pd.DataFrame([row for rows, _ in self._classed.values() for row in rows])

    @cached_property
    def strategies(self) -> pd.DataFrame:
        """One row a participant, study and sampling. `main` marks the one that classes a person.

        That is their continuous motion if they saw any, in the study where they saw the most.
        """
        table = pd.DataFrame([row for _, row in self._classed.values() if row])
        if table.empty:
            return table
        ranked = table.assign(whole=table["sampling"] == CONTINUOUS)
        ranked = ranked.sort_values(["whole", "trials"], ascending=False, kind="stable")
        return table.assign(main=~ranked.duplicated("participant"))

    @cached_property
    def main(self) -> pd.DataFrame:
        """One row a classed participant."""
        table = self.strategies
        return table[table["main"] & (table["strategy"] != NONE)] if len(table) else table

    @cached_property
    def sensitivity(self) -> pd.DataFrame:
        """One row a smoothness staircase. Thresholds are the test's extra smoothness, in ms."""
        rows = []
        for run in self.runs:
            if run.condition.standard_ms:
                values = [np.nan] * 4
                if (fit := run.fit) and fit.log_odds >= 0:
                    values = [10**fit.threshold, *10**fit.interval, (10**fit.replicates).std()]
                names = ("threshold_ms", "low_ms", "high_ms", "threshold_sd_ms")
                row = run.row(standard_ms=run.condition.standard_ms)
                rows.append(row | dict(zip(names, values, strict=True)) | {"note": run.note})
        return pd.DataFrame(rows)

    @cached_property
    def _classed(self) -> dict[tuple[str, ...], tuple[list[dict], dict | None]]:
        return {key: classify(runs) for key, runs in self.sets.items()}


def _usable(rows: pd.DataFrame, kind: str) -> pd.DataFrame:
    """A pilot's window may drop frames on every trial, so there the last attempt counts anyway."""
    spoilt = rows["repeated"] if kind == "pilot" else rows["dropped_frames"]
    return rows[(rows["practice"] == 0) & (spoilt == 0)]


def _angle_row(run: Run) -> dict[str, Any]:
    values = [np.nan] * 5
    if fit := run.fit:
        values = [fit.threshold, *fit.interval, fit.replicates.std(), fit.spread]
    names = ("angle_deg", "low_deg", "high_deg", "se_deg", "spread_deg")
    row = run.row(sampling=str(run.arc.sampling), curvature_per_deg=run.arc.curvature_per_deg)
    row |= dict(zip(names, values, strict=True)) | {"true_deg": run.arc.exit_deg}
    return row | {f"{kind}_deg": np.nan for kind in STATES} | {"note": run.note}


def classify(runs: list[Run]) -> tuple[list[dict], dict | None]:
    """A set's rows of angles, and its strategy. A straight path alone tells nothing."""
    rows = [_angle_row(run) for run in runs]
    arcs = [run.arc for run in runs if run.fit]
    if not any(arc.curvature_per_deg for arc in arcs):
        return rows, None
    who = {key: rows[0][key] for key in SET} | {"trials": sum(run.trials for run in runs)}
    who["angles"] = len(arcs)
    if sum(run.fit.log_odds for run in runs if run.fit) < 0:
        guessed = [row | {"note": row["note"] or "the answers look like guesses"} for row in rows]
        return guessed, who | {"strategy": NONE}
    fitted = [row for row, run in zip(rows, runs, strict=True) if run.fit]
    angle, se, true = np.array([[r["angle_deg"], r["se_deg"], r["true_deg"]] for r in fitted]).T
    fits = {kind: evidence(kind, arcs, angle, se) for kind in STATES}
    for kind, fit in fits.items():
        for row, end_point in zip(fitted, fit.angles_deg, strict=True):
            row[f"{kind}_deg"] = end_point
    ratio = fits["quadratic"].log_evidence - fits["linear"].log_evidence
    best = fits[strategy := "quadratic" if ratio > 0 else "linear"]
    centred = true - true.mean()
    weights = centred / (centred @ centred) if len(arcs) > 1 else np.array([np.nan])
    return rows, who | {
        "strategy": strategy,
        "log_ratio": ratio,
        "strength": next(word for word, below in _STRENGTHS.items() if abs(ratio) < below),
        "slope": weights @ angle,
        "slope_se": np.linalg.norm(weights * se),
        "error_deg": np.abs(angle - true).mean(),
        "misfit_deg": np.sqrt(np.mean((angle - best.angles_deg) ** 2)),
        **{f"log_evidence_{kind}": fit.log_evidence for kind, fit in fits.items()},
        "measurement_sd": best.measurement_sd,
        "process_sd": best.process_sd,
    }
