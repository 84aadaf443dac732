import json
import sys
from contextlib import chdir
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from calibrate.cli.common.console import console, note, say
from calibrate.cli.common.reading import reads_rows
from calibrate.errors import CalibrateError, InputError

if TYPE_CHECKING:
    from calibrate.api import FitResult
    from calibrate.fitting.changes import Change
    from calibrate.fitting.job import Job
    from calibrate.fitting.kept import Options
    from calibrate.importers.read import GoldenSet
    from calibrate.tolerances import Tolerances


@reads_rows
def command(
    reading: dict[str, Any],
    goldens: Annotated[
        Path | None,
        typer.Argument(
            metavar="[GOLDENS]",
            help="Labelled rows in any file that `import` reads, a suite's name, or a tolerances.toml to "
            "refit. Default: the project's suites that changed.",
        ),
    ] = None,
    metric: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME", help="A metric to tune. Repeatable. Default: a panel that suits the rows."
        ),
    ] = None,
    thorough: Annotated[
        bool, typer.Option("--thorough", help="Add the entailment metrics (needs the models extra).")
    ] = False,
    rule: Annotated[
        str | None,
        typer.Option(
            metavar="blend|best|all|criteria",
            help="How metrics combine. Default: criteria if any, else blend.",
        ),
    ] = None,
    escalate: Annotated[
        str | None,
        typer.Option(
            metavar="METRIC",
            help="A second stage for the rows near the cut, such as judge, entailed or module:function.",
        ),
    ] = None,
    config: Annotated[
        Path | None, typer.Option(metavar="FILE", help="TOML with settings, metrics and checks.")
    ] = None,
    add_check: Annotated[
        list[str] | None,
        typer.Option(
            metavar="CHECK", help="Add a fixed check, such as negation or words,max=300. Repeatable."
        ),
    ] = None,
    tag: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="Fit only the rows with this tag. Repeatable.")
    ] = None,
    objective: Annotated[
        str | None, typer.Option(metavar="overlap|accuracy|f1", help="What to optimise. Default: overlap.")
    ] = None,
    cost_ratio: Annotated[
        float | None, typer.Option(metavar="N", help="How many false fails one false pass is worth.")
    ] = None,
    max_false_pass: Annotated[
        float | None, typer.Option(metavar="RATE", help="Let through at most this share of bad outputs.")
    ] = None,
    max_false_fail: Annotated[
        float | None, typer.Option(metavar="RATE", help="Reject at most this share of good outputs.")
    ] = None,
    confidence: Annotated[
        float | None, typer.Option(metavar="C", help="Make that limit a guarantee, such as at 0.95.")
    ] = None,
    no_probes: Annotated[bool, typer.Option("--no-probes", help="Skip the search for blind spots.")] = False,
    seed: Annotated[
        int | None, typer.Option(metavar="N", help="Seed of the folds and resampling. Default: 0.")
    ] = None,
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Where to write. Default: calibration/<set name>/.")
    ] = None,
    fresh: Annotated[
        bool, typer.Option("--fresh", help="Forget the checks, limits and other options of the last fit.")
    ] = False,
    check: Annotated[
        bool, typer.Option("--check", help="Write nothing, and exit with 3 if a fit is out of date.")
    ] = False,
    verbose: Annotated[bool, typer.Option("--verbose", help="Print every metric, error and change.")] = False,
    as_json: Annotated[bool, typer.Option("--json", help="Print the result as JSON.")] = False,
) -> None:
    """Tune thresholds on labelled rows; write tolerances.toml, plots and a report."""
    from calibrate.fitting.job import Job
    from calibrate.fitting.kept import Options
    from calibrate.project import how_to_label, suite_named

    options = {
        "panel": metric or None,
        "thorough": thorough or None,
        "rule": rule,
        "escalate": escalate,
        "objective": objective,
        "cost_ratio": cost_ratio,
        "max_false_pass": max_false_pass,
        "max_false_fail": max_false_fail,
        "confidence": confidence,
        "tags": tag or None,
        "seed": seed,
    }
    reading = {key: value for key, value in reading.items() if value}
    probes = False if no_probes else None
    if goldens is None:
        if any(value is not None for value in options.values()) or config or add_check or out or reading:
            raise InputError(
                "these flags are for one fit. Name its golden set, or put them in calibrate.toml."
            )
        _fit_project(Options({"probes": probes}), fresh, check, verbose, as_json)
        return
    entry = suite_named(goldens, Path.cwd())
    if entry and entry.awaits_labels:
        raise InputError(f"the suite {entry.name} has no labels to fit yet.\n{how_to_label(entry)}")
    out = out.absolute() if out and entry else out
    with chdir(entry.root if entry else Path.cwd()):
        given = Options(options | {"probes": probes}, add_check or (), reading)
        job = Job.named(goldens, config, given, out=out, fresh=fresh)
        if check:
            _report_due({str(job.tolerances): job.out_of_date()}, as_json)
        elif summary := _fit(job, verbose, as_json):
            print(json.dumps(summary, indent=2))


def _fit_project(given: "Options", fresh: bool, check: bool, verbose: bool, as_json: bool) -> None:
    """A suite that cannot be fitted does not hold up the others."""
    from calibrate.fitting.job import Job
    from calibrate.project import Project, how_to_label

    project, status = Project.require(Path.cwd(), "Give fit a golden set"), 0
    # The user's functions are found from there.
    with chdir(project.root):
        jobs = {}
        for name, entry in project.suites.items():
            if entry.awaits_labels:
                (note if as_json else say)(f"{name}: no labels to fit yet. {how_to_label(entry)}")
            else:
                jobs[name] = Job.of_entry(entry, given, fresh=fresh)
        due = {name: job.out_of_date() for name, job in jobs.items()}
        if check:
            _report_due(due, as_json)
            return
        results: dict[str, Any] = {name: {"out_of_date": reasons} for name, reasons in due.items()}
        for name, job in jobs.items():
            state = _state(name, due[name])
            (note if as_json else say)(state, "bold")
            try:
                if due[name]:
                    results[name] |= _fit(job, verbose, as_json, state) or {}
            except CalibrateError as error:
                note(f"Error: {name}: {error}", style="red")
                results[name]["error"], status = str(error), max(status, error.exit_code)
    if as_json:
        print(json.dumps({"suites": results}, indent=2))
    raise typer.Exit(status)


def _state(name: str, reasons: list[str]) -> str:
    return f"{name}: {', '.join(reasons) or 'up to date'}"


def _report_due(due: dict[str, list[str]], as_json: bool) -> None:
    if as_json:
        print(json.dumps({"suites": {name: {"out_of_date": reasons} for name, reasons in due.items()}}))
    else:
        say("\n".join(_state(name, reasons) for name, reasons in due.items()))
    if any(due.values()):
        note("Run the same command without --check, and commit the tolerances that it writes.")
        raise typer.Exit(3)


def _fit(job: "Job", verbose: bool, as_json: bool, heading: str = "") -> dict[str, Any] | None:
    """Fit and save. The result is printed under ``heading``, which is there already, or returned as data."""
    from calibrate.api import FitResult
    from calibrate.fitting.pipeline import calibrate
    from calibrate.report.brief import brief, next_step
    from calibrate.report.figures.process import figures_alongside
    from calibrate.report.folder import save_fit

    path, folder = job.tolerances, job.tolerances.parent
    if folder.is_file():
        raise InputError(f"--out {folder} is a file. Name a folder: tolerances.toml is written inside it.")
    kept = f"Kept from the last fit: {job.kept} (--fresh forgets these)." if job.kept else ""
    if kept:
        (note if as_json else say)(kept)
    rows = job.read()
    for line in rows.notes:
        note(line, style="dim")
    with figures_alongside() as figures:
        found = calibrate(rows, job.suite, job.baseline, before_probes=figures.begin)
        result = FitResult(found)
        changes = _changes(path, result.tolerances, rows)
        save_fit(found, path, figures)
    if as_json:
        for change in changes:
            note(change.text)
        return result.summary()
    wrote = f"Wrote {path} and report.html."
    step = str(next_step(found, path, job.goldens))
    if verbose:
        _print_all(result, changes)
    else:
        wrote += " --verbose says more."
        warnings = [f"Warning: {warning}" for warning in found.warnings]
        around = [heading, kept, *rows.notes, *warnings, wrote, step]
        for shown in brief(found, console().width, changes, around):
            console().print(shown, soft_wrap=True)
    say(wrote)
    say(step, style="bold")
    return None


def _print_all(result: "FitResult", changes: list["Change"]) -> None:
    if sys.stdout.isatty():
        console().print(result)
    else:
        print(result)
    if changes:
        say("\nSince the last fit", style="bold")
        say("\n".join(f"  {change.text}" for change in changes))
    say()


def _changes(path: Path, new: "Tolerances", rows: "GoldenSet") -> list["Change"]:
    """What moved since the fit that is about to be replaced. A broken old file stops nothing."""
    from calibrate.fitting.changes import describe_changes
    from calibrate.tolerances import load_tolerances

    try:
        return describe_changes(load_tolerances(path), new, rows) if path.is_file() else []
    except CalibrateError:
        return []
