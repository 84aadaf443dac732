"""``calibrate collect``"""

from pathlib import Path
from typing import Annotated

import typer

from calibrate.cli.console import console, note, say
from calibrate.cli.reading import Encoding, Map, Out, mapping_of, next_step, say_dropped
from calibrate.display import count, excerpt
from calibrate.errors import InputError


def command(
    function: Annotated[
        str, typer.Argument(metavar="MODULE:FUNCTION", help="Takes an input and returns text. Sync or async.")
    ],
    inputs: Annotated[
        Path,
        typer.Argument(metavar="INPUTS", help="A .txt file with one a line, or any file that import reads."),
    ],
    out: Out,
    samples: Annotated[int, typer.Option(min=1, metavar="N", help="Outputs to get for each input.")] = 1,
    jobs: Annotated[int, typer.Option(min=1, max=256, metavar="N", help="Calls to make at once.")] = 1,
    keep: Annotated[
        list[str] | None,
        typer.Option(
            metavar="COLUMN",
            help="Save this column, though it looks like a credential or INPUTS has old outputs. Repeatable.",
        ),
    ] = None,
    map: Map = None,
    encoding: Encoding = None,
) -> None:
    """Run your own function over inputs, and save its outputs as unlabelled rows.

    Each output is saved as it arrives. Run the same command again to carry on where it stopped.
    """
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeRemainingColumn

    from calibrate.goldens.store import GoldenFile
    from calibrate.importers.collect import GIVE_UP_AFTER, collect, earlier_path, named_by
    from calibrate.importers.inputs import read_inputs
    from calibrate.user_code import load

    file = GoldenFile(out, create=True, like=[inputs])
    loaded = load(function)
    rows, notes = read_inputs(inputs, mapping_of(map), encoding, named=named_by(loaded), keep=keep or ())
    for line in notes:
        note(line, "dim")
    screen = console(stderr=True)
    columns = ("Collecting", BarColumn(), MofNCompleteColumn(), TimeRemainingColumn())
    waiting = f"Another run is collecting from {function} into {out}. Waiting for it to end."
    with (
        file.turn(f"collect {function}", lambda: note(waiting)),
        Progress(*columns, console=screen, transient=True, disable=not screen.is_terminal) as progress,
    ):
        task = progress.add_task("", total=len(rows) * samples)
        result = collect(
            loaded,
            function,
            rows,
            file,
            samples=samples,
            jobs=jobs,
            keep=keep or (),
            on_progress=lambda now: progress.update(task, completed=now.had + now.added + len(now.failures)),
        )
    earlier = f", and {result.had:,} from before" if result.had else ""
    say(f"Collected {count(result.added, 'output')} for {count(len(rows), 'input')}{earlier}.")
    if result.moved:
        say(f"{function} has changed. Moved {count(result.moved, 'older output')} to {earlier_path(out)}.")
    if not result.added and not result.failures:
        say(f"No call was made: the code of {function} is unchanged. For new outputs, give another --out.")
    say_dropped(result.dropped, can_keep=True)
    if result.failures:
        shown = "".join(f'\n  "{excerpt(text, 50)}": {error}' for text, error in result.failures[:5])
        stopped = f" The first {GIVE_UP_AFTER} all failed, so the run stopped." if result.gave_up else ""
        raise InputError(
            f"{count(len(result.failures), 'call')} of {function} failed.{stopped}{shown}\n"
            "Run the same command again to retry only what is missing."
        )
    next_step(out, file.rows())
