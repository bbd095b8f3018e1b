"""Running the observers on a study's stored stimuli: cached, resumable and in parallel."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from importlib.metadata import version

import numpy as np
from PIL import Image

from amodal.analysis.running import running
from amodal.common.console import say
from amodal.common.files import cache_dir
from amodal.experiment.matching.archive import TARGETS, TESTS, Archive
from amodal.models.cache import key_of, remember
from amodal.models.matching.registry import Observer


@dataclass(frozen=True, eq=False)
class Answers:
    """One observer's, on the bare or the covered targets."""

    observer: Observer
    occluded: int
    stimuli: Sequence[str]
    evidence: np.ndarray  # for the match, [stimulus, run, iteration]

    @cached_property
    def correct(self) -> np.ndarray:
        """As `evidence`. A tie is half right."""
        return np.asarray((np.sign(self.evidence) + 1) / 2)

    @cached_property
    def settled(self) -> np.ndarray:
        """[stimulus, run]: the iteration, from 1, from which on the answer stays as it is."""
        differs = self.correct != self.correct[..., -1:]
        return np.asarray((differs * np.arange(1, differs.shape[-1] + 1)).max(axis=-1) + 1)


@dataclass(frozen=True, eq=False)
class Bench:
    """The stimuli as observers get them."""

    archive: Archive
    stimuli: Sequence[str]
    limit_deg: float
    workers: int | None = None
    cluster: str | None = None

    @cached_property
    def _code(self) -> str:
        return hashlib.sha256(self.archive.content).hexdigest()

    def answers(self, observer: Observer, occluded: int) -> Answers:
        inputs = (self._code, self.stimuli, self.limit_deg, vars(observer), occluded)
        key = key_of(*inputs, version("scikit-learn"))
        found = remember(lambda: self._run(observer, occluded, key), key)
        shape = (len(self.stimuli), observer.settings.get("runs", 1), -1)
        return Answers(observer, occluded, self.stimuli, found.reshape(shape))

    def _run(self, observer: Observer, occluded: int, key: str) -> np.ndarray:
        _warn_once()

        from amodal.models.matching.encoders import SIZE_PX

        def small(stimulus: str, part: str) -> np.ndarray:
            picture = Image.fromarray(self.archive.picture(stimulus, part))
            return np.asarray(picture.resize((SIZE_PX, SIZE_PX), Image.Resampling.BOX))

        parts = (TARGETS[occluded], *TESTS)
        pictures = np.array([[small(name, part) for part in parts] for name in self.stimuli])
        meshes = [
            (self.archive.mesh(name, TESTS[0]), self.archive.mesh(name, TESTS[1]))
            for name in (self.stimuli if observer.searches else ())
        ]
        with running(cache_dir() / "unfinished" / key[:16], self.workers, self.cluster) as runner:
            jobs = observer.jobs(pictures, meshes, bool(occluded), self.limit_deg)
            title = f"{observer.name}, {TARGETS[occluded]}"
            return np.concatenate(runner.run(title, list(enumerate(jobs))))


@cache
def _warn_once() -> None:
    say("The observers take minutes, this once. `analyze --models none` does without.", stderr=True)
