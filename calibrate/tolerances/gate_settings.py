"""What a user may set for a comparison of two runs."""

import math
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from calibrate.errors import InputError, nearest
from calibrate.stats.gate import checked_rate

ALPHA = 0.05
#: The rule's test gets this share of the false alarms. The guards and the other counts share the rest.
RULE_SHARE = 0.9
MARGIN = 0.03

#: By the name of a number, such as latency, its limits: ``{"latency": {"p95": 2.0}}``.
Budgets = Mapping[str, Mapping[str, float]]

STATISTICS = ("mean", "median", "p50", "p90", "p95", "p99", "max", "total", "ratio")
_EXAMPLE = "{ latency = { p95 = 2.0 }, cost = { ratio = 1.5 } }"


class Budget(NamedTuple):
    """One limit on one of the numbers that come with a run's rows."""

    name: str
    #: One of ``STATISTICS``. A ``ratio`` is to the baseline.
    statistic: str
    limit: float


class GateSettings:
    def __init__(
        self,
        alpha: float = ALPHA,
        margin: float = MARGIN,
        ignore: Sequence[str] = (),
        goldens: str | Path | None = None,
        *,
        text: bool = True,
        min_pass_rate: float | None = None,
        budgets: Budgets | None = None,
    ) -> None:
        if not _is_number(alpha) or not 0 < alpha < 0.5:
            raise InputError(
                f"alpha is {alpha!r}. Give a chance of a false alarm between 0 and 0.5, such as 0.05."
            )
        if not _is_number(margin) or not 0 <= margin < 1:
            raise InputError(f"margin is {margin!r}. Give a share from 0 to under 1: 0.03 means 3 points.")
        texts = [ignore] if isinstance(ignore, str) else ignore
        if not isinstance(texts, Sequence) or not all(
            isinstance(each, str) and each.strip() for each in texts
        ):
            raise InputError(f"ignore is {ignore!r}. Give texts that are not blank, such as a footer.")
        #: The chance of a false alarm, which all the tests of one comparison share.
        self.alpha = alpha
        #: The smallest drop in the mean chance of passing that matters.
        self.margin = margin
        #: Texts that are no part of any answer.
        self.ignore = tuple(texts)
        #: Labelled rows to use beside the fit's.
        self.goldens = Path(goldens) if goldens else None
        #: Whether the result may quote the rows.
        self.text = text
        #: The share of the new run's outputs that must pass, whatever the baseline's was.
        self.min_pass_rate = None if min_pass_rate is None else checked_rate(min_pass_rate)
        self.budgets = () if budgets is None else tuple(_checked_budgets(budgets))

    def keywords(self) -> dict[str, Any]:
        """The arguments that give these settings again, as JSON values and less the defaults."""
        budgets: dict[str, dict[str, float]] = {}
        for budget in self.budgets:
            budgets.setdefault(budget.name, {})[budget.statistic] = budget.limit
        usual = vars(GateSettings())
        given = {name: value for name, value in vars(self).items() if value != usual[name]}
        plain = {"budgets": budgets, "goldens": self.goldens and str(self.goldens.resolve())}
        return {name: plain.get(name, value) for name, value in given.items()}


def _checked_budgets(budgets: object) -> Iterator[Budget]:
    if not isinstance(budgets, Mapping):
        raise InputError(f"budgets is {budgets!r}. Give a table of limits, such as {_EXAMPLE}.")
    for name, limits in budgets.items():
        if not isinstance(name, str) or not name.strip() or not isinstance(limits, Mapping) or not limits:
            raise InputError(
                f"budgets.{name} is {limits!r}. Name a number, and say what of it to limit: {_EXAMPLE}."
            )
        for statistic, limit in limits.items():
            yield _checked_budget(name, statistic, limit)


def _checked_budget(name: str, statistic: str, limit: float) -> Budget:
    if statistic not in STATISTICS:
        raise InputError(
            f'budgets.{name} has no limit called "{statistic}".{nearest(str(statistic), STATISTICS)} '
            f"The limits are: {', '.join(STATISTICS)}."
        )
    where = f"budgets.{name}.{statistic} is {limit!r}."
    if statistic == "ratio" and not (_is_number(limit) and 1 <= limit < math.inf):
        raise InputError(f"{where} Give a number from 1 up: 1.5 allows half as much again as the baseline.")
    if not (_is_number(limit) and 0 <= limit < math.inf):
        raise InputError(f"{where} Give a number from 0 up, with no unit. Latency is in seconds.")
    return Budget(name, statistic, float(limit))


def _is_number(value: object) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool)
