"""Overlap of the words that carry the answer."""

import re
from functools import lru_cache

from rapidfuzz import fuzz

from calibrate.display import some
from calibrate.goldens.row import Row
from calibrate.scorers.base import Score, row_languages
from calibrate.scorers.pairs import PairScorer
from calibrate.scorers.verdict import decided
from calibrate.text.foreign.identify import Languages
from calibrate.text.foreign.particles import hosts
from calibrate.text.formats.code import is_code
from calibrate.text.quantities import CARDINALS, Stated, quantities_in
from calibrate.text.stems import stem, stemming_language
from calibrate.text.words import FUNCTION_WORDS, tokens

# Each pattern opens with a character, not with what precedes it, which makes a search far quicker.
_WORKING = re.compile(
    r"A(?<!\wA)(?:(?<=[a-z] A)\b|(?! ?\w))|I(?<!\wI)T\b|M(?<!\wM)ay(?! [Iwy])"
    r"|am(?<=\d am)\b|on(?<!\won)(?=[.!]|$)"
)
_CLOCK = re.compile(r"(\d) ?([apAP])\.?[mM]\b")
_THOUSANDS_MARK = re.compile(r",(?<=\d,)(?=\d{3}\b)")
# Terms that a sign tells from another: -5, C++ and C#.
_NEGATIVE = re.compile(r"-(?<![^\s(=]-)\d+(?:\.\d+)?")
_OTHER_MINUS = re.compile(r"""[-−–](?:(?<![^\s(=\[].)|(?<=":.))[$€£]?(?=\d)""")
_LANGUAGE = re.compile(r"\b[A-Za-z]{1,2}(?:\+\+|#)(?!\w)")
_NUMERIC = re.compile(r"-?\d")
#: The least credit for another form of a word. A closer spelling earns more.
_OTHER_FORM = 0.75


class KeyRecall(PairScorer):
    """Share of the reference's key terms that the output has. Repeating the question earns nothing.

    Another ending or spelling of a word earns most of its credit, and a number counts however it is written.
    An operator, such as `<`, is a term. An attached particle, as in Korean, does not hide a word.
    For a yes-or-no question, the yes or no decides.
    """

    version = 3
    family = "recall"

    def score_row(self, row: Row) -> Score:
        # A context is not an answer to the input, so their shared words still count there.
        asked = set(tokens(row.input or "")) if self.field_of(row) == "reference" else set()
        targets, languages = self.targets(row), row_languages(row)
        if self.family == "recall":
            scores = [_share_found(target, row.output, asked, "missing", languages) for target in targets]
        else:
            scores = [_share_found(row.output, target, asked, "added", languages) for target in targets]
        if self.field_of(row) == "reference":
            scores = [decided(score, row, target) for score, target in zip(scores, targets, strict=True)]
        return self.best(scores, targets)


class KeyPrecision(KeyRecall):
    """Share of the output's key terms that the reference or the context has: nothing made up."""

    family = "precision"


@lru_cache(maxsize=16)  # an output is compared with each reference in turn
def _terms(value: str) -> list[str]:
    """Distinct words, less function words, unless one does other work, as in "May 5" or "turn it on"."""
    value = _CLOCK.sub(lambda match: f"{match[1]} {match[2].lower()}m", _THOUSANDS_MARK.sub("", value))
    value = _OTHER_MINUS.sub(" -", value)
    working = {word.lower() for word in _WORKING.findall(value)}
    if is_code(value.rpartition("\n")[2]):
        working |= {"and", "or"}
    signed: list[str] = []
    for pattern in (_NEGATIVE, _LANGUAGE) if "#" in value or "++" in value else (_NEGATIVE,):
        signed += map(str.lower, pattern.findall(value))
        value = pattern.sub(" ", value)
    terms = list(dict.fromkeys([*tokens(value), *signed]))
    return [term for term in terms if term not in FUNCTION_WORDS or term in working] or terms


def _share_found(text: str, other: str, asked: set[str], absent_are: str, languages: Languages) -> Score:
    terms, offered = _terms(text), _terms(other)
    wanted = [term for term in terms if term not in asked] or terms
    if not wanted:
        return Score(0.0, "the output is empty")
    unmatched = set(wanted).difference(offered)
    if languages.likely or any(_NUMERIC.match(term) or term in CARDINALS for term in unmatched):
        unmatched -= _terms_of_same_quantities(text, other, languages)
    if unmatched and languages.likely:
        bare = {host for term in offered for host in hosts(term)}
        unmatched = {term for term in unmatched if bare.isdisjoint(hosts(term))}
    language = stemming_language(max(text, other, key=len)) if unmatched else ""
    forms = {stem(term, language): term for term in offered} if unmatched else {}
    credit, absent = float(len(wanted) - len(unmatched)), []
    for term in filter(unmatched.__contains__, wanted):
        if form := forms.get(stem(term, language)):
            credit += max(_OTHER_FORM, fuzz.ratio(term, form) / 100)
        else:
            absent.append(term)
    return Score(credit / len(wanted), f"{absent_are}: {some(absent, 6)}" if absent else "")


def _terms_of_same_quantities(text: str, other: str, languages: Languages) -> set[str]:
    """The terms that spell those of the text's quantities that the other has too."""
    if not (given := quantities_in(other, languages)):
        return set()
    stated = Stated(given)
    same = (quantity for quantity in quantities_in(text, languages) if quantity in stated)
    return {term for quantity in same for term in _terms(quantity.text)}
