"""Does `amodal power` predict what really running `simulate` and the analysis gives?

    python benchmarks/power_accuracy.py [STUDIES]

Then the rejection rate of each kind of test, when its effect is 0.
"""

import sys
import tempfile
from pathlib import Path

import numpy as np

from amodal import analysis
from amodal.analysis.completion.planning.power import plan
from amodal.analysis.completion.planning.sizing import Planned
from amodal.analysis.planning.asked import Asked, share
from amodal.analysis.running import Runner
from amodal.analysis.simulate import Recipe, simulate
from amodal.conditions.completion.config import CompletionConfig
from amodal.models import resolve
from amodal.stimuli.sets import preferred

ROW = {"shapes": "natural", "gap_percent": 25, "trials": 24}
QUICK = {"practice_trials": 0, "training_shapes": 0}
ELASTICA = {"observer": "elastica", "settings": ["elastica.lam=60"]}
MODELS = "linear,elastica,shapelet"


def config_of(seed=1, procedure=(), **row):
    return CompletionConfig(conditions=[ROW | row], seed=seed, procedure=QUICK | dict(procedure))


def predicted(config, participants, recipe, **more):
    asked = Asked(
        [participants],
        None,
        Recipe(**recipe),
        effect_sd=0,
        **{"models": "linear", "runs": 2000} | more,
    )
    return plan(config, asked, Runner(workers=1)).power.set_index("test")[["power", "low", "high"]]


def anew(studies, keys, participants, recipe, table):
    """Each study has a seed of its own, and so its own shapes."""
    for seed in range(studies):
        with tempfile.TemporaryDirectory() as data:
            simulate(config_of(seed, **keys), Path(data), participants, **recipe)
            yield analysis.load(data, "linear").tests("bias")[table]["p"][0] < 0.05


def bias(studies):
    """`power` takes the mean error, and `simulate` what is added to the model's."""
    many = config_of(99, {"reuse_shapes": True}, trials=12000)
    table = Planned.of(many, resolve("elastica", ELASTICA["settings"])).fitted.table
    own = table["error"][
        table["shape"].isin(preferred("natural"))
    ].mean()  # a small study has those
    keys = {"range_deg": 7}
    real = anew(studies, keys, 5, ELASTICA | {"bias": 0.19 - own}, "against_zero")
    return predicted(config_of(**keys), 5, ELASTICA | {"bias": 0.19}).iloc[0], list(real)


def groups(studies):
    keys = {"style": ["dots", "line"], "procedure": {"between": ["style"]}}
    recipe = {"observer": "linear", "effects": ["style=line:0.09"]}
    return predicted(config_of(**keys), 8, recipe).iloc[0], list(
        anew(studies, keys, 8, recipe, "factor_contrasts")
    )


def naming(studies):
    """All cohorts see the config's own stimuli."""
    config, recipe, hits = (
        config_of(trials=40, procedure={"training_shapes": 20}),
        ELASTICA | {"noise": 0.3},
        [],
    )
    with tempfile.TemporaryDirectory() as data:
        folders = simulate(config, Path(data, "all"), 4 * studies, **recipe)
        for number, cohort in enumerate(np.reshape(folders, (-1, 4))):
            (own := Path(data, str(number))).mkdir()
            for folder in cohort:
                folder.parent.rename(own / folder.parent.name)
            hits.append(analysis.load(own, MODELS).named_model() == "elastica")
    return predicted(config, 4, recipe, models=MODELS, runs=500).loc["naming elastica"], hits


def nulls():
    rows = [
        ROW | {"shapes": s, "gap_percent": g, "trials": 50, "style": ["dots", "line"]}
        for s in ("natural", "synthetic")
        for g in (10, 25)
    ]
    recipe = Recipe(bias=0, effects=["gap=25:0", "class=natural:0", "style=line:0"], **ELASTICA)
    for between in ([], ["style"]):
        config = CompletionConfig(conditions=rows, procedure=QUICK | {"between": between})
        power = plan(
            config, Asked([6, 12, 24], None, recipe, models="linear", runs=2000), Runner(workers=1)
        ).power
        rates = power.groupby(power["test"].str.partition(":")[0])["power"].agg(["min", "max"])
        print(f"No effect, between {between}:\n{(100 * rates).round(1).to_string()}", flush=True)


if __name__ == "__main__":
    for design in (bias, groups, naming):
        guess, hits = design(int(sys.argv[1]) if sys.argv[1:] else 200)
        print(
            "{}: predicted {:.3f} [{:.3f}, {:.3f}], found {:.3f} [{:.3f}, {:.3f}]".format(
                design.__name__, *guess, *share(hits)
            ),
            flush=True,
        )
    nulls()
