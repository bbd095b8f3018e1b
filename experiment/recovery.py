"""Spare copies that a run has left behind: telling of them, and putting them back."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from amodal.common.console import say
from amodal.common.errors import InputError
from amodal.experiment import log
from amodal.experiment.info import INFO, Info
from amodal.experiment.mirror import Content, Mirror, beside
from amodal.experiment.participants import folded
from amodal.experiment.record import MEND, Session
from amodal.experiment.spare import Spare, held


@dataclass(frozen=True)
class Waiting:
    """A spare copy whose program has ended."""

    spare: Spare
    session: Session
    home: Path

    def adds_to(self, folder: Path) -> bool:
        """Whether it has answers that the folder lacks."""
        there = _same_session(folder, self.session.info)
        return not log.begins(there.rows if there else [], self.session.rows)

    def __str__(self) -> str:
        info, folder = self.session.info, self.spare.folder
        return (
            f"{self.home} lacks answers that are safe in its spare copy, {folder}. To put them "
            f"back, run participant {info.participant} again with the same command. For another "
            f"data folder, first copy {folder.parent} into that. If the session was removed on "
            f"purpose, delete {folder.parent.parent}."
        )


def waiting() -> Iterator[Waiting]:
    for spare in Spare.all():
        with suppress(InputError, OSError):  # one that a kill left half made has nothing to add
            if not held(spare.lock):
                session = Session(spare.folder)
                _ = session.rows
                yield Waiting(spare, session, spare.home)


def running(folder: Path) -> bool:
    """Whether this computer runs a session in the participant's folder, or did until it moved."""
    for spare in Spare.all():
        with suppress(InputError, OSError):
            if held(spare.lock) and (
                folded(str(spare.home.parent.resolve())) == folded(str(folder.resolve()))
                or _place_in(folder, spare, Info.read(spare.folder))
            ):
                return True
    return False


def tell_of_others(folder: Path) -> None:
    """Name the answers that wait for another participant's folder, and clear what adds nothing."""
    for found in waiting():
        if _place_in(folder, found.spare, found.session.info):
            continue
        moved = folder.with_name(found.spare.folder.parent.name) / found.spare.folder.name
        whole = [place for place in (found.home, moved) if not found.adds_to(place)]
        if not whole:
            say(f"Note: {found}")
        elif not found.session.rows or any(_same_files(found, place) for place in whole):
            found.spare.remove()


def put_back(folder: Path) -> list[Session]:
    """Complete a participant's folder, whose lock is held. Returns the sessions that gained."""
    gained = []
    for found in waiting():
        if place := _place_in(folder, found.spare, found.session.info):
            adds = found.adds_to(place)
            place = _merge(found.session, place)
            if adds:
                say(f"Put back {len(found.session.rows)} trials in {place}, from the spare copy.")
                gained.append(Session(place))
            found.spare.remove()
    return gained


def _place_in(folder: Path, spare: Spare, info: Info) -> Path | None:
    """Where the session belongs in this participant's folder, which may have moved, if it does."""
    place = folder / spare.folder.name
    with suppress(InputError, OSError):
        if spare.home.resolve() == place.resolve() or Info.read(place).id == info.id:
            return place
    return None


def _same_session(folder: Path, info: Info) -> Session | None:
    with suppress(InputError, OSError):
        session = Session(folder)
        if session.info.id == info.id:
            _ = session.rows
            return session
    return None


def _same_files(found: Waiting, place: Path) -> bool:
    with suppress(OSError):
        return all(
            (place / name).read_bytes() == (found.spare.folder / name).read_bytes()
            for name in (INFO, *found.session.files)
        )
    return False


def _merge(spare: Session, place: Path) -> Path:
    """Write the further of the two. If they went separate ways, both stay for the analyst."""
    there, rows, info = _same_session(place, spare.info), spare.rows, spare.folder / INFO
    if there and log.begins(there.rows, rows):
        rows = there.rows
        if _events(there.info) > _events(spare.info):
            info = place / INFO
    elif there and not log.begins(rows, there.rows):
        place = beside(place, "spare")
    files = {name: (spare.folder / name).read_bytes() for name in spare.files}
    content = bytearray(log.as_bytes(spare.task, rows))
    mirror = Mirror(place, Content(spare.info.id, files | {INFO: info.read_bytes()}, content))
    mirror.mend()
    mirror.close()
    for name, error in mirror.faults.items():
        raise InputError(
            f"{place / name}: cannot be written ({error.strerror}). The session is safe in "
            f"{spare.folder}. {MEND}"
        )
    return place


def _events(info: Info) -> tuple[bool, int]:
    stops = sum(1 + bool(stop.resumed) for stop in info.interruptions)
    return bool(info.ended), stops + len(info.displays)
