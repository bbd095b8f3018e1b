"""Finding all in a data folder that is a session, or may stand for one."""

import re
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath

from pydantic_core import from_json

from amodal.common.errors import InputError
from amodal.common.tables import LIMIT_MB
from amodal.experiment import recovery
from amodal.experiment.info import INFO
from amodal.experiment.log import LOG
from amodal.experiment.record import Session
from amodal.experiment.versions import is_version

_NEVER_DATA = {".draft", ".locks", ".git", ".venv", ".uv", "__MACOSX"}
_OURS = re.compile(r"(sub|ses)-.+")
_ARCHIVE = re.compile(r".+\.(zip|7z|rar|tar|tgz|tar\.\w+)", re.IGNORECASE)
_PLACEHOLDER = re.compile(r"\.?(.+)\.(icloud|cloudf?|nextcloud|owncloud)")
_DOWNLOAD = "a cloud placeholder; download it to this computer"


@dataclass(frozen=True, eq=False)
class Found:
    """A session, or something that cannot be read as one."""

    path: Path
    session: Session | None = None
    problem: str = ""
    damaged: bool = False  # surely a session: `problem` is an error's whole message
    copy: bool = False  # surely holds nothing new


def find(data: Path) -> list[Found]:
    """In or below a folder, through links. The sessions' logs are not read yet."""
    everything = list(_walk(data, ())) if data.is_dir() else []
    sessions = [found.session for found in everything if found.session]
    everything = [
        each
        for found in everything
        for each in (_in_zip(found, sessions) if _is_zip(found) else [found])
    ]
    for left in recovery.waiting():
        copies = [s.folder for s in sessions if s.info.id == left.session.info.id]
        inside = left.home.resolve().is_relative_to(data.resolve())
        if (copies or inside) and all(map(left.adds_to, [left.home, *copies])):
            places = copies or [data / left.home.resolve().relative_to(data.resolve())]
            everything = [found for found in everything if found.path not in places]
            everything += [Found(place, problem=str(left), damaged=True) for place in places]
    if not everything and not data.is_dir():
        raise InputError(f"{data}: there is no such folder. Name the folder that holds sub-*.")
    return everything


def place(path: Path, data: Path) -> str:
    return path.name if path == data else path.relative_to(data).as_posix()


def unreadable(session: Session) -> str:
    """Why a session's answers cannot be had, if so."""
    try:
        _ = session.rows
    except (InputError, OSError) as error:
        return _message(session.folder, error)
    return ""


def _message(folder: Path, error: Exception) -> str:
    with suppress(OSError):
        if stubs := [path for path in folder.iterdir() if _stands_for(path.name) in (INFO, LOG)]:
            return f"{stubs[0]} is {_DOWNLOAD}."
    if isinstance(error, OSError):
        return (
            f"{error.filename or folder}: cannot be read ({error.strerror}). If it is in the "
            "cloud, download it. If another program has it open, close that."
        )
    return str(error)


def _stands_for(name: str) -> str:
    return stub[1] if (stub := _PLACEHOLDER.fullmatch(name)) else ""


def _walk(folder: Path, above: tuple[Path, ...]) -> Iterator[Found]:
    try:
        real = folder.resolve()
        if any(earlier.is_relative_to(real) for earlier in above):
            return  # a link that leads back up
        paths = sorted(path for path in folder.iterdir() if path.name not in _NEVER_DATA)
        folders = {path for path in paths if path.is_dir()}
    except OSError as error:
        yield Found(folder, problem=f"a folder that cannot be opened ({error.strerror})")
        return
    names = {path.name for path in paths}
    found = list(_own(folder, names))
    for path in paths:
        if path not in folders:
            found += [Found(path, problem=why)] if (why := _stray(path)) else []
        elif path.name.startswith("."):
            hidden = (each.path for each in _walk(path, (*above, real)) if each.session)
            found += [Found(each, problem="in a hidden folder") for each in hidden]
        else:
            found += _walk(path, (*above, real))
    if "dataset_description.json" in names:  # an export has folders of the same names
        found = [each for each in found if each.session or each.damaged or _has_log(each.path)]
    if not found and above and _OURS.fullmatch(folder.name):
        found = [Found(folder, problem="no session's files are in it")]
    yield from found


def _has_log(path: Path) -> bool:
    return (path / LOG).exists() or bool(_ARCHIVE.fullmatch(path.name))


def _own(folder: Path, names: set[str]) -> Iterator[Found]:
    if INFO in names or {LOG, "stimuli.csv"} <= names:
        try:
            yield Found(folder, Session(folder))
        except (InputError, OSError) as error:
            yield Found(folder, problem=_message(folder, error), damaged=True)
    elif {INFO, LOG} & set(map(_stands_for, names)):
        yield Found(folder, problem=_DOWNLOAD)
    elif LOG in names or (_OURS.fullmatch(folder.name) and any(map(is_version, names))):
        yield Found(folder, problem=f"trials without their {INFO}; put that file back")


def _stray(path: Path) -> str:
    """Why a file may stand for sessions, if it does."""
    meant = _stands_for(path.name)
    if _OURS.fullmatch(meant) or _ARCHIVE.fullmatch(meant) or path.suffix == ".cloudf":
        return _DOWNLOAD
    if path.name.startswith("."):
        return ""
    if path.is_symlink() and not path.exists():
        return "a link that leads nowhere; connect the drive that it points to"
    if _ARCHIVE.fullmatch(path.name):
        return "an archive; unpack it"
    if path.suffix.lower() == ".lnk" or (_OURS.fullmatch(path.name) and not path.suffix):
        return "a shortcut; put the folder itself here"
    return ""


def _is_zip(found: Found) -> bool:
    return found.path.suffix.lower() == ".zip" and found.path.is_file()


def _in_zip(found: Found, sessions: list[Session]) -> list[Found]:
    """Nothing, if the archive has no session. A mere backup is told from missing data."""
    with (
        suppress(OSError, ValueError, KeyError, TypeError, RuntimeError, EOFError),
        suppress(zipfile.BadZipFile, zlib.error),
        zipfile.ZipFile(found.path) as archive,
    ):
        names = [PurePosixPath(name) for name in archive.namelist()]
        if any(_ARCHIVE.fullmatch(name.name) for name in names):
            return [found]
        folders = {name.parent for name in names if name.name in (INFO, LOG)}
        if not folders:
            return []
        if all(_is_unpacked(archive, folder, sessions) for folder in folders):
            return [replace(found, problem="an archive of sessions that are here too", copy=True)]
    return [found]


def _is_unpacked(archive: zipfile.ZipFile, folder: PurePosixPath, sessions: list[Session]) -> bool:
    def read(name: str) -> bytes:
        with archive.open(str(folder / name)) as file:
            return file.read(LIMIT_MB * 2**20)

    own_id, rows = from_json(read(INFO))["id"], read(LOG)
    return any(
        (s.folder / LOG).read_bytes().startswith(rows) for s in sessions if s.info.id == own_id
    )
