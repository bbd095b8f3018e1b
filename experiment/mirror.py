"""Keeping one folder equal to what a running session holds, whatever other programs do to it."""

import os
import time
from contextlib import suppress
from dataclasses import dataclass, field
from io import FileIO
from pathlib import Path
from threading import Lock

from amodal.common.errors import InputError
from amodal.common.files import sync_to_drive, write_atomically
from amodal.experiment.info import INFO, Info, Newer
from amodal.experiment.log import LOG


@dataclass
class Content:
    """A session's files as they should be."""

    id: str
    files: dict[str, bytes]  # all but the log
    log: bytearray
    lock: Lock = field(default_factory=Lock)  # held while the log grows


class Mirror:
    """`append` takes constant time. `mend` may be slow, and may run in another thread meanwhile."""

    def __init__(self, folder: Path, content: Content, extra: dict[str, bytes] | None = None):
        self.folder, self._content, self._extra = folder, content, extra or {}
        self.faults: dict[str, OSError] = {}  # by file, as of the last `mend`
        self.repaired: set[str] = set()  # files that had been whole, and were then written anew
        self.current = False  # the open log has every row, and is the one in the folder
        self._file: FileIO | None = None
        self._doubted = False  # after a failed write, reading may give only the system's cache
        self._opened = False
        self._first = dict(content.files)
        self._seen: dict[str, tuple[bytes, tuple[int, int]]] = {}

    def append(self, line: bytes, sync: bool) -> bool:
        """Whether the log now ends in this line. The caller holds the content's lock."""
        if self.current and self._file:
            # Sizes tell a replaced file as well: it does not grow with the open one.
            path, size = self.folder / LOG, len(self._content.log)
            try:
                fits = path.stat().st_size == size - len(line)
                if fits:
                    _write_all(self._file, line)
                    if sync:
                        os.fsync(self._file.fileno())
                self.current = fits and path.stat().st_size == size
            except OSError:  # `mend` will meet the fault again, or get past it
                self.current, self._doubted = False, True
        return self.current

    def mend(self, thorough: bool = False) -> None:
        """Rewrite what differs. Unless `thorough`, a file that looks untouched is not read."""
        if thorough:
            self._seen = {name: (content, (-1, -1)) for name, (content, _) in self._seen.items()}
        try:
            self._make_room()
        except OSError as error:
            self.faults = {LOG: error}
            return
        files, faults = self._extra | self._content.files, {}
        for name in [*(name for name in files if name != INFO), LOG, INFO]:
            try:
                if name == LOG:
                    self._mend_log(thorough)
                elif not self._untouched(name) or self._seen[name][0] is not files[name]:
                    last = self._seen[name][0] if name in self._seen else self._first.get(name)
                    if name in self._seen and not (self.folder / name).exists():
                        self.repaired.add(name)
                    put(self.folder / name, files[name], last)
                    self._seen[name] = files[name], _stamp(self.folder / name)
            except OSError as error:
                faults[name] = error
        self.faults = faults

    def close(self) -> None:
        with self._content.lock:
            file, self._file, self.current = self._file, None, False
        if file:
            with suppress(OSError):
                file.close()

    def _untouched(self, name: str) -> bool:
        path = self.folder / name
        return name in self._seen and path.exists() and self._seen[name][1] == _stamp(path)

    def _make_room(self) -> None:
        """Another session that has come to this place is moved aside whole, never written over."""
        if not self._untouched(INFO) and _holds_another(self.folder, self._content.id):
            self.close()
            self.folder.rename(beside(self.folder, "other"))

    def _mend_log(self, thorough: bool) -> None:
        log, path = self._content.log, self.folder / LOG
        try:
            if not self.current or (thorough and not (path.exists() and path.read_bytes() == log)):
                self.close()  # Windows replaces no open file
                with self._content.lock:
                    rows = bytes(log)
                if self._opened:
                    self.repaired.add(LOG)
                put(path, rows, anew=self._doubted)
                self._doubted = False
                self._file, self._opened = FileIO(path, "ab"), True
                with self._content.lock:
                    _write_all(self._file, bytes(log[len(rows) :]))
                    if path.stat().st_size != len(log):
                        raise _changing(path)
                    self.current = True
            if self._file:
                sync_to_drive(self._file.fileno())
        except OSError:
            self._doubted = True
            self.close()
            raise


def put(path: Path, content: bytes, last: bytes | None = None, anew: bool = False) -> None:
    """Make the file hold this, and read it back. What another program put in it is kept beside it.

    `last` is what amodal wrote there before.
    """
    found = path.read_bytes() if path.exists() else None
    if found == content and not anew:
        return
    torn = found and found.startswith(content) and b"\n" not in found[len(content) :]
    if found and not torn and not any(own and own.startswith(found) for own in (content, last)):
        write_atomically(beside(path, "replaced"), found)
    write_atomically(path, content)
    if path.read_bytes() != content:
        raise _changing(path)


def beside(path: Path, label: str) -> Path:
    return path.with_stem(f"{path.stem}-{label}-{time.time_ns()}")


def _holds_another(folder: Path, own_id: str) -> bool:
    try:
        return Info.read(folder).id != own_id
    except Newer:
        return True
    except (InputError, OSError):
        return False


def _changing(path: Path) -> OSError:
    return OSError(0, "another program keeps changing it", str(path))


def _stamp(path: Path) -> tuple[int, int]:
    status = path.stat()
    return status.st_size, status.st_mtime_ns


def _write_all(file: FileIO, content: bytes) -> None:
    while content:
        content = content[file.write(content) :]
