"""The maximum-entropy model of four fragments, and the commands of `amodal fragments`."""

from itertools import combinations
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import skimage.data
from PIL import Image
from scipy.optimize import minimize

from amodal.analysis import fragments
from amodal.analysis.fragments import Basis, commands
from amodal.common.errors import InputError
from amodal.stimuli.fragments import maxent

PAIRS = list(combinations(range(4), 2))
PLACES = ["lower_left", "lower_right", "upper_right", "upper_left"]


def moments(p):
    return [
        np.array([np.einsum(p, range(4), own) for own in kept])
        for kept in ([[0], [1], [2], [3]], PAIRS)
    ]


def planted(seed, strength, kinds=24):
    rng = np.random.default_rng(seed)
    fields, couplings = rng.normal(0, 1, (4, kinds)), rng.normal(0, strength, (6, kinds, kinds))
    couplings -= couplings.mean(axis=1, keepdims=True)
    couplings -= couplings.mean(axis=2, keepdims=True)
    at = np.indices([kinds] * 4)
    energy = sum(fields[i][at[i]] for i in range(4))
    energy += sum(own[at[i], at[j]] for own, (i, j) in zip(couplings, PAIRS, strict=True))
    return np.exp(energy) / np.exp(energy).sum(), couplings


@pytest.mark.parametrize("strength", [0, 0.5, 1.5])
def test_consistent_targets_are_met_and_their_couplings_recovered(strength):
    p, couplings = planted(0, strength)
    model = fragments.fit_moments(*moments(p))
    for found, target in zip(moments(model.probabilities), moments(p), strict=True):
        assert abs(found - target).max() < 1e-6
    assert abs(model.couplings - couplings).max() < 1e-3


def test_samples_have_the_models_moments():
    p, count = planted(1, 0.7)[0], 200_000
    drawn = fragments.fit_moments(*moments(p)).sample(count)[PLACES].to_numpy()
    seen = np.zeros(p.shape)
    np.add.at(seen, tuple(drawn.T), 1 / count)
    for found, target in zip(moments(seen), moments(p), strict=True):
        assert (abs(found - target) < 5 * np.sqrt(target / count) + 2 / count).all()


@pytest.mark.parametrize("seed", range(4))
def test_impossible_targets_get_the_nearest_of_all_distributions(seed):
    """Seed 0 asks all places to differ, with two kinds: the tables agree, and yet cannot be."""
    rng = np.random.default_rng(seed)
    first, second = rng.dirichlet([3, 3], 4), rng.dirichlet([1] * 4, 6).reshape(6, 2, 2)
    if not seed:
        first, second = np.full((4, 2), 0.5), np.tile([[0.02, 0.48], [0.48, 0.02]], (6, 1, 1))

    def divergence(p):
        own = zip((first, second), moments(p.reshape([2] * 4)), strict=True)
        return sum((t * np.log(t / m)).sum() for t, m in own) / 10

    whole = {"type": "eq", "fun": lambda p: p.sum() - 1}
    best = minimize(
        divergence, np.full(16, 1 / 16), bounds=[(1e-9, 1)] * 16, constraints=whole, tol=1e-12
    )
    assert best.fun > 0.01
    assert divergence(maxent.solve(first, second)) == pytest.approx(best.fun, abs=1e-4)


def test_a_square_is_closed_and_corners_that_point_away_are_not():
    model, kind = fragments.fit_moments(*moments(planted(0, 0)[0])), Basis().table()
    kind = kind.set_index(["direction_deg", "opening_deg"])["fragment"]
    for corners, expected in (
        ([(0, 90), (90, 90), (180, 90), (270, 90)], [1, 4 / 6, 1, 1]),
        ([(180, 90), (270, 90), (0, 90), (90, 90)], [1, 4 / 6, 0, 0]),
        ([(0, 45), (90, 90), (225, 45), (90, 45)], [1 / 4, 3 / 6, 3 / 4, 1]),  # a triangle
    ):
        at = tuple(kind[corners])
        assert [own[at] for own in model.measures.values()] == pytest.approx(expected)


def test_perturbing_moves_and_turns_by_the_stated_amounts():
    image = np.zeros((120, 160))
    image[30:90, 40:110] = 1
    plain, table = fragments.perturb(image)
    assert (
        set(fragments.detect(plain)["fragment"]) == set(table["fragment"])
        and len(set(table["fragment"])) == 4
    )
    picture, table = fragments.perturb(image, 6, 45)
    assert np.hypot(
        table["new_x"] - table["x"], table["new_y"] - table["y"]
    ).tolist() == pytest.approx([6] * len(table), abs=0.01)
    assert set(table["turn_deg"].abs()) == {45}
    for row in table.itertuples():
        assert np.asarray(picture)[round(row.new_y), round(row.new_x)] < 200


@pytest.mark.slow
def test_the_commands_lead_from_images_to_stimuli(amodal, tmp_path):
    (tmp_path / "in").mkdir()
    for name in ("camera", "coffee", "brick"):
        Image.fromarray(getattr(skimage.data, name)()[:250, :300]).save(
            tmp_path / "in" / f"{name}.png"
        )
    (tmp_path / "in" / "broken.jpg").write_text("?")
    Image.new("L", (40, 400)).save(tmp_path / "in" / "thin.png")

    def run(*words, **more):
        done = amodal("fragments", *words, cwd=tmp_path, **more)
        return done.stdout + done.stderr

    said = run("measure", "in", "--out", "out")
    assert "broken.jpg: it is damaged" in said and "thin: it is under 51 pixels" in said
    table = pd.read_csv(tmp_path / "out" / "frequencies.csv")
    assert list(table)[:4] == ["fragment", "direction_deg", "opening_deg", "frequency"]
    assert table["frequency"].tolist() == pytest.approx(
        fragments.measure(tmp_path / "in").frequencies["frequency"], rel=1e-3
    )
    assert "Run `amodal fragments fit` first" in run("sample", "out", "--out", "drawn", ok=False)
    assert "No distribution has all the measured statistics" in run("fit", "out")
    run("sample", "out", "--out", "drawn", "--count", "3", "--size", "128")
    for row in pd.read_csv(tmp_path / "drawn" / "samples.csv").to_dict("records"):
        with Image.open(tmp_path / "drawn" / row["file"]) as image:
            found = fragments.detect(np.asarray(image))
        for place, (x, y) in zip(PLACES, [(32, 95), (95, 95), (95, 32), (32, 32)], strict=True):
            assert row[place] in set(
                found[np.hypot(found["x"] - x, found["y"] - y) < 3]["fragment"]
            )
    run("perturb", "in", "--place", "3", "--rotation", "20", "--out", "jittered")
    assert set(pd.read_csv(tmp_path / "jittered" / "fragments.csv")["turn_deg"].abs()) == {20}
    run("measure", "in/brick.png", "--against", "in/camera.png", "--out", "out")
    assert "earlier statistics" in run("sample", "out", "--out", "drawn", ok=False)


def test_what_cannot_be_measured_or_fitted_is_refused(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Image.new("L", (90, 90), 7).save("blank.png")
    out = Path("out")
    commands.measure([Path("blank.png")], out)
    assert "No fragment was found" in (out / "report.html").read_text("utf-8")
    for call, message in (
        (lambda: commands.fit(out), "Measure more images"),
        (lambda: commands.fit(out, 99), "spacing must be 5 to 30"),
        (lambda: commands.fit(Path("blank.png")), "missing or damaged"),
        (lambda: commands.measure([Path("blank.png")], out, step=50), "must be 90, 45 or 30"),
        (lambda: commands.measure([Path("natural"), Path("blank.png")], out), "--against"),
        (
            lambda: commands.measure([Path("blank.png")], out, scale=48),
            "no image could be measured",
        ),
    ):
        with pytest.raises(InputError, match=message):
            call()
