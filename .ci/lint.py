"""Run ruff on all code, and mypy and import-linter on the source.

The last two cannot follow pyproject.toml's mapping of folders into the package, so they get a copy
that is laid out as it is installed. There, `amodal/models/x.py` is this folder's `models/x.py`.
"""

import shutil
import subprocess
import sys
import tomllib
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
SETTINGS, COPY = ROOT / "pyproject.toml", ROOT / "build" / "lint"


def copy_source() -> list[str]:
    """Returns the names of what was copied: the package, and the scripts beside it."""
    folders = tomllib.loads(SETTINGS.read_text("utf-8"))["tool"]["setuptools"]["package-dir"]
    shutil.rmtree(COPY, ignore_errors=True)
    for package, folder in folders.items():
        shutil.copytree(ROOT / folder, COPY.joinpath(*package.split(".")))
    scripts = [*ROOT.glob("*.py"), *ROOT.glob("docs/*.py"), Path(__file__)]
    return ["amodal", *(Path(shutil.copy(script, COPY)).name for script in scripts)]


def main() -> int:
    source = copy_source()
    checks: list[tuple[Any, ...]] = [
        (ROOT, "ruff", "check"),
        (ROOT, "ruff", "format", "--check"),
        (COPY, "mypy", f"--config-file={SETTINGS}", f"--cache-dir={ROOT / '.mypy_cache'}", *source),
        (COPY, "lint-imports", SETTINGS, "--no-cache"),
    ]
    tools = Path(sys.executable).parent
    codes = [subprocess.call([tools / tool, *args], cwd=folder) for folder, tool, *args in checks]
    return int(any(codes))


if __name__ == "__main__":
    sys.exit(main())
