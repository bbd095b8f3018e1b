"""The matching task's observers, their settings, and the jobs that each needs for some trials."""

import zlib
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import partial

import numpy as np

from amodal.common.errors import InputError, missing_extra
from amodal.models.matching import network
from amodal.stimuli.objects.meshes import Mesh

SYNTHESIS = ("synthesis", "synthesis-pixels")
OBSERVERS = (*SYNTHESIS, "bottom-up", "fine-tuned")
SETTINGS = {  # the default, the least and the most
    "synthesis.iterations": (50, 1, 1000),
    "synthesis.runs": (2, 1, 100),
    "synthesis.shapes": (4, 1, 20),
    "synthesis.library": (600, 20, 5000),
    "fine-tuned.objects": (300, 10, 1000),
}

Job = Callable[[], list[float]]


@dataclass(frozen=True)
class Observer:
    name: str
    settings: dict[str, int] = field(default_factory=dict)

    @property
    def searches(self) -> bool:
        return self.name in SYNTHESIS

    def jobs(
        self,
        pictures: np.ndarray,
        meshes: Sequence[tuple[Mesh, Mesh]],
        occluded: bool,
        limit_deg: float,
    ) -> list[Job]:
        """Their results, end to end, are the evidence for the first test object.

        Its order is [trial, run, iteration]. Pictures are [trial, target and tests, row, column].
        Only those who search get the test objects' meshes, and nobody gets a pose.
        """
        from amodal.models.matching import encoders, library, recognition, synthesis

        own = self.settings
        encode = encoders.pixels if self.name == "synthesis-pixels" else encoders.features
        if encode is encoders.features:
            network.weights_file()  # so that it is fetched once, and a fault is met here
        if self.name == "bottom-up":
            return [partial(recognition.bottom_up, pictures, encode)]
        if self.name == "fine-tuned":
            return [
                partial(
                    recognition.fine_tuned, pictures, occluded, limit_deg, encode, own["objects"]
                )
            ]
        nearest = library.nearest(meshes, own["library"], own["shapes"])
        return [
            partial(
                synthesis.run,
                seen[0],
                shapes,
                occluded,
                limit_deg,
                encode,
                own["iterations"],
                (zlib.crc32(seen[0].tobytes()), run),  # whatever the trial's name and place
            )
            for seen, shapes in zip(pictures, nearest, strict=True)
            for run in range(own["runs"])
        ]


def resolve(models: str | None = None, settings: Iterable[str] = ()) -> list[Observer]:
    """As `--models` and `--set` name them. By default, all that this installation can run."""
    able = OBSERVERS if network.installed() else ("synthesis-pixels",)
    words = [word.strip().lower() for word in (models or "").split(",") if word.strip()]
    names = {(): able, ("all",): OBSERVERS, ("none",): ()}.get(tuple(words), words)
    for name in names:
        if name not in OBSERVERS:
            raise InputError(f"{name} is no observer. Name {', '.join(OBSERVERS)}, all or none.")
        if name not in able:
            raise missing_extra(f"The observer {name}", "vision")
    values = {key: limits[0] for key, limits in SETTINGS.items()} | dict(map(_setting, settings))
    return [
        Observer(
            name,
            {
                key.partition(".")[2]: value
                for key, value in values.items()
                if name.startswith(key.partition(".")[0])
            },
        )
        for name in dict.fromkeys(names)
    ]


def _setting(text: str) -> tuple[str, int]:
    key, _, value = (part.strip().lower() for part in text.partition("="))
    if key not in SETTINGS:
        raise InputError(f"--set {text}: write KEY=VALUE with one of {', '.join(SETTINGS)}.")
    _, least, most = SETTINGS[key]
    if not (value.isdecimal() and len(value) < 9 and least <= int(value) <= most):
        raise InputError(f"--set {text}: give a whole number from {least} to {most}.")
    return key, int(value)
