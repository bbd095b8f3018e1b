"""Spreading participants evenly over a study's groups and counterbalanced orders."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import lru_cache
from pathlib import Path

from amodal.common.errors import InputError
from amodal.conditions.schema import StudyConfig
from amodal.conditions.seeds import seeded
from amodal.experiment.identity import same_study
from amodal.experiment.info import INFO, Info, Kind

ABANDONED_AFTER = timedelta(hours=12)  # then an unfinished session's seat is given out again


def seat(
    data: Path, participant: str, config: StudyConfig, kind: Kind, sizes: tuple[int, ...]
) -> list[int]:
    """The emptiest group, and in it the least used of each further choice. Ties fall by lot.

    Someone who has a session already stays in their group.
    """
    taken = list(_taken(data, config, kind))
    rng, chosen = seeded(config.seed, "seat", participant), list[int]()
    for depth, size in enumerate(sizes):
        here = [each for each in taken if each.seat[:depth] == chosen]
        own = [each.seat[0] for each in here if each.participant == participant and not depth]
        filled = [
            tuple(
                len(
                    {
                        each.participant
                        for each in here
                        if each.seat[depth] == i and (each.holds or begun)
                    }
                )
                for begun in (False, True)
            )
            for i in range(size)
        ]
        chosen.append(
            own[0] if own else min(rng.permutation(size).tolist(), key=filled.__getitem__)
        )
    return chosen


@dataclass(frozen=True)
class _Taken:
    participant: str
    seat: list[int]
    holds: bool  # finished, or perhaps still running


def _taken(data: Path, config: StudyConfig, kind: Kind) -> Iterator[_Taken]:
    for path in sorted(data.glob(f"sub-*/ses-*/{INFO}")):
        with suppress(InputError, OSError):  # a damaged session must not cost this one's hour
            info = _read(path, path.stat().st_mtime_ns)
            if same_study(info, config, kind) and info.plan["seat"]:
                recent = (
                    datetime.now().astimezone() - datetime.fromisoformat(info.started)
                    < ABANDONED_AFTER
                )
                yield _Taken(info.participant, info.plan["seat"], bool(info.ended) or recent)


@lru_cache(maxsize=10_000)
def _read(path: Path, changed_ns: int) -> Info:
    """Without the trials, so that simulating a large cohort reads each session once."""
    info = Info.read(path.parent)
    return info.model_copy(update={"plan": {"seat": info.plan.get("seat")}, "config": {}})
