"""What the commands of `amodal fragments` do, for a notebook."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from PIL import Image

from amodal.analysis.fragments.comparison import compare
from amodal.common.errors import InputError
from amodal.stimuli.fragments import drawing, model
from amodal.stimuli.fragments.basis import Basis, corners_of
from amodal.stimuli.fragments.corners import jittered
from amodal.stimuli.fragments.detection import energies, margin_px, vertices
from amodal.stimuli.fragments.model import Model
from amodal.stimuli.fragments.sources import SIZE_PX, grey, images_of
from amodal.stimuli.fragments.statistics import Statistics, statistics_of

__all__ = ["compare"]
USUAL = Basis()


def detect(image: ArrayLike, basis: Basis = USUAL) -> pd.DataFrame:
    """One row a fragment: `fragment`, `direction_deg`, `opening_deg`, and its vertex `x`, `y`.

    Args:
        image: Rows of greys or of RGB. `x` is a column and `y` a row, from the top left.
        basis: The fragments to look for.
    """
    found = np.empty((0, 3), int)
    if min((image := grey(image)).shape) > 2 * margin_px(basis):
        found = vertices(energies(image, basis), basis)
    return (
        basis.table().iloc[found[:, 0]].assign(x=found[:, 2], y=found[:, 1]).reset_index(drop=True)
    )


def measure(source: Any, basis: Basis = USUAL, size_px: int = SIZE_PX) -> Statistics:
    """The frequencies and covariances of fragments.

    Args:
        source: A folder, a list of image files, "natural", "synthetic" or a shape file; or any
            iterable of arrays.
        basis: The fragments to look for.
        size_px: A file with a longer side is scaled down to this.
    """
    return statistics_of(images_of(source, size_px), basis)


def fit(statistics: Statistics, spacing_px: int | None = None) -> Model:
    """The maximum-entropy model of four fragments on a square, or the nearest one that there is.

    Args:
        statistics: From `measure` or `Statistics.load`.
        spacing_px: The square's side. By default, the scale.
    """
    spacing_px = spacing_px or statistics.basis.scale_px
    return model.fitted(statistics.basis, spacing_px, *model.targets(statistics, spacing_px))


def fit_moments(first: ArrayLike, second: ArrayLike, basis: Basis = USUAL) -> Model:
    """As `fit`, to targets of your own.

    Args:
        first: As in `Model`. Each place's shares sum to 1.
        second: As in `Model`. Each pair's table sums to 1.
        basis: The fragments.
    """
    first, second, count = np.asarray(first, float), np.asarray(second, float), len(basis)
    for own, shape in ((first, (4, count)), (second, (6, count, count))):
        if (
            own.shape != shape
            or own.min() < 0
            or not np.allclose(own.reshape(shape[0], -1).sum(1), 1)
        ):
            raise InputError(f"The targets need the shape {shape}, with shares that sum to 1.")
    return model.fitted(basis, basis.scale_px, first, second)


def draw(fitted: Model, configuration: Any, size_px: int = 256) -> Image.Image:
    """One configuration as a stimulus, black on white. The square's side is half of the picture's.

    Args:
        fitted: The model.
        configuration: A row of its `sample` or `configurations`.
        size_px: The picture's side.
    """
    corners = model.drawn(fitted, np.array([configuration[place] for place in model.PLACES], int))
    middle = (size_px - 1) / 2 * (1 - 1j)
    return drawing.picture(corners * size_px / 2 + middle, (size_px, size_px), size_px / 80)


def perturb(
    image: ArrayLike,
    place_px: float = 0,
    rotation_deg: float = 0,
    seed: int = 1,
    basis: Basis = USUAL,
) -> tuple[Image.Image, pd.DataFrame]:
    """An image's fragments drawn again; and `detect`'s table with `new_x`, `new_y` and `turn_deg`.

    Args:
        image: As for `detect`.
        place_px: How far each fragment is moved, in a random direction.
        rotation_deg: How far each is turned about its vertex, left or right at random.
        seed: The same seed gives the same directions, whatever the amounts.
        basis: The fragments to look for.
    """
    table = detect(image := grey(image), basis)
    places = (table["x"] - 1j * table["y"]).to_numpy()
    before = corners_of(basis, table["fragment"].to_numpy(), places, 0.75 * basis.scale_px)
    after = jittered(before, place_px, rotation_deg, np.random.default_rng(seed))
    turns = np.angle((after[:, 0] - after[:, 1]) / (before[:, 0] - before[:, 1]), deg=True)
    table = table.assign(new_x=after[:, 1].real, new_y=-after[:, 1].imag, turn_deg=turns).round(3)
    return drawing.picture(after, (image.shape[1], image.shape[0]), basis.scale_px / 12), table
