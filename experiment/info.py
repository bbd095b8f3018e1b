"""session.json: everything about a session except its answers."""

import platform
from datetime import datetime
from importlib.metadata import version
from pathlib import Path
from typing import Any, Literal, Self, get_args

from pydantic import BaseModel, ValidationError
from pydantic_core import from_json

from amodal.common.errors import InputError
from amodal.common.files import read_bytes, write_atomically

INFO = "session.json"
PERSONAL = "personal.json"  # consent and the answers to questions, if the study has those
IMPORTED = "imported"  # in the plan of a session that another program ran: how it was read
# Rises with any change that an earlier release would misread. Format 2 is format 1 with more config
# keys, which 0.1.0 would take for damage.
FORMAT = 2
Kind = Literal["real", "pilot", "simulated"]
KINDS = get_args(Kind)  # in order of preference


def now() -> str:
    return datetime.now().astimezone().isoformat(timespec="seconds")


def software() -> dict[str, str]:
    packages = ("amodal", "psychopy", "pyglet", "numpy", "scipy", "pandas")
    system = {"python": platform.python_version(), "system": platform.platform()}
    return {name: version(name) for name in packages} | system


class Interruption(BaseModel, extra="allow"):
    after_trial: int
    reason: str
    stopped: str | None  # None if the program had no chance to note the time
    resumed: str | None = None
    software: dict[str, str] | None = None  # at the resume, if it differs from that at the start


class Newer(InputError):
    """A session that this release cannot understand, though nothing is wrong with it."""


class Info(BaseModel, extra="allow"):  # a resume keeps what a newer release has noted
    format: int = FORMAT
    id: str  # the same in every copy of the folder
    task: str
    name: str
    kind: Kind
    participant: str
    session: int
    started: str
    ended: str | None = None
    interruptions: list[Interruption] = []
    displays: list[dict[str, Any]] = []  # as measured, at each sitting
    observer: dict[str, Any] | None = None  # the settings of a simulated one
    software: dict[str, str]
    fingerprint: str  # as the release that began the session computed it; see `identity`
    config: dict[str, Any]
    plan: dict[str, Any]

    @classmethod
    def read(cls, folder: Path) -> Self:
        path = folder / INFO
        content = read_bytes(path, limit_mb=100)
        try:
            data = from_json(content.decode("utf-8-sig"))
            if data["format"] <= FORMAT:
                return cls.model_validate(data)
        except (ValueError, KeyError, TypeError) as error:
            raise damaged(folder, error) from None
        raise newer(folder, f"it has format {data['format']}, and this one reads up to {FORMAT}")

    def as_bytes(self) -> bytes:
        return self.model_dump_json(indent=1).encode()

    def write(self, folder: Path) -> None:
        write_atomically(folder / INFO, self.as_bytes())


def newer(folder: Path, sign: str) -> Newer:
    return Newer(
        f"{folder / 'session.json'}: a newer amodal wrote this ({sign}). Upgrade amodal to open it."
    )


def damaged(folder: Path, error: Exception) -> InputError:
    cause = str(error)
    if isinstance(error, ValidationError):
        cause = "; ".join(f"{'.'.join(map(str, e['loc']))}: {e['msg']}" for e in error.errors()[:3])
    return InputError(
        f"{folder / 'session.json'}: damaged ({cause}). Put back a copy from a backup, "
        "or move this session out of the data folder. An analysis can also --exclude its folder."
    )
