"""The command line. Each command imports what it needs only when it runs."""

import atexit
import gc
import io
import os
import sys

import typer

from amodal.analysis import commands as analysis
from amodal.analysis import simulate
from amodal.analysis.completion import commands as completion
from amodal.analysis.fragments import commands as fragments
from amodal.analysis.planning import commands as planning
from amodal.common.console import say
from amodal.common.errors import InputError
from amodal.experiment import commands as experiment
from amodal.stimuli import commands as shapes

app = typer.Typer(
    help="Run shape-completion experiments and compare people with shape models.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for command in (
    experiment.run,
    experiment.status,
    experiment.calibrate,
    experiment.init,
    experiment.check,
    planning.power,
    completion.design,
    analysis.import_data,
    completion.predict,
    analysis.analyze,
    analysis.export,
    completion.demo,
):
    app.command()(command)
app.command("simulate")(simulate.command)
app.add_typer(shapes.app, name="shapes")
app.add_typer(fragments.app, name="fragments")


def run(arguments: list[str] | None) -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            # Windows gives a pipe or a file a code page, which has no λ and few people's names.
            chosen = stream.isatty() or os.environ.get("PYTHONIOENCODING")
            stream.reconfigure(encoding=None if chosen else "utf-8", errors="replace")
    before = gc.get_threshold()
    gc.set_threshold(100_000)  # imports, tables and figures make many objects, and little garbage
    atexit.register(gc.freeze)  # or Python would search them all for garbage as it ends
    try:
        app(arguments, prog_name="amodal")
    except InputError as error:
        say(str(error), stderr=True)
        sys.exit(1)
    except ImportError as error:
        if "DLL load failed" not in str(error):
            raise
        say(
            f"{error} Windows lacks a library. Install Microsoft's Visual C++ Redistributable "
            "for x64, and try again.",
            stderr=True,
        )
        sys.exit(1)
    except OSError as error:
        say(
            f"{error.filename or 'A file'}: {error.strerror or error}. Check the path, that no "
            "other program has the file open, that you may write there and that the disk has room.",
            stderr=True,
        )
        sys.exit(1)
    finally:
        gc.set_threshold(*before)
