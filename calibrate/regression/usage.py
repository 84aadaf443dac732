"""Latency, cost and the other numbers that come with a run's rows."""

import math
import re
from collections import Counter, defaultdict

from calibrate.goldens import Row

_USAGE = re.compile(r"latenc|cost|price_usd|tokens|turns|duration|elapsed|seconds|_ms$", re.IGNORECASE)
_MOST_NAMES = 20


def is_usage(name: str, value: object) -> bool:
    """Whether one of a row's own fields says what its output cost."""
    return type(value) in (int, float) and bool(_USAGE.search(name))


class Usage:
    """The mean of each of a run's ``scores``, and of its own fields for latency, cost, tokens and turns."""

    def __init__(self) -> None:
        self._sums: dict[str, float] = defaultdict(float)
        self._counts: Counter[str] = Counter()

    def add(self, row: Row) -> None:
        if not row.scores and not row.extra:
            return
        own = {name: value for name, value in row.extra.items() if is_usage(name, value)}
        for name, value in {**own, **row.scores}.items():
            if abs(value) < 1e300 and (name in self._sums or len(self._sums) < _MOST_NAMES):
                self._sums[name] += value
                self._counts[name] += 1

    def means(self) -> dict[str, float]:
        means = {name: total / self._counts[name] for name, total in self._sums.items()}
        return {name: mean for name, mean in means.items() if math.isfinite(mean)}
