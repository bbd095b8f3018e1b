"""Whether sessions showed the same stimuli, whichever releases ran them.

Equal stored fingerprints settle that at once. Unequal ones may only mean that the releases compute
them differently, so this release then computes its own from what each session has stored.
"""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from amodal.common.console import say
from amodal.common.errors import InputError
from amodal.conditions.schema import StudyConfig
from amodal.experiment.info import Info, Kind, Newer
from amodal.experiment.record import Session
from amodal.experiment.task import task_class


def same_study(info: Info, config: StudyConfig, kind: Kind) -> bool:
    return (info.task, info.name, info.kind) == (config.task, config.name, kind)


def stimulus_codes(sessions: Sequence[Session]) -> dict[Session, tuple[str, ...]]:
    """For each session, the fingerprints stored by all that showed its stimuli, oldest first."""
    stored = defaultdict(list)
    for session in sorted(sessions, key=lambda session: session.info.started):
        stored[session.info.fingerprint].append(session)
    alike = defaultdict(list)
    for code, group in stored.items():
        alike[_current(group) if len(stored) > 1 else code].append(code)
    return {s: tuple(codes) for codes in alike.values() for code in codes for s in stored[code]}


def _current(group: list[Session]) -> str:
    """This release's fingerprint, from any that can be read of sessions that stored the same."""
    for session in group:
        with suppress(InputError, OSError):
            return session.task.fingerprint
    return group[0].info.fingerprint


def require_same_stimuli(data: Path, config: StudyConfig, kind: Kind) -> None:
    """Refuse a config that would show other stimuli than this study's sessions so far had."""
    fingerprint = task_class(config.task).materials(config).fingerprint
    for path in sorted(data.glob("sub-*/ses-*/session.json")):
        try:
            session = Session(path.parent)
            if not same_study(session.info, config, kind) or not session.rows:
                continue
            if session.info.fingerprint == fingerprint or session.task.fingerprint == fingerprint:
                return  # the others were checked in the same way when they began
        except Newer as error:
            say(f"Note: {error} Until then, its stimuli cannot be compared with this config's.")
            continue
        except (InputError, OSError):
            continue  # someone else's damaged session must not cost this participant's hour
        old, new = (each.model_dump(mode="json") for each in (session.config, config))
        changes = _changes(old, new, config.model_dump(mode="json", exclude_unset=True))
        raise InputError(
            f"This config gives other stimuli than {session.folder} had. Changed since: "
            f"{'; '.join(changes) or 'the content of a shape file, or the version of amodal'}. "
            "Undo that, or start a new study: choose another folder with --data, "
            "or another `name:` in the config."
        )


def _changes(old: Any, new: Any, written: Any, key: str = "") -> list[str]:
    """`written` lacks the keys that the config leaves at their defaults, which can change too."""
    if isinstance(old, list) and len(old) == len(new) and key == "conditions":
        old, new, written = (dict(enumerate(rows, start=1)) for rows in (old, new, written))
    if isinstance(old, dict):
        return [
            change
            for name in new
            if name not in ("text", "input", "consent", "questions")
            for change in _changes(
                old.get(name), new[name], (written or {}).get(name), f"{key}.{name}".lstrip(".")
            )
        ]
    if old == new:
        return []
    if key == "conditions":
        return ["the number of conditions"]
    section, _, name = key.rpartition(".")
    mend = f" by default (write `{name}: {old}`{f' under {section}' if section else ''})"
    return [f"{key} from {old} to {new}{mend if written is None else ''}"]
