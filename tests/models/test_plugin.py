import re
import sys
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from model_cases import cases_of, stimulus_of

from amodal.common.errors import InputError
from amodal.models import complete, resolve
from amodal.models.interface import Guess
from amodal.models.study import predict


@pytest.fixture
def parabola(repo, tmp_path):
    """The manual's example, saved as Notepad might."""
    page = (repo / "docs" / "more-models.md").read_text("utf-8")
    path = tmp_path / "My Models" / "parabola.py"
    path.parent.mkdir()
    code = re.search(r"# parabola\.py\n.*?(?=```)", page, re.DOTALL)[0]
    path.write_text(code, "utf-8-sig", newline="\r\n")
    return path


def test_the_example_gives_its_bulge_and_takes_a_setting(parabola):
    stimulus = stimulus_of(0)
    (model,) = resolve(str(parabola), ["parabola.bulge=0.5"])
    assert complete(parabola, stimulus.visible, 29).offset == pytest.approx(stimulus.line.chord / 4)
    assert complete(model, stimulus.visible, 29).offset == pytest.approx(stimulus.line.chord / 2)


@pytest.mark.slow
def test_it_appears_in_the_report(parabola, amodal, repo, tmp_path):
    config, data, out = repo / "studies" / "short.yaml", tmp_path / "data", tmp_path / "out"
    amodal(
        "simulate", "--participants", 3, "--observer", parabola, "--config", config, "--data", data
    )
    amodal("analyze", data, "--out", out, "--models", f"linear,{parabola}")
    assert "parabola" in set(pd.read_csv(out / "summary.csv")["system"])
    for path in out.rglob("*.csv"):
        text = path.read_text("utf-8")
        assert "parabola" in text or not re.search(r"(^|,)linear(,|$)", text, re.MULTILINE), path


def test_an_edit_to_the_file_or_its_neighbour_takes_effect(tmp_path):
    (tmp_path / "amodal_test_neighbour.py").write_text("SIZE = 2")
    for factor in (1, 3):
        code = f"from amodal_test_neighbour import SIZE\ncomplete = lambda v, n: SIZE * {factor}"
        (tmp_path / "mine.py").write_text(code)
        table = predict(cases_of([0]), {}, [str(tmp_path / "mine.py")]).table
        assert table["prediction_deg"].item() == pytest.approx(2 * factor)


def test_a_function_may_give_an_interval_and_details_and_alter_its_input():
    def mine(visible, n_hidden):
        middle = (visible[:1] + visible[-1:]) / 2
        visible *= 0
        return Guess(middle, interval=np.array([-1, 2]), details={"mood": "calm"})

    row = predict(cases_of([0]), {}, [mine]).table.iloc[0]
    assert row[["model", "low_deg", "high_deg", "mood"]].tolist() == ["mine", -1, 2, "calm"]
    assert row["prediction_deg"] == pytest.approx(0, abs=1e-9)


@pytest.mark.parametrize(
    ("name", "code", "message"),
    [
        ("a.py", None, "no such model file"),
        ("a.py", "def complete(visible n)", r"a\.py, line 1"),
        ("a.py", "\nimport no_such_package", r"no_such_package.*a\.py, line 2"),
        ("a.py", "raise SystemExit(0)", "SystemExit"),
        ("a.py", "def predict(visible, n_hidden): ...", "no function called complete"),
        ("a.py", "def complete(visible): ...", "cannot be called with"),
        ("Elastica.py", "def complete(visible, n_hidden): ...", "name Elastica is taken"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(tmp_path, name, code, message):
    if code:
        (tmp_path / name).write_text(code)
    with pytest.raises(InputError, match=message):
        resolve(str(tmp_path / name))


@pytest.mark.parametrize(
    ("answer", "message"),
    [
        ("None", "returned nothing"),
        ("1 / 0", "ZeroDivisionError: division by zero (a.py, line 3)"),
        ("float('nan')", "finite"),
        ("np.zeros((2, 9))", "(x, y)"),
        ("np.linspace(v[0], v[-1], 9)[1:-1] + 1", "reverse them"),
        ("np.r_[v[-1:], v[::-1], v[:1]]", "not the visible dots"),
        ("np.r_[v, np.linspace(v[-1], v[0], n + 2)[1:-1]]", "not the visible dots"),
    ],
)
def test_a_bad_answer_is_a_named_failure(tmp_path, answer, message):
    (tmp_path / "a.py").write_text(f"import numpy as np\ndef complete(v, n):\n    return {answer}")
    found = predict(cases_of([0]), {}, str(tmp_path / "a.py"))
    assert message in found.table["failure"].item()


@pytest.mark.parametrize("where", ["at the top", "in the function"])
def test_each_model_gets_its_own_neighbours_and_the_notebook_keeps_its(
    tmp_path, monkeypatch, where
):
    monkeypatch.setitem(sys.modules, "common", notebooks := SimpleNamespace(SIZE=9))
    imports = "import common, stimuli.own"
    code = f"def complete(v, n):\n    {imports}\n    return common.SIZE + stimuli.own.SIZE"
    if where == "at the top":
        code = f"{imports}\ncomplete = lambda v, n: common.SIZE + stimuli.own.SIZE"
    for size in (1, 2):
        (tmp_path / f"{size}/stimuli").mkdir(parents=True)
        for name in ("common.py", "stimuli/__init__.py", "stimuli/own.py"):
            (tmp_path / f"{size}" / name).write_text(f"SIZE = {size}")
        (tmp_path / f"{size}/m{size}.py").write_text(code)
    table = predict(cases_of([0]), {}, [f"{tmp_path}/{n}/m{n}.py" for n in (1, 2)]).table
    assert table["prediction_deg"].tolist() == pytest.approx([2, 4])
    assert sys.modules["common"] is notebooks
