"""Telling a study's run_experiment.py where amodal is, for when another Python opens it."""

import sys
from contextlib import suppress
from pathlib import Path

NOTE = "amodal-python.txt"


def note_python(folder: Path) -> None:
    """Put this Python first in the folder's list. Computers that share the folder keep theirs."""
    for study in (folder, folder.absolute().parent):  # a config may lie in studies/
        if (study / "run_experiment.py").is_file() and not (study / "launch.py").is_file():
            with suppress(OSError):  # no session may fail for this
                _put_first(study / NOTE, sys.executable)
            return


def _put_first(path: Path, line: str) -> None:
    known = path.read_text("utf-8-sig", "replace").splitlines() if path.exists() else []
    if known[:1] != [line]:
        path.write_text("\n".join([*dict.fromkeys([line, *known]), ""]), "utf-8", "replace")
