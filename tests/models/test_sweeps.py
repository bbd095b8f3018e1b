from dataclasses import replace
from itertools import product

import numpy as np
import pytest
from model_cases import cases_of

from amodal.common.errors import InputError
from amodal.models import complete, configure, resolve
from amodal.models.study import predict
from amodal.models.sweeps import sweep
from amodal.stimuli.geometry import ProbeLine

CASES = cases_of([0, 7, 150]) + cases_of([30], percent=50)


def probed(case, at):
    line = ProbeLine.of(case.stimulus.visible, at)
    return replace(case, name=f"{case.name}@{at}", stimulus=replace(case.stimulus, line=line))


@pytest.mark.parametrize("at", [0.5, 0.2, 0.85])
@pytest.mark.parametrize(
    ("name", "fixed"),
    [
        *((name, {}) for name in ("elastica", "shapelet", "formlet", "symmetry")),
        ("elastica", {"segments": 12}),
        ("symmetry", {"lam": 3}),
    ],
)
def test_a_sweep_gives_what_the_model_gives_at_each_setting(name, fixed, at):
    found = sweep([probed(case, at) for case in CASES], model := configure(name, **fixed))
    rows = list(product(*found.values.values()))
    assert len(found.offsets) == len(rows) > 10
    for row, offsets in list(zip(rows, found.offsets, strict=True))[::4]:
        settings = dict(zip(found.values, row, strict=True))
        stimuli = (case.stimulus for case in CASES)
        expected = [
            ProbeLine.of(s.visible, at).crossing(
                complete(model, s.visible, s.n_hidden, **settings).curve
            )
            for s in stimuli
        ]
        assert offsets == pytest.approx(np.array(expected), rel=1e-6, abs=1e-6)


def test_the_same_dots_under_several_names_are_completed_once():
    calls = []

    def mine(visible, n_hidden, share=0.5):
        calls.append(share)
        return share * float(np.ptp(visible))

    mine.ranges = {"share": (0, 1)}
    a, b = CASES[:2]
    cases = [a, replace(b, name="z"), replace(a, name="again"), b, probed(a, 0.3)]
    (model,) = resolve([mine])
    offsets = predict(cases, {}, [model]).table["prediction_deg"].to_numpy()
    sizes = [np.ptp(c.stimulus.visible - c.stimulus.visible.mean(axis=0)) for c in cases]
    assert len(calls) == 3
    assert offsets[:4] == pytest.approx(0.5 * np.array(sizes[:4]))
    calls.clear()
    found = sweep(cases, model)
    assert len(calls) == 3 * len(found.offsets)
    assert found.offsets[:, :4] == pytest.approx(np.outer(found.values["share"], sizes[:4]))


@pytest.mark.parametrize("name", ["shapelet", "formlet"])
def test_a_sweep_after_a_prediction_does_not_search_again(name, monkeypatch, tmp_path):
    model = configure(name)
    monkeypatch.setenv("AMODAL_CACHE", str(tmp_path))
    predicted = predict(CASES, {}, [model]).table["prediction_deg"].to_numpy()
    monkeypatch.setattr(model.code, f"find_{name}s", pytest.fail)
    assert sweep(CASES, model).offsets[-1] == pytest.approx(predicted)


def test_a_setting_that_the_analyst_gave_is_not_fitted():
    assert sweep(CASES, configure("elastica", lam=20)).offsets.shape == (0, 4)


@pytest.mark.parametrize(
    ("ranges", "message"),
    [
        ({"size": (0, 1)}, "not a parameter"),
        ({"share": (1, 0)}, r"not \(low, high\)"),
        ({"share": 3}, r"not \(low, high\)"),
        ({"steps": (0, 0.4)}, "write its default like 1.0"),
        ([0, 1], "Write it like"),
    ],
)
def test_faulty_ranges_are_refused_with_the_mend(ranges, message):
    def mine(visible, n_hidden, share=0.5, steps=1):
        return share

    mine.ranges = ranges
    with pytest.raises(InputError, match=message):
        resolve([mine])
