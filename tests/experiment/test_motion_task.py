"""The motion task's config, staircases and repeats, through the shared loop and record."""

import subprocess
import sys
from contextlib import suppress

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from amodal.common.errors import InputError
from amodal.conditions.loading import load_config
from amodal.conditions.motion.config import MotionConfig
from amodal.conditions.seeds import seeded
from amodal.experiment.folders import claim
from amodal.experiment.motion.task import MotionTask
from amodal.experiment.record import Session
from amodal.experiment.session import Interrupted, run_session

ARCS = "conditions: [{curvature_per_deg: 0, trials: 10}, {curvature_per_deg: 0.1, trials: 10}]"
BENDS = "conditions: [{standard_ms: 50, trials: 20}]"


def study(folder, *lines):
    path = folder / "study.yaml"
    path.write_text("\n".join(["task: motion", *lines]), encoding="utf-8")
    return load_config(path)


class Scripted:
    """Its answer and its dropped frames follow from the trial's number alone."""

    def __init__(self, record, drops, stop):
        self.record, self.drops, self.stop, self.pages = record, drops, stop, []

    def show(self, text):
        self.pages.append(text)

    def respond(self, trial):
        number, judgement = len(self.record.rows) + 1, self.record.task.judgement
        if number == self.stop:
            raise Interrupted("test")
        answer = {judgement.LEVEL: trial.level, judgement.ANSWER: number * number % 7 < 3}
        return (
            dict.fromkeys(self.record.task.responses, 0)
            | answer
            | {"dropped_frames": self.drops(number)}
        )


def run(config, data, drops=lambda number: 0, stop=None):
    with suppress(Interrupted), claim(data, "p", config, "real") as record:
        run_session(record, observer := Scripted(record, drops, stop))
    return Session(record.folder), observer.pages


@pytest.mark.parametrize("conditions", [ARCS, BENDS])
def test_a_session_stopped_at_every_trial_equals_an_unbroken_one(tmp_path, conditions):
    config = study(tmp_path, conditions, "procedure: {practice_trials: 1}")
    whole, _ = run(config, tmp_path / "a", lambda n: n % 6 == 0)
    for stop in range(2, len(whole.rows) + 2):
        pieces, _ = run(config, tmp_path / "b", lambda n: n % 6 == 0, stop)
    pd.testing.assert_frame_equal(whole.trials(), pieces.trials())
    assert whole.trials()["repeated"].sum() == 4


def test_a_trial_with_dropped_frames_comes_again_and_moves_no_staircase(tmp_path):
    config = study(tmp_path, BENDS, "procedure: {practice_trials: 0, break_every: 8}")
    session, pages = run(config, tmp_path, lambda number: 3 * (number in (1, 10)))
    rows = session.trials().set_index("trial")
    assert rows.index[rows["repeated"] == 1].tolist() == [1, 10]
    assert rows.loc[1, "extra_log10_ms"] == rows.loc[2, "extra_log10_ms"] == 2.1
    assert rows.loc[1, "rotation_1_deg"] == rows.loc[7, "rotation_1_deg"]
    assert [page[:8] for page in pages[1:-1]] == ["8 of 20 ", "16 of 20"]
    assert rows.query("repeated == 0")["block"].tolist() == [1] * 8 + [2] * 8 + [3] * 4


def test_a_display_that_always_drops_frames_finishes_and_says_so(tmp_path, capsys):
    session, _ = run(study(tmp_path, ARCS), tmp_path, lambda number: 1)
    assert len(session.rows) == 5 + 20 + 4
    assert session.trials().query("practice == repeated == 0")[
        "staircase"
    ].value_counts().tolist() == [10, 10]
    assert "after the repeats had run out: 20 of 20" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("conditions", "column"),
    [(ARCS, "tick_deg"), (ARCS, "above"), (BENDS, "extra_log10_ms"), (BENDS, "chose_first")],
)
def test_an_edited_level_or_answer_is_named(tmp_path, conditions, column):
    session, _ = run(study(tmp_path, conditions), tmp_path)
    rows = pd.read_csv(path := session.folder / "trials.csv")
    rows.loc[9, column] = 1 - rows.loc[9, column]
    rows.to_csv(path, index=False)
    with pytest.raises(InputError, match="line 11"):
        Session(session.folder).trials()


def test_checking_and_reading_load_no_psychopy(tmp_path):
    session, _ = run(study(tmp_path, ARCS), tmp_path)
    script = (
        "import sys, pathlib, amodal.analysis.motion as m, amodal.experiment.preview as p\n"
        "results = m.load(sys.argv[1]); results.angles\n"
        "p.describe(c := results.cohort.config); p.save_pictures(c, pathlib.Path(sys.argv[2]))\n"
        "assert 'psychopy' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", script, session.folder, tmp_path / "png"], check=True)
    assert len(list(tmp_path.glob("png/*.png"))) == 10


@pytest.mark.parametrize(
    ("name", "trials"),
    [
        ("motion", 1000),
        ("motion-subsampled", 3000),
        ("motion-smoothness", 300),
        ("motion-short", 24),
    ],
)
def test_shipped_studies_spell_out_the_defaults(repo, name, trials):
    config = load_config(repo / "studies" / f"{name}.yaml")
    plain = type(config)(task="motion", conditions=config.conditions)
    assert sum(c.trials for c in config.conditions) == trials
    for key in ("stimulus", "extrapolation", "smoothness", "text"):
        assert getattr(config, key) == getattr(plain, key)
    assert MotionTask.materials(config) == MotionTask.materials(plain)


@given(st.floats(1, 12), st.floats(0.2, 1), st.floats(0, 45), st.floats(5, 150), st.booleans())
def test_nothing_is_drawn_beyond_the_reach(speed, duration_s, rotation, turn, bends):
    config = MotionConfig(
        task="motion",
        conditions=[{"trials": 4} | ({"standard_ms": 9} if bends else {"curvature_per_deg": 0.12})],
        stimulus={"speed_deg_s": speed, "rotation_deg": rotation},
        extrapolation={"duration_s": duration_s, "occluder_radius_deg": 2},
        smoothness={"duration_s": duration_s, "turn_deg": turn},
    )
    task = MotionTask(config, MotionTask.plan(config, seeded(speed)), None)
    trial = task.upcoming()
    stage = task.judgement.stage(trial.columns, task.judgement.rule(config.conditions[0]).highest)
    drawn = [abs(flight.frames(60)) + 0.437 for flight in stage.flights]
    drawn += [abs(polygon.corners_deg) for polygon in stage.still]
    assert (np.concatenate(drawn) <= np.add(task.reach_deg, 0.01)).all()


def test_conditions_from_a_spreadsheet_may_leave_cells_empty(tmp_path):
    table = "Curvature per deg;frames_shown;frames_hidden;trials\n0,025;;;5\n0,025;3;2;5\n"
    (tmp_path / "c.csv").write_text(table, encoding="utf-8")
    config = study(tmp_path, "conditions: c.csv", "extrapolation: {steps_deg: 3}")
    assert [str(config.arc(c).sampling) for c in config.conditions] == [
        "continuous",
        "3 of 5 frames at 160 Hz",
    ]
    assert config.extrapolation.steps_deg == (3,)


@pytest.mark.parametrize(
    ("conditions", "more", "message"),
    [
        ("{trials: 5}", "", "needs either curvature_per_deg"),
        (
            "{curvature_per_deg: 0, trials: 5}, {standard_ms: 50, trials: 5}",
            "",
            "config of its own",
        ),
        ("{curvature_per_deg: 0, trials: 5}, {curvature_per_deg: 0, trials: 9}", "", "there twice"),
        ("{curvature_per_deg: 0.3, trials: 5}", "", "at most 0.264"),
        ("{curvature_per_deg: 0, frames_shown: 3, trials: 5}", "", "needs frames_hidden"),
        ("{curvature_per_deg: 0, frames_hidden: 90, trials: 5}", "", "longer than half"),
        ("{standard_ms: 195, trials: 5}", "", "at most 190"),
        ("{standard_ms: 50, frames_hidden: 1, trials: 5}", "", "only for extrapolation"),
        ("{curvature_per_deg: 0, trials: 5}", "extrapolation: {occluder_radius_deg: 20}", "height"),
        ("{curvature_per_deg: 0, trials: 5}", "stimulus: {cue_colour: black}", "cannot be seen"),
    ],
)
def test_an_impossible_study_is_refused_with_its_mend(tmp_path, conditions, more, message):
    with pytest.raises(InputError, match=rf"study.yaml, line \d: .*{message}"):
        study(tmp_path, f"conditions: [{conditions}]", more)
