"""Replacing an earlier run's output in a folder that may also hold the user's own files."""

import hashlib
import json
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from amodal.common.errors import InputError
from amodal.common.files import write_atomically


@contextmanager
def replacing(out: Path, kind: str = "report") -> Iterator[Path]:
    """An empty folder to write in. On success its files take the place of the last run's in `out`.

    Only files that amodal wrote, and nobody has changed since, are ever replaced or removed. A
    manifest for each kind of output has their names and checksums.
    """
    if out.exists() and not out.is_dir():
        raise InputError(f"{out} is a file. Give --out a folder.")
    manifest = out / f".amodal-{kind}.json"
    _check(out, _read(manifest), [])  # before the long work as well as after it
    with tempfile.TemporaryDirectory() as folder:
        yield Path(folder)
        _publish(Path(folder), manifest)


def _publish(stage: Path, manifest: Path) -> None:
    files = sorted(path for path in stage.rglob("*") if path.is_file())
    new = {path.relative_to(stage).as_posix(): [_checksum(path)] for path in files}
    out, old = manifest.parent, _read(manifest)
    _check(out, old, list(new))
    # Both runs' files are on record until the end, so an interrupted run can be repeated.
    both = {name: old.get(name, []) + new.get(name, []) for name in old | new}
    write_atomically(manifest, json.dumps(both).encode())
    for name in old:
        (out / name).unlink(missing_ok=True)
        with suppress(OSError):  # a folder that still holds something stays
            for folder in Path(name).parents[:-1]:
                (out / folder).rmdir()
    for name in new:
        (out / name).parent.mkdir(parents=True, exist_ok=True)
        (out / name).write_bytes((stage / name).read_bytes())
    write_atomically(manifest, json.dumps(new, indent=0).encode())


def _check(out: Path, old: dict[str, list[str]], new: list[str]) -> None:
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


def _read(manifest: Path) -> dict[str, list[str]]:
    try:
        listed = dict(json.loads(manifest.read_bytes()))
    except (FileNotFoundError, ValueError, TypeError):  # then nothing there counts as ours
        return {}
    root = manifest.parent.resolve()
    return {name: sums for name, sums in listed.items() if root in (root / name).resolve().parents}


def _checksum(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest() if path.is_file() else ""
