"""Sessions as each released format wrote them. They must open for good: never rewrite them."""

from pathlib import Path

import pandas as pd
import pytest

from amodal.experiment.completion.files import read_training
from amodal.experiment.record import Session

STORED = Path(__file__).parent / "format-1" / "sub-sim-linear-01"


@pytest.mark.parametrize(("name", "task"), [("ses-1", "completion"), ("ses-2", "motion")])
def test_every_stored_row_comes_back(name, task):
    session = Session(STORED / name)
    logged = pd.read_csv(STORED / name / "trials.csv").drop(columns="complete")
    pd.testing.assert_frame_equal(session.trials()[logged.columns], logged, check_dtype=False)
    assert (session.config.task, session.task.upcoming()) == (task, None)


def test_the_stored_dots_come_back():
    stimuli = Session(STORED / "ses-1").task.stimuli
    assert [(len(s.points), s.n_hidden) for s in stimuli.values()] == [(24, 5)] * 4
    assert [len(dots) for dots in read_training(STORED / "ses-1")["natural"].values()] == [24]
