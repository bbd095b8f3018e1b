"""`amodal shapes cut`: its files, what it remembers, and the way from there to a pilot."""

from pathlib import Path

import cv2
import numpy as np
import pandas as pd
import pytest
from guides import follow
from photographs import animal, mask_of, photograph, region_f
from PIL import Image

from amodal.common.errors import InputError
from amodal.stimuli import sets
from amodal.stimuli.commands import import_
from amodal.stimuli.grouping import segmenter
from amodal.stimuli.grouping.commands import cut

TRUE = mask_of(animal(51))
TWO = mask_of(animal(0), (85, 150), 70), mask_of(animal(51), (240, 110), 55)
PHOTOS, OUT = [Path("photos")], Path("masks")


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    PHOTOS[0].mkdir()


def save(name, pixels=None, **options):
    (path := PHOTOS[0] / name).parent.mkdir(exist_ok=True)
    Image.fromarray(photograph(TRUE) if pixels is None else pixels).save(path, **options)


def mask(name):
    with Image.open(OUT / f"{name}.png") as image:
        return np.asarray(image.convert("L")) > 127


def test_photographs_become_masks_and_then_shapes_with_their_credits(capsys):
    turned = Image.Exif()
    turned.update({274: 6, 315: "In the file"})
    save("upright.jpg", np.rot90(photograph(TRUE)), exif=turned)
    save("turned.tif", np.rot90(photograph(TRUE)), exif=turned)
    save("more/é <b>.png")
    save("deep.png", photograph(TRUE)[..., 1].astype(np.uint16) * 200)
    save("deep.bmp")
    Path("photos/broken.jpg").write_text("no picture")
    Path("photos/phone.HEIC").write_text("?")
    Path("photos/credits.csv").write_text("File;Author;License;Grade\nmore/é <b>;李;CC0;A", "utf-8")
    cut(PHOTOS, OUT, credit="Our lab")
    said = capsys.readouterr().out
    assert "broken.jpg: it is damaged" in said and "HEIC: its format cannot be read" in said
    for name in ("upright", "turned", "more/é <b>", "deep"):
        assert region_f(mask(name), TRUE) > 0.93
    assert mask("deep-png").shape == TRUE.shape
    page = (OUT / "sheet.html").read_text("utf-8")
    assert "é &lt;b&gt;" in page and "<b>" not in page

    import_([OUT], Path("mine.csv"))
    notes = {own.name: own.notes for own in sets.read_outlines("mine.csv")}
    assert len(notes) == 5 and notes["deep"]["credit"] == "Our lab"
    assert [notes["upright"][key] for key in ("credit", "source")] == ["In the file", "upright.jpg"]
    assert [notes["é <b>"][key] for key in ("credit", "licence", "grade")] == ["李", "CC0", "A"]


def test_import_points_a_photograph_here_and_repeats_a_doubt(capsys):
    save("edge.jpg", photograph(mask_of(animal(51), (20, 140))))
    with pytest.raises(InputError):
        import_(PHOTOS, Path("mine.csv"))
    assert "amodal shapes cut" in capsys.readouterr().out
    cut(PHOTOS, OUT)
    assert "Doubtful (1)" in capsys.readouterr().out
    import_([OUT], Path("mine.csv"))
    assert "a doubtful cut" in capsys.readouterr().out


def test_choices_are_remembered_and_no_edited_mask_is_replaced(capsys):
    save("two.png", photograph(*TWO))
    save("one.png")
    for true in TWO:
        cut(PHOTOS, OUT, point=["TWO.png={1:.0f}, {0:.0f}".format(*np.argwhere(true).mean(axis=0))])
        cut(PHOTOS, OUT)
        assert region_f(mask("two"), true) > 0.9
    assert "Cut 0 anew" in capsys.readouterr().out
    cut(PHOTOS, OUT, box=["two=160,230,5,70"])
    assert region_f(mask("two"), TWO[0]) > 0.9
    cut(PHOTOS, OUT, pick=["two=2"])
    assert region_f(mask("two"), TWO[0]) < 0.97

    Image.fromarray(TWO[1]).save(OUT / "one.png")
    with pytest.raises(InputError, match="No mask was written"):
        cut(PHOTOS, OUT, point=["one=160,120"])
    assert (mask("one") == TWO[1]).all() and "edited since" in (OUT / "sheet.html").read_text(
        "utf-8"
    )
    cut(PHOTOS, OUT, overwrite=True)
    assert region_f(mask("one"), TRUE) > 0.93


def test_what_cannot_be_done_is_refused_with_its_mend(capsys, monkeypatch):
    with pytest.raises(InputError, match="no photograph there"):
        cut(PHOTOS, OUT)
    save("one.png")
    save("blank.png", np.zeros((50, 50), np.uint8))
    save("strip.png", np.eye(30, 900, dtype=np.uint8))
    before = Path("photos/one.png").read_bytes()
    monkeypatch.setattr(segmenter, "find_spec", lambda name: None)
    for out, options, message in (
        (PHOTOS[0], {"overwrite": True}, "a folder of its own"),
        (OUT, {"point": ["oen=3,4"]}, "such as one"),
        (OUT, {"box": ["one=3,4"]}, "write it like --box NAME="),
        (OUT, {"pick": ["one=0"]}, "write it like --pick"),
        (OUT, {"refine": "sam"}, r"amodal\[vision\]"),
        (OUT, {"point": ["one=400,4"]}, "No mask was written"),
    ):
        with pytest.raises(InputError, match=message):
            cut(PHOTOS, out, **options)
    said = capsys.readouterr().out
    assert "outside its 320 × 240 pixels" in said and "it is blank" in said and "900 × 30" in said
    assert Path("photos/one.png").read_bytes() == before and not OUT.exists()


def test_a_photograph_may_change_but_another_of_its_name_takes_nothing_over(capsys):
    save("a/one.png", photograph(TWO[0]))
    save("b/one.png", photograph(TWO[1]))
    for name in "ab":
        cut([PHOTOS[0] / name], OUT)
    assert "another photograph of that name" in capsys.readouterr().out
    assert region_f(mask("one"), TWO[0]) > 0.9
    save("a/one.png")
    cut([PHOTOS[0] / "a"], OUT)
    assert region_f(mask("one"), TRUE) > 0.9


def test_masks_inside_the_folder_of_photographs_are_not_cut_again():
    save("one.png")
    for _ in range(2):
        cut(PHOTOS, PHOTOS[0] / "masks")
    assert [path.name for path in PHOTOS[0].glob("masks/**/*.png")] == ["one.png"]


@pytest.mark.parametrize("form", ["frames", "tif", "avi"])
def test_a_clip_gives_one_outline_a_frame(form):
    masks = [mask_of(animal(51), (130 + 9 * t, 120), 90) for t in range(3)]
    frames = [*map(photograph, masks)]
    if form == "frames":
        for number, frame in zip((8, 9, 10), frames, strict=True):
            save(f"walk/{number}.png", frame)
    elif form == "tif":
        save("walk.tif", frames[0], save_all=True, append_images=map(Image.fromarray, frames[1:]))
    else:
        video = cv2.VideoWriter("photos/walk.avi", cv2.VideoWriter.fourcc(*"MJPG"), 10, (320, 240))
        for frame in frames:
            video.write(frame[..., ::-1].copy())
        video.release()
    cut(PHOTOS, OUT, frames=form == "frames")
    for number, true in enumerate(masks, start=1):
        assert region_f(mask(f"walk-{number:03}"), true) > 0.92


@pytest.mark.slow
def test_the_guide_leads_from_a_folder_of_photographs_to_an_analysed_pilot(amodal, repo, tmp_path):
    for number in range(10):
        save(f"{number}.jpg", photograph(mask_of(animal(17 * number))))
    save("heron.jpg", photograph(mask_of(animal(289), (320, 240), 200, (640, 480))))
    folder, printed = follow(repo / "docs" / "photographs.md", amodal, tmp_path)
    assert "has masks of 11" in printed
    summary = pd.read_csv(folder / "report" / "summary.csv")
    assert set(summary["shape_class"]) == {"mine", "abstract"}
    assert summary.query("system in ['human', 'parts']")["mae"].gt(0).sum() == 8
