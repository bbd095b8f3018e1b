"""Objects, their pictures and the cloth, against geometry and against MuJoCo."""

import numpy as np
import pytest
import trimesh
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

from amodal.common.errors import InputError
from amodal.stimuli.objects import cloth, pictures, raster
from amodal.stimuli.objects.categories import CATEGORIES, member
from amodal.stimuli.objects.meshes import ENDINGS, Mesh, read_mesh
from amodal.stimuli.objects.pictures import Solid, rotation


def peer():
    pytest.importorskip("mujoco", reason="MuJoCo has no build for this system")
    import cloth_peer

    return cloth_peer


def mesh_of(made):
    return Mesh(np.array(made.vertices), np.array(made.faces))


@given(st.sampled_from(list(CATEGORIES)), st.integers(0, 10**6))
def test_every_object_fills_the_unit_sphere_and_follows_from_its_stream(category, seed):
    mesh, again, other = (member(category, np.random.default_rng(seed + i)) for i in (0, 0, 1))
    assert np.linalg.norm(mesh.vertices, axis=1).max() == pytest.approx(0.5, abs=1e-4)
    assert mesh.fitted().code == mesh.code == again.code != other.code


@given(st.tuples(*[st.floats(-180, 180)] * 3))
def test_a_pose_is_a_yaw_a_pitch_and_a_roll(pose):
    angles = np.add(pose, (pictures.YAW_DEG, 0, 0))
    expected = Rotation.from_euler("yxz", angles, degrees=True).as_matrix()
    assert rotation(pose) == pytest.approx(expected, abs=1e-6)


def test_a_ball_is_a_disc_in_its_place_and_is_lit_from_above_left():
    ball = mesh_of(trimesh.creation.icosphere(4, 0.4))
    greys = Solid(ball).bare((10, 20, 30), 300, finer=1)
    row, column = np.nonzero(greys != pictures.BACKDROP)
    assert len(row) == pytest.approx(np.pi * 80**2, rel=0.005)
    assert (row.mean(), column.mean()) == pytest.approx((149.5 - 26, 149.5), abs=0.1)
    top, left = np.argwhere(greys == greys.max()).mean(axis=0)
    assert top < row.mean() - 25 and left < column.mean() - 25
    inside = greys[80:168, 106:194].astype(int)
    assert abs(np.diff(inside, 2)).max() <= 3  # neither facets nor shadows on itself


def test_a_picture_does_not_depend_on_which_way_faces_wind():
    mesh = member("teapot", np.random.default_rng(0))
    mixed = Mesh(mesh.vertices, np.random.default_rng(0).permuted(mesh.faces, axis=1))
    first, second = (Solid(own).bare((5, 5, 5), 120).astype(int) for own in (mesh, mixed))
    assert (abs(first - second) > 1).mean() < 1e-3


def test_one_part_casts_a_shadow_on_another():
    wall = mesh_of(trimesh.creation.box((0.8, 0.8, 0.02)))
    ball = mesh_of(trimesh.creation.icosphere(2, 0.1).apply_translation((-0.2, 0.15, 0.2)))
    facing = (-pictures.YAW_DEG, -pictures.ELEVATION_DEG, 0)
    alone, both = (Solid(m).bare(facing, 150) for m in (wall, Mesh.joined([wall, ball])))
    assert both[62, 78] < 0.6 * alone[62, 78] and both[90, 45] > 0.95 * alone[90, 45]


def test_the_nearer_triangle_is_seen_at_its_own_depth():
    points = np.array([(0, 0, 0), (20, 0, 20), (0, 20, 0), (0, 0, 5), (20, 0, 5), (0, 20, 5.0)])
    depth, seen = raster.rasterise(points, np.array([[0, 1, 2], [3, 4, 5]]), 20)
    assert seen[2].tolist() == [1] * 5 + [0] * 13 + [-1] * 2
    assert depth[2, :18] == pytest.approx(np.maximum(np.arange(18) + 0.5, 5))


def test_distances_are_those_from_a_box():
    half, axis = np.array([0.3, 0.1, 0.2]), np.linspace(-cloth.REACH, cloth.REACH, cloth.CELLS)
    beyond = abs(np.stack(np.meshgrid(axis, axis, axis, indexing="ij"), -1)) - half
    exact = np.linalg.norm(beyond.clip(0), axis=-1)
    near = (exact > 0.02) & (exact < 0.07)
    found = cloth.distances(mesh_of(trimesh.creation.box(2 * half)))
    assert found[near] == pytest.approx(exact[near], abs=0.004)


@pytest.mark.parametrize("category", CATEGORIES)
def test_the_cloth_rests_hardly_stretches_and_never_passes_through(category):
    rng = np.random.default_rng(len(category))
    solid, pose = Solid(member(category, rng)), rng.uniform(-35, 35, 3)
    posed = Mesh(solid.mesh.vertices @ rotation(pose).T, solid.mesh.faces)
    for weave in (cloth.FINE, cloth.COARSE):
        fallen = cloth.drape(solid.field, rotation(pose), weave, rng)
        assert fallen.rests
        assert peer().stretch(fallen.mesh, weave) < 0.02
        assert peer().crossings(fallen.mesh, posed) == 0
    later = cloth.fall(fallen.mesh.vertices, solid.field, rotation(pose), weave).mesh
    assert np.linalg.norm(later.vertices - fallen.mesh.vertices, axis=1).mean() < 0.005
    sunk = Mesh(fallen.mesh.vertices - (0, 0.1, 0), fallen.mesh.faces)
    assert peer().crossings(sunk, posed) > 0 and not solid.is_covered(pose, sunk)


def test_a_stimulus_is_covered_although_the_first_cloth_falls_short():
    def lamp():
        rng = np.random.default_rng(4)
        return Solid(member("lamp", rng)), rng.uniform(-35, 35, 3), rng

    solid, pose, rng = lamp()
    assert not solid.is_covered(pose, solid.drape(pose, rng, cloth.FINE).mesh)
    sheet = solid.covering(pose, lamp()[2])
    bare, draped = solid.bare(pose, 200), pictures.cloth_picture(sheet, 200)
    assert (draped[bare != pictures.BACKDROP] != pictures.BACKDROP).all()


def test_a_cloth_that_misses_the_object_does_not_come_to_rest():
    start = cloth.laid_out(cloth.COARSE, 0.6, np.random.default_rng(0)) + np.array([3, 0, 0])
    field = cloth.distances(mesh_of(trimesh.creation.icosphere(1, 0.3)))
    assert not cloth.fall(start, field, np.eye(3), cloth.COARSE).rests


@pytest.mark.parametrize("scene", ["two boxes", "ball", "tilted chair", "plank and ball"])
def test_the_drape_has_the_silhouette_of_mujocos(scene):
    (ours, _), (theirs, _) = peer().both(peer().SCENES[scene], cloth.COARSE, 0)
    assert peer().overlap(ours, theirs, pictures.CAMERA) >= 0.9


@pytest.mark.parametrize("ending", ENDINGS)
def test_a_mesh_is_the_same_in_any_format_unit_place_and_upright_axis(tmp_path, ending):
    cone = trimesh.creation.cone(1, 3, 12)  # its tip is toward z
    cone.copy().apply_scale(250).apply_translation((70, 9, -40)).export(tmp_path / f"a{ending}")
    mesh = read_mesh(tmp_path / f"a{ending}", up="z")
    radius = np.hypot(1, 1.5)
    assert (len(mesh.vertices), len(mesh.faces)) == (14, 24)
    tip = mesh.vertices[mesh.vertices[:, 1].argmax()]
    assert tip == pytest.approx([0, 0.75 / radius, 0], abs=1e-4)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("empty.stl", b""),
        ("words.obj", b"not a mesh"),
        ("points.obj", b"v 0 0 0\nv 1 0 0\nv 0 1 0\n"),
        ("beyond.obj", b"v 0 0 0\nv 1 0 0\nf 1 2 9\n"),
        ("nan.obj", b"v 0 0 0\nv 1 0 0\nv 0 nan 0\nf 1 2 3\n"),
        ("dot.obj", b"v 1 1 1\nv 1 1 1\nv 1 1 1\nf 1 2 3\n"),
        ("cut.glb", b"glTF\x02\0\0\0"),
        ("cut.ply", b"ply\nformat binary_little_endian 1.0\nelement vertex 9\n"),
    ],
)
def test_a_file_without_a_surface_is_named(tmp_path, name, content):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match=f"{name}: .*Export it again"):
        read_mesh(tmp_path / name)
