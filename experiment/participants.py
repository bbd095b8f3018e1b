"""Participant IDs, which become folder names and spreadsheet cells."""

import re
import unicodedata
from pathlib import Path

from amodal.common.errors import InputError

_ALLOWED = re.compile(r"[^\W_]([\w.-]{0,62}\w)?")
_MAX_BYTES = 240  # a file's name has 255, with the prefix and suffix of a lock
_UNSEEN = re.compile("VARIATION SELECTOR|GRAPHEME JOINER|VOWEL INHERENT")  # marks with no ink


def check_id(text: str) -> str:
    """The ID as typed, less any spaces around it."""
    participant = unicodedata.normalize("NFC", text.strip())
    plain = participant[:1] + "".join("a" if _is_sign(each) else each for each in participant[1:])
    if not _ALLOWED.fullmatch(plain) or len(participant.encode()) > _MAX_BYTES:
        raise InputError(
            f"{text[:70]!r} cannot be a participant ID. Use up to 64 letters and digits, "
            "with - _ or . between them, like P01."
        )
    return participant


def _is_sign(character: str) -> bool:
    """Whether it is an accent or a vowel sign, which `\\w` does not take for part of a word."""
    is_mark = unicodedata.category(character) in ("Mn", "Mc")
    return is_mark and not _UNSEEN.search(unicodedata.name(character, ""))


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
