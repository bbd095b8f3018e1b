"""Run shape-completion experiments and compare people with shape models.

`amodal.stimuli`, `amodal.conditions`, `amodal.experiment`, `amodal.models` and `amodal.analysis`
are the folders of those names at the top of the repository.
"""

__all__ = ["main"]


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
