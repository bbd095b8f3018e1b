"""The cloth: against MuJoCo's in silhouette and CPU time, and over everyday objects in any pose."""

import sys
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

from amodal.stimuli.objects import cloth
from amodal.stimuli.objects.categories import CATEGORIES, member
from amodal.stimuli.objects.meshes import Mesh
from amodal.stimuli.objects.pictures import CAMERA, Solid, rotation

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from cloth_peer import SCENES, both, crossings, overlap, stretch

WEAVES = {"the observers'": cloth.COARSE, "the stimuli's": cloth.FINE}
OBJECTS = 200


def against_mujoco():
    both(SCENES["ball"], cloth.COARSE, 0)  # compiles
    for (name, weave), seeds in zip(WEAVES.items(), ((3, 4, 5), (3,)), strict=True):
        found = np.array(
            [
                (overlap(ours, theirs, CAMERA), own_s, their_s, their_s / own_s)
                for scene in SCENES.values()
                for seed in seeds
                for (ours, own_s), (theirs, their_s) in [both(scene, weave, seed)]
            ]
        )
        least, mean = found.min(axis=0), found.mean(axis=0)
        print(
            f"{name} cloth, {len(found)} drapes: IoU {mean[0]:.3f}, at least {least[0]:.3f}; "
            f"{mean[1]:.3f} s against {mean[2]:.1f} s, at least {least[3]:.0f} times faster"
        )


def over_objects():
    for name, weave in WEAVES.items():
        found = []
        for i in range(OBJECTS):
            rng = np.random.default_rng([1, i])
            solid = Solid(member(list(CATEGORIES)[i % len(CATEGORIES)], rng))
            pose = rng.uniform(-1, 1, 3) * (35 if i < OBJECTS / 2 else 180)
            fallen = cloth.drape(solid.field, rotation(pose), weave, rng)
            posed = Mesh(solid.mesh.vertices @ rotation(pose).T, solid.mesh.faces)
            crossed, covered = (
                crossings(fallen.mesh, posed) > 0,
                solid.is_covered(pose, fallen.mesh),
            )
            kept = covered and fallen.rests
            found.append(
                (fallen.rests, covered, crossed, crossed and kept, stretch(fallen.mesh, weave))
            )
        *counts, stretched = np.array(found, float).T
        print(
            "{} cloth over {} objects: {:.0f} at rest, {:.0f} covered, {:.0f} passed through "
            "({:.0f} of them at rest and covered); stretch {:.2%}, at most {:.2%}".format(
                name, OBJECTS, *np.sum(counts, axis=1), stretched.mean(), stretched.max()
            )
        )


if __name__ == "__main__":
    with threadpool_limits(1):
        against_mujoco()
        over_objects()
