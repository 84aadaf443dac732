"""Numbers that come with the row: another tool's metric, latency, cost."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

from calibrate.display import excerpt, some
from calibrate.errors import InputError, nearest
from calibrate.goldens.inherited import outdated, why_outdated
from calibrate.goldens.labels import USUAL_WORDS
from calibrate.goldens.row import Row
from calibrate.scorers.base import RowScorer, Score


@dataclass(frozen=True, kw_only=True)
class Column(RowScorer):
    """A number from the row's `scores` or a numeric column, named as `column:NAME`.

    A verdict in words is a number too: pass, yes and true are 1, and fail, no and false are 0.
    """

    column: str

    reads = "raw"
    direction = "either"
    noise = 0.0

    def needs(self) -> str:
        return "the named column"

    def extra_keys(self) -> tuple[str, ...]:
        return (self.column,)

    def bound_to(self, rows: Sequence[Row]) -> Self:
        if any(self.score_row(row).value is not None for row in rows):
            return self
        names = sorted({name for row in rows for name in (*row.scores, *row.extra)})
        raise InputError(
            f'no row has a number under "{self.column}".{nearest(self.column, set(names) - {self.column})}\n'
            f"The rows' other columns are: {some(names, 12) or 'none'}."
        )

    def score_row(self, row: Row) -> Score:
        old = outdated(row)
        values = {**row.extra, **dict.fromkeys(old), **row.scores}
        value = values.get(self.column)
        if value is None:
            value = next((v for k, v in values.items() if k.casefold() == self.column.casefold()), None)
        if value is None and self.column.casefold() in map(str.casefold, old):
            return Score(None, why_outdated(self.column))
        if value is None or value == "":
            return Score(None, f'the row has no "{self.column}"')
        try:
            return Score(float(value))
        except (TypeError, ValueError, OverflowError):
            if isinstance(value, str) and USUAL_WORDS.knows(value) and (label := USUAL_WORDS.read(value)):
                return Score(float(label == "pass"))
            return Score(None, f'"{self.column}" is "{excerpt(str(value), 40)}", not a number')
