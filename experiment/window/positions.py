"""Which key a system's number stands for, whatever the layout and the lock keys.

Only keys whose meaning those can change are here. The others are named by their symbols.
"""

from dataclasses import dataclass, field

from amodal.conditions.keyboard import SIGNS

_KEYPAD_ARROWS = {"num_8": ("up",), "num_2": ("down",), "num_4": ("left",), "num_6": ("right",)}


@dataclass(frozen=True)
class Key:
    """`place` is its name on a US keyboard. `letter` is its Latin letter in the layout, if any."""

    place: str
    letter: str = field(default="", compare=False)

    @classmethod
    def of(cls, place: str | None, symbol: str) -> "Key":
        """From the place, if it is in these tables, and pyglet's name for what the key types."""
        symbol = symbol.lower().lstrip("_")
        if symbol in ("return", "linefeed", "num_enter"):
            symbol = "enter"
        return cls(place or symbol, symbol if len(symbol) == 1 and symbol.isalpha() else "")

    @property
    def names(self) -> tuple[str, ...]:
        """All that it answers to, the most exact first: num_8 is also 8 and up."""
        digit = self.place.removeprefix("num_")
        if digit == self.place or not digit.isdigit():
            return (self.place,)
        return (self.place, digit, *_KEYPAD_ARROWS.get(self.place, ()))


def _rows(rows: dict[int, str], prefix: str = "") -> dict[int, str]:
    """Each run of keys, from the number of its first."""
    names = {first + n: key for first, row in rows.items() for n, key in enumerate(row)}
    keypad = {"+": "add", "-": "subtract", "*": "multiply", "/": "divide", ".": "decimal"}
    signs = keypad if prefix else SIGNS | {" ": "space"}
    return {code: prefix + signs.get(key, key) for code, key in names.items()}


# The PC keyboard's scan codes, of set 1. Windows reports them, and X11 reports them plus 8.
PC = _rows({2: "1234567890-=", 16: "qwertyuiop[]", 30: "asdfghjkl;'`", 43: "\\zxcvbnm,./", 57: " "})
PC |= _rows({55: "*", 71: "789-456+1230."}, "num_")

# The virtual key codes of macOS, kVK_ANSI_A and so on.
MAC = _rows({0: "asdfhgzxcv", 11: "bqweryt123465=97-80]ou[ip", 37: "lj'k;\\,/nm.", 49: " `"})
MAC |= _rows({65: ".", 67: "*", 69: "+", 75: "/", 78: "-", 82: "01234567", 91: "89"}, "num_")
