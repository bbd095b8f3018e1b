"""The sentences of a methods section that hold for any task: who took part, at what display."""

from collections import Counter
from collections.abc import Iterator
from importlib.metadata import version

from amodal.analysis.cohort import Cohort
from amodal.analysis.report.words import counted, either
from amodal.experiment.info import IMPORTED
from amodal.models.cache import model_version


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
    yield from _left_out(cohort)


def _left_out(cohort: Cohort) -> Iterator[str]:
    """All data that the results lack. A mere copy of a session is not such data."""
    others: Counter[str] = Counter()
    for out in cohort.omissions:
        session = f"session {out.session} of {out.participant}"
        reason = out.reason.removeprefix("excluded: ")
        if out.cause == "excluded":
            part = "" if out.trials == "all" else f"trials {out.trials} of "
            yield f"Excluded: {part}{session} ({reason})."
        elif out.cause == "set aside":
            yield f"Set aside: {out.folder} ({reason})."
        elif out.cause == "unread":
            yield f"Not analysed: {out.folder} ({reason})."
        elif out.cause == "empty":
            yield f"Not analysed: {session} ({reason})."
        elif out.cause in ("kind", "study"):
            others[out.reason.removesuffix("; see --kinds")] += 1
    for reason, count in others.items():
        yield f"Not analysed: {counted(count, 'session')} ({reason})."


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


def software(cohort: Cohort) -> Iterator[str]:
    ran = [session.info.software for session in cohort.sessions]
    shown = [s.info.software["psychopy"] for s in cohort.sessions if s.info.displays]
    verb = "were imported" if IMPORTED in cohort.sessions[0].info.plan else "ran"
    yield (
        f"Sessions {verb} in amodal {either(own['amodal'] for own in ran)}"
        f"{f' with PsychoPy {either(shown)}' if shown else ''}, and the analysis in amodal "
        f"{version('amodal')} (models {model_version()})."
    )
