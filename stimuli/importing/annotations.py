"""Outlines from COCO and LabelMe annotations. Both count pixels from the top left corner."""

import base64
import io
import json
import re
from collections.abc import Callable
from functools import partial
from itertools import accumulate
from pathlib import Path, PureWindowsPath
from typing import Any
from xml.etree import ElementTree as xml

import numpy as np
import shapely
from PIL import Image

from amodal.common.files import read_bytes
from amodal.common.tables import decode_text
from amodal.stimuli.geometry import Points, as_points
from amodal.stimuli.importing.contours import untangled
from amodal.stimuli.importing.found import Found, NoOutline, Options, attempt, check_count, joined
from amodal.stimuli.importing.images import check_size
from amodal.stimuli.importing.tracing import left_out, trace_mask
from amodal.stimuli.spacing import checked_outline

LIMIT_MB = 50
LIMIT_DEPTH = 20  # of JSON's brackets; both formats need 6
_CIRCLE_POINTS = 720
_STRING = re.compile(r'"[^"\\]*+(?:\\.[^"\\]*+)*+"')
Traced = tuple[Points, str]


def read_json(path: Path, options: Options) -> list[Found]:
    text, _ = decode_text(path, read_bytes(path, LIMIT_MB))
    brackets = re.findall(r"[][{}]", _STRING.sub("", text))
    if max(accumulate(1 if b in "[{" else -1 for b in brackets), default=0) > LIMIT_DEPTH:
        raise ValueError(f"it is nested over {LIMIT_DEPTH} levels deep; is it the right file?")
    try:
        data = json.loads(text)
    except json.JSONDecodeError as error:
        raise ValueError(
            f"line {error.lineno}: it is not valid JSON ({error.msg}); export it again"
        ) from None
    if _are_records(data, "segmentation"):  # a model's results
        data = {"annotations": data}
    if isinstance(data, dict) and _are_records(data.get("annotations"), "image_id", "segmentation"):
        return _coco(data)
    if isinstance(data, dict) and _are_records(data.get("shapes"), "points"):
        return _labelme(path, data["shapes"])
    raise NoOutline("it has neither COCO's annotations nor LabelMe's shapes")


def read_xml(path: Path, options: Options) -> list[Found]:
    """The original LabelMe's form."""
    root = xml.fromstring(read_bytes(path, LIMIT_MB))
    shapes = [
        {
            "label": item.findtext("name", "").strip(),
            "points": [[pt.findtext("x"), pt.findtext("y")] for pt in item.iterfind("polygon/pt")],
            "shape_type": "rectangle" if item.findtext("type") == "bounding_box" else "polygon",
        }
        for item in root.iterfind("object[polygon]")
        if item.findtext("deleted", "").strip() != "1"
    ]
    if not shapes:
        raise NoOutline("it has no LabelMe polygons")
    return _labelme(path, shapes)


def _are_records(items: Any, *keys: str) -> bool:
    """Whether it is a list of objects, of which one has one of the keys."""
    if not isinstance(items, list) or not all(isinstance(item, dict) for item in items):
        return False
    return any(key in item for item in items for key in keys)


def _coco(data: dict[str, Any]) -> list[Found]:
    check_count(len(data["annotations"]), "annotations")
    images, kinds, licences = (
        {item.get("id"): item for item in data.get(key) or []}
        for key in ("images", "categories", "licenses")
    )
    found = []
    for number, item in enumerate(data["annotations"], start=1):
        image = images.get(item.get("image_id"), {})
        picture = PureWindowsPath(image.get("file_name") or "").stem
        name = f"{picture} {kinds.get(item.get('category_id'), {}).get('name') or ''}".strip()
        notes = {"licence": licences.get(image.get("license"), {}).get("name") or ""}
        place = f"annotation {item.get('id', number)}"
        found.append(attempt(partial(_guarded, _segmentation, item), name, place, notes))
    return found


def _labelme(path: Path, shapes: list[dict[str, Any]]) -> list[Found]:
    check_count(len(shapes), "shapes")
    objects: dict[str, list[dict[str, Any]]] = {}
    for number, shape in enumerate(shapes, start=1):
        # The parts of one object share a label and a group.
        group = shape.get("group_id")
        place = f"shape {number}" if group is None else f"{shape.get('label')} group {group}"
        objects.setdefault(place, []).append(shape)
    return [
        attempt(
            partial(_guarded, _object, parts), f"{path.stem} {parts[0].get('label') or ''}", place
        )
        for place, parts in objects.items()
    ]


def _guarded(read: Callable[[Any], Traced], item: Any) -> Traced:
    try:
        return read(item)
    except (TypeError, KeyError, IndexError, OSError):
        raise ValueError("a part of it is missing or of the wrong kind; export it again") from None


def _segmentation(item: dict[str, Any]) -> Traced:
    given = item.get("segmentation")
    if item.get("iscrowd") in (1, "1") and isinstance(given, dict) and "score" not in item:
        raise ValueError("it marks a crowd; if it is one object, set its iscrowd to 0")
    if not given:
        raise ValueError("it has only a box; export the annotations with their segmentation")
    if isinstance(given, dict):
        return trace_mask(_run_length_mask(given["counts"], *map(int, given["size"])))
    parts = given if isinstance(given[0], list) else [given]
    return _united([untangled(_pairs(part)) for part in parts])


def _run_length_mask(counts: Any, height: int, width: int) -> np.ndarray:
    """Runs of ground and figure in turn, down each column."""
    check_size(width, height)
    runs = _unpacked(counts) if isinstance(counts, str) else [int(count) for count in counts]
    if sum(runs) != height * width or min(runs) < 0:
        raise ValueError("its run lengths do not fill its size; export it again")
    return np.repeat(np.arange(len(runs)) % 2 == 1, runs).reshape(width, height).T


def _unpacked(text: str) -> list[int]:
    """Each number is signed, in digits of five bits with the lowest first.

    The letters `0` to `O` are last digits, and `P` to `o` the others. From the fourth on, a number
    is the difference from the run before the last.
    """
    runs: list[int] = []
    for word in re.findall("[P-o]{0,12}[0-O]", text):
        digits = [(ord(letter) - ord("0")) % 32 for letter in word]
        digits[-1] -= 32 * (digits[-1] >= 16)
        number = sum(digit * 32**power for power, digit in enumerate(digits))
        runs.append(number + (runs[-2] if len(runs) > 2 else 0))
    return runs


def _object(parts: list[dict[str, Any]]) -> Traced:
    return _united([_shape(part) for part in parts])


def _shape(shape: dict[str, Any]) -> Traced:
    kind, points = (
        str(shape.get("shape_type") or "polygon").strip().lower(),
        _pairs(shape["points"]),
    )
    if kind == "polygon" or (kind == "linestrip" and (points[0] == points[-1]).all()):
        return untangled(points)
    if kind == "circle":  # its centre, and a point on it
        turn = np.exp(2j * np.pi * np.arange(_CIRCLE_POINTS) / _CIRCLE_POINTS)
        return points[0] + as_points(np.hypot(*(points[1] - points[0])) * turn), ""
    if kind == "mask":  # a PNG of the box that begins at the first point
        with Image.open(io.BytesIO(base64.b64decode(shape["mask"])), formats=["PNG"]) as image:
            check_size(*image.size)
            traced, remark = trace_mask(np.pad(np.asarray(image.convert("L")) > 0, 1))
        return points[0] + traced + [-1, 1], remark
    raise ValueError(f"it is a {kind}, not an outline; draw a polygon around the object")


def _pairs(numbers: Any) -> Points:
    """With y up."""
    try:
        array = np.array(numbers, float)
        return array.reshape(-1 if array.ndim == 1 else len(array), 2) * [1, -1]
    except ValueError:
        raise ValueError("its points are not pairs of numbers; export it again") from None


def _united(parts: list[Traced]) -> Traced:
    """The outline of an object that may be drawn in several parts."""
    if not all(np.isfinite(points).all() for points, _ in parts):
        raise ValueError("it has missing or infinite coordinates")
    # A stray click makes a part without area.
    solid = [part for part in parts if shapely.multipoints(part[0]).convex_hull.area != 0]
    if len(solid) < 2:
        return (solid or parts)[0]
    union = shapely.union_all([shapely.Polygon(checked_outline(points)) for points, _ in solid])
    pieces = shapely.get_parts(union)
    areas = shapely.area(pieces)
    remark = joined(*sorted({remark for _, remark in solid}), left_out(areas))
    return shapely.get_coordinates(pieces[areas.argmax()].exterior), remark
