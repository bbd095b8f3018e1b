"""The bookkeeping of a choice: all that is found is either kept, or out with its reason."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Literal

from amodal import tasks
from amodal.analysis.naming import identity, stored_label
from amodal.common.console import progress
from amodal.common.errors import InputError
from amodal.experiment import log
from amodal.experiment.finding import Found, find, place, unreadable
from amodal.experiment.identity import stimulus_codes
from amodal.experiment.info import KINDS
from amodal.experiment.record import Session

Words = str | Iterable[str]
# "set aside" is a folder that is excluded though its session is not, or is not known.
Cause = Literal["excluded", "set aside", "unread", "kind", "study", "copy", "empty"]
Why = tuple[Cause, str]


@dataclass(frozen=True)
class Omission:
    participant: str  # as in the analysis; this and the session are empty where unknown
    session: int | str
    trials: str  # "all", or a run like "2-8"
    folder: str
    reason: str
    cause: Cause


def each(words: Words) -> list[str]:
    return [words] if isinstance(words, str) else [str(word) for word in words]


def _listed(words: Words) -> list[str]:
    return [word.strip() for text in each(words) for word in text.split(",") if word.strip()]


class Choice:
    def __init__(self, data: Path) -> None:
        self.data = data
        self.labels = {found: stored_label(found) for found in find(data)}
        self.found = sorted(
            self.labels,
            key=lambda f: (
                self.labels[f].participant,
                self.labels[f].number or 0,
                len(str(f.path)),
            ),
        )
        self.kept = list(self.found)
        self.out: dict[Found, Why] = {}
        self.cut: list[tuple[Found, range, str]] = []  # trials, with the reason
        self.notes: list[str] = []
        if not self.found:
            raise InputError(f"{data}: no session is there. Name the folder that holds sub-*.")

    @property
    def sessions(self) -> list[Session]:
        return [found.session for found in self.kept if found.session]

    def place(self, found: Found) -> str:
        return place(found.path, self.data)

    def drop(self, reasons: dict[Found, Why]) -> None:
        self.out |= reasons
        self.kept = [found for found in self.kept if found not in reasons]
        if not self.kept:
            lines = [f"\n  {self.place(found)}: {why}" for found, (_, why) in self.out.items()]
            raise InputError(f"{self.data}: no session is left to work on.{''.join(lines[:20])}")

    def drop_sessions(self, cause: Cause, reason_for: Callable[[Session], str | None]) -> None:
        reasons = {found: reason_for(found.session) for found in self.kept if found.session}
        self.drop({found: (cause, reason) for found, reason in reasons.items() if reason})

    def drop_unread(self) -> None:
        for found in self.kept:
            if found.damaged:
                raise InputError(found.problem)
        self.drop({f: ("copy" if f.copy else "unread", f.problem) for f in self.kept if f.problem})

    def drop_unanswered(self) -> None:
        reason = "no trial beyond the practice"
        self.drop_sessions("empty", lambda s: None if s.task.progress[0] else reason)

    def drop_copies(self) -> None:
        """Of a session's copies, the one that got furthest counts."""
        for session in progress(self.sessions, "Reading sessions"):
            _require_readable(session)
        folders = {found.session: found for found in self.kept}
        furthest: dict[str, Session] = {}
        copies: dict[Found, Why] = {}
        for session in sorted(self.sessions, key=lambda s: (-len(s.rows), not s.info.ended)):
            first = furthest.setdefault(session.info.id, session)
            if not log.begins(first.rows, session.rows):
                raise InputError(
                    f"{first.folder} and {session.folder} are copies of one session, but their "
                    "answers differ. Name the one that is not to count with --exclude FOLDER."
                )
            if first is not session:
                copies[folders[session]] = "copy", f"a copy of {place(first.folder, self.data)}"
        self.drop(copies)

    def narrow(self, kinds: Words, study: Words) -> None:
        if studies := set(_listed(study)):
            words = {s: {s.info.name, s.info.task, *self.codes[s]} for s in self.sessions}
            if unknown := studies.difference(*words.values()):
                raise InputError(
                    f"--study {min(unknown)}: no session is of it. There are:{self._studies()}"
                )
            studies.update(*(codes for codes in self.codes.values() if studies & set(codes)))
            self._confine(
                "study",
                lambda s: (
                    None
                    if studies & {s.info.name, s.info.task, s.info.fingerprint}
                    else f"another study, {s.info.name}"
                ),
            )
        wanted = [word.lower() for word in _listed(kinds)] or _default_kind(self.sessions)
        if unknown := set(wanted) - set(KINDS):
            raise InputError(f"--kinds {min(unknown)}: choose from {', '.join(KINDS)}.")
        # Where a kind's sessions are all excluded, that is why they are out.
        passed = [] if _listed(kinds) else KINDS[: KINDS.index(wanted[0])]
        self._confine(
            "kind",
            lambda s: None if s.info.kind in wanted else f"{s.info.kind} data; see --kinds",
            spared=passed,
        )

    def _confine(
        self, cause: Cause, reason_for: Callable[[Session], str | None], spared: Iterable[str] = ()
    ) -> None:
        """A session that would not have counted anyway is not reported as excluded."""
        for found, (earlier, _) in self.out.items():
            session = found.session
            if session and earlier == "excluded" and session.info.kind not in spared:
                self.out[found] = (cause, why) if (why := reason_for(session)) else self.out[found]
        self.drop_sessions(cause, reason_for)

    @cached_property
    def codes(self) -> dict[Session, tuple[str, ...]]:
        return stimulus_codes(self.sessions)

    def require_one_study(self, chosen: bool) -> None:
        """Studies of different names are pooled only if they were `chosen` and look the same."""
        studies = {(s.info.name, s.info.task, self.codes[s]) for s in self.sessions}
        names, of_tasks, codes = map(set, zip(*studies, strict=True))
        if len(of_tasks) == 1 and tasks.find(self.sessions[0].config.task).joins_studies:
            clear = len(studies) == len(names)
        else:
            clear = len(of_tasks) == len(codes) == 1 and (chosen or len(names) == 1)
        if not clear:
            raise InputError(
                f"{self.data} holds different studies or different stimuli, which cannot be "
                "averaged. Choose with --study, by name, task or the code of the stimuli:"
                + self._studies()
            )

    def _studies(self) -> str:
        groups = defaultdict(list)
        for session in self.sessions:
            info = session.info
            groups[info.name, info.task, self.codes[session][0]].append(info.participant)
        return "".join(
            f"\n  {name} ({task} task, stimuli {code}): {', '.join(dict.fromkeys(people))}"
            for (name, task, code), people in groups.items()
        )

    def omissions(self) -> tuple[Omission, ...]:
        """A session that is out is given once with its cause, and its further copies as copies."""
        first: dict[object, Found] = {}
        parts: list[tuple[Found, str, Why]] = []
        for found, why in self.out.items():
            if why[0] in ("excluded", "kind", "study"):
                original = first.setdefault(identity(found), found)
                if original is not found:
                    why = "copy", f"a copy of {self.place(original)}; {why[1]}"
            parts.append((found, "all", why))
        parts += [(f, f"{run[0]}-{run[-1]}", ("excluded", why)) for f, run, why in self.cut]
        return tuple(
            Omission(own.participant, own.number or "", trials, self.place(found), reason, cause)
            for found, trials, (cause, reason) in parts
            for own in [self.labels[found]]
        )


def _require_readable(session: Session) -> None:
    if problem := unreadable(session):
        raise InputError(problem)


def _default_kind(sessions: list[Session]) -> list[str]:
    for kind in KINDS:
        for session in sessions:
            if session.info.kind == kind:
                if not session.info.ended:
                    _require_readable(session)
                if session.info.ended or session.task.progress[0]:
                    return [kind]
    return list(KINDS)
