from itertools import product

import numpy as np
import pytest
from model_cases import cases_of

from amodal.common.errors import InputError
from amodal.models import complete, configure, resolve
from amodal.models.sweeps import sweep

CASES = cases_of([0, 7, 150]) + cases_of([30], percent=50)


@pytest.mark.parametrize(
    ("name", "fixed"),
    [
        *((name, {}) for name in ("elastica", "shapelet", "formlet", "symmetry")),
        ("elastica", {"segments": 12}),
        ("symmetry", {"lam": 3}),
    ],
)
def test_a_sweep_gives_what_the_model_gives_at_each_setting(name, fixed):
    found = sweep(CASES, model := configure(name, **fixed))
    rows = list(product(*found.values.values()))
    assert len(found.offsets) == len(rows) > 10
    for row, offsets in list(zip(rows, found.offsets, strict=True))[::4]:
        settings = dict(zip(found.values, row, strict=True))
        stimuli = (case.stimulus for case in CASES)
        expected = [complete(model, s.visible, s.n_hidden, **settings).offset for s in stimuli]
        assert offsets == pytest.approx(np.array(expected), rel=1e-6, abs=1e-6)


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
