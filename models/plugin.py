"""A researcher's own model: one function `complete(visible, n_hidden)` in one file."""

import inspect
import math
import runpy
import traceback
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field, replace
from functools import cached_property
from numbers import Real
from pathlib import Path
from typing import Any

import numpy as np

from amodal.common.errors import InputError
from amodal.models.interface import Guess, ModelFailure
from amodal.models.neighbours import Neighbours
from amodal.stimuli.geometry import Points, ProbeLine, checked_points

_FORM = "def complete(visible, n_hidden)"
_STEPS = (33, 9, 5)  # values to try of each of one, two or three settings; each costs a whole run
_WIDE = 100  # the ratio of a range's ends


@dataclass(frozen=True)
class Plugin:
    """The function may return the points across the gap, a `Guess`, or just the offset."""

    name: str
    function: Callable[..., Any]
    file: str = ""
    neighbours: AbstractContextManager[None] = field(default_factory=nullcontext)

    def __post_init__(self) -> None:
        try:
            inspect.signature(self.function).bind(None, None)
        except TypeError as error:
            raise InputError(
                f"{self.file or self.name}: the function cannot be called with the visible dots and"
                f" the number of hidden ones ({error}). Write `{_FORM}`, and give others defaults."
            ) from None

    @property
    def limits(self) -> dict[str, tuple[float, float] | None]:
        """Further parameters are settings, of their default's kind: whole, real, or as given."""
        ranges = {int: (-(10**9), 10**9), float: (-math.inf, math.inf), bool: (0, 1)}
        more = list(inspect.signature(self.function).parameters.values())[2:]
        return {p.name: ranges.get(type(p.default)) for p in more if p.default is not p.empty}

    @cached_property
    def tried(self) -> dict[str, list[float]]:
        """Even steps over each of the function's `ranges`; even ratios over a wide positive one."""
        ranges, where = getattr(self.function, "ranges", {}), self.file or self.name
        mend = 'Write it like complete.ranges = {"bulge": (0, 1)}'
        if not isinstance(ranges, dict) or len(ranges) > len(_STEPS):
            raise InputError(f"{where}: ranges takes up to {len(_STEPS)} settings. {mend}.")
        tried = {}
        for name, ends in ranges.items():
            if not (limits := self.limits.get(name)):
                raise InputError(
                    f"{where}: ranges names {name}, which is not a parameter of the function with "
                    "a number as its default. Add it, or remove its range."
                )
            try:
                low, high = map(float, ends)
            except (TypeError, ValueError):
                low = high = math.nan
            if not 0 < high - low < math.inf:
                raise InputError(f"{where}: the range of {name} is not (low, high). {mend}.")
            space: Any = np.geomspace if 0 < _WIDE * low <= high else np.linspace
            values = space(low, high, _STEPS[len(ranges) - 1])
            whole = isinstance(limits[0], int)
            tried[name] = np.unique(values.round().astype(int) if whole else values).tolist()
            if len(tried[name]) < 2:
                raise InputError(
                    f"{where}: {name} takes whole numbers, and its range holds only one. "
                    "For a real number, write its default like 1.0."
                )
        return tried

    def complete(self, visible: Points, n_hidden: int, **settings: Any) -> Guess:
        try:
            with self.neighbours:
                answer = self.function(visible.copy(), n_hidden, **settings)
        except (Exception, SystemExit) as error:
            raise ModelFailure(_located(error, self.file)) from error
        if isinstance(answer, Real) and not isinstance(answer, bool):
            answer = ProbeLine.of(visible).at([float(answer)])
        guess = answer if isinstance(answer, Guess) else Guess(answer)
        if guess.interval is not None:
            low, high = map(float, guess.interval)
            if not low <= high:
                raise ModelFailure("its interval must be (low, high), with the lower offset first")
            guess = replace(guess, interval=(low, high))
        return replace(guess, between=_between(guess.between, visible))


def load(path: Path) -> Plugin:
    """Run the file, which may import its neighbours, and take its function."""
    if not path.is_file():
        raise InputError(f"{path}: there is no such model file. Check its name and folder.")
    file = str(path.resolve())
    try:
        with (neighbours := Neighbours(path.resolve().parent)):
            names = runpy.run_path(file, run_name="amodal_user_model")
    except (Exception, SystemExit) as error:
        raise InputError(f"{path} cannot be run: {_located(error, file)}. Mend it.") from error
    if not callable(names.get("complete")):
        raise InputError(f"{path}: there is no function called complete. Add `{_FORM}`.")
    return Plugin(path.stem, names["complete"], file, neighbours)


def _between(answer: Any, visible: Points) -> Points:
    """The points that lead across the gap, without its ends."""
    try:
        points = checked_points(answer, 1)
    except (TypeError, ValueError) as error:
        got = "it returned nothing" if answer is None else error
        raise ModelFailure(f"it must return an offset or the gap's points: {got}") from None
    a, b, middle = (np.hypot(*(points - visible[i]).T) for i in (-1, 0, len(visible) // 2))
    tiny = 1e-9 * ProbeLine.of(visible).chord
    if len(points) >= len(visible) and middle.min() <= tiny:
        raise ModelFailure("it must return only the points across the gap, not the visible dots")
    if 2 * b[0] < a[0] and 2 * a[-1] < b[-1]:
        raise ModelFailure("its points must lead from visible[-1] to visible[0]; reverse them")
    return points[(a > tiny) & (b > tiny)]


def _located(error: BaseException, file: str) -> str:
    lines = [f.lineno for f in traceback.extract_tb(error.__traceback__) if f.filename == file]
    place = f" ({Path(file).name}, line {lines[-1]})" if lines else ""
    return f"{type(error).__name__}: {error}{place}"
