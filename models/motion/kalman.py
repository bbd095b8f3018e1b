"""The two Kalman observers of Fulvio, Maloney and Schrater (2015).

Along each axis the state is position and velocity (linear), or those and acceleration (quadratic):

    s[t] = A s[t−1] + w,   A = I + Δt on the diagonal above,   w ~ N(0, process²) on the last entry
    z[t] = velocity[t] + v,                                    v ~ N(0, measurement²)

Only velocity is measured. While the target is hidden, the filter runs on with no measurement.
It steps at 160 Hz whatever the display, and starts knowing the target's position and nothing else.
"""

from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import logsumexp

from amodal.stimuli.geometry import as_complex
from amodal.stimuli.motion import Arc, Bend

Floats = NDArray[np.float64]

STATES = {"linear": 2, "quadratic": 3}
STEP_S = 1 / 160
UNKNOWN = 1e6  # the first variance of velocity and acceleration, in measurement variances
PATIENCE = 3  # a path still hidden after this many straight crossings ends where it then points

# The flat prior's bounds on each noise's SD a step, as shares of the target's speed.
MEASUREMENT_RANGE = (0.01, 0.6)
PROCESS_RANGE = (0.0002, 0.06)
GRID = 32  # cells along each of them
_AHEAD_TIMES = 100  # at which a hidden path is sampled; its exit is interpolated between two


def step_times(duration_s: float) -> Floats:
    """The times of the filter's steps. The last is 0."""
    return np.arange(1 - max(round(duration_s / STEP_S), 1), 1) * STEP_S


def velocities(path: Arc | Bend, times_s: Floats) -> NDArray[np.complex128]:
    """The target's true velocity at each time, as x + iy."""
    return as_complex(path.at(times_s + STEP_S / 2) - path.at(times_s - STEP_S / 2)) / STEP_S


@lru_cache(maxsize=8)
def filter_weights(kind: str, seen: tuple[bool, ...], noise_ratios: tuple[float, ...]) -> Floats:
    """The matrix that turns all measurements into the last state, for each process / measurement.

    The gains do not depend on the data, so the filter is linear: run once, it serves every path.
    """
    ratio, size = np.array(noise_ratios), STATES[kind]
    advance = np.eye(size) + STEP_S * np.eye(size, k=1)
    covariance = np.zeros((*ratio.shape, size, size)) + UNKNOWN * np.diag(np.arange(size) > 0)
    weights = np.zeros((*ratio.shape, size, len(seen)))
    for step, measured in enumerate(seen):
        weights = advance @ weights
        covariance = advance @ covariance @ advance.T
        covariance[..., -1, -1] += ratio**2
        if measured:
            gain = covariance[..., :, 1:2] / (covariance[..., 1:2, 1:2] + 1)
            covariance -= gain * covariance[..., 1:2, :]
            weights -= gain * weights[..., 1:2, :]
            weights[..., step] += gain[..., 0]
    return weights


@dataclass(frozen=True, eq=False)
class Extrapolator:
    """One kind of observer watching one arc, at one pair of noise levels or at arrays of them."""

    kind: str
    arc: Arc
    measurement_sd: float | Floats
    process_sd: float | Floats

    @cached_property
    def _times_s(self) -> Floats:
        return step_times(self.arc.duration_s)

    @cached_property
    def _weights(self) -> Floats:
        ratio = np.divide(self.process_sd, self.measurement_sd)
        seen = tuple(self.arc.sampling.visible(self._times_s))
        weights = filter_weights(self.kind, seen, tuple(ratio.flat))
        return weights.reshape(ratio.shape + weights.shape[1:])

    @cached_property
    def state(self) -> NDArray[np.complex128]:
        """The mean state when the target vanishes."""
        state = self._weights @ velocities(self.arc, self._times_s)
        state[..., 0] += as_complex(self.arc.at(self._times_s[0] - STEP_S))
        return state

    @cached_property
    def _mixing(self) -> Floats:
        """Gives a few normal draws the covariance that all the measurements give the state."""
        return np.linalg.qr(self._weights.T).R

    @cached_property
    def _ahead(self) -> Floats:
        """Rows that give the position at later times from the state: the top row of Aⁿ."""
        crossing_s = self.arc.occluder_radius_deg / self.arc.speed_deg_s
        t = np.linspace(0, PATIENCE * crossing_s, _AHEAD_TIMES)
        return np.stack([np.ones_like(t), t, t * (t - STEP_S) / 2], axis=-1)[:, : STATES[self.kind]]

    def _exit(self, state: NDArray[np.complex128]) -> tuple[Floats, NDArray[np.intp]]:
        """The angle in radians at which the state leaves the occluder, and the row just after."""
        path = state @ self._ahead.T
        outside = np.abs(path) >= self.arc.occluder_radius_deg
        outside[..., 0], outside[..., -1] = False, True
        row = outside.argmax(axis=-1)
        before, after = ((state * self._ahead[row - back]).sum(axis=-1) for back in (1, 0))
        share = (self.arc.occluder_radius_deg - abs(before)) / (abs(after) - abs(before))
        return np.angle(before + share.clip(0, 1) * (after - before)), row

    def end_point(self) -> tuple[Floats, Floats]:
        """The end point's angle, and to first order its SD from trial to trial, in degrees."""
        angle, row = self._exit(self.state)
        spread = np.linalg.norm(self._ahead[row, None] @ self._weights, axis=(-2, -1))
        heading = np.angle((self.state * (self._ahead[row] - self._ahead[row - 1])).sum(axis=-1))
        lever = self.arc.occluder_radius_deg * np.abs(np.cos(heading - angle))
        return np.degrees(angle), np.degrees(spread * self.measurement_sd / lever)

    def trials(self, count: int, rng: np.random.Generator) -> Floats:
        """The end points, in degrees, of trials with fresh measurement noise."""
        noise = as_complex(rng.normal(size=(count, STATES[self.kind], 2))) * self.measurement_sd
        return np.degrees(self._exit(self.state + noise @ self._mixing)[0])


def bend_discriminability(a: Bend, b: Bend, measurement_sd: float) -> float:
    """d′ between two bends, for an ideal observer of the same noisy velocities."""
    times_s = step_times(a.duration_s) + a.duration_s / 2
    return float(np.linalg.norm(velocities(a, times_s) - velocities(b, times_s)) / measurement_sd)


@dataclass(frozen=True, eq=False)
class Evidence:
    """How well one kind of observer explains a person's angles."""

    log_evidence: float  # natural logarithm
    measurement_sd: float  # the noise levels that fit best, and their end points
    process_sd: float
    angles_deg: Floats


def noise_grid(speed_deg_s: float) -> tuple[Floats, Floats, Floats]:
    """Measurement SDs, process SDs and the flat prior's mass on each pair.

    Cells are narrow where the noise is small, since the end points change fastest there.
    """
    edges = [np.geomspace(*span, GRID + 1) for span in (MEASUREMENT_RANGE, PROCESS_RANGE)]
    measurement, process = np.meshgrid(*(speed_deg_s * (e[1:] + e[:-1]) / 2 for e in edges))
    mass = np.prod(np.meshgrid(*map(np.diff, edges)), axis=0)
    return measurement.ravel(), process.ravel(), mass.ravel() / mass.sum()


@lru_cache(maxsize=256)
def _end_points_on_grid(kind: str, arc: Arc) -> tuple[Floats, Floats]:
    return Extrapolator(kind, arc, *noise_grid(arc.speed_deg_s)[:2]).end_point()


def evidence(kind: str, arcs: list[Arc], angles_deg: ArrayLike, errors_deg: ArrayLike) -> Evidence:
    """The likelihood of the angles, integrated over both noise levels under a flat prior.

    Each angle is normal about the observer's end point. Its variance is that end point's, from
    trial to trial, plus the square of the angle's own standard error.
    """
    measurement, process, mass = noise_grid(arcs[0].speed_deg_s)
    mean, spread = np.stack([_end_points_on_grid(kind, arc) for arc in arcs], axis=-1)
    variance = spread**2 + np.square(errors_deg)
    fit = -0.5 * ((angles_deg - mean) ** 2 / variance + np.log(2 * np.pi * variance)).sum(axis=-1)
    best = fit.argmax()
    return Evidence(float(logsumexp(fit, b=mass)), measurement[best], process[best], mean[best])
