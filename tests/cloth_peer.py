"""The same cloth over the same boxes and balls, in MuJoCo and in amodal."""

import time

import mujoco
import numpy as np
import shapely
import trimesh
from PIL import Image, ImageDraw
from scipy.spatial.transform import Rotation

from amodal.stimuli.objects import cloth
from amodal.stimuli.objects.meshes import Mesh

G = 9.81
# Each part is a kind, a centre, half sizes and a rotation vector.
SCENES = {
    "two boxes": [
        ("box", (0, -0.1, 0), (0.33, 0.12, 0.22), (0, 0, 0)),
        ("box", (-0.08, 0.14, 0), (0.14, 0.12, 0.16), (0, 0, 0)),
    ],
    "ball": [("sphere", (0, 0, 0), (0.36,), (0, 0, 0))],
    "tilted chair": [
        ("box", (0.03, -0.1, 0), (0.22, 0.04, 0.22), (0, 0, 0.2)),
        ("box", (-0.22, 0.1, 0), (0.04, 0.24, 0.22), (0, 0, 0.2)),
    ],
    "plank and ball": [
        ("box", (0, -0.05, 0), (0.44, 0.05, 0.15), (0.2, 0.5, 0)),
        ("sphere", (0.12, 0.1, -0.05), (0.16,), (0, 0, 0)),
    ],
}


def mesh_of(scene):
    parts = []
    for kind, centre, half, turn in scene:
        made = trimesh.creation.box(np.multiply(half, 2)) if kind == "box" else None
        made = made or trimesh.creation.icosphere(3, half[0])
        parts.append(
            Mesh(Rotation.from_rotvec(turn).apply(np.array(made.vertices)) + centre, made.faces)
        )
    return Mesh.joined(parts)


def both(scene, weave, seed):
    """amodal's drape and MuJoCo's, each with its CPU time. amodal's includes its distances."""
    start = cloth.laid_out(weave, 0.5 + weave.clearance, np.random.default_rng(seed))
    mesh, began = mesh_of(scene), time.process_time()
    ours = cloth.fall(start, cloth.distances(mesh), np.eye(3), weave)
    taken = time.process_time() - began
    points, their_time = in_mujoco(scene, start, weave, ours.steps * np.sqrt(weave.gravity / G))
    return (ours.mesh, taken), (Mesh(points, ours.mesh.faces), their_time)


def in_mujoco(scene, start, weave, seconds):
    """Threads are its constraints, and shear and bending its springs, in physical units.

    Its ready-made `flexcomp` holds the diagonals rigid too, and so crumples like paper.
    """

    def words(values):
        return " ".join(map(str, np.ravel(values)))

    n, mass = weave.particles, 1 / len(start)
    at = np.arange(n * n).reshape(n, n)
    step_s = 0.004 if n < 50 else 0.002  # about the longest at which it is stable

    def flex(name, pairs, inside):
        edges = np.vstack([np.column_stack([a.ravel(), b.ravel()]) for a, b in pairs])
        return (
            f'<flex name="{name}" dim="1" radius="{weave.clearance}" element="{words(edges)}"'
            f' body="{words([f"p{i}" for i in at.ravel()])}">{inside}</flex>'
        )

    def springs(share):
        stiffness = share * mass * G / weave.gravity
        return f'<edge stiffness="{stiffness}"/><contact contype="0" conaffinity="0"/>'

    geoms = "".join(
        f'<geom type="{kind}" pos="{words(centre)}" size="{words(half)}"'
        f' quat="{words(Rotation.from_rotvec(turn).as_quat(scalar_first=True))}"/>'
        for kind, centre, half, turn in scene
    )
    drag = cloth.DRAG * np.sqrt(2 * G) * mass
    joints = "".join(f'<joint type="slide" axis="{words(e)}"/>' for e in np.eye(3))
    bodies = "".join(
        f'<body name="p{i}" pos="{words(point)}">{joints}'
        f'<inertial pos="0 0 0" mass="{mass}" diaginertia="1e-6 1e-6 1e-6"/></body>'
        for i, point in enumerate(start)
    )
    touch = f'<contact selfcollide="none" friction="{cloth.FRICTION}"/>'
    threads = flex("threads", [(at[1:], at[:-1]), (at[:, 1:], at[:, :-1])], touch)
    diagonals = [(at[1:, 1:], at[:-1, :-1]), (at[1:, :-1], at[:-1, 1:])]
    shear = flex("shear", diagonals, springs(weave.shear))
    bending = flex("bending", [(at[2:], at[:-2]), (at[:, 2:], at[:, :-2])], springs(weave.bending))
    model = mujoco.MjModel.from_xml_string(f"""
        <mujoco><size memory="200M"/>
          <option gravity="0 -{G} 0" timestep="{step_s}" solver="CG" tolerance="1e-6"
                  impratio="10"/>
          <worldbody>{geoms}{bodies}</worldbody>
          <deformable>{threads}{shear}{bending}</deformable>
          <equality>
            <flex flex="threads" solref="{2 * step_s} 1" solimp="0.95 0.99 0.001"/>
          </equality>
        </mujoco>""")
    data, began = mujoco.MjData(model), time.process_time()
    for _ in range(round(seconds / step_s)):
        data.qfrc_applied = -drag * data.qvel
        mujoco.mj_step(model, data)
    return data.xpos[1:].copy(), time.process_time() - began


def silhouette(mesh, view, size=300):
    """All of it, drawn by Pillow."""
    image = Image.new("1", (size, size))
    points = ((mesh.vertices @ view.T)[:, :2] + (1.5, 2)) * size / 3
    for corners in points[mesh.faces]:
        ImageDraw.Draw(image).polygon([*map(tuple, corners)], 1)
    return np.asarray(image)


def overlap(first, second, view):
    a, b = silhouette(first, view), silhouette(second, view)
    return (a & b).sum() / (a | b).sum()


def stretch(sheet, weave):
    """The mean change in the threads' length, as a share of it."""
    grid = sheet.vertices.reshape(weave.particles, weave.particles, 3)
    lengths = [np.linalg.norm(np.diff(grid, axis=axis), axis=2).ravel() for axis in (0, 1)]
    return np.abs(np.concatenate(lengths) * (weave.particles - 1) / weave.side - 1).mean()


def crossings(first, second):
    """How often an edge of either mesh goes through a face of the other, by signed volumes."""

    def through(edged, faced):
        corners, ends = faced.vertices[faced.faces], edged.vertices[edged.faces]
        ends = np.concatenate([ends[:, [0, 1]], ends[:, [1, 2]], ends[:, [2, 0]]])
        edge, face = shapely.STRtree(shapely.linestrings(corners[:, [0, 1, 2, 0], ::2])).query(
            shapely.linestrings(ends[..., ::2])
        )
        (p, q), (a, b, c) = ends[edge].transpose(1, 0, 2), corners[face].transpose(1, 0, 2)

        def side(w, x, y, z):
            return np.sign(np.vecdot(np.cross(x - w, y - w), z - w))

        around = side(p, q, a, b) + side(p, q, b, c) + side(p, q, c, a)
        return int(((side(a, b, c, p) * side(a, b, c, q) < 0) & (abs(around) == 3)).sum())

    return through(first, second) + through(second, first)
