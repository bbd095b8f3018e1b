"""A virtual X screen on which tests run amodal, press real keys and take screenshots.

amodal names what it shows in its window's title ("amodal: trial 3"), which is what `wait` reads.
"""

import os
import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack, closing, contextmanager, suppress

import numpy as np
import pytest
from PIL import ImageGrab

PATIENCE_S = 60
SETTLE_S = 0.6  # confirming keys count only half a second after something appears


@contextmanager
def virtual_screen(*sizes, cache=None):
    """A Desktop with a screen of each (width, height), no window manager and its own cache."""
    if missing := [tool for tool in ("Xvfb", "xdotool") if not shutil.which(tool)]:
        reason = f"window tests need {' and '.join(missing)}, on Linux"
        (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)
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


class Desktop:
    def __init__(self, name, cache):
        from Xlib.display import Display  # PsychoPy brings it, on Linux only

        self.name = name
        self.env = os.environ | {"DISPLAY": name, "AMODAL_CACHE": str(cache), "PYTHONUTF8": "1"}
        self.x = Display(name)
        self.python, self.process = sys.executable, None

    def start(self, *args, program=("-m", "amodal"), cwd=None):
        """Start amodal with these arguments. One that still runs is killed first."""
        self.kill()
        command = [*map(str, (self.python, *program, *args))]
        self.process = subprocess.Popen(
            command,
            env=self.env,
            cwd=cwd,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
        )

    def finish(self, ok=True):
        """Wait for amodal to end, and give all that it printed."""
        output = self.process.communicate(timeout=PATIENCE_S)[0]
        process, self.process = self.process, None
        assert "Traceback" not in output, output
        assert (process.returncode == 0) == ok, output
        return output

    def kill(self):
        if self.process:
            self.process.kill()
            self.process.wait()
            self.process.stdout.close()
            self.process = None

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

    def wait(self, *labels):
        """Wait until the title's label is one of these, or starts with it as a word. Gives it."""
        deadline = time.monotonic() + PATIENCE_S
        while True:
            label = self.window()[1]
            if any(label == each or label.startswith((f"{each} ", f"{each},")) for each in labels):
                return label
            assert self.process.poll() is None, self.process.communicate()[0]
            assert time.monotonic() < deadline, f"waited for {labels}, but it shows {label!r}"
            time.sleep(0.02)

    def xdotool(self, *args):
        subprocess.run(["xdotool", *map(str, args)], env=self.env, check=True)

    def press(self, *keys):
        self.xdotool("key", *keys)

    def confirm(self, *labels):
        """Wait for a page or a trial, and answer it with Enter."""
        self.wait(*labels)
        time.sleep(SETTLE_S)
        self.press("Return")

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
