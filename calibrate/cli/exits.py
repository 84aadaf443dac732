"""How a command ends when it has no result. Status 1 says that outputs failed, so no error may give it."""

import os
import sys
import traceback
from collections.abc import Callable
from contextlib import suppress

import typer

from calibrate.cli.console import note
from calibrate.errors import CalibrateError

ERROR, INTERRUPTED, CLOSED_PIPE = 2, 130, 141


def exit_status(command: Callable[[], object]) -> int:
    """Run a Typer app, say what stopped it, and return the status to exit with."""
    try:
        try:
            status = _run(command)
        except BrokenPipeError:
            raise
        except (Exception, SystemExit) as error:
            status = error.exit_code if isinstance(error, CalibrateError) else ERROR
            if not isinstance(error, CalibrateError | OSError | MemoryError | SystemExit):
                traceback.print_exc()
            note(f"Error: {explanation(error)}", style="red")
        sys.stdout.flush()
    except KeyboardInterrupt:
        return INTERRUPTED
    except (OSError, MemoryError, SystemExit) as error:
        _discard_unwritten_output()
        return CLOSED_PIPE if isinstance(_cause(error), BrokenPipeError) else ERROR
    return status


def explanation(error: BaseException) -> str:
    """Why a command stopped. An unexpected exception's own text is left out, since it may quote a row."""
    error = _cause(error)
    if isinstance(error, CalibrateError):
        return str(error)
    if isinstance(error, BrokenPipeError):
        return "the pipe that the command was printing to was closed."
    if isinstance(error, OSError):
        return f"{error}. Check the path, its permissions and the free space."
    if isinstance(error, MemoryError):
        return "out of memory. Check the file for a huge row, or run with fewer --jobs or more memory."
    if isinstance(error, KeyboardInterrupt) or getattr(error, "exit_code", None) == INTERRUPTED:
        return "the command was interrupted."
    if isinstance(error, SystemExit):
        return f"code that the command ran called sys.exit({error.code!r})."
    if hasattr(error, "format_message"):  # a usage error, whose class Typer does not export
        return str(error.format_message())
    return f"the command stopped on an unexpected {type(error).__name__}."


def _run(command: Callable[[], object]) -> int:
    status = 0
    try:
        command()
    except SystemExit as stop:
        cause = _cause(stop)
        if isinstance(cause, typer.Exit):
            status = cause.exit_code
        elif isinstance(cause, typer.Abort) and isinstance(cause.__cause__, EOFError):
            raise cause.__cause__ from None
        elif isinstance(cause, typer.Abort):
            status = INTERRUPTED
        elif hasattr(cause, "format_message"):
            status = ERROR
        else:
            raise cause from None
    sys.stdout.flush()
    return status


def _cause(error: BaseException) -> BaseException:
    """Typer and Rich handle a closed pipe, among other things, with ``sys.exit(1)``."""
    return error.__context__ or error if isinstance(error, SystemExit) else error


def _discard_unwritten_output() -> None:
    """Python flushes both streams as it exits, and would fail on them again."""
    for stream in (sys.stdout, sys.stderr):
        with suppress(OSError):
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
