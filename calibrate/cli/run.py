"""``calibrate run``"""

import json
import sys
from contextlib import ExitStack, chdir, redirect_stdout
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from calibrate.cli.calls import Timeout, progress_bar
from calibrate.cli.console import note, say
from calibrate.cli.reports import Junit, Markdown, Reports
from calibrate.cli.streaming import STATUS_STYLES, NoText
from calibrate.display import count
from calibrate.errors import CalibrateError, InputError

if TYPE_CHECKING:
    from calibrate.project import Entry, Project
    from calibrate.suites.dependencies import Dependencies
    from calibrate.suites.journal import Journal
    from calibrate.suites.preparing import ReadySuite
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
        list[str] | None, typer.Option(metavar="MODULE:FUNCTION", help="Call this in place of the suite's.")
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print the result as JSON.")] = False,
    markdown: Markdown = None,
    html: Annotated[Path | None, typer.Option(metavar="FILE", help="Write a page with plots.")] = None,
    junit: Junit = None,
    no_text: NoText = False,
) -> None:
    """Call your function on a suite's inputs, and compare its outputs with the baseline.

    Outside CI, the first run records the baseline. A run that was stopped carries on where it was.

    Exit status: 0 passed or recorded, 1 failed, 2 bad input, 3 undecided.
    """
    from calibrate.project import FILE, Project
    from calibrate.suites import reports

    if (project := Project.find(Path.cwd())) is None:
        raise InputError(
            f"no {FILE} with [suites] is in or above this folder.\n"
            "Start a project: calibrate init --function app:answer --inputs questions.txt"
        )
    flags = {"jobs": jobs, "samples": samples, "timeout": timeout}
    entries = _entries(project, suites or [], function or [], flags, text=not no_text)
    files: Reports = ctx.obj
    files.prepare(*(path for entry in entries for path in (entry.inputs, entry.goldens, entry.baseline)))
    if project.root != Path.cwd():  # An error may be reported while the project's folder is the current one.
        files.pending = {kind: path.absolute() for kind, path in files.pending.items()}
    with ExitStack() as journals:
        with chdir(project.root):
            results, endings = _run(entries, update, journals, function or [], quiet=as_json)
        files.write("markdown", reports.markdown(results))
        files.write("junit", reports.junit(results))
        if html:
            from calibrate.report.run_page import render_run

            files.write("html", render_run(results))
        if as_json:
            print(json.dumps(reports.summary(results), indent=2), flush=True)
        if len(results) > 1:
            (note if as_json else say)(reports.overall(results), _style(reports.status_of(results)))
        # Only now is the run complete. Until here, a rerun may take up any suite's calls.
        for journal, may_be_accepted in endings:
            journal.end(may_be_accepted=may_be_accepted)
    raise typer.Exit(reports.status_of(results))


def _entries(
    project: "Project", names: list[str], functions: list[str], flags: dict[str, Any], *, text: bool
) -> list["Entry"]:
    """What to run: each suite with the flags in place of its keys, and once for each candidate function."""
    if len(functions) > 1:
        raise InputError("--function was given more than once. Run one function at a time.")
    chosen = [project.named(name) for name in dict.fromkeys(names)] or list(project.suites.values())
    if not names and not functions and any(entry.function for entry in chosen):
        for entry in (entry for entry in chosen if not entry.function):
            note(f"{entry.name} has no function, and is left out.", "dim")
        chosen = [entry for entry in chosen if entry.function]
    given = {key: value for key, value in flags.items() if value is not None}
    chosen = [replace(entry, gate=entry.gate | {"text": text}, **given) for entry in chosen]
    return [replace(entry, function=name) for entry in chosen for name in functions] or chosen


def _run(
    entries: list["Entry"], update: bool, journals: ExitStack, functions: list[str], *, quiet: bool
) -> tuple[list["Result"], list[tuple["Journal", bool]]]:
    """The results; and each journal of a comparison, with whether ``--update`` may take up its calls."""
    from calibrate.regression import gate
    from calibrate.suites.dependencies import Dependencies
    from calibrate.suites.preparing import command_for, prepare
    from calibrate.suites.running import Result, Run

    dependencies, results, endings = Dependencies(), [], []
    flags = ["--update", *(part for name in functions for part in ("--function", name))]
    commands = {entry.name: command_for("run", entry, *flags) for entry in entries}
    with redirect_stdout(sys.stderr):  # A module may print as it is imported.
        ready = {
            entry.name: prepare(entry, update, commands[entry.name], dependencies.watching)
            for entry in entries
            if update or entry.baseline.exists() or not gate.is_in_ci()
        }
    for entry in entries:
        if suite := ready.get(entry.name):
            journal = _journal(suite, dependencies, journals)
            try:
                with progress_bar(f"Calling {entry.function}") as progress:
                    run = Run(suite, commands[entry.name], journal, progress, dependencies.watching)
                    result = run.result()
            except CalibrateError as error:
                if len(entries) == 1:
                    raise
                result = Result(entry.name, entry.baseline, gate.Outcome(error.exit_code, f"Error: {error}"))
            if journal and result.outcome.comparison:
                endings.append((journal, result.outcome.status != 0))
        else:
            outcome = gate.without_baseline(entry.baseline, commands[entry.name])
            result = Result(entry.name, entry.baseline, outcome)
        _show(result, commands[entry.name], is_one_of_several=len(entries) > 1, quiet=quiet)
        results.append(result)
    return results, endings


def _journal(suite: "ReadySuite", dependencies: "Dependencies", journals: ExitStack) -> "Journal | None":
    """Open the suite's journal, and say what the run is about to do."""
    from calibrate.calling.calls import requests_for
    from calibrate.files import shown
    from calibrate.suites.journal import open_journal

    entry = suite.entry
    waiting = f"Another run of {entry.name} is under way. Waiting for it to end."
    journal = journals.enter_context(open_journal(suite, dependencies, lambda: note(waiting)))
    each = f", {suite.samples} samples of each" if suite.samples > 1 else ""
    note(f"{entry.name}: calling {entry.function} on {count(len(suite.cases), 'input')}{each}.", "dim")
    requests = requests_for(suite.cases, suite.samples)
    if journal and (saved := sum(bool(journal.reply_to(request)) for request in requests)):
        which = "that did not pass" if journal.is_of_a_finished_run else "that was stopped"
        afresh = f"To make them again, delete {shown(journal.path)}"
        note(f"Reusing {count(saved, 'call')} of the run {which}. {afresh}")
    elif journal and journal.changed:
        note(f"The calls of the run that was stopped are not reused, since {journal.changed} has changed.")
    return journal


def _show(result: "Result", how_to_update: str, *, is_one_of_several: bool, quiet: bool) -> None:
    from calibrate.regression.reports import terminal
    from calibrate.suites.reports import call_lines

    outcome, show = result.outcome, note if quiet else say
    if outcome.comparison and not quiet:
        say("\n".join(terminal(outcome.comparison)))
        if outcome.status:
            say(f"To accept the new outputs: {how_to_update}")
        say()
    for line in call_lines(result):
        show(line)
    name = f"{result.name}: " if is_one_of_several else ""
    show(f"{name}{outcome.headline}", "bold" if outcome.recorded else _style(outcome.status))
    if is_one_of_several:
        show("")


def _style(status: int) -> str:
    return STATUS_STYLES.get(status, "bold red")
