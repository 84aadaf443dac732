"""What the commands that call the user's function share: their flags, and a progress bar."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout, suppress
from typing import TYPE_CHECKING, Annotated

import typer

from calibrate.cli.common.console import console, note
from calibrate.display import count

if TYPE_CHECKING:
    from calibrate.calling.caller import Progress


def _above_zero(seconds: float | None) -> float | None:
    if seconds is not None and not seconds > 0:
        raise typer.BadParameter("give a number of seconds above 0, such as 300.")
    return seconds


Timeout = Annotated[
    float | None,
    typer.Option(metavar="SECONDS", callback=_above_zero, help="How long to wait for a call. Default: 120."),
]


@contextmanager
def printing_to_stderr() -> Iterator[None]:
    """What the user's code prints meanwhile spoils no result, even from C or a child process."""
    stdout = sys.stdout
    stdout.flush()
    kept = os.dup(1)
    os.dup2(2, 1)
    try:
        with redirect_stdout(sys.stderr):
            yield
    finally:
        stdout.flush()
        os.dup2(kept, 1)
        os.close(kept)


@contextmanager
def progress_bar(title: str) -> Iterator["Progress"]:
    """A bar on a terminal. Meanwhile what the function prints goes to stderr, and spoils no result."""
    from rich import progress

    from calibrate.calling.caller import Progress
    from calibrate.calling.calls import Call

    screen = console(stderr=True)
    bar = progress.Progress(
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.MofNCompleteColumn(),
        progress.TimeElapsedColumn(),
        console=screen,
        transient=True,
        disable=not screen.is_terminal,
    )
    task = bar.add_task(title, total=0, visible=False)

    class Bar(Progress):
        saves_calls = True
        total = done = failed = 0

        def expect(self, calls: int) -> None:
            self.total += calls
            bar.update(task, total=self.total, visible=calls > 0)

        def advance(self, call: Call) -> None:
            self.done += 1
            self.failed += not call.reply
            text = f"{title} ({self.failed:,} failed)" if self.failed else title
            bar.update(task, completed=self.done, description=text, visible=self.done < self.total)

        def interrupted(self, under_way: int) -> None:
            waiting = f" Waiting for {count(under_way, 'call')} under way; Ctrl-C again stops at once."
            with suppress(RuntimeError):  # The signal may have come in the middle of a write.
                note(f"Stopping. Finished calls are kept.{waiting if under_way else ''}", "yellow")

    with printing_to_stderr(), bar:
        yield Bar()
