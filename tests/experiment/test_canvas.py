import numpy as np
import shapely
from hypothesis import given
from hypothesis import strategies as st

from amodal.experiment.window.canvas import Canvas
from amodal.stimuli.scene import Dots, Polygon

GREY, RED, BLUE = (200, 200, 200), (255, 0, 0), (0, 0, 255)


def canvas(ground=GREY):
    return Canvas((40, 30), 10, ground, 2.2)


@given(st.integers(0, 10**6), st.integers(3, 30))
def test_a_polygon_has_the_pixels_whose_centres_lie_inside(seed, count):
    rng = np.random.default_rng(seed)
    z = rng.uniform(0.2, 3, count) * np.exp(2j * np.pi * (np.arange(count) + rng.random()) / count)
    corners = np.c_[z.real, z.imag] + rng.uniform(-1, 1, 2)  # concave, and partly off the screen
    x, y = np.meshgrid(np.arange(40) - 19.5, 14.5 - np.arange(30))
    inside = shapely.contains_xy(shapely.Polygon(10 * corners), x, y)
    picture = canvas().picture((Polygon(corners, RED),))
    assert np.array_equal(picture, np.where(inside[..., None], RED, GREY))


def test_dots_blend_with_a_polygon_under_them_as_with_the_background():
    dot = Dots(np.array([[0.13, 0.27]]), 0.5, RED)
    ground = Polygon(np.array([[-9, -9], [9, -9], [9, 9], [-9, 9]]), BLUE)
    assert np.array_equal(canvas().picture((ground, dot)), canvas(BLUE).picture((dot,)))


@given(st.lists(st.lists(st.integers(0, 3), unique=True), min_size=2, max_size=6))
def test_earlier_scenes_leave_no_trace(orders):
    square = np.array([[0, -1], [1, -1], [1, 1], [0, 1]])
    layers = [Polygon(square, BLUE), Polygon(-square, RED)]
    layers += [Dots(np.array([[0.0, 0.1 * n]]), 0.6, (0, 90 * n, 0)) for n in (1, 2)]
    used = canvas()
    for order in orders:
        scene = tuple(layers[i] for i in order)
        assert np.array_equal(used.picture(scene), canvas().picture(scene))
