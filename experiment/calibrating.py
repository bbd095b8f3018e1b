"""`amodal calibrate`: a computer is checked with all that a study will ask of it."""

from contextlib import closing
from typing import Any

from amodal.common.console import say
from amodal.conditions.schema import StudyConfig
from amodal.experiment.live import Person, off_screen, stopping
from amodal.experiment.preview import sample_session
from amodal.experiment.task import task_class
from amodal.experiment.window import calibration
from amodal.experiment.window.screen import Screen, open_screen

TRIAL = """A real trial

Next comes a trial exactly as participants will see it. Sit {distance_cm:g} cm from the screen, in \
the light that they will have, and check that you can see all of it well.

Answer it as they would ({keys}). The answer is not saved.

Press Enter."""


def calibrate(config: StudyConfig) -> None:
    """Each result is stored as soon as it is known, so that a stop keeps it."""
    task_class(config.task).materials(config)  # which may take a while, and the window cannot wait
    with stopping("The check of the display is not complete."), open_screen(config) as screen:
        found = calibration.check_ruler(screen)

        def keep(**results: Any) -> None:
            nonlocal found
            found = found.model_copy(update=results)
            calibration.store(screen, found)

        keep()
        screen.set_width(found.width_cm)
        keep(keys=calibration.check_keys(screen))
        lines = [
            f"The picture is {found.width_cm:g} cm wide: {screen.px_per_deg:.2f} pixels per degree "
            f"at {config.display.distance_cm:g} cm.",
            "The keys work.",
        ]
        if config.input.mouse_deg_per_cm:
            keep(mouse_px_per_cm=calibration.check_mouse(screen))
            screen.set_mouse(found.mouse_px_per_cm)
            lines.append(f"The mouse gives {found.mouse_px_per_cm:g} pixels per cm.")
        frames, dropped = calibration.check_frames(screen)
        keep(frames=frames, dropped_frames=dropped)
        mend = " Close other programs, and check again." * (dropped > frames / 100)
        lines += [screen.timing.summary(), f"{dropped} of {frames} frames were dropped.{mend}"]
        say("\n".join(lines))
        results = _try_the_task(screen, config)
        if report := results.pop("report", ""):
            lines.append(report)
            say(report)
        keep(**results)
        screen.show("\n".join([*lines, "", "This is saved. Press Enter to close."]), "report")


def _try_the_task(screen: Screen, config: StudyConfig) -> dict[str, Any]:
    """The view's own checks, and then a trial. Gives their results, and a `report` if any."""
    with sample_session(config) as record:
        if fault := off_screen(screen, record):
            return {"report": fault}
        with closing(Person(screen, record)) as person:
            results: dict[str, Any] = getattr(person.view, "calibrate", dict)()
            keys = config.input.listed(config.trial_keys)
            page = TRIAL.format(distance_cm=config.display.distance_cm, keys=keys)
            screen.show(page, "real trial")
            person.respond(record.task.upcoming())
    return results
