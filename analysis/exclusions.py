"""Data that the analyst declares out: "WHO[/SESSION[/TRIALS]][: reason]", or a folder."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from amodal.common.errors import InputError
from amodal.experiment.record import Session

_FORM = re.compile(r"([^/]+)(?:/(?:ses-)?(\d+)(?:/(\d+)(?:-(\d+))?)?)?")


@dataclass(frozen=True)
class Exclusion:
    sessions: tuple[Session, ...]
    trials: range | None  # None for all
    reason: str

    @classmethod
    def parse(cls, text: str, sessions: list[Session], data: Path) -> Self:
        """Refuses one that matches nothing: a typing error must not leave the data in."""
        target, *reason = (part.strip() for part in re.split(r":(?![\\/])", text, maxsplit=1))
        found, trials = [], None
        if form := _FORM.fullmatch(target):
            who, number, first, last = form.groups()
            found = [
                session
                for session in sessions
                if who in (session.info.participant, f"sub-{session.info.participant}")
                and (number is None or int(number) == session.info.session)
            ]
            trials = range(int(first), int(last or first) + 1) if first else None
        if not found:
            found, trials = under(target, sessions, data), None
        if not found:
            known = ", ".join(dict.fromkeys(session.info.participant for session in sessions))
            raise InputError(
                f"--exclude {target}: no such participant, session or folder. Write it like P03, "
                f"P03/2 (a session) or P03/2/10-25 (trials). The participants: {known}."
            )
        if trials is not None and not (trials and 1 <= trials[0] <= len(found[0].rows)):
            raise InputError(f"--exclude {target}: that session has trials 1-{len(found[0].rows)}.")
        return cls(tuple(found), trials, f"excluded: {''.join(reason) or 'no reason given'}")


def under(folder: str, sessions: list[Session], data: Path) -> list[Session]:
    """The sessions in a folder, named from the data folder or from the current one."""
    places = {(data / folder).resolve(), Path(folder).resolve()} if folder else set()
    return [s for s in sessions if any(map(s.folder.resolve().is_relative_to, places))]
