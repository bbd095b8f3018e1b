"""Run a command in amodal's own environment, setting that up first if need be.

    python launch.py amodal demo
    python launch.py pytest
    python launch.py --with vision    # adds an extra

Any Python from 3.6 on will do, with pip. It fetches the installer uv into .uv/, and uv puts
Python 3.11 and the packages into .venv/, at the versions in constraints.txt. Nothing is installed
into the Python that runs this, and once all is in place no network is needed.
"""

import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent
TOOLS, VENV = ROOT / ".uv", ROOT / ".venv"
UV = "uv==0.14.0"
RECIPE = ("pyproject.toml", "constraints.txt")  # a change to either calls for a new install


def fetch_uv() -> str:
    folders = os.pathsep.join(str(TOOLS / name) for name in ("bin", "Scripts"))
    if not (TOOLS / (UV.replace("==", "-") + ".dist-info")).exists():
        pip = [sys.executable, "-m", "pip"]
        install = ["install", "--quiet", "--upgrade", "--target", str(TOOLS)]
        if sys.version_info < (3, 7):  # noqa: UP036 - its pip cannot read today's wheels
            subprocess.run([*pip, *install, "pip==21.3.1"], check=True)
            pip = [sys.executable, str(TOOLS / "pip")]
        # uv is a program, not a Python module, so the version of this Python does not matter.
        wheel = ["--ignore-requires-python", "--only-binary", ":all:", UV]
        subprocess.run([*pip, *install, *wheel], check=True)
    return str(shutil.which("uv", path=folders))


def own_environment() -> "dict[str, str]":
    """Without the variable by which PsychoPy's Python would make ours load its library."""
    return {name: value for name, value in os.environ.items() if name != "PYTHONHOME"}


def set_up(extra: str = "") -> None:
    """Install this folder as it is, so that edits and new files take effect at once."""
    stamp = VENV / "amodal-recipe"
    recipe = b"".join([os.fsencode(ROOT), *((ROOT / name).read_bytes() for name in RECIPE)])
    if not extra and stamp.exists() and stamp.read_bytes() == recipe:
        return
    uv = fetch_uv()
    pins = ["--constraints", "constraints.txt", "--build-constraints", "constraints.txt"]
    packages = ["--editable", f".[{extra}]" if extra else ".", "--group", "dev", *pins]
    for command in (
        ["venv", "--allow-existing", "--python", "3.11", VENV.name],
        # Compiled now, or the first participant would wait for it.
        ["pip", "install", "--python", VENV.name, "--compile-bytecode", *packages],
    ):
        subprocess.run([uv, *command], cwd=str(ROOT), env=own_environment(), check=True)
    stamp.write_bytes(recipe)


def main() -> int:
    adding = sys.argv[1:2] == ["--with"]
    if len(sys.argv) < 2 or (adding and sys.argv[2:] not in (["cluster"], ["vision"])):
        print(__doc__)
        return 2
    try:
        set_up(sys.argv[2] if adding else "")
    except subprocess.CalledProcessError:
        print("amodal could not be installed (see above). Check the network, and try again.")
        return 1
    if adding:
        return 0
    path = str(VENV / ("Scripts" if os.name == "nt" else "bin")) + os.pathsep + os.environ["PATH"]
    program = shutil.which(sys.argv[1], path=path)
    if not program:
        print(f"There is no command {sys.argv[1]}. Write it like: python launch.py amodal demo")
        return 2
    # Ctrl-C is for the command, which saves its work before it ends.
    signal.signal(signal.SIGINT, lambda *_: None)
    environment = dict(own_environment(), PATH=path, VIRTUAL_ENV=str(VENV))
    return subprocess.run([program, *sys.argv[2:]], env=environment).returncode


if __name__ == "__main__":
    sys.exit(main())
