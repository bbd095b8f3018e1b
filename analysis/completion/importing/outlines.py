"""The shapes that an imported table names, with their dots exactly as given."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd

from amodal.analysis.completion.importing.table import Trials
from amodal.common.errors import InputError
from amodal.common.tables import read_table
from amodal.conditions.completion.dealer import dealing_order, same_name, unlike_shown
from amodal.conditions.completion.keys import Procedure
from amodal.conditions.schema import DECIMALS
from amodal.experiment.completion.files import uneven_at
from amodal.models.registry import MAX_DOTS
from amodal.stimuli.gaps import MIN_VISIBLE
from amodal.stimuli.geometry import Points, counter_clockwise, shape_unit, signed_area
from amodal.stimuli.sets import BUNDLED, COLUMNS, read_outlines, table_outlines

SMALLEST_UNIT = 0.01  # lengths are stored with six decimals


@dataclass(frozen=True, eq=False)
class Shape:
    name: str
    points: Points
    source: str
    shape_class: str  # as its file says, or else empty


@dataclass(frozen=True, eq=False)
class Outlines:
    shapes: list[Shape]

    @classmethod
    def read(cls, sources: Sequence[str]) -> Self:
        shapes = []
        for source in sources:
            classes: Mapping[str, str] = {}
            if source.lower() in BUNDLED or not Path(source).is_file():
                outlines = read_outlines(
                    source := source.lower() if source.lower() in BUNDLED else source
                )
                classes = dict.fromkeys((outline.name for outline in outlines), source)
            else:
                outlines = table_outlines(table := read_table(Path(source), COLUMNS).noted())
                if "shape_class" in table.frame:
                    classes = table.frame.groupby("shape")["shape_class"].max().to_dict()
            for outline in outlines:
                points = outline.points
                closed = len(points) > 1 and (points[0] == points[-1]).all()
                shapes.append(
                    Shape(
                        outline.name,
                        points[: -1 if closed else None],
                        source,
                        classes.get(outline.name, ""),
                    )
                )
        return cls(shapes)

    def of(self, trials: Trials) -> pd.Series:
        """Each row's `Shape`."""
        by_name: dict[str, list[Shape]] = {}
        for shape in self.shapes:
            by_name.setdefault(shape.name, []).append(shape)
        keys = trials.rows.reindex(columns=["shape", "shape_class"], fill_value="")
        found = {}
        for line, name, label in keys.drop_duplicates().itertuples():
            own = by_name.get(name) or [
                s for each in same_name(name, by_name) for s in by_name[each]
            ]
            if len(own) > 1:
                own = [s for s in own if label in (s.shape_class, Path(s.source).stem)] or own
            if len(own) != 1:
                near = next(iter(get_close_matches(name, by_name, 1) or by_name))
                fault = (
                    f"is in {' and '.join(s.source for s in own)}. Rename one"
                    if own
                    else f"is not in --shapes, whose names are like '{near}'. Mend it"
                )
                raise trials.error(line, f"the shape '{name}' {fault}.")
            found[name, label] = _usable(own[0])
        return pd.Series(
            [found[key] for key in keys.itertuples(index=False, name=None)], keys.index
        )

    def training(self, shown: Mapping[Shape, str]) -> dict[str, dict[str, Points]]:
        """For each class, evenly spaced shapes that were not shown, chosen as a study would."""
        training = {}
        for label in sorted(set(shown.values())):
            own = [shape for shape in shown if shown[shape] == label]
            sources, counts = {shape.source for shape in own}, {len(shape.points) for shape in own}
            spare = [
                shape
                for shape in self.shapes
                if shape not in shown
                and (shape.shape_class == label if shape.shape_class else shape.source in sources)
                and len(shape.points) in counts
                and uneven_at(shape.points) is None
            ]
            unused = {shape.name: counter_clockwise(shape.points) for shape in spare}
            source = spare[0].source if spare else own[0].source
            everyone = {shape.name for shape in self.shapes if shape.source == source} | set(unused)
            order = [name for name in dealing_order(source, everyone, label, 1) if name in unused]
            every = {
                f"shown {i}": counter_clockwise(shape.points) for i, shape in enumerate(own)
            } | unused
            names = unlike_shown(every, order, Procedure().training_shapes)
            training[label] = {name: unused[name].round(DECIMALS + 3) + 0.0 for name in names}
        return training


def _usable(shape: Shape) -> Shape:
    points, where = shape.points, f"{shape.source}: the shape '{shape.name}'"
    if not MIN_VISIBLE < len(points) <= MAX_DOTS or not signed_area(points):
        raise InputError(
            f"{where} has {len(points)} dots. It must enclose an area, with {MIN_VISIBLE + 1} to "
            f"{MAX_DOTS:,}."
        )
    if not np.abs(points - np.roll(points, 1, axis=0)).sum(axis=1).all():
        raise InputError(
            f"{where} has a dot twice in a row. Remove one, and mend first_hidden to match."
        )
    if shape_unit(points) < SMALLEST_UNIT:
        raise InputError(
            f"{where} is under {SMALLEST_UNIT} units in size. Give shapes and answers in a "
            "smaller unit."
        )
    return shape
