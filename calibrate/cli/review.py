"""``calibrate review``"""

import sys
from contextlib import ExitStack, chdir
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from calibrate.cli.common.console import console, note, say
from calibrate.cli.common.reading import reads_rows
from calibrate.cli.common.streaming import STATUS_STYLES, announce_calls, reading_for, stream_rows
from calibrate.cli.label import Browser, Port, announcing
from calibrate.errors import CalibrateError, InputError

if TYPE_CHECKING:
    from calibrate.project import Entry
    from calibrate.regression.comparison import Comparison
    from calibrate.regression.review.engine import Review
    from calibrate.reviewing.sitting import Sitting
    from calibrate.reviewing.subject import Subject
    from calibrate.tolerances import Tolerances
    from calibrate.tolerances.gate_settings import GateSettings


@reads_rows
def command(
    reading: dict[str, Any],
    paths: Annotated[
        list[Path] | None,
        typer.Argument(
            metavar="[SUITE | TOLERANCES BASELINE | TOLERANCES OLD NEW]",
            help="With a suite or a baseline, the new run is the last that was compared with that baseline.",
        ),
    ] = None,
    function: Annotated[
        str | None,
        typer.Option(metavar="MODULE:FUNCTION", help="Review this one of a run's several candidates."),
    ] = None,
    web: Annotated[
        bool, typer.Option("--web", help="Label in a local page instead of the terminal.")
    ] = False,
    judge: Annotated[bool, typer.Option("--judge", help="Let the LLM judge label in your place.")] = False,
    max_labels: Annotated[
        int, typer.Option(min=1, metavar="N", help="Stop undecided after this many labels.")
    ] = 40,
    accept: Annotated[
        bool, typer.Option("--accept", help="If the new run passes, record it as the baseline.")
    ] = False,
    add_labels: Annotated[
        bool, typer.Option("--add-labels", help="Add the labels to the golden set, for the next fit.")
    ] = False,
    alpha: Annotated[float | None, typer.Option(metavar="P", help="As for compare.")] = None,
    margin: Annotated[float | None, typer.Option(metavar="D", help="As for compare.")] = None,
    ignore: Annotated[list[str] | None, typer.Option(metavar="TEXT", help="As for compare.")] = None,
    port: Port = 0,
    browser: Browser = True,
) -> None:
    """Settle whether a run is worse by labelling a few outputs.

    Exit status: 0 passed, 1 worse, 2 bad input, 3 undecided.
    """
    from calibrate.goldens.labels import MODEL
    from calibrate.reviewing.judge import Judge, review_by_judge
    from calibrate.reviewing.sitting import Sitting
    from calibrate.reviewing.subject import Subject

    if web and judge:
        raise InputError("--web is for you to label, and --judge labels in your place. Give one of them.")
    subject = Subject.named(paths or [], Path.cwd())
    if accept and not subject.has_baseline:
        raise InputError("--accept records a baseline, and two files have none. Leave it out.")
    if function and not subject.has_baseline:
        raise InputError(
            "--function names a candidate of `calibrate run`, and two files have none. Leave it out."
        )
    if any(reading.values()) and subject.has_baseline:
        raise InputError("the flags for reading files are for OLD and NEW. A baseline needs none.")
    with chdir(subject.folder):
        tolerances = subject.load_tolerances()
        grader = Judge.configured(tolerances, subject.metrics) if judge else None
        settings = subject.settings(alpha=alpha, margin=margin, ignore=ignore)
        review = _open(subject, tolerances, settings, max_labels, reading, function)
        sitting = Sitting(review, subject.runs, voter=MODEL if judge else None)
        if grader:
            note(f"The judge labels up to {max_labels:,} outputs, and passes at {grader.bounds}.", "dim")
            with review.results.in_use():
                review_by_judge(sitting, grader)
        elif web:
            from calibrate.web.server import serve_review

            serve_review(sitting, port=port, open_browser=browser, announce=announcing("Review the run"))
            say()
        else:
            _ask(sitting, waits=not (accept or add_labels))
        status = _conclude(sitting, accept, add_labels)
        if sitting.ending().accepted and review.lacks_a_sample:
            _add_second_sample(subject.suite, function, review.usual_contradictions)
        raise typer.Exit(status)


def _add_second_sample(suite: "Entry | None", candidate: str | None, usual_contradictions: int) -> None:
    from calibrate.cli.suites.runner import Runner
    from calibrate.project import Project

    how, result = "update the baseline from your test", None
    if suite and suite.function and (project := Project.find(suite.root)):
        entry = replace(suite, function=candidate or suite.function)
        with ExitStack() as journals:
            runner = Runner(project, journals, [], names_function=bool(candidate))
            how = f"run `{runner.how_to_update(entry)}`"
            try:
                result = runner.add_second_sample(entry, usual_contradictions)
                if not result:
                    say("No call was made: the run is over an hour old, or its code or files have changed.")
            except CalibrateError as error:  # The review's result stands, and so does its exit status.
                note(f"No second sample was recorded: {error}")
    if result:
        say(result.outcome.headline)
    if not result or result.outcome.status:
        say(f"Later runs may be undecided until the baseline has a second sample. To record one, {how}.")


def _open(
    subject: "Subject",
    tolerances: "Tolerances",
    settings: "GateSettings",
    max_labels: int,
    reading: dict[str, Any],
    function: str | None,
) -> "Review[Comparison]":
    from calibrate.regression.reviews import open_baseline, open_files
    from calibrate.suites.candidates import kept
    from calibrate.tolerances.tolerances import rule_metrics

    if subject.has_baseline:
        last = kept.read(subject.runs[0], function) if function else None
        return open_baseline(tolerances, subject.runs[0], settings, max_labels, last)
    readings = {path: reading_for(tolerances, path, reading) for path in subject.runs}
    runs = [stream_rows(path, readings[path], checks=tolerances.masking_checks) for path in subject.runs]
    announce_calls(readings, rule_metrics(tolerances), tolerances.checks)
    old, new = subject.runs
    return open_files(tolerances, old, new, settings, max_labels, old=runs[0], new=runs[1], reading=reading)


def _ask(sitting: "Sitting", *, waits: bool) -> None:
    """In the terminal. A review that is over needs none."""
    from calibrate.reviewing.terminal import review_in_terminal

    ending, is_terminal = sitting.view().ending, sys.stdin.isatty() and sys.stdout.isatty()
    if ending is None and not is_terminal:
        raise InputError(
            "a review takes key presses, and this is not a terminal.\nRun it in one, or add --web or --judge."
        )
    if ending is None or (is_terminal and waits and (ending.can_accept or ending.can_add)):
        review_in_terminal(sitting, console(), STATUS_STYLES, waits=waits)


def _conclude(sitting: "Sitting", accept: bool, add_labels: bool) -> int:
    """Accept the run and add its labels if asked to, print the result, and give the exit status."""
    from calibrate.reviewing.words import findings, next_steps

    ending = sitting.ending()
    if accept and ending.can_accept:
        sitting.accept()
        ending = sitting.ending()
    if add_labels and ending.can_add:
        sitting.add_to_goldens()
        ending = sitting.ending()
    steps = next_steps(ending)
    if ending.can_accept:
        steps.append("To record the new run as the baseline, run the same command with --accept.")
    elif accept and ending.comparison.status:
        steps.append("The run did not pass, so the baseline was left as it is.")
    if ending.can_add and not ending.is_unfinished:
        steps.append("To add the labels to the golden set, run the same command with --add-labels.")
    for lines in filter(None, (findings(ending), steps)):
        say("\n".join(lines) + "\n")
    say(ending.comparison.headline, STATUS_STYLES[ending.comparison.status])
    return ending.comparison.status
