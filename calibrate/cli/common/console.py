"""Results go to stdout; progress, warnings and errors to stderr. Neither reads text as markup."""

import logging
import sys
from typing import TYPE_CHECKING

from calibrate.display import printable
from calibrate.errors import CalibrateError

if TYPE_CHECKING:
    from rich.console import Console

_PIPED_WIDTH = 110

INTERRUPTED = 130


def console(*, stderr: bool = False) -> "Console":
    from rich.console import Console

    width = None if (sys.stderr if stderr else sys.stdout).isatty() else _PIPED_WIDTH
    return Console(stderr=stderr, width=width, markup=False, emoji=False, highlight=False)


def say(text: str = "", style: str | None = None) -> None:
    """A result. Lines are not wrapped, so that a command in one can be copied."""
    console().print(printable(text), style=style, soft_wrap=True)


def note(text: str, style: str | None = None) -> None:
    console(stderr=True).print(printable(text), style=style, soft_wrap=True)


def explanation(error: BaseException) -> str:
    """Why a command stopped. An unexpected exception's own text is left out, since it may quote a row."""
    error = cause_of(error)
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


def cause_of(error: BaseException) -> BaseException:
    """Typer and Rich handle a closed pipe, among other things, with ``sys.exit(1)``."""
    return error.__context__ or error if isinstance(error, SystemExit) else error


class StderrHandler(logging.Handler):
    """Shows what the library logs: progress at INFO, and warnings."""

    def emit(self, record: logging.LogRecord) -> None:
        if record.levelno >= logging.WARNING:
            note(f"Warning: {record.getMessage()}", style="yellow")
        else:
            note(record.getMessage(), style="dim")
