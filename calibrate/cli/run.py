"""``calibrate run``"""

import json
from contextlib import ExitStack, chdir
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from calibrate.cli.common.calls import Timeout
from calibrate.cli.common.console import note, say
from calibrate.cli.common.streaming import STATUS_STYLES, NoText
from calibrate.cli.reports import Junit, Markdown, Reports
from calibrate.errors import InputError

if TYPE_CHECKING:
    from calibrate.project import Entry, Project
    from calibrate.suites.running import Result


def command(
    ctx: typer.Context,
    suites: Annotated[
        list[str] | None, typer.Argument(metavar="[SUITE]...", help="Default: every suite with a function.")
    ] = None,
    update: Annotated[bool, typer.Option("--update", help="Record the outputs as the baseline.")] = False,
    jobs: Annotated[
        int | None, typer.Option(min=1, max=256, metavar="N", help="Calls to make at once.")
    ] = None,
    samples: Annotated[int | None, typer.Option(min=1, metavar="N", help="Outputs for each input.")] = None,
    timeout: Timeout = None,
    function: Annotated[
        list[str] | None,
        typer.Option(
            metavar="MODULE:FUNCTION", help="Call this in place of the suite's. Repeat it to compare several."
        ),
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print the result as JSON.")] = False,
    markdown: Markdown = None,
    html: Annotated[Path | None, typer.Option(metavar="FILE", help="Write a page with plots.")] = None,
    junit: Junit = None,
    no_text: NoText = False,
) -> None:
    """Call your function on a suite's inputs, and compare its outputs with the baseline.

    Outside CI, the first run records the baseline. A run that was stopped carries on where it was.
    Several functions are compared side by side, and record nothing.

    Exit status: 0 passed or recorded, 1 failed, 2 bad input, 3 undecided.
    """
    from calibrate.cli.suites.candidates import report_candidates
    from calibrate.cli.suites.runner import Runner
    from calibrate.project import FILE, Project

    if (project := Project.find(Path.cwd())) is None:
        raise InputError(
            f"no {FILE} with [suites] is in or above this folder.\n"
            "Start a project: calibrate init --function app:answer --inputs questions.txt"
        )
    flags = {"jobs": jobs, "samples": samples, "timeout": timeout}
    functions = list(dict.fromkeys(function or []))
    if update and len(functions) > 1:
        raise InputError(
            "--update records one function as the baseline, and several are named. Give one --function."
        )
    entries = _entries(project, suites or [], functions, flags, text=not no_text)
    files: Reports = ctx.obj
    files.prepare(*(path for entry in entries for path in (entry.inputs, entry.goldens, entry.baseline)))
    if project.root != Path.cwd():  # An error may be reported while the project's folder is the current one.
        files.pending = {kind: path.absolute() for kind, path in files.pending.items()}
    with ExitStack() as journals:
        runner = Runner(project, journals, list(files.pending.values()), names_function=bool(functions))
        if len(functions) > 1:
            with chdir(project.root):
                tables = runner.candidates(entries)
            status = report_candidates(tables, files, as_json=as_json)
        else:
            with chdir(project.root):
                results = []
                for entry, result in runner.suites(entries, update):
                    _show(
                        result, runner.how_to_update(entry), is_one_of_several=len(entries) > 1, quiet=as_json
                    )
                    results.append(result)
            status = _report(results, files, as_json=as_json)
        # Only now is the run complete. Until here, a rerun may take up any suite's calls.
        runner.end()
    raise typer.Exit(status)


def _report(results: list["Result"], files: Reports, *, as_json: bool) -> int:
    """Write the reports, and give the exit status."""
    from calibrate.suites import reports

    files.write("markdown", reports.markdown(results))
    files.write("junit", reports.junit(results))
    if "html" in files.pending:
        from calibrate.report.run_page import render_run

        files.write("html", render_run(results))
    if as_json:
        print(json.dumps(reports.summary(results), indent=2), flush=True)
    if len(results) > 1:
        (note if as_json else say)(reports.overall(results), _style(reports.status_of(results)))
    return reports.status_of(results)


def _entries(
    project: "Project", names: list[str], functions: list[str], flags: dict[str, Any], *, text: bool
) -> list["Entry"]:
    """What to run: each suite with the flags in place of its keys, and once for each candidate function."""
    chosen = [project.named(name) for name in dict.fromkeys(names)] or list(project.suites.values())
    if not names and not functions and any(entry.function for entry in chosen):
        for entry in (entry for entry in chosen if not entry.function):
            note(f"{entry.name} has no function, and is left out.", "dim")
        chosen = [entry for entry in chosen if entry.function]
    given = {key: value for key, value in flags.items() if value is not None}
    chosen = [replace(entry, gate=entry.gate | {"text": text}, **given) for entry in chosen]
    return [replace(entry, function=name) for entry in chosen for name in functions] or chosen


def _show(result: "Result", how_to_update: str, *, is_one_of_several: bool, quiet: bool) -> None:
    from calibrate.regression.gate import how_to_accept
    from calibrate.regression.reports import terminal
    from calibrate.suites.reports import call_lines

    outcome, show = result.outcome, note if quiet else say
    if outcome.comparison and not quiet:
        say("\n".join(terminal(outcome.comparison)))
        if outcome.status and not result.resumes:
            say(how_to_accept(outcome.comparison, how_to_update))
        say()
    for line in call_lines(result):
        show(line)
    name = f"{result.name}: " if is_one_of_several else ""
    show(f"{name}{outcome.headline}", "bold" if outcome.recorded else _style(outcome.status))
    if is_one_of_several:
        show("")


def _style(status: int) -> str:
    return STATUS_STYLES.get(status, "bold red")
