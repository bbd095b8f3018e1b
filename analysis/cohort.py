"""Choosing the sessions of a data folder that belong in one analysis, for any task.

Whatever is not chosen is listed with its reason. Where the choice is not clear, it is asked for.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, get_args

import pandas as pd

from amodal.analysis.completion.measures import HUMAN
from amodal.analysis.exclusions import Exclusion, under
from amodal.common.console import progress
from amodal.common.errors import InputError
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
        if studies := _listed(study):
            _require_known(studies, self.sessions)
            self.drop(lambda s: None if _is_of(s, studies) else f"another study, {s.info.name}")
        wanted = [word.lower() for word in _listed(kinds)] or _default_kind(self.sessions)
        if unknown := set(wanted) - set(KINDS):
            raise InputError(f"--kinds {min(unknown)}: choose from {', '.join(KINDS)}.")
        self.drop(lambda s: None if s.info.kind in wanted else f"{s.info.kind} data; see --kinds")


def one_session(data: Path, kinds: Words, study: Words) -> Session:
    """A session that stands for the study, where its stimuli are needed but not the answers."""
    choice = _Choice(data)
    choice.narrow(kinds, study)
    if len({session.info.fingerprint for session in choice.sessions}) > 1:
        choice.drop(_unanswered)
        _require_one_study(choice.sessions, data, chosen=True)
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
    _require_one_study(choice.sessions, data, chosen=bool(study))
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


def _is_of(session: Session, studies: Sequence[str]) -> bool:
    return bool({session.info.name, session.info.task, session.info.fingerprint} & set(studies))


def _require_known(studies: list[str], sessions: list[Session]) -> None:
    for word in studies:
        if not any(_is_of(session, [word]) for session in sessions):
            raise InputError(f"--study {word}: no session is of it. There are:{_choices(sessions)}")


def _choices(sessions: list[Session]) -> str:
    groups = defaultdict(list)
    for info in (session.info for session in sessions):
        groups[info.name, info.task, info.fingerprint].append(info.participant)
    return "".join(
        f"\n  {name} ({task} task, stimuli {fingerprint}): {', '.join(dict.fromkeys(people))}"
        for (name, task, fingerprint), people in groups.items()
    )


def _require_one_study(sessions: list[Session], data: Path, chosen: bool) -> None:
    """A motion report joins several studies and keeps them apart. A completion report pools."""
    infos = [session.info for session in sessions]
    tasks, names = {info.task for info in infos}, {info.name for info in infos}
    if tasks == {"motion"}:
        clear = len({(info.name, info.fingerprint) for info in infos}) == len(names)
    else:
        clear = len({info.fingerprint for info in infos}) == 1 and (chosen or len(names) == 1)
    if not clear:
        raise InputError(
            f"{data} holds different studies or different stimuli, which cannot be averaged. "
            f"Choose with --study, by name, task or the code of the stimuli:{_choices(sessions)}"
        )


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
