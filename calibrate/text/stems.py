"""One stem for all the forms and spellings of a word, by the Snowball stemmers."""

import re
import unicodedata
from collections.abc import Iterable
from functools import cache, lru_cache
from threading import Lock
from typing import Any

from calibrate.text.language import language_of
from calibrate.text.spelling import without_accents

ENGLISH = "english"
#: A word's script says which stemmer it needs, unless that is Latin.
_BY_SCRIPT = {
    "ARABIC": "arabic", "ARMENIAN": "armenian", "CYRILLIC": "russian",
    "DEVANAGARI": "hindi", "GREEK": "greek", "TAMIL": "tamil",
}  # fmt: skip
_CLITIC = re.compile(r"'(?:s|ll|re|ve|d|m)$")
_DIGIT = re.compile(r"\d")
# Snowball removes endings. It knows neither irregular forms nor British spellings.
_IRREGULAR = (
    "pay paid; keep kept; make made; take took taken; give gave given; get got gotten; go went gone goes; "
    "buy bought; sell sold; send sent; spend spent; hold held; find found; tell told; build built; "
    "bring brought; think thought; write wrote written; begin began begun; choose chose chosen; win won; "
    "lose lost; lead led; meet met; run ran; come came; become became; grow grew grown; know knew known; "
    "see saw seen; show shown; speak spoke spoken; break broke broken; fall fell fallen; feel felt; "
    "eat ate eaten; drive drove driven; teach taught; catch caught; mean meant; "
    "child children; man men; woman women; person people; foot feet; tooth teeth"
)
_BASE_FORMS = {form: forms.split()[0] for forms in _IRREGULAR.split(";") for form in forms.split()}
_BRITISH = re.compile(
    r"our(?<=.{5})|(?<=...)[iy]s(?=e[dsr]?$|ing$|ation)|[tb]re(?=s?$)|(?<=lic|def|off)enc|ogue|[ao]e(?=..)"
    r"|ph|grey|mme(?=s?$)|dgem|inium"
)
_AMERICAN = {
    "our": "or", "is": "iz", "ys": "yz", "tre": "ter", "bre": "ber", "enc": "ens", "ogue": "og", "ae": "e",
    "oe": "e", "ph": "f", "grey": "gray", "mme": "m", "dgem": "dgm", "inium": "inum",
}  # fmt: skip
#: A stemmer has state, so it serves one thread at a time.
_STEMMING = Lock()


@lru_cache(maxsize=1 << 16)
def stem(word: str, language: str = ENGLISH) -> str:
    """What the forms of a folded word share: ``colours`` and ``color`` do. A code has no other form."""
    if not word[:1].isalpha() or _DIGIT.search(word):
        return word
    if language == ENGLISH and not word.isascii():
        language = _BY_SCRIPT.get(unicodedata.name(word[0], "").partition(" ")[0], ENGLISH)
    if language == ENGLISH:
        return english_stems([word if word.isascii() else without_accents(word)])[0]
    with _STEMMING:
        return without_accents(_stemmer(language).stemWord(word))


def stem_in(word: str, code: str) -> str:
    """A folded word's stem in the language of this ISO code. The word itself, if Snowball lacks that."""
    try:
        with _STEMMING:
            return _stemmer(code).stemWord(word)
    except KeyError:
        return word


def english_stems(words: Iterable[str]) -> list[str]:
    """The stems of many folded English words at once."""
    bare = (_CLITIC.sub("", word) if "'" in word else word for word in words)
    spelt = [_BRITISH.sub(_american, _BASE_FORMS.get(word, word)) for word in bare]
    with _STEMMING:
        return _stemmer(ENGLISH).stemWords(spelt)


def stemming_language(text: str) -> str:
    """The ``language`` for ``stem`` that suits a text. English, if it is unclear or Snowball lacks it."""
    import Stemmer

    name = (language_of(text) or ENGLISH).lower()
    return name if name == ENGLISH or name in Stemmer.algorithms() else ENGLISH


def _american(british: re.Match[str]) -> str:
    return _AMERICAN[british[0]]


@cache
def _stemmer(language: str) -> Any:
    import Stemmer

    return Stemmer.Stemmer(language, 0)  # with no cache of its own
