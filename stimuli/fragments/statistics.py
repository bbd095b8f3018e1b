"""The first- and second-order statistics of fragments, over any number of images."""

import zipfile
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import islice
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd
from joblib import Parallel, delayed, effective_n_jobs
from scipy.special import stdtrit

from amodal.common.console import progress
from amodal.common.errors import InputError
from amodal.stimuli.fragments.basis import Basis, pixels_along
from amodal.stimuli.fragments.covariance import joint_shares
from amodal.stimuli.fragments.detection import energies, margin_px, vertices
from amodal.stimuli.fragments.sources import Images

# Of two fragments, by their edges along the line from the first to the second.
RELATIONS = ("facing", "following", "one on the line", "neither on the line")
FORMAT = 1
_NOISE_IMAGES = 8
_ARRAYS = ("rates", "covariance", "joint", "profiles", "example")


def reach_px(basis: Basis) -> int:
    return 2 * basis.scale_px


def mean_and_interval(values: np.ndarray) -> dict[str, Any]:
    """Over images, the first axis. NaN is left out."""
    frame = pd.DataFrame(values.reshape(len(values), -1))
    mean, half = frame.mean(), frame.sem() * stdtrit(frame.count() - 1, 0.975)
    return {"mean": mean, "low": mean - half, "high": mean + half}


@dataclass(frozen=True, eq=False)
class Statistics:
    """What `measure` finds. Every image weighs the same.

    Attributes:
        name: The source's.
        basis: The fragments.
        images: The names of the images.
        rates: By image and fragment, the share of pixels that are its vertex.
        covariance: `[a, b, reach + y, reach + x]` is that of fragment a with fragment b at x pixels
            to the right and y up. The reach is twice the scale.
        joint: In the same order, the share of pixels that have both.
        profiles: By image, relation and distance: the correlations that `collinear` averages.
        example: The first image with any fragment.
        refused: Each file or image that could not be used, and why.
    """

    name: str
    basis: Basis
    images: list[str]
    rates: np.ndarray
    covariance: np.ndarray
    joint: np.ndarray
    profiles: np.ndarray
    example: np.ndarray
    refused: list[str]

    @cached_property
    def frequencies(self) -> pd.DataFrame:
        """Each fragment's `frequency` a pixel, its 95% interval over images, and its `share`."""
        found = mean_and_interval(self.rates)
        frequency = found.pop("mean")
        return self.basis.table().assign(
            frequency=frequency, **found, share=frequency / frequency.sum()
        )

    @cached_property
    def collinear(self) -> pd.DataFrame:
        """The `correlation` by `relation` and `distance_px`, with its 95% interval over images."""
        keys = [RELATIONS, range(1, reach_px(self.basis))]
        table = pd.MultiIndex.from_product(keys, names=["relation", "distance_px"]).to_frame(False)
        return table.assign(**mean_and_interval(self.profiles)).rename(
            columns={"mean": "correlation"}
        )

    def save(self, path: str | Path) -> None:
        """Write it as a NumPy archive.

        Args:
            path: A file that ends in .npz.
        """
        arrays: dict[str, Any] = {
            key: getattr(self, key) for key in (*_ARRAYS, "name", "images", "refused")
        }
        with Path(path).open("wb") as file:
            np.savez(
                file, format=FORMAT, basis=[self.basis.step_deg, self.basis.scale_px], **arrays
            )

    @classmethod
    def load(cls, path: str | Path) -> Self:
        """Read what `save` or `amodal fragments measure` wrote.

        Args:
            path: That file, or the folder with its statistics.npz.
        """
        path = Path(path, "statistics.npz") if Path(path).is_dir() else Path(path)
        try:
            with path.open("rb") as file, np.load(file) as stored:
                step, scale = stored["basis"].tolist()
                texts = {key: stored[key].tolist() for key in ("name", "images", "refused")}
                return cls(
                    basis=Basis(step, int(scale)), **texts, **{k: stored[k] for k in _ARRAYS}
                )
        except (OSError, EOFError, KeyError, TypeError, ValueError, zipfile.BadZipFile):
            raise InputError(
                f"{path}: it is missing or damaged. Make it with `amodal fragments measure`."
            ) from None


@cache
def _relations(basis: Basis) -> np.ndarray:
    """[relation, a, b, direction from a to b]."""
    onward, back = basis.has, np.roll(basis.has, basis.directions // 2, axis=1)
    off = ~(onward | back)
    pairs = (onward, back), (onward, onward), (onward, off), (off, off)
    return np.array([first[:, None] & second for first, second in pairs], float)


def profile(covariance: np.ndarray, rates: np.ndarray, basis: Basis) -> np.ndarray:
    """[relation, distance]: summed covariances over summed SDs' products, within a pixel."""
    reach, relations = reach_px(basis), _relations(basis)
    down, right = np.moveaxis(pixels_along(basis, np.arange(1, reach)), -1, 0)
    near = sum(
        covariance[:, :, reach - down + i, reach + right + j]
        for i in (-1, 0, 1)
        for j in (-1, 0, 1)
    )
    sds = np.sqrt(rates * (1 - rates))
    scale = 9 * np.einsum("rabu,a,b->r", relations, sds, sds)
    return np.asarray(
        np.einsum("rabu,abdu->rd", relations, near) / np.where(scale, scale, np.nan)[:, None]
    )


def _of_image(name: str, image: np.ndarray, basis: Basis) -> Any:
    margin, reach = margin_px(basis), reach_px(basis)
    rows, columns = (side - 2 * margin for side in image.shape)
    if min(rows, columns) <= reach:
        least = reach + 2 * margin + 1
        return f"{name}: it is under {least} pixels one way; lower --scale, or use a larger one"
    found = vertices(energies(image, basis), basis) - [0, margin, margin]
    rates = np.bincount(found[:, 0], minlength=len(basis)) / (rows * columns)
    joint = joint_shares(found, len(basis), (rows, columns), reach)
    own = profile(joint - np.outer(rates, rates)[..., None, None], rates, basis)
    return name, image, rates, joint, own


def statistics_of(images: Images, basis: Basis, workers: int = -1) -> Statistics:
    names, rates, profiles, total, example = [], [], [], 0, None
    for found in progress(_each(images, basis, workers), f"Measuring {images.name}", images.count):
        if isinstance(found, str):
            images.refused.append(found)
            continue
        name, image, rate, joint, own = found
        total += joint
        names.append(name)
        rates.append(rate)
        profiles.append(own)
        example = image if example is None and rate.any() else example
    if not names:
        raise InputError(
            "\n".join([*images.refused, f"{images.name}: no image could be measured."])
        )
    joint, each = np.divide(total, len(names)), np.array(rates)
    covariance = joint - (each.T @ each / len(names))[..., None, None]
    shown = image if example is None else example
    return Statistics(
        images.name,
        basis,
        names,
        each,
        covariance,
        joint,
        np.array(profiles),
        shown,
        images.refused,
    )


@cache
def of_noise(basis: Basis) -> Statistics:
    """What the filters alone give: white noise has no contours."""
    rng, side = np.random.default_rng(0), 14 * basis.scale_px
    images = ((str(i), rng.normal(size=(side, side))) for i in range(_NOISE_IMAGES))
    return statistics_of(Images("white noise", images, _NOISE_IMAGES), basis)


def _each(images: Images, basis: Basis, workers: int) -> Iterator[Any]:
    """In order, and never far ahead of the caller, so that memory does not grow."""
    named = iter(images.named)
    with Parallel(workers, backend="threading") as parallel:
        while batch := list(islice(named, min(2 * effective_n_jobs(workers), 8))):
            yield from parallel(delayed(_of_image)(*own, basis) for own in batch)
