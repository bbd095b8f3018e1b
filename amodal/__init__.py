"""Run shape-completion experiments and compare people with shape models.

`amodal.stimuli`, `amodal.conditions`, `amodal.experiment`, `amodal.models` and `amodal.analysis`
are the folders of those names at the top of the repository.
"""

import os
import sys
from contextlib import suppress
from pathlib import Path

__all__ = ["main"]

if sys.platform == "win32":
    # msvc-runtime puts the C++ library there, and a virtual environment would not look there.
    with suppress(FileNotFoundError):
        os.add_dll_directory(str(Path(sys.prefix, "Scripts")))


def main(arguments: list[str] | None = None) -> None:
    """Run one command, as `amodal` does in a terminal.

    Args:
        arguments: The words after `amodal`, like `["check", "--config", "pilot.yaml"]`.
            By default, those that this program was started with.

    Raises:
        SystemExit: Always, with 0 after success.
    """
    from amodal import cli

    cli.run(arguments)
