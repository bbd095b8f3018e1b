"""Write api.md from the docstrings: `python launch.py python docs/make_api.py`."""

import inspect
import re
from collections.abc import Iterator
from functools import cached_property
from importlib import import_module
from pathlib import Path
from typing import Any

from amodal.analysis.motion.results import Results

PAGE = Path(__file__).with_name("api.md")
MODULES = (
    "amodal",
    "amodal.stimuli",
    "amodal.models",
    "amodal.analysis",
    "amodal.analysis.plots",
    "amodal.analysis.cues",
    "amodal.analysis.inference",
    "amodal.analysis.motion",
    "amodal.analysis.fragments",
)
INTRODUCTION = """\
# Python reference

<!-- Written by docs/make_api.py. Edit the docstrings, and run it again. -->

These are the names that a script or notebook can use. For examples, see
[the models](models.md#from-python) and [the analysis](analysis.md#in-a-notebook).
"""


def exports(module_name: str) -> dict[str, Any]:
    module = import_module(module_name)
    if module_name == "amodal.analysis.motion":  # it imports Results only when `load` is called
        return {"load": module.load, "Results": Results}
    found = {name: getattr(module, name) for name in module.__all__}
    return {name: value for name, value in found.items() if not inspect.ismodule(value)}


def members(cls: type) -> dict[str, Any]:
    """The methods and properties that amodal gives a class, inherited ones first."""
    return {
        name: getattr(cls, name)
        for base in reversed(cls.__mro__)
        if base.__module__.startswith("amodal.") and base.__name__ != "Workings"  # the report's own
        for name in vars(base)
        if not name.startswith("_")
        and (is_property(getattr(cls, name)) or inspect.isroutine(getattr(cls, name)))
    }


def is_property(value: Any) -> bool:
    return isinstance(value, property | cached_property)


def public(module_name: str) -> Iterator[tuple[str, Any]]:
    """A module's public names, each class followed by its members."""
    for name, value in exports(module_name).items():
        yield name, value
        if inspect.isclass(value):
            yield from ((f"{name}.{key}", member) for key, member in members(value).items())


def parameters(value: Any) -> list[inspect.Parameter]:
    """Without `self` and the annotations, whose aliases would mean nothing to a reader."""
    found = inspect.signature(value).parameters.values()
    return [p.replace(annotation=p.empty) for p in found if p.name != "self"]


def markdown(docstring: str) -> str:
    """Turn Google-style sections into lists."""
    paragraphs = []
    for paragraph in docstring.split("\n\n"):
        if section := re.fullmatch(r"(Args|Attributes|Raises|Returns):\n(.*)", paragraph, re.S):
            title, body = section[1], re.sub(r"\n {8}", " ", section[2])
            if title == "Returns":
                paragraph = f"Returns: {' '.join(body.split())}"
            else:
                items = re.sub(r"^ {4}([*\w]+):", r"- `\1`:", body, flags=re.M)
                paragraph = items if title == "Args" else f"{title}:\n\n{items}"
        paragraphs.append(paragraph)
    return "\n\n".join(paragraphs)


def entry(name: str, value: Any) -> str:
    heading = f"{'####' if '.' in name else '###'} `{name}`"
    if not (callable(value) or is_property(value)):
        return f"{heading}\n\nThe constant `{value!r}`."
    text, call = inspect.getdoc(value) or "", ""
    if not is_property(value) and (inspect.isroutine(value) or "\nArgs:" in text):
        call = f"`{name}{inspect.Signature(parameters(value))}`\n\n"
    return f"{heading}\n\n{call}{markdown(text)}"


def page() -> str:
    parts = [INTRODUCTION + "".join(f"\n- [{m}](#{m.replace('.', '')})" for m in MODULES)]
    for module_name in MODULES:
        summary = (inspect.getdoc(import_module(module_name)) or "").split("\n\n")[0]
        parts += [f"## {module_name}", summary, *(entry(*item) for item in public(module_name))]
    return "\n\n".join(parts) + "\n"


if __name__ == "__main__":
    PAGE.write_text(page(), "utf-8", newline="\n")
