"""Data that the analyst declares out: "WHO[/SESSION[/TRIALS]][: reason]", or a folder."""

import re
from collections import defaultdict
from dataclasses import dataclass
from itertools import combinations, groupby
from pathlib import PurePath
from typing import Self

import pandas as pd

from amodal.analysis.choice import Choice, Why
from amodal.analysis.naming import Label, identity, stored_label, unclear, under
from amodal.common.errors import InputError
from amodal.experiment import log
from amodal.experiment.finding import Found, unreadable
from amodal.experiment.participants import folded
from amodal.experiment.record import Session

_FORM = re.compile(r"([^/]+)(?:/(?:ses-)?(\d+)(?:/(\d+)(?:-(\d+))?)?)?")
_IN_FOLDER = re.compile(r"(.+)[/\\](\d+)(?:-(\d+))?")


@dataclass(frozen=True)
class Exclusion:
    target: str
    named: tuple[Found, ...]
    trials: range | None  # None for all
    reason: str
    by_number: bool  # as WHO/SESSION, which must mean one session

    @classmethod
    def parse(cls, text: str, choice: Choice) -> Self:
        """Refuses one that matches nothing: a typing error must not leave the data in."""
        target, *reason = (part.strip() for part in re.split(r":(?![\\/])", text, maxsplit=1))
        why = f"excluded: {''.join(reason) or 'no reason given'}"
        session = re.match(r"sub-[^/]+/ses-\d+", target)
        is_path = session and under(session[0], choice.found, choice.data)
        if not is_path and (form := _FORM.fullmatch(target)):
            who, number, first, last = form.groups()
            if named := _by_name(who, number, choice):
                if number is None:
                    _note_namesakes(target, named, choice)
                return cls(target, tuple(named), _run(first, last), why, number is not None)
        if named := under(target, choice.found, choice.data):
            return cls(target, tuple(named), None, why, False)
        if form := _IN_FOLDER.fullmatch(target):
            named = under(form[1], choice.found, choice.data)
            if len(named) == 1 and named[0].path.name == PurePath(form[1]).name:
                return cls(target, tuple(named), _run(form[2], form[3]), why, False)
        known = dict.fromkeys(choice.labels[found].participant for found in choice.found)
        raise InputError(
            f"--exclude {target}: no such participant, session or folder. Write it like P03, "
            "P03/2 (a session) or P03/2/10-25 (trials). "
            f"The participants: {', '.join(filter(None, known))}."
        )


def _run(first: str | None, last: str | None) -> range | None:
    return range(int(first), int(last or first) + 1) if first else None


def _by_name(who: str, number: str | None, choice: Choice) -> list[Found]:
    """By the names after --rename; by the stored ones only if nobody has that name any more."""
    labels: dict[Found, Label] = {found: choice.labels[found] for found in choice.found}
    stored = {found: stored_label(found) for found in choice.found}
    if who.startswith("sub-"):
        inside = under(who, choice.found, choice.data)
        if any(labels[found].renamed for found in inside):  # then the folder is meant
            labels = {found: stored[found] for found in inside}
    for names in (labels, stored):
        own = [f for f, n in names.items() if who in (n.participant, f"sub-{n.participant}")]
        if own and names is labels:
            spelling = folded(labels[own[0]].participant)
            if any(n.renamed and folded(n.participant) == spelling for n in labels.values()):
                own = [f for f, n in labels.items() if folded(n.participant) == spelling]
        if own:
            return [f for f in own if number is None or names[f].number == int(number)]
    return []


def _note_namesakes(target: str, named: list[Found], choice: Choice) -> None:
    sessions = {identity(found): found for found in reversed(named) if found.session}
    for one, other in combinations(sessions.values(), 2):
        if choice.labels[one] == choice.labels[other]:
            choice.notes.append(
                f"--exclude {target} takes out both {choice.place(other)} and {choice.place(one)}, "
                "which may be of two people. To keep one, give it a new ID with --rename."
            )


def drop_sessions(declared: list[Exclusion], choice: Choice) -> None:
    """An exclusion holds for a session's copies too, unless their answers differ from it."""
    reasons: dict[Found, list[str]] = defaultdict(list)
    for exclusion in declared:
        for found in exclusion.named if exclusion.trials is None else ():
            reasons[found].append(exclusion.reason.removeprefix("excluded: "))
    out: dict[Found, Why] = {}
    for key in dict.fromkeys(identity(found) for found in choice.found if found in reasons):
        copies = [found for found in choice.found if identity(found) == key]
        named = [found for found in copies if found in reasons]
        why = "excluded: " + "; ".join(dict.fromkeys(r for found in named for r in reasons[found]))
        others = [found for found in copies if found not in reasons]
        staying = [f for f in others if _reads(f) and not any(_agree(f, one) for one in named)]
        if staying:
            why = f"{why}; its copy {choice.place(staying[0])} differs and stays"
            alike = [f for f in others if _reads(f) and not any(_agree(f, s) for s in staying)]
            out |= dict.fromkeys([*named, *alike], ("set aside", why))
        elif named[0].session:
            out |= dict.fromkeys([*named, *others], ("excluded", why))
        else:
            out[named[0]] = "copy" if named[0].copy else "set aside", why
    choice.drop(out)


def _reads(found: Found) -> bool:
    return bool(found.session and not unreadable(found.session))


def _agree(one: Found, other: Found) -> bool:
    if not (one.session and other.session and _reads(one) and _reads(other)):
        return False
    shorter, longer = sorted((one.session.rows, other.session.rows), key=len)
    return log.begins(longer, shorter)


def require_effect(declared: list[Exclusion], choice: Choice) -> None:
    """Stop at an exclusion that may have been meant for other data than it names."""
    for exclusion in declared:
        causes = {found: choice.out.get(found, ("kept", ""))[0] for found in exclusion.named}
        within = [found for found, cause in causes.items() if cause not in ("kind", "study")]
        if exclusion.by_number:
            _require_one(exclusion, [found for found in within if found.session], choice)
        if any(found.session for found in within) or (within and exclusion.trials is None):
            continue
        first = exclusion.named[0]
        what = f"{choice.place(first)} is not analysed ({choice.out[first][1]})"
        who = choice.labels[first].participant
        counted = [choice.labels[f] for f in choice.kept if choice.labels[f].participant == who]
        mistaken = counted and exclusion.by_number and causes[first] == "kind"
        if exclusion.trials is None and not mistaken:
            choice.notes.append(f"--exclude {exclusion.target} changes nothing: {what}.")
            continue
        numbers = ", ".join(f"{who}/{own.number}" for own in counted)
        raise InputError(
            f"--exclude {exclusion.target} would change nothing: {what}. "
            + (f"Of {who}, these count: {numbers}. Name one, or leave" if counted else "Leave")
            + " this exclusion out."
        )


def _require_one(exclusion: Exclusion, named: list[Found], choice: Choice) -> None:
    answered = [found for found in named if choice.out.get(found, ("kept",))[0] != "empty"]
    for one, other in combinations(answered, 2):
        if identity(one) != identity(other):
            error = unclear(one, other, choice.labels[one].participant, choice.data)
            raise InputError(f"--exclude {exclusion.target}: {error} Or name one by its folder.")


def drop_trials(declared: list[Exclusion], choice: Choice) -> dict[Session, pd.DataFrame]:
    """The rows that remain. Each trial that is taken out is listed once, and no other is."""
    rows = {session: session.trials() for session in choice.sessions}
    for exclusion in declared:
        keys = set(map(identity, exclusion.named))
        for found in choice.kept:
            if (
                (run := exclusion.trials) is None
                or not found.session
                or identity(found) not in keys
            ):
                continue
            own, count = rows[found.session], len(found.session.rows)
            if not (run and 1 <= run[0] <= count):
                raise InputError(
                    f"--exclude {exclusion.target}: that session has trials 1-{count}."
                )
            hit = own["trial"].between(run[0], run[-1])
            for _, pairs in groupby(enumerate(own["trial"][hit]), lambda pair: pair[1] - pair[0]):
                numbers = [number for _, number in pairs]
                choice.cut.append((found, range(numbers[0], numbers[-1] + 1), exclusion.reason))
            rows[found.session] = own[~hit]
    reason = "every trial is excluded"
    choice.drop_sessions("empty", lambda s: None if (rows[s]["practice"] == 0).any() else reason)
    return rows
