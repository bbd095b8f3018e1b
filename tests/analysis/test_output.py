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
