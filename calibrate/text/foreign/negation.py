"""Whether one of two texts in another language than English denies what the other says."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple

from rapidfuzz import fuzz, process

from calibrate.text.foreign.negators import BY_LANGUAGE, ENGLISH, Negators
from calibrate.text.words import fold, sentences

_CLAUSE_END = re.compile(r"[,.;:!?¿¡()—、。،؛؟।]+(?!\d)")
#: Out of 100, how alike two clauses must be, negations aside, for one to be the other again.
_ALIKE = 70
_SHORTEST_ROOT = 2
_MOST_CLAUSES = 500


class _Clause(NamedTuple):
    #: Without what negates it.
    text: str
    negated: bool


class NegationReader:
    """It reads several languages at once, since a short text may be in any of them."""

    def __init__(self, languages: Sequence[Negators]) -> None:
        self._yes = re.compile(_any_of(each.yes for each in languages))
        self._no = re.compile(_any_of(each.no for each in languages))
        words, parts = _any_of(each.words for each in languages), _any_of(each.parts for each in languages)
        self._negator = re.compile(rf"(?<!\S){words}(?!\S)|{parts}")
        self._idiom = re.compile(_any_of(each.idioms for each in languages))
        self._prefixes = [prefix for each in languages for prefix in each.prefixes]
        self._with = re.compile(rf"(?<!\S){_any_of(each.with_ for each in languages)} (\S+)")
        self._without = re.compile(rf"(?<!\S){_any_of(each.without for each in languages)} (\S+)")

    def are_opposed(self, text: str, other: str) -> bool:
        """Whether one opens with yes and the other with no, or only one negates what both say."""
        ours, theirs = _clauses(text), _clauses(other)
        if {self._verdict(ours), self._verdict(theirs)} == {True, False}:
            return True
        ours, theirs = _not_in(ours, theirs), _not_in(theirs, ours)
        if self._does_without(ours, theirs) or self._does_without(theirs, ours):
            return True
        earlier = self._read(theirs, ours)
        return any(_is_opposed(clause, earlier) for clause in self._read(ours, theirs))

    def _verdict(self, clauses: Sequence[str]) -> bool | None:
        if clauses and self._yes.fullmatch(clauses[0]):
            return True
        return False if clauses and self._no.fullmatch(clauses[0]) else None

    def _does_without(self, clauses: Sequence[str], others: Sequence[str]) -> bool:
        """Whether these say "without" of something of which the others only say "with"."""
        ours, theirs = "\n".join(clauses), "\n".join(others)
        lacking = set(self._without.findall(ours)) - set(self._without.findall(theirs))
        return not lacking.isdisjoint(set(self._with.findall(theirs)) - set(self._with.findall(ours)))

    def _read(self, clauses: Sequence[str], others: Sequence[str]) -> list[_Clause]:
        other_words = set(" ".join(others).split())
        found = []
        for clause in clauses:
            rest, negators = self._negator.subn("", self._idiom.sub("", clause))
            roots = [self._root(word, other_words) for word in rest.split()]
            has_negator, has_prefix = negators > 0, roots != rest.split()
            found.append(_Clause(" ".join(roots), negated=has_negator != has_prefix))
        return [clause for clause in found if clause.text]

    def _root(self, word: str, other_words: set[str]) -> str:
        """The word without its prefix, if the other text has it only so."""
        if word in other_words:
            return word
        roots = (word.removeprefix(prefix) for prefix in self._prefixes)
        return next((root for root in roots if len(root) >= _SHORTEST_ROOT and root in other_words), word)


@lru_cache(maxsize=64)
def negation_reader(codes: tuple[str, ...]) -> NegationReader | None:
    """``None`` if it knows none of these languages."""
    known = [BY_LANGUAGE[code] for code in dict.fromkeys(codes) if code in BY_LANGUAGE]
    return NegationReader([*known, ENGLISH]) if known else None


def _any_of(patterns: Iterable[str]) -> str:
    """With none, a pattern that matches nothing."""
    return f"(?:{'|'.join(filter(None, patterns)) or '(?!)'})"


def _clauses(text: str) -> list[str]:
    parts = (part for sentence in sentences(text) for part in _CLAUSE_END.split(fold(sentence)))
    return [" ".join(part.split()) for part in parts if part.strip()][:_MOST_CLAUSES]


def _not_in(clauses: Sequence[str], others: Sequence[str]) -> list[str]:
    both = set(others)
    return [clause for clause in clauses if clause not in both]


def _is_opposed(clause: _Clause, others: Sequence[_Clause]) -> bool:
    """Whether the clauses that are most like it are all negated where it is not, or the reverse."""
    texts = [other.text for other in others]
    alike = process.extract(clause.text, texts, scorer=fuzz.token_sort_ratio, score_cutoff=_ALIKE, limit=None)
    nearest = [others[index] for _, score, index in alike if score == alike[0][1]]
    return bool(nearest) and all(other.negated != clause.negated for other in nearest)
