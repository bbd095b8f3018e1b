"""Compiling hot loops with numba, and keeping the machine code in the user's cache.

There is no fast-math: every operation is rounded as written, so results do not depend on the
processor's vector width.
"""

import hashlib
import inspect
import os
import shutil
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import numba
from filelock import FileLock

from amodal.common.console import say
from amodal.common.files import cache_dir

_OPTIONS: dict[str, Any] = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}
_SHARED_SOURCES = (Path(__file__), Path(__file__).with_name("lanes.py"))
_INNER: dict[str, Any] = _OPTIONS | {"no_cpython_wrapper": True}

helper: Any = numba.njit(**_INNER)  # for functions that only compiled code calls
inlined: Any = numba.njit(forceinline=True, **_INNER)


def kernel(signature: str) -> Callable[[Callable[..., Any]], Any]:
    """Compile a function now, or load it. It may call helpers of its own file and of `lanes`."""

    def build(function: Callable[..., Any]) -> Any:
        with suppress(OSError):  # the cache cannot be written
            return _cached(function, signature)
        return numba.njit(signature, **_OPTIONS)(function)

    return build


def _cached(function: Callable[..., Any], signature: str) -> Any:
    """Numba notices neither an edit to another file nor damaged machine code, so this does."""
    version = _checksum([Path(inspect.getfile(function)), *_SHARED_SOURCES])[:16]
    root = Path(os.environ.get("NUMBA_CACHE_DIR") or cache_dir()) / "compiled"
    folder = root / f"{function.__name__}-{version}"
    seal = folder / "checksum"
    root.mkdir(parents=True, exist_ok=True)
    with FileLock(root / f"{folder.name}.lock"):
        if not seal.is_file() or seal.read_bytes() != _seal(folder):
            say(f"Compiling {function.__module__}.{function.__name__}, this once.", stderr=True)
            shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(exist_ok=True)
        settings: Any = numba.config
        before, settings.CACHE_DIR = settings.CACHE_DIR, str(folder)
        try:
            compiled = numba.njit(signature, cache=True, **_OPTIONS)(function)
        finally:
            settings.CACHE_DIR = before
        seal.write_bytes(_seal(folder))
    return compiled


def _seal(folder: Path) -> bytes:
    return _checksum(sorted(folder.rglob("*.nb?"))).encode()


def _checksum(paths: list[Path]) -> str:
    return hashlib.sha256(b"".join(path.read_bytes() for path in paths)).hexdigest()
