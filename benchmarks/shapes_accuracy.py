"""The bundled sets, the import of known figures and the sampler, each against its reference."""

import gzip
import sys
import tempfile
from pathlib import Path

import numpy as np
import shapely
from scipy.stats import ks_2samp

from amodal.stimuli import commands, load_shapes, sets
from amodal.stimuli.importing.found import Options
from amodal.stimuli.importing.reading import read_file
from amodal.stimuli.spacing import even_dots
from amodal.stimuli.statistics import angle_distance, compactness

TESTS = Path(__file__).resolve().parent.parent / "tests"
sys.path += [str(TESTS), str(TESTS / "stimuli")]
from figures import FIGURES, mask, miss  # noqa: E402
from test_import_coordinates import SINGLE  # noqa: E402
from test_import_images import DRAWINGS, LOOKS  # noqa: E402
from test_synthesis import SMALL_CASES, chain_and_reference  # noqa: E402


def stack(source: str, dots: int = 120) -> np.ndarray:
    return np.array(list(load_shapes(source, dots).values()))


def bundled() -> None:
    both = np.concatenate([stack(source) for source in sets.BUNDLED])
    chords = np.linalg.norm(both - np.roll(both, 1, axis=1), axis=2)
    print(f"Largest SD / mean of spacing: {(chords.std(axis=1) / chords.mean(axis=1)).max():.4%}")
    away = [
        shapely.distance(shapely.points(dots), shapely.LinearRing(outline.points)).max() / step
        for outline, dots, step in zip(
            sets.read_outlines("natural", 480), both, chords[:, 0], strict=False
        )
    ]
    print(f"Farthest dot, in spacings: median {np.median(away):.3f}, worst {max(away):.2f}")
    for dots in (12, 30, 60, 120, 240, 480):
        distance = angle_distance(stack("natural", dots), stack("synthetic", dots))
        print(f"KS distance at {dots} dots: {distance:.4f}")


def imported(folder: Path) -> None:
    worst: dict[str, list[float]] = {"images": [], "drawings": [], "coordinates": []}
    for truth in FIGURES.values():
        for kind, forms in zip(worst, (LOOKS, DRAWINGS, SINGLE), strict=True):
            for name, form in forms.items():
                path = folder / (f"{name}.svg" if forms is DRAWINGS else name)
                if forms is LOOKS:
                    form(mask(truth)).save(path)
                elif forms is DRAWINGS:
                    path.write_text(form(truth))
                else:
                    form(path, truth)
                (found,) = read_file(Options(), path)
                worst[kind].append(miss(even_dots([found.points], 120)[0], truth))
    for kind, misses in worst.items():
        print(f"Ellipse and star, {len(misses)} {kind}: worst dot {max(misses):.2%} of the radius")


def sampler(folder: Path) -> None:
    for case in SMALL_CASES:
        test = ks_2samp(*map(compactness, chain_and_reference(*case)))
        print(f"{case[0]} sides against rejection: KS {test.statistic:.3f}, p {test.pvalue:.2f}")
    commands.synthesize(folder / "synthetic.csv", "natural", 408, seed=1)
    shipped = gzip.decompress((sets.DATA / "synthetic-120.csv.gz").read_bytes())
    print("The bundled set is reproduced:", (folder / "synthetic.csv").read_bytes() == shipped)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        bundled()
        imported(Path(scratch))
        sampler(Path(scratch))
