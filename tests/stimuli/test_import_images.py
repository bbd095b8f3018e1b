import base64
import gzip
import io

import numpy as np
import pytest
from figures import ELLIPSE, FIGURES, STAR, assert_well_formed, mask, miss, picture, svg
from PIL import Image, ImageDraw, ImageFilter, PngImagePlugin

from amodal.stimuli.importing.found import Options
from amodal.stimuli.importing.reading import read_file
from amodal.stimuli.spacing import even_dots

CLEAR = (0, 0, 0, 0)


def read(path, **options):
    (found,) = read_file(Options(**options), path)
    return found


def assert_is(path, truth, within=0.005, **options):
    found = read(path, **options)
    assert found.points is not None, found.remark
    (dots,) = even_dots([found.points], 120)
    assert_well_formed(dots)
    assert miss(dots, truth) < within
    return found


def noisy(inside):
    grey = np.where(inside, 70, 200) + np.random.default_rng(0).normal(0, 8, inside.shape)
    return Image.fromarray(grey.astype(np.uint8))


def marred(inside):
    image = picture(inside)
    draw = ImageDraw.Draw(image)
    draw.ellipse((230, 210, 290, 270), "white")
    for corner in ((0, 0), (20, 440), (490, 30)):
        draw.rectangle((*corner, corner[0] + 4, corner[1] + 4), "black")
    return image


def on_card(inside):
    image = Image.new("RGBA", (600, 600))
    image.paste(picture(inside), (30, 50))
    return image


def framed(inside):
    image = picture(inside)
    ImageDraw.Draw(image).rectangle((0, 0, 519, 479), outline="black", width=3)
    return image


def cropped(inside):
    return picture(inside[inside.any(axis=1)][:, inside.any(axis=0)], (255,) * 3, (0,) * 3)


def two_toned(inside):
    image = picture(inside)
    image.paste(picture(inside, (215, 215, 180)).crop((0, 0, 300, 480)))
    return image


def palette_with_clear(inside):
    image = Image.fromarray(inside.astype(np.uint8)).convert("P")
    image.putpalette([9, 9, 9, 9, 9, 9])
    image.info["transparency"] = 0
    return image


LOOKS = {
    **{f"dark.{end}": picture for end in ("png", "gif", "jpg", "bmp", "tif", "webp")},
    **{
        f"light.{end}": lambda m: picture(m, (255,) * 3, (0,) * 3)
        for end in ("PNG", "gif", "jpeg", "bmp", "tiff")
    },
    "black on clear.png": lambda m: picture(m, (0, 0, 0, 255), CLEAR),
    "white on clear.tif": lambda m: picture(m, (255,) * 4, (255, 255, 255, 0)),
    "translucent.png": lambda m: picture(m, (0, 0, 0, 80), CLEAR),
    "opaque with alpha.png": lambda m: picture(m).convert("RGBA"),
    "clear.gif": palette_with_clear,
    "one bit.png": lambda m: Image.fromarray(~m),
    "zero and one.png": lambda m: Image.fromarray(m.astype(np.uint8)),
    "16 bit.png": lambda m: Image.fromarray(np.where(m, 900, 40_000).astype(np.uint16)),
    "big-endian.tif": lambda m: Image.fromarray(np.where(m, 900, 4000).astype(">u2")),
    "float.tif": lambda m: Image.fromarray(m.astype(np.float32)),
    "cmyk.jpg": lambda m: picture(m).convert("CMYK"),
    "equally bright.png": lambda m: picture(m, (255, 0, 0), (0, 130, 0)),
    "soft.png": lambda m: picture(m).filter(ImageFilter.GaussianBlur(1)),
    "noisy.png": noisy,
    "hole and specks.png": marred,
    "card.png": on_card,
    "frame.png": framed,
    "touching.png": cropped,
    "two tones.png": two_toned,
}


@pytest.mark.parametrize("figure", FIGURES)
@pytest.mark.parametrize("name", LOOKS)
def test_a_silhouette_comes_back_within_half_a_percent(tmp_path, figure, name):
    LOOKS[name](mask(FIGURES[figure])).save(tmp_path / name)
    assert_is(tmp_path / name, FIGURES[figure])


@pytest.mark.parametrize("ending", ["jpg", "tif", "png"])
def test_a_photo_is_turned_as_its_camera_says(tmp_path, ending):
    exif = Image.Exif()
    exif[0x0112], exif[0x013B] = 6, "A lab"
    picture(mask(STAR)).rotate(90, expand=True).save(tmp_path / f"a.{ending}", exif=exif)
    assert assert_is(tmp_path / f"a.{ending}", STAR).notes["credit"] == "A lab"


def test_a_small_object_in_a_large_picture_keeps_its_detail(tmp_path):
    image = Image.new("1", (5000, 4000), 1)
    image.paste(Image.fromarray(~mask(STAR)), (4400, 37))
    text = PngImagePlugin.PngInfo()
    text.add_text("Copyright", "CC0")
    image.save(tmp_path / "large.png", pnginfo=text)
    assert assert_is(tmp_path / "large.png", STAR).notes["licence"] == "CC0"


def test_a_closed_pen_line_is_filled(tmp_path):
    image = Image.new("L", (900, 900), 255)
    ImageDraw.Draw(image).polygon((ELLIPSE * [400, -400] + 450).ravel().tolist(), outline=0)
    image.save(tmp_path / "line.png")
    assert_is(tmp_path / "line.png", ELLIPSE)


def test_a_square_is_a_shape_and_not_a_card(tmp_path):
    square = np.array([[-1, -1], [1, -1], [1, 1], [-1, 1.0]])
    for look in (picture, LOOKS["black on clear.png"]):
        look(mask(square, 220)).save(tmp_path / "square.png")
        assert_is(tmp_path / "square.png", square)


def test_each_page_of_a_stack_is_a_shape(tmp_path):
    pages = [picture(mask(points)) for points in FIGURES.values()]
    pages[0].save(tmp_path / "stack.tif", save_all=True, append_images=pages[1:])
    found = read_file(Options(), tmp_path / "stack.tif")
    assert [each.place for each in found] == ["page 1", "page 2"]
    assert miss(found[1].points, STAR) < 0.005


def test_an_ambiguous_ground_is_refused_until_it_is_named(tmp_path):
    hill = np.array([[-1.3, -1.2], [1.3, -1.2], [1.3, 0], [0, 0.8], [-1.3, 0]])
    picture(mask(hill)).save(tmp_path / "hill.png")
    assert "--figure dark" in read(tmp_path / "hill.png").remark
    assert "edge of the picture" in assert_is(tmp_path / "hill.png", hill, figure="dark").remark


@pytest.mark.parametrize(
    ("image", "reason"),
    [
        (Image.new("RGB", (90, 90), "white"), "blank"),
        (Image.new("RGBA", (90, 90)), "blank"),
        (Image.new("L", (1, 1)), "blank"),
        (noisy(np.zeros((200, 200), bool)), "nothing stands out"),
        (picture(np.hstack([mask(STAR), mask(ELLIPSE)])), "2 large separate objects"),
        (picture(mask(ELLIPSE, 5)), "under 16 pixels"),
        (picture(mask(ELLIPSE) & ~mask(ELLIPSE, 195) & (np.arange(520) < 400)), "thin"),
    ],
)
def test_a_picture_without_one_outline_is_refused_with_its_reason(tmp_path, image, reason):
    image.save(tmp_path / "bad.png")
    found = read(tmp_path / "bad.png")
    assert found.points is None and reason in found.remark


@pytest.mark.parametrize("ending", ["png", "gif", "jpg", "bmp", "tif"])
@pytest.mark.filterwarnings("ignore:Corrupt EXIF", "ignore:Truncated File")
def test_a_file_cut_short_is_called_damaged(tmp_path, ending):
    path = tmp_path / f"cut.{ending}"
    picture(mask(STAR)).save(path)
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    assert "damaged" in read(path).remark


DRAWINGS = {
    "plain": svg,
    "white": lambda p: svg(p, paint='fill="white"'),
    "stroked": lambda p: svg(p, paint='fill="none" stroke="red" stroke-width=".002"'),
    "on a page": lambda p: svg(p, before='<rect x="-2" y="-2" width="4" height="4" fill="#fed"/>'),
    "millimetres": lambda p: svg(p + np.array([4, -5]), 'width="2.2mm" height="2.7mm"'),
    "small on its page": lambda p: svg(p, 'width="1e9" height="1e9" viewBox="-2 -9 25 25"'),
    "no namespace": lambda p: svg(p).replace('xmlns="http://www.w3.org/2000/svg"', ""),
    "pale in part": lambda p: svg(
        p,
        before='<linearGradient id="g"><stop/><stop offset=".5" stop-opacity=".2"/>'
        '<stop offset="1"/></linearGradient>',
        paint='fill="url(#g)"',
    ),
    "transformed": lambda p: svg(p * [-1, 1], before='<g transform="scale(-1 1)">', after="</g>"),
}


@pytest.mark.parametrize("figure", FIGURES)
@pytest.mark.parametrize("name", DRAWINGS)
def test_a_drawing_comes_back_within_half_a_percent(tmp_path, figure, name):
    (tmp_path / "a.svg").write_text(DRAWINGS[name](FIGURES[figure]))
    assert_is(tmp_path / "a.svg", FIGURES[figure])


def test_a_compressed_drawing_of_an_inline_picture_keeps_its_credit(tmp_path):
    picture(mask(STAR)).save(png := io.BytesIO(), "PNG")
    link = f"data:image/png;base64,{base64.b64encode(png.getvalue()).decode()}"
    content = (
        f'<image width="520" height="480" href="{link}"/><metadata xmlns:c="c">'
        '<c:creator><c:title>Zoë</c:title></c:creator><c:license c:resource="CC0"/></metadata>'
    )
    drawing = svg([], 'width="520" height="480"', content)
    (tmp_path / "a.svgz").write_bytes(gzip.compress(drawing.encode()))
    assert assert_is(tmp_path / "a.svgz", STAR).notes == {"credit": "Zoë", "licence": "CC0"}


@pytest.mark.parametrize(
    "element",
    [
        '<image {box} href="{path}"/>',
        '<image {box} xlink:href="other.png"/>',
        '<image {box} href="{uri}"/>',
        '<image {box} href="data:image/svg+xml;base64,{nested}"/>',
        '<filter id="f"><feImage href="{path}"/></filter><rect {box} filter="url(#f)"/>',
        '<use href="other.svg#a"/>',
    ],
)
def test_a_linked_file_is_not_drawn(tmp_path, monkeypatch, element):
    monkeypatch.chdir(tmp_path)
    path, box = tmp_path / "other.png", 'x="0" y="0" width="1.2" height="1.1"'
    Image.new("RGB", (12, 11)).save(path)
    (tmp_path / "other.svg").write_text(svg([], before=f'<rect id="a" {box}/>'))
    nested = base64.b64encode(svg([], before=f'<image {box} href="{path}"/>').encode()).decode()
    link = element.format(box=box, path=path, uri=path.as_uri(), nested=nested)
    (tmp_path / "a.svg").write_text(svg(STAR, after=link))
    assert "links to other files were not followed" in assert_is(tmp_path / "a.svg", STAR).remark


def test_an_outside_entity_is_not_read(tmp_path):
    (tmp_path / "other.xml").write_text('<circle r="1"/>')
    entity = f'<!DOCTYPE svg [<!ENTITY e SYSTEM "{(tmp_path / "other.xml").as_uri()}">]>'
    (tmp_path / "a.svg").write_text(entity + svg([], before="&e;"))
    found = read(tmp_path / "a.svg")
    assert found.points is None and "entity" in found.remark
