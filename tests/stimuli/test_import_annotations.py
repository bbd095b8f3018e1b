"""COCO, LabelMe and TPS files."""

import base64
import io
import json
from itertools import groupby

import numpy as np
import pytest
import shapely
from figures import ELLIPSE, F_PX, F, assert_exactly, assert_like, f_mask, refusal
from PIL import Image

from amodal.stimuli.importing.found import NoOutline, Options
from amodal.stimuli.importing.reading import read_file

OVAL = (ELLIPSE[::20] * 100 + 300).round(2)
FLAT = F_PX.ravel().tolist()
# What pycocotools' `encode` gives for `f_mask()`.
PACKED = "^P9Z5l1" + "0" * 78 + "dKWO0T30" + "lL0T30" * 49 + "Q2" + "0" * 57 + "bn8"


def read(folder, content, name="a.json", encoding="utf-8", **options):
    text = content if isinstance(content, str) else json.dumps(content, ensure_ascii=False)
    (folder / name).write_bytes(text.encode(encoding))
    return read_file(Options(**options), folder / name)


def coco(*segmentations, **more):
    return {
        "licenses": [{"id": 4, "name": "CC BY"}],
        "images": [{"id": 9, "file_name": "photos\\été.jpg", "license": 4}],
        "categories": [{"id": 2, "name": "letter"}],
        "annotations": [
            {"id": 70 + i, "image_id": 9, "category_id": 2, "segmentation": each, **more}
            for i, each in enumerate(segmentations)
        ],
    }


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_coco_polygons_come_in_upright_and_named(tmp_path, encoding):
    found = read(tmp_path, coco([FLAT], [OVAL.ravel().tolist()]), encoding=encoding)
    assert_exactly(found, F, OVAL * [1, -1])
    first = found[0]
    assert (first.name, first.place) == ("été letter", "annotation 70")
    assert first.notes == {"licence": "CC BY"}


def test_coco_masks_in_both_encodings(tmp_path):
    runs = [len(list(run)) for _, run in groupby(f_mask().ravel(order="F"))]
    found = read(tmp_path, coco(*({"size": [230, 200], "counts": c} for c in (runs, PACKED))))
    assert_like(found, F, F, least=0.99)
    assert shapely.Polygon(found[1].points).bounds == pytest.approx((40, -200, 160, -30), abs=0.05)


def box(left, top, right, bottom):
    return [left, top, right, top, right, bottom, left, bottom]


def test_the_parts_of_an_object_are_united(tmp_path):
    parts = [box(40, 30, 80, 200), box(40, 30, 160, 60), box(60, 95, 130, 125), [1, 1, 2, 2]]
    assert_exactly(read(tmp_path, coco(parts)), F)
    found = read(tmp_path, coco([FLAT, box(0, 0, 20, 20)]))
    assert_exactly(found, F)
    assert "with 4% of the area were left out" in found[0].remark  # 400 of 11,100


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        (coco([FLAT, box(200, 0, 300, 100)]), "2 large separate objects"),
        (coco([]), "only a box"),
        (coco([FLAT[:-1]]), "not pairs of numbers"),
        (coco([[None, *FLAT[1:]]]), "missing"),
        (coco({"counts": [1]}), "missing or of the wrong kind"),
        (coco({"size": [230, 200], "counts": PACKED}, iscrowd=1), "crowd"),
        (coco({"size": [230, 201], "counts": PACKED}), "do not fill its size"),
        (coco({"size": [10**5, 10**5], "counts": [10**10]}), "too large"),
        (coco(*[[]] * 5001), "the limit is 5000"),
        ('{\n"shapes": [', "line 2: it is not valid JSON"),
        ("[" * 10**5, "over 20 levels"),
        ({"shapes": [{"points": [[0, 0], [9, 9]], "shape_type": "rectangle"}]}, "a rectangle"),
        ({"shapes": [{"points": F_PX.tolist(), "shape_type": "linestrip"}]}, "draw a polygon"),
    ],
    ids=range(13),
)
def test_a_bad_annotation_is_refused_with_its_reason(tmp_path, content, reason):
    assert reason in refusal(read(tmp_path, content))


def test_other_json_is_not_taken_for_shapes(tmp_path):
    for content in ({"size": [[1, 2], [3, 4], [9, 1]]}, [1], "3", {"title": "[" * 99}):
        assert isinstance(read(tmp_path, content), NoOutline)


def test_labelme_polygons_groups_circles_and_masks(tmp_path):
    Image.fromarray(np.uint8(f_mask()[30:200, 40:160])).save(png := io.BytesIO(), "PNG")
    bars = [box(40, 30, 80, 200), box(40, 30, 160, 60), box(60, 95, 130, 125)]
    shapes = [
        {"label": "f", "points": F_PX.tolist(), "group_id": None},
        *({"label": "g", "points": np.reshape(b, (4, 2)).tolist(), "group_id": 0} for b in bars),
        {"label": "o", "points": [[10, 10], [13, 14]], "shape_type": "circle"},
        {
            "label": "m",
            "points": [[40, 30], [159, 199]],
            "shape_type": "mask",
            "mask": base64.b64encode(png.getvalue()).decode(),
        },
    ]
    found = read(tmp_path, {"shapes": shapes}, axes="y-down")
    assert [each.name for each in found] == ["a f", "a g", "a o", "a m"]
    assert_exactly(found[:2], F, F)
    np.testing.assert_allclose(np.linalg.norm(found[2].points - [10, -10], axis=1), 5)
    assert shapely.Polygon(found[3].points).bounds == pytest.approx((40, -200, 160, -30), abs=0.05)


def test_the_original_labelme(tmp_path):
    points = "".join(f"<pt><x>\n{x:g}\n</x><y>{y:g}</y></pt>" for x, y in F_PX)
    objects = "".join(
        f"<object><name>f</name><deleted>{gone}</deleted><polygon>{points}</polygon></object>"
        for gone in (1, 0)
    )
    assert_exactly(read(tmp_path, f"<annotation>{objects}</annotation>", "a.xml"), F)


def listed(key, points):
    return f"{key}={len(points)}\n" + "".join(f"{x:.5f} {y:.5f}\n" for x, y in points)


TPS = (
    f"{listed('LM', F[:3])}OUTLINES=1\n{listed('POINTS', F)}IMAGE=C:\\photos\\été.jpg\nID=0\n"
    f"SCALE=0.5\n\nLM=0\nCURVES=1\n{listed('POINTS', OVAL)}IMAGE=b.jpg\nID=oval\n"
)


@pytest.mark.parametrize(
    ("text", "name", "encoding"),
    [
        (TPS, "a.TPS", "utf-8"),
        (TPS, "a.txt", "utf-16"),
        (TPS.replace("\n", "\r"), "a.tps", "cp1252"),
        (TPS.replace(".00000", ",00000").replace("\n", "\r\n"), "a.tps", "utf-8-sig"),
        ("Leaves, 2024\n" + TPS.replace(" ", "\t").replace("LM=", "lm = "), "a.tps", "utf-8"),
        (TPS.replace(" ", ";").replace("\n", ";\n"), "a.csv", "utf-8"),
    ],
    ids=range(6),
)
def test_tps_however_it_was_saved(tmp_path, text, name, encoding):
    found = read(tmp_path, text, name, encoding)
    assert_exactly(found, F, OVAL)
    assert [each.name for each in found] == ["été", "oval"]


def curves(*parts):
    return f"LM=0\nCURVES={len(parts)}\n" + "".join(listed("POINTS", part) for part in parts)


def test_tps_curves_are_joined_and_landmarks_serve_if_there_is_nothing_else(tmp_path):
    assert_exactly(read(tmp_path, curves(OVAL[:13], OVAL[24:], OVAL[24:11:-1]), "a.tps"), OVAL)
    found = read(tmp_path, listed("LM", F), "a.tps")
    assert_exactly(found, F)
    assert "only landmarks" in found[0].remark


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        (listed("LM", F).replace("LM=10", "LM=11"), "line 1: it announces 11 points, but 10"),
        (listed("LM", F).replace("160.00000", "l60", 1), "line 3: 'l60' is not a number"),
        (listed("LM", [*F, (-1, -1)]), "marked as missing"),
        ("LM3=1\n1 2 3", "three dimensions"),
        ("LM=0\nID=1", "no points"),
        (curves(OVAL).replace("CURVES=1", "CURVES=2"), "CURVES=2, but has 1"),
        (curves(OVAL[:9], OVAL[18:27]), "do not meet"),
        (curves(OVAL[:20]), "open curve"),
    ],
    ids=range(8),
)
def test_a_bad_specimen_is_refused_and_stops_no_other(tmp_path, text, reason):
    bad, *good = read(tmp_path, f"{text}\n{TPS}", "a.tps")
    assert reason in refusal([bad])
    assert_exactly(good, F, OVAL)
