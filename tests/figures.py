"""Known figures, and pictures of them, for the tests of shape import."""

import numpy as np
import shapely
from PIL import Image

from amodal.stimuli.geometry import as_complex, as_points, radii

_T = np.arange(720) * 2 * np.pi / 720
# Both are tilted, so that a mirror image or a quarter turn would not pass for them.
ELLIPSE = as_points((np.cos(_T) + 0.55j * np.sin(_T)) * np.exp(0.5j))
STAR = as_points(np.tile([1, 0.45], 5) * np.exp(1j * (np.arange(10) * np.pi / 5 + 0.2)))
FIGURES = {"ellipse": ELLIPSE, "star": STAR}


def mask(points, radius_px=200, size=(520, 480)):
    """Whether each pixel's centre is inside the figure, drawn upright about the middle."""
    x, y = np.meshgrid(*((np.arange(n) + 0.5 - n / 2) / radius_px for n in size))
    return shapely.contains_xy(shapely.Polygon(points), x, -y)


def picture(inside, figure=(0, 0, 0), ground=(255, 255, 255)):
    return Image.fromarray(np.where(inside[..., None], figure, ground).astype(np.uint8))


def svg(points, page='viewBox="-1.3 -1.2 2.6 2.4"', before="", after="", paint='fill="black"'):
    corners = " ".join(f"{x:.5f},{-y:.5f}" for x, y in points)
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink" '
        f'{page}>{before}<polygon points="{corners}" {paint}/>{after}</svg>'
    )


def miss(dots, truth):
    """The farthest dot from the true outline, in radii, after matching only position and size."""
    true, found = shapely.Polygon(truth), shapely.Polygon(dots)
    z = as_complex(dots) - complex(*found.centroid.coords[0])
    pose = np.array([np.sqrt(true.area / found.area), *true.centroid.coords[0]])
    for _ in range(5):  # chords cut corners, so area and centroid are only a first guess
        placed = as_points(z * pose[0]) + pose[1:]
        lines = shapely.shortest_line(shapely.points(placed), true.exterior)
        nearest = shapely.get_coordinates(lines)[1::2]
        terms = np.column_stack([as_points(z).ravel(), np.tile(np.eye(2), (len(z), 1))])
        pose = np.linalg.lstsq(terms, nearest.ravel())[0]
    return np.linalg.norm(nearest - placed, axis=1).max() / radii(truth).max()


def assert_well_formed(points, dots=120):
    ring = shapely.LinearRing(points)
    chords = np.linalg.norm(points - np.roll(points, 1, axis=0), axis=1)
    assert points.shape == (dots, 2)
    assert ring.is_simple and ring.is_ccw
    assert chords.std() / chords.mean() < 0.001


# An upright F in the pixels of a picture 200 wide and 230 high. Every turn or mirror image differs.
F_PX = np.column_stack(
    [[40.0, 160, 160, 80, 80, 130, 130, 80, 80, 40], [30, 30, 60, 60, 95, 95, 125, 125, 200, 200]]
)
F = F_PX * [1, -1]


def f_mask():
    x, y = np.meshgrid(np.arange(200) + 0.5, np.arange(230) + 0.5)
    return shapely.contains_xy(shapely.Polygon(F_PX), x, y)


def overlap(points, truth):
    """Shared over united area, after matching only position and size."""
    a, b = (
        shapely.Polygon((p - whole.centroid.coords[0]) / np.sqrt(whole.area))
        for p in (points, truth)
        for whole in [shapely.Polygon(p)]
    )
    return a.intersection(b).area / a.union(b).area


def assert_exactly(found, *truths):
    """The outlines that a file gave cover the same points of the plane as the true ones."""
    assert isinstance(found, list) and len(found) == len(truths), found
    for each, truth in zip(found, truths, strict=True):
        assert each.points is not None, each.remark
        wrong = shapely.Polygon(each.points).symmetric_difference(shapely.Polygon(truth))
        assert wrong.area < 1e-6 * shapely.Polygon(truth).area


def assert_like(found, *truths, least=0.97):
    assert isinstance(found, list) and len(found) == len(truths), found
    for each, truth in zip(found, truths, strict=True):
        assert each.points is not None, each.remark
        assert overlap(each.points, truth) > least


def refusal(found):
    (only,) = found
    assert only.points is None
    return only.remark
