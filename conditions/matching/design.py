"""The matching study's stimuli, and one participant's way through them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import count, cycle, islice
from pathlib import Path
from typing import Any

import numpy as np

from amodal.common.console import progress
from amodal.common.errors import InputError
from amodal.conditions.matching.config import Condition, MatchingConfig
from amodal.conditions.seeds import seeded
from amodal.stimuli.objects.categories import member
from amodal.stimuli.objects.meshes import Mesh, read_mesh

LEAST_TURN = 0.5  # between the target's pose and a test object's, as a share of `rotation_deg`
ROLES = ("target", "match", "distractor")


@dataclass(frozen=True, eq=False)
class Thing:
    name: str
    category: str
    mesh: Mesh
    path: Path | None = None


@dataclass(frozen=True, eq=False)
class Item:
    name: str
    practice: bool
    target: Thing
    other: Thing
    distractor: str
    poses_deg: np.ndarray  # [role, yaw pitch roll]
    cloth: int  # the seed of its fall

    def row(self) -> dict[str, Any]:
        """All that its pictures follow from."""
        angles = [f"{role}_{axis}_deg" for role in ROLES for axis in ("yaw", "pitch", "roll")]
        return {
            "stimulus": self.name,
            "practice": int(self.practice),
            "distractor": self.distractor,
            "category": self.target.category,
            "object": self.target.name,
            "other_object": self.other.name,
            **dict(zip(angles, self.poses_deg.ravel().tolist(), strict=True)),
            "cloth": self.cloth,
            "meshes": f"{self.target.mesh.code}/{self.other.mesh.code}",
        }


@lru_cache(maxsize=1)
def design(config: MatchingConfig) -> list[Item]:
    """Practice comes last, so that its length changes no other stimulus."""
    dealer, rows = _Dealer(config), list(enumerate(config.conditions))
    main = [(place, condition) for place, condition in rows for _ in range(condition.trials)]
    practice = list(islice(cycle(rows), config.procedure.practice_trials))
    names = [f"{i + 1:03}" for i in range(len(main))] + [f"p{i + 1}" for i in range(len(practice))]
    listed = list(zip(names, main + practice, strict=True))
    return [dealer.item(name, *row) for name, row in progress(listed, "Choosing the objects")]


class _Dealer:
    """No category, and no mesh file, comes again before all the others have come."""

    def __init__(self, config: MatchingConfig) -> None:
        self._config = config
        self._decks: dict[Any, Iterator[Any]] = {}
        self._read: dict[Path, Mesh] = {}

    def item(self, name: str, place: int, condition: Condition) -> Item:
        category = other = next(self._deck(("target", place), condition.chosen))
        if condition.distractor == "different":
            others = [each for each in condition.chosen if each != category]
            other = next(self._deck(("other", place, category), others))
        target = next(self._things(condition, category))
        options = islice(self._things(condition, other), 2 * len(condition.shelves[other]) + 1)
        distractor = next((t for t in options if t.mesh.code != target.mesh.code), None)
        if distractor is None:
            raise InputError(
                f"{target.path}: every mesh of {other} is this same object. Add a different one."
            )
        rng = seeded(self._config.seed, "poses", name)
        poses = _poses(rng, self._config.stimulus.rotation_deg)
        cloth = int(rng.integers(2**31))
        return Item(name, name[0] == "p", target, distractor, condition.distractor, poses, cloth)

    def _things(self, condition: Condition, category: str) -> Iterator[Thing]:
        if not (files := condition.shelves[category]):
            for number in self._decks.setdefault(("made", category), count(1)):
                mesh = member(category, seeded(self._config.seed, "object", category, number))
                yield Thing(f"{category}-{number}", category, mesh)
        names = {path.relative_to(condition.objects).as_posix(): path for path in files}
        for name in self._deck(("files", *names), list(names)):
            if (path := names[name]) not in self._read:
                self._read[path] = read_mesh(path, self._config.stimulus.up)
            yield Thing(name, category, self._read[path], path)

    def _deck(self, key: tuple[Any, ...], cards: Sequence[str]) -> Iterator[str]:
        if key not in self._decks:
            rng = seeded(self._config.seed, "deck", *key)
            self._decks[key] = (cards[i] for _ in count() for i in rng.permutation(len(cards)))
        return self._decks[key]


def _poses(rng: np.random.Generator, limit_deg: float) -> np.ndarray:
    """Both test objects are posed by one rule, so a pose says nothing of which is the match."""
    while True:
        poses = rng.uniform(-limit_deg, limit_deg, (3, 3)).round(1)
        if np.linalg.norm(poses[1:] - poses[0], axis=1).min() >= LEAST_TURN * limit_deg:
            return poses


def plan_trials(config: MatchingConfig, rng: np.random.Generator) -> list[dict[str, Any]]:
    """For each kind of distractor, the match is on the right in half of the trials."""
    trials = []
    for practice in (True, False):
        items = [item for item in design(config) if item.practice == practice]
        dealt = sorted(rng.permutation(np.array(items)), key=lambda item: item.distractor)
        first = int(rng.integers(2))
        for number, i in enumerate(rng.permutation(len(dealt)).tolist()):
            block = 0 if practice else 1 + number // config.procedure.break_every
            trials.append(
                {"block": block, "stimulus": dealt[i].name, "match_right": (i + first) % 2}
            )
    return trials
