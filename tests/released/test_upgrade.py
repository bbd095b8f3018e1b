"""Studies as release 0.1.0 left them must go on. Never rewrite the files in 0.1.0/.

That release's simulated observers answered them, in sessions of the kind "real". Two have finished,
and the third stopped part way. `expected` has that release's tables, and the third's unbroken log.
"""

import hashlib
import json
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from amodal import tasks
from amodal.analysis import commands
from amodal.analysis.cohort import gather
from amodal.analysis.simulate import Recipe
from amodal.common.errors import InputError
from amodal.conditions.loading import load_config
from amodal.experiment.folders import claim
from amodal.experiment.record import Session
from amodal.experiment.session import run_session

RELEASE = Path(__file__).with_name("0.1.0")
CONFIGS = ["completion/config.yaml", "motion/config.yaml", "motion/bends.yaml"]


@pytest.fixture
def lab(tmp_path):
    return shutil.copytree(RELEASE, tmp_path / "lab")


class Simulated:
    def __init__(self, record):
        population = tasks.find(record.info.task).load("observers")(record.config, Recipe())
        self.answer, self.rows = population.member(record.info.participant).answer, record.rows

    def show(self, text):
        pass

    def respond(self, trial):
        return self.answer(trial, len(self.rows) + 1)


def sit(path, participant):
    with claim(path.parent / "data", participant, load_config(path), "real") as record:
        run_session(record, Simulated(record))
    return Session(record.folder)


def as_corrected(then, now, table):
    """The changelog's corrections, worked out from that release's own numbers.

    The reference model is new. In the summary, participants weigh by their trials, and standard
    errors are the tests'; the tests gave none for the other measures.
    """
    now = now[~now.isin(["constant"]).any(axis=1)].reset_index(drop=True)
    if table != "summary":
        return then, now
    expected, keys = RELEASE / "completion/expected", ["shape_class", "gap_percent"]
    each = pd.read_csv(expected / "tables/participants.csv").set_index(keys)
    measures = ["bias", "sd", "mae", "mad"]
    weighted = each[measures].mul(each["n"], axis=0).groupby(keys).sum()
    weighted = weighted.div(each["n"].groupby(keys).sum(), axis=0).to_numpy()
    changed = ~np.isclose(then.loc[:3, measures], weighted).all(axis=1)
    assert changed.sum() == 1  # the one condition that the third participant had only begun
    then.loc[:3, measures] = weighted
    then["bias_se"] = pd.read_csv(expected / "tests/bias-against-zero.csv")["se"]
    return then.drop(columns=["sd_se", "mae_se", "mad_se"]), now


@pytest.mark.parametrize("task", ["completion", "motion"])
def test_they_analyse_to_the_same_numbers(task, tmp_path, monkeypatch):
    monkeypatch.setattr("amodal.analysis.report.page.render", lambda figure, stamp: {"png": b""})
    commands.analyze(RELEASE / task / "data", tmp_path)
    tables = [p for p in (RELEASE / task / "expected").rglob("*.csv") if "unbroken" not in p.name]
    assert len(tables) >= 4
    for path in tables:
        then = pd.read_csv(path)
        now = pd.read_csv(tmp_path / path.relative_to(RELEASE / task / "expected"))
        if task == "completion":
            then, now = as_corrected(then, now, path.stem)
        pd.testing.assert_frame_equal(now[then.columns], then, rtol=1e-6, atol=1e-8, obj=path.name)


@pytest.mark.parametrize("config", CONFIGS)
def test_an_unfinished_session_resumes_as_it_would_have_then(lab, config):
    session = sit(lab / config, "sim-3")
    unbroken = (lab / config).parent / "expected" / f"unbroken-{session.info.name}.csv"
    assert len(session.info.interruptions) == 1
    assert (session.folder / "trials.csv").read_bytes() == unbroken.read_bytes()


@pytest.mark.parametrize("config", CONFIGS)
def test_a_new_participant_joins_the_study_and_other_stimuli_do_not(lab, config):
    path = lab / config
    new = sit(path, "sim-4")
    old = [s for s in gather(path.parent / "data").sessions if s.info.name == new.info.name]
    assert [session.info.participant for session in old] == ["sim-1", "sim-2", "sim-3", "sim-4"]
    for name in new.task.FILES:
        pd.testing.assert_frame_equal(*(pd.read_csv(s.folder / name) for s in (old[0], new)))
    assert len(gather(path.parent / "data", study=old[0].info.fingerprint).members) == 4
    path.write_text(path.read_text() + "display: {background: silver}\n")
    with pytest.raises(InputError, match=r"Changed since: display.background from \S+ to \S+ Undo"):
        sit(path, "sim-5")


@pytest.mark.slow
def test_a_study_that_left_the_centre_to_its_default_is_told_what_to_write(lab):
    path = lab / CONFIGS[0]
    path.write_text(path.read_text().replace("centre: shape, ", ""))
    with pytest.raises(InputError, match="write `centre: shape` under stimulus"):
        sit(path, "sim-4")
    assert sit(path, "sim-3").config.stimulus.centre == "shape"  # a resume needs nothing


def test_a_study_folders_script_still_starts(lab):
    command = [
        sys.executable,
        "run_experiment.py",
        "--participant",
        "sim-1",
        "--config",
        CONFIGS[0],
    ]
    done = subprocess.run(command, cwd=lab, capture_output=True, encoding="utf-8")
    assert "sim-1 has finished this study" in done.stderr


def pins(folder):
    """Each table's words as a hash, and its numbers as a sum that any change or swap would move."""
    plan = json.loads((folder / "session.json").read_bytes())["plan"]
    tables = {path.stem: pd.read_csv(path) for path in folder.glob("*.csv")}
    del tables["trials"]
    found = {"starts": plan["starts"]} if "starts" in plan else {}
    for name, table in (tables | {"plan": pd.DataFrame(plan["trials"])}).items():
        words = json.dumps(table.select_dtypes(exclude="number").to_numpy().tolist())
        numbers = table.select_dtypes("number").fillna(0).to_numpy(float).ravel()
        total = pytest.approx(np.sin(np.arange(len(numbers))) @ numbers, abs=1e-4)
        found[name] = [hashlib.sha256(words.encode()).hexdigest()[:12], total]
    return found


def test_each_shipped_config_gives_the_stimuli_and_the_order_that_it_gave_then(repo, tmp_path):
    expected = json.loads((RELEASE / "shipped-stimuli.json").read_bytes())
    # What that release gave with `centre: visible`, which the shipped configs have now.
    centred = json.loads((RELEASE / "shipped-stimuli-centre-visible.json").read_bytes())
    shipped = {path.name: path for path in (repo / "config.yaml", *repo.glob("studies/*.yaml"))}
    for path in map(shipped.get, expected):
        config = load_config(path)
        with claim(tmp_path / path.stem, "P01", config, "real") as record:
            if config.task == "motion":
                assert pins(record.folder) == expected[path.name], path
                continue
            assert pins(record.folder) == centred[path.name], path
        # The step that the changelog gives a running study.
        look = config.stimulus.model_copy(update={"centre": "shape"})
        config = config.model_copy(update={"stimulus": look})
        with claim(tmp_path / "before" / path.stem, "P01", config, "real") as record:
            assert pins(record.folder) == expected[path.name], path


DESIGNS = json.loads(RELEASE.with_name("designs.json").read_bytes())


def test_every_shipped_config_is_pinned(repo):
    earlier = json.loads((RELEASE / "shipped-stimuli.json").read_bytes())
    assert {path.name for path in repo.glob("studies/*.yaml")} - set(earlier) == set(DESIGNS)


@pytest.mark.parametrize(
    "name",
    [pytest.param(name, marks=[pytest.mark.slow] * (name == "matching.yaml")) for name in DESIGNS],
)
def test_so_does_a_config_that_was_shipped_later(repo, tmp_path, name):
    assert pins_of_design(repo / "studies" / name, tmp_path) == DESIGNS[name]


def pins_of_design(path, data):
    """With the fingerprint, which holds the occluders and the styles too."""
    with claim(data, "P01", load_config(path), "real") as record:
        found = pins(record.folder) | {"fingerprint": record.info.fingerprint}
        return found | (pins_of_pictures(record.task) if record.info.task == "matching" else {})


def pins_of_pictures(task):
    """Each kind's greys, under a pattern that a fold in another place would change."""
    found = {}
    for part in ("bare", "cloth", "match", "distractor"):
        greys = [task.archive.picture(f"{number:03}", part) for number in range(1, 9)]
        pattern = np.sin(np.arange(400)[:, None] / 17 + np.arange(400) / 5)
        found[part] = pytest.approx((greys * pattern).sum(axis=(1, 2)).tolist(), abs=50)
    return found
