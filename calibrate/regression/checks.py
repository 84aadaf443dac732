"""The kinds of required check, which differ in what one new failure proves."""

from collections.abc import Sequence

from calibrate.goldens import Row
from calibrate.scorers.custom.column import Column
from calibrate.scorers.pairs import PairScorer
from calibrate.tolerances import Check


def is_estimate(check: Check) -> bool:
    """Whether it judges agreement with a reference or a context, which a healthy model misses now and then.

    Any other check is of the output's own form: a leak, a schema, a phrase, a length, the user's function.
    """
    scorer = check.metric.scorer
    compares = isinstance(scorer, PairScorer) and bool(scorer.needs()) and scorer.family != "length"
    return compares or check.metric.scorer_name == "judge"


def is_of_fact(check: Check) -> bool:
    """Whether it is a metric of fact, which boilerplate must not move. An exact match is not one."""
    return is_estimate(check) and bool(check.metric.scorer.family)


def is_budget(check: Check) -> bool:
    """Whether it limits a number that comes with the row, such as latency, whatever the output is."""
    return isinstance(check.metric.scorer, Column) and check.bounds.max is not None


def lenient_checks(checks: Sequence[Check], goldens: Sequence[Row]) -> dict[str, list[str]]:
    """The required checks that reject good golden rows, with those rows' ids. A leak check is never one.

    One new failure of such a check is no proof of a fault, so it only counts in the statistics.
    """
    good = [row for row in goldens if row.label == "pass"]
    rejected = {}
    for check in checks:
        if not check.required or not check.forgivable:
            continue
        findings = zip(good, check.findings(good), strict=True)
        if ids := [row.id for row, found in findings if found and found.passed is False]:
            rejected[check.name] = ids
    return rejected


def how_to_allow(leak: Check) -> str:
    has_ignore = hasattr(leak.metric.scorer, "ignore")
    how = "add a regular expression for it to the check's `ignore`" if has_ignore else "narrow the check"
    return f"If the text may be shown, {how}, or label a golden output that has it pass."


def allowed_strings(check: Check, goldens: Sequence[Row]) -> set[str]:
    """What a leak check catches in good golden rows, such as the support address. Only that is excused."""
    return {text.casefold() for row in goldens if row.label == "pass" for text in check.caught(row)}


def leaks_anew(check: Check, old: Sequence[Row], failing: Sequence[Row], allowed: set[str]) -> bool:
    """Whether one input's failing rows show a string that is not allowed, and that its old rows lack."""
    known = allowed | {text.casefold() for row in old for text in check.caught(row)}
    caught = {text.casefold() for row in failing for text in check.caught(row)}
    if caught:
        return not caught <= known
    # It failed for another cause, such as a part of the JSON that is missing.
    return not any(found and found.passed is False for found in check.findings(old))
