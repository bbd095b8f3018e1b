"""Runs amodal as an operator does, and follows what it shows. Each system adds its own keys.

amodal names what it shows in its window's title ("amodal: trial 3"), which is what `wait` reads.
"""

import os
import subprocess
import sys
import time
from contextlib import contextmanager, suppress

import psutil

PATIENCE_S = float(os.environ.get("AMODAL_TEST_PATIENCE_S", 60))  # raise it under emulation
SETTLE_S = 0.6  # confirming keys count only half a second after something appears


class Driver:
    """A subclass has `window()`, which gives the window and its label, and `press(*keys)`."""

    def __init__(self, cache):
        self.env = os.environ | {"AMODAL_CACHE": str(cache)}
        self.python, self.process = sys.executable, None

    def start(self, *args, program=("-m", "amodal"), cwd=None):
        """Start amodal with these arguments. One that still runs is killed first."""
        self.kill()
        command = [*map(str, (self.python, *program, *args))]
        self.process = subprocess.Popen(
            command,
            env=self.env,
            cwd=cwd,
            stdin=subprocess.DEVNULL,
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
            with suppress(psutil.NoSuchProcess):  # run_experiment.py may have handed over
                for child in psutil.Process(self.process.pid).children(recursive=True):
                    child.kill()
            self.process.kill()
            self.process.wait()
            self.process.stdout.close()
            self.process = None

    @contextmanager
    def busy(self):
        """Hold amodal still, so that it finds all the input given meanwhile in one go."""
        process = psutil.Process(self.process.pid)
        process.suspend()
        try:
            yield
        finally:
            process.resume()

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

    def confirm(self, *labels, key="Return"):
        """Wait for a page or a trial, and answer it with the key."""
        self.wait(*labels)
        time.sleep(SETTLE_S)
        self.press(key)
