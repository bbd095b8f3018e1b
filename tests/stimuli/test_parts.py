"""Symmetric parts, the vocabulary, and outlines rebuilt from either."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import shapely
import skimage.data
from figures import STAR, assert_well_formed
from photographs import animal, mask_of, photograph
from PIL import Image

from amodal.stimuli import load_shapes, sets
from amodal.stimuli.geometry import as_points
from amodal.stimuli.grouping import commands
from amodal.stimuli.grouping.cycles import named_parts
from amodal.stimuli.grouping.medial import parts_of
from amodal.stimuli.grouping.naming import Namer
from amodal.stimuli.grouping.symmetric import parts_in
from amodal.stimuli.grouping.training.material import Material, textures
from amodal.stimuli.grouping.training.planted import planted
from amodal.stimuli.grouping.training.scenes import Composer
from amodal.stimuli.grouping.vocabulary import STANDARD

NAMER = Namer(STANDARD)
T, ARC = np.linspace(0, 2 * np.pi, 200, endpoint=False), np.exp(1j * np.linspace(0, 1.5, 40))
KNOWN = {  # an outline, and its length, width and deformation
    "superellipse": (3 * np.cos(T) + 1j * np.sin(T), 6, 2, 2),
    "rectangle": (np.array([0, 5, 5 + 2j, 2j]), 5, 2, 0),
    "sheared rectangle": (np.array([0, 5, 6 + 2j, 1 + 2j]), 5, 2, 0.5),
    "tapered rectangle": (np.array([-1.5j, 6 - 0.5j, 6 + 0.5j, 1.5j]), 6, 2, 0.5),
    "bent rectangle": (np.r_[5 * ARC, 3 * ARC[::-1]], 6, 2, 1.5),
}
CROSS = shapely.LineString([(-5, 0), (5, 0)]).buffer(1) | shapely.LineString(
    [(1, 0), (1, 6)]
).buffer(0.6)


def overlap(a, b):
    a, b = shapely.Polygon(a), shapely.Polygon(b)
    return (a & b).area / (a | b).area


@pytest.mark.parametrize("name", KNOWN)
@pytest.mark.parametrize("seed", range(3))
def test_a_part_is_named_and_measured_in_any_pose(name, seed):
    (outline, *sizes), rng = KNOWN[name], np.random.default_rng(seed)
    outline = np.roll(outline[::-1].conj() if seed == 1 else outline, seed)
    part = NAMER.name(outline * 7 * np.exp(7j * rng.random()) + 100 * rng.random())
    length = 2 * abs(part.axis) / 7
    assert part.form.kind.name == name and part.misfit < 0.005
    assert [length, length * part.form.width, abs(part.form.amount)] == pytest.approx(
        sizes, 0.04, 0.01
    )


def test_an_animal_fits_no_part():
    assert NAMER.name(animal(170) @ [1, 1j]).misfit > 0.05


def test_planted_parts_are_found_and_named_in_clutter():
    material = Material([*textures(), skimage.data.chelsea()], [], [*map(animal, range(9))])
    composer, right = Composer(material, np.random.default_rng(1), 400, 300), []
    for kinds in (STANDARD[:3], STANDARD[3:]):
        pixels, parts = planted(composer, kinds)
        found = [own.part for own in named_parts(pixels, NAMER)]
        for true in parts:
            same = (
                p for p in found if overlap(as_points(p.outline), as_points(true.outline)) > 0.85
            )
            right.append([p.form.kind.name for p in same] == [true.form.kind.name])
    assert len(right) == 6 and sum(right) >= 5


def test_an_outlines_parts_are_the_ribbons_that_it_was_made_of():
    points = shapely.get_coordinates(CROSS.exterior)[:-1]
    parts = parts_of(points)
    assert overlap(parts.rebuilt(), points) > 0.9
    axes = np.concatenate([ribbon.axis for ribbon in parts.ribbons])
    assert np.minimum(abs(axes.imag), abs(axes.real - 1)).max() < 0.45
    assert len(parts.ribbons) in (2, 3)
    assert min(ribbon.radii.min() for ribbon in parts.ribbons) == pytest.approx(0.6, abs=0.12)


def test_a_photographs_parts_follow_the_axes_and_each_object_keeps_its_own():
    ends = [(70, 60), (90, 190)], [(190, 160), (290, 120)]
    bars = [shapely.LineString(own) for own in ends]
    y, x = np.indices((240, 320))
    parts = parts_in(photograph(*(shapely.contains_xy(bar.buffer(16), x, y) for bar in bars)))
    objects = []
    for bar in bars:
        own = max(
            (p for p in parts if bar.distance(p.ribbon.region) == 0), key=lambda p: p.ribbon.length
        )
        assert shapely.distance(bar, shapely.points(as_points(own.ribbon.axis))).mean() < 3
        assert own.ribbon.length > 0.6 * bar.length and np.median(
            own.ribbon.radii
        ) == pytest.approx(16, 0.2)
        objects.append(own.object)
    assert objects[0] != objects[1]


def test_the_table_gives_a_users_own_part_where_it_lies_in_the_photograph(amodal, tmp_path):
    sets.write_shapes(
        [sets.Outline("star", STAR), sets.Outline("=1", animal(0))], tmp_path / "v.csv"
    )
    Image.fromarray(photograph(mask_of(STAR * [-1, 1], (400, 300), 120, (640, 480)))).save(
        tmp_path / "a.png"
    )
    amodal("shapes", "parts", "a.png", "--vocabulary", "v.csv", "--out", "own", cwd=tmp_path)
    table = pd.read_csv(tmp_path / "own" / "parts.csv").set_index("kind")
    assert table.loc["star", ["x", "y"]].tolist() == pytest.approx([400, 300], abs=3)
    assert set(table.index) == {"star", "symmetric"}
    amodal("shapes", "parts", "v.csv", "--vocabulary", "--out", "set", cwd=tmp_path)
    assert set(pd.read_csv(tmp_path / "set" / "parts.csv")["kind"]) <= {"symmetric", *KNOWN}
    refusal = amodal("shapes", "parts", "v.csv", "--out", "set", cwd=tmp_path, ok=False).stderr
    assert "--overwrite" in refusal


@pytest.mark.parametrize("vocabulary", [None, "standard"])
def test_abstracted_shapes_are_stimuli_that_resemble_their_originals(tmp_path, vocabulary):
    plain = {name: as_points(KNOWN[name][0]) for name in ("superellipse", "rectangle")}
    shapes = plain | {
        "disc": as_points(np.exp(1j * T)),
        "odd": load_shapes("synthetic")["synthetic-001"],
    }
    shapes |= {str(number): animal(number) for number in (0, 51, 170)}
    sets.write_shapes(
        [sets.Outline(*own, {"credit": "Us"}) for own in shapes.items()], tmp_path / "a.csv"
    )
    commands.abstract(str(tmp_path / "a.csv"), out := Path(tmp_path, "b.csv"), vocabulary)
    for own in sets.read_outlines(out):
        assert_well_formed(own.points)
        assert overlap(own.points, shapes[own.name]) > (
            0.95 if vocabulary and own.name in plain else 0.75
        )
        assert own.notes["credit"] == "Us" and "rebuilt from" in own.notes["source"]
