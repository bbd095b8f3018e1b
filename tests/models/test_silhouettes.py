"""The silhouettes by which near-duplicates of scored shapes are kept out of training."""

import numpy as np
import pytest
import shapely
from model_cases import animals

from amodal.stimuli import similarity
from amodal.stimuli.geometry import as_complex, as_points

GRID = np.outer(similarity._RADII, similarity._DIRECTIONS)


def outlines(dots):
    for points in list(animals(dots).values())[::20]:
        z = as_complex(points - points.mean(axis=0))
        yield z / z.std()


@pytest.mark.parametrize("way", [1, -1])
def test_they_are_filled_as_shapely_fills_them(way):
    square = np.array([1 + 1j, -1 + 1j, -1 - 1j, 1 - 1j]) * 1.01  # its corners lie on spokes
    grazing = (
        np.array([1 + 0.02j, 1j, -1.03 - 0.0207j]) * 1.01
    )  # an edge passes close by the centre
    for z in (*outlines(120), *outlines(12), square, grazing, grazing.conj(), square + 1.5):
        expected = shapely.contains_xy(shapely.polygons(as_points(z)), GRID.real, GRID.imag)
        np.testing.assert_array_equal(similarity._filled(z[::way]), expected)
