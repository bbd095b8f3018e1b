import errno
import itertools
import os

import pytest

from amodal.analysis.output import replacing
from amodal.common.errors import InputError


def write(out, *names, text="new"):
    with replacing(out) as folder:
        for name in names:
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_text(text)


def contents(out):
    files = (path for path in out.rglob("[!.]*") if path.is_file())
    return {path.relative_to(out).as_posix(): path.read_text() for path in files}


def test_stale_files_go_and_the_users_stay(tmp_path):
    write(tmp_path, "a", "figures/old", "gone/deep/old", text="old")
    (tmp_path / "figures" / "mine").write_text("mine")
    write(tmp_path, "a", "b")
    assert contents(tmp_path) == {"a": "new", "b": "new", "figures/mine": "mine"}
    assert not (tmp_path / "gone").exists()


@pytest.mark.parametrize("name", ["edited", "mine"])
def test_a_users_file_or_edit_is_never_replaced(tmp_path, name):
    write(tmp_path, "a", "edited", text="old")
    (tmp_path / name).write_text("mine")
    before = contents(tmp_path)
    with pytest.raises(InputError, match=f": {name}. Rename"):
        write(tmp_path, "a", "mine")
    assert contents(tmp_path) == before


def test_a_report_and_an_export_can_share_a_folder(tmp_path):
    write(tmp_path, "a")
    with replacing(tmp_path, "export") as folder:
        (folder / "b").write_text("new")
    assert contents(tmp_path) == {"a": "new", "b": "new"}


def test_a_failed_run_leaves_the_last_report_whole(tmp_path):
    write(tmp_path, "a", text="old")
    with pytest.raises(KeyError), replacing(tmp_path) as folder:
        (folder / "a").write_text("half")
        raise KeyError
    assert contents(tmp_path) == {"a": "old"}


def test_a_file_as_the_folder_is_refused(tmp_path):
    (tmp_path / "file").write_text("mine")
    with pytest.raises(InputError, match="is a file"):
        write(tmp_path / "file", "a")


OLD, NEW = ["report.html", "summary.csv", "gone/old"], ["report.html", "summary.csv", "tables/new"]


def fail_at(monkeypatch, call, step, error, lasting=False):
    real, count = getattr(os, call), itertools.count()

    def failing(*arguments):
        if (number := next(count)) == step or (lasting and number > step):
            raise error
        return real(*arguments)

    monkeypatch.setattr(os, call, failing)


@pytest.mark.parametrize("lasting", [False, True], ids=["once", "as by a kill"])
@pytest.mark.parametrize("call", ["fsync", "replace"])
def test_a_fault_at_any_step_leaves_one_whole_report(tmp_path, monkeypatch, call, lasting):
    old, new = dict.fromkeys(OLD, "old"), dict.fromkeys(NEW, "new")
    for step in itertools.count():
        write(out := tmp_path / str(step), *OLD, text="old")
        with monkeypatch.context() as patch:
            fail_at(patch, call, step, OSError(errno.ENOSPC, "No space left"), lasting)
            try:
                write(out, *NEW)
                break
            except InputError as error:
                said = str(error)
        if "next run" in said:
            shown = {name: text for name, text in contents(out).items() if name[0] != "."}
            assert len(set(shown.values())) <= 1, "two reports are mixed"
            assert "report.html" not in shown or shown in (old, new)
            with pytest.raises(KeyError), replacing(out):
                raise KeyError
        assert contents(out) == old
        assert {path.name for path in out.iterdir()} == {".amodal-report.json", *OLD[:2], "gone"}
        write(out, *NEW)
        assert contents(out) == new
    assert (contents(out), step >= 4) == (new, True)


def test_an_open_table_is_named_and_the_report_stays(tmp_path, monkeypatch):
    write(tmp_path, *OLD, text="old")
    rename = os.replace

    def as_on_windows(source, target):
        if tmp_path / "summary.csv" in (source, target):
            raise PermissionError(errno.EACCES, "Access is denied", str(source))
        rename(source, target)

    monkeypatch.setattr(os, "replace", as_on_windows)
    with pytest.raises(InputError, match=r"summary\.csv: Access is denied.*is as it was.*Close"):
        write(tmp_path, *NEW)
    assert contents(tmp_path) == dict.fromkeys(OLD, "old")


def test_ctrl_c_in_the_swap_undoes_it(tmp_path, monkeypatch):
    write(tmp_path, *OLD, text="old")
    fail_at(monkeypatch, "replace", 8, KeyboardInterrupt())
    with pytest.raises(KeyboardInterrupt):
        write(tmp_path, *NEW)
    assert contents(tmp_path) == dict.fromkeys(OLD, "old")


@pytest.mark.skipif(os.name != "nt", reason="only Windows refuses to move an open file")
def test_a_table_that_is_really_open(tmp_path):
    write(tmp_path, *OLD, text="old")
    with (tmp_path / "summary.csv").open(), pytest.raises(InputError, match=r"summary\.csv"):
        write(tmp_path, *NEW)
    assert contents(tmp_path) == dict.fromkeys(OLD, "old")
