"""Ten categories of everyday objects. Each draws one member from a random stream.

An object faces toward +x. Its parts may overlap. Studies depend on every draw and number here:
add a category sooner than change one.
"""
# ruff: noqa: RUF005 - an array plus a tuple is a sum

from collections.abc import Callable, Iterator

import numpy as np
from numpy.random import Generator

from amodal.stimuli.objects.meshes import Mesh
from amodal.stimuli.objects.shelves import BUILT_IN
from amodal.stimuli.objects.solids import (
    arc,
    body,
    box,
    cushion,
    pair,
    ring,
    slab,
    smooth,
    tube,
    turned,
    wheel,
)

Parts = Iterator[Mesh]


def airplane(rng: Generator) -> Parts:
    u = rng.uniform
    r, nose = u(0.035, 0.075), u(0.1, 0.25)
    stations = [(-0.5, 0.4 * r, 0.8 * r, 0.15 * r), (-0.2, -r, r, r), (0.5 - nose, -r, r, r)]
    tip = [(0.5 - 0.3 * nose, -0.8 * r, 0.4 * r, 0.6 * r), (0.5, -0.4 * r, -0.2 * r, 0.1 * r)]
    yield body(smooth(stations + tip))

    def wing(root: tuple[float, float], chord: float, taper: float, out: np.ndarray) -> np.ndarray:
        front = np.array([*root, 0])
        return np.array(
            [front, front + out, front + out - (taper * chord, 0, 0), front - (chord, 0, 0)]
        )

    span, sweep, chord = u(0.28, 0.62), u(0, 0.9), u(0.14, 0.36)
    root = u(0.08, 0.25), r * (0.85 if rng.random() < 0.3 else -0.5)
    out = span * np.array([-sweep, u(0, 0.15), 1])
    tail, fin = u(0.12, 0.22), u(0.13, 0.26)
    yield from pair(slab(wing(root, chord, u(0.2, 0.75), out), (0, 0.018, 0)))
    yield slab(wing((-0.28, 0.5 * r), 0.19, 0.5, np.array([-0.15, fin, 0])), (0, 0, 0.014))
    place = (-0.42, 0.5 * r + fin) if rng.random() < 0.35 else (-0.37, 0.6 * r)
    yield from pair(slab(wing(place, 0.11, 0.55, tail * np.array([-sweep, 0, 1])), (0, 0.012, 0)))
    for share in (0.35, 0.62)[: rng.integers(3)]:
        at = (*root, 0) + share * out - (0, 0.03, 0)
        yield from pair(tube([at + (0.06, 0, 0), at - (0.07, 0, 0)], (0.03, 0.022), 14))


def bicycle(rng: Generator) -> Parts:
    u = rng.uniform
    r, tyre, pipe = u(0.17, 0.33), u(0.014, 0.036), u(0.014, 0.024)
    rear, front = np.array([[-u(0.42, 0.55), r, 0], [u(0.45, 0.62), r, 0]])
    crank = np.array([-0.05, 0.8 * r, 0])
    seat, head = np.array(
        [[-u(0.16, 0.26), u(0.6, 0.8), 0], [front[0] - 0.16, 2 * r + u(0.1, 0.2), 0]]
    )
    for hub in (rear, front):
        yield tube(arc(hub, r, 0, 360), tyre, 8)
        yield from (tube([spoke, 2 * hub - spoke], 0.005, 4) for spoke in arc(hub, r, 0, 150)[::2])
    saddle = seat + (seat - crank) * u(0.1, 0.45)
    bar, half, back = head + np.array([-0.25, 1, 0]) * u(0.06, 0.35), u(0.16, 0.36), u(-0.1, 0.2)
    joint = seat if rng.random() < 0.6 else (seat + 2 * crank) / 3
    for ends in ((crank, saddle), (crank, head), (joint, head), (head, bar)):
        yield tube(ends, pipe)
    for hub, top in ((rear, seat), (rear, crank), (front, head)):
        yield from pair(tube([hub + (0, 0, 0.05), top], 0.7 * pipe, 6))
    grips = np.array([(0, 0, 0), (0, 0.01, 0.6 * half), (-back, u(-0.1, 0.08), half)])
    yield from pair(tube(smooth(bar + grips), pipe, 8))
    yield cushion(saddle, (u(0.2, 0.3), 0.06, u(0.1, 0.2)), 2.5)
    yield wheel(crank, 0.08, 0.06)
    if rng.random() < 0.4:
        yield box(head + (0.17, 0.06, 0), (0.24, u(0.12, 0.22), u(0.24, 0.36)))
    if rng.random() < 0.4:
        yield box(rear + (-0.04, r + 0.07, 0), (0.36, 0.03, 0.18))
        yield from pair(tube([rear + (0, 0, 0.05), rear + (-0.1, r + 0.07, 0.08)], 0.01, 6))


def boat(rng: Generator) -> Parts:
    u = rng.uniform
    beam, depth, stern, sheer = u(0.11, 0.21), u(0.09, 0.16), u(0.4, 0.95), u(0, 0.07)
    hull = [(-0.5, -0.6, 0, stern), (-0.1, -1, 0, 1), (0.25, -0.9, 0.4, 0.75), (0.5, 0.1, 1, 0.03)]
    x, low, high, half = (smooth(hull) * (1, depth, sheer, beam)).T
    hollow = body(np.column_stack([x, 2 * low - high, high - 2 * (low - high), half]), 2.6)
    deck = np.interp(hollow.vertices[:, 0], x, high)
    keel = np.interp(hollow.vertices[:, 0], x, low)
    hollow.vertices[:, 1] = np.clip((hollow.vertices[:, 1] + deck) / 2, keel, deck)
    yield hollow
    if rng.random() < 0.45:
        mast, height = u(-0.05, 0.15), u(0.45, 0.85)
        yield tube([(mast, 0, 0), (mast, height, 0)], 0.013)
        boom = (mast - u(0.3, 0.5), 0.09, u(-0.12, 0.12))
        yield slab([(mast, 0.09, 0), (mast, height, 0), boom], (0, 0, 0.012))
        jib = [(0.48, sheer, 0), (mast + 0.02, u(0.6, 0.95) * height, 0), (mast + 0.06, 0.07, 0.05)]
        yield slab(jib, (0, 0, 0.012))
        return
    at, length, width, y = u(-0.22, 0.02), u(0.25, 0.5), 1.3 * beam, 0.0
    for _ in range(rng.integers(1, 4)):
        height = u(0.06, 0.12)
        yield box((at, y + height / 2, 0), (length, height, width), -0.2)
        yield box((at - 0.01, y + height, 0), (length + 0.03, 0.012, width + 0.03))
        at, length, width, y = at + u(-0.1, 0.15) * length, 0.65 * length, 0.8 * width, y + height
    yield tube([(at, y, 0), (at - 0.02, y + u(0.06, 0.16), 0)], u(0.015, 0.04), 14)


def car(rng: Generator) -> Parts:
    u = rng.uniform
    half, r, belt, roof = u(0.18, 0.24), u(0.07, 0.115), u(0.1, 0.18), u(0.09, 0.19)
    low, waist = 0.75 * r, 0.75 * r + belt
    nose = low + belt * u(0.55, 0.95)
    ends = [(-0.5, low + 0.03, waist - 0.03, 0.85 * half), (-0.45, low, waist, half)]
    bonnet = [
        (0.15, low, waist, half),
        (0.44, low, nose, half),
        (0.5, low + 0.02, nose - 0.02, 0.8 * half),
    ]
    yield body(smooth(ends + bonnet), u(4, 9))
    back, front = rng.choice([-0.48, -0.34, -0.12]) + u(0, 0.04), u(0.17, 0.36)
    rake, slope = u(0.05, 0.17), u(0.02, 0.16) * (back < -0.2)
    rear_top, front_top, y = back + slope + 0.01, front - rake, waist + roof
    yield box(((rear_top + front_top) / 2, y, 0), (front_top - rear_top + 0.03, 0.02, 1.6 * half))
    glass = [
        (back + 0.02, waist - 0.03),
        (front - 0.02, waist - 0.03),
        (front_top - 0.01, y),
        (rear_top + 0.01, y),
    ]
    yield slab([(*corner, 0) for corner in glass], (0, 0, 1.42 * half))
    middle = (rear_top + front_top) / 2
    for foot, top in ((back, rear_top), (middle, middle), (front, front_top)):
        yield from pair(tube([(foot, waist - 0.03, 0.85 * half), (top, y, 0.74 * half)], 0.014, 6))
    for x in (-u(0.27, 0.33), u(0.28, 0.34)):
        yield from pair(wheel((x, r, half - 0.015), r, 0.075))
    yield from pair(cushion((0.485, nose - 0.035, 0.6 * half), (0.05, 0.04, 0.08), 2.5))


def _legs(rng: Generator, x: float, z: float, height: float, radius: float) -> Parts:
    splay, foot, sides = rng.uniform(0, 0.18) * height, rng.uniform(0.6, 1), rng.choice([4, 12])
    for way in (-1, 1):
        ends = [(way * x, height, z), (way * (x + splay), 0, z + splay)]
        yield from pair(tube(ends, (radius, foot * radius), sides))


def _pedestal(rng: Generator, height: float, reach: float, radius: float) -> Parts:
    yield tube([(0, 0.04, 0), (0, height, 0)], radius, 14)
    for x, z in ring(2, int(rng.integers(3, 6))) * reach:
        yield tube([(0, 0.09, 0), (x, 0.02, z)], 0.022, 8)


def chair(rng: Generator) -> Parts:
    u = rng.uniform
    deep, wide, y, thick = u(0.38, 0.55), u(0.38, 0.62), u(0.3, 0.58), u(0.035, 0.1)
    tall, lean, rod = u(0.3, 0.72), -u(0, 0.32), u(0.018, 0.032)
    yield cushion((0, y, 0), (deep, thick, wide), u(4, 12))
    x, z = deep / 2 - 0.04, wide / 2 - 0.04
    yield from _pedestal(rng, y, 0.3, 0.03) if rng.random() < 0.25 else _legs(rng, x, z, y, rod)
    yield from pair(tube([(-x, y, z), (-x + lean * tall, y + tall, z)], rod))
    style = rng.integers(3)
    rails = [[(0.62, 0.8)], [(0.4, 0.13), (0.67, 0.13), (0.94, 0.13)], [(0.92, 0.18)]][style]
    for up, share in rails:
        at = (-x + lean * tall * up, y + tall * up, 0)
        yield cushion(at, (0.7 * thick + 0.01, share * tall, wide), u(3, 9), lean)
    for across in np.linspace(-z, z, 6)[1:-1] if style == 2 else ():
        yield tube([(-x, y, across), (-x + lean * tall * 0.9, y + tall * 0.9, across)], 0.012, 6)
    if rng.random() < 0.45:
        up = u(0.16, 0.24)
        yield from pair(
            box((lean * up / 2, y + up, z + 0.02), (deep - lean * up, 0.03, 0.06)),
            tube([(x, y, z), (x, y + up, z + 0.02)], rod),
        )


def guitar(rng: Generator) -> Parts:
    """Along x, with its face toward the viewer."""
    u = rng.uniform
    length, lower, depth = u(0.36, 0.54), u(0.14, 0.24), u(0.035, 0.13)
    upper = lower * u(0.6, 0.95)
    waist, horn = upper * u(0.62, 0.9), u(0, 0.13) * (rng.random() < 0.5)
    edge = [(0, 0), (0.04, 0.55 * lower), (0.28, lower), (0.6, waist), (0.8, upper)]
    outline = []
    for side in (1, -1):
        shoulder = [
            (0.97 + side * 0.02 + horn / length * u(0.4, 1), 0.7 * upper),
            (1 - horn / 2, 0.02),
        ]
        outline.append((smooth(edge + shoulder) * (length, side))[::side])
    yield slab(np.pad(np.vstack(outline), [(0, 0), (0, 1)]), (0, 0, depth))
    end, head, face = length + u(0.3, 0.52), u(0.1, 0.17), depth / 2
    yield box(((0.75 * length + end) / 2, 0, face), (end - 0.75 * length, 0.048, 0.03))
    yield cushion((end + head / 2 - 0.01, 0, face - 0.005), (head, u(0.06, 0.1), 0.025))
    for x in end + head * np.array([0.2, 0.45, 0.7]):
        yield tube([(x, -0.062, face), (x, 0.062, face)], 0.007, 6)
    yield box((0.25 * length, 0, face), (0.03, 0.13, 0.025))
    yield tube(arc((0.6 * length, 0, face), 0.045, 0, 360), 0.008, 6)


def lamp(rng: Generator) -> Parts:
    u = rng.uniform
    foot, tall, wide, high = u(0.12, 0.25), u(0.35, 0.8), u(0.17, 0.38), u(0.18, 0.42)
    yield turned([(0, foot), (0.035, foot), (0.06, 0.03)])
    top = np.array([0, tall, 0])
    if rng.random() < 0.4:
        top[0], wide, high = u(0.25, 0.5), 0.7 * wide, 0.7 * high
        path = [(0, 0, 0), (-u(0, 0.15), 0.7 * tall, 0), (0.3 * top[0], tall + high + 0.1, 0)]
        yield tube(smooth([*path, top + (0, high, 0)], 5), 0.018)
    else:
        belly = [(0.03, 0.04), (u(0.25, 0.6) * tall, u(0.025, 0.17)), (0.9 * tall, 0.025)]
        yield turned(smooth([*belly, (tall + high / 2, 0.02)], 4))
    narrow, bulge = u(0.2, 0.95), u(-0.06, 0.2)
    shade = smooth([(0, 1), (0.5, min((1 + narrow) / 2 + bulge, 1)), (1, narrow)]) * (high, wide)
    inside = shade[[0, -1]] * (1, 0.92) + [(0.03, 0), (-0.03, 0)]
    yield turned([inside[0], *shade, inside[1]], top, rng.choice([2, 2, 9]))


def sofa(rng: Generator) -> Parts:
    u = rng.uniform
    seats, deep, y, back = rng.integers(2, 4), u(0.36, 0.52), u(0.03, 0.14), u(0.2, 0.42)
    each, arm, rise, soft = u(0.28, 0.42), u(0.05, 0.15), u(0.17, 0.34), u(3.5, 9)
    half, lean = seats * each / 2, -u(0, 0.3)
    yield box((0, y + 0.05, 0), (deep, 0.1, 2 * half))
    for z in (np.arange(seats) + 0.5) * each - half:
        yield cushion((0.02, y + 0.14, z), (deep, 0.1, each), soft)
        at = (-deep / 2 + 0.04 + lean * back / 2, y + 0.1 + back / 2, z)
        yield cushion(at, (0.13, back + 0.1, 1.04 * each), soft, lean)
    yield from pair(cushion((0, y + rise / 2, half + arm / 2), (deep + 0.04, rise, arm), soft))
    yield from _legs(rng, deep / 2 - 0.04, half + arm / 2 - 0.02, y + 0.03, 0.022)
    if rng.random() < 0.3:
        long, z = u(0.25, 0.4), rng.choice([-1, 1]) * (half - each / 2)
        yield cushion((deep / 2 + long / 2, y + 0.095, z), (long + 0.08, 0.19, each), soft)
        yield tube([(deep / 2 + long - 0.05, 0, z), (deep / 2 + long - 0.05, y + 0.05, z)], 0.022)


def table(rng: Generator) -> Parts:
    u = rng.uniform
    x, z, y, thick = u(0.22, 0.45), u(0.35, 0.7), u(0.28, 0.72), u(0.025, 0.07)
    power, base = rng.choice([2, 3.5, 40]), rng.random()
    across, along = ring(power, 32).T
    top = np.column_stack([x * across, np.full(32, y), z * along])
    yield slab(top, (0, thick, 0))
    inset = 0.6 if power == 2 else u(0.7, 0.85)
    if base < 0.22:
        yield from _pedestal(rng, y, 0.9 * x, u(0.035, 0.07))
        return
    if base < 0.38:
        yield from pair(box((0, y / 2, inset * z), (2 * inset * x, y, 0.04)))
    else:
        yield from _legs(rng, inset * x, inset * z, y, u(0.02, 0.045))
    if rng.random() < 0.5:
        high = rng.choice([u(0.25, 0.45) * y, y - 0.05])
        yield box((0, high, 0), (2 * inset * x, 0.03 if high < y / 2 else 0.09, 2 * inset * z))


def teapot(rng: Generator) -> Parts:
    u = rng.uniform
    r, tall, widest = u(0.22, 0.36), u(0.32, 0.75), u(0.2, 0.65)
    foot, neck = u(0.55, 0.95) * r, u(0.4, 0.75) * r
    yield turned(smooth([(0, foot), (widest * tall, r), (tall, neck)], 6))
    knob = [(0, 1.05 * neck), (0.04, 0.75 * neck), (0.07, 0.02), (0.1, 0.045), (0.135, 0.01)]
    yield turned(smooth(knob, 2), (0, tall, 0))
    reach, low, high = r + u(0.14, 0.34), u(0.25, 0.55) * tall, u(0.75, 1.1) * tall
    spout = [(0.7 * r, low, 0), (r + 0.08, low + 0.03, 0), (reach - 0.06, high - 0.06, 0)]
    path = smooth([*spout, (reach, high, 0)])
    yield tube(path, np.linspace(u(0.06, 0.095), 0.028, len(path)), 12)
    if rng.random() < 0.35:
        yield tube(arc((0, 0.85 * tall, 0), (neck + 0.03, u(0.28, 0.45)), -10, 190), 0.022)
    else:
        size = (0.5 * r + u(0.14, 0.26), u(0.27, 0.36) * tall)
        yield tube(arc((-0.5 * r, 0.55 * tall, 0), size, 85, 275), u(0.02, 0.035))


_MAKERS = (airplane, bicycle, boat, car, chair, guitar, lamp, sofa, table, teapot)
CATEGORIES: dict[str, Callable[[Generator], Parts]] = dict(zip(BUILT_IN, _MAKERS, strict=True))


def member(category: str, rng: Generator) -> Mesh:
    return Mesh.joined(CATEGORIES[category](rng)).fitted()
