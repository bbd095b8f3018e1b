"""Pydantic's findings in an experimenter's words."""

from collections.abc import Iterator
from difflib import get_close_matches
from typing import Any, get_args

from pydantic import BaseModel, ValidationError

from amodal.conditions.schema import Fault, Place

_WORDING = {
    "missing": "is missing; add it",
    "greater_than": "is too small; write a number above {gt}",
    "greater_than_equal": "is too small; write at least {ge}",
    "less_than": "is too large; write a number below {lt}",
    "less_than_equal": "is too large; write at most {le}",
    "int_from_float": "is not a whole number; round it",
    "literal_error": "is not a choice here; write {expected}",
    "bool_parsing": "is neither true nor false; write one of those",
    "model_type": "must hold keys, each on an indented line as `key: value`",
    "tuple_type": "must be a list: start each entry's line with `- `",
    "too_short": "has too few entries; give at least {min_length}",
    "too_long": "has too many entries; give at most {max_length}",
    "string_too_long": "is too long; keep it to {max_length} characters",
    "value_error": "{error}",
}


def explain(error: ValidationError, model: type[BaseModel]) -> Iterator[Fault]:
    found = error.errors()
    for fault in found:
        place, kind = fault["loc"], fault["type"]
        if kind == "too_short" and any(
            other["loc"][: len(place)] == place for other in found if other is not fault
        ):
            continue  # only because its entries are faulty
        if kind == "extra_forbidden":
            yield place, _unknown_key(place, model)
        elif fault["input"] is None:
            yield place, "has no value; give one (in quotes if it starts with #) or remove the line"
        elif kind in _WORDING:
            yield place, _WORDING[kind].format(**fault.get("ctx", {}))
        elif kind.endswith("_type"):
            yield place, "must be a single value; put text that holds a colon in quotes"
        else:
            yield place, f"is not allowed: {fault['msg'].lower()}"


def _unknown_key(place: Place, model: type[BaseModel]) -> str:
    key, everywhere = str(place[-1]), list(_keys(model))
    section = tuple(step for step in place[:-1] if isinstance(step, str))
    here = [name for parents, name in everywhere if parents == section]
    if key.isdigit():
        return "looks like the decimals after a comma; write a point, as in 59.7"
    if ":" in key or "=" in key:
        return "needs a colon and a space between key and value, as in `trials: 100`"
    for parents, name in everywhere:
        if name == key:
            return f"belongs {f'under {parents[-1]}' if parents else 'at the top level'}; move it"
    if close := get_close_matches(key, here, n=1):
        return f"is not a key; the nearest is {close[0]}"
    return f"is not a key; remove it or use one of {', '.join(here)}"


def _keys(model: type[BaseModel], parents: Place = ()) -> Iterator[tuple[Place, str]]:
    for name, field in model.model_fields.items():
        yield parents, name
        for kind in (field.annotation, *get_args(field.annotation)):
            if isinstance(kind, type) and issubclass(kind, BaseModel):
                yield from _keys(kind, (*parents, name))


def value_at(data: Any, place: Place) -> Any:
    """The text typed at a place, or None if there is none or it is a group of keys."""
    for step in place:
        if isinstance(data, dict):
            data = data.get(step)
        elif isinstance(data, list):
            data = data[step] if isinstance(step, int) and step < len(data) else None
    if isinstance(data, list):
        return f"[{', '.join(data)}]" if all(isinstance(item, str) for item in data) else None
    return None if isinstance(data, dict) else data
