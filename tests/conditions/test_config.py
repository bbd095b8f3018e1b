import math
import re
import subprocess
import sys

import pytest
from sittings import write_ellipses

from amodal.common.errors import InputError
from amodal.conditions.loading import load_config, stored_config

INLINE = "conditions: [{shapes: natural, gap_percent: 25, trials: 3}]\n"


def load(folder, text, encoding="utf-8"):
    (folder / "config.yaml").write_bytes(text.encode(encoding))
    return load_config(folder / "config.yaml")


def test_the_shipped_config_shows_the_defaults(tmp_path, repo):
    shipped = load_config(repo / "config.yaml")
    bare = load(tmp_path, f"name: thesis\nconditions: '{repo / 'conditions' / 'thesis.yaml'}'")
    assert shipped == bare == stored_config(shipped.model_dump(mode="json"))
    assert 4 * shipped.px_per_deg == pytest.approx(60 * math.tan(math.radians(4)) * 2560 / 59.7)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_values_are_read_as_typed(tmp_path, encoding):
    config = load(
        tmp_path,
        "Seed: 010\r\nname: no\r\ndisplay:\r\n  width_cm: 53,1\r\n  resolution_px: 1920x1080\r\n"
        "procedure:\r\nstimulus: {centre: Probe line}\r\ntext: {ending: Merci à vous}\r\n"
        "conditions:\r\n- &a {shapes: Natural, gap_percent: 25%, trials: 3}\r\n"
        "- {<<: *a, gap_percent: 12.5}\r\n",
        encoding,
    )
    assert (config.seed, config.name, config.text.ending) == (10, "no", "Merci à vous")
    assert (config.display.width_cm, config.display.resolution_px) == (53.1, (1920, 1080))
    assert config.stimulus.centre == "probe_line"
    assert [(c.shapes, c.gap_percent) for c in config.conditions] == [
        ("natural", 25),
        ("natural", 12.5),
    ]


def test_conditions_from_a_spreadsheet(tmp_path):
    (tmp_path / "lists").mkdir()
    write_ellipses(tmp_path / "lists" / "own.csv", 9)
    table = (
        "My study;;\r\n\r\nShapes;Gap percent;Trials;Notes\r\n"
        "own.csv;12,5%;4;ok\r\n;;\r\nnatural;50;2\r\n"
    )
    (tmp_path / "lists" / "c.csv").write_bytes(table.encode("utf-8-sig"))
    config = load(tmp_path, "conditions: lists\\c.csv")
    rows = [(c.label, c.gap_percent, c.trials) for c in config.conditions]
    assert rows == [("own", 12.5, 4), ("natural", 50, 2)]


def test_all_faults_come_at_once_with_file_line_and_value(tmp_path):
    (tmp_path / "c.yaml").write_text(
        "- {shapes: lost.csv, gap_percent: 10, trials: 5}\n"
        "- {shapes: natural, gap_percent: 25, trials: 500}\n"
        "- {shapes: synthetic, gap_percent: 0.25, trials: 5}\n"
    )
    text = "conditions: c.yaml\nsed: 4\nstimulus:\n  dots: 120\n  dots: 90\n  radius_deg: -4\n"
    with pytest.raises(InputError) as caught:
        load(tmp_path, text)
    expected = [
        r"config.yaml, line 5: dots is on line 4 too",
        r"c.yaml, line 1: `shapes: lost.csv` is not a file",
        r"c.yaml, line 2: `trials: 500` is too many: natural has 408 shapes",
        r"c.yaml, line 3: `gap_percent: 0.25` would hide 0 of 120 dots",
        r"config.yaml, line 2: `sed: 4` is not a key; the nearest is seed",
        r"config.yaml, line 6: `radius_deg: -4` is too small",
    ]
    for pattern, line in zip(expected, str(caught.value).splitlines(), strict=True):
        assert re.search(pattern, line)


BOMB = "a: &a [x, x, x, x, x, x, x, x, x]\n" + "".join(
    f"{new}: &{new} [{', '.join([f'*{old}'] * 9)}]\n"
    for old, new in zip("abcdefgh", "bcdefghi", strict=True)
)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (INLINE + "display:\n\twidth_cm: 50", "line 3: YAML allows no tab"),
        ("seed:\u00a01\n" + INLINE, "line 1: YAML allows no no-break space"),
        (INLINE + "display: {width_cm: 59,7}", "decimals after a comma"),
        (INLINE + "display: {width_cm: .nan}", "is not a number"),
        (INLINE + "display: {resolution_px: [1920]}", "not a width and a height"),
        (INLINE + "display:\n  background: #ffffff", "in quotes if it starts with #"),
        (INLINE + "stimulus: {probe_colour: [1, 0, 0]}", "is not a colour"),
        (INLINE + "stimulus: {dot_colour: gainsboro}", "the background's colour"),
        (INLINE + "stimulus: {dot_arcmin: 0.02}", "too small to draw"),
        (INLINE + "procedure: {practice_trials: 2.5}", "not a whole number"),
        (INLINE + "mouse: true", "belongs under response"),
        (INLINE + "text: {rest: '{left} to go'}", "unknown placeholder"),
        (INLINE + "task: search", "is not a task"),
        (INLINE.replace("}]", "}, {shapes: natural, gap_percent: 25, trials: 1}]"), "there twice"),
        ("conditions: lost.yaml", "line 1: `conditions: lost.yaml` is not a file"),
        ('conditions: "C:\\Users\\c.yaml"', "Write paths with /"),
        ("seed: 1", "`conditions` is missing"),
        ("", "a config holds lines like"),
        ("a: " + "[" * 5000, "more than 12 levels"),
        ("a: &a [*a]", "more than 12 levels"),
        (BOMB, "20000 values"),
    ],
    ids=lambda value: value[-30:],
)
def test_a_fault_is_named(tmp_path, text, message):
    with pytest.raises(InputError, match=re.escape(message)):
        load(tmp_path, text)


def test_another_encoding_is_named_not_guessed(tmp_path):
    with pytest.raises(InputError, match="line 2: this is not UTF-8"):
        load(tmp_path, INLINE + "text: {ending: Спасибо}", "cp1251")


def test_init_makes_a_study_that_checks_and_overwrites_nothing(tmp_path, amodal):
    amodal("init", tmp_path)
    out = amodal("check", "--pictures", "shots", cwd=tmp_path).stdout
    assert "600 trials after 5 for practice: about 58 min" in out
    assert "44.98 pixels per degree" in out
    assert len(list((tmp_path / "shots").glob("*.png"))) == 12
    for study in (tmp_path / "studies").glob("*.yaml"):
        assert load_config(study).conditions
    (tmp_path / "config.yaml").write_text("mine")
    assert "already" in amodal("init", tmp_path, ok=False).stderr
    assert (tmp_path / "config.yaml").read_text() == "mine"


@pytest.mark.parametrize(
    "arguments", [["--help"], ["check"], ["check", "--config", "studies/motion.yaml"]]
)
def test_help_and_check_load_neither_numba_nor_psychopy(repo, arguments):
    command = [sys.executable, "-X", "importtime", "-m", "amodal", *arguments]
    done = subprocess.run(command, cwd=repo, capture_output=True, encoding="utf-8", check=True)
    loaded = {line.split("|")[-1].strip() for line in done.stderr.splitlines()}
    assert "typer" in loaded
    assert not loaded & {"numba", "psychopy"}


@pytest.mark.parametrize(("encoding", "noted"), [("cp1251", True), ("utf-8", False)])
def test_a_table_that_leaves_its_encoding_open_is_noted(tmp_path, capsys, encoding, noted):
    table = "shapes,gap_percent,trials,shape_class\nnatural,25,2,звери\n"
    (tmp_path / "c.csv").write_bytes(table.encode(encoding))
    (tmp_path / "config.yaml").write_text("conditions: c.csv")
    load_config(tmp_path / "config.yaml")
    assert ("c.csv: its letters were read as" in capsys.readouterr().err) == noted
