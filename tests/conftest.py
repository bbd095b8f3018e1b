import os
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest
from hypothesis import settings

# The workers already fill the cores. This reaches the commands that tests start, too.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
# Tests read their scripts' output as UTF-8. On Windows a pipe would get a code page.
os.environ["PYTHONIOENCODING"] = "utf-8"

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


def pytest_configure(config):
    """Tests never read or fill the user's cache. Parallel workers inherit one, and share it."""
    scratch = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
    config.add_cleanup(scratch.cleanup)
    os.environ["AMODAL_SPARE"] = str(Path(scratch.name, "spare"))
    if not hasattr(config, "workerinput"):
        os.environ["AMODAL_CACHE"] = str(Path(scratch.name, "cache"))


@pytest.fixture(scope="session")
def repo():
    return Path(__file__).parent.parent


@pytest.fixture(scope="session")
def amodal():
    """Run the command line as a user would. No command may ever show a traceback."""

    def run(*args, ok=True, **options):
        command = [sys.executable, "-m", "amodal", *map(str, args)]
        done = subprocess.run(command, capture_output=True, encoding="utf-8", **options)
        assert "Traceback" not in done.stderr, done.stderr
        assert (done.returncode == 0) == ok, done.stdout + done.stderr
        return done

    return run
