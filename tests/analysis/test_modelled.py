"""The models' side of a study does not depend on who counts, or on how a gap is labelled."""

import pandas as pd
import sittings
from data_folders import sit

from amodal import analysis
from amodal.analysis.completion.sections.measures import measures_section


def test_excluding_the_first_participant_leaves_lambda_as_it_is(tmp_path):
    for name, count in (("a", 12), ("b", 30)):
        config = sittings.make_config(tmp_path, procedure={"training_shapes": count})
        sit(config, tmp_path / "data", name)
    curves = [
        analysis.load(tmp_path / "data", "elastica", exclude=out).fitted.lambda_curves
        for out in ((), "a", "b")
    ]
    assert set(curves[0]["shapes"]) == {30}
    for other in curves[1:]:
        pd.testing.assert_frame_equal(curves[0], other)


def test_two_labels_that_hide_the_same_dots_are_one_gap(tmp_path):
    conditions = [{"shapes": "natural", "gap_percent": gap, "trials": 3} for gap in (13, 20, 50)]
    config = sittings.make_config(tmp_path, conditions=conditions, stimulus={"dots": 12})
    sit(config, tmp_path, "a", noise=0.1)
    study = analysis.load(tmp_path, "linear")
    rows = study.summary().query("system == 'linear'")
    assert rows[["gap_percent", "n"]].to_numpy().tolist() == [
        [16.7, 6],
        [50, 3],
    ]  # 2 of 12 segments
    assert set(study.predictions["gap_percent"]) == {16.7, 50}
    assert "13 and 20% hide the same dots" in measures_section(study).cautions[0]
