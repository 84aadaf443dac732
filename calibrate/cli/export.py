"""``calibrate export``, and the hidden command that its JavaScript calls."""

import json
import sys
from pathlib import Path
from typing import Annotated

import typer

from calibrate.cli.common.calls import printing_to_stderr
from calibrate.cli.common.console import say
from calibrate.cli.common.streaming import TolerancesFile
from calibrate.errors import InputError


def command(
    path: TolerancesFile,
    to: Annotated[
        str,
        typer.Option(
            metavar="TARGET",
            help="pytest, vitest, promptfoo, deepeval, inspect, pydantic-evals, json, yaml or python.",
        ),
    ],
    out: Annotated[
        Path, typer.Option(metavar="PATH", help="The file to write, or a folder for it.")
    ] = Path(),
    metric: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME", help="Use this metric's own threshold in place of the rule. Repeatable."
        ),
    ] = None,
    function: Annotated[
        str | None,
        typer.Option(
            metavar="MODULE:FUNCTION",
            help="Your function from an input to an output. For vitest, FILE:EXPORT.",
        ),
    ] = None,
    goldens: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE", help="Take the cases from here, not from the fit's set. A test needs only inputs."
        ),
    ] = None,
    native: Annotated[
        list[str] | None,
        typer.Option(
            metavar="COLUMN=KIND", help="Which of the tool's own metrics a column holds. Repeatable."
        ),
    ] = None,
    baseline: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Where the test keeps the outputs to compare with.")
    ] = None,
    samples: Annotated[
        int | None, typer.Option(metavar="N", min=1, help="The test's calls for each input.")
    ] = None,
    force: Annotated[
        bool, typer.Option("--force", help="Overwrite an edited file, or another rule's export.")
    ] = False,
) -> None:
    """Write tolerances out as tests, as another tool's assertion, or as plain numbers."""
    from calibrate.exporters import export
    from calibrate.project import Project, suite_named, tolerances_path
    from calibrate.tolerances import load_tolerances

    suite = suite_named(path, Path.cwd())
    is_plain_test = to in ("pytest", "vitest") and not (metric or function or goldens or baseline or samples)
    if suite and suite.function and is_plain_test and not suite.tolerances.is_file():
        from calibrate.suites.preparing import tolerances_of

        tolerances = tolerances_of(suite)
    else:
        path, project = tolerances_path(path), Project.find(Path.cwd())
        tolerances, suite = load_tolerances(path), project.owner_of(path) if project else None
    kinds = {}
    for item in native or ():
        column, equals, kind = item.rpartition("=")
        if not equals:
            raise InputError(f'--native "{item}" needs the form COLUMN=KIND, such as overlap=rouge-n.')
        kinds[column] = kind
    result = export(
        tolerances,
        to,
        out,
        metrics=metric or (),
        goldens=goldens,
        function=function,
        native=kinds,
        baseline=baseline,
        samples=samples,
        force=force,
        suite=suite,
    )
    for file in result.files:
        say(f"Wrote {file}", "bold")
    for line in result.advice:
        say(line)


def bridge(
    calls: Annotated[
        bool, typer.Option("--calls", help="Take one line, then call back over both pipes.")
    ] = False,
) -> None:
    """Answer one JSON request on standard input. Exported JavaScript calls this, so it is here to stay."""
    from calibrate.regression.exported.bridge import answer, answer_with_calls
    from calibrate.suites.assertion import assert_passes

    # Not sys.stdin's own buffer: Python aborts if a thread is still reading that as it exits.
    lines = open(sys.stdin.fileno(), "rb", closefd=False) if calls else sys.stdin.buffer  # noqa: SIM115
    try:
        request = json.loads(lines.readline() if calls else lines.read())
    except ValueError as error:
        raise InputError(f"standard input is not JSON ({error}). Only exported tests call this.") from None
    if calls:
        from calibrate.calling.remote import RemoteFunction

        reply = answer_with_calls(request, RemoteFunction(lines, sys.stdout))
    else:
        with printing_to_stderr():
            reply = answer(request, assert_passes)
    print(json.dumps(reply))
