"""What ``check``, ``compare`` and ``score`` share: rows in as a stream, and whole lines out."""

import signal
import sys
import threading
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, TypeVar

import typer

from calibrate.cli.common.console import INTERRUPTED, note
from calibrate.display import Progress, count
from calibrate.errors import InputError

if TYPE_CHECKING:
    from calibrate.goldens import Row
    from calibrate.scorers import Metric
    from calibrate.tolerances import Check, Tolerances

T = TypeVar("T")

STATUS_STYLES = {0: "bold green", 1: "bold red", 3: "bold yellow"}

TolerancesFile = Annotated[
    Path, typer.Argument(metavar="TOLERANCES", help="A tolerances.toml, or a file of fixed checks.")
]
NoText = Annotated[
    bool, typer.Option("--no-text", help="Keep the rows' text out of everything printed and written.")
]
Jobs = Annotated[
    int, typer.Option("--jobs", metavar="N", help="Score in N processes; -1 for one on each core.")
]
Dask = Annotated[
    str | None, typer.Option("--dask", metavar="ADDRESS", help="Score on the Dask cluster at this address.")
]


def reading_for(tolerances: "Tolerances", rows: Path, given: dict[str, Any]) -> dict[str, Any]:
    """The golden set is read as the fit read it, unless flags say otherwise."""
    stored = tolerances.fitted.reading
    if any(given.values()) or rows.resolve() != tolerances.goldens:
        return given
    return {key: stored.get(key, value) for key, value in given.items()}


def stream_rows(
    path: Path, reading: dict[str, Any], *, text: bool = True, checks: Sequence["Check"] = ()
) -> Iterator["Row"]:
    """Every row of a file, which must have at least one.

    No error shows what the leak checks among ``checks`` catch. Without ``text``, no message quotes the file.
    """
    rows = _rows(path, reading, checks, text=text, notes=text)
    first = next(rows, None)
    if first is None:
        raise InputError(f"{path} has no rows. Check the path, and the step that should have written it.")
    return chain([first], rows)


def _rows(
    path: Path, reading: dict[str, Any], checks: Sequence["Check"], *, text: bool, notes: bool
) -> Iterator["Row"]:
    from calibrate.importers.read import iter_rows, open_reader

    try:
        yield from (iter_rows if notes else open_reader)(path, every_row=True, **reading)
    except InputError as error:
        if not path.exists():
            raise
        if not text:
            raise InputError(
                f"{error.where or path} could not be read.\n"
                "The cause may quote the file, so run this without --no-text to see it."
            ) from None
        from calibrate.tolerances.masking import MASK, masked

        cause = masked(error.cause, checks)
        if cause != error.cause:
            cause += f"\n{MASK} hides text that a leak check caught. Look it up in the file."
        raise InputError(cause, file=error.file, place=error.place) from None


def announce_calls(
    files: Mapping[Path, dict[str, Any]],
    metrics: Sequence["Metric"],
    checks: Sequence["Check"] = (),
    *,
    text: bool = True,
) -> None:
    """Count the calls to judges for all the ``files``, each with its way of reading.

    A judge counts only its batch, and is silent in a worker.
    """
    always = sum(metric.scorer_name == "judge" for metric in metrics)
    scoped = [check for check in checks if check.metric.scorer_name == "judge"]
    if not always and not scoped:
        return
    if pipe := next((path for path in files if path.exists() and not path.is_file()), None):
        note(f"Judge: {pipe} can be read only once, so calls are not counted ahead. Expect one a row.", "dim")
        return
    rows = calls = 0
    for path, reading in files.items():
        for row in _rows(path, reading, checks, text=text, notes=False):
            rows += 1
            calls += always + sum(check.applies_to(row) for check in scoped)
    note(
        f"Judge: up to {count(calls, 'call')} in all, for {count(rows, 'row')}. Cached replies need none.",
        "dim",
    )


def print_batches(batches: Iterable[list[T]], lines: Callable[[list[T]], Iterable[str]]) -> None:
    """Print the lines of each batch of results, as it arrives."""
    progress, done = Progress("Rows scored"), 0
    try:
        for results in batches:
            with _interrupt_deferred():
                _write("".join(f"{line}\n" for line in lines(results)))
                done += len(results)
            progress.advance(len(results))
    except KeyboardInterrupt:
        note(f"Interrupted after {count(done, 'row')}.")
        raise typer.Exit(INTERRUPTED) from None


def _write(text: str) -> None:
    data = memoryview(text.encode(sys.stdout.encoding or "utf-8", "backslashreplace"))
    sys.stdout.flush()
    while data:  # with PYTHONUNBUFFERED, a signal can cut a write short
        data = data[sys.stdout.buffer.write(data) :]
    sys.stdout.buffer.flush()


@contextmanager
def _interrupt_deferred() -> Iterator[None]:
    """Let the block finish before a first Ctrl-C takes effect. A second one stops it."""
    main = threading.current_thread() is threading.main_thread()
    if not main or signal.getsignal(signal.SIGINT) is not signal.default_int_handler:
        yield
        return
    pressed = []

    def remember(*_: object) -> None:
        pressed.append(True)
        signal.signal(signal.SIGINT, signal.default_int_handler)

    signal.signal(signal.SIGINT, remember)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, signal.default_int_handler)
    if pressed:
        raise KeyboardInterrupt
