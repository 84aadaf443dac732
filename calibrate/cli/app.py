"""The ``calibrate`` command."""

import atexit
import gc
import logging
import os
import sys
import traceback
import warnings
from contextlib import suppress
from importlib import import_module
from typing import Annotated

import typer

from calibrate import __version__
from calibrate.cli.common.console import INTERRUPTED, StderrHandler, cause_of, explanation, note
from calibrate.cli.export import bridge
from calibrate.cli.reports import ReportingCommand
from calibrate.errors import CalibrateError
from calibrate.threads import limit_exit

# Each module has a function `command`. A trailing underscore keeps a name clear of Python's keywords.
COMMANDS = (
    "init", "run", "import_", "add", "collect", "label", "sheet", "status",
    "fit", "score", "metrics", "check", "compare", "review", "export", "prefetch", "cache",
)  # fmt: skip
#: The commands that take --junit, --markdown or --html.
REPORTING = ("check", "compare", "run")

_ERROR, _CLOSED_PIPE = 2, 141
_OBJECTS_BETWEEN_COLLECTIONS = 50_000

# Plain help: importing Typer's rich one would double the time that --help takes.
app = typer.Typer(
    no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None
)

for module in COMMANDS:
    command = import_module(f"calibrate.cli.{module}").command
    summary = (command.__doc__ or "").partition("\n")[0]
    command_class = ReportingCommand if module in REPORTING else None
    app.command(module.rstrip("_"), cls=command_class, short_help=summary)(command)


app.command("bridge", hidden=True)(bridge)


def _print_version(asked: bool) -> None:
    if asked:
        print(f"calibrate {__version__}")
        raise typer.Exit


@app.callback()
def _root(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    """Set test thresholds on LLM output from a few labelled examples.

    Label 20 to 30 outputs pass or fail, run `calibrate fit`, then `calibrate export`.
    """


def main() -> None:
    """Run a command, and turn its errors into a message and an exit status."""
    # Most objects belong to libraries and live to the end. Searching them for garbage takes a tenth of a fit.
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    atexit.register(gc.freeze)
    logger = logging.getLogger("calibrate")
    logger.addHandler(StderrHandler())
    logger.setLevel(logging.INFO)
    logger.propagate = False
    for stream in (sys.stdout, sys.stderr):
        if hasattr(stream, "reconfigure"):
            stream.reconfigure(errors="backslashreplace")
    with warnings.catch_warnings():
        warnings.showwarning = lambda message, *_, **__: logger.warning("%s", message)
        # Each command says in its own words when a rule is unproven.
        warnings.filterwarnings("ignore", ".* is unproven: ")
        sys.exit(limit_exit(_exit_status()))


def _exit_status() -> int:
    """Run the command, and say what stopped it. Status 1 means that outputs failed, so no error gives it."""
    try:
        try:
            status = _run()
        except BrokenPipeError:
            raise
        except (Exception, SystemExit) as error:
            status = error.exit_code if isinstance(error, CalibrateError) else _ERROR
            if not isinstance(error, CalibrateError | OSError | MemoryError | SystemExit):
                traceback.print_exc()
            note(f"Error: {explanation(error)}", style="red")
        sys.stdout.flush()
    except KeyboardInterrupt:
        return INTERRUPTED
    except (OSError, MemoryError, SystemExit) as error:
        _discard_unwritten_output()
        return _CLOSED_PIPE if isinstance(cause_of(error), BrokenPipeError) else _ERROR
    return status


def _run() -> int:
    status = 0
    try:
        app(prog_name="calibrate")
    except SystemExit as stop:
        cause = cause_of(stop)
        if isinstance(cause, typer.Exit):
            status = cause.exit_code
        elif isinstance(cause, typer.Abort) and isinstance(cause.__cause__, EOFError):
            raise cause.__cause__ from None
        elif isinstance(cause, typer.Abort):
            status = INTERRUPTED
        elif hasattr(cause, "format_message"):
            status = _ERROR
        else:
            raise cause from None
    sys.stdout.flush()
    return status


def _discard_unwritten_output() -> None:
    """Python flushes both streams as it exits, and would fail on them again."""
    for stream in (sys.stdout, sys.stderr):
        with suppress(OSError):
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
