"""A data folder as another program would have it: one table of trials, and shape files."""

import numpy as np
import pandas as pd


def write_out(data, folder):
    """The table, and the paths of its shapes and of those for training. No amodal code is used.

    Each shape starts at a dot of its own, and every other one runs clockwise.
    """
    sessions = sorted(data.glob("sub-*/ses-*"))
    trials = pd.concat(
        pd.read_csv(path / "trials.csv", dtype={"participant": str}) for path in sessions
    )
    trials = trials[trials["practice"] == 0].reset_index(drop=True)
    dots, shapes, about = pd.read_csv(sessions[0] / "stimuli.csv"), [], {}
    key = "item" if "item" in trials else "stimulus"
    for number, (name, stimulus) in enumerate(trials.groupby(key)["stimulus"].first().items()):
        own = dots[dots["stimulus"] == stimulus]
        xy, hidden = own[["x_deg", "y_deg"]].to_numpy(), own["visible"].to_numpy() == 0
        a, b = xy[~hidden][[-1, 0]]
        normal = np.array([b[1] - a[1], a[0] - b[0]]) / np.linalg.norm(b - a)
        order = np.roll(np.arange(len(xy))[:: (-1) ** number], 7 * number % 100 + 31)
        first = np.flatnonzero(hidden[order] & ~np.roll(hidden[order], 1))[0]
        shapes.append(pd.DataFrame({"shape": name, "x": xy[order, 0], "y": xy[order, 1]}))
        about[name] = first, hidden.sum(), *(a + b) / 2, *normal
    about = pd.DataFrame(about.values(), about, ["first_hidden", "n_hidden", "x", "y", "nx", "ny"])
    table = trials.join(about, on=key).assign(shape=trials[key], response=trials["response_deg"])
    table["response_x"] = (table["x"] + table["nx"] * table["response"]).round(6)
    table["response_y"] = (table["y"] + table["ny"] * table["response"]).round(6)
    pd.concat(shapes).to_csv(folder / "shapes.csv", index=False)
    return table, [str(folder / "shapes.csv"), str(sessions[0] / "training.csv")]
