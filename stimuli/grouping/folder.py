"""`amodal shapes cut`: a folder of masks that remembers what was chosen for each photograph."""

import hashlib
import json
from collections.abc import Iterator
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from amodal.common.console import progress
from amodal.common.files import write_atomically
from amodal.stimuli.grouping import segmenter, sheet
from amodal.stimuli.grouping.choices import Choice
from amodal.stimuli.grouping.masks import Masks, masks_of
from amodal.stimuli.grouping.photos import Source

RECORDS = ".amodal-cuts"
_LEAD = (
    "Each large picture has the outline that its mask holds. Doubtful ones come first.",
    "To change one, click another choice, click on the object, or drag a box around it. Then run "
    "the command again, with the option that appears under the picture.",
)
_APART_FROM = 6  # photographs: starting other processes takes as long as cutting that many


@dataclass(frozen=True)
class Record:
    photo: str  # a hash of its files
    place: str  # and one of its path
    choice: Choice
    notes: dict[str, str]
    masks: dict[str, str] = field(default_factory=dict)  # hashes, by path
    doubts: list[str] = field(default_factory=list)
    card: dict[str, Any] = field(default_factory=dict)


@dataclass(frozen=True, eq=False)
class Folder:
    path: Path
    overwrite: bool = False
    refused: list[str] = field(default_factory=list)
    kept: list[str] = field(default_factory=list)

    @cached_property
    def records(self) -> dict[str, Record]:
        """By name. A damaged one is as none, so its masks count as the user's."""
        found = {}
        for path in sorted((self.path / RECORDS).glob("*.json")):
            try:
                own = json.loads(path.read_bytes())
                found[own["card"]["name"]] = Record(**own | {"choice": Choice(**own["choice"])})
            except (ValueError, TypeError, KeyError):
                continue
        return found

    def _foreign(self, name: str, paths: Any) -> list[str]:
        """Of these paths, the files that are there and are not as they were written for `name`."""
        written = self.records[name].masks if name in self.records else {}
        there = (path for path in paths if (self.path / path).exists())
        return [path for path in there if _hash(self.path / path) != written.get(path)]

    def cut(
        self, sources: list[Source], changes: dict[str, dict[str, Any]], notes: dict[str, str]
    ) -> int:
        """Each photograph that is new or changed, or has a new choice. Returns how many."""
        todo = [
            job for source in sources if (job := self._job(source, changes[source.name], notes))
        ]
        if any(record.choice.refine == "sam" for _, record in todo):
            segmenter.check_installed()
        done = 0
        for (source, record), found in zip(
            todo, progress(_run(todo), "Cutting", len(todo)), strict=True
        ):
            if isinstance(found, str):
                self.refused.append(f"{source.path}: {found}")
            else:
                done += self._store(source, record, found)
        return done

    def _job(
        self, source: Source, changes: dict[str, Any], notes: dict[str, str]
    ) -> tuple[Source, Record] | None:
        try:
            photo = _hash(*source.files)
        except OSError as error:
            self.refused.append(f"{source.path}: it cannot be opened: {error.strerror}")
            return None
        before = self.records.get(source.name)
        place = hashlib.sha256(bytes(source.path.resolve())).hexdigest()
        if before and before.photo != photo and before.place != place and not self.overwrite:
            self.kept.append(
                f"{source.path}: {self.path} has masks of another photograph of that name"
            )
            return None
        if before is None or before.photo != photo or self.overwrite:
            return source, Record(photo, place, Choice(**changes), notes | source.notes)
        if changes.get("refine", before.choice.refine) != before.choice.refine:
            changes = {"pick": 1} | changes
        given = {key: before.notes[key] for key in ("credit", "licence") if key in before.notes}
        now = Record(photo, place, replace(before.choice, **changes), given | notes | source.notes)
        whole = all((self.path / path).exists() for path in before.masks)
        return (
            None
            if whole and (now.choice, now.notes) == (before.choice, before.notes)
            else (source, now)
        )

    def _store(self, source: Source, record: Record, found: Masks) -> bool:
        earlier = self.records[source.name].masks if source.name in self.records else {}
        others = {
            p.casefold() for n, r in self.records.items() if n != source.name for p in r.masks
        }
        if taken := [path for path in found.files if path.casefold() in others]:
            self.refused.append(f"{source.path}: {taken[0]} is another's mask; rename one of them")
            return False
        if not self.overwrite and (own := self._foreign(source.name, {*found.files, *earlier})):
            self.kept.append(f"{self.path / min(own)}: it was changed or put there by someone else")
            return False
        for path in set(earlier) - set(found.files):
            (self.path / path).unlink(missing_ok=True)
        for path, content in found.files.items():
            write_atomically(self.path / path, content)
        masks = {path: hashlib.sha256(content).hexdigest() for path, content in found.files.items()}
        record = self.records[source.name] = replace(
            record, masks=masks, doubts=found.doubts, card=found.card
        )
        name = hashlib.sha256(source.name.encode(errors="replace")).hexdigest()[:20]
        write_atomically(self.path / RECORDS / f"{name}.json", json.dumps(asdict(record)).encode())
        return True

    def present(self) -> dict[str, Record]:
        return {
            name: record
            for name, record in sorted(self.records.items())
            if any((self.path / path).exists() for path in record.masks)
        }

    def write_sheet(self) -> Path:
        cards = []
        for name, record in sorted(self.present().items(), key=lambda own: not own[1].doubts):
            edited = ["Its mask has been edited since, and is not as shown."]
            warnings = [f"Doubtful: {doubt}." for doubt in record.doubts]
            cards.append(
                record.card
                | {"warnings": edited if self._foreign(name, record.masks) else warnings}
            )
        return sheet.write(self.path, "Outlines from photographs", _LEAD, cards)


def _run(todo: list[tuple[Source, Record]]) -> Iterator[Masks | str]:
    from joblib import Parallel, delayed

    alone = len(todo) < _APART_FROM or any(record.choice.refine == "sam" for _, record in todo)
    jobs = (delayed(masks_of)(source, record.choice, record.notes) for source, record in todo)
    yield from Parallel(1 if alone else -1, return_as="generator")(jobs)


def _hash(*paths: Path) -> str:
    digest = hashlib.sha256()
    for path in paths:
        with path.open("rb") as file:
            hashlib.file_digest(file, lambda: digest)
    return digest.hexdigest()
