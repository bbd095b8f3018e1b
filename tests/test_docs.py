import dataclasses
import inspect
import re
import runpy
from pathlib import Path
from types import SimpleNamespace
from urllib.parse import unquote

import pytest

ROOT = Path(__file__).parent.parent
PAGES = [*ROOT.glob("README.md"), *ROOT.glob("CONTRIBUTING.md"), *sorted(ROOT.glob("docs/*.md"))]


@pytest.fixture(scope="module")
def api():
    return SimpleNamespace(**runpy.run_path(str(ROOT / "docs" / "make_api.py")))


def test_the_reference_is_up_to_date(api):
    assert api.PAGE.read_text("utf-8") == api.page(), "Run: python docs/make_api.py"


def test_public_names_and_their_arguments_are_documented(api):
    faults = []
    for module in api.MODULES:
        for name, value in api.public(module):
            if api.is_property(value):
                wanted = []
            elif dataclasses.is_dataclass(value):
                wanted = [f.name for f in dataclasses.fields(value) if f.name[0] != "_"]
            elif inspect.isroutine(value):
                wanted = [p.name for p in api.parameters(value)]
            else:
                continue
            text = inspect.getdoc(value) or ""
            sections = "".join(re.findall(r"^(?:Args|Attributes):((?:\n .*)+)", text, re.M))
            found = re.findall(r"^ {4}\**(\w+): \S", sections, re.M)
            if not text or found != wanted:
                faults.append(f"{module}.{name} needs a docstring with {wanted}, and has {found}")
    assert not faults


def prose(page):
    return re.sub(r"^ *```.*?^ *```", "", page.read_text("utf-8"), flags=re.M | re.S)


def anchors(page):
    """As GitHub makes them from the headings, with a number after a repeated one."""
    headings = re.findall(r"^#+ (.*)", prose(page), re.M)
    slugs = [re.sub(r"[^\w\- ]", "", text.lower()).replace(" ", "-") for text in headings]
    return {f"{s}-{n}" if (n := slugs[:i].count(s)) else s for i, s in enumerate(slugs)}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_no_link_is_dead(page):
    dead = []
    for link in re.findall(r'(?:\]\(|src="|href=")([^)"\s]+)', prose(page)):
        if not re.match(r"\w+:", link):
            path, _, anchor = unquote(link).partition("#")
            target = page.parent / path if path else page
            if not target.exists() or (anchor and anchor not in anchors(target)):
                dead.append(link)
    assert not dead
