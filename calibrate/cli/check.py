"""``calibrate check``"""

import sys
from collections.abc import Iterable
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from calibrate.cli.common.console import note, say
from calibrate.cli.common.reading import reads_rows, text_or_stdin
from calibrate.cli.common.streaming import (
    STATUS_STYLES,
    Dask,
    Jobs,
    NoText,
    TolerancesFile,
    announce_calls,
    print_batches,
    reading_for,
    stream_rows,
)
from calibrate.cli.reports import Junit, Markdown, Reports
from calibrate.errors import InputError, nearest

if TYPE_CHECKING:
    from calibrate.runs.run import Run
    from calibrate.tolerances import Tolerances, Verdict

_STYLES = {True: "green", False: "red", None: "yellow"}


def _option(name: str, metavar: str, help: str) -> Any:
    return typer.Option(name, metavar=metavar, help=help)


@reads_rows
def command(
    reading: dict[str, Any],
    ctx: typer.Context,
    path: TolerancesFile,
    rows: Annotated[
        Path | None, typer.Argument(metavar="ROWS", help="A file of outputs, such as JSON Lines or CSV.")
    ] = None,
    output: Annotated[
        list[str] | None,
        _option("--output", "TEXT", "A text to check in place of ROWS; - reads stdin. Repeatable."),
    ] = None,
    reference: Annotated[
        list[str] | None, _option("--reference", "TEXT", "An acceptable answer for --output. Repeatable.")
    ] = None,
    context: Annotated[
        list[str] | None, _option("--context", "TEXT", "A passage of source text for --output. Repeatable.")
    ] = None,
    input: Annotated[str | None, _option("--input", "TEXT", "The prompt behind --output.")] = None,
    tag: Annotated[list[str] | None, _option("--tag", "TAG", "A tag of --output. Repeatable.")] = None,
    min_pass_rate: Annotated[
        float | None,
        _option("--min-pass-rate", "R", "The share of rows that must pass, 0 to 1. By default, all."),
    ] = None,
    min_input_pass_rate: Annotated[
        float | None,
        _option(
            "--min-input-pass-rate",
            "R",
            "The share of each input's samples that must pass. By default, one of any three or more.",
        ),
    ] = None,
    strict_checks: Annotated[
        bool, typer.Option("--strict-checks", help="Let no pass rate forgive a required fixed check.")
    ] = False,
    junit: Junit = None,
    markdown: Markdown = None,
    no_text: NoText = False,
    as_json: Annotated[
        bool, typer.Option("--json", help="Print a JSON line for each row, and the summary on stderr.")
    ] = False,
    jobs: Jobs = 1,
    dask: Dask = None,
) -> None:
    """Check outputs against tolerances.

    Exit status: 0 passed, 1 outputs failed, 2 bad input, 3 undecided: a row has no score, no check
    applied, or a scorer has changed.
    """
    from calibrate.goldens import Row
    from calibrate.project import tolerances_path
    from calibrate.runs import summary
    from calibrate.runs.junit import JunitReport
    from calibrate.runs.run import Outcome, Run
    from calibrate.stats.gate import checked_rate
    from calibrate.tolerances import load_tolerances
    from calibrate.tolerances.asserting.rate_gate import RateGate
    from calibrate.tolerances.tolerances import rule_metrics

    fields = {"reference": reference, "context": context, "input": input, "tags": tag}
    _require_one_source(rows, output, fields)
    for flag, rate in (("--min-pass-rate", min_pass_rate), ("--min-input-pass-rate", min_input_pass_rate)):
        if rate is not None:
            checked_rate(rate, flag)
    if min_input_pass_rate is not None and min_pass_rate is None:
        raise InputError(
            "--min-input-pass-rate goes with --min-pass-rate. Without that, every row must pass."
        )
    reports: Reports = ctx.obj
    reports.prepare(rows)
    tolerances = load_tolerances(tolerances_path(path))
    tolerances.require_fresh()
    run = Run(tolerances, RateGate(min_pass_rate, min_input_pass_rate, strict_checks))
    if rows:
        reading = reading_for(tolerances, rows, reading)
        stream = stream_rows(rows, reading, text=not no_text, checks=tolerances.masking_checks)
        announce_calls({rows: reading}, rule_metrics(tolerances), tolerances.checks, text=not no_text)
        batches: Iterable[list[Outcome]] = run.judge(stream, text=not no_text, jobs=jobs, dask=dask)
    else:
        texts = [text_or_stdin(text) for text in output or ()]
        _warn_of_misspelt(tag or [], tolerances)
        verdicts = tolerances.check_batch([Row.from_dict({**fields, "output": text}) for text in texts])
        batches = [run.take(verdicts, text=not no_text)]
    if junit:
        cases = ctx.with_resource(closing(JunitReport(rows.stem if rows else "output")))
        batches = map(cases.add, batches)
    print_batches(batches, lambda outcomes: [outcome.to_json() for outcome in outcomes if as_json])
    if junit:
        reports.write("junit", cases.document(run))
    if markdown:
        reports.write("markdown", summary.markdown(run))
    for warning in run.warnings(idle=rows is not None):
        note(f"Warning: {warning}", style="yellow")
    if rows:
        show = note if as_json else say
        show("\n".join(summary.terminal(run, rows=not as_json)) + "\n")
        show(summary.headline(run), STATUS_STYLES[run.status])
    elif not as_json:
        _show_grids(run, verdicts, text=not no_text)
    raise typer.Exit(run.status)


def _require_one_source(rows: Path | None, output: list[str] | None, fields: dict[str, Any]) -> None:
    if rows is None and not output:
        raise InputError('there is nothing to check. Give a file of rows, or one text with --output "…".')
    if rows is not None and output:
        raise InputError(f"both a file ({rows}) and --output were given. Give one, and quote the text.")
    if (output or []).count("-") > 1:
        raise InputError("standard input holds one text. Give --output - once.")
    given = [name.removesuffix("s") for name, value in fields.items() if value is not None]
    if rows is not None and given:
        raise InputError(
            f"--{given[0]} goes with --output. The rows of {rows} bring their own; --map names the column."
        )


def _warn_of_misspelt(tags: list[str], tolerances: "Tolerances") -> None:
    scopes = {tag.casefold() for check in tolerances.checks for tag in check.tags}
    for tag in tags:
        if tag.casefold() not in scopes and (hint := nearest(tag, scopes)):
            note(f'Warning: no check is scoped to the tag "{tag}".{hint}', style="yellow")


def _show_grids(run: "Run", verdicts: list["Verdict"], *, text: bool) -> None:
    from calibrate.runs.summary import grid, headline

    marks = "✓✗?" if (sys.stdout.encoding or "").lower().startswith("utf") else "+x?"
    for index, verdict in enumerate(verdicts, 1):
        if len(verdicts) > 1:
            say(f"Output {index}", "bold")
        for passed, line in grid(verdict, text=text, marks=marks) or [(None, verdict.reason)]:
            say(line, _STYLES[passed])
        say()
    words = {True: "PASSED", False: "FAILED", None: "UNDECIDED: the output could not be scored."}
    if len(verdicts) > 1 or run.problem == "unchecked" or run.gate.rate < 1:
        say(headline(run), STATUS_STYLES[run.status])
    else:
        say(words[verdicts[0].passed], f"bold {_STYLES[verdicts[0].passed]}")
