"""Maximum-entropy controls: simple equilateral polygons with a set's turning angles.

The most random distribution with a given histogram of angles has one weight per bin, and one more
term matches the correlation of neighbouring angles (see `linkage`). The weights are adjusted while
many chains run, and then frozen. Each control is the last state of its own chain, which began as
a circle. Further chains begin as the set's own shapes, only to show whether a start is forgotten.
"""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from joblib import Parallel, delayed

from amodal.common.console import progress
from amodal.stimuli.geometry import as_complex, as_points, turning_angles
from amodal.stimuli.statistics import angle_distance, compactness, neighbour_correlation
from amodal.stimuli.synthesis.linkage import walk

GOOD_DISTANCE = 0.02  # Kolmogorov–Smirnov
GOOD_CORRELATION = 0.03  # the largest difference
_MIXED_SES = 3  # standard errors within which a trace of the start may be chance
_FITTING_ROUNDS, _FROZEN_ROUNDS = 24, 6
_MOVES_PER_DOT = 25  # in one round
_SHORT_DOTS, _LONG_DOTS = 60, 120  # shorter contours get no fewer moves; longer ones more a dot
_RUNS = (1, 2, 4)  # the lengths of the first run, and of those that follow a poor result
_FEWEST_CHAINS = 64  # the weights are fitted to the chains' pooled angles, so a few will not do
_CHOICES = 200  # of a smaller count among those chains
_BATCHES = 32  # of chains, for the threads to share
# The bins' edges. They are finer in the tails, where equal shares would span wide ranges of angle.
_TAILS = np.array([0, 0.001, 0.002, 0.004, 0.008, 0.016, 0.025])
_QUANTILES = np.r_[_TAILS, np.linspace(0.04, 0.96, 70), 1 - _TAILS[::-1]]
_FINE_RAD, _COARSE_RAD = 0.0002, 0.03  # the narrowest bin, without and with a spike of equal angles
_EMPTY_SHARE = 1e-5  # added to each bin, so that an empty one has a finite log weight


@dataclass(frozen=True, eq=False)
class Synthesis:
    """Controls for a set, and the compactness of the chains by how they began."""

    shapes: np.ndarray
    like: np.ndarray
    from_circles: np.ndarray
    from_set: np.ndarray
    set_starts: np.ndarray
    correlation_wanted: bool

    @property
    def disagreement(self) -> float:
        """The two kinds of chain's difference in mean compactness, in standard errors."""
        groups = self.from_circles, self.from_set
        error = np.sqrt(sum(group.var(ddof=1) / len(group) for group in groups))
        return float(abs(groups[0].mean() - groups[1].mean()) / max(error, 1e-4))

    @property
    def memory(self) -> float:
        """The correlation of first and last compactness, over the chains that began in the set."""
        varies = min(self.set_starts.std(), self.from_set.std()) > 1e-6
        return float(np.corrcoef(self.set_starts, self.from_set)[0, 1]) if varies else 0.0

    @property
    def mixed(self) -> bool:
        forgotten = self.memory < _MIXED_SES / np.sqrt(len(self.from_set))
        return bool(self.disagreement < _MIXED_SES and forgotten)

    @property
    def binned_distance(self) -> float:
        """The distance between the angles, each rounded to the resolution of the set's bins."""
        return angle_distance(self.shapes, self.like, _resolution(turning_angles(self.like)))

    @property
    def correlation_missed(self) -> bool:
        difference = neighbour_correlation(self.shapes) - neighbour_correlation(self.like)
        return self.correlation_wanted and abs(difference) > GOOD_CORRELATION

    @property
    def improvable(self) -> bool:
        unmatched = self.binned_distance > GOOD_DISTANCE
        return unmatched or self.correlation_missed or not self.mixed

    def report(self) -> str:
        """How well the controls match and whether the chains mixed, with the mend if not."""
        distance = angle_distance(self.shapes, self.like)
        matched = {True: "matched", False: "NOT matched"}
        neighbours = matched[not self.correlation_missed]
        lines = [
            f"Turning angles: {matched[distance <= GOOD_DISTANCE]}. "
            f"The Kolmogorov-Smirnov distance is {distance:.4f}; up to {GOOD_DISTANCE} is good.",
            f"Neighbouring angles: {neighbours if self.correlation_wanted else 'left free'}. "
            f"They correlate {neighbour_correlation(self.shapes):+.3f}, "
            f"and {neighbour_correlation(self.like):+.3f} in the set.",
            f"Chains: {'mixed' if self.mixed else 'NOT mixed'}. Compactness is "
            f"{self.from_circles.mean():.3f} from circles and {self.from_set.mean():.3f} from the "
            f"set's shapes, {self.disagreement:.1f} standard errors apart, "
            f"and correlates {self.memory:+.2f} with its start.",
        ]
        if distance > GOOD_DISTANCE and _resolution(turning_angles(self.like)) == _COARSE_RAD:
            lines.append(
                "Many of the set's angles are equal, as along straight edges, and random shapes "
                f"cannot copy that. With angles rounded to {_COARSE_RAD} rad, "
                f"the distance is {self.binned_distance:.4f}."
            )
        if self.improvable and self.mixed and len(self.shapes) < _FEWEST_CHAINS:
            lines.append("So few shapes can differ that much by chance. Raise --count.")
        elif self.improvable:
            lines.append("Run it again with a higher --effort, such as 4.")
        return "\n".join(lines)


@dataclass(frozen=True, eq=False)
class _Potential:
    edges: np.ndarray
    target: np.ndarray  # the share of angles in each bin
    log_weights: np.ndarray
    stiffness: float = 0.0

    @classmethod
    def of(cls, angles: np.ndarray) -> Self:
        resolution = _resolution(angles)
        cells = np.round(np.quantile(angles, _QUANTILES) / resolution)
        # The commonest value, and any that fills several quantiles, gets a bin of its own.
        values, counts = np.unique(np.round(angles / resolution), return_counts=True)
        tied = np.r_[values[counts.argmax()], cells[1:][np.diff(cells) == 0]]
        cells = np.unique(np.r_[cells[0], cells + 1, tied, tied + 1]) - 0.5
        edges = (cells * resolution).clip(-np.pi, np.pi)
        target = _shares(angles, edges)
        return cls(edges, target, np.log(target / np.diff(edges)))

    def adjusted(self, shapes: np.ndarray, correlation: float | None, rate: float) -> Self:
        """A damped Newton step toward the target histogram and, if given, correlation."""
        angles = turning_angles(shapes)
        now = _shares(angles, self.edges)
        step = 2 * (self.target - now) / (self.target + now)
        stiffness = self.stiffness
        if correlation is not None:
            kinks = (angles - np.roll(angles, 1, axis=-1)) ** 2
            excess = kinks.mean() - 2 * angles.var() * (1 - correlation)
            stiffness += rate * excess / max(kinks.var(), 1e-16)
        return replace(self, log_weights=self.log_weights + rate * step, stiffness=stiffness)


def synthesize(
    like: np.ndarray,
    count: int,
    seed: int,
    match_correlation: bool = False,
    effort: float = 1,
    jobs: int = -1,
) -> Synthesis:
    """Controls for the even shapes `like`. The result does not depend on `jobs`."""
    dots, free = like.shape[1], max(count, _FEWEST_CHAINS)
    picks = np.linspace(0, len(like), max(count // 4, _FEWEST_CHAINS), endpoint=False).astype(int)
    circle = np.exp(2j * np.pi * np.arange(dots) / dots)
    z = np.concatenate([np.tile(circle, (free, 1)), as_complex(like[picks])])
    z -= z.mean(axis=1, keepdims=True)
    z = np.round(z / np.abs(np.diff(z)).mean(axis=1, keepdims=True), 9)  # alike on all machines
    rngs = np.random.default_rng(seed).spawn(len(z))
    headings = np.sign([[complex(*rng.normal(size=2))] for rng in rngs])
    potential = _Potential.of(turning_angles(like))
    correlation = neighbour_correlation(like) if match_correlation else None
    batches = np.array_split(np.arange(len(z)), _BATCHES)

    def advance(chains: np.ndarray, p: _Potential, moves: int) -> None:
        for k in chains:
            walk(z[k], p.edges, p.log_weights, p.stiffness, moves, rngs[k])

    usual_moves = _MOVES_PER_DOT * max(dots, _SHORT_DOTS) * max(1, dots / _LONG_DOTS)
    for length in _RUNS:
        moves = round(usual_moves * effort * length)
        label = "Sampling shapes" if length == 1 else "Not yet good; sampling longer"
        with Parallel(jobs, require="sharedmem") as parallel:
            for done in progress(range(_FITTING_ROUNDS + _FROZEN_ROUNDS), label):
                parallel(delayed(advance)(batch, potential, moves) for batch in batches)
                if done < _FITTING_ROUNDS:
                    # Steady at first, then falling, so that the last weights carry little noise.
                    rate = min(0.6, 1.2 * (1.1 - done / _FITTING_ROUNDS))
                    potential = potential.adjusted(as_points(z[:free]), correlation, rate)
        shapes = as_points((z - z.mean(axis=1, keepdims=True)) * headings)
        ends = np.split(compactness(shapes), [free])
        result = Synthesis(
            shapes[:free], like, ends[0], ends[1], compactness(like[picks]), match_correlation
        )
        if not result.improvable:
            break
    if count == free:
        return result
    # A few shapes miss the histogram by chance, so the best of many random choices is kept.
    choices = (shapes[rngs[0].permutation(free)[:count]] for _ in range(_CHOICES))
    return replace(result, shapes=min(choices, key=lambda chosen: angle_distance(chosen, like)))


def _resolution(angles: np.ndarray) -> float:
    """The narrowest bin. A spike of equal angles gets a wide one, since chains stick in it."""
    spike = np.unique(np.round(angles / _FINE_RAD), return_counts=True)[1].max() / angles.size
    return _COARSE_RAD if spike > 2 * GOOD_DISTANCE else _FINE_RAD


def _shares(angles: np.ndarray, edges: np.ndarray) -> np.ndarray:
    counts = np.histogram(angles, edges)[0] + _EMPTY_SHARE * angles.size
    return counts / counts.sum()
