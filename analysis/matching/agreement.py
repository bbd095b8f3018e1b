"""The observers against people, stimulus by stimulus.

People and observers alike find a distractor of another category easier, so a correlation over all
trials is earned too cheaply. The one that counts is `WITHIN`: both sides less their kind's mean.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations

import numpy as np
import pandas as pd
from scipy.special import ndtr

from amodal.analysis.matching.answers import Answers

RESAMPLES = 2000
WITHIN = "within kinds"
LEAST_STIMULI, LEAST_PARTICIPANTS = 12, 2


@dataclass(frozen=True, eq=False)
class Group:
    """The trials of one condition, and the observers' answers at its occlusion.

    Arrays over resamples begin with the sample itself. Participants and stimuli are both drawn.
    """

    trials: pd.DataFrame
    answers: Sequence[Answers]

    @cached_property
    def stimuli(self) -> pd.Index:
        return pd.Index(self.trials["stimulus"].unique()).sort_values()

    @property
    def is_large_enough(self) -> bool:
        people = self.trials["participant"].nunique()
        return len(self.stimuli) >= LEAST_STIMULI and people >= LEAST_PARTICIPANTS

    def _by_stimulus(self, answers: Answers, values: np.ndarray) -> np.ndarray:
        return np.asarray(values[pd.Index(answers.stimuli).get_indexer(self.stimuli)])

    @cached_property
    def _kinds(self) -> dict[str, np.ndarray]:
        kind = self.trials.groupby("stimulus")["distractor"].first()[self.stimuli]
        return {name: (kind == name).to_numpy() for name in sorted(set(kind))}

    @cached_property
    def _draws(self) -> tuple[np.ndarray, np.ndarray]:
        """How often each participant, and each stimulus, is in each resample."""
        rng = np.random.default_rng(0)

        def counts(n: int) -> np.ndarray:
            return np.vstack([np.ones(n), rng.multinomial(n, np.full(n, 1 / n), RESAMPLES)])

        stimuli = np.empty((RESAMPLES + 1, len(self.stimuli)))
        for among in self._kinds.values():
            stimuli[:, among] = counts(among.sum())
        return counts(self.trials["participant"].nunique()), stimuli

    @np.errstate(invalid="ignore")
    def _people(self, column: str, centred: bool = False) -> np.ndarray:
        """Their mean, by [resample, stimulus]."""
        table = self.trials.groupby(["participant", "stimulus"])[column].mean().unstack()
        table = table[self.stimuli].sub(table.mean(axis=1) * centred, axis=0)
        draws = self._draws[0]
        return np.asarray(draws @ table.fillna(0).to_numpy() / (draws @ table.notna().to_numpy()))

    @cached_property
    def accuracy(self) -> np.ndarray:
        return self._people("correct")

    @cached_property
    def log_rt(self) -> np.ndarray:
        return self._people("log_rt", centred=True)

    @np.errstate(invalid="ignore", divide="ignore")
    def _correlations(self, people: np.ndarray, model: np.ndarray) -> dict[str, np.ndarray]:
        """By resample: within kinds of distractor, over all stimuli, and for each kind."""
        weights, people = self._draws[1] * np.isfinite(people), np.nan_to_num(people)

        def sums(among: np.ndarray | slice) -> np.ndarray:
            w, x, y = weights[:, among], people[:, among], model[among]
            x, y = (
                own - (w * own).sum(1, keepdims=True) / w.sum(1, keepdims=True) for own in (x, y)
            )
            return np.nan_to_num([(w * x * y).sum(1), (w * x * x).sum(1), (w * y * y).sum(1)])

        parts = {name: sums(among) for name, among in self._kinds.items()}
        further = {"all": sums(slice(None)), **parts} if len(parts) > 1 else {}
        return {
            name: np.where(np.minimum(xx, yy) > 1e-18, xy / np.sqrt(xx * yy), np.nan)
            for name, (xy, xx, yy) in {WITHIN: np.sum([*parts.values()], axis=0), **further}.items()
        }

    @cached_property
    def _with_accuracy(self) -> dict[str, dict[str, np.ndarray]]:
        return {
            a.observer.name: self._correlations(
                self.accuracy, self._by_stimulus(a, a.evidence[..., -1].mean(axis=1))
            )
            for a in self.answers
        }

    def correlations(self) -> list[dict]:
        """Of people's accuracy with each observer's final evidence for the match."""
        return [
            {"observer": name, "trials": part} | _estimate("r", draws)
            for name, parts in self._with_accuracy.items()
            for part, draws in parts.items()
        ]

    def comparisons(self) -> list[dict]:
        own = {name: parts[WITHIN] for name, parts in self._with_accuracy.items()}
        return [
            {"observer": a, "against": b} | _estimate("difference", own[a] - own[b])
            for a, b in combinations(own, 2)
        ]

    def settling(self, answers: Answers) -> np.ndarray:
        """The mean log of the iteration at which each stimulus's answer settled."""
        return self._by_stimulus(answers, np.log(answers.settled).mean(axis=1))

    def times(self) -> list[dict]:
        return [
            {"observer": a.observer.name, "trials": part} | _estimate("r", draws)
            for a in self.answers
            if a.observer.searches
            for part, draws in self._correlations(self.log_rt, self.settling(a)).items()
        ]

    def distances(self, answers: Answers) -> np.ndarray:
        """From people's accuracies, squared, by [resample, iteration].

        A few runs give a noisy accuracy, and that noise's part is taken off.
        """
        correct = self._by_stimulus(answers, answers.correct)
        share, runs = correct.mean(axis=1), correct.shape[1]
        squares = share**2 - correct.var(axis=1) / max(runs - 1, 1)
        weights, people = self._draws[1] * np.isfinite(self.accuracy), np.nan_to_num(self.accuracy)
        total = weights @ squares - 2 * (weights * people) @ share
        return np.asarray((total.T + (weights * people**2).sum(axis=1)) / weights.sum(axis=1)).T

    def best_iterations(self) -> list[dict]:
        rows = []
        for answers in (a for a in self.answers if a.observer.searches):
            best = self.distances(answers).argmin(axis=1) + 1
            low, high = np.percentile(best[1:], [2.5, 97.5], method="nearest")
            accuracy = self._by_stimulus(answers, answers.correct)[..., best[0] - 1].mean()
            rows.append(
                {"observer": answers.observer.name, "iteration": best[0], "low": low, "high": high}
                | {"accuracy_there": accuracy, "people": self.accuracy[0].mean()}
            )
        return rows


def _estimate(name: str, draws: np.ndarray) -> dict[str, float]:
    """The resamples give only the standard error: they are noisier, so their own r is too low."""
    value, se = draws[0], pd.Series(draws[1:]).std()
    limit = 1 if name == "r" else 2
    low, high = np.clip([value - 1.96 * se, value + 1.96 * se], -limit, limit)
    p = 2 * ndtr(-abs(value) / se) if se > 0 else np.nan
    return {name: value, "low": low, "high": high, "p": p}
