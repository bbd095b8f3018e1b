import re
import struct
import zlib
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from figures import ELLIPSE, STAR, assert_well_formed, mask, miss, picture, svg
from guides import follow
from PIL import Image

from amodal.common.errors import InputError
from amodal.stimuli import commands, load_shapes, sets
from amodal.stimuli.comparison import Summary
from amodal.stimuli.geometry import radii
from amodal.stimuli.importing.workers import run_limited
from amodal.stimuli.sheets import contact_sheet


def draw_animals(folder, count):
    folder.mkdir()
    for name, points in list(load_shapes("natural").items())[: count * 7 : 7]:
        centred = points - points.mean(axis=0)
        picture(mask(centred / radii(centred).max())).save(folder / f"{name}.png")


def png_that_claims(width, height):
    def chunk(content):
        return (
            struct.pack(">I", len(content) - 4) + content + struct.pack(">I", zlib.crc32(content))
        )

    header = chunk(b"IHDR" + struct.pack(">IIBBBBB", width, height, 8, 0, 0, 0, 0))
    return (
        b"\x89PNG\r\n\x1a\n" + header + chunk(b"IDAT" + zlib.compress(bytes(99))) + chunk(b"IEND")
    )


def test_a_mixed_folder_gives_its_good_shapes_with_credits_and_lists_the_rest(amodal, tmp_path):
    folder, out = tmp_path / "my [red] shapes", tmp_path / "set.csv"
    (folder / "more").mkdir(parents=True)
    picture(mask(STAR)).save(folder / "étoile.png")
    (folder / "more" / "étoile.svg").write_text(svg(STAR * [-1, 1]))
    np.save(folder / "=oval.npy", ELLIPSE[::-1])
    (folder / "broken.jpg").write_bytes(b"not a picture")
    (folder / "huge.png").write_bytes(png_that_claims(60_000, 60_000))
    (folder / "._étoile.png").write_bytes(b"what macOS leaves on a memory stick")
    (folder / "notes.txt").write_text("Drawn in May")
    (folder / "Credits.csv").write_text(
        "File;Credit;License;Grade\nÉtoile;Lab A;CC0;A\nsatr.png;Lab C\n", "utf-8"
    )

    printed = amodal("shapes", "import", folder, "--out", out, "--credit", "Lab B").stdout
    assert "Refused (2)" in printed and "broken.jpg: it is damaged" in printed
    assert "huge.png: it is too large: 60000" in printed
    assert "toile-2 repeats or mirrors" in printed and "allow 3 trials" in printed
    assert "no imported file is called 'satr.png'" in printed
    shapes = load_shapes(out)
    for name, truth in {"=oval": ELLIPSE, "étoile": STAR * [-1, 1], "étoile-2": STAR}.items():
        assert_well_formed(shapes[name])
        assert miss(shapes[name], truth) < 0.005
    notes = {outline.name: outline.notes for outline in sets.read_outlines(out)}
    assert [each["credit"] for each in notes.values()] == ["Lab B", "Lab B", "Lab A"]
    assert (notes["étoile"]["source"], notes["étoile-2"]["licence"]) == ("more/étoile.svg", "CC0")
    assert sets.preferred(out) == {"étoile-2"}

    commands.import_([out], tmp_path / "again.csv")
    assert (tmp_path / "again.csv").read_bytes() == out.read_bytes()


def test_no_file_of_the_users_is_replaced_or_written_in_vain(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    mine = Path("mine.csv")
    sets.write_shapes([sets.Outline("star", STAR)], mine)
    for name in ("taken.csv", "mine-sheet.pdf", "page-2.png"):
        Path(name).write_text("mine")
    for call, message in (
        (lambda: commands.import_([mine], Path("taken.csv")), "--overwrite"),
        (lambda: commands.synthesize(Path("taken.csv")), "--overwrite"),
        (lambda: commands.synthesize(mine, "mine.csv", overwrite=True), "also the input"),
        (lambda: commands.show("mine.csv", out=Path("page.png")), "page-2.png already exists"),
        (lambda: commands.import_([Path("lost")], Path("new.csv")), "no such file or folder"),
        (lambda: commands.import_([mine], Path("new.csv"), dots=3), "8 to 2000 dots"),
        (lambda: commands.import_([Path("*.pdf")], Path("new.csv")), "nothing was written"),
    ):
        with pytest.raises(InputError, match=message):
            call()
    commands.show("mine.csv")
    assert Path("mine-sheet-2.pdf").read_bytes().startswith(b"%PDF")
    assert sum(path.read_bytes() == b"mine" for path in Path().iterdir()) == 3
    assert len(list(Path().iterdir())) == 5


def test_a_reader_that_crashes_hangs_or_swells_costs_only_its_file():
    jobs = [
        "__import__('os')._exit(3)",
        "any(iter(int, 1))",
        "[*map(bytearray, [999] * 10**6)]",
        "42",
    ]
    crash, hang, swell, fine = dict(run_limited(eval, jobs, 2, 300)).values()
    assert "crashed" in crash and "more than 2 s" in hang and "300 MB" in swell and fine == 42


def test_a_sheet_scales_like_a_trial_and_keeps_names_as_text(tmp_path, capsys):
    oval = np.array([[-9, 0], [0, -4], [9, 0], [0, 4.0]])
    outlines = [sets.Outline(r"$\nope$ 鳥", oval), sets.Outline("copy", oval * 5 + 70)]
    sets.write_shapes(outlines, tmp_path / "_two.csv")
    axes = contact_sheet(Summary.of("two", load_shapes(tmp_path / "_two.csv")), 0, False).axes[0]
    first, second = (line.get_xydata() for line in axes.lines)
    np.testing.assert_allclose(second - first, np.tile([1, 0], (120, 1)), atol=1e-3)
    assert axes.texts[-1].get_text() == "copy\n= $\\nope$ 鳥"

    commands.show(str(tmp_path / "_two.csv"), str(tmp_path / "_two.csv"), tmp_path / "a.png")
    assert re.search(r"distinct shapes +1 +1 .*\n.*\nKS .* 0\.0000", capsys.readouterr().out)
    with Image.open(tmp_path / "a-3.png") as measures:
        assert measures.width > 1000


@pytest.mark.slow
def test_the_guide_leads_from_a_folder_of_images_to_an_analysed_pilot(amodal, repo, tmp_path):
    draw_animals(tmp_path / "silhouettes", 10)
    folder, printed = follow(repo / "docs" / "shapes.md", amodal, tmp_path)
    assert "Chains: mixed" in printed and "NOT" not in printed
    (summary,) = (folder / "report").rglob("summary.csv")
    people = pd.read_csv(summary).query("system == 'human'")
    assert sorted(people["shape_class"]) == ["controls", "controls", "mine", "mine"]
    assert people["mae"].gt(0).all() and (folder / "report" / "report.html").exists()
