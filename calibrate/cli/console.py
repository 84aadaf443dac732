"""Results go to stdout; progress, warnings and errors to stderr. Neither reads text as markup."""

import logging
import sys
from typing import TYPE_CHECKING

from calibrate.display import printable

if TYPE_CHECKING:
    from rich.console import Console

_PIPED_WIDTH = 110


def console(*, stderr: bool = False) -> "Console":
    from rich.console import Console

    width = None if (sys.stderr if stderr else sys.stdout).isatty() else _PIPED_WIDTH
    return Console(stderr=stderr, width=width, markup=False, emoji=False, highlight=False)


def say(text: str = "", style: str | None = None) -> None:
    """A result. Lines are not wrapped, so that a command in one can be copied."""
    console().print(printable(text), style=style, soft_wrap=True)


def note(text: str, style: str | None = None) -> None:
    console(stderr=True).print(printable(text), style=style, soft_wrap=True)


class StderrHandler(logging.Handler):
    """Shows what the library logs: progress at INFO, and warnings."""

    def emit(self, record: logging.LogRecord) -> None:
        if record.levelno >= logging.WARNING:
            note(f"Warning: {record.getMessage()}", style="yellow")
        else:
            note(record.getMessage(), style="dim")
