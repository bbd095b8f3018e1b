"""Compiling hot loops with numba, which keeps the machine code in the user's cache.

There is no fast-math: every operation is rounded as written, so results do not depend on the
processor's vector width.
"""

import os
import pickle
import shutil
import zlib
from collections.abc import Callable
from pathlib import Path
from threading import Lock
from typing import Any

import numba

from amodal.common.console import say
from amodal.common.files import cache_dir

_OPTIONS: dict[str, Any] = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}
_INNER: dict[str, Any] = _OPTIONS | {"no_cpython_wrapper": True}
# numba notices an edit to a kernel's own file, but not to the files here, so they name its folder.
_EDITION = zlib.crc32(b"".join(map(Path.read_bytes, sorted(Path(__file__).parent.glob("*.py")))))
_ONE_AT_A_TIME = Lock()  # numba's cache folder is a setting of the whole process

helper: Any = numba.njit(**_INNER)  # for functions that only compiled code calls
inlined: Any = numba.njit(forceinline=True, **_INNER)


def kernel(signature: str) -> Callable[[Callable[..., Any]], Any]:
    """Compile a function now, or load it. It may call helpers of its own file and of `lanes`."""

    def build(function: Callable[..., Any]) -> Any:
        folder = Path(os.environ.get("NUMBA_CACHE_DIR") or cache_dir(), f"compiled-{_EDITION:x}")
        if not any(folder.rglob(f"*.{function.__name__}-*")):
            say(f"Compiling {function.__name__}, this once.", stderr=True)
        settings: Any = numba.config
        with _ONE_AT_A_TIME:
            before, settings.CACHE_DIR = settings.CACHE_DIR, str(folder)
            try:
                return numba.njit(signature, cache=True, **_OPTIONS)(function)
            except (OSError, EOFError, pickle.UnpicklingError):  # a full disk, or a power cut
                shutil.rmtree(folder, ignore_errors=True)
                return numba.njit(signature, **_OPTIONS)(function)
            finally:
                settings.CACHE_DIR = before

    return build
