"""The words of a sentence with their places, and what stands around each."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from functools import lru_cache
from operator import attrgetter
from typing import NamedTuple

from calibrate.text.support import ContentWord, terms_in
from calibrate.text.support.terms import Weights
from calibrate.text.words import fold

Span = tuple[int, int]

# A character of a script that has no spaces, a number with its separators, or a word.
_SPACELESS = "\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff"
_WORD = re.compile(
    rf"[{_SPACELESS}]|\d+(?:[.,]\d+)+|(?:[^\W_{_SPACELESS}]|[\u0300-\u036f\u0900-\u0dff]|['’](?=\w))+"
)
_ITEM_NUMBER = re.compile(r"^[ \t*#>]*+\(?\d{1,3}[.)](?=[ \t]+\S)", re.MULTILINE)
#: A term tells less about a figure or a name with each term that stands between them.
_DECAY = 0.85


class Word(NamedTuple):
    start: int
    end: int
    folded: str
    #: Its stem, or nothing for a function word.
    key: str


@lru_cache(maxsize=256)
def words_of(text: str) -> tuple[Word, ...]:
    return tuple(Word(*match.span(), *_forms(match[0])) for match in _WORD.finditer(text))


def blanked(text: str, spans: Iterable[Span]) -> str:
    """Blanks for the spans keep every other word in its place."""
    characters = list(text)
    for start, end in spans:
        characters[start:end] = " " * (end - start)
    return "".join(characters)


def without_item_numbers(text: str) -> str:
    """The text with blanks for the numbers of a list's items, so that every word keeps its place."""
    unnumbered, items = _ITEM_NUMBER.subn(lambda number: " " * len(number[0]), text)
    # One number may be the answer, as in "12. There are three rows of four."
    return unnumbered if items > 1 else text


def weights_around(span: Span, words: Sequence[Word]) -> Weights:
    """The weight of each term outside the span, which falls with its distance from it."""
    terms = [word for word in words if word.key]
    before = [word for word in reversed(terms) if word.end <= span[0]]
    after = [word for word in terms if word.start >= span[1]]
    weights: Weights = {}
    for distance, word in [*enumerate(before), *enumerate(after)]:
        weight = ContentWord(word.folded, word.key, False).weight * _DECAY**distance
        weights[word.key] = max(weight, weights.get(word.key, 0))
    return weights


def neighbours(span: Span, words: Sequence[Word]) -> set[tuple[str, str]]:
    """The word "before" the span and the word "after" it. The edge of the sentence is an empty word."""
    last = bisect_right(words, span[0], key=attrgetter("end"))
    first = bisect_left(words, span[1], key=attrgetter("start"))
    sides = words[max(last - 1, 0) : last], words[first : first + 1]
    before, after = ("".join(word.key or word.folded for word in side) for side in sides)
    return {("before", before), ("after", after)}


@lru_cache(maxsize=1 << 16)
def _forms(written: str) -> tuple[str, str]:
    return fold(written), next((term.key for term in terms_in(written)), "")
