"""Factors, pinned stimuli, inducers, groups and orders, from the config to the plan."""

import json
from collections import Counter
from itertools import pairwise

import numpy as np
import pandas as pd
import pytest
from sittings import Steady, make_config, sit, write_config

from amodal.common.errors import InputError
from amodal.conditions.completion.design import design
from amodal.conditions.completion.plan import latin_square, plan_trials
from amodal.conditions.loading import load_config, stored_config
from amodal.conditions.seeds import seeded
from amodal.experiment.completion.task import CompletionTask
from amodal.experiment.record import Session
from amodal.stimuli import load_shapes, occlude

ROW = {"shapes": "natural", "gap_percent": 25, "trials": 4}
PAIR = {"shapes": "inducers", "angle_deg": 30}
QUICK = {"practice_trials": 0, "training_shapes": 0}
SHAPE = next(iter(load_shapes("natural")))


def config_of(folder, *rows, procedure=(), **sections):
    return make_config(folder, conditions=list(rows), procedure=QUICK | dict(procedure), **sections)


def planned(config, *seat):
    return pd.DataFrame(plan_trials(config, seeded("P01"), *seat))


def test_lists_cross_on_the_same_shapes_and_gaps_as_without_them(tmp_path):
    plain = design(config_of(tmp_path, ROW)).items
    row = ROW | {"style": ["dots", "Line"], "rotation_deg": [0, 90], "mirrored": [False, True]}
    config = config_of(tmp_path, row | {"repeats": 2})
    assert len(planned(config)) == 4 * 8 * 2
    assert stored_config(config.model_dump(mode="json")) == config
    for item in design(config).items:
        (upright,) = (each.stimulus for each in plain if each.name == item.item)
        x, y = upright.visible.T
        x = -x if item.levels["mirrored"] else x
        wanted = np.c_[-y, x] if item.levels["rotation_deg"] else np.c_[x, y]
        np.testing.assert_allclose(
            item.stimulus.visible[:: -1 if item.levels["mirrored"] else 1], wanted, atol=2e-6
        )
        assert item.stimulus.truth == pytest.approx(upright.truth, abs=1e-4)


def test_the_probe_line_stays_with_the_shape_in_a_mirror_image(tmp_path):
    items = design(config_of(tmp_path, ROW | {"probe_at": 0.2, "mirrored": [False, True]})).items
    for plain, flipped in zip(items[::2], items[1::2], strict=True):
        b, a = plain.stimulus.visible[[0, -1]]
        np.testing.assert_allclose(plain.stimulus.line.midpoint, a + 0.2 * (b - a))
        np.testing.assert_allclose(flipped.stimulus.line.midpoint * (-1, 1), a + 0.2 * (b - a))


def test_repeats_come_in_rounds_and_no_shape_follows_itself(tmp_path):
    row = ROW | {"trials": 10, "style": ["dots", "line"], "repeats": 3}
    trials = planned(config_of(tmp_path, row, procedure={"order": "interleaved"}))
    assert (trials["repeat"].diff()[1:] < 0).sum() <= 4  # only where a swap crosses a round's end
    assert (trials["item"] == trials["item"].shift())[:-3].sum() == 0


@pytest.mark.parametrize("cell", ["dots, line", "[dots,line]", "dots|line", "Dots,Line"])
def test_a_tables_cell_may_hold_a_list(tmp_path, cell):
    (tmp_path / "c.csv").write_text(
        f"shapes;gap_percent;trials;style;duration_s\nnatural;25;2;{cell};0,2\n"
    )
    (row,) = make_config(tmp_path, conditions="c.csv").conditions
    assert (row.style, row.duration_s) == (("dots", "line"), (0.2,))


def test_a_table_lists_every_trial_in_its_order(tmp_path):
    shapes = load_shapes("natural")
    names = list(shapes)[:2]
    firsts = [next(i for i in range(120) if works(shapes[name], i)) for name in names]
    rows = [(1, "line", -1), (0, "dots", 0.5), (1, "dots", 1), (1, "line", 0)]
    lines = [
        f"natural,{names[i].upper()},{firsts[i]},10,{style},{start},3" for i, style, start in rows
    ]
    header = "shapes,shape,first_hidden,gap_percent,style,start_deg,range_deg"
    (tmp_path / "c.csv").write_text("\n".join([header, *lines]))
    config = make_config(
        tmp_path, conditions="c.csv", procedure={"order": "listed", "practice_trials": 2}
    )
    trials, study = planned(config), design(config)
    assert not set(names) & {*trials["shape"][:2], *study.training["natural"]}
    trials = trials[2:]
    assert list(zip(trials["shape"], trials["style"], trials["start_deg"], strict=True)) == [
        (names[i], *rest) for i, *rest in rows
    ]
    assert (trials["stimulus"].nunique(), trials["item"].nunique(), set(trials["range_deg"])) == (
        3,
        2,
        {3},
    )
    for row, (i, *_) in zip(trials.itertuples(), rows, strict=True):
        wanted = occlude(shapes[names[i]], firsts[i], 11)
        assert row.truth_deg / row.shape_unit_deg == pytest.approx(
            wanted.truth / wanted.shape_unit, abs=1e-5
        )


def works(points, first, n_hidden=11):
    try:
        return occlude(points, first, n_hidden)
    except ValueError:
        return None


def test_a_pinned_gap_that_is_ambiguous_is_refused_with_one_that_works(tmp_path):
    name, points, bad = next(
        (n, p, i)
        for n, p in load_shapes("natural").items()
        for i in range(120)
        if not works(p, i, 59)
    )
    row = {"shapes": "natural", "gap_percent": 50, "shape": name}
    with pytest.raises(
        InputError, match=r"more than once; the nearest that works is (\d+)"
    ) as error:
        config_of(tmp_path, row | {"first_hidden": bad})
    assert works(points, int(str(error.value).rstrip(".").split()[-1]), 59)


def test_inducers_have_their_stated_angles_curvature_and_size(tmp_path):
    row = {"angle_deg": 40, "second_angle_deg": -10, "curvature": 0.25, "second_curvature": 0}
    config = config_of(
        tmp_path, PAIR | row | {"separation_deg": 5, "length_deg": 2, "probe_at": 0.2}
    )
    stimulus = design(config).items[0].stimulus
    left, right = stimulus.runs
    centre = (-2.5, 0) + 4 * np.array([np.sin(np.radians(40)), -np.cos(np.radians(40))])
    np.testing.assert_allclose(np.hypot(*(left - centre).T), 4, atol=1e-5)
    assert np.hypot(*(left[-1] - left[0])) == pytest.approx(8 * np.sin(2 / 8), abs=1e-5)
    np.testing.assert_allclose(
        right[[-1, 0]],
        [(2.5, 0), (2.5 + 2 * np.cos(np.radians(10)), 2 * np.sin(np.radians(10)))],
        atol=1e-5,
    )
    np.testing.assert_allclose(stimulus.line.at(1.0), (-1.5, 1), atol=1e-9)
    assert planned(config)["truth_deg"].isna().all()


@pytest.mark.parametrize("size", range(2, 9))
def test_each_block_is_equally_often_in_each_place_and_after_each_other(size):
    rows = latin_square(size)
    places = Counter(pair for row in rows for pair in enumerate(row))
    after = Counter(pair for row in rows for pair in pairwise(row))
    assert (len(places), len(after)) == (size * size, size * (size - 1))
    assert len(set(places.values())) == len(set(after.values())) == 1


def test_groups_and_orders_fill_evenly_and_a_dropout_is_replaced(tmp_path):
    row = ROW | {"trials": 2, "style": ["dots", "line"], "rotation_deg": [0, 180]}
    config = config_of(
        tmp_path, row, procedure={"between": "style", "order": "latin", "practice_trials": 2}
    )
    data = tmp_path / "data"

    def seat(name, **keys):
        trials = Session(folder := sit(data, config, name, **keys)).trials()
        assert trials["style"].nunique() == 1
        return folder, (trials["style"][0], trials["rotation_deg"][2])

    seats = [seat(f"P{i}")[1] for i in range(4)]
    assert len(set(seats)) == 4
    folder, left = seat("gone", observer=Steady(stop_after=3))
    others = {seat(f"Q{i}")[1] for i in range(3)}
    assert others == set(seats) - {left}
    info = json.loads((folder / "session.json").read_bytes())
    (folder / "session.json").write_text(
        json.dumps(info | {"started": "2020-01-01T10:00:00+00:00"})
    )
    assert seat("new")[1] == left
    assert seat("P0", again=True)[1][0] == seats[0][0]
    codes = {Session(path).task.fingerprint for path in data.glob("sub-*/ses-*")}
    assert codes == {CompletionTask.materials(config).fingerprint}


def test_all_that_a_participant_sees_is_in_the_fingerprint(tmp_path):
    row = ROW | {"trials": 2, "duration_s": 0.2}
    rows = [
        {},
        {"style": "line"},
        {"occluder": "opaque"},
        {"mask": True},
        {"duration_s": 0.3},
        {"probe_at": 0.4},
        {"mirrored": True},
    ]
    configs = [config_of(tmp_path, row | more) for more in rows]
    sections = [
        {"response": {"method": "tangent"}},
        {"response": {"method": "choice"}},
        {"stimulus": {"fixation_arcmin": 5}},
    ]
    configs += [config_of(tmp_path, row, **more) for more in sections]
    assert len({CompletionTask.materials(config).fingerprint for config in configs}) == len(configs)


def test_the_standard_instructions_follow_the_method_and_ones_own_stay(tmp_path, repo):
    written_out = {"instructions": load_config(repo / "config.yaml").text.instructions[0]}
    config = config_of(
        tmp_path, ROW | {"style": "line"}, response={"method": "choice"}, text=written_out
    )
    assert "flash" in config.text.instructions[0]
    assert "dots" not in config.text.instructions[0]
    own = config_of(tmp_path, ROW, response={"method": "draw"}, text={"instructions": "Zeichne."})
    assert own.text.instructions == ("Zeichne.",)


CHOICE, DRAW = {"response": {"method": "choice"}}, {"response": {"method": "draw"}}


@pytest.mark.parametrize(
    ("rows", "sections", "message"),
    [
        ([ROW | {"style": ["line", "filled"]}], {}, "add `occluder: opaque`"),
        ([ROW | {"style": "gabors", "occluder": "illusory"}], {}, "write opaque"),
        ([ROW | {"style": "gabors"}], {"display": {"background": "white"}}, "write a grey"),
        ([ROW | {"style": "gabors"}], {"stimulus": {"gabor_arcmin": 2}}, "use at least 4.01"),
        ([ROW | {"style": "spots"}], {}, "write 'dots', 'line', 'filled', 'gabors' or 'fragments'"),
        ([ROW | {"style": ["line", "line"]}], {}, "use `repeats`"),
        ([ROW | {"mask": True}], {}, "add `duration_s`"),
        ([ROW | {"orientation_jitter_deg": 20}], {}, "add `style: gabors`"),
        ([ROW | {"style": "gabors", "position_jitter_deg": 1}], {}, "add `style: fragments`"),
        ([ROW | {"style": "fragments", "occluder": "illusory"}], {}, "write opaque"),
        ([ROW | {"rotation_deg": [0, 360]}], {}, "a full turn apart"),
        ([ROW | {"rotation_deg": "0,180"}], {}, r"write \[0,180\] or 0.180"),
        ([ROW | {"duration_s": 200}], {}, "at most 60"),
        ([ROW | {"repeats": [1, 2]}], {}, "must be a single value"),
        (
            [ROW | {"occluder": "opaque"}],
            {"stimulus": {"occluder_colour": "#dcdcdc"}},
            "colour of the background",
        ),
        ([ROW | {"range_deg": 0.05}], {}, "write at least"),
        ([ROW | {"start_deg": 30}], {}, "outside the probe's range"),
        ([ROW | {"angle_deg": 30}], {}, "needs `shapes: inducers`"),
        ([ROW | {"shape": SHAPE}], {}, "`first_hidden` is missing"),
        ([ROW | {"shape": SHAPE + "x", "first_hidden": 0}], {}, "write a name like"),
        ([ROW | {"shape": SHAPE, "first_hidden": 120}], {}, "count from 0 to 119"),
        ([{"shapes": "inducers"}], {}, "`angle_deg` is missing"),
        ([PAIR | {"gap_percent": 25}], {}, "does not apply to inducers"),
        ([PAIR | {"style": "filled", "occluder": "opaque"}], {}, "show inducers as"),
        ([PAIR | {"occluder": "illusory"}], {}, "write none or opaque"),
        ([PAIR | {"separation_deg": 59}], {}, "does not fit"),
        ([PAIR], {"response": {"feedback": True}, "procedure": {}}, "inducers have none"),
        ([ROW], {"response": {"feedback": True}}, "raise practice_trials"),
        ([ROW], {"response": {"confidence": True}}, "from 2 to 9"),
        ([ROW | {"repeats": 2}], CHOICE, "raise `staircase_trials`"),
        ([ROW | {"duration_s": 0.05}], CHOICE, "lower `flash_s`"),
        ([ROW | {"start_deg": 0}], CHOICE, "none to move"),
        ([ROW], CHOICE | {"input": {"inside": "o"}}, "shares the key o"),
        ([ROW | {"probe_at": 0.3}], DRAW, "is for a probe"),
        ([ROW | {"duration_s": 1}], DRAW, "takes away the ends"),
        ([ROW], {"procedure": {"between": ["style"]}}, "give it a list"),
        ([ROW], {"procedure": {"between": ["colour"]}}, "is not a choice"),
        (
            [ROW, ROW | {"style": "line"}],
            {"procedure": {"between": ["style"]}},
            "different stimuli",
        ),
        ([ROW], {"procedure": {"order": "latin"}}, "write blocked"),
        ([ROW], {"consent": "form.txt"}, "is not a file"),
        ([ROW], {"consent": "form.pdf"}, "save it as a .txt"),
        ([ROW], {"questions": [{"name": "a b", "ask": "?"}]}, "one word"),
        ([ROW], {"questions": [{"name": "age", "ask": "?", "min": 3}]}, "give both"),
    ],
)
def test_what_makes_no_sense_is_refused_with_its_line_and_mend(tmp_path, rows, sections, message):
    with pytest.raises(InputError, match=rf"config.yaml, line \d+: .*{message}"):
        load_config(write_config(tmp_path, **{"conditions": rows, "procedure": QUICK} | sections))
