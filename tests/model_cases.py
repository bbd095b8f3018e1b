"""Contours and small studies for the tests of the models."""

from functools import cache

import numpy as np

from amodal.models.study import Case
from amodal.stimuli.gaps import hidden_count, random_gaps
from amodal.stimuli.sets import load_shapes


@cache
def animals(dots=120):
    return load_shapes("natural", dots)


def stimulus_of(index, percent=25, dots=120):
    points = list(animals(dots).values())[index]
    return next(random_gaps(points, hidden_count(dots, percent), np.random.default_rng(index)))


def cases_of(indices, percent=25, shape_class="natural"):
    names = list(animals())
    return [
        Case(f"s{i}-{percent}", shape_class, percent, names[i], stimulus_of(i, percent))
        for i in indices
    ]


def training_of(indices):
    shapes = list(animals().items())
    return {"natural": dict(shapes[i] for i in indices)}


def posed(points, angle, scale, shift):
    cos, sin = np.cos(angle), np.sin(angle)
    return scale * points @ [[cos, sin], [-sin, cos]] + shift
