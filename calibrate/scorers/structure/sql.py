"""SQL that may reach the reference's answer in another way."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from calibrate.scorers.base import Score
from calibrate.scorers.pairs import PairScorer
from calibrate.text.structure import Unreadable, summary


@dataclass(frozen=True, kw_only=True)
class SqlSimilarity(PairScorer):
    """Share of the reference query's tables, columns, values and operators that the output's SQL has.

    It is 0 if the output contradicts a condition, as `<` for `>` or OR for AND does, or has another
    aggregate, limit or direction of sort, or lacks a filter. No query is run. `dialect` is sqlglot's name for
    the SQL, by default "sqlite".
    """

    dialect: str | None = None

    reads = "reply"
    family = "sql"
    usual_fields = ("reference",)

    def __post_init__(self) -> None:
        if self.dialect is not None:
            from calibrate.text.structure.sql import require_dialect

            require_dialect(self.dialect)

    @classmethod
    def file_format(cls, settings: Mapping[str, Any]) -> int:
        return 3

    def compare(self, output: str, target: str) -> Score:
        from calibrate.text.structure import sql
        from calibrate.text.structure.sql.overlap import overlap

        try:
            diff = sql.compare_texts(output, target, self.dialect)
        except Unreadable as error:
            return Score(None, f"in the {self.needs()}, {error}")
        if diff.error or diff.passed:
            return Score(float(diff.passed), diff.error)
        return Score(overlap(output, target, self.dialect), summary(diff))
