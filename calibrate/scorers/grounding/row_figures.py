"""Which figures an output adds to the text that it is compared with, and which it lacks."""

import re
from collections import defaultdict
from decimal import Decimal
from functools import cached_property

from calibrate.goldens.row import Row
from calibrate.scorers.base import Score, row_languages
from calibrate.text.quantities import (
    Quantity,
    Stated,
    claimed,
    counting_articles,
    has_number_words,
    quantities_in,
    scales_in,
)
from calibrate.text.stems import stem
from calibrate.text.support import source_of
from calibrate.text.support.arithmetic import Arithmetic
from calibrate.text.support.premises import premises
from calibrate.text.words import FUNCTION_WORDS, words

#: How far from a figure the word beside it is looked for, in characters.
_NEARBY = 40
_UNREAD = "the texts differ in words that may be figures, and the number words of their language are unknown"


class RowFigures:
    """The figures of a row's output and of one text that it is compared with, read in the row's languages."""

    def __init__(self, row: Row, target: str, *, is_context: bool = False) -> None:
        self.output, self.target, self.question = row.output, target, row.input or ""
        self.languages = row_languages(row)
        self._passages = row.texts("context") if is_context else ()

    def missing(self) -> list[str]:
        """The target's figures that the output lacks."""
        return [figure.text for figure in self._unconfirmed(self.target, self.output)]

    def added(self) -> list[str]:
        """The output's figures that the target lacks.

        One from the question is no claim, unless the output vouches for it, or it stands where the target has
        another figure. In English, neither is one that follows from a context by arithmetic.
        """
        new = self._unconfirmed(self.output, self.target)
        if new and self.question:
            new = self._not_asked(new)
        written = [figure.text for figure in new]
        if not (written and self._passages) or self.languages.likely:
            return written
        results = Arithmetic(source_of(self._passages), self.question).results_in(self.output, set(written))
        return [text for text in written if text not in results]

    def _not_asked(self, new: list[Quantity]) -> list[Quantity]:
        asked = Stated(premises(self.question, self.output, self.languages), self._scales)
        lost = self._unconfirmed(self.target, self.output) if any(figure in asked for figure in new) else []
        places = {_place(self.target, figure) for figure in lost} - {None}
        return [figure for figure in new if figure not in asked or _place(self.output, figure) in places]

    def unless_unread(self, passed: Score) -> Score:
        """The passing score, or none if the texts may differ in a number or a unit that cannot be read."""
        likely = self.languages.likely[: 1 if self.languages.guessed else None]
        if not likely or any(map(has_number_words, likely)):
            return passed
        ours, theirs = set(words(self.output)), set(words(self.target))
        if ours <= theirs or theirs <= ours:
            return passed
        # The detector names rare languages for short texts, so there the texts must be much alike.
        are_alike = len(ours & theirs) > len(ours - theirs)
        if (self.languages.possible or self.languages.guessed) and not are_alike:
            return passed
        return passed if self._are_all_read() else Score(None, _UNREAD)

    def _are_all_read(self) -> bool:
        """Whether both texts have figures, and each shared one has a known unit or the same next word."""
        wanted, given = self._next_words(self.target), self._next_words(self.output)
        return bool(wanted and given) and all(wanted[value] & given[value] for value in wanted.keys() & given)

    def _next_words(self, text: str) -> dict[Decimal, set[str]]:
        """The words after each of a text's figures. A date, or a figure with a unit, has an empty one."""
        found = defaultdict(set)
        for figure in claimed(text, self.languages):
            is_read = figure.codes or figure.amounts[0].unit
            following = words(text[figure.end : figure.end + _NEARBY])[:1]
            found[figure.value].add("" if is_read else "".join(following))
        return found

    def claims_of(self, text: str, other: str) -> list[Quantity]:
        """The figures that one of the two texts claims."""
        return claimed(text, self.languages) + counting_articles(text, other, self.languages)[:1]

    def _unconfirmed(self, claims: str, source: str) -> list[Quantity]:
        if not (figures := self.claims_of(claims, source)):
            return []
        stated = self._stated(source, *counting_articles(source, claims, self.languages))
        return [figure for figure in figures if figure not in stated]

    def _stated(self, text: str, *others: Quantity) -> Stated:
        return Stated(quantities_in(text, self.languages) + others, self._scales)

    @cached_property
    def _scales(self) -> tuple[int, ...]:
        return scales_in(self.question, self.target, self.output)


def _place(text: str, figure: Quantity) -> tuple[str, str] | None:
    """The last word of content before a figure in its clause, and the kind of the figure."""
    clause = re.split(r"[.,;!?\n]", text[max(figure.start - _NEARBY, 0) : figure.start])[-1]
    content = [word for word in words(clause) if word not in FUNCTION_WORDS]
    unit = figure.amounts[0].unit
    return (stem(content[-1]), unit.kind.split()[0] if unit else figure.kind) if content else None
