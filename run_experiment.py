"""Start or resume a session. It takes the options of `amodal run`; try --help.

Any Python from 3.6 on may open this, by a double click or from PsychoPy. One without amodal hands
over to amodal's own, which it finds through launch.py or amodal-python.txt beside this file.
"""

import argparse
import os
import signal
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

HERE = Path(__file__).absolute().parent
RUN = ["run", "--config", str(HERE / "config.yaml")]  # unless a later --config names another
NOT_FOUND = """This Python has no amodal, and no other is known to this study on this computer.
Activate amodal's environment, and run `amodal calibrate` once in {}.
After that, this file can be opened in any way. amodal's README says how to install it."""


def has_amodal() -> bool:
    try:
        return find_spec("amodal.experiment") is not None
    except Exception:  # an old Python cannot even read amodal's first file
        return False


def hand_over() -> int:
    # What leads PsychoPy's Python to its own libraries would lead amodal's to them too.
    foreign = ["PYTHONPATH", "PYTHONEXECUTABLE", "QT_PLUGIN_PATH", "QT_QPA_PLATFORM_PLUGIN_PATH"]
    if (HERE / "launch.py").is_file():
        python = [sys.executable, str(HERE / "launch.py"), "python"]
    else:
        note = HERE / "amodal-python.txt"
        known = note.read_text("utf-8-sig", "replace").splitlines() if note.is_file() else []
        python = [path for path in known if os.access(path, os.X_OK)][:1]
        foreign.append("PYTHONHOME")
    if not python:
        print(NOT_FOUND.format(HERE), file=sys.stderr)
        return 1
    psychopy = argparse.ArgumentParser(add_help=False, allow_abbrev=False)
    psychopy.add_argument("--prefs-json")  # its app may add this
    command = [*python, "-m", "amodal", *RUN, *psychopy.parse_known_args()[1]]
    signal.signal(signal.SIGINT, lambda *_: None)  # Ctrl-C is for the session
    return subprocess.call(command, env={k: v for k, v in os.environ.items() if k not in foreign})


if __name__ == "__main__":
    if has_amodal():
        from amodal import main

        main([*RUN, *sys.argv[1:]])
    code = hand_over()
    # After a double click, Windows would close the console before anyone could read it.
    if os.name == "nt" and not sys.argv[1:] and sys.stdout and sys.stdout.isatty():
        input("Press Enter to close.")
    sys.exit(code)
