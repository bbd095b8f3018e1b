"""Which sessions were analysed, and which were not."""

from amodal.analysis.cohort import Cohort
from amodal.analysis.report.page import Block, Section, Table
from amodal.analysis.report.words import listed
from amodal.analysis.shared import shared_answers


def sessions_section(cohort: Cohort) -> Section:
    table, left_out = cohort.table(), cohort.left_out
    names = table["participant"] + "/" + table["session"].astype(str)
    blocks: list[Block] = [Table("sessions", "The sessions analysed.", table)]
    answers, asked = shared_answers(cohort)
    if asked:
        caption = "The answers to those questions that the config shares."
        blocks.append(Table("questions", caption, answers.reset_index(), folded=True))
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
        folders = left_out["folder"] + part
        unread = [omission.cause == "unread" for omission in cohort.omissions]
        # What could not be read has a line of its own, which a long list cannot cut short.
        for (missed,), own in left_out.assign(unread=unread).groupby(["unread"]):
            reasons = folders[own.index].groupby(own["reason"], sort=False)
            told = [f"{listed(names, 4)} ({reason})" for reason, names in reasons]
            opening = "Not read, so any data there are missing" if missed else "Left out"
            cautions.append(f"{opening}: {listed(told, 6)}.")
    else:
        blocks.append("Nothing was left out but the practice trials.")
    cautions += cohort.notes
    if (short := table["trials"] < table["planned"]).any():
        done = names + " (" + table["trials"].astype(str) + " of " + table["planned"].astype(str)
        cautions.append(f"Unfinished, and analysed as far as they go: {listed(done[short] + ')')}.")
    if (again := table.duplicated(["participant", "study"])).any():
        people = listed(table["participant"][again].unique())
        cautions.append(f"Several sessions, pooled and counted as one participant: {people}.")
    if table["participant"].nunique() == 1:
        cautions.append("There is one participant, so nothing here extends to other people.")
    return Section("Sessions", blocks, cautions=cautions)
