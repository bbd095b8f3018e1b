"""The p-values of true null hypotheses, over simulated cohorts."""

import numpy as np
import pandas as pd

from amodal.analysis.completion import inference, measures

CELL = ["system", *measures.CONDITION]


def p_values(world, measure, seeds, truth=None, method="crossed"):
    """Every test in each cohort, after the true means of MAE or MAD are taken from its values."""
    found = []
    for seed in seeds:
        rows = inference.values(*world.draw(seed))
        if truth is not None:
            rows[measure] -= truth.reindex(pd.MultiIndex.from_frame(rows[CELL])).to_numpy()
        for name, table in inference.tables(rows, measure, method).items():
            people = (table.to_numpy() == measures.HUMAN).any(axis=1)
            adjusted = table.get("p_adjusted", np.full(len(table), np.nan))
            tests = enumerate(zip(people, table["p"], adjusted, strict=True))
            found += [(seed, name, row, *test) for row, test in tests]
    return pd.DataFrame(found, columns=["seed", "table", "row", "people", "p", "p_adjusted"])


def true_means(world, measure, seeds):
    """MAE and MAD are never zero: their null is their mean over many cohorts. Bias's is zero."""
    if measure == "bias":
        return None
    cells = (measures.values(*world.draw(seed)).groupby(CELL)[measure].mean() for seed in seeds)
    return pd.concat(cells, axis=1).mean(axis=1)
