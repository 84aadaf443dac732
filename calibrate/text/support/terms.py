"""The words of a sentence that carry its content, each with its weight, and whether it is denied."""

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from calibrate.text.clauses import CONJUNCTIONS, clauses
from calibrate.text.negation import NEGATION
from calibrate.text.quantities import CARDINALS
from calibrate.text.stems import stem
from calibrate.text.support.rarity import rarity
from calibrate.text.words import FUNCTION_WORDS, words
from calibrate.text.yes_no import split_verdict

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
_DIGIT_AND_LETTER = re.compile(r"(?<=\d)(?!(?:st|nd|rd|th|s)\b)(?=[A-Za-z]{1,4}\b)")
#: Texts of up to this length, such as the names of fields, come again and again.
_SHORT = 40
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
    return list(_short_terms(sentence)) if len(sentence) <= _SHORT else _terms(sentence)


def _terms(sentence: str) -> list[ContentWord]:
    # An opening "No," answers a question, and denies nothing that follows it.
    verdict, rest = split_verdict(sentence)
    sentence = rest if verdict is not None and words(rest) else sentence
    text = _DIGIT_AND_LETTER.sub(" ", _NO_NEGATION.sub(" ", sentence))
    text = _AVOIDS.sub("not", text) if "void" in text else text
    if not any(map(is_negator, every := words(text))):
        return [ContentWord(word, key, False) for word in every if (key := _key(word))]
    found = []
    for clause in clauses(text):
        denied = False
        for word in words(clause):
            if is_negator(word):
                denied = True
            elif key := _key(word):
                found.append(ContentWord(word, key, denied))
    return found


_short_terms = lru_cache(maxsize=4096)(_terms)


@lru_cache(maxsize=1024)
def keys_in(text: str) -> frozenset[str]:
    """The stems of a short text's terms."""
    return frozenset(term.key for term in terms_in(text))


def asked_keys(question: str) -> set[str]:
    """The stems that an answer may repeat. The question's "I" is the answer's "you"."""
    keys = {term.key for term in terms_in(question)}
    return keys if keys.isdisjoint(("i", "me", "my")) else keys | set(map(stem, ("you", "your", "yourself")))


def weights_of(terms: Iterable[ContentWord]) -> Weights:
    return {term.key: term.weight for term in terms}


@lru_cache(maxsize=1 << 16)
def is_negator(word: str) -> bool:
    return word in _LACKS or bool(NEGATION.search(word))


@lru_cache(maxsize=1 << 16)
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
