"""Whether the output and the reference give the same numbers."""

from dataclasses import dataclass
from typing import Literal

from calibrate.display import excerpt, some
from calibrate.goldens.conversation import TurnsIn
from calibrate.goldens.row import Row
from calibrate.scorers.base import NONE_FOUND, Absent, PairScorer, Score
from calibrate.stats.bounds import Bounds
from calibrate.text.answer import content_of
from calibrate.text.conclusion import figures_of, marked_answer
from calibrate.text.quantities import Quantity, Stated, claimed, distance, quantities_in, scales_in


@dataclass(frozen=True, kw_only=True)
class Numbers(PairScorer):
    """Share of the reference's numbers that the output has; for a context, of the output's found there.

    Amounts, dates, clock times and versions count, however they are written. Two amounts agree when they are
    equal, in any units of one kind, or one is the other rounded by under 10% (20% after "about", 5% across
    units). A figure with no unit agrees with that figure in any unit. The input or a table's heading may give
    the scale, as with "in millions". Number words and the names of units are read in English.
    """

    #: recall: none of their numbers is missing. precision: none of the output's is made up.
    mode: Literal["recall", "precision"] | None = None

    version = 3
    skips_invisible = True
    family = "numbers"
    default_bounds = Bounds(min=1)

    @property
    def turns_in(self) -> TurnsIn | None:  # type: ignore[override]
        return None if self.mode == "recall" else "context"

    def score_row(self, row: Row) -> Score:
        precision = self.mode == "precision" or (self.mode is None and self.field_of(row) == "context")
        what = f"numbers not in the {self.against or 'source'}" if precision else "missing numbers"

        def share(target: str) -> Score:
            claims, source = (row.output, target) if precision else (target, row.output)
            wanted = claimed(claims)
            absent = _unconfirmed(wanted, [source], _scales(row, target))
            return Score(1 - len(absent) / len(wanted), f"{what}: {some(absent)}") if absent else Score(1.0)

        return self.best([share(target) for target in self.targets(row)], self.targets(row))


class WrongNumber(PairScorer):
    """1 when the output lacks one of the reference's numbers and gives another; leaving one out is fine."""

    direction = "lower"
    version = 3
    skips_invisible = True
    family = "numbers"
    default_bounds = Bounds(max=0.5)
    turns_in = "input"

    def score_row(self, row: Row) -> Score:
        return self.best([_swapped(row, target) for target in self.targets(row)], self.targets(row))


def _swapped(row: Row, target: str) -> Score:
    scales = _scales(row, target)
    # Repeating a number from the question is no claim.
    added = _unconfirmed(claimed(row.output), [target, row.input or ""], scales)
    if added and (missing := _unconfirmed(claimed(target), [row.output], scales)):
        return Score(1.0, f"it gives {some(added, 3)}, and not {some(missing, 3)}")
    return Score(0.0)


def _scales(row: Row, target: str) -> tuple[int, ...]:
    return scales_in(row.input or "", target, row.output)


def _unconfirmed(claims: list[Quantity], sources: list[str], scales: tuple[int, ...]) -> list[str]:
    if not claims:
        return []
    stated = Stated((quantity for source in sources for quantity in quantities_in(source)), scales)
    return [claim.text for claim in claims if claim not in stated]


@dataclass(frozen=True, kw_only=True)
class NumberError(PairScorer):
    """Distance of the output's number from the reference's; `max` is the tolerance.

    With `relative = true` it is a share of the reference's, unless that is 0. Of several numbers in a text,
    `pick` takes the "first" or the "last", which yields to one in a box or after "Answer:". It is converted
    to the reference's unit. An output with no number fails a check, and has no score in a fit.
    """

    relative: bool = False
    pick: Literal["last", "first"] = "last"

    reads = "reply"
    direction = "lower"
    version = 3
    skips_invisible = True
    family = "numbers"
    default_bounds = NONE_FOUND
    usual_fields = ("reference",)

    def score_row(self, row: Row) -> Score:
        targets = self.targets(row)
        return self.best([self._error(row.output, text, _scales(row, text)) for text in targets], targets)

    def _error(self, output: str, target: str, scales: tuple[int, ...]) -> Score:
        got, wanted = self._number(output), self._number(target)
        if wanted is None:
            return Score(None, f"the {self.needs()} has no number")
        if got is None:
            return Absent(None, "the output has no number")
        error = distance(got, wanted, scales) / (abs(wanted.value) if self.relative and wanted.value else 1)
        return Score(float(error), f"{excerpt(got.text)} instead of {excerpt(wanted.text)}" if error else "")

    def _number(self, text: str) -> Quantity | None:
        """One that the text marks as its answer goes before the last."""
        if self.pick == "last" and claimed(marked_answer(text) or ""):
            return figures_of(text)[-1]
        found = [quantity for quantity in quantities_in(content_of(text)) if quantity.firm]
        return found[-1 if self.pick == "last" else 0] if found else None
