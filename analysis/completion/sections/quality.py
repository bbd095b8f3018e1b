"""Which sessions were analysed, which were not, and how good their data look."""

from amodal.analysis.cohort import Cohort
from amodal.analysis.completion import plots, quality
from amodal.analysis.completion.study import Study
from amodal.analysis.report.page import Block, Plot, Section, Table, counted, listed, number


def sessions_section(cohort: Cohort) -> Section:
    table, left_out = cohort.table(), cohort.left_out
    names = table["participant"] + "/" + table["session"].astype(str)
    blocks: list[Block] = [Table("sessions", "The sessions analysed.", table)]
    cautions = []
    observers = [session.info.observer for session in cohort.sessions if session.info.observer]
    if followed := dict.fromkeys(o["model"] for o in observers if "model" in o):
        cautions.append(
            f"Simulated participants follow a model ({listed(followed, last='or')}), with noise. "
            "What they agree with says nothing about people."
        )
    if len(left_out):
        blocks.append(Table("left-out", "Everything that was left out, and why.", left_out))
        part = left_out["trials"].map(lambda trials: "" if trials == "all" else f" trials {trials}")
        reasons = (left_out["folder"] + part).groupby(left_out["reason"], sort=False)
        told = [f"{listed(folders, 4)} ({reason})" for reason, folders in reasons]
        cautions.append(f"Left out: {listed(told, 6)}.")
    else:
        blocks.append("Nothing was left out but the practice trials.")
    if (short := table["trials"] < table["planned"]).any():
        done = names + " (" + table["trials"].astype(str) + " of " + table["planned"].astype(str)
        cautions.append(f"Unfinished, and analysed as far as they go: {listed(done[short] + ')')}.")
    if (again := table.duplicated(["participant", "study"])).any():
        people = listed(table["participant"][again].unique())
        cautions.append(f"Several sessions, pooled and counted as one participant: {people}.")
    if table["participant"].nunique() == 1:
        cautions.append("There is one participant, so nothing here extends to other people.")
    return Section("Sessions", blocks, cautions=cautions)


def quality_section(study: Study) -> Section:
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
            plots.time_course(study.trials),
        ),
    ]
    cautions = [f"Flagged by the quality checks, and not excluded: {listed(named, 6)}."]
    return Section("Data quality", blocks, cautions=cautions if named else [])
