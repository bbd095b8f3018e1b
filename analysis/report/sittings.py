"""The sentences of a methods section that hold for any task: who took part, at what display."""

from collections.abc import Iterator

from amodal.analysis.cohort import Cohort
from amodal.analysis.report.words import counted, either


def participants(cohort: Cohort) -> Iterator[str]:
    table = cohort.table()
    for kind, own in table.groupby("kind"):
        noun = "participant" if kind == "real" else f"{kind} participant"
        unfinished = (own["trials"] < own["planned"]).sum()
        yield (
            f"{counted(own['participant'].nunique(), noun)} gave {counted(len(own), 'session')}"
            + f", {unfinished} of them unfinished" * bool(unfinished)
            + "."
        )
    for row in cohort.left_out.itertuples():
        if row.reason.startswith("excluded: "):
            part = "session" if row.trials == "all" else f"trials {row.trials} of session"
            reason = row.reason.removeprefix("excluded: ")
            yield f"Excluded: {part} {row.session} of {row.participant} ({reason})."


def display(cohort: Cohort) -> Iterator[str]:
    sessions = cohort.sessions
    real = [d for s in sessions if s.info.kind == "real" for d in s.info.displays]
    configured = [s.config.display for s in sessions if s.info.kind == "real" or not real]
    widths = [d["width_cm"] for d in real] or [d.width_cm for d in configured]
    scales = [d["px_per_deg"] for d in real] or [s.config.px_per_deg for s in sessions]
    rates = [round(d["refresh_hz"]) for d in real if d["synced"]]
    yield (
        f"The display {'had' if real else 'was configured as'} "
        f"{either('×'.join(map(str, d.resolution_px)) for d in configured)} pixels"
        f"{f' at {either(rates)} Hz' if rates else ''}, {either(widths)} cm wide, at a distance "
        f"of {either(d.distance_cm for d in configured)} cm "
        f"({either(round(scale, 1) for scale in scales)} pixels per degree)."
    )
    if "pilot" in cohort.kinds:
        yield "Pilot sessions ran scaled in a window, so their sizes in degrees are nominal."
