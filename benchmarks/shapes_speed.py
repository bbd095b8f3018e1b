"""The shape commands as users run them: seconds, and ratios to a budget or to a smaller job."""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import psutil
from joblib import cpu_count
from PIL import Image, ImageDraw

from amodal.stimuli import load_shapes, sets

BUDGET_S = 120  # for 400 controls on two cores


def timed(*arguments: str | Path) -> tuple[float, float, str]:
    """Seconds, the peak memory of all its processes in MB, and what the command printed."""
    command = [sys.executable, "-m", "amodal", "shapes", *map(str, arguments)]
    began, peak = time.perf_counter(), 0
    with tempfile.TemporaryFile() as printed:
        process = psutil.Popen(command, stdout=printed, stderr=subprocess.DEVNULL)
        while process.poll() is None:
            try:
                family = [process, *process.children(recursive=True)]
                peak = max(peak, sum(member.memory_info().rss for member in family))
            except psutil.Error:
                continue
            time.sleep(0.05)
        printed.seek(0)
        return time.perf_counter() - began, peak / 2**20, printed.read().decode()


def draw(points: np.ndarray, size_px: int, path: Path) -> None:
    image = Image.new("RGB", (size_px, size_px), "white")
    placed = ((points - points.min(axis=0)) / np.ptp(points, axis=0).max() * 0.9 + 0.05) * size_px
    ImageDraw.Draw(image).polygon((placed * [1, -1] + [0, size_px]).ravel().tolist(), "black")
    image.save(path, compress_level=1)


def main(folder: Path) -> None:
    animals, seconds = sets.read_outlines("natural", 480), {}
    for count in (40, 400):
        (images := folder / str(count)).mkdir()
        for animal in animals[:count]:
            draw(animal.points, 600, images / f"{animal.name}.png")
        seconds[count], _, _ = timed("import", images, "--out", folder / f"{count}.csv")
        print(f"import {count} images of 600 px: {seconds[count]:.1f} s")
    print(f"ten times the images take {seconds[400] / seconds[40]:.1f} times as long")

    draw(animals[0].points, 12_000, folder / "huge.png")
    took, peak, _ = timed("import", folder / "huge.png", "--out", folder / "huge.csv")
    print(f"import one RGB image of 144 million pixels: {took:.1f} s, {peak:.0f} MB")

    like = ("--like", folder / "400.csv", "--count", "400")
    took, _, report = timed("synthesize", *like, "--out", folder / "controls.csv")
    print(f"400 controls, {cpu_count()} cores: {took:.0f} s, {took / BUDGET_S:.2f} of the budget")
    print(report.splitlines()[1])
    took, _, _ = timed("show", folder / "400.csv", "--out", folder / "sheet.pdf")
    print(f"show 400 shapes: {took:.1f} s")
    for source, dots in (("natural", 120), ("natural", 200), (folder / "controls.csv", 120)):
        began = time.perf_counter()
        load_shapes(source, dots)
        print(f"load {Path(source).name} at {dots} dots: {time.perf_counter() - began:.2f} s")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
