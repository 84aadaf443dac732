"""Whether the output and the reference give the same numbers."""

from dataclasses import dataclass
from typing import Literal

from calibrate.display import excerpt, some
from calibrate.goldens.conversation import TurnsIn
from calibrate.goldens.row import Row
from calibrate.scorers.base import NONE_FOUND, Absent, Score, row_languages
from calibrate.scorers.grounding.row_figures import RowFigures
from calibrate.scorers.pairs import PairScorer
from calibrate.stats.bounds import Bounds
from calibrate.text.foreign.identify import Languages
from calibrate.text.quantities import (
    Quantity,
    claimed,
    distance,
    quantities_in,
    scales_in,
)
from calibrate.text.replies.answer import content_of
from calibrate.text.replies.conclusion import figures_of, marked_answer


@dataclass(frozen=True, kw_only=True)
class Numbers(PairScorer):
    """Share of the reference's numbers that the output has; for a context, of the output's found there.

    Amounts, dates, clock times and versions count, however they are written. Two amounts agree when they are
    equal, in any units of one kind, or one is the other rounded by under 10% (20% after "about", 5% across
    units). A figure with no unit agrees with that figure in any unit. A table's heading may give the unit,
    and it or the input the scale, as with "in millions". A figure that repeats the question is not made up,
    unless the output confirms it or puts it in the place of the source's. Nor is one that follows from a
    context by arithmetic, as for `wrong_details`.

    Number words are read in about 80 languages, and units, currencies and months in more, from Unicode's
    CLDR. In another language, a row whose figures may differ in words that cannot be read has no score.
    """

    #: recall: none of their numbers is missing. precision: none of the output's is made up.
    mode: Literal["recall", "precision"] | None = None

    version = 4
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
            figures = RowFigures(row, target, is_context=self.field_of(row) == "context")
            if not (absent := figures.added() if precision else figures.missing()):
                return figures.unless_unread(Score(1.0))
            wanted = (
                figures.claims_of(row.output, target) if precision else figures.claims_of(target, row.output)
            )
            return Score(1 - len(absent) / len(wanted), f"{what}: {some(absent)}")

        return self.best([share(target) for target in self.targets(row)], self.targets(row))


class WrongNumber(PairScorer):
    """1 when the output lacks one of the reference's numbers and gives another; leaving one out is fine."""

    direction = "lower"
    version = 4
    skips_invisible = True
    family = "numbers"
    default_bounds = Bounds(max=0.5)
    turns_in = "input"

    def score_row(self, row: Row) -> Score:
        targets, is_context = self.targets(row), self.field_of(row) == "context"
        scores = [_swapped(RowFigures(row, target, is_context=is_context)) for target in targets]
        return self.best(scores, targets)


def _swapped(figures: RowFigures) -> Score:
    added = figures.added()
    if added and (missing := figures.missing()):
        return Score(1.0, f"it gives {some(added, 3)}, and not {some(missing, 3)}")
    return figures.unless_unread(Score(0.0))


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
    version = 4
    skips_invisible = True
    family = "numbers"
    default_bounds = NONE_FOUND
    usual_fields = ("reference",)

    def score_row(self, row: Row) -> Score:
        targets = self.targets(row)
        return self.best([self._error(row, text) for text in targets], targets)

    def _error(self, row: Row, target: str) -> Score:
        languages, scales = row_languages(row), scales_in(row.input or "", target, row.output)
        got, wanted = self._number(row.output, languages), self._number(target, languages)
        if wanted is None:
            return Score(None, f"the {self.needs()} has no number")
        if got is None:
            return Absent(None, "the output has no number")
        error = distance(got, wanted, scales) / (abs(wanted.value) if self.relative and wanted.value else 1)
        return Score(float(error), f"{excerpt(got.text)} instead of {excerpt(wanted.text)}" if error else "")

    def _number(self, text: str, languages: Languages) -> Quantity | None:
        """One that the text marks as its answer goes before the last."""
        if self.pick == "last" and claimed(marked_answer(text) or "", languages):
            return figures_of(text, languages=languages)[-1]
        found = [quantity for quantity in quantities_in(content_of(text), languages) if quantity.firm]
        return found[-1 if self.pick == "last" else 0] if found else None
