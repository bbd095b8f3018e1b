"""The credits that a folder's credits.csv gives for its files."""

import unicodedata
from collections.abc import Mapping
from pathlib import Path

from amodal.common.errors import InputError
from amodal.common.tables import read_table

CREDITS = ("credits.csv", "credits.xlsx")
_COLUMNS = ("source", "credit", "licence", "grade")
_SPELLINGS = {"license": "licence", "credits": "credit", "author": "credit"}
Notes = dict[str, str]


def given_notes(files: Mapping[Path, Path]) -> tuple[dict[Path, Notes], list[str]]:
    """Each file's row in the nearest credits.csv up to its root, and remarks on stray rows.

    A row names its file with or without the ending.
    """
    above = {p: [root / up for up in p.relative_to(root).parents] for p, root in files.items()}
    remarks: list[str] = []
    rows = {folder: _rows(folder, remarks) for folder in sorted(set().union(*above.values()))}
    given: dict[Path, Notes] = {path: {} for path in files}
    for path, folders in above.items():
        for folder in reversed(folders):
            name = path.relative_to(folder)
            for key in (name.with_suffix(""), name):
                given[path] = rows[folder].get(_key(key.as_posix()), given[path])
    used = {id(row) for row in given.values()}
    return given, remarks + [
        f"The credits in {folder}: no imported file is called '{name}'"
        for folder, named in rows.items()
        for name, row in named.items()
        if id(row) not in used and not (folder / name).exists()
    ]


def _rows(folder: Path, remarks: list[str]) -> dict[str, Notes]:
    rows: dict[str, Notes] = {}
    for path in (path for path in folder.iterdir() if path.name.lower() in CREDITS):
        table = read_table(path, ["file"])
        frame = table.frame
        for other, key in _SPELLINGS.items():
            frame = frame if key in frame else frame.rename(columns={other: key})
        if not frame.columns.isin(_COLUMNS).any():
            raise InputError(f"{path}: it credits nothing. Add a column: {', '.join(_COLUMNS)}.")
        remarks += [f"{path}: {table.doubt}"] * bool(table.doubt)
        for line, row in zip(frame.index, frame.to_dict("records"), strict=True):
            if not row["file"]:
                remarks.append(f"{path}, line {line}: it names no file, and was not used")
                continue
            if (name := _key(row["file"])) in rows:
                raise InputError(f"{path}, line {line}: '{row['file']}' is there twice. Keep one.")
            rows[name] = {key: row.get(key, "") for key in _COLUMNS}
    return rows


def _key(name: str) -> str:
    """A file's name, however its system writes case, accents, spaces and folders."""
    return unicodedata.normalize("NFKC", name).replace("\\", "/").lower().removeprefix("./")
