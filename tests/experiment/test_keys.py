"""Keys by place and by role, without a window."""

import re
import sys
from pathlib import Path
from types import SimpleNamespace

import pyglet
import pytest
from xdriver import lacking

from amodal.common.errors import InputError
from amodal.conditions.keyboard import NAMES
from amodal.conditions.loading import load_config, stored_config
from amodal.conditions.schema import Input
from amodal.experiment.participants import check_id
from amodal.experiment.preview import describe
from amodal.experiment.task import task_class
from amodal.experiment.window.keymap import Keymap
from amodal.experiment.window.positions import MAC, PC, Key
from amodal.experiment.window.systems import macos

COMPLETION = "conditions: [{shapes: natural, gap_percent: 25, trials: 3}]\n"
EXTRAPOLATION = "task: motion\nconditions: [{curvature_per_deg: 0, trials: 3}]\n"
SMOOTHNESS = "task: motion\nconditions: [{standard_ms: 50, trials: 3}]\n"


def load(folder, text):
    (folder / "config.yaml").write_text(text, encoding="utf-8")
    return load_config(folder / "config.yaml")


def pressed(config, *places):
    keymap = Keymap(config.input, config.trial_keys)
    return [keymap.event("press", 0, Key(place)) for place in places]


def test_the_pc_table_is_the_us_layout_of_x11():
    folder = Path("/usr/share/X11/xkb")
    if not folder.exists():
        lacking("xkb-data")
    codes = dict(re.findall(r"<(\w+)> = (\d+);", (folder / "keycodes/evdev").read_text()))
    basic = (folder / "symbols/us").read_text("utf-8").split("xkb_symbols")[1]
    expected = dict(re.findall(r"key <(\w+)> *\{\s*\[\s*(\w+)", basic))
    expected |= {f"KP{n}": f"num_{n}" for n in range(10)} | {"SPCE": "space"}
    signs = {"AD": "add", "SU": "subtract", "MU": "multiply", "DL": "decimal"}
    expected |= {f"KP{key}": f"num_{name}" for key, name in signs.items()}
    assert {int(codes[key]) - 8: name for key, name in expected.items()} == PC


def test_the_mac_table_has_the_codes_that_pyglet_lists():
    source = (Path(pyglet.__file__).parent / "libs/darwin/quartzkey.py").read_text("utf-8")
    theirs = {int(code, 16): n.lower() for n, code in re.findall(r"QZ_(\w+) = (0x\w+)", source)}
    words = {"backquote": "grave", "equals": "equal", "quote": "apostrophe"}
    words |= {"leftbracket": "bracketleft", "rightbracket": "bracketright"}
    words |= {"kp_plus": "num_add", "kp_minus": "num_subtract", "kp_period": "num_decimal"}
    assert {c: words.get(theirs[c]) or re.sub("^kp_?", "num_", theirs[c]) for c in MAC} == MAC
    assert set(PC.values()) <= set(MAC.values()) <= set(NAMES)


def test_the_default_keys_of_each_task(tmp_path):
    keys = ("up", "num_8", "num_2", "left", "num_4", "num_6", "1", "num_1", "2")
    for text, names in {
        COMPLETION: "up up down left left right 1 num_1 2",
        EXTRAPOLATION: "up up down left num_4 num_6 1 num_1 2",
        SMOOTHNESS: "up num_8 second first first second first first second",
    }.items():
        config = load(tmp_path, text)
        assert [event.name for event in pressed(config, *keys)] == names.split()
        assert [e.confirming for e in pressed(config, "enter", "space", "up")] == [1, 1, 0]


def test_a_response_box_replaces_the_keys_and_not_the_stimuli(tmp_path):
    box = "input:\n  up: 1\n  down: [2, F5]\n  left: A, ;\n  confirm: 4\n"
    config = load(tmp_path, COMPLETION + box)
    events = pressed(config, "1", "f5", "semicolon", "up", "num_8", "right", "num_4", "enter")
    assert [event.name for event in events[:4]] == ["up", "down", "left", ""]
    assert [event.presses("up", "left") for event in events[4:]] == [False] * 4
    assert [event.confirming for event in events] == [False] * 6 + [True, False]
    assert stored_config(config.model_dump(mode="json")) == config
    materials = task_class("completion").materials
    assert materials(config).fingerprint == materials(load(tmp_path, COMPLETION)).fingerprint
    lines = describe(config)[1]
    assert "Note: `text.instructions` says Enter, arrow, but `input` names other keys." in lines
    assert not [line for line in describe(load(tmp_path, COMPLETION))[1] if "Note" in line]


def test_two_buttons_can_both_answer_and_turn_pages(tmp_path):
    config = load(
        tmp_path, EXTRAPOLATION + "input: {up: left, down: right, confirm: [left, right]}"
    )
    events = pressed(config, "left", "right")
    assert [(event.name, event.confirming) for event in events] == [("up", True), ("down", True)]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("up: left", "`up: left` shares the key left with `left`"),
        ("confirm: down", "`confirm: down` shares the key down with `down`"),
        ("confirm: y", "`confirm: y` shares the key y with `stop`"),
        ("up: escape", "kept for the operator"),
        ("up: pagup", "the nearest is pageup"),
        ("up: ж", "its place on a US keyboard"),
        ("up: []", "too few entries"),
        ("stop: Return\n  confirm: space", "cannot have Enter"),
    ],
)
def test_keys_that_cannot_work_are_refused_with_their_line(tmp_path, line, message):
    with pytest.raises(InputError, match=f"line 3: .*{re.escape(message)}"):
        load(tmp_path, f"{COMPLETION}input:\n  {line}\n")


@pytest.mark.parametrize(
    ("place", "symbol", "answer"),
    [
        ("y", "user_key(1d)", "y"),  # Russian
        ("z", "Y", "y"),  # German
        ("y", "Z", "y"),
        ("y", "N", "n"),  # what is printed on the key comes first
        ("l", "N", "n"),  # Dvorak
        ("j", "J", None),
    ],
)
def test_a_page_that_names_a_letter_takes_that_letter_or_its_place(place, symbol, answer):
    event = Keymap(Input()).event("press", 0, Key.of(place, symbol))
    assert event.typed("y", "n") == answer


@pytest.mark.parametrize("name", ["किरण", "सीता", "தமிழ்", "น้ำ", "Ọ̀ṣun", "محمَّد", "José", "𠮷田"])
def test_an_id_may_have_the_signs_of_any_script(name):
    assert check_id(f" {name}") == name


@pytest.mark.parametrize("name", ["िक", "a\u200db", "P1\ufe0f", "P\u034f1", "क/ि", "𠮷" * 64])
def test_an_id_has_nothing_unseen_and_fits_a_file_name(name):
    with pytest.raises(InputError, match="cannot be a participant ID"):
        check_id(name)


def test_macos_events_come_as_keys_however_many_windows_have_opened(monkeypatch):
    names = {1: "Y", 2: "UP", 3: "NUM_ENTER"}
    view = SimpleNamespace(getSymbol=lambda event: event.symbol)
    window = SimpleNamespace(key=SimpleNamespace(symbol_string=names.get))
    monkeypatch.setitem(sys.modules, "pyglet.window.cocoa", SimpleNamespace(pyglet_view=view))
    monkeypatch.setitem(vars(pyglet), "window", window)
    for _ in range(2):
        macos.adapt(SimpleNamespace(backend=None))
    events = [(0x06, 1), (0x10, None), (0x7E, 2), (0x4C, 3), (0x66, None)]
    keys = [view.getSymbol(SimpleNamespace(keyCode=lambda c=c: c, symbol=s)) for c, s in events]
    found = [(key.place, key.letter) for key in keys]
    assert found == [("z", "y"), ("y", ""), ("up", ""), ("enter", ""), ("", "")]
