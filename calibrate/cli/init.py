"""``calibrate init``"""

from contextlib import chdir
from pathlib import Path
from typing import Annotated

import typer

from calibrate.cli.common.console import say
from calibrate.display import count, shell_line
from calibrate.errors import InputError


def command(
    folder: Annotated[
        Path, typer.Argument(metavar="FOLDER", help="Default: here.", show_default=False)
    ] = Path(),
    function: Annotated[
        str | None, typer.Option(metavar="MODULE:FUNCTION", help="Your function from an input to an output.")
    ] = None,
    inputs: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE", help="A .txt file with one input a line, or any file that import reads."
        ),
    ] = None,
) -> None:
    """Start a project, from your function and its inputs or with a starter golden set."""
    from calibrate.scaffold import STARTER_SET, write_starter

    move = "" if folder.resolve() == Path.cwd() else f"cd {shell_line([str(folder)])} && "
    if function or inputs:
        _start_from(function, inputs, folder)
        say(f"Next: {move}calibrate run", style="bold")
        return
    written = write_starter(folder)
    say(f"Wrote {', '.join(map(str, written))}")
    if folder / STARTER_SET in written:
        say("The starter set is model-written and model-labelled. Try it, then use your own outputs.")
    say(f"Next: {move}calibrate fit", style="bold")


def _start_from(function: str | None, inputs: Path | None, folder: Path) -> None:
    """The function is imported and the inputs are read before anything is written. No call is made."""
    from calibrate.scaffold import STARTER_JOBS, require_no_project, write_suite
    from calibrate.suites.preparing import function_of, read_cases
    from calibrate.tolerances import Tolerances

    if not function or not inputs:
        raise InputError(
            "--function and --inputs go together: calibrate init --function app:answer --inputs questions.txt"
        )
    require_no_project(folder)
    if not folder.is_dir():
        raise InputError(f"{folder} is not a folder. Name the one that holds your function's module.")
    cases = read_cases(inputs, Tolerances.without_rule())
    with chdir(folder):
        function_of(function, cases)
    say(f"Wrote {', '.join(map(str, write_suite(folder, function, inputs)))}")
    say(f"The suite calls {function} on {count(len(cases), 'input')}, {STARTER_JOBS} at a time.")
