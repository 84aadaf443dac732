"""Budgets: limits on the latency, cost and other numbers that come with a run's rows."""

import math
from collections.abc import Sequence
from typing import Any, Literal, NamedTuple

import numpy as np

from calibrate.goldens import Row
from calibrate.goldens.row import TOOL_CALLS
from calibrate.regression.checks import is_budget
from calibrate.regression.rows import ComparedInput, RunRow, StoredRun
from calibrate.regression.usage import TURNS, counted_calls, counted_turns, is_cost, paired_means, seconds_in
from calibrate.scorers.custom.column import Column
from calibrate.stats.timings import is_slower, without_stalls
from calibrate.tolerances import Tolerances
from calibrate.tolerances.gate_settings import Budget

#: ``noise`` is over the limit only through stalled calls or jitter. The last two could not be measured.
Outcome = Literal["within", "noise", "over", "not in the new run", "not in the old run"]

_PERCENTILES = {"median": 50, "p50": 50, "p90": 90, "p95": 95, "p99": 99, "max": 100}
#: Three costs of 0.1 are within a total of 0.3, though they add up to a hair more.
_ROUNDING = 1 + 1e-9
#: A cost or a latency that is so many times the old run's is pointed out, though it has no budget.
_LEAP = 3
#: Sums of larger numbers overflow.
_LARGEST = 1e300


class Spending(NamedTuple):
    """A budget, and what the new run measured against it."""

    budget: Budget
    outcome: Outcome
    #: The statistic. Of a ratio, it leaves stalled calls out.
    value: float | None = None
    #: The ids of the inputs that are over the limit, from the highest.
    ids: tuple[str, ...] = ()

    def to_dict(self) -> dict[str, Any]:
        """JSON has no infinity, which a ratio to nothing is."""
        value = None if self.value == math.inf else self.value
        return {**self.budget._asdict(), "value": value, "outcome": self.outcome}


def measure_budget(
    budget: Budget, inputs: Sequence[ComparedInput], old: StoredRun, new: StoredRun
) -> Spending:
    """A ratio is of the inputs that both runs have. Any other limit is on all the new run's outputs."""
    can_count = old.usage.has_turns or new.usage.has_turns
    after = [_numbers(budget.name, each.new, new, can_count) for each in inputs]
    if not any(after):
        return Spending(budget, "not in the new run")
    ids = [each.id for each in inputs]
    if budget.statistic != "ratio":
        return _against_limit(budget, ids, after)
    before = [_numbers(budget.name, each.old, old, can_count) for each in inputs]
    shared = [(name, was, now) for name, was, now in zip(ids, before, after, strict=True) if was and now]
    return (
        _against_baseline(budget, *zip(*shared, strict=True))
        if shared
        else Spending(budget, "not in the old run")
    )


def unbudgeted_leaps(
    tolerances: Tolerances,
    budgets: Sequence[Budget],
    inputs: Sequence[ComparedInput],
    old: StoredRun,
    new: StoredRun,
) -> list[Spending]:
    """Each cost or timing with no limit that is many times the old run's, stalls and jitter aside."""
    scorers = [check.metric.scorer for check in tolerances.checks if is_budget(check)]
    limited = [
        *(each.name for each in budgets),
        *(each.column for each in scorers if isinstance(each, Column)),
    ]
    risen = [
        name
        for name, (before, after) in paired_means(old.usage, new.usage).items()
        if before and after > _LEAP * before > 0 and (is_cost(name) or seconds_in(name))
    ]
    unlimited = [name for name in risen if name.casefold() not in map(str.casefold, limited)]
    measured = (measure_budget(Budget(name, "ratio", _LEAP), inputs, old, new) for name in unlimited)
    return [each for each in measured if each.outcome == "over"]


def newly_over_a_check(inputs: Sequence[ComparedInput]) -> dict[str, list[str]]:
    """For each required ``column:`` check with a ``max``, the ids of the inputs that are newly over it."""
    ids: dict[str, list[str]] = {}
    for each in inputs:
        for name in dict.fromkeys(name for row in each.new for name in row.over_budget):
            if not any(name in row.over_budget for row in each.old):
                ids.setdefault(name, []).append(each.id)
    return ids


def number_of(name: str, row: Row, can_count: bool = False) -> float | None:
    """As a ``column:`` check reads it. With ``can_count``, turns and tool calls need not be given."""
    value = Column(column=name).score_row(row).value
    if value is None and can_count and name in (TURNS, TOOL_CALLS):
        return counted_turns(row) if name == TURNS else counted_calls(row)
    return value if value is not None and abs(value) < _LARGEST else None


def _numbers(name: str, rows: Sequence[RunRow], run: StoredRun, can_count: bool) -> list[float]:
    values = (number_of(name, run.given(row), can_count) for row in rows if not row.failed_call)
    return [value for value in values if value is not None]


def _against_limit(budget: Budget, ids: Sequence[str], numbers: Sequence[Sequence[float]]) -> Spending:
    values = np.concatenate(numbers)
    value, limit = _statistic(budget.statistic, values), budget.limit * _ROUNDING
    if value <= limit:
        return Spending(budget, "within", value)
    # A `max` is asked of every call, so it forgives none.
    may_stall = seconds_in(budget.name) and budget.statistic != "max"
    if may_stall and _statistic(budget.statistic, without_stalls(values)) <= limit:
        return Spending(budget, "noise", value)
    for_each = budget.limit / len(values) if budget.statistic == "total" else budget.limit
    return Spending(
        budget, "over", value, _over(ids, [max(samples, default=0) - for_each for samples in numbers])
    )


def _against_baseline(
    budget: Budget, ids: Sequence[str], before: Sequence[Sequence[float]], after: Sequence[Sequence[float]]
) -> Spending:
    old, new = (np.array([np.mean(samples) for samples in run]) for run in (before, after))
    over = _over(ids, (new - budget.limit * old).tolist())
    if unit := seconds_in(budget.name):
        old, new = np.concatenate(before) * unit, np.concatenate(after) * unit
        ratio = _ratio(without_stalls(old).mean(), without_stalls(new).mean())
        if ratio > budget.limit and not is_slower(old, new, budget.limit):
            return Spending(budget, "noise", ratio)
    else:
        ratio = _ratio(old.mean(), new.mean())
    if ratio <= budget.limit * _ROUNDING:
        return Spending(budget, "within", ratio)
    return Spending(budget, "over", ratio, over)


def _statistic(name: str, values: np.ndarray) -> float:
    if name in _PERCENTILES:
        return float(np.percentile(values, _PERCENTILES[name], method="inverted_cdf"))
    return float(values.sum() if name == "total" else values.mean())


def _ratio(old: float, new: float) -> float:
    if old > 0:
        return float(new / old)
    return math.inf if new > old else 1.0


def _over(ids: Sequence[str], excesses: Sequence[float]) -> tuple[str, ...]:
    highest = sorted(zip(ids, excesses, strict=True), key=lambda item: -item[1])
    return tuple(name for name, excess in highest if excess > 0)
