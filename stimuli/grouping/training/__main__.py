"""python -m amodal.stimuli.grouping.training PACKAGES: remake all the weights in place."""

from pathlib import Path

import typer

from amodal.stimuli.grouping.learned import WEIGHTS
from amodal.stimuli.grouping.training import measures
from amodal.stimuli.grouping.training.material import Material


def main(packages: Path, steps: int = 20_000, scenes: int = 400) -> None:
    """PACKAGES has the Debian packages of material.py, each unpacked in a folder of its name.

    With --steps 0, the network stays as it is.
    """
    material = Material.of(packages)
    if steps:
        from amodal.stimuli.grouping.training import network

        network.train(material, steps, WEIGHTS / "cues.onnx")
    measures.train(material, scenes)


if __name__ == "__main__":
    typer.run(main)
