"""Plots, tight crops, label masks and scientific image formats."""

import numpy as np
import pytest
import tifffile
from figures import F_PX, F, assert_like, f_mask, picture, refusal
from matplotlib import style
from matplotlib.figure import Figure
from PIL import Image, ImageDraw
from scipy import ndimage

from amodal.stimuli.importing.found import Options
from amodal.stimuli.importing.reading import read_file

BLOCK = np.array([[0, 0], [50, 0], [50, 60], [0, 60.0]])


def read(folder, image, name="a.png", **options):
    image.save(folder / name)
    return read_file(Options(**options), folder / name)


def filled(axes):
    axes.fill(*F.T, "k")


PLOTS = {
    "filled": filled,
    "wide": lambda a: (filled(a), a.set(xlim=(-30, 230), title="An F", xlabel="x (px)")),
    "small": lambda a: (filled(a), a.set(xlim=(-200, 400), ylim=(-400, 100))),
    "line": lambda a: a.plot(*np.vstack([F, F[0]]).T, linewidth=0.8),
    "grid": lambda a: (a.fill(*F.T, zorder=3), a.grid()),
    "no ticks": lambda a: (filled(a), a.set(xticks=[], yticks=[])),
    "ticks inward": lambda a: (filled(a), a.tick_params(direction="in", top=True, right=True)),
    "two spines": lambda a: (filled(a), a.spines[["top", "right"]].set_visible(False)),
    "imshow": lambda a: a.imshow(f_mask()),
    "imshow in grey": lambda a: a.imshow(f_mask(), cmap="gray"),
    "imshow in reverse": lambda a: a.imshow(f_mask(), cmap="gray_r"),
    "imshow without axes": lambda a: (a.imshow(f_mask()), a.axis("off")),
    "grey imshow without axes": lambda a: (a.imshow(f_mask(), cmap="gray"), a.axis("off")),
    "imshow with a bar": lambda a: a.figure.colorbar(a.imshow(f_mask())),
}


def plot(path, draw, look="default", **saving):
    with style.context(look):
        axes = Figure().subplots()
        draw(axes)
        axes.set_aspect("equal")
        axes.figure.savefig(path, **saving)
    return read_file(Options(), path)


@pytest.mark.parametrize("name", PLOTS)
def test_a_plot_gives_its_figure_and_not_its_axes(tmp_path, name):
    assert_like(plot(tmp_path / "a.png", PLOTS[name]), F, least=0.95)


@pytest.mark.parametrize(
    ("name", "look", "saving"),
    [
        ("a.png", "default", {"transparent": True}),
        ("a.png", "default", {"bbox_inches": "tight", "dpi": 300}),
        ("a.jpg", "default", {}),
        ("a.svg", "default", {}),
        ("a.png", "ggplot", {}),
        ("a.png", "dark_background", {}),
        ("a.png", "seaborn-v0_8", {}),
    ],
)
def test_a_plot_in_any_style(tmp_path, name, look, saving):
    assert_like(plot(tmp_path / name, lambda a: a.fill(*F.T), look, **saving), F, least=0.95)


def test_a_plot_that_hides_or_crops_its_figure_is_refused_with_the_mend(tmp_path):
    path = tmp_path / "a.png"
    assert "without grid" in refusal(plot(path, lambda a: (a.fill(*F.T), a.grid())))
    assert "--figure dark" in refusal(plot(path, lambda a: (filled(a), a.margins(0))))
    assert_like(read_file(Options("dark"), path), F, least=0.9)


def test_axes_without_one_solid_figure_give_no_rectangle(tmp_path):
    for draw in (
        lambda a: a.plot(*F.T),
        lambda a: a.plot(*F.T, "o"),
        lambda a: a.plot(),
    ):
        assert refusal(plot(tmp_path / "a.png", draw))


def test_a_small_rectangle_with_a_pattern_is_still_a_shape(tmp_path):
    image = Image.new("L", (300, 300), 255)
    ImageDraw.Draw(image).rectangle((50, 50, 149, 169), 0)
    ImageDraw.Draw(image).ellipse((80, 80, 120, 120), 255)
    assert_like(found := read(tmp_path, image), BLOCK)
    assert "it is a rectangle" in found[0].remark


ARCH = np.array([[0, 0], [3, 0], [3, 6], [7, 6], [7, 0], [10, 0], [10, 10], [0, 10.0]])


def arch_mask():
    mask = np.ones((400, 400), bool)
    mask[160:, 120:280] = False
    return mask


@pytest.mark.parametrize("figure", ["dark", "light"])
@pytest.mark.parametrize(
    ("mask", "truth"), [(arch_mask(), ARCH), (f_mask()[30:200, 40:160], F)], ids=["arch", "F"]
)
def test_a_tight_crop_is_never_taken_for_its_background(tmp_path, figure, mask, truth):
    image = picture(mask if figure == "dark" else ~mask)
    assert "--figure dark or --figure light" in refusal(read(tmp_path, image))
    assert_like(read(tmp_path, image, figure=figure), truth)


def test_an_object_may_stand_on_the_edge(tmp_path):
    assert_like(read(tmp_path, picture(f_mask()[:200])), F)


def touching(first=1, second=2):
    """The F, and a block against its stem."""
    labels = f_mask() * first
    labels[135:195, 80:130] = second
    return labels


def voc(labels):
    image = Image.fromarray(np.uint8(labels))
    image.putpalette([0, 0, 0, 128, 0, 0, 0, 128, 0] + [200] * 759)
    return image


@pytest.mark.parametrize(
    ("name", "image"),
    [
        ("a.png", Image.fromarray(np.uint8(touching()))),
        ("a.png", Image.fromarray(np.uint8(touching())).convert("RGB")),
        ("a.png", Image.fromarray(np.uint16(touching()))),
        ("a.tif", Image.fromarray(np.int32(touching()))),
        ("a.tif", Image.fromarray(np.float32(touching()))),
        ("a.png", voc(touching())),
    ],
)
def test_touching_labels_are_shapes_of_their_own(tmp_path, name, image):
    found = read(tmp_path, image, name)
    assert_like(found, F, BLOCK, least=0.99)
    assert [each.place for each in found] == ["label 1", "label 2"]


def coloured(*colours):
    return Image.fromarray(np.uint8(colours)[touching()])


@pytest.mark.parametrize(
    "image",
    [
        Image.fromarray(np.uint8(touching(100, 200))),
        Image.fromarray(np.uint8(touching(1, 255))),
        Image.fromarray(np.uint16(touching(1001, 1002))),
        coloured((0, 0, 0), (255, 0, 0), (0, 255, 0)),
    ],
)
def test_patches_on_black_could_be_one_object_or_two(tmp_path, image):
    assert "--figure labels" in refusal(read(tmp_path, image))
    assert_like(read(tmp_path, image, figure="labels"), F, BLOCK, least=0.99)
    merged = np.vstack([F_PX[:8], [[80, 135], [130, 135], [130, 195], [80, 195]], F_PX[8:]])
    assert_like(read(tmp_path, image, figure="light"), merged * [1, -1], least=0.99)


def test_a_drawing_in_flat_colours_is_one_object_with_a_remark(tmp_path):
    image = coloured((255, 255, 255), (255, 0, 0), (0, 0, 255))
    (found,) = read(tmp_path, image)
    assert found.points is not None and "--figure labels" in found.remark
    assert_like(read(tmp_path, image, figure="labels"), F, BLOCK, least=0.99)


def test_a_soft_edge_is_no_label(tmp_path):
    soft = Image.fromarray(np.uint8(f_mask() * 40)).resize((333, 383), Image.Resampling.BILINEAR)
    assert_like(read(tmp_path, soft), F, least=0.99)
    assert "no mask of labels" in refusal(read(tmp_path, soft, figure="labels"))


def test_a_border_around_labels_does_not_join_them(tmp_path):
    labels = touching()
    labels[ndimage.binary_dilation(labels) & (labels == 0)] = 3
    assert_like(read(tmp_path, Image.fromarray(np.uint8(labels)))[:2], F, BLOCK, least=0.99)


@pytest.mark.parametrize("kind", ["f8", ">f8", "f2", "i8", "u8", "u4", "i1", "i2", "?"])
def test_a_tiff_of_any_type_of_number(tmp_path, kind):
    tifffile.imwrite(tmp_path / "a.tif", f_mask().astype(kind), compression="zlib")
    assert_like(read_file(Options(), tmp_path / "a.tif"), F, least=0.99)


@pytest.mark.parametrize(
    ("array", "how"),
    [
        (np.dstack([f_mask() * 0.7] * 3), {"photometric": "rgb"}),
        (np.stack([f_mask() * 0.7] * 3), {"photometric": "rgb", "planarconfig": "separate"}),
        (np.where(f_mask(), 0.3, np.nan), {}),
        (np.rot90(f_mask() * 0.7), {"extratags": [(274, "H", 1, 6)]}),
    ],
)
def test_a_tiff_of_doubles_in_any_layout(tmp_path, array, how):
    tifffile.imwrite(tmp_path / "a.tif", array, **how)
    assert_like(read_file(Options(), tmp_path / "a.tif"), F, least=0.99)


@pytest.mark.parametrize(("name", "mode"), [("a.pbm", "1"), ("a.pgm", "L"), ("a.ppm", "RGB")])
def test_netpbm(tmp_path, name, mode):
    assert_like(read(tmp_path, picture(f_mask()).convert(mode), name), F, least=0.99)


def test_a_pgm_written_as_text(tmp_path):
    np.savetxt(tmp_path / "a.pgm", f_mask(), "%d", header="P2\n# F\n200 230\n1", comments="")
    assert_like(read_file(Options(), tmp_path / "a.pgm"), F, least=0.99)
