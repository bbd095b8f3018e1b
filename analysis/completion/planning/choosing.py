"""`amodal design`: the shapes and gaps on which models differ most.

The report frees each model's settings and gain, within each condition. So two models are apart by
what is left of one's centred predictions once the other, at its best setting and gain, is taken
out. Stimuli are added one by one, each to raise every model's lead over its closest rival.
"""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path

import numpy as np
import pandas as pd

from amodal.analysis.completion import levels
from amodal.analysis.completion.planning.selection import greedy, separations
from amodal.analysis.completion.settings import describe
from amodal.common.console import progress
from amodal.common.errors import InputError
from amodal.conditions.completion.condition import USUAL, Condition
from amodal.conditions.completion.config import CompletionConfig
from amodal.conditions.completion.dealer import Dealer
from amodal.conditions.completion.design import RANGE_FACTOR
from amodal.conditions.completion.posing import posed
from amodal.conditions.schema import StudyConfig
from amodal.conditions.seeds import seeded
from amodal.models.interface import Case
from amodal.models.registry import Model
from amodal.models.study import predict
from amodal.models.sweeps import sweep
from amodal.stimuli.gaps import Stimulus
from amodal.stimuli.geometry import Points, spacing
from amodal.stimuli.sets import BUNDLED

CANDIDATES = 1500  # a condition
SHAPES = 150  # that they are cut from, unless the study needs more
SHORTLIST = 3  # times the number wanted
# Places among the settings that the report tries. The first two are plausible ones for an observer.
OTHER_SETTINGS = (0.35, 0.65, 0, 0.04, 0.1, 0.2, 0.5)
JITTER = 0.01  # of the dots' spacing: no eye sees it, but it sends a search down another path
REPLICATES = 2
STEADY = 0.08  # shape units: the most that such jitter may move a prediction
JUMP = 0.15  # and the most that the next setting may
INSIDE = 0.75  # of the probe's range: room for an observer's noise
MARK = "chosen_for"


@dataclass(frozen=True, eq=False)
class Pick:
    condition: Condition
    first_hidden: int
    case: Case
    range_deg: float = 0


@dataclass(frozen=True, eq=False)
class Chosen:
    picks: list[Pick]  # within a condition, the most useful first
    gains: pd.DataFrame  # each pair's squared separation a trial, for random and for chosen stimuli
    models: list[str]

    def table(self, folder: Path) -> pd.DataFrame:
        """As conditions, for a file in this folder."""
        rows, usual = [], Condition.model_fields
        for pick in self.picks:
            c = pick.condition
            row = {
                "shapes": c.shapes if c.shapes in BUNDLED else _from(folder, c.shapes),
                "shape_class": c.label,
                "gap_percent": c.percent,
                "shape": pick.case.shape,
                "first_hidden": pick.first_hidden,
                "range_deg": pick.range_deg,
            }
            for key in (*USUAL, "repeats", "start_deg"):
                if (own := getattr(c, key)) != usual[key].default:
                    words = (
                        ("unlimited" if v is None else levels.text(v) for v in own)
                        if key in USUAL
                        else [levels.text(own)]
                    )
                    row[key] = " | ".join(words)
            rows.append(row | {MARK: ", ".join(self.models)})
        table = pd.DataFrame(rows)
        return (
            table
            if any(pick.condition.shape_class for pick in self.picks)
            else table.drop(columns="shape_class")
        )


def _from(folder: Path, file: str) -> str:
    try:
        return Path(os.path.relpath(file, folder.resolve())).as_posix()
    except ValueError:  # on another drive
        return file


def check_target(out: Path) -> None:
    """Only an earlier table of chosen stimuli is ever replaced."""
    if out.suffix.lower() != ".csv":
        raise InputError(f"--out {out}: give a file that ends in .csv, such as conditions.csv.")
    if out.exists() and (out.is_dir() or MARK.encode() not in out.read_bytes()[:1000]):
        raise InputError(
            f"{out} exists, and `amodal design` did not write it. Choose another --out, or "
            "remove it."
        )


def choose(config: StudyConfig, models: list[Model], trials: int | None = None) -> Chosen:
    if not isinstance(config, CompletionConfig) or not all(c.drawn for c in config.conditions):
        raise InputError(
            "`amodal design` needs a completion config whose conditions have `trials` and no "
            "`shape`: those say what to choose from."
        )
    if len(models) < 2:
        raise InputError(
            "--separate needs two models or more, like linear,elastica,shapelet,formlet."
        )
    picks, predicted, random = list[Pick](), list[np.ndarray](), list[np.ndarray]()
    for source in dict.fromkeys(c.shapes for c in config.conditions):
        own = [c for c in config.conditions if c.shapes == source]
        wanted = [trials or c.trials for c in own]
        dealer, taken = Dealer(config, own[0]), set[str]()
        shapes = _set_aside(dealer, sum(wanted))
        training = {dealer.label: dealer.training()}
        for condition, count in zip(own, wanted, strict=True):
            free = [name for name in shapes if name not in taken]
            pool = list(_candidates(dealer, condition, free))
            found, offsets, usual = _best(pool, models, training, count, config)
            if len(found) < count:
                raise InputError(
                    f"Only {len(found)} gaps of {condition.percent}% in {condition.label} have "
                    f"sensible, steady predictions on a shape of their own, not {count}. Lower "
                    "--trials, add shapes, or set reuse_shapes: true."
                )
            taken |= set() if config.procedure.reuse_shapes else {pick.case.shape for pick in found}
            picks, predicted, random = picks + found, [*predicted, offsets], [*random, usual]
    names = [model.name for model in models]
    before, after = (separations(own, names) for own in (random, predicted))
    gains = pd.DataFrame({"random": before, "chosen": after, "ratio": after / before})
    return Chosen(picks, gains.rename_axis("squared separation").reset_index(), names)


def _set_aside(dealer: Dealer, wanted: int) -> list[str]:
    """The shapes to choose from. The rest stay for practice and training, as far as they can."""
    procedure, unused = dealer.config.procedure, dealer.unused
    spare = len(unused) - procedure.training_shapes - procedure.practice_trials
    count = max(min(max(SHAPES, 3 * wanted // 2), spare), min(5 * wanted // 4, len(unused) - 1), 1)
    dealer.unused = unused[count:]
    return unused[:count]


def _candidates(dealer: Dealer, condition: Condition, shapes: list[str]) -> Iterator[Pick]:
    """Gaps that suit all of the condition's levels, posed at the first."""
    config = dealer.config
    for name in progress(shapes, f"{condition.label}, {condition.percent}%"):
        order = seeded(config.seed, "design", name, condition.percent).permutation(
            config.stimulus.dots
        )
        cuts = ((first, dealer.cut(name, first, condition)) for first in order.tolist())
        clear = ((first, cut) for first, cut in cuts if isinstance(cut, Stimulus))
        for first, cut in islice(clear, -(-CANDIDATES // len(shapes))):
            own = condition.crossed[0]
            pose = own["rotation_deg"], bool(own["mirrored"])
            yield Pick(
                condition,
                first,
                Case(
                    f"{name}/{first}",
                    condition.label,
                    condition.percent,
                    name,
                    posed(cut, own),
                    *pose,
                ),
            )


def _best(
    pool: list[Pick],
    models: list[Model],
    training: dict[str, dict[str, Points]],
    count: int,
    config: CompletionConfig,
) -> tuple[list[Pick], np.ndarray, np.ndarray]:
    """The picks; their predictions [stimulus, model, setting]; and those of the whole pool."""
    if not pool:
        return [], np.empty(0), np.empty(0)
    cases = [pick.case for pick in pool]
    truth, unit = np.array([(case.stimulus.truth, case.stimulus.shape_unit) for case in cases]).T
    # The range follows the pool, and so says nothing of the chosen gaps.
    range_deg = pool[0].condition.range_deg or round(
        RANGE_FACTOR * np.quantile(abs(truth), 0.99), 2
    )
    offsets, simple = _predicted(cases, models, training)
    reach = np.minimum([_taut(case.stimulus) for case in cases], INSIDE * range_deg)
    fits = [_on_screen(case.stimulus, range_deg, config) for case in cases]
    sensible = (abs(offsets[..., 0]) <= reach[:, None]).all(axis=1) & simple & fits
    sensible &= abs(truth) <= range_deg / RANGE_FACTOR
    offsets = (
        np.nan_to_num(offsets).clip(-reach[:, None, None], reach[:, None, None])
        / unit[:, None, None]
    )

    shape = pd.factorize(np.array([case.shape for case in cases]))[0]
    on_screen = describe({case.name: case.stimulus for case in cases}).assign(degree=1)
    cues = on_screen.to_numpy() / unit[:, None]
    short = np.flatnonzero(sensible)
    short = short[
        greedy(offsets[short], cues[short], np.arange(len(short)), SHORTLIST * count + SHAPES)
    ]
    jittered = [_jittered(cases[i], number) for i in short for number in range(REPLICATES)]
    again = _as_run(jittered, models, training)[0].reshape(len(short), REPLICATES, len(models))
    again /= unit[short, None, None]
    steady = (abs(again - offsets[short, None, :, 0]) < STEADY).all(axis=(1, 2))
    # The first prediction was chosen for being extreme, so the replicates take its place.
    short, fresh = short[steady], offsets[short[steady]]
    fresh[..., 0] = again[steady].mean(axis=1)
    once = (
        np.arange(len(short))
        if config.procedure.reuse_shapes and count > len(set(shape[short]))
        else shape[short]
    )
    best = greedy(fresh, cues[short], once, count)
    return [replace(pool[i], range_deg=range_deg) for i in short[best]], fresh[best], offsets


def _as_run(
    cases: Sequence[Case], models: list[Model], training: dict[str, dict[str, Points]]
) -> tuple[np.ndarray, np.ndarray]:
    """Offsets [case, model] in degrees, and whether each case's curves all cross just once."""
    table = predict(cases, training, models).table
    offsets, crossings = (
        table[name].to_numpy(float).reshape(-1, len(models))
        for name in ("prediction_deg", "crossings")
    )
    return offsets.copy(), (crossings == 1).all(axis=1)


def _predicted(
    cases: Sequence[Case], models: list[Model], training: dict[str, dict[str, Points]]
) -> tuple[np.ndarray, np.ndarray]:
    """As `_as_run`, with more settings of each model. No curve may jump between likely ones."""
    as_run, simple = _as_run(cases, models, training)
    unit = np.array([case.stimulus.shape_unit for case in cases])
    offsets = np.repeat(as_run[..., None], 1 + len(OTHER_SETTINGS), axis=2)
    for i, model in enumerate(models):
        if len(swept := sweep(cases, model).offsets):
            low, high, *_ = places = np.multiply(OTHER_SETTINGS, len(swept)).astype(int)
            offsets[:, i, 1:] = swept[places].T
            if len(model.tried) == 1:  # then neighbouring rows are neighbouring settings
                simple &= (
                    abs(np.diff(swept[low : high + 1], axis=0)).max(axis=0, initial=0) < JUMP * unit
                )
    return offsets, simple


def _taut(stimulus: Stimulus) -> float:
    """How far out the hidden part could pass at most."""
    half = (stimulus.n_hidden + 1) * spacing(stimulus.visible) / 2
    return float(np.sqrt(max(half**2 - stimulus.line.chord**2 / 4, 0)))


def _on_screen(stimulus: Stimulus, range_deg: float, config: CompletionConfig) -> bool:
    """At any rotation, with a margin for the probe."""
    reach = (
        np.hypot(*stimulus.line.at([-range_deg, range_deg]).T).max()
        + config.stimulus.tangent_arcmin / 120
    )
    return config.off_screen((reach, reach)) is None


def _jittered(case: Case, number: int) -> Case:
    """The two dots at each end of the gap stay, since they alone set the local models."""
    stimulus = case.stimulus
    points, count = stimulus.points.copy(), len(stimulus.visible)
    points[2 : count - 2] += seeded(case.name, number).normal(
        0, JITTER * spacing(stimulus.visible), (count - 4, 2)
    )
    return replace(case, name=f"{case.name}/{number}", stimulus=replace(stimulus, points=points))
