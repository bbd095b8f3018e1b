"""`amodal shapes parts`: the parts of photographs or of outlines, as rows and as cards."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import shapely

from amodal.stimuli.geometry import Points, as_points, orientation
from amodal.stimuli.grouping import photos, sheet
from amodal.stimuli.grouping.cycles import named_parts
from amodal.stimuli.grouping.medial import parts_of
from amodal.stimuli.grouping.naming import Named, Namer
from amodal.stimuli.grouping.symmetric import Part, parts_in
from amodal.stimuli.importing.reading import reason_for

SYMMETRIC = "symmetric"
COLUMNS = (
    *("source", "part", "kind", "object", "x", "y", "direction_deg", "length", "width"),
    *("start_x", "start_y", "end_x", "end_y", "start_radius", "end_radius"),
    *("deformation", "misfit", "score"),
)


@dataclass(frozen=True, eq=False)
class Listing:
    name: str
    symmetric: list[Part]
    named: list[tuple[Named, float]]  # with the share of the rim that has an edge
    card: dict[str, Any]
    y_down: bool

    def rows(self) -> list[dict[str, Any]]:
        rows = []
        for part in self.symmetric:
            axis, radii = part.ribbon.axis, part.ribbon.radii
            row = {"kind": SYMMETRIC, "object": part.object + 1, "score": part.score}
            row |= {"length": part.ribbon.length + radii[0] + radii[-1], "width": 2 * radii.mean()}
            row |= {"start_radius": radii[0], "end_radius": radii[-1]}
            rows.append(row | self._placed(axis[0], axis[len(axis) // 2], axis[-1]))
        for own, support in self.named:
            kind, length = own.form.kind, 2 * abs(own.axis)
            row = {"kind": kind.name, "length": length, "width": length * own.form.width}
            row |= {"misfit": own.misfit, "score": support}
            if len(kind.amounts) > 1:
                row["deformation"] = abs(own.form.amount)
            rows.append(row | self._placed(*own.centre + own.axis * np.array([-1, 0, 1])))
        return [{"source": self.name, "part": n} | row for n, row in enumerate(rows, start=1)]

    def _placed(self, start: complex, middle: complex, end: complex) -> dict[str, Any]:
        angle = np.angle(end - start, deg=True) * (-1 if self.y_down else 1)
        places = {"start_": start, "": middle, "end_": end}
        row = {f"{key}x": z.real for key, z in places.items()}
        row |= {f"{key}y": z.imag for key, z in places.items()}
        return row | {"direction_deg": orientation(angle)}

    def drawn(self, origin: complex = 0, ground: Any = ()) -> dict[str, Any]:
        """Its card. `origin` is the place of the card's top left corner."""

        def shown(z: Any) -> Points:
            return as_points(np.asarray(z) - origin) * [1, 1 if self.y_down else -1]

        def colour(number: int) -> str:
            return sheet.COLOURS[number % len(sheet.COLOURS)]

        under = [sheet.line([shown(ground)], "#BBB")] if len(ground) else []
        lines, named, texts = [*under], [*under], []
        for n, part in enumerate(self.symmetric):
            rim = shapely.get_coordinates(shapely.get_exterior_ring(part.ribbon.region)) @ [1, 1j]
            hue = colour(part.object if self.y_down else n)
            lines.append(sheet.line([shown(rim)], hue, title=f"Part {n + 1}"))
            lines.append(sheet.line([shown(part.ribbon.axis)], "#FFF", closed=False))
        names = dict(
            enumerate((own.form.kind.name for own, _ in self.named), len(self.symmetric) + 1)
        )
        for n, (own, _) in zip(names, self.named, strict=True):
            named.append(sheet.line([shown(own.outline)], colour(n), title=names[n]))
            texts.append(dict(zip("xy", shown(own.centre).tolist(), strict=True), text=n))
        label = f"Symmetric parts: {len(self.symmetric)}"
        listed = "; ".join(f"{n}: {name}" for n, name in names.items())
        return self.card | {
            "name": self.name,
            "main": {"lines": lines, "label": label},
            "second": {"lines": named, "texts": texts, "label": listed} if names else None,
        }


Result = tuple[list[dict[str, Any]], dict[str, Any]]  # rows and a card


def of_photograph(source: photos.Source, namer: Namer | None) -> Result | str:
    """Or why it cannot be read."""
    try:
        picture = photos.read(source)
    except Exception as error:  # each decoder has its own kinds
        return reason_for(error, source.path)
    if len(picture.frames) > 1:
        return "it is a clip; run `amodal shapes cut` and `import` on it, and give that shape file"
    pixels = picture.frames[0]
    scale = picture.size[0] / pixels.shape[1]
    symmetric = [Part(p.ribbon.moved(0, scale), p.score, p.object) for p in parts_in(pixels)]
    found = named_parts(pixels, namer) if namer else []
    named = [(own.part.moved(0, scale), own.support) for own in found]
    card = {"size": picture.size, "picture": sheet.thumbnail(pixels)}
    listing = Listing(source.name, symmetric, named, card, y_down=True)
    return listing.rows(), listing.drawn()


def of_outline(name: str, points: Points, namer: Namer | None) -> Result:
    parts, side = parts_of(points), 1.15 * np.ptp(points, axis=0).max()
    symmetric = [Part(ribbon, np.nan) for ribbon in parts.ribbons]
    named = [(own, np.nan) for own in parts.named(namer)] if namer else []
    listing = Listing(name, symmetric, named, {"size": (side, side)}, y_down=False)
    middle = complex(*(points.min(axis=0) + points.max(axis=0)) / 2)
    return listing.rows(), listing.drawn(middle + side * (-0.5 + 0.5j), points @ [1, 1j])


def table(results: list[Result]) -> pd.DataFrame:
    frame = pd.DataFrame([row for rows, _ in results for row in rows], columns=COLUMNS)
    numbers = frame.columns[4:]
    frame[numbers] = frame[numbers].map("{:.6g}".format).astype(float)
    return frame.astype({"object": "Int64"})
