"""The models by name, their settings, and `complete`. A model's code is imported on first use."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from difflib import get_close_matches
from functools import cached_property
from importlib import import_module
from numbers import Integral
from pathlib import Path
from typing import Any

from numpy.typing import ArrayLike

from amodal.common.errors import InputError
from amodal.models import plugin
from amodal.models.interface import Completion
from amodal.stimuli.gaps import MIN_VISIBLE
from amodal.stimuli.geometry import MIDDLE, Points, ProbeLine, checked_points

MAX_DOTS = 5000


@dataclass(frozen=True, eq=False)
class Model:
    """A model with its settings.

    `source` names a module of this package, or is an object with a `complete` of its own. The
    latter is never cached, as it may read anything, and never runs in two threads at once.
    `limits` has each setting's range, in whole numbers if it takes only those, or None for one
    that is not a number. Defaults stand in the signature of the model's `complete`.
    """

    name: str
    source: Any
    limits: Mapping[str, tuple[float, float] | None] = field(default_factory=dict)
    trained: bool = False
    learns: str = ""  # the setting that training finds, if one does; giving it skips the training
    settings: Mapping[str, Any] = field(default_factory=dict)
    tried: Mapping[str, Sequence[float]] = field(default_factory=dict)  # when fitting to people
    observer: bool = False  # it stands in for a person, so it gets the dots as they are shown

    @property
    def built_in(self) -> bool:
        return isinstance(self.source, str)

    @cached_property
    def code(self) -> Any:
        return import_module(f"amodal.models.{self.source}") if self.built_in else self.source

    def checked(self, settings: Mapping[str, Any]) -> dict[str, Any]:
        """The model's settings with these changes. None stands for a setting's default."""
        changed = dict(self.settings)
        for key, value in settings.items():
            if key not in self.limits:
                known = ", ".join(self.limits) or "none"
                raise InputError(f"{self.name} has no setting {key!r}. Its settings: {known}.")
            limits = self.limits[key]
            if value is None:
                changed.pop(key, None)
            else:
                changed[key] = _number(f"{self.name}.{key}", value, *limits) if limits else value
        return changed

    def complete(
        self, visible: Points, n_hidden: int, keywords: Mapping[str, Any], at: float = MIDDLE
    ) -> Completion:
        line = ProbeLine.of(visible, at)
        if self.built_in or self.observer:  # ours each work in a frame of the visible dots
            guess = self.code.complete(visible.copy(), n_hidden, **keywords)
            return Completion.of(guess, visible, line)
        # Where a study is centred on the whole shape, the dots' place gives the hidden ones away.
        centre = visible.mean(axis=0)
        guess = self.code.complete(visible - centre, n_hidden, **keywords)
        return Completion.of(replace(guess, between=guess.between + centre), visible, line)


_COUNT = {"count": (0, 1024)}
_COUNTS = {"count": range(65)}
_LAMBDAS = {"lam": [2 ** (step / 4) for step in range(-8, 57)]}  # 0.25 to 16,384
# A higher threshold would leave so few reflections that symmetry became elastica.
_MIRRORS = {"min_evidence": range(0, 75, 5), "lam": [2**step for step in range(11)]}
_SYMMETRY = {"min_evidence": (0.0, 1e3), "lam": (0.01, 1e6)}
THESIS = ("linear", "elastica", "shapelet", "formlet")
REFERENCE = "constant"  # shown wherever accuracy is compared
MODELS = {
    model.name: model
    for model in (
        Model("linear", "local.linear"),
        Model(
            "elastica",
            "local.elastica",
            {"lam": (0.01, 1e6), "segments": (8, 4096)},
            True,
            "lam",
            tried=_LAMBDAS,
        ),
        Model("shapelet", "pursuit.shapelet", _COUNT, tried=_COUNTS),
        Model("formlet", "pursuit.formlet", _COUNT, tried=_COUNTS),
        Model("euler", "local.euler"),
        Model("symmetry", "symmetric.symmetry", _SYMMETRY, True, "lam", tried=_MIRRORS),
        Model("parts", "symmetric.parts"),
        Model("exemplar", "learning.exemplar", {"shapes": None}, True),
        Model("learned", "learning.learned", {"upright": (0, 1)}, True),
        Model("learned-local", "learning.learned_local", {"end_dots": (3, 100)}, True),
        Model(REFERENCE, "local.constant", {"share": (-1.0, 1.0)}, True, "share"),
    )
}


def complete(name: str | Model, visible: ArrayLike, n_hidden: int, **settings: Any) -> Completion:
    """Run one model on one contour with a gap, and return its `Completion`.

    Args:
        name: A model's name, a `.py` file, a function, or a result of `configure`.
        visible: At least 4 dots, as rows of (x, y), counter-clockwise. The gap leads from the
            last one to the first.
        n_hidden: How many dots are missing.
        **settings: The model's settings, like `count=32`.
    """
    model = _find(name)
    dots = checked_points(visible, MIN_VISIBLE)
    if not isinstance(n_hidden, Integral) or int(n_hidden) < 1:
        raise InputError(f"n_hidden must be a whole number of at least 1, not {n_hidden!r}.")
    if len(dots) + int(n_hidden) > MAX_DOTS:
        raise InputError(f"A contour may have at most {MAX_DOTS} dots, hidden ones included.")
    return model.complete(dots, int(n_hidden), model.checked(settings))


def configure(name: str | Model, **settings: Any) -> Model:
    """A model with other settings, as in `configure("formlet", count=32)`.

    Args:
        name: A model, as for `complete`.
        **settings: The settings to change. None restores a default.
    """
    model = _find(name)
    changed = model.checked(settings)
    trained = model.learns not in changed if model.learns else model.trained
    return replace(model, settings=changed, trained=trained)


def resolve(
    models: str | Iterable[str | Model] = THESIS, settings: Iterable[str] = ()
) -> list[Model]:
    """Turn the names of models into a list of models, as `--models` and `--set` do.

    Args:
        models: Names with commas between them, "all", "thesis", or a list of names, `.py` files,
            functions and results of `configure`.
        settings: Models' settings, like `["formlet.count=32"]`.
    """
    chosen: dict[str, Model] = {}
    for item in models.split(",") if isinstance(models, str) else models:
        word = item.strip().lower() if isinstance(item, str) else None
        if word == "":
            continue
        names: Any = {"all": MODELS, "thesis": THESIS}.get(word or "", [item])
        for model in map(_find, names):
            if chosen.setdefault(model.name, model) is not model:
                raise InputError(f"Two different models are called {model.name}. Keep one.")
    if not chosen:
        raise InputError(f"No model is named. Choose from {', '.join(MODELS)}, or all.")
    for text in settings:
        target, equals, value = text.partition("=")
        name, _, key = target.strip().rpartition(".")
        if not (name and equals):
            raise InputError(f"Cannot read the setting {text!r}. Write it like formlet.count=32.")
        if name not in chosen:
            raise InputError(f"{text}: {name} is not among the models ({', '.join(chosen)}).")
        chosen[name] = configure(chosen[name], **{key: value.strip()})
    return list(chosen.values())


def _find(name: Any) -> Model:
    if isinstance(name, Model):
        return name
    if callable(name):
        return _users(plugin.Plugin(getattr(name, "__name__", "own"), name))
    word = str(name).strip().lower()
    if word.endswith(".py"):
        return _users(plugin.load(Path(str(name).strip()).expanduser()))
    if word not in MODELS:
        hint = "".join(f" Did you mean {near}?" for near in get_close_matches(word, MODELS, 1))
        raise InputError(f"There is no model {name!r}.{hint} The models: {', '.join(MODELS)}.")
    return MODELS[word]


def _users(own: plugin.Plugin) -> Model:
    if own.name.lower() in (*MODELS, "human", "none"):
        raise InputError(f"{own.file or own.name}: the name {own.name} is taken. Rename it.")
    return Model(own.name, own, own.limits, tried=own.tried)


def _number(label: str, value: Any, low: float, high: float) -> float:
    whole = isinstance(low, int)
    try:
        number = float(value)
    except (TypeError, ValueError):
        number = float("nan")
    if not low <= number <= high or (whole and not number.is_integer()):
        kind = "a whole number" if whole else "a number"
        raise InputError(f"{label} must be {kind} from {low:g} to {high:g}, not {value!r}.")
    return int(number) if whole else number
