"""``calibrate compare``"""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from calibrate.cli.common.console import note, say
from calibrate.cli.common.reading import reads_rows
from calibrate.cli.common.streaming import (
    STATUS_STYLES,
    NoText,
    TolerancesFile,
    announce_calls,
    reading_for,
    stream_rows,
)
from calibrate.cli.reports import Junit, Markdown, Reports

if TYPE_CHECKING:
    from collections.abc import Iterable

    from calibrate.goldens import Row


@reads_rows
def command(
    reading: dict[str, Any],
    ctx: typer.Context,
    path: TolerancesFile,
    old: Annotated[Path, typer.Argument(metavar="OLD", help="The earlier outputs.")],
    new: Annotated[
        list[Path],
        typer.Argument(
            metavar="NEW...", help="Later outputs for the same inputs. Several are compared side by side."
        ),
    ],
    alpha: Annotated[float, typer.Option(metavar="P", help="The chance of a false alarm.")] = 0.05,
    margin: Annotated[
        float, typer.Option(metavar="D", help="The smallest drop in the mean chance of passing that matters.")
    ] = 0.03,
    ignore: Annotated[
        list[str] | None,
        typer.Option(
            metavar="TEXT", help="A text that is no part of any answer, such as a footer. Repeatable."
        ),
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print the result as JSON.")] = False,
    markdown: Markdown = None,
    html: Annotated[Path | None, typer.Option(metavar="FILE", help="Write a page with a plot.")] = None,
    junit: Junit = None,
    no_text: NoText = False,
) -> None:
    """Say whether a run is worse than an earlier one.

    Exit status: 0 passed, 1 worse, 2 bad input, 3 undecided or a scorer has changed.
    """
    from calibrate.project import tolerances_path
    from calibrate.regression import reports
    from calibrate.regression.gate import compare
    from calibrate.regression.origin import Origin
    from calibrate.tolerances import load_tolerances
    from calibrate.tolerances.gate_settings import GateSettings
    from calibrate.tolerances.tolerances import rule_metrics

    files: Reports = ctx.obj
    files.prepare(old, *new)
    tolerances = load_tolerances(tolerances_path(path))
    settings = GateSettings(alpha, margin, ignore or (), text=not no_text)
    tolerances.require_fresh()
    candidates = list({file.resolve(): file for file in new}.values())
    readings = {file: reading_for(tolerances, file, reading) for file in (old, *new)}
    announce_calls(readings, rule_metrics(tolerances), tolerances.checks, text=not no_text)

    def rows_of(file: Path) -> "Iterable[Row]":
        return stream_rows(file, readings[file], text=not no_text, checks=tolerances.masking_checks)

    if len(candidates) > 1:
        from calibrate.cli.suites.candidates import report_candidates
        from calibrate.suites.candidates.files import compare_files

        table = compare_files(tolerances, old, candidates, settings, rows_of)
        raise typer.Exit(report_candidates([table], files, as_json=as_json))
    origin = Origin.of_files(tolerances, settings, old, new[0], reading)
    comparison = compare(tolerances, rows_of(old), rows_of(new[0]), settings, origin)
    if junit:
        from calibrate.suites.candidates.files import result_of
        from calibrate.suites.reports import junit as junit_of

        files.write("junit", junit_of([result_of(new[0].name, old, comparison)]))
    if markdown:
        files.write("markdown", reports.markdown(comparison))
    if html:
        from calibrate.report.comparison_page import render_comparison

        files.write("html", render_comparison(comparison, old, new[0]))
    if as_json:
        print(json.dumps(comparison.summary(), indent=2))
    else:
        say("\n".join(reports.terminal(comparison)) + "\n")
    (note if as_json else say)(comparison.headline, STATUS_STYLES[comparison.status])
    raise typer.Exit(comparison.status)
