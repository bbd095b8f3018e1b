"""Whose session each is in an analysis, and its number. Copies of a session share both."""

import re
from collections import defaultdict
from dataclasses import dataclass, replace
from pathlib import Path

from amodal.common.errors import InputError
from amodal.experiment.finding import Found, place
from amodal.experiment.info import KINDS
from amodal.experiment.participants import check_id, folded


@dataclass(frozen=True)
class Label:
    participant: str  # empty if unknown
    number: int | None
    renamed: bool = False


def stored_label(found: Found) -> Label:
    """What the session calls itself. If it cannot be read, what its path calls it."""
    if found.session:
        return Label(found.session.info.participant, found.session.info.session)
    parts = found.path.parts[-2:]
    if found.path.is_file():
        parts = (*parts[:-1], parts[-1].lstrip(".").split(".")[0])
    names = [part.removeprefix("sub-") for part in parts if part.startswith("sub-")]
    number = re.fullmatch(r"ses-(\d+)", parts[-1]) if parts else None
    return Label(names[-1] if names else "", int(number[1]) if number else None)


def identity(found: Found) -> object:
    """The same for all copies of a session."""
    return found.session.info.id if found.session else found


def under(folder: str, everything: list[Found], data: Path) -> list[Found]:
    """What is in a folder, named from the data folder or from the current one."""
    for start in (data / folder, Path(folder)) if folder else ():
        real = start.resolve()
        # A parent counts as well as the path itself, which a link may lead elsewhere.
        inside = [
            found
            for found in everything
            if found.path.resolve().is_relative_to(real)
            or any(parent.resolve() == real for parent in found.path.parents)
        ]
        if inside:
            return inside
    return []


def label(everything: list[Found], renames: list[str], data: Path) -> dict[Found, Label]:
    """Labels do not depend on what is excluded, so an exclusion means what the report shows."""
    names: dict[object, str] = {}
    for text in renames:
        folder, _, name = text.rpartition("=")
        if not (inside := under(folder.strip(), everything, data)):
            raise InputError(f"--rename {text}: write FOLDER=ID, with a folder that has sessions.")
        names |= dict.fromkeys(map(identity, inside), check_id(name))
    labels: dict[object, Label] = {}
    taken: dict[str, list[tuple[int, str]]] = defaultdict(list)
    for found in sorted(everything, key=lambda f: (identity(f) in names, _rank(f))):
        if (key := identity(found)) in labels:
            continue
        own = stored_label(found)
        if key in names:
            own = Label(names[key], own.number, renamed=True)
        if found.session and own.number is not None:
            number, kind, earlier = (
                own.number,
                found.session.info.kind,
                taken[folded(own.participant)],
            )
            if own.renamed and (number, kind) in earlier:
                number = max(earlier)[0] + 1
            earlier.append((number, kind))
            own = replace(own, number=number)
        labels[key] = own
    return {found: labels[identity(found)] for found in everything}


def _rank(found: Found) -> int:
    return KINDS.index(found.session.info.kind) if found.session else len(KINDS)


def final_labels(kept: list[Found], labels: dict[Found, Label], data: Path) -> dict[Found, Label]:
    """Merged data folders may use one ID for two people, or two spellings for one."""
    people: dict[str, list[tuple[Found, Label]]] = defaultdict(list)
    for found in sorted(kept, key=lambda found: labels[found].renamed):
        own = labels[found]
        earlier = people[folded(own.participant)]
        for other, theirs in earlier:
            twice = theirs.number == own.number and _study(other) == _study(found)
            if not own.renamed and (twice or theirs.participant != own.participant):
                raise unclear(other, found, theirs.participant, data)
        if any(theirs.number == own.number for _, theirs in earlier):  # of studies that are pooled
            used = [*labels.values(), *(theirs for _, theirs in earlier)]
            same = (u for u in used if folded(u.participant) == folded(own.participant))
            own = replace(own, number=max(u.number or 0 for u in same) + 1)
        name = earlier[0][1].participant if earlier else own.participant
        earlier.append((found, replace(own, participant=name)))
    return {found: own for sessions in people.values() for found, own in sessions}


def _study(found: Found) -> str:
    return found.session.info.name if found.session else ""


def unclear(first: Found, second: Found, participant: str, data: Path) -> InputError:
    return InputError(
        f"{first.path} and {second.path} are separate sessions, and it is not clear whether of "
        f'one person. If so, add --rename "{place(second.path, data)}={participant}"; if not, '
        'give a new ID after the "=".'
    )
