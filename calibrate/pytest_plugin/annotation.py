"""What a test's report is told of the test's verdicts."""

import json
from typing import Any

import pytest

from calibrate.display import printable
from calibrate.errors import InputError, ScorerError, StaleError
from calibrate.pytest_plugin.judged import Judged
from calibrate.pytest_plugin.leaks import Leaks
from calibrate.pytest_plugin.options import marked
from calibrate.tolerances import Verdict
from calibrate.tolerances.asserting.assertions import RegressionError, explain_without_context, not_judged
from calibrate.tolerances.asserting.rate_gate import Result


def annotate(
    report: Any,
    item: pytest.Item,
    error: BaseException | None,
    judged: Judged | None,
    leaks: Leaks | None,
    part: int,
) -> None:
    """``part`` counts a test's reports, since its subtests share its id."""
    if leaks:
        leaks.mask_report(report, error)
    notes = judged.to_dict() if judged else {}
    notes |= {"part": part, "name": leaks.masked_id(report.nodeid) if leaks else report.nodeid}
    properties = judged.properties() if judged else []
    # A regression is about the whole run, and its error says all that there is to say.
    last = judged.last if judged and not isinstance(error, RegressionError) else None
    asserted_on = last if report.failed and isinstance(error, AssertionError) else None
    if report.failed and error:
        if judged and judged.has_context and (failure := _for_junit(report, error, asserted_on)):
            report.calibrate_junit = failure
        _explain(report, error, asserted_on)
    if judged and report.when == "call" and not report.skipped:
        notes["gate"] = _gated(report, item, judged, error, asserted_on)
    if problem := getattr(report, "calibrate_problem", None):
        properties.append(("calibrate.error", problem))
    item.user_properties.extend(properties)
    report.user_properties.extend(properties)
    # One ASCII string passes between xdist's processes whatever the rows hold.
    report.calibrate = json.dumps(notes, default=str)


def _explain(report: Any, error: BaseException, verdict: Verdict | None) -> None:
    if isinstance(error, RegressionError):
        report.longrepr = printable(f"AssertionError: {error}")
        return
    if verdict is not None and verdict.passed is None:
        # The assertion may be about something else, so it stays in view.
        error = ScorerError(f"{not_judged(verdict)}\n\nThe assertion that failed:\n{report.longrepr}")
    if isinstance(error, ScorerError):
        report.calibrate_problem = "stale" if isinstance(error, StaleError) else "unscored"
        report.longrepr = printable(f"{type(error).__name__}: {error}")
    elif verdict is not None and verdict.passed is False and verdict.explain() not in str(error):
        report.sections.append(("calibrate: the output that was rejected", verdict.explain()))


def _for_junit(report: Any, error: BaseException, verdict: Verdict | None) -> str | None:
    """A failure without the rows' context, and so without the test's source and arguments."""
    message = getattr(error, "without_context", None)
    if message is None and verdict is not None:
        message = f"An assertion failed. The last output judged:\n{explain_without_context(verdict)}"
    if message is None:
        return None
    crash = getattr(report.longrepr, "reprcrash", None)
    place = f"\n\n{crash.path}:{crash.lineno}" if crash else ""
    return printable(f"{type(error).__name__}: {message}{place}")


def _gated(
    report: Any, item: pytest.Item, judged: Judged, error: BaseException | None, verdict: Verdict | None
) -> dict[str, Any] | None:
    """This case's part in a pass rate. A miss that the gate may allow becomes an expected failure."""
    try:
        marks = marked(item)
    except InputError as problem:
        report.outcome, report.longrepr = "failed", f"calibrate: {problem}"
        vars(report).pop("calibrate_junit", None)
        return None
    if marks.min_pass_rate is None:
        return None
    checked = judged.checked or (report.failed and not _is_about_the_verdict(error))
    passed = None if hasattr(report, "calibrate_problem") else report.passed
    # A case that judged several outputs is no sample of one input.
    sample = Result.of(judged.first[0]).sample if len(judged.first) == 1 else None
    why = ""
    if not checked:
        vars(report).pop("calibrate_problem", None)
        vars(report).pop("calibrate_junit", None)
        report.outcome = "skipped"
        report.longrepr = (str(item.path), (item.location[1] or 0) + 1, "no required check applies to it")
    elif verdict is not None and verdict.passed is False:
        why = explain_without_context(verdict)
        if not (judged.leaked or (marks.strict_checks and judged.broke_a_check)):
            missed = [f.comparison() for f in verdict.findings if f.required and f.passed is False]
            report.outcome, report.wasxfail = "skipped", f"counts against the pass rate: {'; '.join(missed)}"
    gate = (marks.group, marks.min_pass_rate, marks.min_input_pass_rate)
    leaked = judged.leaked and report.failed
    return {
        "gate": gate,
        "passed": passed,
        "checked": checked,
        "leaked": leaked,
        "sample": sample,
        "why": why,
    }


def _is_about_the_verdict(error: BaseException | None) -> bool:
    from calibrate.pytest_plugin.plain_assert import asserts_a_verdict

    return isinstance(error, ScorerError) or (isinstance(error, AssertionError) and asserts_a_verdict(error))
