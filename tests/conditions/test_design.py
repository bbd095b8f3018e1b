import json
import os
import subprocess
import sys
from collections import Counter

import numpy as np
import pytest
import shapely
from sittings import make_config, write_ellipses

from amodal.common.errors import InputError
from amodal.conditions.completion.design import design
from amodal.conditions.completion.plan import plan_trials
from amodal.conditions.loading import load_config
from amodal.conditions.seeds import seeded
from amodal.stimuli.sets import preferred


@pytest.fixture(scope="module")
def thesis(repo):
    return load_config(repo / "config.yaml")


def test_the_thesis_design(thesis):
    study = design(thesis)
    cells = Counter((i.condition.label, i.stimulus.n_hidden) for i in study.items)
    assert cells == {(c, n): 100 for c in ("natural", "synthetic") for n in (11, 29, 59)}
    assert len(study.practice) == 5
    for label, training in study.training.items():
        shown = [i.shape for i in study.items + study.practice if i.condition.label == label]
        assert len(training) == 90
        assert len({*shown, *training}) == len(shown) + 90
    for condition in thesis.conditions:
        own = [i for i in study.items if i.condition == condition]
        widest = 1.3 * max(abs(i.stimulus.truth) for i in own)
        assert [i.range_deg for i in own] == pytest.approx([widest] * 100, abs=1e-6)


def test_grade_a_goes_to_the_experiment_and_to_every_gap(thesis):
    best = preferred("natural")
    gaps = Counter(i.condition.gap_percent for i in design(thesis).items if i.shape in best)
    assert gaps.total() == len(best) == 219
    assert min(gaps.values()) > 60


def test_truth_is_shapelys_on_every_stimulus(thesis):
    study = design(thesis)
    for item in study.items + study.practice:
        a, b = item.stimulus.visible[-1], item.stimulus.visible[0]
        middle, outward = (a + b) / 2, (b - a)[::-1] * [1, -1] / np.linalg.norm(b - a)
        line = shapely.LineString([middle - 99 * outward, middle + 99 * outward])
        hit = shapely.LineString([a, *item.stimulus.hidden, b]).intersection(line)
        assert shapely.LinearRing(item.stimulus.points).is_ccw
        assert item.stimulus.truth == pytest.approx(([hit.x, hit.y] - middle) @ outward, abs=1e-7)


def test_participants_get_the_same_stimuli_in_other_orders(thesis):
    one, two = (plan_trials(thesis, seeded(name))[5:] for name in ("P01", "P02"))
    assert [t["stimulus"] for t in one] != [t["stimulus"] for t in two]
    assert len({(t["stimulus"], t["shape"], t["truth_deg"]) for t in one + two}) == 600
    assert len({(t["block"], t["shape_class"], t["gap_percent"]) for t in one}) == 6
    starts = np.array([t["start_deg"] / t["range_deg"] for t in one])
    assert abs(starts).max() <= 1
    assert starts.std() == pytest.approx(3**-0.5, rel=0.06)


def test_another_process_makes_the_same_plan(thesis, repo):
    script = (
        "import json; from amodal.conditions import loading, seeds\n"
        "from amodal.conditions.completion import plan\n"
        "config = loading.load_config('config.yaml')\n"
        "print(json.dumps(plan.plan_trials(config, seeds.seeded('P01'))))"
    )
    environment = os.environ | {"PYTHONHASHSEED": "123"}
    out = subprocess.check_output([sys.executable, "-c", script], cwd=repo, env=environment)
    assert json.loads(out) == plan_trials(thesis, seeded("P01"))


def test_interleaved_mixes_conditions(tmp_path):
    config = make_config(tmp_path, procedure={"order": "interleaved", "practice_trials": 0})
    gaps = [t["gap_percent"] for t in plan_trials(config, seeded(1))]
    assert np.count_nonzero(np.diff(gaps)) > 1


@pytest.mark.parametrize(
    ("dots", "percent", "hidden"), [(60, 10, 5), (200, 33.5, 66), (480, 75, 359)]
)
@pytest.mark.slow
def test_any_dot_count_and_gap(tmp_path, dots, percent, hidden):
    conditions = [{"shapes": "synthetic", "gap_percent": percent, "trials": 3}]
    study = design(make_config(tmp_path, conditions=conditions, stimulus={"dots": dots}))
    assert {(len(i.stimulus.points), i.stimulus.n_hidden) for i in study.items} == {(dots, hidden)}


@pytest.mark.parametrize("centre", ["shape", "visible", "probe_line"])
@pytest.mark.parametrize("jitter", [0, 0.5])
def test_placement(tmp_path, centre, jitter):
    study = design(make_config(tmp_path, stimulus={"centre": centre, "jitter_deg": jitter}))
    anchors = [
        {"shape": s.points, "visible": s.visible, "probe_line": s.visible[[0, -1]]}[centre].mean(0)
        for s in (item.stimulus for item in study.items)
    ]
    assert jitter / 2 <= np.abs(anchors).max() <= jitter + 1e-6


def test_a_small_set_says_what_it_allows_and_can_be_reused(tmp_path):
    write_ellipses(tmp_path / "few.csv", 6)
    conditions = [{"shapes": "few.csv", "gap_percent": gap, "trials": 10} for gap in (10, 25)]
    with pytest.raises(InputError, match=r"6 shapes, which allow 4 trials.*reuse_shapes"):
        make_config(tmp_path, conditions=conditions)
    study = design(make_config(tmp_path, conditions=conditions, procedure={"reuse_shapes": True}))
    assert list(Counter(i.shape for i in study.items).values()) == [4] * 5
    assert len({(i.shape, i.stimulus.visible.tobytes()) for i in study.items}) == 20
    assert not {i.shape for i in study.items} & {i.shape for i in study.practice}
    assert study.training == {"few": {}}


def test_running_out_of_gaps_is_a_fault(tmp_path):
    write_ellipses(tmp_path / "one.csv", 1)
    conditions = [{"shapes": "one.csv", "gap_percent": 25, "trials": 121}]
    with pytest.raises(InputError, match="gap_percent: 25` is a gap that too few shapes"):
        make_config(tmp_path, conditions=conditions, procedure={"reuse_shapes": True})


def test_the_probe_range_must_fit_the_screen(tmp_path):
    # A half-hidden circle of radius r has its truth at r, so the probe reaches 1.3 r + 0.05°.
    write_ellipses(tmp_path / "circle.csv", 1)
    keys = {
        "conditions": [{"shapes": "circle.csv", "gap_percent": 50, "trials": 120}],
        "procedure": {"reuse_shapes": True, "practice_trials": 0},
    }
    make_config(tmp_path, stimulus={"radius_deg": 11, "centre": "shape"}, **keys)
    with pytest.raises(InputError, match=r"radius_deg: 13.1` does not fit.*17\.1°.*height"):
        make_config(tmp_path, stimulus={"radius_deg": 13.1, "centre": "shape"}, **keys)
