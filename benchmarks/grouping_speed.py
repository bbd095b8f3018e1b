"""The commands for photographs as users run them, on small and large inputs."""

import sys
import tempfile
from pathlib import Path

import numpy as np
from PIL import Image
from shapes_speed import timed

from amodal.stimuli import sets

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from photographs import animal, mask_of, photograph


def main(folder: Path) -> None:
    def show(label, command, source, *more):
        out = tempfile.mktemp(".csv" * (command == "abstract"), dir=folder)
        took, peak, said = timed(command, source, "--out", out, *more)
        assert Path(out).exists(), said
        print(f"{command} {' '.join(more)}, {label}: {took:.1f} s, {peak:.0f} MB", flush=True)

    def scene(number, shift=0):
        return Image.fromarray(
            photograph(mask_of(animal(number), (450 + shift, 350), 260, (1024, 683)))
        )

    large = np.asarray(scene(51).resize((6000, 4000)))
    large = Image.fromarray(large | np.random.default_rng(0).integers(0, 8, large.shape, np.uint8))
    for ending in ("jpg", "png"):
        large.save(folder / f"large.{ending}", compress_level=1)
        show(f"24 megapixels as {ending}", "cut", folder / f"large.{ending}")
    for count in (10, 100):
        for name in ("photos", "clip"):
            (folder / f"{name}-{count}").mkdir()
        for number in range(count):
            scene(number).save(folder / f"photos-{count}" / f"{number}.jpg")
            scene(51, number).save(folder / f"clip-{count}" / f"{number}.jpg")
        show(f"{count} photographs", "cut", folder / f"photos-{count}")
        show(f"{count} frames", "cut", folder / f"clip-{count}", "--frames")
        show(f"{count} photographs", "parts", folder / f"photos-{count}")
    show("10 photographs", "parts", folder / "photos-10", "--vocabulary")
    for count in (40, 400):
        sets.write_shapes(sets.read_outlines("natural")[:count], file := folder / f"{count}.csv")
        for more in ((), ("--vocabulary",)):
            show(f"{count} shapes", "abstract", file, *more)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
