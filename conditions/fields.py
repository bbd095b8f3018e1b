"""The kinds of value in a config. YAML gives every value as text; these read it as typed."""

import re
from collections.abc import Iterable
from typing import Annotated, Any, TypeVar

from PIL import ImageColor
from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    PlainSerializer,
    ValidationError,
    model_validator,
)

from amodal.common.numbers import parse_number

UNLIMITED = "unlimited"  # a viewing time, as the data spell it
MAX_LEVELS = 50


class Section(BaseModel):
    """A group of keys: checked, immutable, and with no room for a misspelt one."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    @model_validator(mode="before")
    @classmethod
    def _empty_means_defaults(cls, value: Any) -> Any:
        return {} if value is None else value


def refuse(section: Section, faults: Iterable[tuple[tuple[str, ...], str]]) -> None:
    """In a validator of a whole section, put each fault at its own key."""
    errors: list[Any] = [
        {"type": "value_error", "loc": place, "input": "", "ctx": {"error": text}}
        for place, text in faults
    ]
    if errors:
        raise ValidationError.from_exception_data(type(section).__name__, errors)


def _number(value: Any) -> Any:
    if not isinstance(value, str):
        return value
    if re.fullmatch(r"[+-]?\d{1,40}", value):
        return int(value)  # exact, where a float would round a long seed
    return parse_number(value)


def _whole(value: Any) -> Any:
    if isinstance(value, str) and re.fullmatch(r"[1-9]\.000", value):
        raise ValueError(f"could be {value[0]} or {value[0]}000; write one of those")
    return _number(value)


def _percent(value: Any) -> Any:
    return _number(value.strip().removesuffix("%") if isinstance(value, str) else value)


def _pair(value: Any) -> Any:
    pair = re.split(r"\s*[xX×,]\s*|\s+", value.strip()) if isinstance(value, str) else value
    if not isinstance(pair, list | tuple) or len(pair) != 2:
        raise ValueError("is not a width and a height; write it like [2560, 1440]")
    return pair


def _colour(value: Any) -> Any:
    # Lists of numbers are refused: [1, 0, 0] is red to PsychoPy and near black on a 0-255 scale.
    if isinstance(value, tuple):
        return value
    try:
        return ImageColor.getrgb(value.strip())[:3]
    except (ValueError, AttributeError):
        raise ValueError("is not a colour; write a name like red, or '#dc0000' in quotes") from None


def _word(value: Any) -> Any:
    return re.sub(r"[\s-]+", "_", value.strip().lower()) if isinstance(value, str) else value


def _filled(text: str) -> str:
    if not text.strip():
        raise ValueError("is empty; write some text")
    return text.strip()


def _pages(value: Any) -> Any:
    return [value] if isinstance(value, str) else value


def _listed(value: Any) -> Any:
    """A table's cell may hold a list too. A comma between two digits is a decimal one."""
    if not isinstance(value, str):
        return value if isinstance(value, list | tuple) else [value]
    if (text := value.strip()).startswith("["):
        return re.split(r"\s*[;|]\s*" if re.search("[;|]", text) else r"\s*,\s*", text.strip("[ ]"))
    return re.split(r"\s*(?:[;|]|(?<!\d),|,(?!\d))\s*", text)


def _unlimited(value: Any) -> Any:
    words = (UNLIMITED, "none", "inf", ".inf")
    return None if isinstance(value, str) and value.strip().lower() in words else value


Number = Annotated[float, BeforeValidator(_number)]
Positive = Annotated[Number, Field(gt=0)]
Whole = Annotated[int, BeforeValidator(_whole)]
Percent = Annotated[float, BeforeValidator(_percent)]
Pixels = Annotated[Whole, Field(ge=200, le=16384)]
Resolution = Annotated[tuple[Pixels, Pixels], BeforeValidator(_pair)]
Label = Annotated[str, Field(max_length=200), AfterValidator(_filled)]
Page = Annotated[str, Field(max_length=5000), AfterValidator(_filled)]
Pages = Annotated[tuple[Page, ...], BeforeValidator(_pages), Field(min_length=1)]
ANY_CASE = BeforeValidator(_word)  # for a Literal: `Probe line` is `probe_line`
Colour = Annotated[
    tuple[int, int, int],
    BeforeValidator(_colour),
    PlainSerializer(lambda rgb: "#" + bytes(rgb).hex(), when_used="json"),
]
Duration = Annotated[Annotated[Number, Field(ge=0.004, le=60)] | None, BeforeValidator(_unlimited)]
Level = TypeVar("Level")
Several = Annotated[
    tuple[Level, ...], BeforeValidator(_listed), Field(min_length=1, max_length=MAX_LEVELS)
]
