import shutil

import pandas as pd
import pytest
from data_folders import make_config, sit

from amodal import analysis
from amodal.analysis.cohort import gather
from amodal.common.errors import InputError


@pytest.fixture(scope="module")
def config(tmp_path_factory):
    return make_config(tmp_path_factory.mktemp("config"))


@pytest.fixture
def data(config, tmp_path):
    sit(config, tmp_path / "data", "007", error=0.1)
    sit(config, tmp_path / "data", "P2", error=0.3)
    return tmp_path / "data"


def people(data, **choice):
    """Each participant's trial count and mean error."""
    errors = gather(data, **choice).trials.groupby("participant")["error"]
    return {who: (len(own), round(own.mean(), 4)) for who, own in errors}


BOTH = {"007": (12, 0.1), "P2": (12, 0.3)}


def test_practice_stays_out_and_one_session_can_be_analysed_alone(data):
    assert people(data) == BOTH
    assert people(data / "sub-P2" / "ses-1") == {"P2": (12, 0.3)}


def test_a_second_session_adds_no_weight_and_half_a_condition_has_half(config, data):
    sit(config, data, "007", error=0.1)
    sit(config, data, "P3", error=0.8, stop_after=11)
    sit(config, data, "P4", stop_after=1)
    study = analysis.load(data, "linear")
    bias = sorted(study.summary().query("system == 'human'")["bias"])
    assert bias == pytest.approx([(0.1 + 0.3 + 0.8 / 2) / 2.5, (0.1 + 0.3 + 0.8) / 3])
    assert study.cohort.table()["trials"].tolist() == [12, 12, 12, 9]
    assert study.cohort.left_out["reason"].tolist() == ["no trial beyond the practice"]


def test_of_copies_the_furthest_counts_once(config, data):
    shutil.copytree(data / "sub-P2", data / "sub-P2 - Copy")
    shutil.copytree(sit(config, data, "P3", stop_after=5), data / "a")
    sit(config, data, "P3")
    assert people(data) == BOTH | {"P3": (12, 0)}
    assert gather(data).left_out["folder"].tolist() == ["sub-P2 - Copy/ses-1", "a"]


def test_copies_that_went_separate_ways_are_refused(config, data):
    sit(config, data, "P3", stop_after=5)
    shutil.copytree(data / "sub-P3", data / "laptop" / "sub-P3")
    sit(config, data, "P3")
    sit(config, data / "laptop", "P3", error=1)
    with pytest.raises(InputError, match="answers differ"):
        gather(data)
    assert people(data, exclude="laptop: a test") == BOTH | {"P3": (12, 0)}


def test_kinds_mix_only_when_asked(config, data):
    sit(config, data, "try", error=1, kind="pilot")
    sit(config, data, "sim", error=2, kind="simulated")
    assert people(data) == BOTH
    assert (gather(data).stamp, len(gather(data).left_out)) == ("", 2)
    assert people(data, kinds="real,pilot") == BOTH | {"try": (12, 1)}
    assert gather(data, kinds=["simulated", "real"]).stamp == "Real and simulated data, mixed"
    assert gather(data / "sub-try").stamp == "Pilot data"
    assert gather(data / "sub-sim").stamp == "Simulated data"


def test_different_stimuli_are_never_pooled(data, tmp_path):
    sit(make_config(tmp_path, seed=2), data / "later", "P9", error=1)
    for choice in ({}, {"study": "study"}):
        with pytest.raises(InputError, match=r"(?s)different stimuli.*007, P2.*P9"):
            gather(data, **choice)
    assert people(data, study=gather(data / "later").sessions[0].info.fingerprint) == {
        "P9": (12, 1)
    }


def test_an_edited_stimulus_is_found_in_any_session(data):
    path = data / "sub-P2" / "ses-1" / "stimuli.csv"
    dots = pd.read_csv(path)
    dots.loc[dots.index[dots["visible"] == 1][-20], "x_deg"] += 0.5
    dots.to_csv(path, index=False)
    with pytest.raises(InputError, match=r"stimuli\.csv"):
        analysis.load(data, "linear").summary()


@pytest.mark.parametrize("name", ["P2", "p2"])
def test_one_id_from_two_computers_is_asked_about(config, data, name):
    sit(config, data / "laptop", name, error=0.5)
    with pytest.raises(InputError, match="--rename"):
        gather(data)
    assert people(data, rename="laptop=P3") == BOTH | {"P3": (12, 0.5)}
    assert people(data, rename="laptop=P2") == BOTH | {"P2": (24, 0.4)}
    assert gather(data, rename="laptop=P2").table()["session"].tolist() == [1, 1, 2]


def test_exclusions_are_applied_and_listed(config, data):
    sit(config, data, "P2", error=1)
    (sit(config, data, "P3") / "trials.csv").write_text("damaged")
    exclude = ["P3: asleep: twice", "P2/2", "007/1/3-6: phone rang"]
    assert people(data, exclude=exclude) == BOTH | {"007": (8, 0.1)}
    assert gather(data, exclude=exclude).left_out[["trials", "reason"]].to_numpy().tolist() == [
        ["all", "excluded: no reason given"],
        ["all", "excluded: asleep: twice"],
        ["3-6", "excluded: phone rang"],
    ]


@pytest.mark.parametrize(
    ("choice", "message"),
    [
        ({"exclude": "7"}, "The participants: 007, P2"),
        ({"exclude": "P2/3"}, "no such participant, session or folder"),
        ({"exclude": "P2/1/90-95"}, "has trials 1-14"),
        ({"exclude": "P2/1/9-5"}, "has trials 1-14"),
        ({"exclude": ["007", "P2"]}, "no session is left"),
        ({"kinds": "fake"}, "choose from real, pilot, simulated"),
        ({"kinds": "pilot"}, "real data; see --kinds"),
        ({"study": "other"}, "no session is of it"),
        ({"rename": "P2"}, "FOLDER=ID"),
    ],
)
def test_a_choice_that_matches_nothing_is_refused(data, choice, message):
    with pytest.raises(InputError, match=message):
        gather(data, **choice)


def test_a_file_saved_again_from_a_spreadsheet_gives_the_same_summary(data):
    before, path = analysis.load(data, "linear").summary(), data / "sub-007/ses-1/trials.csv"
    resaved = pd.read_csv(path).sort_values("error_deg").to_csv(sep=";", decimal=",", index=False)
    assert "\n7;1;" in resaved
    path.write_text(resaved + ";;;\n\n", encoding="utf-8-sig", newline="")
    pd.testing.assert_frame_equal(analysis.load(data, "linear").summary(), before)
