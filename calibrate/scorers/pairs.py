"""Base classes of the scorers that compare an output with its reference, context or input."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import ClassVar, Self

from calibrate.display import excerpt
from calibrate.errors import InputError
from calibrate.goldens.conversation import TurnsIn, with_given
from calibrate.goldens.row import HISTORY, TOOL_CALLS, Row
from calibrate.scorers.base import Against, RowScorer, Score


@dataclass(frozen=True, kw_only=True)
class PairScorer(RowScorer):
    """A scorer that compares the output with another field. Of several references, the best counts."""

    against: Against | None = None

    #: The fields to compare with when ``against`` is not set; the first that is present counts.
    usual_fields: ClassVar[tuple[Against, ...]] = ("reference", "context")
    #: Set by a scorer of grounding, which then gets tool results as context, and earlier turns in this field.
    turns_in: ClassVar[TurnsIn | None] = None

    def compare(self, output: str, target: str) -> Score:
        raise NotImplementedError

    def viewed(self, row: Row) -> Row:
        return super().viewed(self.with_given(row))

    def extra_keys(self) -> tuple[str, ...] | None:
        return (HISTORY, TOOL_CALLS) if self.turns_in else ()

    def needs(self) -> str:
        return " or ".join(self._candidates())

    def bound_to(self, rows: Sequence[Row]) -> Self:
        """Where rows differ in the field that they have, the choice is left to each row."""
        given = map(self.with_given, rows)
        if fields_read := {self.field_of(row) for row in given if self.targets(row)}:
            return replace(self, against=fields_read.pop()) if len(fields_read) == 1 else self
        raise InputError(
            f"it compares the output with the {self.needs()}, and no row has one.\n"
            "Add that field, name its column with --map, or choose a metric that reads the output alone."
        )

    def field_of(self, row: Row) -> Against:
        """The field that this row is compared with."""
        names = self._candidates()
        return next((name for name in names if self._has(row, name)), names[0])

    def targets(self, row: Row) -> tuple[str, ...]:
        """The alternatives to compare with. The passages of a context form one text."""
        for name in self._candidates():
            if self._has(row, name):
                return ("\n\n".join(row.texts(name)),) if name == "context" else row.texts(name)
        return ()

    def score_row(self, row: Row) -> Score:
        targets = self.targets(row)
        return self.best([self.compare(row.output, target) for target in targets], targets)

    def best(self, scores: Sequence[Score], targets: Sequence[str]) -> Score:
        """The best of one row's scores, with a reason that names the reference that gave it."""
        if len(scores) == 1:
            return scores[0]
        if not scores:
            return Score(None, f"the row has no {self.needs()}")
        sign = -1 if self.direction == "lower" else 1
        scored = [(sign * s.value, -index) for index, s in enumerate(scores) if s.value is not None]
        if not scored:
            return scores[0]
        index = -max(scored)[1]
        value, reason = scores[index]
        closest = f'closest is reference {index + 1}, "{excerpt(targets[index], 50)}"'
        return scores[index].changed(value, f"{reason}; {closest}" if reason else closest)

    def with_given(self, row: Row) -> Row:
        """The row with the facts that its conversation gives, if this scorer takes them."""
        if not (self.turns_in and row.trace):
            return row
        return with_given(row, self.field_of(with_given(row, "context")), self.turns_in)

    def _has(self, row: Row, name: Against) -> bool:
        """To a scorer of grounding, an empty retrieval is a context: one that supports nothing."""
        return bool(row.texts(name) or (name == "context" and self.turns_in and row.retrieved_nothing))

    def _candidates(self) -> tuple[Against, ...]:
        return (self.against,) if self.against else self.usual_fields


@dataclass(frozen=True, kw_only=True)
class FallbackScorer(PairScorer):
    """A scorer that compares the output with one of its own settings, and without that, with a field."""

    own_setting: ClassVar[str]
    usual_fields = ("reference",)

    def score_own(self, output: str) -> Score:
        raise NotImplementedError

    def needs(self) -> str:
        return "" if self._has_own() else super().needs()

    def bound_to(self, rows: Sequence[Row]) -> Self:
        return self if self._has_own() else super().bound_to(rows)

    def score_row(self, row: Row) -> Score:
        if self._has_own():
            return self.score_own(row.output)
        if not self.targets(row):
            return Score(None, f'the row has no {self.needs()}, and "{self.own_setting}" is not set')
        return super().score_row(row)

    def _has_own(self) -> bool:
        return getattr(self, self.own_setting) is not None
