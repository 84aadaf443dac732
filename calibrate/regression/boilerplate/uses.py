"""Where a phrase stands in two runs, and whether it says something of its own there."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence

from calibrate.goldens import Row
from calibrate.goldens.conversation import asked, with_given
from calibrate.regression.boilerplate.phrases import (
    Key,
    Phrase,
    content_words,
)
from calibrate.text.foreign.identify import Languages
from calibrate.text.quantities import Quantity, Stated, claimed, quantities_in
from calibrate.text.replies.answer import content_of
from calibrate.text.words import count_words, sentences

#: A source holds a sentence if one of its own has this share of that sentence's words.
_HELD = 0.75
_TAG_OR_STEP = re.compile(r"</?\w+[^<>]*>|\[\^?[\d, –-]+\]|^\W*(?:step )?\d{1,2}[.:)](?!\d)", re.IGNORECASE)
_ROWS_LOOKED_AT = 12
_LONGEST_ROTATING_WORDS = 40

#: One input's rows in the old run and in the new.
Samples = tuple[Sequence[Row], Sequence[Row]]


class Uses:
    """Where one phrase stands."""

    __slots__ = ("examples", "follows", "new", "old", "places", "text")

    def __init__(self) -> None:
        self.text = ""
        #: The phrase before it, where it was first seen.
        self.follows: Key = ()
        #: The inputs that have it in each run.
        self.old: set[int] = set()
        self.new: set[int] = set()
        self.examples: list[tuple[Row, str]] = []
        self.places: Counter[str] = Counter()

    @property
    def most(self) -> int:
        return max(len(self.old), len(self.new))

    def add(self, number: int, is_new: bool, row: Row, phrase: Phrase, phrases: Sequence[Phrase]) -> None:
        inputs = self.new if is_new else self.old
        if number in inputs:
            return
        inputs.add(number)
        if not self.text:
            place = phrases.index(phrase)
            self.text, self.follows = phrase.text, phrases[place - 1].key if place else ()
        if len(self.examples) < _ROWS_LOOKED_AT:
            self.examples.append((row, phrase.text))
        if len(phrases) == 1:
            self.places["alone in new" if is_new else "alone in old"] += 1
        elif phrase not in (*phrases[:3], *phrases[-3:]):
            self.places["inside"] += 1

    def forget(self, number: int) -> None:
        self.old.discard(number)
        self.new.discard(number)

    def is_an_answer(self) -> bool:
        """Many inputs may have one answer: a class, or a sentence of a passage that they all retrieve."""
        if self.places["alone in old"] > 1:
            return True
        return 3 * sum(_is_held(text, row) for row, text in self.examples) >= len(self.examples)

    def may_rotate(self) -> bool:
        is_short = count_words(self.text) <= _LONGEST_ROTATING_WORDS
        return is_short and not any(self.places.values()) and not figures_in(self.text)


def uses_in(changed: Sequence[Samples], phrases: Sequence[Sequence[Sequence[Phrase]]]) -> dict[Key, Uses]:
    """``phrases`` has those of each row of each input."""
    seen: dict[Key, Uses] = defaultdict(Uses)
    for number, (old, new) in enumerate(changed):
        for index, (row, of_row) in enumerate(zip((*old, *new), phrases[number], strict=True)):
            for phrase in of_row:
                for key in filter(None, (phrase.key, phrase.template)):
                    seen[key].add(number, index >= len(old), row, phrase, of_row)
    return seen


def _is_held(text: str, row: Row) -> bool:
    """Whether a reference or a passage says much the same."""
    terms = content_words(content_of(text))
    references = [content_words(reference) for reference in row.texts("reference")]
    if any(reference and reference <= terms for reference in references):
        return True
    if len(terms) < 2:  # any long text has the word of a heading
        return any(terms and terms <= reference and len(reference) <= 3 for reference in references)
    sources = (*row.texts("reference"), *with_given(row, "context").texts("context"))
    parts = (content_words(sentence) for source in sources for sentence in sentences(source))
    return any(len(terms & part) >= _HELD * len(terms) for part in parts)


def figures_in(sentence: str, languages: Languages | None = None) -> list[Quantity]:
    """A lone "one" is far more often a pronoun."""
    figures = claimed(content_of(_TAG_OR_STEP.sub(" ", sentence)), languages)
    return [figure for figure in figures if figure.text.casefold() != "one"]


def states_a_figure(sentence: str, row: Row) -> bool:
    """Whether it has a figure that the question and the earlier turns do not."""
    figures = figures_in(sentence)
    given = Stated(quantities_in(asked(row))) if figures else ()
    return any(figure not in given for figure in figures)
