"""Real masks, imported as pictures and as other libraries' contours, against their own pixels.

Usage: python benchmarks/shapes_contours.py FOLDER, where the masks are called *mask.png.
"""

import sys
import tempfile
from collections import Counter
from pathlib import Path

import cv2
import numpy as np
import shapely
from PIL import Image
from scipy import ndimage
from skimage.measure import find_contours

from amodal.stimuli.importing.found import Options
from amodal.stimuli.importing.reading import read_file


def largest(contours):
    return max(contours, key=len)


def opencv(method):
    return lambda mask: largest(cv2.findContours(np.uint8(mask), cv2.RETR_EXTERNAL, method)[0])


TRACERS = {
    "OpenCV, every pixel": opencv(cv2.CHAIN_APPROX_NONE),
    "OpenCV, corners only": opencv(cv2.CHAIN_APPROX_SIMPLE),
    "find_contours": lambda mask: largest(find_contours(mask, fully_connected="high")),
}


def overlap(points, mask):
    """Shared over united pixels. A pixel whose centre is on the outline is inside."""
    rows, columns = np.indices(mask.shape)
    inside = shapely.intersects_xy(shapely.Polygon(points), columns, -rows)
    return (inside & mask).sum() / (inside | mask).sum()


def main(folder: Path, scratch: Path) -> None:
    paths = sorted(folder.glob("*mask.png"))
    pictures = [read_file(Options(), path)[0] for path in paths]
    print(f"As pictures: {sum(f.points is not None for f in pictures)} of {len(paths)} imported")
    for name, tracer in TRACERS.items():
        scores, remarks = [], Counter()
        for path in paths:
            parts, _ = ndimage.label(
                np.asarray(Image.open(path).convert("L")) > 127, np.ones((3, 3))
            )
            mask = parts == np.bincount(parts.ravel())[1:].argmax() + 1
            mask = np.pad(ndimage.binary_fill_holes(mask), 1)
            np.save(scratch / "contour.npy", tracer(mask))
            (found,) = read_file(Options(), scratch / "contour.npy")
            remarks.update(found.remark.split("; "))
            if "--row-column" in found.remark:  # as its user would
                (found,) = read_file(Options(axes="row-column"), scratch / "contour.npy")
            if found.points is not None:
                scores.append(overlap(found.points, mask))
        print(
            f"{name}: {len(scores)} of {len(paths)} imported; overlap with the upright mask: "
            f"median {np.median(scores):.4f}, worst {min(scores):.4f}"
        )
        for remark, count in remarks.most_common():
            print(f"  {count:4} {remark}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(sys.argv[1]), Path(scratch))
