"""Where cached results live, and writing that a crash cannot leave half done."""

import os
import sys
import uuid
from contextlib import suppress
from pathlib import Path

from platformdirs import user_cache_path

from amodal.common.errors import InputError


def cache_dir() -> Path:
    return Path(os.environ.get("AMODAL_CACHE") or user_cache_path("amodal", appauthor=False))


def read_bytes(path: Path, limit_mb: int) -> bytes:
    """A user's file, refused unread if it is missing or larger than the limit."""
    if not path.is_file():
        raise InputError(f"{path}: there is no such file. Check its name and folder.")
    if path.stat().st_size > limit_mb * 2**20:
        raise InputError(f"{path}: larger than the limit of {limit_mb} MB. Is it the right file?")
    return path.read_bytes()


def write_atomically(path: Path, content: bytes) -> None:
    """After a crash or a power cut, the file holds either its old content or all of the new."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.{uuid.uuid4().hex[:8]}.part")
    try:
        with draft.open("wb") as file:
            file.write(content)
            file.flush()
            sync_to_drive(file.fileno())
        draft.replace(path)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from error
    finally:
        with suppress(OSError):
            draft.unlink()
    sync_folder(path.parent)


def sync_to_drive(handle: int) -> None:
    """On macOS, fsync leaves the data in the drive's own cache, which a power cut empties."""
    os.fsync(handle)
    if sys.platform == "darwin":
        import fcntl

        with suppress(OSError):  # network drives do not offer it
            fcntl.fcntl(handle, fcntl.F_FULLFSYNC)


def sync_folder(folder: Path) -> None:
    """Put a folder's list of files on disk. Windows journals it and offers no such call."""
    if os.name == "posix":
        handle = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(handle)
        finally:
            os.close(handle)
