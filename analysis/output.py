"""Replacing an earlier run's output in a folder that may also hold the user's own files."""

import hashlib
import json
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock

from amodal.common.errors import InputError
from amodal.common.files import cache_dir, sync_folder, write_atomically

Listing = dict[str, list[str]]  # each file's checksums
_FRONT = ("report.html", "dataset_description.json")  # the first to go, and the last to come


@contextmanager
def replacing(out: Path, kind: str = "report") -> Iterator[Path]:
    """An empty folder to write in. On success its files take the place of the last run's in `out`.

    They do so all together, or not at all. Only files that amodal wrote, and nobody has changed
    since, are ever replaced or removed. A manifest for each kind of output has their checksums.
    """
    if out.exists() and not out.is_dir():
        raise InputError(f"{out} is a file. Give --out a folder.")
    swap = _Swap(out, kind)
    with swap.alone():
        _check(out, _read(swap.manifest), [])  # before the long work as well as after it
    with tempfile.TemporaryDirectory() as folder:
        yield Path(folder)
        with swap.alone():
            swap.publish(Path(folder))


class _Swap:
    """New files are written in full beside the old ones, and then only renames follow.

    The last is the manifest's. Until then all can be undone: by this run, or after a kill the next.
    """

    def __init__(self, out: Path, kind: str) -> None:
        self.out, self.kind, self.manifest = out, kind, out / f".amodal-{kind}.json"
        self.work = out / f".amodal-{kind}.swap"
        self.old, self.new, self.pending = (self.work / n for n in ("old", "new", "manifest.json"))

    @contextmanager
    def alone(self) -> Iterator[None]:
        code = hashlib.sha256(bytes(self.out.resolve())).hexdigest()[:16]
        (cache_dir() / "locks").mkdir(parents=True, exist_ok=True)
        try:
            with FileLock(cache_dir() / "locks" / f"{code}.lock"):
                self._settle()
                try:
                    yield
                finally:
                    self._settle()
        except OSError as error:
            path = Path(error.filename or self.out)
            for hidden in (self.old, self.new):
                path = self.out / path.relative_to(hidden) if hidden in path.parents else path
            state = "is put back by the next run" if self.pending.exists() else "is as it was"
            raise InputError(
                f"{path}: {error.strerror}. Any earlier {self.kind} in {self.out} {state}. Close "
                "the program that has the file open, free some disk space or choose another --out."
            ) from None

    def publish(self, stage: Path) -> None:
        files = sorted(path for path in stage.rglob("*") if path.is_file())
        new = {path.relative_to(stage).as_posix(): [_checksum(path)] for path in files}
        old = _read(self.manifest)
        _check(self.out, old, list(new))
        for name in new:
            write_atomically(self.new / name, (stage / name).read_bytes())
        write_atomically(self.pending, json.dumps(new, indent=0).encode())
        for name in sorted(old, key=lambda name: name not in _FRONT):
            if (self.out / name).exists():
                _move(name, self.out, self.old)
        for name in sorted(new, key=lambda name: name in _FRONT):
            _move(name, self.new, self.out)
        self.pending.replace(self.manifest)
        with suppress(OSError):  # the report is in place, and must not be said to have failed
            sync_folder(self.out)

    def _settle(self) -> None:
        """Undo a swap that did not reach its end, and clear up."""
        if self.pending.exists():
            new = _read(self.pending)
            for name in sorted(new, key=lambda name: name not in _FRONT):
                if not (self.new / name).exists() and _checksum(self.out / name) in new[name]:
                    _move(name, self.out, self.new)
                _prune(name, self.out)
            old = [p.relative_to(self.old).as_posix() for p in self.old.rglob("*") if p.is_file()]
            for name in sorted(old, key=lambda name: name in _FRONT):
                if not (self.out / name).exists():
                    _move(name, self.old, self.out)
            self.pending.unlink()
        shutil.rmtree(self.work, ignore_errors=True)


def _move(name: str, source: Path, target: Path) -> None:
    (target / name).parent.mkdir(parents=True, exist_ok=True)
    (source / name).replace(target / name)
    _prune(name, source)


def _prune(name: str, root: Path) -> None:
    with suppress(OSError):  # a folder that still holds something stays
        for folder in Path(name).parents[:-1]:
            (root / folder).rmdir()


def _check(out: Path, old: Listing, new: list[str]) -> None:
    theirs = [
        name
        for name in dict.fromkeys([*old, *new])
        if (out / name).exists() and _checksum(out / name) not in old.get(name, [])
    ]
    if theirs:
        names = ", ".join(theirs[:5]) + (f" and {len(theirs) - 5} more" if theirs[5:] else "")
        raise InputError(
            f"{out} holds files that would be replaced, but that amodal did not write or that were "
            f"changed since: {names}. Rename or remove them, or choose another --out."
        )


def _read(manifest: Path) -> Listing:
    try:
        listed = dict(json.loads(manifest.read_bytes()))
    except (FileNotFoundError, ValueError, TypeError):  # then nothing there counts as ours
        return {}
    root = manifest.parent.resolve()
    return {name: sums for name, sums in listed.items() if root in (root / name).resolve().parents}


def _checksum(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest() if path.is_file() else ""
