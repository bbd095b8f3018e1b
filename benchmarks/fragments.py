"""Contour fragments: speed beside a plain version, memory, and the poster's findings.

    python benchmarks/fragments.py FOLDER_OF_JPEGS

The control has each image's spectrum with random phases, and so no contours.
"""

import sys
import time
import tracemalloc
from itertools import combinations_with_replacement
from pathlib import Path

import numpy as np
from PIL import Image
from scipy.signal import correlate
from skimage.filters import gabor
from threadpoolctl import threadpool_limits

from amodal.analysis import fragments
from amodal.analysis.fragments import comparison, report
from amodal.stimuli.fragments import detection
from amodal.stimuli.fragments.sources import grey, images_of
from amodal.stimuli.fragments.statistics import reach_px, statistics_of

BASIS = fragments.Basis()


def plain(image):
    """scikit-image's `gabor` for each filter, and one `correlate` for each pair."""
    detail, margin, reach = (
        detection.detail(image, BASIS),
        detection.margin_px(BASIS),
        reach_px(BASIS),
    )
    energy = [np.hypot(*gabor(detail, mode="constant", **own)) for own in detection.filters(BASIS)]
    maps = np.zeros((len(BASIS), *image.shape))
    maps[tuple(detection.vertices(np.array(energy), BASIS).T)] = 1
    maps = maps[:, margin:-margin, margin:-margin][:, ::-1]
    near = tuple(slice(side - 1 - reach, side + reach) for side in maps.shape[1:])
    places = correlate(*np.ones((2, *maps.shape[1:])))[near]
    found = np.zeros((len(maps), len(maps), *places.shape))
    for a, b in combinations_with_replacement(range(len(maps)), 2):
        found[a, b] = correlate(maps[b], maps[a])[near] / places - maps[a].mean() * maps[b].mean()
        found[b, a] = found[a, b, ::-1, ::-1]
    return found


def scrambled(image, rng):
    phases = np.exp(1j * np.angle(np.fft.rfft2(rng.random(image.shape))))
    return np.fft.irfft2(np.fft.rfft2(image) * phases, image.shape)


def timed(job):
    start = time.perf_counter()
    return job(), time.perf_counter() - start


if __name__ == "__main__":
    images = [grey(Image.open(path)) for path in sorted(Path(sys.argv[1]).glob("*.jpg"))]
    with threadpool_limits(1):
        theirs, their_s = timed(lambda: np.mean([*map(plain, images[:6])], axis=0))
        ours, our_s = timed(lambda: statistics_of(images_of(images[:6]), BASIS, workers=1))
    print(
        f"One core: {our_s / 6:.3f} s an image, against {their_s / 6:.1f} s: {their_s / our_s:.0f}×"
    )
    print(
        f"Largest difference: {abs(ours.covariance - theirs).max() / theirs.max():.0e} of the peak"
    )
    for count in (30, 300):
        tracemalloc.start()
        fragments.measure(images[i % len(images)] for i in range(count))
        print(f"{count} images: {tracemalloc.get_traced_memory()[1] / 2**20:.0f} MB at most")
        tracemalloc.stop()
    rng = np.random.default_rng(0)
    for name, source in {"scenes": images, "control": [scrambled(i, rng) for i in images]}.items():
        statistics, taken = timed(lambda source=source: fragments.measure(source))
        model, fit_s = timed(lambda statistics=statistics: fragments.fit(statistics))
        print(f"\n{name}: measured in {taken:.1f} s, fitted in {fit_s:.1f} s")
        print(comparison.summaries(statistics).agg(["mean", "sem"]).T.round(5).to_string())
        print(report.measures(model).round(2).to_string(), model.nearness, sep="\n")
        print(report.measures(fragments.fit(statistics, 28))[:2].round(2).to_string(), "at 28 px")
    print(fragments.compare(*map(fragments.measure, ("natural", "synthetic"))).round(5).to_string())
