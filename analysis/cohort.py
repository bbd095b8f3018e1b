"""Choosing the sessions of a data folder that belong in one analysis, for any task.

Whatever is not chosen is listed with its reason. Where the choice is not clear, it is asked for.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, get_args

import pandas as pd

from amodal import tasks
from amodal.analysis.dictionary import HUMAN
from amodal.analysis.exclusions import Exclusion, under
from amodal.common.console import progress
from amodal.common.errors import InputError
from amodal.experiment.identity import stimulus_codes
from amodal.experiment.info import Kind
from amodal.experiment.participants import check_id, folded
from amodal.experiment.record import Session, find_sessions

KINDS = get_args(Kind)  # in order of preference
Words = str | Iterable[str]


@dataclass(frozen=True, eq=False)
class Member:
    """A chosen session, under the names that it has in the analysis."""

    session: Session
    participant: str
    number: int
    rows: pd.DataFrame  # with practice, without excluded trials


@dataclass(frozen=True, eq=False)
class Cohort:
    data: Path
    members: list[Member]
    left_out: pd.DataFrame  # participant, session, trials, folder, reason

    @property
    def sessions(self) -> list[Session]:
        return [member.session for member in self.members]

    @property
    def config(self) -> Any:
        return self.sessions[0].config

    @property
    def task(self) -> str:
        return self.sessions[0].info.task

    @property
    def kinds(self) -> list[str]:
        return [kind for kind in KINDS if any(s.info.kind == kind for s in self.sessions)]

    @property
    def stamp(self) -> str:
        """What every page and figure says, unless all the data are real."""
        mixed = ", mixed" if len(self.kinds) > 1 else ""
        return (
            "" if self.kinds == ["real"] else f"{' and '.join(self.kinds)} data{mixed}".capitalize()
        )

    @property
    def who(self) -> str:
        return "the simulated participants" if self.kinds == ["simulated"] else "the participants"

    @property
    def system(self) -> str:
        """What figures call the participants, beside the models' names."""
        return "simulated" if self.kinds == ["simulated"] else HUMAN

    @cached_property
    def trials(self) -> pd.DataFrame:
        """Every session's trials, without practice. `study` is the config's name."""
        rows = pd.concat(m.rows.assign(study=m.session.info.name) for m in self.members)
        return rows[rows["practice"] == 0].reset_index(drop=True)

    def table(self) -> pd.DataFrame:
        """One row a session."""
        return pd.DataFrame(
            {
                "participant": member.participant,
                "session": member.number,
                "study": session.info.name,
                "kind": session.info.kind,
                "started": session.info.started,
                "trials": session.task.progress[0],
                "planned": session.task.progress[1],
                "interruptions": len(session.info.interruptions),
                "folder": _place(session, self.data),
            }
            for member, session in zip(self.members, self.sessions, strict=True)
        )


class _Choice:
    """The sessions still in, and those left out so far with their trials and the reason."""

    def __init__(self, data: Path) -> None:
        self.data = data
        self.sessions = sorted(
            map(Session, find_sessions(data)),
            key=lambda s: (s.info.participant, s.info.session, len(str(s.folder))),
        )
        self.out: list[tuple[Session, str, str]] = []
        if not self.sessions:
            raise InputError(f"{data}: no session is there. Name the folder that holds sub-*.")

    def drop(self, reason_for: Callable[[Session], str | None]) -> None:
        reasons = [(session, reason_for(session)) for session in self.sessions]
        self.out += [(session, "all", reason) for session, reason in reasons if reason]
        self.sessions = [session for session, reason in reasons if not reason]
        if not self.sessions:
            why = "".join(f"\n  {_place(s, self.data)}: {why}" for s, _, why in self.out[:20])
            raise InputError(f"{self.data}: no session is left to work on.{why}")

    def narrow(self, kinds: Words, study: Words) -> None:
        if studies := set(_listed(study)):
            words = {s: {s.info.name, s.info.task, *self.codes[s]} for s in self.sessions}
            if unknown := studies.difference(*words.values()):
                raise InputError(
                    f"--study {min(unknown)}: no session is of it. There are:{self._studies()}"
                )
            self.drop(lambda s: None if words[s] & studies else f"another study, {s.info.name}")
        wanted = [word.lower() for word in _listed(kinds)] or _default_kind(self.sessions)
        if unknown := set(wanted) - set(KINDS):
            raise InputError(f"--kinds {min(unknown)}: choose from {', '.join(KINDS)}.")
        self.drop(lambda s: None if s.info.kind in wanted else f"{s.info.kind} data; see --kinds")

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


def one_session(data: Path, kinds: Words, study: Words) -> Session:
    """A session that stands for the study, where its stimuli are needed but not the answers."""
    choice = _Choice(data)
    choice.narrow(kinds, study)
    if len({choice.codes[session] for session in choice.sessions}) > 1:
        choice.drop(_unanswered)
        choice.require_one_study(chosen=True)
    return choice.sessions[0]


def gather(
    data: str | Path,
    *,
    kinds: Words = (),
    study: Words = (),
    exclude: Words = (),
    rename: Words = (),
) -> Cohort:
    """The sessions in or below `data`; the keywords are the options of `amodal analyze`."""
    choice = _Choice(data := Path(data))
    exclusions = [Exclusion.parse(text, choice.sessions, data) for text in _each(exclude)]
    names = _new_names(_each(rename), choice.sessions, data)
    choice.drop({s: e.reason for e in exclusions if e.trials is None for s in e.sessions}.get)
    choice.narrow(kinds, study)
    rows = {session: session.trials() for session in progress(choice.sessions, "Reading sessions")}
    choice.drop(_copies(rows, data).get)
    choice.drop(_unanswered)
    for exclusion in exclusions:
        for session in exclusion.sessions:
            if (cut := exclusion.trials) and session in choice.sessions:
                rows[session] = rows[session].query("trial < @cut.start or trial >= @cut.stop")
                choice.out.append((session, f"{cut[0]}-{cut[-1]}", exclusion.reason))
    choice.drop(lambda s: None if (rows[s]["practice"] == 0).any() else "every trial is excluded")
    choice.require_one_study(chosen=bool(study))
    left_out = pd.DataFrame(
        [(s.info.participant, s.info.session, n, _place(s, data), why) for s, n, why in choice.out],
        columns=["participant", "session", "trials", "folder", "reason"],
    )
    return Cohort(data, _members(rows, choice.sessions, names, data), left_out)


def _unanswered(session: Session) -> str | None:
    return None if session.task.progress[0] else "no trial beyond the practice"


def _each(words: Words) -> list[str]:
    return [words] if isinstance(words, str) else [str(word) for word in words]


def _listed(words: Words) -> list[str]:
    return [word.strip() for text in _each(words) for word in text.split(",") if word.strip()]


def _place(session: Session, data: Path) -> str:
    return (
        session.folder.name
        if session.folder == data
        else session.folder.relative_to(data).as_posix()
    )


def _default_kind(sessions: list[Session]) -> list[str]:
    for kind in KINDS:
        if any(s.info.kind == kind and (s.info.ended or s.task.progress[0]) for s in sessions):
            return [kind]
    return list(KINDS)


def _copies(rows: dict[Session, pd.DataFrame], data: Path) -> dict[Session, str]:
    """Of a session's copies, the one that got furthest counts."""
    kept: dict[str, Session] = {}
    copies = {}
    for session in sorted(rows, key=lambda s: -len(s.rows)):
        first = kept.setdefault(session.info.id, session)
        if first is session:
            continue
        try:  # one of them may have been through a spreadsheet
            pd.testing.assert_frame_equal(
                rows[first].head(len(session.rows)), rows[session], False, atol=1e-3
            )
        except AssertionError:
            raise InputError(
                f"{first.folder} and {session.folder} are copies of one session, but their "
                "answers differ. Name the one that is not to count with --exclude FOLDER."
            ) from None
        copies[session] = f"a copy of {_place(first, data)}"
    return copies


def _new_names(texts: list[str], sessions: list[Session], data: Path) -> dict[Session, str]:
    names: dict[Session, str] = {}
    for text in texts:
        folder, _, name = text.rpartition("=")
        if not (found := under(folder.strip(), sessions, data)):
            raise InputError(f"--rename {text}: write FOLDER=ID, with a folder that has sessions.")
        names |= dict.fromkeys(found, check_id(name))
    return names


def _members(
    rows: dict[Session, pd.DataFrame],
    sessions: list[Session],
    names: dict[Session, str],
    data: Path,
) -> list[Member]:
    """Merged data folders may use one ID for two people, or two spellings for one."""
    people: dict[str, list[Member]] = defaultdict(list)
    for session in sorted(sessions, key=names.__contains__):
        name, number = names.get(session, session.info.participant), session.info.session
        earlier = people[folded(name)]
        for other in earlier:
            twice = other.number == number and other.session.info.name == session.info.name
            if session not in names and (twice or other.participant != name):
                folder = _place(session, data)
                raise InputError(
                    f"{other.session.folder} and {session.folder} are separate sessions, and it is "
                    f'not clear whether of one person. If so, add --rename "{folder}='
                    f'{other.participant}"; if not, give a new ID after the "=".'
                )
        if any(other.number == number for other in earlier):
            number = max(other.number for other in earlier) + 1
        name = earlier[0].participant if earlier else name
        renamed = rows[session].assign(participant=name, session=number)
        earlier.append(Member(session, name, number, renamed))
    members = [member for own in people.values() for member in own]
    return sorted(members, key=lambda member: (member.participant, member.number))
