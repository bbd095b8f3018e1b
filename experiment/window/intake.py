"""The consent pages and the questions, on the participant's screen."""

from functools import partial

from amodal.common.errors import InputError
from amodal.conditions.intake import Question
from amodal.experiment.info import now
from amodal.experiment.personal import Personal
from amodal.experiment.session import Declined
from amodal.experiment.window.dialog import ask
from amodal.experiment.window.events import DOUBLE_PRESS_S
from amodal.experiment.window.screen import Screen


def take_in(screen: Screen) -> Personal:
    """Raises Declined, before any question is asked, if consent is refused."""
    config, personal = screen.config, Personal()
    if config.consent:
        _ask_consent(screen)
        personal.consented = now()
    for question in config.questions:
        page = "\n\n".join(filter(None, [question.ask, question.answers, config.text.skip]))
        read = partial(_read, question, config.text.not_an_answer)
        personal.answers[question.name] = ask(screen, f"question {question.name}", page, read)
    return personal


def _ask_consent(screen: Screen) -> None:
    config, keys = screen.config, screen.config.input
    for number, page in enumerate(config.consent[:-1], start=1):
        screen.show(f"{page}\n\n{config.text.more}", f"consent {number}")
    last = screen.text(f"{config.consent[-1]}\n\n{config.text.agree}")
    for event in filter(None, screen.watch("agree?", last)):
        typed = event.typed(*keys.agree, *keys.decline)
        if typed and event.time_s - screen.onset_s >= DOUBLE_PRESS_S:
            if typed in keys.decline:
                raise Declined
            return


def _read(question: Question, complaint: str, typed: str) -> str | float | None:
    try:
        return question.read(typed)
    except ValueError:
        raise InputError(complaint.replace("{answers}", question.answers)) from None
