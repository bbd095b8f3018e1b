"""The photographs and outlines that scenes are composed of."""

import zlib
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
import skimage.data
from PIL import Image

from amodal.stimuli.geometry import Points
from amodal.stimuli.sets import read_outlines

# By Debian package: the folder under usr/share, and the photographs that have no one main object.
GROUNDS = {
    "lomiri-wallpapers-16.04": (
        "backgrounds",
        "Bridge* Dragonfly* Picture_1A* Wine* aitzgorri* analog* life* picos* seeding* sunset*",
    ),
    "mate-backgrounds": (
        "backgrounds/mate/nature",
        "Blinds* Dune* GreenMeadow* LadyBird* RainDrops* Storm* Wood*",
    ),
    "opencv-doc": (
        "doc/opencv-doc/examples",
        "data/aero?.jpg data/building.jpg data/home.jpg data/leuvenA.jpg text/scenetext0[1-6].jpg",
    ),
    "palapeli-data": ("palapeli", "backgrounds/[ET]*.jpg collection/c[ai][sn]*.jpg"),
    "plasma-workspace-wallpapers": (
        "wallpapers",
        " ".join(
            f"{name}/contents/images/2560x1600.jpg"
            for name in ("By*", "Cold*", "Dark*", "Even*", "Fall*", "Kite", "One*", "Path", "sum*")
        ),
    ),
    "stellarium-data": (
        "stellarium/landscapes",
        "guereins/guereins?.png hurricane/hurricane[1267b].png garching/*gl1.png ocean/ocean9.png",
    ),
    "tuxpaint-data": ("tuxpaint/templates", "[bcmorstw]*.jpg"),
}
STAMPS = "tuxpaint-stamps-default"
_STAMP_KINDS = "animals clothes food hobbies household military people plants sports vehicles"
_TEXTURES = ("brick", "grass", "gravel")
_GROUND_PX, _STAMP_PX = 640, 320
_HELD_OUT = 8  # one in this many


@dataclass(frozen=True, eq=False)
class Material:
    grounds: list[np.ndarray]  # RGB
    stamps: list[np.ndarray]  # RGBA: objects that were cut out of photographs
    outlines: list[Points]

    @classmethod
    def of(cls, packages: Path, held_out: bool = False) -> Self:
        """`packages` has each Debian package unpacked in a folder of its name."""

        def wanted(name: str) -> bool:
            return (zlib.crc32(name.encode()) % _HELD_OUT == 0) == held_out

        def files(package: str, folder: str, patterns: str) -> list[Path]:
            root = packages / package / "usr/share" / folder
            found = sorted(path for own in patterns.split() for path in root.glob(own))
            if not found:
                raise FileNotFoundError(f"Unpack Debian's {package} into {packages / package}.")
            return [path for path in found if wanted(path.relative_to(root).as_posix())]

        grounds = [_ground(path) for name, own in GROUNDS.items() for path in files(name, *own)]
        kinds = " ".join(f"{kind}/**/*.png" for kind in _STAMP_KINDS.split())
        paths = (p for p in files(STAMPS, "tuxpaint/stamps", kinds) if "cartoon" not in p.parts)
        stamps = [stamp for stamp in map(_stamp, paths) if stamp is not None]
        outlines = [own.points for own in read_outlines("natural", 480) if wanted(own.name)]
        return cls(grounds + textures() * (not held_out), stamps, outlines)


def textures() -> list[np.ndarray]:
    return [np.dstack([getattr(skimage.data, name)()] * 3) for name in _TEXTURES]


def _ground(path: Path) -> np.ndarray:
    with Image.open(path) as opened:
        opened.thumbnail((_GROUND_PX, _GROUND_PX))
        image = opened.convert("RGBA")
    sky = Image.new("RGBA", image.size, "#c4d6ea")  # the landscapes leave theirs clear
    return np.asarray(Image.alpha_composite(sky, image).convert("RGB"))


def _stamp(path: Path) -> np.ndarray | None:
    """None unless it is large, solid and no mere rectangle."""
    with Image.open(path) as opened:
        image = opened.convert("RGBA")
    image = image.crop(image.getbbox())
    image.thumbnail((_STAMP_PX, _STAMP_PX))
    pixels = np.asarray(image)
    solid = (pixels[..., 3] > 200).mean()
    return pixels if max(image.size) >= 90 and 0.2 < solid < 0.95 else None
