"""The matching task through the commands: simulate, analyze, export and import-data."""

import json
from itertools import product
from zipfile import ZipFile

import numpy as np
import pandas as pd
import pytest
import yaml
from matching_cohorts import table
from PIL import Image

from amodal.analysis.cohort import gather
from amodal.analysis.commands import import_data
from amodal.analysis.matching import report
from amodal.analysis.matching.table import read_trials
from amodal.analysis.simulate import simulate
from amodal.common.errors import InputError
from amodal.conditions.loading import load_config

QUICK = ["synthesis.iterations=8", "synthesis.library=40", "synthesis.runs=1"]
OBSERVER = ["--models", "synthesis-pixels", *(word for text in QUICK for word in ("--set", text))]


def config_in(folder, trials, **groups):
    config = {
        "task": "matching",
        "conditions": [{"distractor": kind, "trials": trials} for kind in ("same", "different")],
        "groups": groups,
        "stimulus": {"pixels": 112},
        "procedure": {"practice_trials": 1},
    }
    (folder / "config.yaml").write_text(yaml.safe_dump(config))
    return load_config(folder / "config.yaml")


def said(data, **options):
    sections = report.sections(gather(data), **options)
    return " ".join(text for s in sections for text in (*s.conclusions, *s.cautions))


@pytest.mark.slow
def test_a_study_is_simulated_analysed_exported_and_imported_again(tmp_path, amodal, monkeypatch):
    monkeypatch.chdir(tmp_path)
    config_in(tmp_path, 6, duration_s=[1, "unlimited"])
    amodal("simulate", "--participants", 12)
    amodal("analyze", "data", "--out", "report", *OBSERVER)
    logs = pd.concat(
        pd.read_csv(p, dtype={"stimulus": str}) for p in tmp_path.glob("data/*/*/*.csv")
    )
    main = logs[logs["practice"] == 0].astype({"duration_s": str})
    assert main.groupby(["occluded", "duration_s"])["participant"].nunique().tolist() == [3] * 4
    summary = pd.read_csv("report/summary.csv")
    assert list(summary)[:4] == ["system", "occluded", "duration_s", "accuracy"]
    assert summary["system"].tolist() == ["human"] * 4 + ["synthesis-pixels"] * 4
    expected = main.groupby(["occluded", "duration_s"])["correct"].mean().tolist()
    assert summary["accuracy"][:4].tolist() == pytest.approx(expected)

    amodal("export", "data", "--out", "bids")
    sidecar = json.loads(next(tmp_path.glob("bids/*/*/beh/*.json")).read_bytes())
    assert all("Description" in sidecar[column] for column in logs.columns[:-1])
    with ZipFile("bids/sourcedata/stimuli.zip") as archive:
        archive.extractall("pictures")
    logs.assign(stimulus=logs["stimulus"].str.lstrip("0")).to_csv("table.csv", sep=";", decimal=",")
    amodal(
        "import-data", "table.csv", "--task", "matching", "--out", "again", "--stimuli", "pictures"
    )
    amodal("analyze", "again", "--out", "second", *OBSERVER)
    pd.testing.assert_frame_equal(pd.read_csv("second/summary.csv"), summary)

    first = min(tmp_path.glob("data/*/*/stimuli.zip"))
    first.write_bytes(first.read_bytes()[:5000])
    assert "stimuli.zip: damaged" in amodal("analyze", "data", "--out", "x", ok=False).stderr


@pytest.mark.slow
def test_an_observers_answers_are_the_same_on_a_cluster(tmp_path, amodal, monkeypatch):
    from distributed import LocalCluster

    monkeypatch.chdir(tmp_path)
    simulate(config_in(tmp_path, 2, occluded=True, duration_s=1), tmp_path / "data", 1)
    amodal("analyze", "data", "--out", "here", *OBSERVER)
    monkeypatch.setenv("AMODAL_CACHE", str(tmp_path / "cache"))
    with LocalCluster(n_workers=1, host="127.0.0.1", dashboard_address=None) as cluster:
        amodal(
            "analyze", "data", "--out", "dask", *OBSERVER, "--cluster", cluster.scheduler_address
        )
        done = sum(own.state_counts["memory"] for own in cluster.scheduler.task_prefixes.values())
    tables = [(tmp_path / name / "tables/observers.csv").read_bytes() for name in ("here", "dask")]
    assert done >= 4 and tables[0] == tables[1]


@pytest.mark.slow
def test_conclusions_hold_for_those_who_follow_an_observer_and_not_for_others(tmp_path):
    config = config_in(tmp_path, 30, occluded=False, duration_s=[2, "unlimited"])
    asked = {"models": "synthesis-pixels", "settings": QUICK}
    told = {}
    for name in ("synthesis-pixels", "typical", "flat"):
        simulate(config, tmp_path / name, 24, name, settings=QUICK if "-" in name else None)
        told[name] = said(tmp_path / name, **asked)
    assert "difficulty was predicted by synthesis-pixels" in told["synthesis-pixels"]
    assert "Stimuli that took more iterations took" in told["synthesis-pixels"]
    assert "was nearest to" in told["synthesis-pixels"]
    for name in ("typical", "flat"):
        assert "was nearest to" not in told[name]
        assert "No observer was shown to predict" in told[name]
        assert "iterations were not shown to predict response time" in told[name]
    assert "Accuracy depended on the kind of distractor" in told["typical"]
    assert "Accuracy depended" not in told["flat"]


def test_guessers_stay_in_unless_the_analyst_says_otherwise(tmp_path, amodal):
    rows = table(3, each=3, cloth=0.5)
    rows.loc[rows["participant"] == "P001", "correct"] = [0, 1] * 20
    rows.loc[[5, 50], "rt_s"] = [0.01, 1260]
    rows.loc[7, "rt_s"] = None
    rows.to_csv(tmp_path / "t.csv", index=False)
    import_data(tmp_path / "t.csv", tmp_path / "data", "matching")
    told = said(tmp_path / "data")
    assert "2 response times (0.3%) lay outside" in told and "no observer was run" in told
    assert "but included: " in told and "P001" in told
    out = amodal("analyze", tmp_path / "data", "--out", tmp_path / "out", "--above-chance").stdout
    totals = rows.groupby("participant")["correct"].sum()  # of 40, 27 pass a binomial test
    kept = pd.read_csv(tmp_path / "out/tables/participants.csv")["participant"]
    assert kept.tolist() == totals.index[totals >= 27].tolist() and "not above chance" in out


@pytest.mark.parametrize(
    "columns", [["participant", "stimulus", "occluded", "correct"], list(table(0, 1, 2))]
)
@pytest.mark.parametrize("count", [1, 5, 80])
def test_the_least_of_tables_gives_a_report(tmp_path, columns, count):
    table(0, 1, 14)[columns][:count].to_csv(tmp_path / "t.csv")
    import_data(tmp_path / "t.csv", tmp_path / "data", "matching")
    assert "The accuracy of the participants" in said(tmp_path / "data")


CLEAN = """participant,stimulus,occluded,duration_s,distractor,correct,rt_s
A,s1,1,1.5,same,1,0.75
A,s2,1,1.5,different,0,
B,s1,0,,same,1,1.25
"""


def test_pictures_of_any_kind_become_grey_squares_and_are_never_silently_dropped(tmp_path):
    (tmp_path / "t.csv").write_text(CLEAN)
    kinds = {
        "bare.jpg": Image.new("RGB", (60, 30), (90, 90, 90)),
        "cloth.tif": Image.fromarray(np.full((900, 900), 90 * 257, np.uint16)),
        "match.PNG": Image.new("LA", (50, 50), (180, 128)),
        "distractor.bmp": Image.new("L", (20, 40), 90).convert("P"),
    }
    for name, (ending, image) in product(("S1", "s2"), kinds.items()):
        image.save(tmp_path / f"{name}_{ending}")
    import_data(tmp_path / "t.csv", tmp_path / "data", "matching", stimuli=tmp_path)
    archive = gather(tmp_path / "data").sessions[0].task.archive
    found = [archive.picture("s1", name.split(".")[0]) for name in kinds]
    assert [own.shape for own in found] == [(60, 60), (400, 400), (50, 50), (40, 40)]
    assert all((own == 90).all() for own in found)
    assert "no meshes, so these observers" in said(tmp_path / "data", models="synthesis-pixels")

    import_data(tmp_path / "t.csv", tmp_path / "bare", "matching")
    with pytest.raises(InputError, match="with other stimuli or none"):
        import_data(tmp_path / "t.csv", tmp_path / "bare", "matching", stimuli=tmp_path)


def test_a_table_as_a_lab_types_it_is_the_clean_one(tmp_path):
    (tmp_path / "clean.csv").write_text(CLEAN)
    (tmp_path / "lab.csv").write_text(
        "Cloth study\n\nSubj;Stimulus;Occluded;Duration ms;Distractor;Correct;RT ms\n"
        "A;s1;Cloth;1500 ms;Same category;TRUE;750\nA;s2;yes;1500;diff;0,0;NA\n"
        "B;S1;no;Unlimited;SAME;1;1250\nB;s2;no;;different;;\n"
    )
    clean, _ = read_trials(tmp_path / "clean.csv", [])
    typed, notes = read_trials(tmp_path / "lab.csv", ["participant=subj"])
    pd.testing.assert_frame_equal(typed.set_axis(clean.index), clean)
    assert clean["duration_s"].tolist() == [1.5, 1.5, "unlimited"]
    assert "1 rows of lab.csv had no answer" in notes[0]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("same,1,0.75", "same,2,0.75", "line 2: correct '2' is neither 1 nor 0"),
        ("B,s1,0", "B,s1,", "line 4: occluded '' is neither"),
        (",1.5,", ",1500,", "cannot be s. Name its unit, like --column duration_ms=duration_s"),
        (",1.5,same", ",0,same", "line 2: the viewing time is 0"),
        (",,same", ",,different", "line 4: stimulus s1 had the other kind"),
        ("different", "hard", "line 3: distractor 'hard' is neither same nor different"),
        ("1.5,different", ",different", "line 3: the viewing time is empty, though"),
        ("1.25", "-1", "line 4: rt_s '-1' is negative"),
        ("stimulus", "item", "no header row has the column stimulus"),
    ],
)
def test_a_faulty_table_is_refused_at_its_place(tmp_path, old, new, message):
    (tmp_path / "t.csv").write_text(CLEAN.replace(old, new))
    with pytest.raises(InputError, match=message):
        import_data(tmp_path / "t.csv", tmp_path / "data", "matching")
    assert not (tmp_path / "data").exists()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"task": "motion"}, "only tables of completion or matching"),
        ({"task": "matching", "shapes": ["natural"]}, "Leave out --shapes"),
        ({}, "Name the table's shapes with --shapes"),
        ({"task": "matching", "stimuli": "."}, "lacks s1-bare.png"),
    ],
)
def test_an_option_of_the_wrong_task_is_named(tmp_path, options, message):
    (tmp_path / "t.csv").write_text(CLEAN)
    options = {key: tmp_path if value == "." else value for key, value in options.items()}
    with pytest.raises(InputError, match=message):
        import_data(tmp_path / "t.csv", tmp_path / "data", **options)
