"""The session loop: the same for every task, for people and for simulated observers."""

from contextlib import suppress
from typing import TYPE_CHECKING, Any, Protocol

from amodal.common.console import say

if TYPE_CHECKING:
    from amodal.experiment.record import Record


class Interrupted(Exception):
    """An observer raises this to stop the session. Its text is the reason."""


class Declined(Exception):
    """The participant did not consent."""


class Observer(Protocol):
    def show(self, text: str) -> None:
        """Show a page until the observer goes on."""

    def respond(self, trial: Any) -> dict[str, Any]:
        """Show a trial, and return the task's response columns."""


def run_session(record: "Record", observer: Observer) -> None:
    """Run all unanswered trials. Each is on disk before the next appears."""
    task, text, rows = record.task, record.config.text, record.rows
    if task.upcoming() is not None:
        for page in text.instructions:
            observer.show(page)
    just_begun = True
    while (trial := task.upcoming()) is not None:
        if rows and rows[-1]["practice"] and not trial.columns["practice"]:
            observer.show(text.start)
        elif trial.rest_before and not just_begun:
            done, total = task.progress
            observer.show(text.rest.replace("{done}", str(done)).replace("{total}", str(total)))
        record.log(trial, observer.respond(trial))
        just_begun = False
    record.finish()
    for remark in task.remarks():
        say(remark)
    with suppress(Interrupted):  # closing the last page in any way is no interruption
        observer.show(text.ending)
