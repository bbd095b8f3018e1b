"""Choosing the shapes that models may learn from, and cutting gaps in them."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import islice

import numpy as np

from amodal.models.chord import Real, crossing
from amodal.models.frame import Complex
from amodal.models.interface import Case, Training
from amodal.stimuli.gaps import MIN_VISIBLE
from amodal.stimuli.geometry import Points, as_complex, as_points, radii, shape_unit, signed_area
from amodal.stimuli.similarity import duplicate_groups

SHAPES = 90  # a full training set
FEWEST_SHAPES = 10  # a smaller one is filled up from the bundled sets
GAPS_PER_SHAPE = 10  # with 90 shapes, enough to fix one setting
_USUAL_DOTS = (30, 480)  # other counts train on the nearer of these

Shapes = Mapping[str, Points]


@dataclass(frozen=True, eq=False)
class Gaps:
    """Gaps in training shapes, a row each."""

    owners: list[str]  # the shapes' names
    visible: Points  # counter-clockwise
    chord: Real
    truth: Real
    shape_unit: Real


def training_gaps(shapes: Shapes, n_hidden: int, per_shape: int) -> Gaps:
    """Unambiguous gaps at seeded random places: those of `random_gaps`, cut many at a time."""
    rng, names = np.random.default_rng(0), sorted(shapes)
    cuts = [_clear_gaps(shapes[name], n_hidden, per_shape, rng) for name in names]
    counts = [len(truth) for _, truth in cuts]
    if not sum(counts):
        return Gaps([], np.empty((0, MIN_VISIBLE, 2)), *np.empty((3, 0)))
    visible, truth = map(np.concatenate, zip(*cuts, strict=True))
    units = np.repeat([shape_unit(shapes[name]) for name in names], counts)
    chord = abs(visible[:, 0] - visible[:, -1])
    return Gaps(np.repeat(names, counts).tolist(), as_points(visible), chord, truth, units)


def _clear_gaps(
    points: Points, n_hidden: int, count: int, rng: np.random.Generator
) -> tuple[Complex, Real]:
    """The visible dots and the truth of a shape's first unambiguous gaps."""
    dots, z = len(points), as_complex(points)
    first_hidden = rng.permutation(dots)[:, None]
    if signed_area(points) < 0:
        z, first_hidden = z[::-1], -first_hidden - n_hidden
    missing = z[(first_hidden + np.arange(-1, n_hidden + 1)) % dots]
    a, b = missing[:, :1], missing[:, -1:]
    rows = np.flatnonzero(a != b)
    truth, crossings = crossing(((missing - (a + b) / 2) * (b - a).conj())[rows])
    clear = np.flatnonzero(crossings == 1)[:count]
    visible = z[(first_hidden[rows[clear]] + np.arange(n_hidden, dots)) % dots]
    return visible, truth[clear] / abs(b - a)[rows[clear], 0]


@cache
def default_training(dots: int, n_hidden: int) -> Training:
    """What a model learns from outside a study: 90 of the natural shapes."""
    return Training(dots, n_hidden, dict(islice(bundled("natural", dots).items(), SHAPES)))


def usual_training(dots: int, n_hidden: int) -> Training:
    """`default_training` for a setting that depends only on the share that is hidden."""
    used = min(max(dots, _USUAL_DOTS[0]), _USUAL_DOTS[1])
    hidden = min(max(round((n_hidden + 1) * used / dots) - 1, 1), used - MIN_VISIBLE)
    return default_training(used, hidden)


def class_shapes(
    shape_class: str, dots: int, own: Shapes, cases: Sequence[Case]
) -> tuple[Shapes, dict[str, Case], dict[str, int], list[str]]:
    """A class's training shapes, a case and a group for each scored shape, and notes."""
    every = {_identity(case): case for case in cases}
    shown = list(every.values())
    outlines = [case.stimulus.points for case in shown]
    usable = {name: own[name] for name in sorted(own) if len(own[name]) == dots}
    shapes, labels = _unlike(usable, outlines)
    notes = []
    if len(shapes) < len(usable):
        notes.append(
            f"{shape_class}: {len(usable) - len(shapes)} of {len(usable)} training shapes were left"
            " out, because they are near-duplicates of shapes that are scored."
        )
    if (count := len(shapes)) < FEWEST_SHAPES:
        sources = (
            ["synthetic", "natural"] if shape_class == "synthetic" else ["natural", "synthetic"]
        )
        borrowed = []
        for source in sources:
            if len(shapes) < SHAPES:
                spare, _ = _unlike(bundled(source, dots), [*outlines, *shapes.values()])
                extra = list(spare)[: SHAPES - len(shapes)]
                shapes |= {f"{source}/{name}": spare[name] for name in extra}
                borrowed += [f"{len(extra)} {source}"] if extra else []
        notes.append(
            f"{shape_class}: the study has {count} training shapes, fewer than {FEWEST_SHAPES}, so"
            f" {' and '.join(borrowed) or 'no'} bundled shapes were added, none like a scored one."
        )
    mine = {key[2]: i for i, key in enumerate(every) if key[:2] == (shape_class, dots)}
    scored = {name: shown[i] for name, i in mine.items()}
    return shapes, scored, {name: int(labels[i]) for name, i in mine.items()}, notes


def _identity(case: Case) -> tuple[str, int, str, float]:
    """The same for every gap and pose of a shape. The ratio tells apart shapes of one name."""
    r = radii(case.stimulus.points)
    return case.shape_class, len(r), case.shape, round(float(r.std() / r.mean()), 6)


def _unlike(shapes: Shapes, others: Sequence[Points]) -> tuple[dict[str, Points], np.ndarray]:
    """The shapes that are not near-duplicates of any other, and the others' groups."""
    labels = duplicate_groups([*others, *shapes.values()])
    taken = np.isin(labels[len(others) :], labels[: len(others)])
    return {name: shapes[name] for name, no in zip(shapes, taken, strict=True) if not no}, labels


def bundled(source: str, dots: int) -> dict[str, Points]:
    """A bundled set in a fixed random order, with those that experiments prefer at the end."""
    from amodal.stimuli.sets import load_shapes, preferred

    shapes = load_shapes(source, dots)
    names: Iterable[str] = np.random.default_rng(0).permutation(sorted(shapes)).tolist()
    return {name: shapes[name] for name in sorted(names, key=preferred(source).__contains__)}
