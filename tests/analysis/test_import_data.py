"""`amodal import-data`: the same results as the sessions themselves, and misreadings caught."""

import json

import numpy as np
import pandas as pd
import pytest
from plain_tables import write_out
from sittings import make_config

from amodal import analysis
from amodal.analysis import commands
from amodal.analysis.completion import commands as completion
from amodal.analysis.completion.importing import job
from amodal.analysis.completion.importing.doubts import Stated
from amodal.analysis.simulate import simulate
from amodal.common.errors import InputError
from amodal.experiment.status import survey

PLAIN = ["participant", "shape", "shape_class", "first_hidden", "n_hidden", "response"]
POINTS = [*PLAIN[:-1], "response_x", "response_y"]
MODELS = "linear,elastica"


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    folder = tmp_path_factory.mktemp("lab")
    rows = [
        {"shapes": "natural", "gap_percent": gap, "trials": 40, "style": ["dots", "line"]}
        for gap in (10, 25)
    ]
    config = make_config(folder, conditions=rows, procedure={"training_shapes": 12})
    simulate(config, folder / "data", 4, "elastica", noise=0.1, settings=["elastica.lam=20"])
    return folder, *write_out(folder / "data", folder)


def imported(lab, out, table, stated=Stated(), **options):  # noqa: B008
    path = out / "table.csv"
    table.to_csv(path, index=False) if isinstance(table, pd.DataFrame) else path.write_bytes(table)
    found, said = job.prepare(path, lab[2], stated=stated, **options)
    found.write(out / "data")
    return " ".join(said)


def summary(data):
    return analysis.load(data, MODELS).summary()


@pytest.fixture(scope="module")
def wanted(lab):
    return summary(lab[0] / "data")


@pytest.mark.parametrize("columns", [PLAIN, POINTS], ids=["offsets", "points"])
def test_a_cohort_gives_the_same_summary_as_one_plain_table(lab, wanted, tmp_path, columns):
    said = imported(lab, tmp_path, lab[1][[*columns, "style"]], factors=["style"])
    pd.testing.assert_frame_equal(summary(tmp_path / "data"), wanted, rtol=1e-4, atol=2e-6)
    assert "4 participants answered 640 trials on 80 gaps in 80 shapes. All saw the same." in said


def test_so_does_that_table_from_a_german_spreadsheet_under_other_names(lab, wanted, tmp_path):
    table = lab[1][[*PLAIN, "style"]].rename(
        columns={"participant": "VP Nr", "response": "Antwort"}
    )
    table = table.assign(
        n_hidden=lab[1]["gap_percent"].astype(str) + "%", shape=table["shape"].str.upper()
    )
    text = (
        table.rename(columns={"n_hidden": "Gap Percent"})
        .sample(frac=1, random_state=0)
        .to_csv(sep=";", decimal=",", index=False, lineterminator="\r\n")
    )
    content = f"Versuch März;;;\r\n\r\n{text};;;;;;\r\n".encode("cp1252")
    imported(
        lab, tmp_path, content, columns=["participant=VP Nr", "response=antwort"], factors=["Style"]
    )
    pd.testing.assert_frame_equal(summary(tmp_path / "data"), wanted, rtol=1e-4, atol=2e-6)


def from_one(table):
    return table.assign(first_hidden=table["first_hidden"] + 1)


def within(table):
    """Without the rows whose index would give itself away."""
    return table[table["first_hidden"].between(1, 118)]


@pytest.mark.parametrize(
    ("change", "message", "mend"),
    [
        (
            lambda t: t[PLAIN].assign(response=-t["response"]),
            "Add --positive inward",
            Stated(positive="inward"),
        ),
        (
            lambda t: t[PLAIN].assign(response=t["response"] * np.sign(t["ny"])),
            "Add --positive up",
            Stated(positive="up"),
        ),
        (
            lambda t: t[PLAIN].assign(response=45 * t["response"]),
            "--scale FACTOR",
            Stated(scale=1 / 45),
        ),
        (
            lambda t: t[PLAIN].assign(response=t["response"] / 60),
            "--scale FACTOR",
            Stated(scale=60),
        ),
        (
            lambda t: from_one(within(t))[PLAIN],
            "never 0, and .* Add --first-index 1",
            Stated(first_index=1),
        ),
        (
            lambda t: from_one(within(t))[POINTS],
            "on them if .* Add --first-index 1",
            Stated(first_index=1),
        ),
        (lambda t: t[POINTS].assign(response_y=-t["response_y"]), "y the other way up", None),
        (lambda t: t[POINTS].assign(response_x=t["response_x"] + 640), "its origin", None),
    ],
)
def test_a_misreading_is_refused_and_its_mend_restores_the_answers(
    lab, tmp_path, change, message, mend
):
    table = change(lab[1])
    with pytest.raises(InputError, match=message):
        imported(lab, tmp_path, table)
    assert not (tmp_path / "data").exists()
    if mend:
        found, _ = job.prepare(tmp_path / "table.csv", lab[2], stated=mend)
        np.testing.assert_allclose(
            found.rows["response_deg"], lab[1]["response"][table.index], atol=2e-6
        )


def test_a_right_table_of_answers_that_follow_nothing_is_taken_and_said_to_be_unchecked(
    lab, tmp_path
):
    table = within(lab[1])[PLAIN]
    said = imported(
        lab, tmp_path, table.assign(response=np.random.default_rng(0).normal(0, 0.5, len(table)))
    )
    assert "nothing confirms their sign" in said


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda t: t.drop(columns="participant"), "--column participant=subj"),
        (lambda t: t.drop(columns="n_hidden"), "no column gives the gap"),
        (lambda t: t.drop(columns="response"), "no column gives the answer"),
        (lambda t: t.assign(shape="s0011"), "line 2: the shape 's0011' is not in --shapes"),
        (lambda t: t.assign(first_hidden=120), "line 2: .* add --first-index 1"),
        (lambda t: t.assign(first_hidden=1.5), "line 2: first_hidden '1.5' is not a whole"),
        (
            lambda t: t.rename(columns={"n_hidden": "gap_percent"}).assign(gap_percent=0.25),
            "like 25",
        ),
        (lambda t: t.assign(response="left"), "line 2: response 'left' is not a number"),
        (lambda t: t.assign(participant=["p1", "P1"] * 320), "line 3: .* differ only in how"),
        (lambda t: t.assign(participant="../x"), "line 2: .* cannot be a participant ID"),
        (lambda t: t.assign(response=""), "no answered trial"),
    ],
)
def test_a_faulty_table_is_refused_with_its_place_and_mend(lab, tmp_path, change, message):
    with pytest.raises(InputError, match=message):
        imported(lab, tmp_path, change(lab[1][PLAIN]))


def test_importing_again_adds_only_new_people_and_never_replaces_any(lab, tmp_path):
    table = lab[1][PLAIN]
    imported(lab, tmp_path, table[:320])
    before = {path: path.read_bytes() for path in tmp_path.glob("data/*/*/*")}
    with pytest.raises(InputError, match="exists, with other trials"):
        imported(lab, tmp_path, table[1:])
    assert len(list(tmp_path.glob("data/sub-*"))) == 2
    imported(lab, tmp_path, table)
    assert all(path.read_bytes() == content for path, content in before.items())
    assert list(survey(tmp_path / "data")[0]["state"]) == ["finished"] * 4


@pytest.mark.slow
def test_every_command_reads_people_who_saw_different_stimuli(lab, tmp_path):
    table = lab[1].assign(
        light=lab[1]["style"].map({"dots": "=dim", "line": "0,5"}),
        response=lab[1]["response"].astype(object),
    )
    table = table[
        table["shape"].str[1:].astype(int) % 4 + 1 == table["participant"].str[-1].astype(int)
    ]
    table.loc[table.index[:3], "response"] = "NA"
    table[[*PLAIN, "light", "rt_s"]].to_csv(tmp_path / "t.csv", index=False)
    data = tmp_path / "data"
    commands.import_data(tmp_path / "t.csv", data, shapes=lab[2], factor=["light"])
    assert pd.read_csv(next(data.glob("*/*/stimuli.csv")))["stimulus"].nunique() <= 40
    completion.predict(data, tmp_path / "p.csv", MODELS)
    assert len(pd.read_csv(tmp_path / "p.csv")) == 157 * 2
    commands.analyze(data, tmp_path / "report", MODELS)
    page = (tmp_path / "report/report.html").read_text("utf-8")
    assert "3 rows of t.csv had no answer" in page
    assert "pixels" not in page
    assert set(pd.read_csv(tmp_path / "report/summary.csv")["light"]) == {"dim", "0.5"}
    commands.export(data, tmp_path / "bids")
    assert pd.read_csv(tmp_path / "bids/sourcedata/stimuli.csv")["stimulus"].nunique() == 157
    sidecar = json.loads(next(tmp_path.glob("bids/**/*_beh.json")).read_bytes())
    assert "Units" not in sidecar["response_deg"]
    assert "light" in sidecar


@pytest.mark.parametrize(
    ("rows", "message"), [("", "no answered trial"), ("Total,,natural,586,319,5.9", "line 2")]
)
def test_a_table_without_a_real_trial_is_refused(lab, tmp_path, rows, message):
    with pytest.raises(InputError, match=message):
        imported(lab, tmp_path, f"{','.join(PLAIN)}\n{rows}".encode())
