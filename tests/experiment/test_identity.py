"""Which sessions count as having the same stimuli, also when another release ran them."""

import json

import pytest
from sittings import make_config, sit

from amodal.analysis.cohort import gather
from amodal.common.errors import InputError
from amodal.conditions.completion import keys
from amodal.conditions.completion.config import CompletionConfig
from amodal.conditions.motion import config as motion
from amodal.experiment.record import Session
from amodal.experiment.task import task_class

MOTION = {"task": "motion", "procedure": {}}
ARCS = MOTION | {"conditions": [{"curvature_per_deg": 0.05, "trials": 5}]}
SAMPLED = ARCS | {"conditions": [ARCS["conditions"][0] | {"frames_hidden": 1}]}
BENDS = MOTION | {"conditions": [{"standard_ms": 50, "trials": 5}]}
_ROW = {"shapes": "natural", "gap_percent": 10, "trials": 2}
USING = {
    "line_arcmin": {"conditions": [_ROW | {"style": "line"}]},
    "gabor_arcmin": {"conditions": [_ROW | {"style": "gabors"}]},
    "fragment_arcmin": {"conditions": [_ROW | {"style": "fragments"}]},
    "occluder_colour": {"conditions": [_ROW | {"occluder": "opaque"}]},
    "patch_deg": {"conditions": [_ROW | {"occluder": "illusory"}]},
    "tangent_arcmin": {"response": {"method": "tangent"}},
    "mask_s": {"conditions": [_ROW | {"duration_s": 0.1, "mask": True}]},
}
SEEN = [
    *((USING.get(key, {}), "stimulus", key) for key in keys.Look.model_fields),
    *((study, "stimulus", key) for key in motion.Look.model_fields for study in (ARCS, BENDS)),
    *((SAMPLED, "extrapolation", key) for key in motion.Extrapolation.model_fields),
    *((BENDS, "smoothness", key) for key in motion.Smoothness.model_fields),
    *((study, "display", "background") for study in ({}, ARCS)),
]


def fingerprint(config):
    return task_class(config.task).materials(config).fingerprint


def rewrite(folder, change):
    info = json.loads((folder / "session.json").read_bytes())
    change(info)
    (folder / "session.json").write_text(json.dumps(info))


@pytest.mark.parametrize(("study", "section", "key"), SEEN)
def test_whatever_a_participant_sees_counts(tmp_path, study, section, key):
    config = make_config(tmp_path, **study)
    old = config.model_dump(mode="json")[section][key]
    if isinstance(old, str):
        new = "#123456" if old.startswith("#") else {"visible": "shape", "shape": "visible"}[old]
    else:
        new = [0.5] if isinstance(old, list) else 60 if key == "dots" else old * 1.1 or 0.5
    changed = make_config(tmp_path, **study, **{section: {key: new}})
    assert fingerprint(changed) != fingerprint(config)


def test_what_nobody_sees_does_not(tmp_path):
    unseen = {"extrapolation": {"frames_hz": 60}, "smoothness": {"turn_deg": 10}, "seed": 5}
    assert fingerprint(make_config(tmp_path, **ARCS, **unseen)) == fingerprint(
        make_config(tmp_path, **ARCS)
    )


def test_a_release_that_adds_a_key_keeps_the_fingerprint(tmp_path):
    class Look(keys.Look):
        sparkle: bool = False

    class Later(CompletionConfig):
        stimulus: Look = Look()

    config = make_config(tmp_path)
    assert fingerprint(Later.model_validate(config.model_dump())) == fingerprint(config)


def test_a_release_that_computes_fingerprints_otherwise_splits_no_study(tmp_path):
    data, config = tmp_path / "data", make_config(tmp_path)
    rewrite(sit(data, config), lambda info: info.update(fingerprint="other"))
    with pytest.raises(InputError, match=r"Changed since: seed from 1 to 2\. Undo"):
        sit(data, make_config(tmp_path, seed=2), "P02")
    sit(data, config, "P02")
    sit(data / "later", make_config(tmp_path, seed=2), "P03")
    for code in ("other", fingerprint(config)):
        assert [member.participant for member in gather(data, study=code).members] == ["P01", "P02"]


@pytest.mark.parametrize(
    "change",
    [
        lambda info: info.update(format=99, config=None),
        lambda info: info.update(task="juggling"),
        lambda info: info["config"]["stimulus"].update(sparkle=True),
        lambda info: info["config"]["procedure"].update(order="by_moonlight"),
    ],
)
def test_a_newer_releases_session_is_named_as_such(tmp_path, change):
    rewrite(folder := sit(tmp_path, make_config(tmp_path)), change)
    for read in (lambda: Session(folder).rows, lambda: gather(tmp_path)):
        with pytest.raises(InputError, match=r"newer amodal.*Upgrade amodal") as refusal:
            read()
        assert "damaged" not in str(refusal.value)


def test_the_operator_hears_of_a_newer_session_and_a_bad_value_is_still_damage(tmp_path, capsys):
    config = make_config(tmp_path)
    rewrite(sit(tmp_path, config), lambda info: info.update(format=99))
    second = sit(tmp_path, config, "P02")
    assert "cannot be compared" in capsys.readouterr().out
    rewrite(second, lambda info: info["config"].update(seed="x"))
    with pytest.raises(InputError, match="damaged"):
        _ = Session(second).rows
