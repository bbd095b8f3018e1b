"""Whoever tries a study out presses one key until it ends, and then asks for the report."""

import re

import pytest

from amodal import tasks
from amodal.analysis import commands
from amodal.analysis.simulate import Recipe
from amodal.conditions.loading import load_config
from amodal.experiment.folders import claim

STUDIES = [  # with the number of people, and the key where there is a choice
    *(("short", 3, 0), ("occluder", 1, 0), ("inducers", 2, 0), ("localisation", 2, 1)),
    *(("motion-short", 1, 0), ("motion-smoothness", 2, 1), ("matching-short", 3, 1)),
]
CHOICES = ("outside", "above", "chose_first", "chose_right")


def tap_through(config, data, participant, key):
    population = tasks.find(config.task).load("observers")(config, Recipe())
    with claim(data, participant, config, "simulated") as record:
        while trial := record.task.upcoming():
            row = population.member(participant).answer(trial, len(record.rows) + 1)
            row |= dict.fromkeys(CHOICES, key) | {"adjustments": 0, "turns": 0}
            row["response_deg"] = trial.columns.get("start_deg")
            row["tangent_deg"] = trial.columns.get("start_tangent_deg")
            record.log(trial, row | {"rt_s": 0.5})
        record.finish()


@pytest.mark.slow
@pytest.mark.parametrize(("study", "people", "key"), STUDIES)
def test_the_report_is_written_and_claims_nothing(study, people, key, repo, tmp_path, capsys):
    config = load_config(repo / "studies" / f"{study}.yaml")
    for number in range(people):
        tap_through(config, tmp_path / "data", f"p{number}", key)
    models = {"completion": "linear,elastica", "matching": "none"}.get(config.task)
    commands.analyze(tmp_path / "data", tmp_path / "report", models)
    said = capsys.readouterr().out
    assert (tmp_path / "report" / "report.html").exists()
    assert not re.search(r"\b(nan|inf)\b", said)
    assert not re.search(r"the \S+ model explains|fits \d+ reliably|Dots were told", said)
