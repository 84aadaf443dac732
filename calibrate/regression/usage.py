"""What comes with a run's rows: latency, cost and other numbers, and what the function says of itself."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Mapping

from calibrate.goldens import Row
from calibrate.goldens.row import HISTORY, TOOL_CALLS

TURNS = "turns"
#: The fields in which a function says what answered.
SETUP_FIELDS = ("model", "prompt_version", "temperature")

_TIMING = re.compile(r"latenc|duration|elapsed|seconds|ttft|_ms$|(?:^|_)time(?:_to_|_s$|$)", re.IGNORECASE)
_USAGE = re.compile(r"latenc|cost|price_usd|tokens|turns|duration|elapsed|seconds|_ms$", re.IGNORECASE)
_MILLISECONDS = re.compile(r"(?i:[\W_]ms\W?$|millis)|[a-z]Ms$")
_COST = re.compile(r"cost|price_usd", re.IGNORECASE)
_MOST_NAMES = _MOST_VALUES = 20


def is_usage(name: str, value: object) -> bool:
    """Whether one of a row's own fields says what its output cost."""
    return type(value) in (int, float) and bool(_USAGE.search(name))


def is_cost(name: str) -> bool:
    return bool(_COST.search(name))


def seconds_in(name: str) -> float | None:
    """The seconds in one unit of a timing. ``None`` for a number that is no timing."""
    if not _TIMING.search(name):
        return None
    return 0.001 if _MILLISECONDS.search(name) else 1.0


def counted_calls(row: Row) -> int:
    calls = row.extra.get(TOOL_CALLS)
    return len(calls) if isinstance(calls, list | tuple) else int(bool(calls))


def counted_turns(row: Row) -> int:
    """For a row that gives no number: its reply, its tool calls, and the assistant's earlier messages."""
    history = row.extra.get(HISTORY)
    earlier = history if isinstance(history, list | tuple) else ()
    replies = sum(isinstance(turn, Mapping) and turn.get("role") == "assistant" for turn in earlier)
    return 1 + counted_calls(row) + replies


class Usage:
    """The mean of each of a run's ``scores``, and of its own fields for latency, cost, tokens and turns."""

    def __init__(self) -> None:
        self._sums: dict[str, float] = defaultdict(float)
        self._counts: Counter[str] = Counter()
        self._rows = self._turns = 0
        #: Whether any row has a history or tool calls, from which to count turns.
        self.has_turns = False
        #: For each of ``SETUP_FIELDS`` that the rows have, its values.
        self.setup: dict[str, dict[str, None]] = defaultdict(dict)

    def add(self, row: Row) -> None:
        if row.no_output is not None:
            return
        self._rows += 1
        self._turns += counted_turns(row) if row.extra else 1
        if not row.scores and not row.extra:
            return
        self.has_turns |= TOOL_CALLS in row.extra or HISTORY in row.extra
        reported = {name: value for name, value in row.extra.items() if is_usage(name, value)}
        for name, value in {**reported, **row.scores}.items():
            if abs(value) < 1e300 and (name in self._sums or len(self._sums) < _MOST_NAMES):
                self._sums[name] += value
                self._counts[name] += 1
        for name in SETUP_FIELDS:
            given = row.extra.get(name)
            if isinstance(given, str | int | float) and given != "" and len(self.setup[name]) < _MOST_VALUES:
                self.setup[name][f"{given:g}" if isinstance(given, float) else str(given)] = None

    def means(self, *, count_turns: bool = False) -> dict[str, float]:
        means = {name: total / self._counts[name] for name, total in self._sums.items()}
        if count_turns and self._rows:
            means.setdefault(TURNS, self._turns / self._rows)
        return {name: mean for name, mean in means.items() if math.isfinite(mean)}


def paired_means(old: Usage, new: Usage) -> dict[str, tuple[float | None, float]]:
    """The old and the new mean of each number that the new run has."""
    count_turns = old.has_turns or new.has_turns
    before, after = old.means(count_turns=count_turns), new.means(count_turns=count_turns)
    return {
        name: (before.get(name), mean)
        for name, mean in after.items()
        if name in before or is_usage(name, mean)
    }


def changes_of_setup(old: Usage, new: Usage) -> dict[str, tuple[list[str], list[str]]]:
    """The old and the new values of each of ``SETUP_FIELDS`` that differs."""
    values = {
        name: (sorted(old.setup.get(name, ())), sorted(new.setup.get(name, ()))) for name in SETUP_FIELDS
    }
    return {name: (before, after) for name, (before, after) in values.items() if before != after}


def latency_and_cost(means: Mapping[str, float]) -> tuple[float | None, float | None]:
    """Of a run's means, the latency in seconds and the cost, under whichever names the rows give them."""
    names = sorted(means, key=lambda name: (not name.casefold().startswith(("latency", "cost")), len(name)))
    latencies = (means[name] * unit for name in names if (unit := seconds_in(name)))
    return next(latencies, None), next((means[name] for name in names if is_cost(name)), None)
