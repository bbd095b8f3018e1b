"""Making a study's pictures, once on each computer."""

import hashlib
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from pathlib import Path

import numpy as np
from joblib import cpu_count
from threadpoolctl import threadpool_limits

from amodal.common.console import progress
from amodal.common.errors import InputError
from amodal.common.files import cache_dir, write_atomically
from amodal.conditions.matching.config import MatchingConfig
from amodal.conditions.matching.design import Item, design
from amodal.experiment.matching.archive import Archive, packed, ply, png
from amodal.stimuli import objects

KEPT = 20  # studies in the cache


def archive_of(config: MatchingConfig) -> bytes:
    items, pixels, occluded = design(config), config.stimulus.pixels, sorted(config.groups.occluded)
    source = [path.read_bytes() for path in sorted(Path(objects.__file__).parent.glob("*.py"))]
    key = repr([source, [item.row() for item in items], pixels, occluded]).encode()
    path = cache_dir() / "pictures" / f"{hashlib.sha256(key).hexdigest()[:16]}.zip"
    with suppress(InputError, OSError):
        return Archive(path).content
    pool = ThreadPoolExecutor(cpu_count())
    try:
        with threadpool_limits(1):
            made = pool.map(partial(_files, pixels=pixels, occluded=occluded), items)
            parts = list(progress(made, "Making the pictures", len(items)))
    finally:
        pool.shutdown(cancel_futures=True)
    content = packed({name: file for part in parts for name, file in part.items()})
    with suppress(OSError):  # a cache that cannot be written only costs time
        write_atomically(path, content)
        for old in sorted(path.parent.glob("*.zip"), key=lambda own: own.stat().st_mtime)[:-KEPT]:
            old.unlink()
    return content


def _files(item: Item, pixels: int, occluded: list[bool]) -> dict[str, bytes]:
    from amodal.stimuli.objects.pictures import Solid, cloth_picture

    solid, (pose, match, distractor) = Solid(item.target.mesh), item.poses_deg

    pictures = {
        "match": solid.bare(match, pixels),
        "distractor": Solid(item.other.mesh).bare(distractor, pixels),
    }
    if False in occluded:
        pictures["bare"] = solid.bare(pose, pixels)
    if True in occluded:
        if not (sheet := solid.covering(pose, np.random.default_rng(item.cloth))):
            raise InputError(
                f"{item.target.path or item.target.name}: the cloth slides off this object or is "
                f"pierced by it, in stimulus {item.name}. Leave the object out, or change `seed`."
            )
        pictures["cloth"] = cloth_picture(sheet, pixels)
    files = {f"{item.name}-{part}.png": png(greys) for part, greys in pictures.items()}
    meshes = {"match": item.target.mesh, "distractor": item.other.mesh}
    return files | {f"{item.name}-{part}.ply": ply(mesh) for part, mesh in meshes.items()}
