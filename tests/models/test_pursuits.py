import os
import re
import subprocess
import sys

import numpy as np
import pytest
import shapely
from hypothesis import given
from hypothesis import strategies as st
from llvmlite.binding import get_host_cpu_features
from model_cases import stimulus_of
from scipy.optimize import minimize

from amodal.models import complete
from amodal.models.frame import Frame
from amodal.models.pursuit import formlet, shapelet
from amodal.models.pursuit.outset import ellipse
from amodal.stimuli.geometry import as_complex, as_points

both = pytest.mark.parametrize("model", ["shapelet", "formlet"])
ANGLE = 2 * np.pi * np.arange(120) / 120
OVAL = 1.2 * np.cos(ANGLE) + 0.8j * np.sin(ANGLE + 0.3)


def atom(n, mu, sigma):
    u = ((np.arange(n) - mu + n // 2) % n - n // 2) / n / sigma
    return np.exp(-u * u / 2)[:, None] * np.c_[np.cos(2 * np.pi * u), np.sin(2 * np.pi * u)]


def push(z, centre, sigma):
    r = abs(z - centre)
    return (z - centre) / r * np.sin(2 * np.pi * r / sigma) * np.exp(-(r**2) / sigma**2)


def framed(index, percent):
    s = stimulus_of(index, percent)
    target = Frame.of(s.visible).inside(s.visible)
    return ellipse(target, s.n_hidden), target


@both
@pytest.mark.parametrize("n_hidden", [11, 29, 59])
def test_an_ellipse_is_restored(model, n_hidden):
    result = complete(model, as_points(OVAL[:-n_hidden]), n_hidden)
    assert as_complex(result.curve[1:-1]) == pytest.approx(OVAL[-n_hidden:], abs=1e-9)


@both
def test_no_components_leave_the_least_squares_ellipse(model):
    s, circle = stimulus_of(1), np.c_[np.ones(120), np.cos(ANGLE), np.sin(ANGLE)]
    matrix, squares = np.linalg.lstsq(circle[:91], s.visible)[:2]
    result = complete(model, s.visible, 29, count=0)
    assert result.curve[1:-1] == pytest.approx(circle[91:] @ matrix)
    assert result.fit_rms == pytest.approx(np.sqrt(squares.sum() / 91))


@both
@pytest.mark.parametrize(("index", "percent"), [(5, 10), (100, 25), (300, 50), (301, 90)])
def test_a_further_component_never_raises_the_visible_error(model, index, percent):
    s = stimulus_of(index, percent)
    errors = [complete(model, s.visible, s.n_hidden, count=k).fit_rms for k in range(65)]
    assert np.diff(errors).max() <= 1e-12 * errors[0]
    assert errors[-1] < errors[0] / 2


@given(st.integers(0, 88), st.integers(2, 128), st.integers(0, 99))
def test_a_planted_shapelet_is_recovered_in_one_step(mu, step, seed):
    matrix = np.random.default_rng(seed).normal(size=(2, 2))
    planted = OVAL + as_complex(atom(120, mu, step / 128) @ matrix)
    assert shapelet.pursue(OVAL, planted[:91], 1) == pytest.approx(planted, abs=1e-8)


@pytest.mark.parametrize(("dots", "percent"), [(120, 25), (64, 50), (60, 10), (41, 25)])
def test_the_shapelet_search_chooses_as_a_plain_search_of_every_atom_does(dots, percent):
    s = stimulus_of(7, percent, dots)
    seen = len(s.visible)
    atoms = np.array([atom(dots, mu, k / 128) for k in range(1, 129) for mu in range(dots)])
    atoms = atoms[(atoms[:, :seen] ** 2).sum((1, 2)) >= 0.01 * (atoms**2).sum((1, 2))]
    inverses = np.linalg.pinv(atoms[:, :seen], rcond=1e-3)
    curve = shapelet.fit(s.visible, s.n_hidden, 0)
    for _ in range(24):
        added = atoms @ (inverses @ (s.visible - curve[:seen]))
        curve += added[(added[:, :seen] ** 2).sum((1, 2)).argmax()]
    assert shapelet.fit(s.visible, s.n_hidden, 24) == pytest.approx(curve, abs=1e-6)


@given(st.integers(5, 85), st.floats(0.35, 3), st.floats(-0.4, 0.4), st.sampled_from([-0.1, 0.15]))
def test_a_planted_formlet_is_recovered_in_one_step(near, sigma, away, share):
    centre = OVAL[near] * (1 + away * sigma) + 0.01
    planted = OVAL + share * sigma * push(OVAL, centre, sigma)
    places = formlet.search(OVAL, planted[:91], 1)
    (*_, curve), gains = formlet.deform(OVAL, planted[:91], places)
    assert curve == pytest.approx(planted, abs=2e-3 * sigma)
    assert [*places[0], *gains] == pytest.approx(
        [centre.real, centre.imag, sigma, share * sigma], abs=0.02 * sigma
    )


@given(st.integers(0, 400), st.sampled_from([10, 25, 50]))
def test_formlets_follow_their_formula_with_every_gain_within_bounds(index, percent):
    curve, target = framed(index, percent)
    places = formlet.search(curve, target, 64)
    (*_, found), gains = formlet.deform(curve, target, places)
    assert len(gains) == 64
    for (x, y, sigma), gain in zip(places, gains, strict=True):
        assert -sigma / (2 * np.pi) < gain < 0.1956 * sigma
        curve = curve + gain * push(curve, complex(x, y), sigma)
    assert found == pytest.approx(curve, abs=1e-9)


def test_formlets_keep_a_finely_drawn_ellipse_simple():
    start, target = framed(20, 25)
    places = formlet.search(start, target, 64)
    spectrum = np.fft.fft(start) / 120
    turn = np.exp(2j * np.pi * np.arange(40_000) / 40_000)
    fine = spectrum[0] + spectrum[1] * turn + spectrum[-1] / turn
    for (x, y, sigma), gain in zip(places, formlet.deform(start, target, places)[1], strict=True):
        fine += gain * push(fine, complex(x, y), sigma)
    assert shapely.LinearRing(as_points(fine)).is_simple


def test_the_formlet_search_saves_as_much_on_average_as_a_dense_grid_with_descents():
    def saving(z, residual, centre, sigma):
        direction = push(z, centre, sigma)
        along, norm = (direction * residual.conj()).real.sum(-1), (abs(direction) ** 2).sum(-1)
        gain = np.clip(along / (norm + 1e-30), -sigma / (2 * np.pi), 0.1956 * sigma)
        return gain * (2 * along - gain * norm)

    axis, shares = np.linspace(-3, 3, 41), []
    centres = (axis + 1j * axis[:, None]).reshape(-1, 1)
    for index in range(8):
        start, target = framed(40 * index, 25)
        places = formlet.search(start, target, 4 * index + 1)
        z = formlet.deform(start, target, places[:-1])[0][-1, :91]
        best = 0
        for sigma in np.geomspace(0.5, 6.4, 8):
            centre = centres[saving(z, target - z, centres, sigma).argmax(), 0]
            fit = minimize(
                lambda p, z=z, target=target: -saving(z, target - z, complex(*p[:2]), p[2]),
                [centre.real, centre.imag, sigma],
                bounds=[(-6, 6), (-6, 6), (0.02, 12.8)],
            )
            best = max(best, -fit.fun)
        shares.append(saving(z, target - z, complex(*places[-1, :2]), places[-1, 2]) / best)
    assert np.mean(shares) > 0.97  # neither search is exhaustive, so each wins now and then


@pytest.mark.slow
def test_a_processor_with_narrower_registers_gives_the_same_predictions(tmp_path):
    s = stimulus_of(0, 25)
    np.save(tmp_path / "dots.npy", s.visible)
    code = (
        "import numpy as np; from amodal import models; from amodal.models.compiled import lanes\n"
        "assert not lanes.WIDE\n"
        "for name in ('shapelet', 'formlet'):\n"
        f"    print(models.complete(name, np.load('dots.npy'), {s.n_hidden}).offset)"
    )
    features = re.sub(r"\+(avx512|avx10|evex512)", r"-\1", get_host_cpu_features().flatten())
    settings = {"NUMBA_CPU_FEATURES": features, "NUMBA_CACHE_DIR": str(tmp_path)}
    told = subprocess.check_output(
        [sys.executable, "-c", code], cwd=tmp_path, env=os.environ | settings
    )
    here = [complete(name, s.visible, s.n_hidden).offset for name in ("shapelet", "formlet")]
    assert [float(word) for word in told.split()] == pytest.approx(here, abs=1e-12)
