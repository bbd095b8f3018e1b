"""Participant IDs, which become folder names and spreadsheet cells."""

import re
import unicodedata
from pathlib import Path

from amodal.common.errors import InputError

_ALLOWED = re.compile(r"[^\W_]([\w.-]{0,62}\w)?")


def check_id(text: str) -> str:
    """The ID as typed, less any spaces around it."""
    participant = unicodedata.normalize("NFC", text.strip())
    if not _ALLOWED.fullmatch(participant):
        raise InputError(
            f"{text[:70]!r} cannot be a participant ID. Use up to 64 letters and digits, "
            "with - _ or . between them, like P01."
        )
    return participant


def folded(name: str) -> str:
    """A name as a file system that ignores letter case would see it."""
    return unicodedata.normalize("NFKC", name).casefold()


def participant_folder(data: Path, participant: str) -> Path:
    name = f"sub-{participant}"
    for other in data.glob("sub-*"):
        if folded(other.name) == folded(name) and unicodedata.normalize("NFC", other.name) != name:
            raise InputError(
                f"{data} has a participant {other.name[4:]}, and {participant} differs only in "
                f"letter case. For the same person type {other.name[4:]}; for another, a new ID."
            )
    return data / name
