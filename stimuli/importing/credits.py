"""The credits that a folder's credits.csv gives for its files."""

import unicodedata
from collections.abc import Mapping
from pathlib import Path

from amodal.common.errors import InputError
from amodal.common.tables import read_table

CREDITS = "credits.csv"
Notes = dict[str, str]


def given_notes(files: Mapping[Path, Path]) -> tuple[dict[Path, Notes], list[str]]:
    """Each file's row in the nearest credits.csv up to its root, and remarks on stray rows.

    A row names its file with or without the ending.
    """
    above = {p: [root / up for up in p.relative_to(root).parents] for p, root in files.items()}
    rows = {folder: _rows(folder) for folder in sorted(set().union(*above.values()))}
    given: dict[Path, Notes] = {path: {} for path in files}
    for path, folders in above.items():
        for folder in reversed(folders):
            name = path.relative_to(folder)
            for key in (name.with_suffix(""), name):
                given[path] = rows[folder].get(_key(key.as_posix()), given[path])
    used = {id(row) for row in given.values()}
    return given, [
        f"{folder / CREDITS}: no imported file is called '{name}'"
        for folder, named in rows.items()
        for name, row in named.items()
        if id(row) not in used and not (folder / name).exists()
    ]


def _rows(folder: Path) -> dict[str, Notes]:
    rows: dict[str, Notes] = {}
    for path in (path for path in folder.iterdir() if path.name.lower() == CREDITS):
        frame = read_table(path, ["file"]).frame.rename(columns={"license": "licence"})
        for line, row in zip(frame.index, frame.to_dict("records"), strict=True):
            if (name := _key(row["file"])) in rows:
                raise InputError(f"{path}, line {line}: '{row['file']}' is there twice. Keep one.")
            rows[name] = {key: row.get(key, "") for key in ("source", "credit", "licence", "grade")}
    return rows


def _key(name: str) -> str:
    """A file's name, however its system writes case, accents and folders."""
    return unicodedata.normalize("NFC", name).replace("\\", "/").lower()
