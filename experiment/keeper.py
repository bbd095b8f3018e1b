"""A running session's files, kept in the data folder and in a spare copy on this computer."""

import os
import time
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

from amodal.experiment.mirror import Content, Mirror
from amodal.experiment.spare import HOME, Spare

PATIENCE_S = 2.0  # virus scanners and sync clients hold a file for a moment
RESERVE_BYTES = 2**21  # for writing a long log and session.json anew


class Keeper:
    """Only appending a row happens between trials. Checks and repairs have their own thread."""

    def __init__(self, folder: Path, content: Content, spare: Spare | None) -> None:
        self.content, self.home = content, Mirror(folder, content)
        address = {HOME: bytes(folder.absolute())}
        self.spare = Mirror(spare.folder, content, address) if spare else None
        self._mirrors = [self.home, *filter(None, [self.spare])]
        self._worker = ThreadPoolExecutor(1, "amodal-keeper")
        self._job: Future[None] | None = None
        self._mend()
        self._reserve = spare.reserve if spare else None
        if self._reserve:
            with suppress(OSError):
                self._reserve.write_bytes(os.urandom(RESERVE_BYTES))  # zeros may be compressed

    def append(self, line: bytes) -> bool:
        """Whether the line is on the disk in either place. If not, `close` tries once more."""
        with self.content.lock:
            self.content.log += line
            # A simulated trial can be had again, so those wait for one sync at the end.
            saved = self.home.append(line, sync=self.spare is not None)
            if self.spare:
                saved |= self.spare.append(line, sync=not saved)
        if not saved:
            self._wait()
            saved = any(mirror.current for mirror in self._mirrors)
            if not saved:
                self._release()
            return saved
        if self.spare and (self._job is None or self._job.running() or self._job.done()):
            self._job = self._worker.submit(self._mend)
        return True

    def put(self, name: str, content: bytes) -> None:
        self.content.files[name] = content
        self._wait()

    def close(self, log: bytes) -> None:
        """Read everything back. After this, a mirror without faults holds the whole session."""
        self._worker.shutdown()
        self.content.log[:] = log  # Ctrl-C may have come between an answer and its line
        self._release()
        deadline = time.monotonic() + PATIENCE_S
        try:
            self._mend(thorough=True)
            while self.home.faults and time.monotonic() < deadline:
                time.sleep(PATIENCE_S / 20)
                self._mend(thorough=True)
        finally:
            for mirror in self._mirrors:
                mirror.close()

    def _release(self) -> None:
        if self._reserve:
            with suppress(OSError):
                self._reserve.unlink()

    def _wait(self) -> None:
        self._worker.submit(self._mend).result()

    def _mend(self, thorough: bool = False) -> None:
        for mirror in reversed(self._mirrors):  # the spare first: the data's drive may hang
            mirror.mend(thorough)
