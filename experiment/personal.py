"""personal.json: a participant's consent and their answers to questions, apart from the trials."""

from pathlib import Path
from typing import Self

from pydantic import BaseModel

from amodal.common.errors import InputError
from amodal.common.files import read_bytes
from amodal.experiment.info import PERSONAL


class Personal(BaseModel, extra="allow"):
    consented: str | None = None  # when; the text is in the session's config
    answers: dict[str, str | int | float | None] = {}  # None where one was withheld

    @classmethod
    def read(cls, folder: Path) -> Self | None:
        """None if the participant has not been asked, or the file has been taken away."""
        if not (path := folder / PERSONAL).exists():
            return None
        try:
            return cls.model_validate_json(read_bytes(path, limit_mb=1).decode("utf-8-sig"))
        except ValueError:
            raise InputError(
                f"{path}: damaged. Put back a copy from a backup, or remove it."
            ) from None

    def as_bytes(self) -> bytes:
        return self.model_dump_json(indent=1).encode()
