"""A virtual X screen on which tests run amodal, press real keys and take screenshots."""

import os
import shutil
import subprocess
import sys
import tempfile
from contextlib import ExitStack, closing, contextmanager, suppress

import numpy as np
import pytest
from driver import Driver
from PIL import ImageGrab


def lacking(what):
    """Skip a test, unless this is CI on Linux, where .ci/run has installed all that they need."""
    strict = os.environ.get("CI") and sys.platform == "linux"
    (pytest.fail if strict else pytest.skip)(f"this test needs {what}, on Linux")


@contextmanager
def virtual_screen(*sizes, cache=None):
    """A Desktop with a screen of each (width, height), no window manager and its own cache."""
    if missing := [tool for tool in ("Xvfb", "xdotool", "setxkbmap") if not shutil.which(tool)]:
        lacking(" and ".join(missing))
    command = ["Xvfb", "-displayfd", "1", "-noreset", "-nolisten", "tcp"]
    for number, (width, height) in enumerate(sizes):
        command += ["-screen", str(number), f"{width}x{height}x24"]
    with ExitStack() as stack:
        scratch = stack.enter_context(tempfile.TemporaryDirectory())
        server = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)
        stack.enter_context(server)
        stack.callback(server.terminate)
        name = f":{int(server.stdout.readline())}"
        yield stack.enter_context(closing(Desktop(name, cache or scratch)))


class Desktop(Driver):
    def __init__(self, name, cache):
        from Xlib.display import Display  # PsychoPy brings it, on Linux only

        super().__init__(cache)
        self.name = self.env["DISPLAY"] = name
        self.x = Display(name)

    def close(self):
        self.kill()
        self.x.close()

    def window(self):
        """amodal's window and the label in its title, or (None, "")."""
        from Xlib.error import BadWindow

        windows = [self.x.screen(number).root for number in range(self.x.screen_count())]
        for window in windows:
            with suppress(BadWindow):
                if not window.get_attributes().map_state:
                    continue
                title = window.get_wm_name()
                if isinstance(title, str) and title.startswith("amodal: "):
                    return window, title.removeprefix("amodal: ")
                windows += window.query_tree().children
        return None, ""

    def xdotool(self, *args):
        subprocess.run(["xdotool", *map(str, args)], env=self.env, check=True)

    def press(self, *keys):
        self.xdotool("key", *keys)

    def type(self, text):
        self.xdotool("type", text)

    def set_layout(self, *names):
        """Keys are then best pressed by their codes, which `press` takes as numbers from 10 on."""
        subprocess.run(["setxkbmap", *names], env=self.env, check=True)

    def take_focus(self):
        """Give the keyboard to another window, as a pop-up does."""
        other = self.x.screen().root.create_window(0, 0, 1, 1, 0, 0)
        other.map()
        other.set_input_focus(0, 0)
        self.x.sync()

    def click_close_button(self):
        from Xlib.protocol.event import ClientMessage

        window, atom = self.window()[0], self.x.intern_atom
        data = (32, [atom("WM_DELETE_WINDOW"), 0, 0, 0, 0])
        window.send_event(ClientMessage(window=window, client_type=atom("WM_PROTOCOLS"), data=data))
        self.x.sync()

    def screenshot(self):
        """The first screen's pixels as (row, column, RGB), top row first."""
        return np.asarray(ImageGrab.grab(xdisplay=self.name))
