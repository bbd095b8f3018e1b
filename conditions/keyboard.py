"""The names of keys. Each stands for a place: the one that the key has on a US keyboard."""

from difflib import get_close_matches
from string import ascii_lowercase, digits
from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator, Field

SIGNS = {
    "-": "minus",
    "=": "equal",
    "[": "bracketleft",
    "]": "bracketright",
    ";": "semicolon",
    "'": "apostrophe",
    "`": "grave",
    "\\": "backslash",
    ",": "comma",
    ".": "period",
    "/": "slash",
}
NAMES = (
    *("up", "down", "left", "right", "enter", "space", "tab"),
    *("home", "end", "pageup", "pagedown", "insert", "delete"),
    *ascii_lowercase,
    *digits,
    *SIGNS.values(),
    *(f"f{number}" for number in range(1, 13)),
    *(f"num_{key}" for key in (*digits, "add", "subtract", "multiply", "divide", "decimal")),
)
_SPELLINGS = SIGNS | {"return": "enter", "num_enter": "enter", "spacebar": "space"}


def _listed(value: Any) -> Any:
    if isinstance(value, str):
        return [value] if value.strip() == "," else value.split(",")
    return value


def _name(typed: str) -> str:
    name = typed.strip().lower()
    name = _SPELLINGS.get(name, name)
    if name in ("escape", "esc", "backspace"):
        raise ValueError("is kept for the operator; choose another key")
    if name not in NAMES:
        near = "".join(f"the nearest is {each}; " for each in get_close_matches(name, NAMES, 1))
        raise ValueError(
            f"is not a key's name; {near}use that of the key at its place on a US keyboard, "
            "like a, 1, left or num_4. `amodal calibrate` names any key that you press"
        )
    return name


KeyNames = Annotated[
    tuple[Annotated[str, AfterValidator(_name)], ...],
    BeforeValidator(_listed),
    Field(min_length=1, max_length=10),
]
