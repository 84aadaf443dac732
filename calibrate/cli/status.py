"""``calibrate status``"""

import json
from contextlib import chdir, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from calibrate.cli.common.console import console, note, say
from calibrate.cli.common.reading import next_step, reads_rows
from calibrate.display import count, excerpt, printable, some
from calibrate.errors import InputError

if TYPE_CHECKING:
    from rich.table import Table

    from calibrate.goldens.overview import Overview
    from calibrate.project import Entry

_MOST_LINES = 12
_NO_LABELS = "no labels yet"
_TALLIED = ("pass", "fail", "unlabelled")


@reads_rows
def command(
    reading: dict[str, Any],
    path: Annotated[
        Path | None,
        typer.Argument(
            metavar="[FILE]", help="A golden set, a tolerances.toml or a suite's name. Default: every suite."
        ),
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print the result as JSON.")] = False,
) -> None:
    """Show a golden set's counts, conflicts and needs; or what has changed since a fit.

    For a fit, the exit status is 3 if a scorer, a model, an option or the golden set has changed.
    """
    from calibrate.project import how_to_label, suite_named

    if path is None:
        _project(as_json)
        return
    history: dict[str, Any] = {}
    if entry := suite_named(path, Path.cwd()):
        history = _history(entry)
        if not as_json:
            _say_history(entry)
        if entry.awaits_labels:
            if as_json:
                print(json.dumps({"changed": False, "refit": None} | history))
            (note if as_json else say)(f"{entry.name}: {_NO_LABELS}\n{how_to_label(entry)}")
            return
        path = entry.tolerances
        if not path.is_file():
            refit = f"calibrate fit {entry.name}"
            if as_json:
                print(json.dumps({"changed": True, "refit": refit} | history))
            (note if as_json else say)(f"{entry.name}: not fitted\nNext: {refit}")
            raise typer.Exit(3)
    if path.suffix.lower() == ".toml" or (path / "tolerances.toml").is_file():
        _tolerances(path, as_json, history)
        return
    from calibrate.goldens.overview import overview
    from calibrate.importers.matching import by_case
    from calibrate.importers.read import read_goldens

    rows = read_goldens(path, **reading)
    if not rows:
        raise InputError(f"{path} has no rows.\nBring some in with calibrate import, add or collect.")
    for line in rows.notes:
        note(line, "dim")
    state = overview(rows, by_case)
    if as_json:
        print(json.dumps(state.to_dict()))
        return
    console().print(_table(state))
    for line in [*_counts(state), *_problems(state), *_agreement(state)]:
        say(line)
    say()
    next_step(path, rows)


def _history(entry: "Entry") -> dict[str, Any]:
    """For ``--json``. A suite that has no history gets no key."""
    from calibrate.regression.history import log, words

    history = log.read_history(entry.baseline)
    return {"history": words.summary(history)} if history.records or history.problems else {}


def _say_history(entry: "Entry") -> None:
    from calibrate.regression.history import log, words

    lines = words.sentences(log.read_history(entry.baseline))
    if not lines and entry.baseline.exists():
        lines = ["none is kept beside its baseline. The next update starts one."]
    if lines:
        say(f"History of {entry.name}: " + "\n  ".join(lines))


def _tolerances(path: Path, as_json: bool, history: dict[str, Any]) -> None:
    from calibrate.fitting.job import Job
    from calibrate.fitting.refit import refit_command
    from calibrate.project import Project
    from calibrate.tolerances.loading import read_tolerances
    from calibrate.tolerances.staleness import describe

    tolerances, project = read_tolerances(path), Project.find(Path.cwd())
    staleness, entry = describe(tolerances), project and project.owner_of(tolerances.path or path)
    reasons = Job.of_entry(entry).out_of_date() if entry else []
    changed = staleness.changed or bool(reasons)
    refit = changed and (f"calibrate fit {entry.name}" if entry else refit_command(tolerances))
    if as_json:
        print(json.dumps(staleness.to_dict() | {"changed": changed, "refit": refit or None} | history))
    else:
        say("\n".join(staleness.lines))
        if reasons:
            say(f"Out of date: {', '.join(reasons)}.")
        if tolerances.thresholds:
            say(f"Next: {refit}" if refit else "Up to date.")
    if changed:
        raise typer.Exit(3)


def _project(as_json: bool) -> None:
    from rich.table import Table

    from calibrate.project import Project

    project = Project.require(Path.cwd(), "Give status a golden set or a tolerances.toml")
    with chdir(project.root):
        suites = {name: _suite(entry) | _history(entry) for name, entry in project.suites.items()}
    if as_json:
        print(json.dumps({"suites": suites}))
    else:
        table = Table("suite", *_TALLIED, "status", "held out", "fit", box=None, pad_edge=False)
        for name, suite in suites.items():
            counts = ("" if suite[key] is None else f"{suite[key]:,}" for key in _TALLIED)
            accuracy = "" if suite["balanced_accuracy"] is None else f"{suite['balanced_accuracy']:.0%}"
            state = printable(", ".join(suite["out_of_date"])) or "up to date"
            state = _NO_LABELS if project.suites[name].awaits_labels else state
            table.add_row(name, *counts, suite["status"] or "", accuracy, state)
        console().print(table)
        for entry in project.suites.values():
            _say_history(entry)
    if any(suite["out_of_date"] for suite in suites.values()):
        (note if as_json else say)("Next: calibrate fit", "bold")
        raise typer.Exit(3)


def _suite(entry: "Entry") -> dict[str, Any]:
    from calibrate.fitting.job import Job
    from calibrate.goldens.overview import Tally
    from calibrate.importers.read import read_goldens
    from calibrate.tolerances.check import has_tag
    from calibrate.tolerances.loading import read_tolerances

    job = Job.of_entry(entry)
    found: dict[str, Any] = dict.fromkeys([*_TALLIED, "status", "balanced_accuracy"])
    if entry.awaits_labels:
        return found | {"out_of_date": []}
    reasons = job.out_of_date()
    try:
        rows = read_goldens(job.goldens, **job.reading)
        found |= Tally.of([row for row in rows if has_tag(row, job.suite.tags)]).to_dict()
    except InputError as error:
        reasons = [error.summary]
    with suppress(InputError):
        fitted = read_tolerances(job.tolerances).fitted
        found |= {"status": fitted.status, "balanced_accuracy": fitted.held_out.balanced_accuracy}
    return found | {"out_of_date": reasons}


def _table(state: "Overview") -> "Table":
    from rich.table import Column, Table

    headings = (Column(name, justify="right", min_width=7) for name in ("pass", "fail", "unlabelled"))
    table = Table("", *headings, box=None, pad_edge=False)
    tags = [(f"  {excerpt(tag, 32)}", tally) for tag, tally in state.tags.items()]
    criteria = [(f"Criterion {excerpt(name, 32)}", tally) for name, tally in state.criteria.items()]
    for name, tally in [*criteria, ("All rows", state.tally), *tags[:_MOST_LINES]]:
        table.add_row(name, *(f"{amount:,}" for amount in tally.to_dict().values()))
    return table


def _counts(state: "Overview") -> list[str]:
    more = len(state.tags) - _MOST_LINES
    lines = [f"  and {count(more, 'more tag')}; --json has them all", ""] if more > 0 else [""]
    if state.inputs:
        advice = " Outputs for one input count for less, so add other inputs." if state.inputs < 10 else ""
        lines.append(f"{count(state.inputs, 'distinct input')}.{advice}")
    if state.no_reason:
        lines.append(f"{count(len(state.no_reason), 'failing row')} with no reason: {some(state.no_reason)}")
    if state.model_labelled:
        lines.append(
            f"{count(state.model_labelled, 'label')} from a model. Check them with calibrate label --review."
        )
    if state.prioritised:
        lines.append(
            f"{count(state.prioritised, 'label')} picked by their scores, which held-out figures leave out."
        )
    return lines


def _problems(state: "Overview") -> list[str]:
    lines = []
    for title, groups in (
        ("Duplicates (the same texts more than once)", state.duplicates),
        ("Conflicts (the same texts labelled both pass and fail)", state.conflicts),
    ):
        if groups:
            lines += [f"{title}: {len(groups):,}", *(f"  {some(group)}" for group in groups[:5])]
            lines += [f"  and {len(groups) - 5:,} more; --json has them all"] if len(groups) > 5 else []
    lines = lines or ["No duplicates or conflicts."]
    return lines + ([f"Ties between labellers: {some(state.ties)}"] if state.ties else [])


def _agreement(state: "Overview") -> list[str]:
    pairs = [("", pair) for pair in state.agreement]
    pairs += [
        (f", {excerpt(name, 32)}", pair)
        for name, voter_pairs in state.criteria_agreement.items()
        for pair in voter_pairs
    ]
    lines = [
        f"  {' and '.join(excerpt(name, 30) for name in pair.labellers)}{about}: {pair.agreed:.0%} agreed on "
        f"{count(pair.rows, 'row')}, Cohen's kappa "
        + ("undefined" if pair.kappa is None else f"{pair.kappa:.2f}")
        for about, pair in pairs[:_MOST_LINES]
    ]
    return ["", "Agreement between labellers (kappa: 0 is chance, 1 is perfect)", *lines] if lines else []
