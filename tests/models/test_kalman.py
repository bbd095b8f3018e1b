import numpy as np
import pytest
from filterpy.kalman import KalmanFilter
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from amodal.models.motion import kalman
from amodal.models.motion.kalman import STATES, Extrapolator, evidence
from amodal.stimuli.motion import Arc, Sampling

ARCS = [Arc(k) for k in (0, 0.025, 0.055, 0.085, 0.115)]
DT = 1 / 160
NO_NOISE = np.zeros((120, 2))


def oracle(kind, arc, measurement, process, noise=NO_NOISE):
    """The paper's matrices in filterpy, stepped until it leaves the occluder."""
    size = 2 * STATES[kind]
    f = KalmanFilter(size, 2)
    f.F, f.H = np.eye(size) + DT * np.eye(size, k=2), np.eye(2, size, k=2)
    f.Q, f.R = np.diag([0] * (size - 2) + [process**2] * 2), measurement**2 * np.eye(2)
    f.P = np.diag([0, 0] + [1e6 * measurement**2] * (size - 2))
    f.x = np.r_[arc.at(-120 * DT), np.zeros(size - 2)]
    for left in range(119, -1, -1):
        f.predict()
        turn = -arc.curvature_per_deg * 5 * left * DT
        if left % (arc.sampling.shown + arc.sampling.hidden) < arc.sampling.shown:
            f.update(noise[left] + [5 * np.cos(turn), 5 * np.sin(turn)])
    state, path = f.x.copy(), []
    while np.hypot(*f.x[:2]) < 7:
        f.predict()
        path.append(complex(*f.x[:2]))
    return state, np.interp(6.55, np.abs(path), np.angle(path, deg=True))


@pytest.mark.parametrize("kind", STATES)
@pytest.mark.parametrize("sampling", [Sampling(), Sampling(3, 2), Sampling(3, 4)])
@pytest.mark.parametrize("noise", [(0.05, 0.3), (0.7, 0.03), (3, 0.001)])
def test_filter_agrees_with_filterpy(kind, sampling, noise):
    arc = Arc(0.115, sampling=sampling)
    state, angle = oracle(kind, arc, *noise)
    ours = Extrapolator(kind, arc, *noise)
    assert ours.state == pytest.approx(state[::2] + 1j * state[1::2], abs=1e-5)
    assert ours.end_point()[0] == pytest.approx(angle, abs=0.005)


@pytest.mark.parametrize(("kind", "sign"), [("quadratic", 1), ("linear", -1)])
def test_end_point_moves_with_curvature_at_every_noise_level(kind, sign):
    noise = kalman.noise_grid(5)[:2]
    angles = np.array([Extrapolator(kind, arc, *noise).end_point()[0] for arc in ARCS])
    assert angles[0] == pytest.approx(0, abs=1e-9)
    assert (sign * np.diff(angles, axis=0) > 0).all()


@given(st.floats(0.01, 0.2))
def test_linear_observer_that_forgets_nothing_follows_the_chord(curvature):
    angle = Extrapolator("linear", Arc(curvature), 1, 0).end_point()[0]
    assert angle == pytest.approx(-np.degrees(curvature * 5 * 119 * DT / 2), rel=0.01)


@pytest.mark.parametrize("kind", STATES)
def test_end_point_is_the_median_and_sd_of_noisy_trials(kind):
    observer = Extrapolator(kind, ARCS[-1], 0.8, 0.05)
    trials, (angle, sd) = observer.trials(4000, np.random.default_rng(0)), observer.end_point()
    assert np.median(trials) == pytest.approx(angle, abs=0.08 * sd)
    assert trials.std() == pytest.approx(sd, rel=0.06)
    # The filter is linear, so its answers to single errors give its state's covariance.
    errors = [NO_NOISE, *np.eye(120)[:, :, None] * [1, 0]]
    calm, *states = (oracle(kind, ARCS[-1], 0.8, 0.05, error)[0][::2] for error in errors)
    effects, mixing = np.array(states) - calm, observer._mixing
    assert mixing.T @ mixing == pytest.approx(effects.T @ effects, rel=1e-4)


@pytest.mark.parametrize("kind", STATES)
def test_evidence_is_the_mean_likelihood_over_uniform_draws_of_the_noise(kind):
    arcs, angles = ARCS[::2], np.array([0.5, 2, 7])
    draws = stats.qmc.Sobol(2, rng=0).random(1024)
    measurement, process = stats.qmc.scale(draws, [0.05, 0.001], [3, 0.3]).T
    mean, sd = np.stack([Extrapolator(kind, a, measurement, process).end_point() for a in arcs], -1)
    expected = stats.norm.pdf(angles, mean, np.hypot(sd, 0.5)).prod(axis=1).mean()
    assert evidence(kind, arcs, angles, 0.5).log_evidence == pytest.approx(
        np.log(expected), abs=0.03
    )
