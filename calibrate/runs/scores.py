"""What ``score`` prints: a table or JSON lines, a batch at a time."""

import json
from collections import Counter
from collections.abc import Sequence
from itertools import zip_longest
from typing import NamedTuple

from rich.cells import cell_len

from calibrate.display import count, excerpt, printable, some
from calibrate.goldens.row import Row
from calibrate.scorers import Metric, score_metrics
from calibrate.tolerances import Check
from calibrate.tolerances.masking import masked_name, masked_reasons

_NAMED_ROWS = 3
_NUMBER_WIDTH = 6
_ID_WIDTH = 40


class Scored(NamedTuple):
    id: str
    label: str | None
    scores: dict[str, float | None]
    #: Why, for each metric that has no score.
    unscored: dict[str, str]

    def to_json(self) -> str:
        why = {"unscored": self.unscored} if self.unscored else {}
        return json.dumps({"id": self.id, "scores": self.scores, **why})


def score_batch(metrics: Sequence[Metric], checks: Sequence[Check], rows: Sequence[Row]) -> list[Scored]:
    columns = score_metrics(metrics, rows)
    scored = []
    for index, row in enumerate(rows):
        scores = {name: column[index] for name, column in columns.items()}
        causes = {name: score.reason for name, score in scores.items() if score.value is None}
        shown = dict(zip(causes, masked_reasons(list(causes.values()), row, checks), strict=True))
        values = {name: score.value for name, score in scores.items()}
        scored.append(Scored(masked_name(row.id, row, checks), row.label, values, shown))
    return scored


class ScoreTable:
    """The columns are sized on the first rows, since the rest may not have been read yet.

    A Rich table would need them all at once, and takes a millisecond a row: longer than scoring it.
    """

    def __init__(self, names: Sequence[str], first: Sequence[Row]) -> None:
        self._heads = [printable(name).replace("_", "_\0", 1).split("\0") for name in names]
        self._widths = [max(_NUMBER_WIDTH, *map(cell_len, head)) for head in self._heads]
        self._id_width = min(_ID_WIDTH, max(2, *(cell_len(row.id) for row in first)))
        self._labelled = any(row.label for row in first)
        self._decimals: list[int] = []

    def lines(self, rows: Sequence[Scored]) -> list[str]:
        started = bool(self._decimals)
        if not started:
            self._decimals = [_decimals(c) for c in zip(*(r.scores.values() for r in rows), strict=True)]
        lines = [
            self._line(r.id, r.label or "", [*map(_cell, r.scores.values(), self._decimals)]) for r in rows
        ]
        if started:
            return lines
        *above, last = reversed(list(zip_longest(*map(reversed, self._heads), fillvalue="")))
        return [*(self._line("", "", parts) for parts in above), self._line("id", "label", last), *lines]

    def _line(self, id: str, label: str, cells: Sequence[str]) -> str:
        name = " ".join(printable(id).split())
        left = [name + " " * (self._id_width - cell_len(name)), *([f"{label:<5}"] if self._labelled else [])]
        right = [" " * (w - cell_len(cell)) + cell for cell, w in zip(cells, self._widths, strict=True)]
        return "  ".join(left + right).rstrip()


def _decimals(column: Sequence[float | None]) -> int:
    """None for a column of counts."""
    values = [value for value in column if value is not None]
    return 0 if all(value.is_integer() for value in values) and max(values, default=0) > 1 else 3


def _cell(value: float | None, decimals: int) -> str:
    if value is None:
        return "-"
    if abs(value) >= 1e9 or 0 < abs(value) < 5e-4:
        return f"{value:.2g}"
    return f"{value:.{decimals if value.is_integer() else 3}f}"


class Unscored:
    """Counts each metric's missing scores, and remembers the first few rows."""

    def __init__(self) -> None:
        self._counts: Counter[str] = Counter()
        self._first: dict[str, list[Scored]] = {}

    def add(self, rows: Sequence[Scored]) -> None:
        for row in rows:
            for name in row.unscored:
                self._counts[name] += 1
                if self._counts[name] <= _NAMED_ROWS:
                    self._first.setdefault(name, []).append(row)

    def warnings(self) -> list[str]:
        """A line for each cause, with the metrics that share it."""
        causes: dict[str, list[str]] = {}
        for name, rows in self._first.items():
            amount = self._counts[name]
            ids = some([row.id for row in rows]) + (", …" if amount > len(rows) else "")
            cause = f"{count(amount, 'row')} ({ids}): {excerpt(rows[0].unscored[name], 200)}"
            causes.setdefault(cause, []).append(name)
        return [f"{', '.join(names)} could not score {cause}" for cause, names in causes.items()]
