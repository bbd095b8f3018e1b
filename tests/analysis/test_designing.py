"""`amodal design`: the search, and the table of conditions that it writes."""

import numpy as np
import pandas as pd
import pytest
from sittings import make_config, write_config, write_ellipses

from amodal import analysis
from amodal.analysis.completion import commands
from amodal.analysis.completion.planning import choosing
from amodal.analysis.completion.planning.selection import greedy, separations
from amodal.analysis.completion.sections import methods
from amodal.analysis.simulate import simulate
from amodal.common.errors import InputError

ROW = {"shapes": "natural", "gap_percent": 25, "trials": 24}


def test_a_separation_is_what_one_model_leaves_of_the_other_at_its_best_gain():
    a, own = np.random.default_rng(0).normal(size=(2, 500))
    b = 3 * a + own + 7
    found = separations([np.stack([a, b, 0 * a], axis=1)[..., None]], "abc")
    assert found["a, b"] == pytest.approx(a.var(ddof=1) * (1 - np.corrcoef(a, b)[0, 1] ** 2))
    assert found["a, c"] == pytest.approx(a.var(ddof=1))


def test_the_search_takes_many_fair_differences_before_one_wild_one_and_each_shape_once():
    """Against a flat rival, twelve values of ±0.5 give t = 1.5, and eleven with the 5 give 1.1."""
    values = np.r_[np.tile([0.5, -0.5], 12), 5, np.random.default_rng(1).normal(0, 0.05, 275)]
    shapes = np.arange(300) // 4 * 2 + np.arange(300) % 2
    chosen = greedy(
        np.stack([values, 0 * values], axis=1)[..., None], np.empty((300, 0)), shapes, 12
    )
    assert sorted(values[chosen]) == [-0.5] * 6 + [0.5] * 6
    assert len(set(shapes[chosen])) == 12


def test_the_search_avoids_differences_that_a_cue_on_the_screen_explains():
    cue, own = np.random.default_rng(2).normal(0, 0.2, (2, 1000))
    values = 2 * cue + own
    chosen = greedy(np.c_[values, 0 * values][..., None], cue[:, None], np.arange(1000), 30)
    assert own[chosen].var() > 3 * own.var()


@pytest.mark.slow
def test_a_designed_study_runs_and_its_report_says_what_the_choice_biases(tmp_path, monkeypatch):
    monkeypatch.setattr(choosing, "CANDIDATES", 450)
    row = ROW | {"style": ["dots", "line"], "duration_s": ["unlimited", 0.5]}
    procedure = {"training_shapes": 20}
    path = write_config(tmp_path, conditions=[row], procedure=procedure)
    commands.design("linear,elastica,formlet", tmp_path / "c.csv", path)
    assert list(pd.read_csv(tmp_path / "c.csv")["shape"].value_counts()) == [1] * 24
    offsets = {}
    for name, conditions in {"chosen": "c.csv", "random": [row | {"trials": 100}]}.items():
        simulate(
            make_config(tmp_path, conditions=conditions, procedure=procedure), tmp_path / name, 1
        )
        study = analysis.load(tmp_path / name, "elastica,formlet")
        table = study.predictions.eval("offset = prediction_deg / shape_unit_deg")
        offsets[name] = table.query("model == 'elastica'")["offset"]
        if name == "chosen":
            assert len(study.trials) == 24 * 4
            assert (table["prediction_deg"].abs() < table["range_deg"]).all()
            assert "no random sample" in methods.section(study).cautions[0]
    assert offsets["chosen"].var() > 2 * offsets["random"].var()
    assert not methods.section(study).cautions


def test_what_it_cannot_do_is_refused_and_no_file_of_the_users_is_replaced(tmp_path):
    path, out = write_config(tmp_path, conditions=[ROW]), tmp_path / "c.csv"
    with pytest.raises(InputError, match="two models or more"):
        commands.design("linear", out, path)
    out.write_text("shapes,gap_percent,trials\n")
    with pytest.raises(InputError, match="did not write it"):
        commands.design("linear,euler", out, path)
    write_ellipses(tmp_path / "few.csv", 4)
    path = write_config(tmp_path, conditions=[ROW | {"shapes": "few.csv", "trials": 1}])
    with pytest.raises(InputError, match="Lower --trials, add shapes"):
        commands.design("linear,euler", tmp_path / "d.csv", path, trials=9)
