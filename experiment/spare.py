"""Where the spare copies of sessions are. One exists until the data folder is known to be whole."""

import hashlib
import os
import shutil
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from filelock import FileLock, Timeout
from platformdirs import user_data_path

from amodal.experiment.info import Info

HOME = "belongs-in.txt"  # the path of the session's folder


def spares_dir() -> Path:
    default = user_data_path("amodal", appauthor=False) / "spare"
    return Path(os.environ.get("AMODAL_SPARE") or default)


def held(lock: Path) -> bool:
    try:
        if lock.exists():
            FileLock(lock).acquire(blocking=False).lock.release()
    except Timeout:
        return True
    except OSError:
        pass  # a folder that cannot be written has no runner
    return False


@dataclass(frozen=True)
class Spare:
    folder: Path  # CODE/sub-ID/ses-N, so that it can be copied into any data folder

    @classmethod
    def of(cls, info: Info) -> Self:
        code = hashlib.sha256(info.id.encode()).hexdigest()[:12]
        name = Path(f"sub-{info.participant}").name
        return cls(spares_dir() / code / name / f"ses-{info.session}")

    @classmethod
    def all(cls) -> list[Self]:
        with suppress(OSError):
            return [cls(path.parent) for path in sorted(spares_dir().glob(f"*/sub-*/*/{HOME}"))]
        return []

    @property
    def participant(self) -> str:
        return self.folder.parent.name.removeprefix("sub-")

    @property
    def home(self) -> Path:
        return Path(os.fsdecode((self.folder / HOME).read_bytes()))

    @property
    def lock(self) -> Path:
        """Held while the session runs. Unlike the data folder's, it stays when that is moved."""
        return self.folder.parent.parent / "lock"

    @property
    def reserve(self) -> Path:
        """Takes up the room that the last answer will need, should the disk fill."""
        return self.lock.with_name("reserve")

    def remove(self) -> None:
        shutil.rmtree(self.folder.parent.parent, ignore_errors=True)
