"""Shared words and shared runs of characters."""

import math
from collections import Counter
from dataclasses import dataclass
from typing import ClassVar

from calibrate.display import some
from calibrate.errors import InputError
from calibrate.scorers.base import Score
from calibrate.scorers.pairs import PairScorer
from calibrate.text.words import tokens


@dataclass(frozen=True, kw_only=True)
class _Ngrams(PairScorer):
    #: How many words or characters make one n-gram.
    n: int = 1

    version = 3
    characters: ClassVar[bool] = False

    def __post_init__(self) -> None:
        if not 1 <= self.n <= 20:
            raise InputError(f'"n" must be from 1 to 20, not {self.n}.')

    def compare(self, output: str, target: str) -> Score:
        ours, theirs = self._units(output), self._units(target)
        # A text shorter than n is matched whole, so that a one-word answer can still score.
        n = max(1, min(self.n, len(ours), len(theirs)))
        ours_grams, theirs_grams = self._grams(ours, n), self._grams(theirs, n)
        shared = (ours_grams & theirs_grams).total()
        if self.family == "recall":
            return Score(shared / theirs_grams.total(), self._absent("missing", theirs_grams, ours_grams))
        if self.family == "precision":
            return Score(shared / max(ours_grams.total(), 1), self._absent("added", ours_grams, theirs_grams))
        return Score(2 * shared / (ours_grams.total() + theirs_grams.total()))

    def _units(self, value: str) -> str | list[str]:
        found = tokens(value)
        return (f" {' '.join(found)} " if found else "") if self.characters else found

    def _grams(self, units: str | list[str], n: int) -> Counter[str]:
        if isinstance(units, str):
            return Counter([units[i : i + n] for i in range(len(units) - n + 1)])
        return Counter(units if n == 1 else [" ".join(units[i : i + n]) for i in range(len(units) - n + 1)])

    def _absent(self, what: str, grams: Counter[str], other: Counter[str]) -> str:
        absent = [] if self.characters else [gram for gram in grams if gram not in other]
        return f"{what}: {some(absent, 6)}" if absent else ""


@dataclass(frozen=True, kw_only=True)
class _CharNgrams(_Ngrams):
    n: int = 3

    characters = True


class WordRecall(_Ngrams):
    """Share of the reference's words that the output has: nothing left out."""

    family = "recall"


class WordPrecision(_Ngrams):
    """Share of the output's words that the reference has: nothing added."""

    family = "precision"


class WordF1(_Ngrams):
    """Harmonic mean of word recall and precision."""

    family = "overlap"


class CharRecall(_CharNgrams):
    """Share of the reference's character trigrams that the output has; forgives word endings."""

    family = "recall"


class CharPrecision(_CharNgrams):
    """Share of the output's character trigrams that the reference has."""

    family = "precision"


class CharF1(_CharNgrams):
    """Harmonic mean of character recall and precision."""

    family = "overlap"


# Smoothed IDF over two documents: 1 for a word in both, and this, squared, for a word in one.
_RARE = (1 + math.log(3 / 2)) ** 2


class Tfidf(PairScorer):
    """Cosine of the pair's TF-IDF vectors: the same words, in any order."""

    version = 3
    family = "overlap"

    def compare(self, output: str, target: str) -> Score:
        ours, all_ours = _term_counts(output)
        theirs, all_theirs = _term_counts(target)
        dot = shared_ours = shared_theirs = 0
        for word in ours.keys() & theirs.keys():
            a, b = ours[word], theirs[word]
            dot += a * b
            shared_ours += a * a
            shared_theirs += b * b
        if not dot:
            return Score(0.0)
        our_length = shared_ours + _RARE * (all_ours - shared_ours)
        their_length = shared_theirs + _RARE * (all_theirs - shared_theirs)
        return Score(min(dot / math.sqrt(our_length * their_length), 1.0))


def _term_counts(text: str) -> tuple[dict[str, int], int]:
    """How often each word stands in the text, and the sum of the squares of those counts."""
    found = tokens(text)
    counts: dict[str, int] = {}
    squares = len(found)
    # On short texts, making a Counter takes longer than the rest of the score.
    for word in found:
        if word in counts:
            squares += 2 * counts[word]
            counts[word] += 1
        else:
            counts[word] = 1
    return counts, squares
