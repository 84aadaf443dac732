"""The words of a sentence that carry its content, each with its weight, and whether it is denied."""

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from calibrate.text.clauses import CONJUNCTIONS, clauses
from calibrate.text.negation import NEGATION
from calibrate.text.quantities import CARDINALS
from calibrate.text.replies.yes_no import split_verdict
from calibrate.text.stems import stem
from calibrate.text.support.rarity import rarity
from calibrate.text.words import FUNCTION_WORDS, words

_LINKING_WORDS = FUNCTION_WORDS.union(
    CONJUNCTIONS,
    "there's that's him them having might should who whom whose what where how such into about "
    "both each either etc yet".split(),
)
#: With these a writer leads the reader along or points at a source. They claim nothing.
_SIGNPOSTS = frozenset(
    "passage passages document documents context source sources provided given based according information "
    "answer question mention mentions mentioned sure here here's following follows step steps "
    "additionally furthermore moreover therefore thus overall finally lastly summary conclusion note "
    "please".split()
)
_LACKS = ("lack", "lacks", "lacked", "lacking")
_NO_NEGATION = re.compile(
    r"\bnot (?:only|just)\b|\bor not\b|\bno (?:matter|doubt|\w+er than)\b", re.IGNORECASE
)
_AVOIDS = re.compile(r"\b(?<!to )[Aa]void(?:s|ing)?(?= \w+ing\b)")
_NUMERAL = re.compile(r"(\d[\d.,]*?)(?:\.0+)?(?:st|nd|rd|th|s)?")
_DIGIT_AND_LETTER = re.compile(r"\d(?!(?:st|nd|rd|th|s)\b)(?=[A-Za-z]{1,4}\b)")
#: Sentences come again and again, in a row's metrics, its probes and its report. Longer texts are not kept.
_LONGEST_KEPT = 800
#: Even the commonest word that is a term says something.
_LEAST_WEIGHT = 0.15
#: The list of frequencies is English. In other languages, the short words are the common ones.
_LETTERS_OF_A_RARE_WORD = 5


#: The weight of each stem.
Weights = dict[str, float]


class ContentWord(NamedTuple):
    #: The word, folded.
    word: str
    #: What its other forms share.
    key: str
    #: Whether a "not" before it, in the same clause, applies to it.
    denied: bool

    @property
    def weight(self) -> float:
        """How much it says, up to 1 for a number or a rare word."""
        return _weight(self.key)


def terms_in(sentence: str) -> list[ContentWord]:
    """In their order, with repeats."""
    return list(_kept_terms(sentence)) if len(sentence) <= _LONGEST_KEPT else _terms(sentence)


def _terms(sentence: str) -> list[ContentWord]:
    # An opening "No," answers a question, and denies nothing that follows it.
    verdict, rest = split_verdict(sentence)
    sentence = rest if verdict is not None and words(rest) else sentence
    text = _NO_NEGATION.sub(" ", sentence) if "no" in sentence.lower() else sentence
    text = _DIGIT_AND_LETTER.sub(r"\g<0> ", text)
    text = _AVOIDS.sub("not", text) if "void" in text else text
    if not any(map(is_negator, every := words(text))):
        return list(filter(None, map(_term, every)))
    found = []
    for clause in clauses(text):
        denied = False
        for word in words(clause):
            if is_negator(word):
                denied = True
            elif term := _term(word):
                found.append(ContentWord(word, term.key, True) if denied else term)
    return found


_kept_terms = lru_cache(maxsize=8192)(_terms)


@lru_cache(maxsize=1024)
def keys_in(text: str) -> frozenset[str]:
    """The stems of a short text's terms."""
    return frozenset(term.key for term in terms_in(text))


def asked_keys(question: str) -> set[str]:
    """The stems that an answer may repeat. The question's "I" is the answer's "you"."""
    keys = set(keys_in(question))
    return keys if keys.isdisjoint(("i", "me", "my")) else keys | set(map(stem, ("you", "your", "yourself")))


def weights_of(terms: Iterable[ContentWord]) -> Weights:
    return {term.key: _weight(term.key) for term in terms}


@lru_cache(maxsize=1 << 16)
def is_negator(word: str) -> bool:
    return word in _LACKS or bool(NEGATION.search(word))


@lru_cache(maxsize=1 << 16)
def _term(word: str) -> ContentWord | None:
    return ContentWord(word, key, False) if (key := _key(word)) else None


def _key(word: str) -> str:
    if word in _LINKING_WORDS or word in _SIGNPOSTS:
        return ""
    if word in CARDINALS and word != "one":
        return str(CARDINALS[word])
    if numeral := _NUMERAL.fullmatch(word):
        return numeral[1].replace(",", "").lstrip("0") or "0"
    return stem(word)


@lru_cache(maxsize=1 << 16)
def _weight(key: str) -> float:
    if not key.isalpha():
        return 1.0
    return max(min(rarity(key), len(key) / _LETTERS_OF_A_RARE_WORD), _LEAST_WEIGHT)
