"""The matching task's config, its stimuli and a participant's plan."""

from collections import Counter

import numpy as np
import pytest
import trimesh
import yaml
from hypothesis import given
from hypothesis import strategies as st

from amodal.common.errors import InputError
from amodal.conditions.loading import load_config
from amodal.conditions.matching.config import MatchingConfig
from amodal.conditions.matching.design import design, plan_trials
from amodal.experiment.folders import claim
from amodal.experiment.matching.task import MatchingTask
from amodal.experiment.record import Session

BOTH = [{"distractor": "same", "trials": 20}, {"distractor": "different", "trials": 20}]
FEW = {"groups": {"occluded": False, "duration_s": 1}, "stimulus": {"pixels": 112}}


def loaded(folder, conditions=BOTH, **keys):
    text = yaml.safe_dump({"task": "matching", "conditions": conditions, **keys})
    (folder / "config.yaml").write_text(text)
    return load_config(folder / "config.yaml")


@pytest.fixture
def shelf(tmp_path):
    """Three boxes and two cones, as a lab might keep them."""
    for i, name in enumerate(["Boxes/a.STL", "Boxes/b.obj", "Boxes/old/c.ply"]):
        (path := tmp_path / "my meshes" / name).parent.mkdir(parents=True, exist_ok=True)
        trimesh.creation.box((1, 1 + i, 2)).export(path, path.suffix[1:].lower())
    (tmp_path / "my meshes/cones").mkdir()
    for i in (1, 2):
        trimesh.creation.cone(1, i).export(tmp_path / f"my meshes/cones/{i}.glb")
    (tmp_path / "my meshes/cones/._1.glb").write_bytes(b"macOS")
    (tmp_path / "my meshes/notes.txt").write_text("mine")
    return tmp_path / "my meshes"


def test_categories_are_balanced_objects_are_new_and_poses_differ(tmp_path):
    items = design(loaded(tmp_path))
    main = [item for item in items if not item.practice]
    assert set(Counter((i.distractor, i.target.category) for i in main).values()) == {2}
    assert all((i.target.category == i.other.category) == (i.distractor == "same") for i in items)
    assert len({thing.mesh.code for i in items for thing in (i.target, i.other)}) == 2 * 44
    poses = np.array([item.poses_deg for item in items])
    assert 30 < abs(poses).max() <= 35
    assert np.linalg.norm(poses[:, 1:] - poses[:, :1], axis=2).min() >= 17.5
    longer = design(loaded(tmp_path, procedure={"practice_trials": 9}))
    assert [item.row() for item in longer[:40]] == [item.row() for item in main]


@given(st.integers(0, 10**6))
def test_a_plan_has_each_stimulus_once_and_each_side_equally_often(seed):
    config = MatchingConfig.model_validate({"task": "matching", "conditions": BOTH})
    kinds = {item.name: item.distractor for item in design(config)}
    trials = plan_trials(config, np.random.default_rng(seed))
    assert sorted(trial["stimulus"] for trial in trials) == sorted(kinds)
    assert [trial["block"] for trial in trials] == [0] * 4 + [1] * 40
    sides = Counter((kinds[t["stimulus"]], t["match_right"]) for t in trials[4:])
    assert set(sides.values()) == {10}


def test_a_session_with_ones_own_meshes_stands_alone(tmp_path, shelf):
    rows = [row | {"trials": 4, "objects": "my meshes"} for row in BOTH]
    config = loaded(tmp_path, rows, **FEW | {"groups": {"duration_s": 1}})
    items = design(config)
    assert {item.target.category for item in items} == {"boxes", "cones"}
    assert all(item.target.mesh.code != item.other.mesh.code for item in items)
    with claim(tmp_path / "data", "P1", config, "real") as record:
        folder = record.folder
    shelf.rename(tmp_path / "gone")
    task = Session(folder).task
    assert task.fingerprint == record.info.fingerprint
    assert task.archive.picture("008", "cloth").shape == (112, 112)
    stored = task.archive.mesh("001", "match")
    assert stored.vertices == pytest.approx(items[0].target.mesh.vertices, abs=1e-3)


def test_the_fingerprint_follows_what_is_seen_and_nothing_else(tmp_path):
    def code(**keys):
        rows = [{"distractor": "same", "trials": 1}]
        return MatchingTask.materials(loaded(tmp_path, rows, **FEW | keys)).fingerprint

    assert code() == code(procedure={"practice_trials": 0}, text={"prompt": "?"})
    changes = [{"seed": 2}, {"groups": {"occluded": False, "duration_s": 2}}]
    changes += [{"stimulus": {"pixels": 112, key: 8}} for key in ("size_deg", "rotation_deg")]
    assert len({code(), *(code(**change) for change in changes)}) == 5


@pytest.mark.parametrize(
    ("row", "keys", "message"),
    [
        ({"distractor": "other"}, {}, "write 'same' or 'different'"),
        ({"objects": "nowhere"}, {}, "is not a folder .* or write everyday"),
        ({"objects": "empty"}, {}, "holds no mesh"),
        ({"categories": ["Chair", "stool"]}, {}, "names stool; choose from airplane"),
        ({"distractor": "different", "objects": "my meshes/cones"}, {}, "needs two categories"),
        ({"objects": "my meshes/Boxes"}, {}, "needs two objects of old"),
        ({"trials": 900}, {"stimulus": {"pixels": 800}}, "over 375 trials"),
        ({}, {"groups": {"duration_s": [1, 1]}}, "twice"),
        ({}, {"stimulus": {"size_deg": 20}}, "does not fit"),
    ],
)
def test_a_config_without_sense_is_refused_with_the_mend(tmp_path, shelf, row, keys, message):
    (tmp_path / "empty").mkdir()
    with pytest.raises(InputError, match=f"config.yaml, line .*{message}"):
        loaded(tmp_path, [BOTH[0] | row], **keys)


def test_copies_of_one_mesh_are_not_two_objects(tmp_path, shelf):
    (shelf / "cones/2.glb").write_bytes((shelf / "cones/1.glb").read_bytes())
    with pytest.raises(InputError, match="every mesh of cones is this same object"):
        design(loaded(tmp_path, [BOTH[0] | {"objects": "my meshes"}]))
