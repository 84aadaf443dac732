"""``calibrate collect``"""

from pathlib import Path
from typing import Annotated

import typer

from calibrate.cli.common.calls import Timeout, progress_bar
from calibrate.cli.common.console import note, say
from calibrate.cli.common.reading import Encoding, Map, Out, mapping_of, next_step, say_dropped
from calibrate.display import count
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
    timeout: Timeout = None,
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
    from calibrate.calling.caller import Caller
    from calibrate.calling.calls import describe_failures, named_by
    from calibrate.calling.collect import collect, earlier_path
    from calibrate.goldens.store import GoldenFile
    from calibrate.importers.inputs import read_inputs
    from calibrate.user_code import load

    file = GoldenFile(out, create=True, like=[inputs])
    loaded = load(function)
    rows, notes = read_inputs(inputs, mapping_of(map), encoding, named=named_by(loaded), keep=keep or ())
    for line in notes:
        note(line, "dim")
    waiting = f"Another run is collecting from {function} into {out}. Waiting for it to end."
    with file.turn(f"collect {function}", lambda: note(waiting)), progress_bar("Collecting") as progress:
        caller = Caller(loaded, function, jobs, timeout, progress)
        result = collect(caller, rows, file, samples=samples, keep=keep or ())
    earlier = f", and {result.had:,} from before" if result.had else ""
    say(f"Collected {count(result.added, 'output')} for {count(len(rows), 'input')}{earlier}.")
    if result.moved:
        say(f"{function} has changed. Moved {count(result.moved, 'older output')} to {earlier_path(out)}.")
    if not result.added and not result.failed:
        say(f"No call was made: the code of {function} is unchanged. For new outputs, give another --out.")
    say_dropped(result.dropped, can_keep=True)
    if result.failed:
        raise InputError(
            f"{describe_failures(function, result.failed, gave_up=result.gave_up)}\n"
            "Run the same command again to retry only what is missing."
        )
    next_step(out, file.rows())
