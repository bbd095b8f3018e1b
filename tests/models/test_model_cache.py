import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from model_cases import cases_of, training_of

from amodal.models import cache, configure
from amodal.models.registry import Model
from amodal.models.study import predict
from amodal.stimuli import occlude

CASES, TRAINING = cases_of([0, 50, 100]), training_of(range(302, 400, 8))
STUDY = """
import sys
from model_cases import *
from amodal.models.study import predict
found = predict(cases_of([0, 50, 100]), training_of(range(302, 400, 8)), sys.argv[1])
print(found.table.to_csv(), found.lambda_curves.to_csv(), found.notes, "numba" in sys.modules)
"""
KERNEL = """
from amodal.models.compiled.kernels import kernel
@kernel("f8(f8)")
def grow(x):
    return x * 2
print(grow(4), sum(grow.stats.cache_hits.values()))
"""


@pytest.fixture
def folder(monkeypatch, tmp_path):
    monkeypatch.setenv("AMODAL_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.fixture
def own_results(monkeypatch, tmp_path):
    """An empty cache of results, with the machine code that other tests have compiled."""
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(cache.cache_dir()))
    monkeypatch.setenv("AMODAL_CACHE", str(tmp_path / "cache"))


@pytest.fixture
def editable(repo, tmp_path):
    """A copy of the package beside the test's script, which therefore imports it."""
    shutil.copytree(repo / "amodal", tmp_path / "amodal")
    return shutil.copytree(repo / "models", tmp_path / "amodal" / "models")


@pytest.fixture
def calls(monkeypatch):
    """The name of the model, each time that one really runs."""
    seen, real = [], Model.complete
    monkeypatch.setattr(Model, "complete", lambda m, *args: seen.append(m.name) or real(m, *args))
    return seen


@pytest.fixture
def python(repo):
    def run(*args, **variables):
        env = os.environ | {"PYTHONPATH": str(repo / "tests"), "PYTHONUTF8": "1"} | variables
        done = subprocess.run(
            [sys.executable, *args], env=env, capture_output=True, encoding="utf-8"
        )
        assert done.returncode == 0, done.stderr
        return done.stdout.strip()

    return run


def test_a_second_run_computes_nothing_and_gives_the_same(folder, calls):
    first = predict(CASES, TRAINING)
    assert len(calls) == 12
    second = predict(CASES, TRAINING)
    assert len(calls) == 12
    pd.testing.assert_frame_equal(first.table, second.table, check_exact=True)
    pd.testing.assert_frame_equal(first.training, second.training, check_exact=True)
    assert all(np.array_equal(second.curves[key], curve) for key, curve in first.curves.items())


@pytest.mark.slow
def test_another_process_gives_the_same_and_a_cached_one_needs_no_numba(python, own_results):
    here = predict(CASES, TRAINING).table.to_csv(lineterminator="\n")
    cached = python("-c", STUDY, "thesis")
    shutil.rmtree(cache.cache_dir() / "results")
    assert python("-c", STUDY, "thesis") == cached.removesuffix("False") + "True"
    assert cached.replace("\n\n", "\n").startswith(here)


def test_only_what_a_change_touches_is_computed_again(folder, calls):
    def computed(cases=CASES, training=TRAINING, models="elastica,formlet"):
        calls.clear()
        predict(cases, training, models)
        return calls

    computed()
    assert computed(models=["elastica", configure("formlet", count=3)]) == ["formlet"] * 3
    assert computed(training=training_of(range(303, 400, 8))) == ["elastica"] * 3
    points = CASES[0].stimulus.points.copy()
    points[40, 0] = np.nextafter(points[40, 0], np.inf)
    nudged = replace(CASES[0], stimulus=occlude(points, -29, 29))
    assert computed([nudged, *CASES[1:]], models="formlet") == ["formlet"] * 3
    more = cases_of(range(101, 141))  # two entries, of twenty stimuli each
    computed(more, models="linear")
    assert computed([*more[:-1], replace(nudged, name="s9")], models="linear") == ["linear"] * 20


def test_a_trained_model_completes_a_repeated_stimulus_once_in_each_class(folder, calls):
    again = [replace(case, name=f"{case.name} again") for case in CASES]
    other = replace(CASES[0], name="other", shape_class="pets")
    table = predict([*CASES, *again, other], TRAINING, "constant").table
    assert len(calls) == 4
    assert table["prediction_deg"][:3].tolist() == table["prediction_deg"][3:6].tolist()


def test_an_edit_to_a_model_changes_its_answers(folder, python, editable, tmp_path):
    script, linear = tmp_path / "study.py", editable / "local" / "linear.py"
    script.write_text(STUDY)
    before = python(script, "linear")
    linear.write_text(linear.read_text("utf-8").replace("/ 2)", "/ 2 + 1)"), "utf-8")
    assert python(script, "linear") != before


def test_code_that_was_loaded_before_an_edit_stores_nothing(folder, python, editable, tmp_path):
    edit = "import amodal.models.local.linear as m\nwith open(m.__file__, 'a') as f: f.write('#')"
    (tmp_path / "study.py").write_text(edit + STUDY)
    assert "s50-25,linear,0.0" in python(tmp_path / "study.py", "linear")
    assert not (folder / "results").exists()


@pytest.mark.parametrize("damage", ["emptied", "cut", "noise", "bits", "unwritable"])
def test_a_damaged_cache_gives_the_right_answers_and_heals(folder, calls, damage):
    right, rng = predict(CASES, {}, "linear,shapelet").table, np.random.default_rng(0)
    entries = list(folder.rglob("output.pkl"))
    assert len(entries) == 2
    for path in entries:
        content = bytearray(path.read_bytes())
        content[len(content) // 2] ^= 0x01
        cut = {"emptied": b"", "cut": content[:50], "noise": rng.bytes(9000)}
        path.write_bytes(cut.get(damage, content))
    if damage == "unwritable":
        shutil.rmtree(folder)
        folder.touch()
        cache._memory.cache_clear()  # as in a new process
    for expected in (6, 6 if damage == "unwritable" else 0):
        calls.clear()
        pd.testing.assert_frame_equal(predict(CASES, {}, "linear,shapelet").table, right)
        assert len(calls) == expected


def test_concurrent_writers_lose_nothing(folder):
    def work(writer):
        for i in range(20):
            cache.remember(lambda i=i: np.full(500, writer + i / 100), writer, i)

    with ThreadPoolExecutor(6) as pool:
        list(pool.map(work, range(6)))
    for writer, i in np.ndindex(6, 20):
        assert cache.remember(pytest.fail, writer, i).tolist() == [writer + i / 100] * 500


def test_the_next_run_trims_the_cache_to_its_limit(folder, monkeypatch):
    monkeypatch.setattr(cache, "LIMIT_MB", 1)
    for i in range(8):
        cache.remember(lambda: np.random.default_rng(0).bytes(300_000), i)
    cache._memory.cache_clear()
    cache.remember(lambda: 0, "a new process")
    assert len(list(folder.rglob("output.pkl"))) == 3 + 1


def test_compiled_code_is_kept_outside_the_package_and_survives_races_and_damage(
    folder, python, tmp_path
):
    script = tmp_path / "source" / "kernel.py"
    script.parent.mkdir()
    script.write_text(KERNEL)

    def run(_=None, **variables):
        return python(script, NUMBA_CACHE_DIR="", **variables)

    with ThreadPoolExecutor(2) as pool:
        assert [said.split()[0] for said in pool.map(run, range(2))] == ["8.0"] * 2
    assert run() == "8.0 1"
    assert list(script.parent.iterdir()) == [script]
    (code,) = folder.rglob("*.nbc")
    code.write_bytes(code.read_bytes()[:200])
    assert run() == "8.0 0"
    assert run(AMODAL_CACHE=str(script)) == "8.0 0"  # a file, so nothing can be kept
