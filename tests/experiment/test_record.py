import csv
import errno
import json
import os
import shutil

import numpy as np
import pandas as pd
import pytest
from killing import kill_and_resume
from sittings import Steady, make_config, sit, write_ellipses

from amodal.common.errors import InputError
from amodal.experiment import commands, live
from amodal.experiment.folders import Finished, claim
from amodal.experiment.participants import check_id
from amodal.experiment.record import Session
from amodal.experiment.status import survey


@pytest.fixture
def config(tmp_path):
    return make_config(tmp_path)


@pytest.fixture
def data(tmp_path):
    return tmp_path / "data"


@pytest.fixture
def unbroken(tmp_path, config):
    return (sit(tmp_path / "unbroken", config) / "trials.csv").read_bytes()


def test_the_folder_alone_gives_truth_and_error(data, config):
    folder = sit(data, config)
    trials, dots = pd.read_csv(folder / "trials.csv"), pd.read_csv(folder / "stimuli.csv")
    assert trials["practice"].tolist() == [1] * 2 + [0] * 8
    for trial in trials.itertuples():
        own = dots[dots["stimulus"] == trial.stimulus]
        z = own["x_deg"].to_numpy() + 1j * own["y_deg"].to_numpy()
        assert (own["visible"] == 0).sum() == {10: 11, 50: 59}[trial.gap_percent]
        assert abs(z - z.mean()).max() == pytest.approx(4, abs=1e-5)
        unit = abs(z - z.mean()).mean()
        assert trial.error == pytest.approx((trial.response_deg - trial.truth_deg) / unit, abs=1e-5)
    assert not set(pd.read_csv(folder / "training.csv")["shape"]) & set(trials["shape"])
    info = json.loads((folder / "session.json").read_text(encoding="utf-8"))
    assert (info["format"], info["kind"], info["interruptions"]) == (2, "real", [])
    assert info["ended"] >= info["started"]


def test_pages_come_in_order(data, tmp_path):
    text = {"instructions": ["一", "二"], "start": "go", "rest": "{done}/{total}", "ending": "bye"}
    procedure = {"practice_trials": 2, "break_every": 3}
    observer = Steady()
    sit(data, make_config(tmp_path, text=text, procedure=procedure), observer=observer)
    rests = [(5, "3/8"), (6, "4/8"), (9, "7/8")]
    assert observer.pages == [(0, "一"), (0, "二"), (2, "go"), *rests, (10, "bye")]


def test_each_trial_is_synced_before_the_next_shows(data, config, monkeypatch):
    synced, sync, counts = [], os.fsync, []
    log = data / "sub-P01" / "ses-1" / "trials.csv"

    def spy(handle):
        sync(handle)
        if log.exists() and os.path.samestat(os.fstat(handle), log.stat()):
            synced.append(log.read_bytes().count(b"\n") - 1)

    class Watching(Steady):
        def respond(self, trial):
            counts.append(max(synced, default=0))
            return super().respond(trial)

    monkeypatch.setattr(os, "fsync", spy)
    sit(data, config, observer=Watching())
    assert counts == list(range(10))


@pytest.mark.parametrize(("error", "reason"), [(None, "Escape"), (KeyboardInterrupt(), "Ctrl-C")])
def test_a_stop_is_recorded_and_resumed(data, config, unbroken, error, reason):
    sit(data, config, observer=Steady(3, error))
    folder = sit(data, config)
    assert (folder / "trials.csv").read_bytes() == unbroken
    (stop,) = Session(folder).info.interruptions
    assert (stop.after_trial, stop.reason) == (3, reason)
    assert stop.resumed >= stop.stopped


@pytest.mark.slow
def test_kills_lose_and_repeat_nothing(tmp_path):
    conditions = [{"shapes": "natural", "gap_percent": 25, "trials": 300}]
    kill_and_resume(tmp_path, make_config(tmp_path, conditions=conditions), 15)
    stops = Session(tmp_path / "killed-1" / "sub-P01" / "ses-1").info.interruptions
    assert len({stop.after_trial for stop in stops if "a kill" in stop.reason}) > 1


@pytest.mark.parametrize("padding", [b"", b"\0" * 40])
def test_a_row_torn_at_any_byte_is_dropped(data, config, padding):
    folder = sit(data, config, "Zoë", Steady(4))
    log = folder / "trials.csv"
    content = log.read_bytes()
    start = content.rindex(b"\n", 0, -1) + 1
    for end in range(start, len(content) + 1):
        log.write_bytes(content[:end] + padding)
        assert len(Session(folder).rows) == (4 if end >= len(content) - 1 else 3)
    log.write_bytes(content[: start + 30] + padding)
    sit(data, config, "Zoë")
    assert log.read_bytes().startswith(content)
    assert Session(folder).trials()["trial"].tolist() == list(range(1, 11))


def test_a_full_disk_stops_the_session_and_it_resumes(data, config, unbroken, monkeypatch):
    def full(handle):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    class Filling(Steady):
        def respond(self, trial):
            if len(self.seen) == 4:
                monkeypatch.setattr(os, "fsync", full)
            return super().respond(trial)

    with pytest.raises(InputError, match=r"trial 5 could not be saved.*Free some disk space"):
        sit(data, config, observer=Filling())
    monkeypatch.undo()
    folder = sit(data, config)
    assert (folder / "trials.csv").read_bytes() == unbroken
    assert "full disk" in Session(folder).info.interruptions[0].reason


def test_resume_keeps_the_stored_plan_and_says_so(tmp_path, data, config, unbroken, capsys):
    sit(data, config, observer=Steady(3))
    folder = sit(data, make_config(tmp_path, seed=2, stimulus={"radius_deg": 3}))
    assert (folder / "trials.csv").read_bytes() == unbroken
    assert "config has changed" in capsys.readouterr().out


def test_another_study_starts_anew_and_points_to_the_unfinished_one(tmp_path, data, config, capsys):
    first = sit(data, config, observer=Steady(3))
    assert sit(data, make_config(tmp_path, name="other")) != first
    assert "ses-1 is unfinished. To resume it, use `name: study`" in capsys.readouterr().out


def test_a_faulty_config_stops_a_new_session_but_not_a_resume(tmp_path, config, monkeypatch):
    sit(tmp_path / "data", config, observer=Steady(3))
    (path := tmp_path / "config.yaml").write_text("seed: [")
    begun = []
    monkeypatch.setattr(live, "run", lambda study, *rest: begun.append(study))
    commands.run("P01", path)
    with pytest.raises(InputError, match="not valid YAML"):
        commands.run("P02", path)
    assert begun == [config]


def test_resume_needs_no_shape_file(tmp_path, data):
    write_ellipses(tmp_path / "own.csv", 6)
    config = make_config(
        tmp_path, conditions=[{"shapes": "own.csv", "gap_percent": 25, "trials": 4}]
    )
    folder = sit(data, config, observer=Steady(3))
    (tmp_path / "own.csv").unlink()
    sit(data, Session(folder).config)
    assert len(Session(folder).task.stimuli) == len(Session(folder).rows) == 6


def test_a_session_without_answers_takes_the_mended_config(tmp_path, data, config):
    assert not sit(data, config, observer=Steady(0)).parent.exists()
    with claim(data, "P01", config, "real"):
        pass  # as a kill would leave it
    folder = sit(data, make_config(tmp_path, seed=2))
    assert (folder.name, Session(folder).config.seed) == ("ses-1", 2)


def test_a_users_file_in_an_unanswered_session_is_never_deleted(data, config, unbroken):
    with claim(data, "P01", config, "real") as record:
        (own := record.folder / "notes.txt").write_text("mine")
    sit(data, config, observer=Steady(0))
    folder = sit(data, config)
    assert (own.read_text(), folder.name) == ("mine", "ses-2")
    assert Session(folder).trials()["stimulus"].tolist() == [
        line.split(",")[7] for line in unbroken.decode().splitlines()[1:]
    ]


def test_running_again_is_deliberate_and_resumable(data, config, unbroken):
    first = sit(data, config)
    with pytest.raises(Finished, match="--again"):
        sit(data, config)
    sit(data, config, observer=Steady(3), again=True)
    second = sit(data, config, again=True)
    assert (second.name, (first / "trials.csv").read_bytes()) == ("ses-2", unbroken)
    one, two = (Session(folder).trials()["stimulus"].tolist() for folder in (first, second))
    assert one != two
    assert sorted(one) == sorted(two)


def test_a_pilot_is_never_resumed_as_a_real_session(data, config):
    sit(data, config, observer=Steady(3), kind="pilot")
    real = Session(sit(data, config))
    assert (real.info.session, real.info.kind, real.info.interruptions) == (2, "real", [])


def test_two_runners_cannot_share_a_session(data, config, amodal, tmp_path):
    with claim(data, "P01", config, "pilot"):
        with pytest.raises(InputError, match="another program is running"):
            sit(data, config, "p01")
        assert "running" in amodal("status", data).stdout
    assert survey(data)[0]["state"].tolist() == ["unfinished"]


def test_an_unwritable_folder_is_named(tmp_path, config):
    with pytest.raises(InputError, match="cannot write there"):
        sit(tmp_path / "config.yaml" / "data", config)


def test_a_log_open_in_a_spreadsheet_is_found_first(data, config):
    folder = sit(data, config, observer=Steady(3))
    (folder / ".~lock.trials.csv#").touch()
    observer = Steady()
    with pytest.raises(InputError, match="open in a spreadsheet"):
        sit(data, config, observer=observer)
    assert observer.pages == []


@pytest.mark.parametrize(
    "text", ["", "..", "../x", "a/b", "a\\b", "=1+1", "-1", "@a", "a b", "a.", "a:b", "x" * 65]
)
def test_unsafe_ids_are_refused(text):
    with pytest.raises(InputError, match="like P01"):
        check_id(text)


def test_ids_stay_as_typed_and_differ_by_more_than_case(data, config):
    assert "\n007,1,1," in (sit(data, config, " 007 ") / "trials.csv").read_text()
    sit(data, config, "P01")
    with pytest.raises(InputError, match="differs only in letter case"):
        sit(data, config, "p01")


@pytest.mark.parametrize(
    ("change", "named"),
    [({"seed": 2}, "seed from 1 to 2"), ({"stimulus": {"dot_arcmin": 3}}, "dot_arcmin from 1.2")],
)
def test_other_stimuli_are_caught_before_the_session(tmp_path, data, config, change, named, amodal):
    sit(data, config)
    with pytest.raises(InputError, match=named):
        sit(data, make_config(tmp_path, **change), "P02")
    assert not (data / "sub-P02").exists()
    assert named in amodal("check", "--config", tmp_path / "config.yaml", ok=False).stderr
    sit(data, make_config(tmp_path, name="second", **change), "P02")


def test_an_edited_shape_file_is_caught(tmp_path, data):
    conditions = [{"shapes": "own.csv", "gap_percent": 25, "trials": 4}]
    write_ellipses(tmp_path / "own.csv", 6)
    sit(data, make_config(tmp_path, conditions=conditions))
    write_ellipses(tmp_path / "own.csv", 9)
    with pytest.raises(InputError, match="content of a shape file"):
        sit(data, make_config(tmp_path, conditions=conditions), "P02")


def test_harmless_changes_are_allowed(tmp_path, data, config):
    first = Session(sit(data, config))
    changed = make_config(
        tmp_path,
        conditions=[c.model_dump(exclude_none=True) for c in reversed(config.conditions)],
        text={"ending": "Danke"},
        procedure={"practice_trials": 7, "order": "interleaved"},
        display={"resolution_px": [3840, 2160]},
    )
    assert Session(sit(data, changed, "P02")).info.fingerprint == first.info.fingerprint


def resave(log, edit=lambda rows: rows):
    """As a German spreadsheet would, with the rows sorted and a title added."""
    header, *rows = csv.reader(log.read_text().splitlines())
    rows = [[row[0].lstrip("0"), *(cell.replace(".", ",") for cell in row[1:])] for row in rows]
    rows = edit(sorted(rows, key=lambda row: row[header.index("shape")]))
    lines = ["Daten", "", *(";".join(row) for row in [header, *rows]), ";;;"]
    log.write_text("\r\n".join(lines), encoding="utf-8-sig", newline="")


def test_a_log_saved_by_a_spreadsheet_reads_and_resumes_the_same(tmp_path, data, config):
    folder = sit(data, config, "007", Steady(6))
    before = Session(folder).rows
    resave(folder / "trials.csv")
    saved = (folder / "trials.csv").read_bytes()
    assert Session(folder).rows == before
    sit(data, config, "007")
    unbroken = sit(tmp_path / "other", config, "007")
    assert (folder / "trials.csv").read_bytes() == (unbroken / "trials.csv").read_bytes()
    assert [path.read_bytes() for path in folder.glob("trials-before-*")] == [saved]


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (lambda rows: rows[1:], "trial .* is missing"),
        (lambda rows: [row for row in rows if row[2] != "10"], "trial 10 is missing"),
        (lambda rows: rows + rows[:1], "there twice"),
        (lambda rows: [[*row[:10], row[10][:4], *row[11:]] for row in rows], "rounded"),
        (lambda rows: [["P99", *row[1:]] for row in rows], "participant is 'P99'"),
        (lambda rows: [[*row[:10], "n/a", *row[11:]] for row in rows], "line 4: response_deg"),
    ],
)
def test_harm_that_cannot_be_undone_is_named(data, config, edit, message):
    folder = sit(data, config)
    resave(folder / "trials.csv", edit)
    with pytest.raises(InputError, match=message):
        Session(folder).trials()


def test_sorted_stimuli_are_noticed(data, config):
    folder = sit(data, config)
    dots = pd.read_csv(folder / "stimuli.csv")
    dots.iloc[np.argsort(dots["x_deg"])].to_csv(folder / "stimuli.csv", index=False)
    with pytest.raises(InputError, match="missing or changed"):
        _ = Session(folder).task.stimuli


def test_status_lists_sessions_and_names_a_damaged_one(data, config, amodal):
    sit(data, config, "007")
    sit(data, config, "P02", Steady(5))
    broken = shutil.copytree(data / "sub-007", data / "sub-X")
    (broken / "ses-1" / "session.json").write_text("{")
    done = amodal("status", data, ok=False)
    rows = [line.split() for line in done.stdout.splitlines()[1:]]
    assert [(r[0], r[4], r[5]) for r in rows] == [
        ("007", "8/8", "finished"),
        ("P02", "3/8", "unfinished"),
    ]
    assert "sub-X" in done.stderr
    sit(data, config, "P03")  # and it stops nobody else
