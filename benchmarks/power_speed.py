"""One simulated study of 12 × 600 with its test, beside refitting that model with lmerTest.

It needs Rscript with lmerTest. Like simr, R keeps the model's structure and refits new answers.
"""

import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from amodal.analysis.completion.planning.differences import Differences
from amodal.analysis.completion.planning.sizing import Planned, answered
from amodal.conditions.completion.config import CompletionConfig

RUNS, REFITS = 2000, 10
ROW = {"shapes": "natural", "gap_percent": 25, "trials": 600}
R = """
suppressMessages(library(lmerTest))
d <- read.csv(commandArgs(TRUE)[1])
d$y <- d$y0
fit <- lmer(y ~ 1 + (1 | participant) + (1 | stimulus), d)
taken <- system.time(for (column in grep("^y[0-9]", names(d))) {
  d$y <- d[[column]]
  cat(coef(summary(as_lmerModLmerTest(lme4::refit(fit, d$y))))[1, "t value"], "")
})
cat(taken[["elapsed"]])
"""

if __name__ == "__main__":
    config = CompletionConfig(conditions=[ROW], procedure={"reuse_shapes": True})
    shown = Planned.of(config, []).shown.assign(mean=0.02, trial=0.15, stimulus_sd=0.3)
    shown["shape"] = shown["stimulus"]  # each its own, as in the model given to R
    study = Differences(shown, pd.DataFrame(), 12, 0.03, 0, [], of_bias=True)
    with threadpool_limits(1):
        study.p_values(0, range(1))
        start = time.perf_counter()
        study.p_values(0, range(RUNS))
        ours = (time.perf_counter() - start) / RUNS

    drawn, rows = (
        [study.errors(np.random.default_rng(i)) for i in range(REFITS)],
        answered(shown, 12),
    )
    answers = {f"y{i}": own[rows["participant"], rows["place"]] for i, own in enumerate(drawn)}
    with tempfile.TemporaryDirectory() as folder:
        rows[["participant", "stimulus"]].assign(**answers).to_csv(Path(folder, "d.csv"))
        Path(folder, "fit.R").write_text(R)
        printed = subprocess.check_output(["Rscript", "fit.R", "d.csv"], cwd=folder)
    *their_t, taken = map(float, printed.split())
    our_t = [(found := study.results(own)[0]).estimate / found.se for own in drawn]
    print(f"amodal {ours * 1e3:.2f} ms, lmerTest {taken / REFITS * 1e3:.0f} ms a study")
    print(
        f"{taken / REFITS / ours:.0f}× faster; t within "
        f"{abs(np.subtract(our_t, their_t)).max():.0e}"
    )
