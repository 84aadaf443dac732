"""What the words of a sentence cannot show: whose figure or cell it gives, and what it has calculated."""

from collections.abc import Sequence
from typing import NamedTuple

from calibrate.text.quantities import Quantity
from calibrate.text.replies.refusals import refusal_in
from calibrate.text.replies.yes_no import split_verdict
from calibrate.text.support.arithmetic import LONGEST_READ, Arithmetic
from calibrate.text.support.cells import GridReader
from calibrate.text.support.conflicts import Conflict, figure_term
from calibrate.text.support.facts import facts_in, misplaced_figures
from calibrate.text.support.source import SourceIndex
from calibrate.text.support.terms import ContentWord, keys_in, weights_of


class Reading(NamedTuple):
    conflicts: Sequence[Conflict] = ()
    #: The figures that follow from the source's by arithmetic.
    derived: Sequence[Quantity] = ()
    #: The stems of the features on which a grid has given its yes or no.
    settled: frozenset[str] = frozenset()


class CloseReader:
    """Reads the sentences of one text in turn."""

    def __init__(self, source: SourceIndex, asked: str) -> None:
        asked = asked[-LONGEST_READ:]
        self._source = source
        self._arithmetic = Arithmetic(source, asked)
        self._grids = [GridReader(grid, asked, source.flags) for grid in source.grids]
        self._asked = keys_in(asked)

    def read(self, sentence: str, terms: Sequence[ContentWord]) -> Reading:
        if len(sentence) > LONGEST_READ:
            return Reading()
        conflicts = [each for grid in self._grids for each in grid.conflicts(sentence)]
        conflicts = [each for each in conflicts if not self._is_in_prose(each, terms)]
        conflicts += misplaced_figures(sentence, terms, self._source)
        if conflicts and not split_verdict(sentence)[0]:  # only a yes vouches for the question's figure
            conflicts = [each for each in conflicts if not (each.figure and each.term.key in self._asked)]
        doubted = {term.key for term in terms} - self._source.stems
        derived = self._derived(sentence, doubted | {each.term.key for each in conflicts if each.figure})
        conflicts = [each for each in conflicts if each.figure not in derived and not refusal_in(sentence)]
        return Reading(conflicts, derived, frozenset(key for grid in self._grids for key in grid.settled))

    def _derived(self, sentence: str, doubted: set[str]) -> list[Quantity]:
        if not any(key[0].isdigit() for key in doubted):
            return []
        figures = [fact.figure for fact in facts_in(sentence) if figure_term(fact.figure).key in doubted]
        return [figure for figure in figures if self._arithmetic.follows(figure, sentence)]

    def _is_in_prose(self, conflict: Conflict, terms: Sequence[ContentWord]) -> bool:
        """Whether a sentence beside a grid gives the figure for most of these terms."""
        weights, source = weights_of(terms), self._source
        return bool(conflict.figure) and any(
            conflict.term.key in source.keys[at] and 2 * len(source.keys[at] & weights.keys()) > len(weights)
            for at in source.candidates(weights)
            if not source.statements[at].is_field
        )
