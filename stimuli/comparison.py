"""The measures on which shape sets are compared."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd

from amodal.stimuli.geometry import Points, turning_angles
from amodal.stimuli.similarity import asymmetry, duplicate_groups
from amodal.stimuli.statistics import (
    angle_distance,
    compactness,
    crowded_dots,
    neighbour_correlation,
)


@dataclass(frozen=True, eq=False)
class Summary:
    """A set's shapes, (shapes, dots, 2), and a row of measures for each, indexed by its name."""

    title: str
    shapes: np.ndarray
    measures: pd.DataFrame

    @classmethod
    def of(cls, source: str, named: dict[str, Points]) -> Self:
        shapes = np.array(list(named.values()))
        measures = {
            "correlation": [neighbour_correlation(points) for points in shapes],
            "compactness": compactness(shapes),
            "asymmetry": [asymmetry(points) for points in shapes],
            "crowded": [crowded_dots(points) for points in shapes],
            "group": duplicate_groups(list(shapes)),
        }
        return cls(Path(source).name, shapes, pd.DataFrame(measures, list(named)))


def table(summaries: list[Summary]) -> pd.DataFrame:
    """A row per measure and a column per set."""

    def spread(values: pd.Series) -> str:
        return f"{values.mean():.3f} (SD {values.std(ddof=0):.3f})"

    columns = [
        {
            "shapes": str(len(s.shapes)),
            "distinct shapes": str(s.measures["group"].nunique()),
            "SD of turning angles, rad": f"{turning_angles(s.shapes).std():.3f}",
            "KS distance of angles from the first": (
                f"{angle_distance(s.shapes, summaries[0].shapes):.4f}" if i else ""
            ),
            "neighbour correlation": f"{neighbour_correlation(s.shapes):+.3f}",
            "compactness": spread(s.measures["compactness"]),
            "asymmetry": spread(s.measures["asymmetry"]),
            "crowded dots a shape": f"{s.measures['crowded'].mean():.1f}",
        }
        for i, s in enumerate(summaries)
    ]
    frame = pd.DataFrame(columns, [s.title for s in summaries]).T
    return frame[(frame != "").any(axis=1)].reset_index(names="measure", allow_duplicates=True)
