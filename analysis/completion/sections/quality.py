"""How good each session's data look."""

from functools import partial

from amodal.analysis.completion import plots, quality
from amodal.analysis.completion.results import Results
from amodal.analysis.report.page import Block, Plot, Section, Table
from amodal.analysis.report.words import counted, listed, number


def section(study: Results) -> Section:
    table = study.quality()
    shown = table[["participant", "session", "flags"]].copy()
    shown["median RT (s)"] = [number(value, 1) for value in table["median_rt_s"]]
    for name in ("fast", "unmoved", "at_limit", "dropped_frames"):
        shown[f"{name} (%)"] = [number(100 * value, 1) for value in table[name]]
    for name in ("drift", "scatter_drift", "start_pull"):
        pairs = table[[name, f"{name}_se"]].to_numpy()
        shown[name] = [f"{number(value, 2)} ± {number(se, 2)}" for value, se in pairs]
    flagged = table[table["flags"] != ""]
    named = [f"{row.participant}/{row.session} ({row.flags})" for row in flagged.itertuples()]
    blocks: list[Block] = [
        "A deviation is a setting less the other participants' mean on that stimulus (less the "
        "truth, if nobody else saw it). Drift is its change in 100 trials, in shape units, and "
        "scatter drift the change in its size. Start pull is the share of the probe's starting "
        f"offset that stays in the setting. A fast response takes under {quality.FAST_S} s. "
        f"Flagged are shares above {quality.MAX_SHARE:.0%}, and reliable drifts above "
        f"{quality.MIN_DRIFT} or pulls above {quality.MIN_PULL}. A flag excludes nobody.",
        f"Flagged: {len(flagged)} of {counted(len(table), 'session')}.",
        Table("quality", "Checks on each session; slopes ± standard error.", table, shown),
        Plot(
            "time-course",
            "The course of each session (grey) and their mean (black).",
            partial(plots.time_course, study.every_setting),
        ),
    ]
    cautions = [f"Flagged by the quality checks, and not excluded: {listed(named, 6)}."]
    return Section("Data quality", blocks, cautions=cautions if named else [])
