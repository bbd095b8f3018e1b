"""The shapes that an observer knows, and which of them are nearest to an object that it sees."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache

import numpy as np

from amodal.stimuli.objects import cloth
from amodal.stimuli.objects.categories import CATEGORIES, member
from amodal.stimuli.objects.meshes import Mesh

_STREAM = 2023  # no study draws its objects from these streams


@cache
def known(count: int) -> list[Mesh]:
    """Everyday objects of each category in turn. A longer list begins with a shorter one."""
    names = list(CATEGORIES)
    return [
        member(names[i % len(names)], np.random.default_rng([_STREAM, i])) for i in range(count)
    ]


def nearest(
    trials: Sequence[tuple[Mesh, Mesh]], size: int, count: int
) -> list[tuple[list[Mesh], list[Mesh]]]:
    """For both objects of each trial, the nearest shapes that are neither of the two.

    The library has `size` everyday objects, and those of the other trials. Shapes are compared
    unturned, by the squared difference of their distance fields.
    """
    shapes = {mesh.code: mesh for mesh in [*known(size), *(m for pair in trials for m in pair)]}
    codes = {code: place for place, code in enumerate(sorted(shapes))}
    listed = [shapes[code] for code in codes]
    with ThreadPoolExecutor() as pool:
        fields = np.array(list(pool.map(_coarse_field, listed)), float)
    squares = (fields**2).sum(axis=1)

    def around(mesh: Mesh, own: tuple[Mesh, Mesh]) -> list[Mesh]:
        apart = squares - 2 * fields @ fields[codes[mesh.code]]
        apart[[codes[each.code] for each in own]] = np.inf
        return [listed[i] for i in apart.argsort(kind="stable")[:count]]

    return [(around(pair[0], pair), around(pair[1], pair)) for pair in trials]


def _coarse_field(mesh: Mesh) -> np.ndarray:
    return cloth.distances(mesh)[2::4, 2::4, 2::4].flatten()
