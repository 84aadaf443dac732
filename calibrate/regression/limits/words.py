"""Latency, cost, budgets and the function's setup, in words."""

import math
from collections.abc import Iterable, Sequence

from calibrate.display import count, excerpt, number, percent, some
from calibrate.errors import nearest
from calibrate.regression.limits.budgets import Spending
from calibrate.regression.limits.drift import Drift
from calibrate.regression.usage import TURNS, is_usage, seconds_in


def amount(name: str, value: float) -> str:
    """With its unit, where the name tells that. A cost is in whatever currency the rows give."""
    if unit := seconds_in(name):
        seconds = value * unit
        return f"{number(seconds * 1000)} ms" if 0 < seconds < 0.1 else f"{number(seconds)} s"
    digits = number(value) if abs(value) >= 1e-4 else f"{value:.8f}".rstrip("0").rstrip(".")
    if "usd" in name.casefold():
        return f"${digits}"
    noun = next((noun for noun in ("tokens", TURNS) if name.casefold().endswith(noun)), None)
    return f"{digits} {noun.removesuffix('s') if digits == '1' else noun}" if noun else digits


def usage_line(name: str, old: float | None, new: float) -> tuple[str, str]:
    heading = excerpt(name.capitalize() if name.isalpha() and is_usage(name, new) else name, 30)
    if old is None:
        return heading, f"{amount(name, new)} on average; the old run has none"
    if amount(name, old) == amount(name, new):
        return heading, f"{amount(name, new)} on average, as before"
    ratio = f"{new / old:.3g}" if old > 0 and new > 0 else "1"
    times = "" if ratio == "1" else f" ({ratio} times)"
    return heading, f"{amount(name, old)} to {amount(name, new)} on average{times}"


def setup_line(name: str, old: Sequence[str], new: Sequence[str]) -> tuple[str, str]:
    before, after = (some(values) or "not given" for values in (old, new))
    return name.replace("_", " ").capitalize(), f"changed from {before} to {after}"


def budget_line(spending: Spending) -> tuple[str, str]:
    """For one that does not fail the run."""
    if spending.outcome == "within":
        return "Budget", f"{_measured(spending)}, within {_limit(spending)}"
    cause = "stalled calls or jitter explain that"
    return "Budget", f"{_measured(spending)}, over {_limit(spending)}, but {cause}"


def leaps(spendings: Sequence[Spending]) -> str:
    """For the end of a green headline."""
    return f"But {' and '.join(map(_measured, spendings))}, with no budget to stop it."


def over_budget(spending: Spending) -> str:
    measured = _measured(spending)
    return f"Over budget: {measured}, and the limit is {_limit(spending)}. Highest: {some(spending.ids)}."


def unmeasured_budget(spending: Spending, known: Iterable[str]) -> str:
    """``known`` are the numbers that the new run does have."""
    name = excerpt(spending.budget.name, 30)
    opening = f'The budget on "{name}" could not be checked'
    if spending.outcome == "not in the old run":
        return f"{opening}: the old run has no such number. Record the baseline again."
    hint = nearest(name, known) or " Give it in a field of each row, or remove the budget."
    return f"{opening}: no new row has such a number.{hint}"


def drift_lines(drift: Drift) -> list[tuple[str, str]]:
    lines = [("History", problem) for problem in drift.problems]
    if drift.is_beyond_chance:
        moved = f"{count(len(drift.ids), 'input')} moved since the last reviewed run"
        return [("Drift", f"{moved}. The lines above compare only with the latest baseline"), *lines]
    if drift.outcome == "settled":
        return [("Drift", "a review found this run no worse than the last reviewed one"), *lines]
    if drift.outcome == "within" and drift.steps and drift.pass_rates:
        return [("Drift", f"too little to fail: {_since_reviewed(drift)}"), *lines]
    return lines


def drifted(drift: Drift) -> str:
    what = "The scores have drifted down" if drift.outcome == "fell" else "The answers have drifted"
    return (
        f"{what}: {_since_reviewed(drift)}. See {count(len(drift.ids), 'input')}: {some(drift.ids)}. "
        "A review settles it, or an update now accepts it."
    )


def crept(spending: Spending) -> str:
    name, value = excerpt(spending.budget.name, 30), spending.value or 0.0
    measured = "has risen from 0" if math.isinf(value) else f"is {value:.3g} times what it was"
    return (
        f"Over budget in small steps: {name} {measured} several baselines ago, and the limit is "
        f"{_limit(spending)}. An update now accepts it."
    )


def _since_reviewed(drift: Drift) -> str:
    between = f", over {count(drift.steps, 'accepted baseline')}" if drift.steps else ""
    if drift.pass_rates is None:
        return f"since the last reviewed run{between}, more have changed than chance explains"
    rates = " to ".join(map(percent, drift.pass_rates))
    moved = f"{(drift.change or 0) * 100:+z.1f} points in the chance of passing"
    return f"since the last reviewed run{between}, the pass rate went from {rates} ({moved})"


def _measured(spending: Spending) -> str:
    (name, statistic, _), value = spending.budget, spending.value or 0.0
    if statistic != "ratio":
        return f"the {statistic} of {excerpt(name, 30)} is {amount(name, value)}"
    if math.isinf(value):
        return f"{excerpt(name, 30)} rose from 0"
    times = f"{value:.3g} times"
    if times == "1 times":
        times = "just over" if spending.outcome != "within" and value > 1 else "the same as"
    return f"{excerpt(name, 30)} is {times} the old run's"


def _limit(spending: Spending) -> str:
    name, statistic, limit = spending.budget
    if statistic != "ratio":
        return amount(name, limit)
    return "the old run's" if limit == 1 else f"{limit:g} times"
