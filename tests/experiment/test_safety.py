"""Whatever happens to a session's files while it runs, no answer is lost."""

import errno
import os
import shutil
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from types import SimpleNamespace

import pytest
from meddling import ACTS, troubled_sessions
from sittings import Steady, make_config, sit

from amodal.analysis.cohort import gather
from amodal.common.errors import InputError
from amodal.common.files import write_atomically
from amodal.experiment import keeper, live, mirror
from amodal.experiment.folders import Finished, claim
from amodal.experiment.record import Session, Unsaved
from amodal.experiment.session import run_session
from amodal.experiment.spare import Spare
from amodal.experiment.status import survey

WORKERS = []
posix = pytest.mark.skipif(os.name != "posix", reason="Windows will not move an open file")


@pytest.fixture(autouse=True)
def spares(tmp_path, monkeypatch):
    monkeypatch.setenv("AMODAL_SPARE", str(tmp_path / "spare"))
    monkeypatch.setattr(keeper, "PATIENCE_S", 0.05)
    monkeypatch.setattr(keeper, "ThreadPoolExecutor", remembered_worker)
    return tmp_path / "spare"


def remembered_worker(*arguments):
    WORKERS[:] = [ThreadPoolExecutor(*arguments)]
    return WORKERS[0]


@pytest.fixture(scope="module")
def config(tmp_path_factory):
    return make_config(tmp_path_factory.mktemp("config"))


@pytest.fixture(scope="module")
def unbroken(tmp_path_factory, config):
    return tables(sit(tmp_path_factory.mktemp("unbroken"), config))


@pytest.fixture
def data(tmp_path):
    return tmp_path / "data"


@pytest.fixture
def folder(data):
    return data / "sub-P01" / "ses-1"


def tables(folder):
    return {n: (folder / n).read_bytes() for n in ("trials.csv", "stimuli.csv", "training.csv")}


class During(Steady):
    """Does something once, after so many answers: at the first page, a trial or the last page."""

    def __init__(self, answers, act, stop_after=None):
        super().__init__(stop_after)
        self.acts, self.settle = {answers: act}, True

    def show(self, text):
        if act := self.acts.pop(len(self.seen), None):
            if self.settle:  # as in a real trial; the random mishaps come amid the checks too
                WORKERS[-1].submit(int).result()
            self.settle = False
            act()

    def respond(self, trial):
        self.show("")
        return super().respond(trial)


def replace(path):
    shutil.copyfile(path, path.with_name("t")).replace(path)


def unplug(data):
    """Nothing can be written there until the returned function is called."""
    away = data.rename(data.with_name("away"))
    data.touch()
    return lambda: (data.unlink(), away.rename(data))


@pytest.fixture
def stranded(data, config):
    """A finished session, whose drive went after three trials and is back."""
    back = []
    with pytest.raises(Unsaved, match=r"All 10 trials are safe in .*spare.*run the same command"):
        sit(data, config, observer=During(3, lambda: back.append(unplug(data))))
    back[0]()


MISHAPS = {
    "log replaced": lambda f: replace(f / "trials.csv"),
    "log emptied": lambda f: os.truncate(f / "trials.csv", 0),
    "info emptied": lambda f: os.truncate(f / "session.json", 0),
    "stimuli deleted": lambda f: (f / "stimuli.csv").unlink(),
    "folder moved": lambda f: f.rename(f.with_name("old")),
    "data deleted": lambda f: shutil.rmtree(f.parent.parent),
}


@posix
@pytest.mark.parametrize("answers", [0, 4, 10])
@pytest.mark.parametrize("mishap", MISHAPS)
def test_the_folder_ends_whole(data, folder, config, unbroken, spares, mishap, answers):
    sit(data, config, observer=During(answers, lambda: MISHAPS[mishap](folder)))
    assert tables(folder) == unbroken
    assert Session(folder).info.ended
    assert len(gather(data).trials) == 8
    assert not list(spares.iterdir())


@posix
def test_random_mishaps_lose_nothing(tmp_path, config):
    tally = troubled_sessions(tmp_path, config, 3)
    assert sum(tally[act] for act in ACTS) > 8


def test_an_edit_of_the_same_size_is_undone_and_kept(data, folder, config, unbroken, capsys):
    def edit():
        with (folder / "trials.csv").open("r+b") as file:
            file.seek(file.read().index(b"1.25"))
            file.write(b"9.99")

    sit(data, config, observer=During(4, edit))
    assert tables(folder) == unbroken
    (kept,) = folder.glob("trials-replaced-*.csv")
    assert b"9.99" in kept.read_bytes()
    assert "write trials.csv anew" in capsys.readouterr().out
    assert gather(data).trials["rt_s"].max() == 1.25


def test_an_untroubled_session_leaves_nothing_else(data, config, spares, capsys):
    names = {path.name for path in sit(data, config).iterdir()}
    assert names == {"session.json", "trials.csv", "stimuli.csv", "training.csv"}
    assert (capsys.readouterr().out, list(spares.iterdir())) == ("", [])


@posix
def test_another_session_in_its_place_is_moved_aside_whole(tmp_path, data, folder, config):
    other = sit(tmp_path / "laptop", config, observer=Steady(5))
    theirs = Session(other)
    rows = theirs.rows
    sit(data, config, observer=During(4, lambda: (shutil.rmtree(folder), other.rename(folder))))
    (aside,) = folder.parent.glob("ses-1-other-*")
    assert (Session(aside).info.id, Session(aside).rows) == (theirs.info.id, rows)
    assert len(Session(folder).rows) == 10


@posix
def test_no_trial_waits_for_a_repair(data, folder, config, unbroken, monkeypatch):
    last_trial, put, waited = threading.Event(), mirror.put, []

    def slow(path, *rest, **more):
        waited.append(last_trial.wait(20))
        put(path, *rest, **more)

    observer = During(3, lambda: (monkeypatch.setattr(mirror, "put", slow), shutil.rmtree(folder)))
    observer.acts[9] = last_trial.set
    sit(data, config, observer=observer)
    assert set(waited) == {True}
    assert tables(folder) == unbroken


@posix
def test_a_lost_drive_is_made_good_by_the_next_run(stranded, data, folder, config, unbroken):
    assert len(Session(folder).rows) == 3
    with pytest.raises(Finished):
        sit(data, config)
    assert tables(folder) == unbroken
    assert (survey(data)[1], Spare.all()) == ([], [])


@posix
def test_every_command_leads_to_waiting_answers(stranded, data, config, capsys):
    sit(data, config, "P02")
    assert "run participant P01 again" in capsys.readouterr().out
    assert "lacks answers that are safe in its spare copy" in survey(data)[1][0]
    with pytest.raises(InputError, match="lacks answers"):
        gather(data)
    assert gather(data, exclude="P01").left_out["folder"].tolist() == ["sub-P01/ses-1"]
    with pytest.raises(InputError, match="finished, and now saved"):
        sit(data, config, again=True)
    assert len(gather(data).trials) == 16


@posix
def test_a_session_goes_on_in_another_folder_as_advised(tmp_path, data, config, unbroken):
    with pytest.raises(Unsaved, match="All 6 trials are safe"):
        sit(data, config, observer=During(3, lambda: unplug(data), stop_after=6))
    (spare,) = Spare.all()
    with pytest.raises(InputError, match=r"(?s)cannot write there.*first copy") as refusal:
        sit(data, config)
    assert str(spare.folder.parent) in str(refusal.value)
    with pytest.raises(InputError, match="is a spare copy"):
        sit(spare.folder.parent.parent, config)
    shutil.copytree(spare.folder.parent, tmp_path / "new" / "sub-P01")
    observer = Steady()
    assert tables(sit(tmp_path / "new", config, observer=observer)) == unbroken
    assert (len(observer.seen), Spare.all()) == (4, [])


@posix
def test_a_spare_never_overwrites_other_answers(stranded, data, folder, config, monkeypatch):
    class Slow(Steady):
        def respond(self, trial):
            return super().respond(trial) | {"rt_s": 7.0}

    with monkeypatch.context() as elsewhere:
        elsewhere.setenv("AMODAL_SPARE", str(data.with_name("other computer")))
        sit(data, config, observer=Slow())
    with pytest.raises(Finished):
        sit(data, config)
    last = [Session(path).rows[-1]["rt_s"] for path in sorted(folder.parent.iterdir())]
    assert last == [7.0, 1.25]
    with pytest.raises(InputError, match="answers differ"):
        gather(data)


@posix
@pytest.mark.parametrize("stop_after", [None, 6])
def test_the_operator_is_not_told_of_a_save_that_failed(
    data, config, monkeypatch, capsys, stop_after
):
    observer = During(3, lambda: unplug(data), stop_after)
    monkeypatch.setattr(live, "_sit", lambda record, **_: run_session(record, observer))
    with pytest.raises(Unsaved):
        live.run(config, "P01", data, pilot=False, again=False)
    assert "saved" not in capsys.readouterr().out


@posix
def test_with_no_disk_left_the_session_stops_and_shows_its_answers(data, config, spares, unbroken):
    def fail():
        for place in (data, spares):
            shutil.rmtree(place)
            place.touch()

    observer = During(2, fail)
    with pytest.raises(Unsaved, match="trial 1 could not be saved") as refusal:
        sit(data, config, observer=observer)
    assert str(refusal.value).splitlines()[1:] == unbroken["trials.csv"].decode().splitlines()[:4]
    assert len(observer.seen) == 3


def test_a_full_disk_that_holds_both_costs_no_answer(data, folder, config, unbroken, monkeypatch):
    sync = os.fsync

    def full_until_room_is_made(handle):
        if Spare.of(Session(folder).info).reserve.exists():
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
        sync(handle)

    observer = During(4, lambda: monkeypatch.setattr(os, "fsync", full_until_room_is_made))
    with pytest.raises(InputError, match=r"disk is full.*Its 5 trials are saved"):
        sit(data, config, observer=observer)
    monkeypatch.setattr(os, "fsync", sync)
    assert tables(sit(data, config, observer=(rest := Steady()))) == unbroken
    assert len(rest.seen) == 5


def test_a_session_runs_without_a_spare(data, config, spares, unbroken, capsys):
    spares.touch()
    assert tables(sit(data, config)) == unbroken
    assert "no spare copy can be kept" in capsys.readouterr().out


def test_an_open_session_json_stops_nothing(data, folder, config, unbroken, monkeypatch, capsys):
    rename = os.replace

    def as_on_windows(source, target):
        if target == folder / "session.json":
            raise PermissionError(errno.EACCES, "Access is denied")
        rename(source, target)

    sit(data, config, observer=Steady(3))
    with monkeypatch.context() as patch:
        patch.setattr(os, "replace", as_on_windows)
        with claim(data, "P01", config, "real") as record:
            record.add_display({"width_cm": 50})
            run_session(record, Steady())
    assert tables(folder) == unbroken
    assert "could not be brought up to date" in capsys.readouterr().out
    with pytest.raises(Finished):
        sit(data, config)
    assert Session(folder).info.displays == [{"width_cm": 50}]


@posix
def test_the_lock_outlives_a_move_of_the_data_folder(tmp_path, data, config):
    with claim(data, "P01", config, "real") as record:
        record.log(trial := record.task.upcoming(), Steady().respond(trial))
        moved = shutil.copytree(data, tmp_path / "moved", ignore=shutil.ignore_patterns(".*"))
        shutil.rmtree(data / ".locks")
        for place in (data, moved):
            with pytest.raises(InputError, match="another program is running"):
                sit(place, config)
            assert survey(place)[0]["state"].tolist() == ["running"]


def test_on_macos_the_drive_itself_is_flushed(tmp_path, data, config, monkeypatch):
    flushed = []
    fcntl = SimpleNamespace(F_FULLFSYNC=51, fcntl=lambda h, c: flushed.append((os.fstat(h), c)))
    monkeypatch.setitem(sys.modules, "fcntl", fcntl)
    monkeypatch.setattr("amodal.common.files.sys", SimpleNamespace(platform="darwin"))
    write_atomically(tmp_path / "file", b"abc")
    assert [(status.st_size, command) for status, command in flushed] == [(3, 51)]
    log = (sit(data, config) / "trials.csv").stat()
    assert any(os.path.samestat(s, log) and s.st_size == log.st_size for s, _ in flushed)


@pytest.mark.parametrize(
    "name", ["trials (Ana's conflicted copy).csv", "trials-LAB2.csv", "Copy of trials.csv"]
)
@pytest.mark.parametrize("lines", [None, 0, 1, 4])
def test_a_fuller_version_is_read_and_resumed(data, folder, config, unbroken, name, lines):
    sit(data, config, observer=Steady(7))
    fuller = (folder / "trials.csv").rename(folder / name).read_bytes()
    if lines is not None:
        (folder / "trials.csv").write_bytes(b"".join(fuller.splitlines(True)[:lines]))
    cohort = gather(data)
    assert (len(cohort.trials), name in cohort.notes[0]) == (5, True)
    assert name in survey(data)[0]["note"][0]
    observer = Steady()
    assert tables(sit(data, config, observer=observer)) == unbroken
    assert (len(observer.seen), gather(data).notes) == (3, ())


def test_versions_that_differ_are_asked_about_and_a_users_table_is_none(data, folder, config):
    content = (sit(data, config) / "trials.csv").read_bytes()
    (folder / "trials-summary.csv").write_text("gap,mean\n10,0.1\n")
    assert (len(Session(folder).rows), Session(folder).remarks) == (10, [])
    (folder / "trials 2.csv").write_bytes(content.replace(b",1.25,", b",2.5,"))
    with pytest.raises(InputError, match=r"trials 2\.csv.*answers differ"):
        gather(data)


def test_a_log_that_went_back_is_noticed_and_never_discarded(data, folder, config):
    log = sit(data, config, observer=Steady(7)) / "trials.csv"
    log.write_bytes(log.read_bytes().splitlines(True)[0])
    before = Session(folder).info.id
    assert "7 trials were answered, but trials.csv has only 0" in survey(data)[0]["note"][0]
    sit(data, config, observer=Steady(0))
    assert Session(folder).info.id == before


def test_files_that_a_program_really_holds_open_stop_nothing(data, folder, config, unbroken):
    """Only Windows minds."""
    with ExitStack() as held:
        observer = During(2, lambda: [held.enter_context(p.open("rb")) for p in folder.iterdir()])
        sit(data, config, observer=observer)
        assert tables(folder) == unbroken
    with pytest.raises(Finished):
        sit(data, config)
    assert (bool(Session(folder).info.ended), Spare.all()) == (True, [])
