import numpy as np
import pandas as pd
import pytest
from sittings import make_config

from amodal.analysis.simulate import simulate
from amodal.common.errors import InputError
from amodal.experiment.record import Session
from amodal.models import complete


def test_an_observer_without_noise_is_its_model(tmp_path):
    (folder,) = simulate(make_config(tmp_path), tmp_path, 1, "shapelet", noise=0, bias_sd=0)
    session = Session(folder)
    assert session.info.kind == "simulated"
    for row in session.trials().query("practice == 0").itertuples():
        stimulus = session.task.stimuli[row.stimulus]
        offset = complete("shapelet", stimulus.visible, stimulus.n_hidden).offset
        limited = np.clip(offset, -row.range_deg, row.range_deg)
        assert row.response_deg == pytest.approx(limited, abs=1e-6)


def test_noise_and_bias_are_as_asked(tmp_path):
    config = make_config(
        tmp_path, conditions=[{"shapes": "natural", "gap_percent": 50, "trials": 300}]
    )
    biases = []
    for folder in simulate(config, tmp_path, 3, "linear", noise=0.1, bias=0.2, bias_sd=0.05):
        trials = pd.read_csv(folder / "trials.csv")
        settings = trials["response_deg"] / trials["shape_unit_deg"]
        biases.append(Session(folder).info.observer["bias"])
        assert settings.mean() == pytest.approx(biases[-1], abs=3 * 0.1 / 300**0.5)
        assert settings.std() == pytest.approx(0.1, rel=0.15)
    assert len(set(biases)) == 3
    assert np.mean(biases) == pytest.approx(0.2, abs=0.09)


def test_simulating_again_adds_only_what_is_missing(tmp_path):
    config, data = make_config(tmp_path), tmp_path / "data"
    (first,) = simulate(config, data, 1, "linear")
    before = (first / "session.json").read_bytes()
    assert simulate(config, data, 2, "linear")[0] == first
    assert (first / "session.json").read_bytes() == before
    assert len(list(data.glob("sub-*/ses-*"))) == 2
    with pytest.raises(InputError, match="other settings"):
        simulate(config, data, 2, "linear", noise=1)
