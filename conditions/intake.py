"""What a participant is asked before the first trial, in any task: consent, and questions."""

import re
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import AfterValidator, BeforeValidator, Field, ValidationInfo, model_validator

from amodal.common.errors import InputError
from amodal.common.files import read_bytes
from amodal.common.numbers import parse_number
from amodal.common.tables import decode_text
from amodal.conditions.fields import Label, Number, Page, Section, refuse

_FILE = re.compile(r"[^\n]+\.(txt|md|pdf|docx?|odt|rtf|html?)", re.IGNORECASE)
_TAKEN = ("participant", "participant_id", "original_id")  # columns beside shared answers


def _pages(value: Any, info: ValidationInfo) -> Any:
    """The text itself, or a file's. A line of three dashes begins a new page."""
    if not isinstance(value, str):
        return value
    if info.context and _FILE.fullmatch(name := value.strip()):
        if Path(name).suffix.lower() not in (".txt", ".md"):
            raise ValueError("is not plain text; save it as a .txt file in UTF-8")
        try:
            path = info.context["find_file"](name)
            value = decode_text(path, read_bytes(path, limit_mb=1))[0]
        except (FileNotFoundError, InputError) as error:
            raise ValueError(str(error)) from None
    pages = re.split(r"(?m)^-{3,} *$", "\n".join(value.splitlines()))
    return [page for page in pages if page.strip()] or [""]


def _name(name: str) -> str:
    if not re.fullmatch(r"[^\W\d]\w*", name) or name.lower() in _TAKEN:
        raise ValueError(
            "cannot head a column; write one word of your own, like age or first_language"
        )
    return name


class Question(Section):
    name: Annotated[Label, AfterValidator(_name)]
    ask: Page
    choices: Annotated[tuple[Label, ...], Field(max_length=20)] = ()
    min: Number | None = None
    max: Number | None = None
    share: bool = False  # in reports and exports

    @model_validator(mode="after")
    def _one_kind_of_answer(self) -> Self:
        if (self.min is None) != (self.max is None) or (self.min or 0) > (self.max or 0):
            refuse(self, [(("min",), "and `max` go together, the smaller first; give both")])
        if self.choices and self.min is not None:
            refuse(self, [(("choices",), "cannot go with `min` and `max`; remove one kind")])
        return self

    @property
    def answers(self) -> str:
        """What may be typed."""
        if self.min is not None:
            return f"{self.min:g} – {self.max:g}"
        if not self._numbered:
            return ",  ".join(self.choices)
        return "    ".join(f"{n}: {choice}" for n, choice in enumerate(self.choices, start=1))

    @property
    def _numbered(self) -> bool:
        return not any(choice.isdecimal() for choice in self.choices)

    def read(self, typed: str) -> str | float | None:
        """The answer, or None if it is withheld. Raises ValueError if it is not one."""
        if not typed:
            return None
        for number, choice in enumerate(self.choices, start=1):
            if typed.casefold() == choice.casefold():
                return choice
            with suppress(ValueError):
                if self._numbered and int(typed) == number:
                    return choice
        if self.min is not None and self.max is not None:
            if self.min <= (value := parse_number(typed)) <= self.max:
                return int(value) if value.is_integer() else value
        elif not self.choices:
            return typed
        raise ValueError(typed)


def _named_once(questions: tuple[Question, ...]) -> tuple[Question, ...]:
    if len({question.name.casefold() for question in questions}) < len(questions):
        raise ValueError("has two of one name; rename one")
    return questions


Consent = Annotated[tuple[Page, ...], BeforeValidator(_pages)]
Questions = Annotated[tuple[Question, ...], Field(max_length=50), AfterValidator(_named_once)]
