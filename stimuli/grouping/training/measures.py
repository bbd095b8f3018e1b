"""Fitting the gap and the two affinities, on composed scenes whose objects are known."""

import warnings
from collections.abc import Callable

import numpy as np
from scipy import ndimage
from skimage.morphology import skeletonize
from sklearn.neural_network import MLPClassifier
from sklearn.preprocessing import StandardScaler

from amodal.common.console import progress, say
from amodal.stimuli.grouping import symmetric
from amodal.stimuli.grouping.cues import Cues, cues_of
from amodal.stimuli.grouping.cutting import VIEW_PX
from amodal.stimuli.grouping.learned import WEIGHTS
from amodal.stimuli.grouping.superpixels import border_features, superpixels
from amodal.stimuli.grouping.training.material import Material
from amodal.stimuli.grouping.training.scenes import Composer

Examples = list[tuple[np.ndarray, np.ndarray]]  # features, and whether each row is a yes
_ON_AXIS = (2.5, 0.06)  # pixels, plus this share of the radius
_MOST_ROWS = 80_000


def medial_axis(mask: np.ndarray) -> np.ndarray:
    return np.asarray(skeletonize(ndimage.gaussian_filter(mask.astype(float), 1) > 0.5))


def _gap(cues: Cues, masks: list[np.ndarray]) -> Examples:
    regions = superpixels(cues)
    owner = regions.inside(np.dstack([1 - np.sum(masks, axis=0), *masks])).argmax(axis=1)
    return [(border_features(cues, regions), np.not_equal(*owner[regions.pairs.T]))]


def _affinity(cues: Cues, masks: list[np.ndarray]) -> Examples:
    """Two discs belong together if the way between them follows the true axis."""
    axis = np.any([medial_axis(mask) for mask in masks], axis=0)
    if not axis.any():
        return []
    away, found = ndimage.distance_transform_edt(~axis), []
    for step in symmetric.STEPS:
        if links := symmetric.links_of(cues, step):
            near = symmetric.sampled(away, links.centres) < _ON_AXIS[0] + _ON_AXIS[1] * links.radii
            found.append((links.features, near.all(axis=1)))
    return found


def _attachment(cues: Cues, masks: list[np.ndarray]) -> Examples:
    """Two parts are attached if they are of one object, and near enough to touch."""
    if len(parts := symmetric.loose_parts(cues)) < 2:
        return []
    axes = np.array([part.ribbon.axis for part in parts])
    shares = np.array([symmetric.sampled(mask, axes).mean(axis=1) for mask in masks])
    pairs, features = symmetric.attachment_features(cues, parts)
    (a, b), near = pairs.T, features[:, 0] < 2
    return [(features, ((shares[:, a] > 0.5) & (shares[:, b] > 0.5)).any(axis=0) & near)]


MEASURES: dict[str, Callable[[Cues, list[np.ndarray]], Examples]] = {
    "gap": _gap,
    "affinity": _affinity,
    "attachment": _attachment,  # it needs the affinity's new weights
}


def train(material: Material, scenes: int) -> None:
    for seed, (name, examples_of) in enumerate(MEASURES.items(), start=1):
        rng, examples = np.random.default_rng(seed), []
        for _ in progress(range(scenes), name):
            composer = Composer(material, rng, VIEW_PX, int(rng.uniform(0.65, 1) * VIEW_PX))
            scene = composer.scene(rng.choice([1, 2, 3], p=[0.5, 0.4, 0.1]) if seed == 3 else 1)
            examples += examples_of(cues_of(scene.pixels), scene.masks)
        features, yes = map(np.concatenate, zip(*examples, strict=True))
        rows = rng.permutation(len(yes))[:_MOST_ROWS]
        scaler = StandardScaler().fit(features)
        network = MLPClassifier(
            [32], alpha=0.03, learning_rate_init=0.004, max_iter=40, random_state=0
        )
        with warnings.catch_warnings(action="ignore"):  # that 40 rounds are not convergence
            network.fit(scaler.transform(features[rows]), yes[rows])
        (first, second), (shift, offset) = network.coefs_, network.intercepts_
        first = first / scaler.scale_[:, None]
        np.savez(WEIGHTS / f"{name}.npz", first, shift - scaler.mean_ @ first, second, offset)
        say(f"{name}: {len(yes):,} examples, {yes.mean():.0%} yes, loss {network.loss_:.3f}")
