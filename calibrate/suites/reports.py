"""The results of ``calibrate run``, for the terminal and as JSON, Markdown and JUnit."""

from collections.abc import Sequence
from typing import Any
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from calibrate.display import count, printable, some
from calibrate.files import shown
from calibrate.regression import reports
from calibrate.regression.decision import FAILED, PASSED, UNDECIDED
from calibrate.regression.measure import CRITICAL_SAMPLES
from calibrate.runs.layout import code
from calibrate.suites.running import Result

ERROR = 2

_WORST_FIRST = (ERROR, FAILED, UNDECIDED, PASSED)
WORDS = {ERROR: "could not run", FAILED: "failed", UNDECIDED: "undecided", PASSED: "passed"}
MARKS = {ERROR: "⚠️", FAILED: "❌", UNDECIDED: "⚠️", PASSED: "✅"}
_RECORDED_MARK = "📝"


def status_of(results: Sequence[Result]) -> int:
    return min((result.outcome.status for result in results), key=_WORST_FIRST.index)


def overall(results: Sequence[Result], noun: str = "suite") -> str:
    """One line for several suites. Recording a baseline is not a pass."""
    names: dict[str, list[str]] = {}
    for result in sorted(results, key=lambda each: _WORST_FIRST.index(each.outcome.status)):
        word = "recorded" if result.outcome.recorded else WORDS[result.outcome.status]
        names.setdefault(word, []).append(result.name)
    parts = (f"{len(suites)} {word} ({', '.join(suites)})" for word, suites in names.items())
    return f"{count(len(results), noun)}: {'; '.join(parts)}."


def call_lines(result: Result) -> list[str]:
    """What is worth knowing of the calls, which the comparison does not show."""
    lines = result.failed_calls.splitlines()
    if result.resumes:
        lines.append("The finished calls are kept. Run the same command again to make only the rest.")
    if again := result.asked_again:
        inputs = count(len(again), "critical input")
        lines.append(f"Asked {inputs} again, for {CRITICAL_SAMPLES} samples in all: {some(again)}.")
    return lines


def summary(results: Sequence[Result]) -> dict[str, Any]:
    """What ``run --json`` prints."""
    suites = {result.name: summary_of(result) for result in results}
    failures = [each | {"suite": name} for name, suite in suites.items() for each in suite["failures"]]
    return {"status": status_of(results), "failures": failures, "suites": suites}


def summary_of(result: Result) -> dict[str, Any]:
    outcome, failed = result.outcome, sum(not call.reply for call in result.calls)
    about = {
        "status": outcome.status,
        "headline": outcome.headline,
        "baseline": shown(result.baseline),
        "recorded": outcome.recorded is not None,
        "compared": outcome.comparison is not None,
        "calls": {"made": len(result.calls) - result.reused, "reused": result.reused, "failed": failed},
        "resumes": result.resumes,
        "asked_again": list(result.asked_again),
    }
    compared = outcome.comparison.summary() if outcome.comparison else {}
    if compared.get("status") == outcome.status:
        return about | compared
    kind = "check" if outcome.status == FAILED else "incomplete"
    failure = {"kind": kind, "message": outcome.headline, "ids": []}
    return compared | about | {"failures": [failure] if outcome.status else []}


def markdown(results: Sequence[Result]) -> str:
    if len(results) == 1:
        return _markdown(results[0])
    parts = [f"---\n\nSuite {code(result.name)}\n\n{_markdown(result)}" for result in results]
    is_recorded = status_of(results) == PASSED and any(result.outcome.recorded for result in results)
    mark = _RECORDED_MARK if is_recorded else MARKS[status_of(results)]
    return "\n".join([f"### {mark} {overall(results)}\n", *parts])


def _markdown(result: Result) -> str:
    outcome, lines = result.outcome, call_lines(result)
    if outcome.comparison:
        head = reports.markdown(outcome.comparison)
    else:
        mark = _RECORDED_MARK if outcome.recorded else MARKS[outcome.status]
        head, lines = f"### {mark} {title(result)}\n", [*outcome.headline.splitlines(), *lines]
    return head + "".join(f"\n{code(line.strip())}\n" for line in lines)


def title(result: Result) -> str:
    """For a result with no comparison."""
    if result.outcome.recorded:
        return "RECORDED: the baseline was written, and nothing was compared."
    word = {ERROR: "ERROR", FAILED: "FAILED"}.get(result.outcome.status, "UNDECIDED")
    return f"{word}: nothing was compared."


def junit(results: Sequence[Result]) -> str:
    """For each suite, a test case for the gate and one for each input, which fails if a failure names it."""
    root = Element("testsuites", name="calibrate")
    for result in results:
        suite = SubElement(root, "testsuite", name=result.name)
        outcome, found = result.outcome, result.outcome.comparison
        kind = "skipped" if outcome.recorded else _element_for(outcome.status)
        account = "\n".join([str(found) if found else outcome.headline, *call_lines(result)])
        _add_case(suite, "the gate", kind, outcome.headline, account)
        ids = [each.id for each in (*found.inputs, *found.added)] + found.gaps.missing if found else []
        for name in sorted(set(ids)):
            assert found
            named = [failure for failure in found.failures if name in failure.ids]
            if named:
                kind = "error" if all(each.kind in ("incomplete", "review") for each in named) else "failure"
                _add_case(suite, name, kind, " ".join(each.message for each in named))
            else:
                is_missing = name in found.gaps.missing
                _add_case(suite, name, "skipped" if is_missing else None, "It was not compared in full.")
        _add_counts(suite, skipped=str(len(suite.findall(".//skipped"))))
    _add_counts(root)
    indent(root)
    return f'<?xml version="1.0" encoding="utf-8"?>\n{tostring(root, encoding="unicode")}\n'


def _element_for(status: int) -> str | None:
    return {PASSED: None, FAILED: "failure"}.get(status, "error")


def _add_case(suite: Element, name: str, kind: str | None, message: str, account: str = "") -> None:
    case = SubElement(suite, "testcase", classname=suite.attrib["name"], name=printable(name))
    if kind:
        SubElement(case, kind, message=printable(message)).text = printable(account) or None


def _add_counts(element: Element, **more: str) -> None:
    tags = {"tests": "testcase", "failures": "failure", "errors": "error"}
    element.attrib |= {name: str(len(element.findall(f".//{tag}"))) for name, tag in tags.items()} | more
