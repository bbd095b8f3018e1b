"""Questions for the operator, answered with a line of text."""

import re
from collections.abc import Callable
from functools import lru_cache
from typing import TypeVar

from amodal.common.errors import InputError
from amodal.experiment.session import Interrupted
from amodal.experiment.window.window import Draw, Window, psychopy_window

Answer = TypeVar("Answer")

SIZE_PX = (720, 400)
BACKGROUND = (240, 240, 240)
LONGEST_ANSWER = 80
_HALF = re.compile("[\ud800-\udfff]")  # Windows sends a rare character as two halves


def dialog(label: str, question: str, read: Callable[[str], Answer]) -> Answer:
    """`ask`, in a small window of its own."""
    with psychopy_window(SIZE_PX, BACKGROUND) as win:
        window = Window(win, BACKGROUND)
        window.letter_px = window.size_px[1] // 18
        return ask(window, label, question, read)


def ask(
    window: Window,
    label: str,
    question: str,
    read: Callable[[str], Answer],
    picture: Draw = lambda: None,
) -> Answer:
    """Ask until `read` takes the typed line without an InputError, whose message is shown."""
    typed = complaint = ""
    text = lru_cache(maxsize=8)(window.text)

    def draw() -> None:
        text(question, middle=0.72, height=0.5)()
        text(f"[ {_HALF.sub('', typed)}_ ]", middle=0.4, height=0.12)()
        text(complaint, middle=0.23, height=0.22)()
        picture()

    for event in filter(None, window.watch(label, draw)):
        if event.presses("escape"):
            raise Interrupted("Escape")
        if event.kind == "text":
            typed = _with_text(typed, event.name)[:LONGEST_ANSWER]
        elif event.presses("backspace"):
            typed = typed[:-1]
        elif event.presses("enter") and (typed or window.turns_page(event)):
            try:
                return read(_HALF.sub("", typed).strip())
            except InputError as error:
                typed, complaint = "", str(error)
    raise AssertionError("watch never ends")


def _with_text(typed: str, text: str) -> str:
    if not text.isprintable() and not _HALF.fullmatch(text):
        return typed
    return (typed + text).encode("utf-16", "surrogatepass").decode("utf-16", "surrogatepass")
