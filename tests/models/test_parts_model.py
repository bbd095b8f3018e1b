"""The model `parts`."""

import numpy as np
import pytest
import shapely

from amodal.models import complete
from amodal.stimuli import load_shapes, occlude
from amodal.stimuli.geometry import as_complex, as_points
from amodal.stimuli.spacing import even_dots

T = np.linspace(0, 2 * np.pi, 500, endpoint=False)
LIMB = shapely.Point(0, 0).buffer(2, 64) | shapely.box(0, -0.6, 5, 0.6)
SHAPES = {
    "circle": np.c_[np.cos(T), np.sin(T)],
    "ellipse": np.c_[np.cos(T), 0.57 * np.sin(T)],
    "square": np.array([[0, 0], [1, 0], [1, 1], [0, 1.0]]),
}


@pytest.mark.parametrize("name", SHAPES)
@pytest.mark.parametrize(("dots", "first", "hidden"), [(120, 20, 19), (120, 47, 39), (240, 90, 59)])
def test_a_part_of_the_vocabulary_is_restored(name, dots, first, hidden):
    stimulus = occlude(even_dots([SHAPES[name]], dots)[0], first, hidden)
    found = complete("parts", stimulus.visible, hidden)
    assert found.offset == pytest.approx(stimulus.truth, abs=0.05 * stimulus.shape_unit)


def test_a_limb_is_continued_to_its_square_end_where_elastica_rounds_it_off():
    points = even_dots([shapely.get_coordinates(shapely.orient_polygons(LIMB).exterior)[:-1]], 120)[
        0
    ]
    hidden = points[:, 0] > 3.5
    stimulus = occlude(points, np.argmax(hidden & ~np.roll(hidden, 1)), hidden.sum())
    ours, smooth = (
        complete(name, stimulus.visible, hidden.sum()).offset for name in ("parts", "elastica")
    )
    assert ours == pytest.approx(stimulus.truth, rel=0.2) and smooth < 0.5 * stimulus.truth


@pytest.mark.parametrize("seed", range(6))
def test_it_follows_a_shift_a_turn_a_scaling_and_a_mirror(seed):
    rng = np.random.default_rng(seed)
    visible = np.roll(list(load_shapes("natural").values())[seed * 50], seed * 17, axis=0)[:91]
    scale, offset = rng.uniform(0.01, 100), complete("parts", visible, 29).offset
    moved = as_complex(visible) * scale * np.exp(7j * rng.random()) + 50j
    for z in (moved, moved[::-1].conj()):
        assert complete("parts", as_points(z), 29).offset / scale == pytest.approx(offset, abs=1e-6)
