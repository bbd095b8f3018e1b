"""Closure: against brute force on small graphs, and on photographs and clips with known objects."""

from itertools import combinations, product

import numpy as np
import pytest
from photographs import animal, mask_of, photograph, region_f, texture

from amodal.stimuli.grouping import segmenter
from amodal.stimuli.grouping.clips import clip_cuts
from amodal.stimuli.grouping.closure import Graph
from amodal.stimuli.grouping.cues import resized
from amodal.stimuli.grouping.cutting import Hint, cuts_of
from amodal.stimuli.grouping.doubts import doubts
from amodal.stimuli.grouping.superpixels import Regions


def random_graph(seed, count=10):
    """With every set that it allows, and their gaps and areas by plain sums."""
    rng = np.random.default_rng(seed)
    pairs = np.array([pair for pair in combinations(range(count), 2) if rng.random() < 0.4])
    gaps, rims = rng.random(len(pairs)) ** 3, rng.exponential(1, count) * (rng.random(count) < 0.6)
    needed = (np.arange(count) == 0) & (seed % 2 == 1)
    allowed = (rng.random(count) < 0.85) | (np.arange(count) == 0)
    graph = Graph(pairs, gaps, rims + 0.01, rng.uniform(1, 9, count), allowed, needed)
    sets = np.array(list(product([False, True], repeat=count))[1:])
    sets = sets[(sets <= allowed).all(axis=1) & (sets >= needed).all(axis=1)]
    gap = [
        sum(g for (a, b), g in zip(pairs, gaps, strict=True) if own[a] != own[b]) for own in sets
    ] + sets @ graph.rims
    return graph, sets, gap, sets @ graph.areas


@pytest.mark.parametrize("seed", range(40))
def test_the_closure_is_the_optimum_and_the_larger_ones_are_those_of_every_lambda(seed):
    graph, sets, gap, area = random_graph(seed)
    best = graph.best()
    assert graph.ratio(best) == pytest.approx((gap / area).min(), rel=1e-9)
    assert (sets == best).all(axis=1).any()
    found = {tuple(own) for own in (best, *graph.between(best, graph.allowed), graph.allowed)}
    for lam in (gap / area).min() * np.geomspace(1.001, 1000, 300):
        assert tuple(sets[(gap - lam * area).argmin()]) in found


def test_regions_know_their_areas_borders_and_rims():
    regions = Regions(np.array([[0, 0, 1], [0, 2, 1], [0, 0, 1]]))
    assert regions.areas.tolist() == [5, 3, 1] and regions.rims.tolist() == [7, 5, 0]
    assert regions.pairs.tolist() == [[0, 1], [0, 2], [1, 2]]
    assert regions.lengths.tolist() == [2, 3, 1]


def first(pixels, **hint):
    return next(cuts_of(pixels, Hint(**hint))).finished()


@pytest.mark.parametrize("number", [0, 51, 170, 289])
@pytest.mark.parametrize(
    ("centre", "radius"), [((320, 240), 200), ((520, 370), 70), ((90, 90), 70)]
)
def test_an_object_is_found_anywhere_and_at_any_size(number, centre, radius):
    true = mask_of(animal(number), centre, radius, (640, 480))
    cut = first(photograph(true))
    assert region_f(cut.at_size(true.shape), true) > 0.93
    assert not doubts(cut)


def test_of_two_objects_each_is_a_choice_and_a_point_or_a_box_names_one():
    masks = mask_of(animal(0), (85, 150), 70), mask_of(animal(51), (240, 110), 55)
    pixels = photograph(*masks)
    choices = [cut.at_size(pixels.shape) for cut in cuts_of(pixels, Hint())]
    assert len(choices) <= 10
    for true in masks:
        y, x = np.argwhere(true).T / np.array(true.shape)[:, None]
        hints = {"point": (x.mean(), y.mean())}, {"box": (x.min(), y.min(), x.max(), y.max())}
        assert max(region_f(choice, true) for choice in choices) > 0.85
        for hint in hints:
            assert region_f(first(pixels, **hint).at_size(true.shape), true) > 0.9


def test_a_cut_is_doubted_where_there_is_no_object_or_the_frame_cuts_it():
    assert doubts(first(texture("grass", (90, 130, 70), (320, 240)).astype(np.uint8)))
    cut_off = photograph(mask_of(animal(51), (20, 140)))
    assert "the edge of the photograph cuts it" in doubts(first(cut_off, point=(0.05, 0.55)))


@pytest.mark.parametrize("seed", range(8))
def test_any_pixels_give_a_mask_that_obeys_the_hint(seed):
    rng = np.random.default_rng(seed)
    shape, point = (*rng.integers(24, 200, 2), 3), tuple(rng.choice([0, 0.4, 1], 2))
    pixels = rng.integers(0, rng.choice([2, 256]), shape, np.uint8)
    box = (0.3, 0.2, 0.7, 0.9)
    assert first(pixels).at_size(shape).any() and first(pixels, point=point).at_size(shape).any()
    y, x = np.argwhere(first(pixels, box=box).at_size(shape)).T / np.array(shape[:2])[:, None]
    assert x.min() > 0.25 and x.max() < 0.75 and y.min() > 0.15


def test_a_clip_follows_an_object_that_only_its_motion_shows():
    ground, coat = (
        np.random.default_rng(k).integers(0, 256, (120, 160, 1), np.uint8) for k in (0, 1)
    )
    ground, coat = (own.repeat(2, 0).repeat(2, 1).repeat(3, 2) for own in (ground, coat))
    masks = [np.roll(mask_of(animal(51), (120, 120), 80), 4 * t, 1) for t in range(5)]
    frames = [np.where(m[..., None], np.roll(coat, 4 * t, 1), ground) for t, m in enumerate(masks)]
    assert region_f(first(frames[2]).at_size(ground.shape), masks[2]) < 0.6
    for cut, true in zip(clip_cuts(frames, Hint())[0], masks, strict=True):
        assert region_f(cut.at_size(true.shape), true) > 0.85


def test_a_point_in_a_clips_first_frame_holds_for_the_rest():
    still = mask_of(animal(0), (85, 150), 70)
    masks = [mask_of(animal(51), (230, 70 + 12 * t), 50) for t in range(6)]
    y, x = np.argwhere(masks[0]).mean(axis=0) / still.shape
    cuts = clip_cuts([photograph(still, own) for own in masks], Hint((x, y)))[0]
    assert min(map(region_f, (cut.at_size(still.shape) for cut in cuts), masks)) > 0.85


def test_the_segmenter_is_prompted_on_the_object_and_its_best_mask_is_taken(monkeypatch):
    true, prompts = mask_of(animal(170), radius=115), []

    class Knowing:
        """It offers the whole picture and a speck too, and is surest of the speck."""

        def __init__(self, pixels):
            assert pixels.shape[:2] == true.shape

        def ask(self, box, points):
            prompts.extend(points)
            speck = true & (np.cumsum(true).reshape(true.shape) < 200)
            masks = [resized(own, np.empty((256, 256))) - 0.5 for own in (true | True, speck, true)]
            return np.array(masks), np.array([0.9, 0.99, 0.95])

    monkeypatch.setattr(segmenter, "Segmenter", Knowing)
    monkeypatch.setattr("amodal.stimuli.grouping.cutting._ZOOM_BELOW", 0)
    cut = segmenter.segmented(list(cuts_of(photograph(true), Hint())))[0]
    assert cut.sureness == pytest.approx(0.95) and region_f(cut.at_size(true.shape), true) > 0.98
    assert all(true[int(y * 240), int(x * 320)] for x, y in prompts)


@pytest.mark.slow
def test_the_real_segmenter_finishes_an_outline():
    pytest.importorskip("transformers", reason="it needs the extra `vision`")
    true = mask_of(animal(170))
    cut = segmenter.segmented(list(cuts_of(photograph(true), Hint())))[0]
    assert cut.sureness > 0.8 and region_f(cut.at_size(true.shape), true) > 0.95
