"""Several candidates in words: for the terminal, and as JSON, Markdown and JUnit."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from calibrate.display import count, percent
from calibrate.project import FILE
from calibrate.regression import reports as comparison_reports
from calibrate.regression.limits.words import amount
from calibrate.regression.words import points
from calibrate.runs.layout import aligned, cell, code, markdown_table
from calibrate.suites import reports
from calibrate.suites.candidates.table import Candidates, Figure, Line
from calibrate.suites.running import Result

_BY = {"people": ", by people", "judge": ", by the judge"}
_NONE = "–"


def status_of(tables: Sequence[Candidates]) -> int:
    return reports.status_of([result for table in tables for result in table.results])


def headline(table: Candidates) -> str:
    suite = f"{table.suite}: " if table.suite else ""
    line = f"{suite}{reports.overall(table.results, 'candidate')}"
    return line if table.has_baseline else f"{line} There is no baseline, so none can pass."


def title(table: Candidates) -> str:
    """A headline that names no candidate."""
    suite, passed = f"{table.suite}: " * bool(table.suite), sum(not r.outcome.status for r in table.results)
    line = f"{suite}{passed} of {count(len(table.results), 'candidate')} passed"
    return line if table.has_baseline else f"{line}, since there is no baseline"


def cells(table: Candidates) -> list[list[str]]:
    """The heads, and a row for each run. A column that no run has a figure for is left out."""
    heads = ["Run", "Status", "Pass rate", "Change, points", "Says something else", "Latency", "Cost"]
    rows = [_cells(line, "baseline" if table.has_baseline else "stands in") for line in table.lines]
    kept = [n for n in range(len(heads)) if any(row[n] for row in rows)]
    return [[row[n] or _NONE for n in kept] for row in (heads, *rows)]


def _cells(line: Line, role_of_old: str) -> list[str]:
    return [
        line.name,
        role_of_old if line.status is None else reports.WORDS[line.status],
        "" if line.pass_rate is None else percent(line.pass_rate),
        figure(line.change) if line.change else "",
        figure(line.changed) if line.changed else "",
        "" if line.latency is None else amount("latency", line.latency),
        "" if line.cost is None else amount("cost", line.cost),
    ]


def figure(found: Figure) -> str:
    shares = (found.value, *found.interval)
    value, low, high = (f"{share:.0%}" if found.source == "answers" else points(share) for share in shares)
    return f"{value} ({low} to {high}){_BY.get(found.source, '')}"


def notes(table: Candidates) -> list[str]:
    """How to read the table."""
    if not table.comparisons:
        return []
    lines = (
        [] if table.has_baseline else ["The first candidate stands in for a baseline. Nothing was recorded."]
    )
    each = table.alpha / table.compared
    level = f"Each interval is at {percent(1 - 2 * each)}."
    if table.compared > 1:
        shared = f"The {table.compared} candidates share a {percent(table.alpha)} chance of a false alarm"
        level = f"{shared}, so each is tested at {percent(each, digits=2)}. {level}"
        level += " One that would not pass alone is undecided."
    if table.has_pass_rate:
        meaning = "The change is in the chance of passing, or after a review in the share labelled pass."
        if any(found.untested for found in table.comparisons):
            meaning += " That chance leaves out the inputs where one run's answer is the reference."
    else:
        meaning = (
            "With no rule there is no pass rate. An answer that says something else may be better or worse."
        )
    if table.how_to_accept:
        meaning += f" To switch for good, also set the suite's function in {FILE}."
    return [*lines, level, meaning]


def steps(table: Candidates, result: Result) -> list[tuple[str, str]]:
    """What can be done about a candidate, each with its command."""
    found, offers = result.outcome.comparison, []
    if found and table.has_baseline and (found.review_offer or found.runs.changed_answers):
        offers.append(("To review it:", found.origin.how_to_review))
    if result.name in table.how_to_accept:
        offers.append(("To make it the baseline:", table.how_to_accept[result.name]))
    return offers


def account(result: Result) -> list[str]:
    """A candidate's headline, and why it does not pass."""
    found = result.outcome.comparison
    reasons = [failure.message for failure in found.failures] if found else []
    return [*result.outcome.headline.splitlines(), *reasons, *reports.call_lines(result)]


def terminal(table: Candidates) -> list[str]:
    """The lines above the headline."""
    lines = []
    for result in table.results:
        commands = [" ".join(step) for step in steps(table, result)]
        lines += [result.name, *(f"  {line}" for line in (*account(result), *commands)), ""]
    return [*lines, *aligned(cells(table)), "", *notes(table)]


def markdown(tables: Sequence[Candidates]) -> str:
    return "\n".join(map(_markdown, tables))


def _markdown(table: Candidates) -> str:
    heads, *rows = cells(table)
    lines = [f"### {reports.MARKS[table.status]} {title(table)}"]
    lines += ["", *markdown_table(heads, [[cell(name), *rest] for name, *rest in rows])]
    lines += ["", " ".join(notes(table))]
    for result in table.results:
        found = result.outcome.comparison
        lines += ["", f"{reports.MARKS[result.outcome.status]} {code(result.name)}", ""]
        lines += [f"- {code(line.strip())}" for line in account(result)]
        lines += [f"- {what} {code(command)}" for what, command in steps(table, result)]
        if found and table.has_baseline:
            whole = comparison_reports.markdown(found)
            lines += ["", "<details><summary>Its comparison</summary>", "", whole, "</details>"]
    return "\n".join(lines) + "\n"


def summary(table: Candidates) -> dict[str, Any]:
    """What ``compare --json`` prints, and ``run --json`` for each suite."""
    lines = {line.name: line for line in table.lines if line.status is not None}
    candidates: list[dict[str, Any]] = [
        {"name": result.name, "figures": _figures(lines[result.name]) if result.name in lines else None}
        | reports.summary_of(result)
        | {"status": result.outcome.status, "how_to_accept": table.how_to_accept.get(result.name)}
        | {"how_to_review": _how_to_review(table, result)}
        for result in table.results
    ]
    failures = [
        each | {"candidate": candidate["name"]} for candidate in candidates for each in candidate["failures"]
    ]
    return {
        "status": table.status,
        "headline": headline(table),
        "failures": failures,
        "alpha": table.alpha,
        "alpha_each": table.alpha / table.compared,
        "has_baseline": table.has_baseline,
        "old": {"name": table.old, **_figures(table.lines[0])} if table.comparisons else None,
        "candidates": candidates,
    }


def summary_of_suites(tables: Sequence[Candidates]) -> dict[str, Any]:
    suites = {table.suite: summary(table) for table in tables}
    failures = [each | {"suite": name} for name, suite in suites.items() for each in suite["failures"]]
    return {"status": status_of(tables), "failures": failures, "suites": suites}


def _how_to_review(table: Candidates, result: Result) -> str | None:
    found = result.outcome.comparison
    return found.origin.how_to_review if found and table.has_baseline else None


def _figures(line: Line) -> dict[str, Any]:
    shares = {
        name: figure and figure._asdict()
        for name, figure in (("change", line.change), ("changed", line.changed))
    }
    return {"pass_rate": line.pass_rate, **shares, "latency": line.latency, "cost": line.cost}


def junit(tables: Sequence[Candidates]) -> str:
    """A test suite for each candidate."""
    named = [
        replace(result, name=f"{table.suite} {result.name}") if table.suite else result
        for table in tables
        for result in table.results
    ]
    return reports.junit(named)
