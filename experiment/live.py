"""A session with a person at the screen, for any task."""

from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from amodal import tasks
from amodal.common.console import say
from amodal.common.errors import InputError
from amodal.conditions.schema import StudyConfig
from amodal.experiment.folders import Finished, claim
from amodal.experiment.info import Kind, now
from amodal.experiment.participants import check_id, participant_folder
from amodal.experiment.record import Record
from amodal.experiment.session import Declined, Interrupted, run_session

# The window's modules are imported where they are used: importing them needs a screen and takes
# seconds, and a refused ID or data folder should be reported without either.
if TYPE_CHECKING:
    from amodal.experiment.window.screen import Screen


class Person:
    """The observer at the screen."""

    def __init__(self, screen: "Screen", record: Record) -> None:
        self._screen, self._record = screen, record
        self.view = tasks.find(record.info.task).load("view")(screen, screen.config)

    def show(self, text: str) -> None:
        self._screen.show(text)

    def respond(self, trial: Any) -> dict[str, Any]:
        self._screen.trial = len(self._record.rows) + 1
        return self.view.respond(trial)

    def close(self) -> None:
        getattr(self.view, "close", lambda: None)()


def run(config: StudyConfig, participant: str | None, data: Path, pilot: bool, again: bool) -> None:
    kind: Kind = "pilot" if pilot else "real"
    with stopping("Every answered trial is saved. Run the same command to go on."):
        with ExitStack() as stack:
            typed = _ask_participant(config, data, pilot) if participant is None else participant
            try:
                record = stack.enter_context(claim(data, typed, config, kind, again))
            except Finished:
                if participant is not None:
                    raise
                _ask_again(typed)
                record = stack.enter_context(claim(data, typed, config, kind, again=True))
            _sit(record, confirm_resume=participant is None)
        say(f"Finished. {len(record.rows)} trials are saved in {record.folder}.")


def _sit(record: Record, confirm_resume: bool) -> None:
    """Open the window that the session's own config describes, check it, and run the trials."""
    from amodal.experiment.window.intake import take_in
    from amodal.experiment.window.screen import open_screen
    from amodal.experiment.window.toolkit import psychopy_log

    pilot = record.info.kind == "pilot"
    with (
        psychopy_log(record.folder / "psychopy.log"),
        open_screen(record.config, pilot, resumed=bool(record.rows)) as screen,
    ):
        calibration = None if pilot else _measure(screen)
        if pilot:
            _fit_pilot(screen, record)
        if fault := off_screen(screen, record):
            raise InputError(fault)
        if confirm_resume and record.rows:
            screen.show(
                f"{record.info.participant} began on {record.info.started[:10]} and goes on at "
                f"trial {len(record.rows) + 1}, with the settings of that day.\n\nPress Enter. "
                "If this is someone else, press Escape and start again with another ID.",
                "resume",
            )
        with closing(Person(screen, record)) as person:
            checks = getattr(person.view, "checks", {})
            record.add_display(
                {"opened": now(), **screen.describe(), "calibration": calibration} | checks
            )
            if (screen.config.consent or screen.config.questions) and not record.rows:
                record.add_personal(take_in(screen).as_bytes())
            run_session(record, person)


def off_screen(screen: "Screen", record: Record) -> str | None:
    """Say how the study leaves the screen at its measured width, if it does."""
    if not (fault := screen.config.off_screen(record.task.reach_deg)):
        return None
    return (
        f"With the picture {screen.config.display.width_cm:g} cm wide, as measured, "
        f"{fault}. If that width is wrong, run `amodal calibrate`."
    )


def _fit_pilot(screen: "Screen", record: Record) -> None:
    from amodal.experiment.window import calibration

    screen.shrink_to_fit(record.task.reach_deg)
    if found := calibration.stored(screen):
        screen.set_mouse(found.mouse_px_per_cm)


def _measure(screen: "Screen") -> dict[str, Any]:
    """Make the screen and the mouse follow their measurements, asking for any that is missing."""
    from amodal.experiment.window import calibration

    found = calibration.stored(screen)
    if found is None:
        found = calibration.check_ruler(screen)
        calibration.store(screen, found)
    if found.width_cm != (configured_cm := screen.config.display.width_cm):
        say(
            f"Sizes follow this display's measured width, {found.width_cm:g} cm, not the config's "
            f"{configured_cm:g} cm. To measure again, run `amodal calibrate`."
        )
    screen.set_width(found.width_cm)
    if screen.config.input.mouse_deg_per_cm and not found.mouse_px_per_cm:
        found = found.model_copy(update={"mouse_px_per_cm": calibration.check_mouse(screen)})
        calibration.store(screen, found)
    screen.set_mouse(found.mouse_px_per_cm)
    return found.model_dump(mode="json")


def _ask_participant(config: StudyConfig, data: Path, pilot: bool) -> str:
    from amodal.experiment.window.dialog import dialog

    def read(typed: str) -> str:
        participant_folder(data, check_id(typed))
        return check_id(typed)

    study = f"{'Pilot' if pilot else 'Study'}: {config.name}"
    question = f"{study}\n\nType the participant's ID and press Enter.\nEscape cancels."
    return dialog("participant", question, read)


def _ask_again(participant: str) -> None:
    from amodal.experiment.window.dialog import dialog

    def read(typed: str) -> None:
        # A layout without Latin letters still has digits, its own or these.
        if typed.casefold() != "again" and not (typed.isdecimal() and int(typed) == 2):
            raise InputError("Type the word again or the number 2, or press Escape.")

    question = (
        f"{participant} has finished this study.\n\nFor a second session of the same person, type "
        "“again” or 2, and press Enter. For someone else, press Escape and use another ID."
    )
    dialog("again?", question, read)


@contextmanager
def stopping(consequence: str) -> Iterator[None]:
    """A stop is no error, but a script that started this must not take it for a finish."""
    try:
        yield
    except Declined:
        say("The participant did not consent, so nothing was recorded.")
        raise SystemExit(1) from None
    except (Interrupted, KeyboardInterrupt) as reason:
        say(f"Stopped ({str(reason) or 'Ctrl-C'}). {consequence}")
        raise SystemExit(1) from None
