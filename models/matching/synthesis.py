"""Analysis by synthesis: find the shape and pose whose picture is most like the target's.

Yildirim, Siegel, Soltani, Ray Chaudhuri and Tenenbaum (2023). For each test object, Bayesian
optimisation searches four numbers from 0 to 1: the rank of a shape among that object's nearest, and
three rotations. A Gaussian process models the distance d of a guess's picture from the target, and
the next guess has the greatest expected improvement (d* − m)·Φ(z) + s·φ(z), z = (d* − m)/s.
After each iteration, the answer is the object whose best guess so far is the nearer.
"""

from collections.abc import Sequence

import numpy as np
from scipy.special import ndtr
from sklearn import config_context
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import Matern

from amodal.models.matching.encoders import SIZE_PX, Encoder, evidence
from amodal.stimuli.objects.cloth import COARSE
from amodal.stimuli.objects.meshes import Mesh
from amodal.stimuli.objects.pictures import Solid, cloth_picture

RANDOM_GUESSES = 6  # before the Gaussian process takes over
LENGTHS = (0.9, 0.6, 0.7, 0.6)  # of its kernel: shape, yaw, pitch and roll
NOISE = {False: 0.003, True: 0.03}  # as a share of the distances' variance, bare and under cloth
_CANDIDATES, _NEARBY = 300, 0.07  # half of them lie anywhere, and half this near the best guess


def imagined(
    solid: Solid, pose_deg: np.ndarray, occluded: bool, rng: np.random.Generator
) -> np.ndarray:
    """A picture as the observer makes it: small, and with a coarser cloth than the stimuli have."""
    if occluded:
        return cloth_picture(solid.drape(pose_deg, rng, COARSE).mesh, SIZE_PX, finer=1)
    return solid.bare(pose_deg, SIZE_PX)


def run(
    target: np.ndarray,
    hypotheses: tuple[Sequence[Mesh], Sequence[Mesh]],
    occluded: bool,
    limit_deg: float,
    encode: Encoder,
    iterations: int,
    seed: Sequence[int],
) -> list[float]:
    """The evidence for the first test object after each iteration.

    Both searches draw the same random numbers, so neither object's place gives it an advantage.
    """
    seen = encode(target[None])[0]

    def search(shapes: Sequence[Mesh]) -> np.ndarray:
        solids, rng = [Solid(mesh) for mesh in shapes], np.random.default_rng(seed)
        guesses, distances = np.empty((iterations, 4)), np.empty(iterations)
        for i in range(iterations):
            guesses[i] = next_guess(guesses[:i], distances[:i], len(solids), NOISE[occluded], rng)
            solid, pose_deg = solids[int(guesses[i, 0] * len(solids))], 2 * guesses[i, 1:] - 1
            picture = imagined(solid, pose_deg * limit_deg, occluded, rng)
            distances[i] = 1 - encode(picture[None])[0] @ seen
        return np.minimum.accumulate(distances)

    return list(evidence(*map(search, hypotheses)).round(6).tolist())


def next_guess(
    guesses: np.ndarray, distances: np.ndarray, shapes: int, noise: float, rng: np.random.Generator
) -> np.ndarray:
    candidates = rng.random((_CANDIDATES, 4))
    candidates[:, 0] = (np.floor(candidates[:, 0] * shapes) + 0.5) / shapes
    if len(guesses) < RANDOM_GUESSES:
        return np.asarray(candidates[0])
    nearby = rng.normal(guesses[distances.argmin(), 1:], _NEARBY, (_CANDIDATES // 2, 3))
    candidates[::2, 1:] = nearby.clip(0, 1)
    process = GaussianProcessRegressor(
        Matern(LENGTHS, nu=2.5), alpha=noise, optimizer=None, normalize_y=True
    )
    with config_context(assume_finite=True, skip_parameter_validation=True):
        mean, sd = process.fit(guesses, distances).predict(candidates, return_std=True)
    z = (distances.min() - mean) / np.maximum(sd, 1e-12)
    return np.asarray(
        candidates[(sd * (z * ndtr(z) + np.exp(-z * z / 2) / np.sqrt(2 * np.pi))).argmax()]
    )
