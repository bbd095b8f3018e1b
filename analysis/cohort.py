"""Choosing the sessions of a data folder that belong in one analysis, for any task.

Whatever is not chosen is listed with its reason. Where the choice is not clear, it is asked for.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd

from amodal.analysis import exclusions
from amodal.analysis.choice import Choice, Omission, Words, each
from amodal.analysis.dictionary import HUMAN
from amodal.analysis.naming import final_labels, label
from amodal.common.errors import InputError
from amodal.experiment.finding import place
from amodal.experiment.info import KINDS
from amodal.experiment.record import Session

__all__ = ["Cohort", "Member", "Words", "gather", "study_sessions"]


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
    omissions: tuple[Omission, ...] = ()
    notes: tuple[str, ...] = ()  # what else the analyst should know of the choice

    @cached_property
    def left_out(self) -> pd.DataFrame:
        """The omissions, without their causes."""
        columns = ["participant", "session", "trials", "folder", "reason"]
        rows = [[getattr(each, name) for name in columns] for each in self.omissions]
        return pd.DataFrame(rows, columns=columns)

    def without(self, reasons: Mapping[str, str]) -> "Cohort":
        """With these participants excluded, each for the given reason."""
        if not (kept := [m for m in self.members if m.participant not in reasons]):
            raise InputError(f"{self.data}: nobody is left ({next(iter(reasons.values()))}).")
        gone = (
            Omission(
                m.participant,
                m.number,
                "all",
                place(m.session.folder, self.data),
                f"excluded: {reasons[m.participant]}",
                "excluded",
            )
            for m in self.members
            if m.participant in reasons
        )
        return replace(self, members=kept, omissions=(*self.omissions, *gone))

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
                "folder": place(session.folder, self.data),
            }
            for member, session in zip(self.members, self.sessions, strict=True)
        )


def study_sessions(data: Path, kinds: Words, study: Words) -> list[Session]:
    """The sessions of one study, where its stimuli are needed but not the answers."""
    choice = Choice(data)
    choice.drop_unread()
    choice.narrow(kinds, study)
    if len({choice.codes[session] for session in choice.sessions}) > 1:
        choice.drop_unanswered()
        choice.require_one_study(chosen=True)
    return choice.sessions


def gather(
    data: str | Path,
    *,
    kinds: Words = (),
    study: Words = (),
    exclude: Words = (),
    rename: Words = (),
) -> Cohort:
    """The sessions in or below `data`; the keywords are the options of `amodal analyze`."""
    choice = Choice(data := Path(data))
    choice.labels = label(choice.found, each(rename), data)
    declared = [exclusions.Exclusion.parse(text, choice) for text in each(exclude)]
    exclusions.drop_sessions(declared, choice)
    choice.drop_unread()
    choice.narrow(kinds, study)
    choice.drop_copies()
    choice.drop_unanswered()
    exclusions.require_effect(declared, choice)
    rows = exclusions.drop_trials(declared, choice)
    choice.require_one_study(chosen=bool(study))

    choice.labels |= final_labels(choice.kept, choice.labels, data)
    members = []
    for session, found in zip(choice.sessions, choice.kept, strict=True):
        name, number = choice.labels[found].participant, choice.labels[found].number
        assert number is not None
        own = rows[session].assign(participant=name, session=number)
        members.append(Member(session, name, number, own))
        choice.notes += [f"In {choice.place(found)}, {remark}." for remark in session.remarks]
    members.sort(key=lambda member: (member.participant, member.number))
    return Cohort(data, members, choice.omissions(), tuple(choice.notes))
