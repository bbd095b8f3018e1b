"""Results kept between runs by joblib, under a hash of all that they depend on.

A key covers the inputs, the source of the models and of `stimuli`, the bundled shapes and the
versions of the numerical libraries, so an entry cannot be stale.
"""

import hashlib
import io
import pickle
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any, TypeVar

from amodal import stimuli
from amodal.common.files import cache_dir

Value = TypeVar("Value")

LIMIT_MB = 250  # some fifty studies of 600 stimuli; the entries used longest ago go first
_LIBRARIES = ("numba", "numpy", "scipy", "shapely")
_STIMULI = Path(stimuli.__file__).parent
_FILES = [
    *sorted(Path(__file__).parent.rglob("*.py")),
    *sorted(_STIMULI.rglob("*.py")),
    *sorted(_STIMULI.glob("data/*.csv*")),
]


def _stamps() -> list[int]:
    return [path.stat().st_mtime_ns for path in _FILES]


_STAMPS = _stamps()  # from before any model was imported


@cache
def model_version() -> str:
    """A code that changes with any edit to the models and any update of a numerical library."""
    parts = [path.read_bytes() for path in _FILES] + [version(n).encode() for n in _LIBRARIES]
    return hashlib.sha256(b"\0".join(parts)).hexdigest()[:16]


def key_of(*parts: Any) -> str:
    """The key of any mixture of numbers, text, arrays, lists and dictionaries."""
    content = io.BytesIO()
    pickler = pickle.Pickler(content, protocol=4)
    pickler.fast = (
        True  # without its memo, equal values give equal bytes, be they one object or two
    )
    pickler.dump([model_version(), parts])
    return hashlib.sha256(content.getbuffer()).hexdigest()


def remember(compute: Callable[[], Value], *inputs: Any) -> Value:
    """What `compute` returns, computed once for these inputs. An exception is not remembered."""
    if _stamps() == _STAMPS:  # after an edit under a running notebook, which code runs is unknown
        with suppress(OSError):  # a cache that cannot be written only costs time
            return pickle.loads(_memory(cache_dir())(key_of(*inputs), compute))
    return compute()


@cache
def _memory(folder: Path) -> Any:
    import joblib

    # Compressed entries carry a checksum, so joblib notices a damaged one and computes it again.
    memory = joblib.Memory(folder / "results", compress=1, verbose=0)
    memory.reduce_size(f"{LIMIT_MB}M")
    return memory.cache(_result, ignore=["compute"])


def _result(key: str, compute: Callable[[], Value]) -> bytes:
    """Pickled already, since joblib's own pickler is written in Python and slow on small arrays."""
    return pickle.dumps(compute(), protocol=4)
