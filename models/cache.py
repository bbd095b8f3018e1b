"""Results kept between runs, under a hash of all that they depend on.

A key covers the inputs, the source of this package and of `stimuli`, the bundled shapes and the
versions of the numerical libraries, so an entry cannot be stale. Entries are JSON with a checksum.
A damaged, busy or unwritable cache only costs time.
"""

import base64
import hashlib
import json
import sqlite3
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, suppress
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from amodal import stimuli
from amodal.common.files import cache_dir

Value = TypeVar("Value")

_LIBRARIES = ("numba", "numpy", "scipy", "shapely")
_STIMULI = Path(stimuli.__file__).parent
_FILES = [
    *sorted(Path(__file__).parent.rglob("*.py")),
    *sorted(_STIMULI.glob("*.py")),
    *sorted(_STIMULI.glob("data/*.csv*")),
]


def _stamps() -> list[int]:
    return [path.stat().st_mtime_ns for path in _FILES]


_STAMPS = _stamps()  # from before any model was imported


@cache
def model_version() -> str:
    """Changes with any edit to the models and with any update of a numerical library."""
    parts = [path.read_bytes() for path in _FILES] + [version(n).encode() for n in _LIBRARIES]
    return hashlib.sha256(b"\0".join(parts)).hexdigest()[:16]


def key_of(*parts: Any) -> str:
    """The key of any mixture of numbers, text, arrays, lists and dictionaries."""
    return hashlib.sha256(_encode([model_version(), parts])).hexdigest()


def fetch(keys: Sequence[str]) -> dict[str, Any]:
    """The intact entries among these."""
    found = {}
    with suppress(OSError, sqlite3.Error), _database() as database:
        for key in keys:
            query = "SELECT CAST(value AS BLOB) FROM results WHERE key = ?"
            for (blob,) in database.execute(query, (key,)):
                if blob and blob == _sealed(key, blob[32:]):
                    found[key] = json.loads(blob[32:], object_hook=_decode_array)
    return found


def store(entries: Mapping[str, Any]) -> None:
    rows = [(key, _sealed(key, _encode(value))) for key, value in entries.items()]
    with suppress(OSError, sqlite3.Error), _database() as database:
        database.executemany("INSERT OR REPLACE INTO results VALUES (?, ?)", rows)


def remember(compute: Callable[[], Value], *inputs: Any) -> Value:
    """What `compute` returns (arrays and JSON's types), computed once for these inputs."""
    key = key_of(*inputs)
    found = fetch([key])
    if key not in found:
        found[key] = compute()
        store(found)
    return found[key]


@contextmanager
def _database() -> Iterator[sqlite3.Connection]:
    if _stamps() != _STAMPS:  # edited under a running notebook: which code runs is unknown
        raise OSError("the source has changed since it was imported")
    path = cache_dir() / "results.sqlite"
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        with closing(sqlite3.connect(path, timeout=10)) as database, database:
            database.execute("PRAGMA synchronous = OFF")  # the checksums catch a torn write
            database.execute("CREATE TABLE IF NOT EXISTS results (key TEXT PRIMARY KEY, value)")
            yield database
    except (sqlite3.DatabaseError, UnicodeDecodeError) as error:
        if getattr(error, "sqlite_errorcode", None) != sqlite3.SQLITE_BUSY:
            path.unlink(missing_ok=True)
        raise OSError(f"{path} is damaged or busy") from error


def _sealed(key: str, payload: bytes) -> bytes:
    return hashlib.sha256(key.encode() + payload).digest() + payload


def _encode(value: Any) -> bytes:
    return json.dumps(value, default=_encode_array).encode()


def _encode_array(value: Any) -> Any:
    if isinstance(value, np.generic):
        return value.item()
    if not isinstance(value, np.ndarray) or value.dtype.kind not in "biufcU":
        raise TypeError(f"a {type(value).__name__} cannot be cached")
    return {"_array": [value.dtype.str, value.shape, base64.b64encode(value.tobytes()).decode()]}


def _decode_array(value: dict[str, Any]) -> Any:
    if "_array" not in value:
        return value
    dtype, shape, text = value["_array"]
    return np.frombuffer(base64.b64decode(text), dtype).reshape(shape).copy()
