"""The languages in which to read a text's figures and abbreviations, as CLDR's codes."""

import re
from functools import cache, lru_cache
from typing import Any, NamedTuple

from calibrate.display import printable
from calibrate.text.lexicon import word_list


class Languages(NamedTuple):
    """Both are empty for English."""

    likely: tuple[str, ...] = ()
    #: Those that a short text may also be in.
    possible: tuple[str, ...] = ()
    #: Whether the detector had too little to go on, so that ``likely`` holds every candidate.
    guessed: bool = False


ENGLISH = Languages()

_CHARACTERS_READ = 600
# Words that no other widely written language has. They spare most English texts the detector.
_ENGLISH_WORDS = tuple(
    f" {word} " for word in "the and with that this you it's from your which what when where who have".split()
)
_ENGLISH_OPENINGS = tuple(f"{word} " for word in "The It This You What How Who When who when what".split())
_BEYOND_LATIN = re.compile("[\u0370-\u1dff\u3005-\u30ff]|[^\x00-\u30ff]")
_WORD = re.compile(r"[^\W\d_]+")
# Two letters, since English borrows single ones, such as π. Greek starts at U+0370.
_OTHER_SCRIPT = r"[^\W\d_\x00-\u036f\u1e00-\u2dff\ufb00-\ufb06\uff00-\uff5f]{2}|[\u0900-\u0dff]"
_HAN = r"[\u3040-\u30ff\u3400-\u9fff]"
_HANGUL = r"[\uac00-\ud7a3]"
#: The detector is trusted with so many different words, and needs no second opinion with so many.
_FEWEST_WORDS, _SURE_WORDS = 4, 14
#: The percentage of a text from which a language counts.
_LEAST_SHARE = 25
#: What a few words are tried in, by script.
_LATIN = ("es", "de", "fr", "pt", "it", "nl")
#: Languages that the detector takes for one another.
_RELATIVES = (("sv", "da", "no", "nn"), ("cs", "sk"), ("hr", "bs", "sl"), ("id", "ms"))
_SCRIPTS = {"[\u0400-\u04ff]": ("ru", "uk"), "[\u0620-\u064a]": ("ar",), "[\u0900-\u097f]": ("hi",)}
#: Where the detector's code is not CLDR's.
_CODES = {"iw": "he", "jw": "jv", "tl": "fil", "zh-Hant": "zh_Hant", "sr-ME": "sr", "sco": "en"}


def detected(text: str, **hints: Any) -> list[tuple[str, str, int]]:
    """The name, code and percentage of each language that the detector is sure of, the main one first."""
    import pycld2

    try:
        reliable, _, found = pycld2.detect(text, isPlainText=True, **hints)
    except pycld2.error:  # a code point that Unicode reserves
        return []
    return [(name.title(), code, share) for name, code, share, _ in found if reliable and code != "un"]


def is_plainly_english(text: str) -> bool:
    """A quick test, which misses some short English texts."""
    opening = text[:_CHARACTERS_READ]
    for word in _ENGLISH_WORDS:
        if word in opening:
            break
    else:
        if not opening.startswith(_ENGLISH_OPENINGS):
            return False
    if opening.isascii() or not _BEYOND_LATIN.search(opening):
        return True
    return not re.search(rf"\d ?(?:{_HAN}|{_HANGUL})", opening) and not _codes(opening)


@lru_cache(maxsize=1024)
def languages_of(text: str) -> Languages:
    """The languages of one text. A few words in Latin letters are taken for English."""
    if is_plainly_english(text):
        return ENGLISH
    opening = text[:_CHARACTERS_READ]
    if not opening.isascii() and _BEYOND_LATIN.search(opening) and (by_script := _by_script(opening)):
        return by_script
    if opening.count(" ") < _FEWEST_WORDS - 1 or not (codes := _codes(opening)):
        return ENGLISH
    if len(words := set(_WORD.findall(opening))) < _FEWEST_WORDS:
        return ENGLISH
    # Names come from everywhere, so the other words must be foreign too.
    if not _codes(" ".join(filter(str.islower, _WORD.findall(opening))), bestEffort=True):
        return ENGLISH
    return Languages(codes, _others(codes, _neighbours(codes)) if len(words) < _SURE_WORDS else ())


@lru_cache(maxsize=1024)  # the scorers of a rule read the same rows in turn
def languages_among(texts: tuple[str, ...]) -> Languages:
    """The languages of texts that belong together, such as a row's. The longer ones speak for the shorter."""
    doubtful, has_english = [], False
    for text in texts:
        if is_plainly_english(text):
            has_english = True
        elif _WORD.search(text):
            doubtful.append(text[:_CHARACTERS_READ])
    found = [each for each in map(languages_of, doubtful) if each.likely]
    if not found and (has_english or any(map(_seems_english, doubtful))):
        return ENGLISH
    if doubtful[1:] and not has_english and (together := languages_of("\n".join(doubtful))).likely:
        found.insert(0, together)
    if found:
        likely = tuple(dict.fromkeys(code for each in found for code in each.likely))
        return Languages(likely, _others(likely, min((each.possible for each in found), key=len)))
    return _guessed("\n".join(doubtful))


def _guessed(text: str) -> Languages:
    """Every candidate for a few words, if those that are no names are not English."""
    telling = re.findall(r"(?:(?<=\d )|\b(?![A-Z]))[^\W\d_]{3,}", text)
    unknown = sum(word.lower() not in _english_words() for word in telling)
    if not telling:  # names, or a few words of German
        unknown = len(_codes(text, bestEffort=True, hintLanguage="en"))
    if not unknown or (_seems_english(text) and 2 * unknown < len(telling)):
        return ENGLISH
    guess = _codes(text, bestEffort=True)
    return Languages((*guess, *_others(guess, _neighbours(guess))), guessed=True)


def _seems_english(text: str) -> bool:
    """Whether a text is long enough for the detector, which says English."""
    is_long = text.count(" ") > _FEWEST_WORDS
    return is_long and any(code == "en" for _, code, _ in detected(printable(text))[:1])


def _by_script(text: str) -> Languages | None:
    if re.search(_HANGUL, text):
        return Languages(("ko",))
    if re.search(_HAN, text):
        has_kana = re.search(r"[\u3040-\u30ff]", text)
        return Languages(("ja",) if has_kana else ("zh", "zh_Hant", "ja"))
    if not re.search(_OTHER_SCRIPT, text):
        return None
    native = re.sub("[A-Za-z]+", "", text)
    usual = tuple(code for script, codes in _SCRIPTS.items() if re.search(script, text) for code in codes)
    likely = _codes(native) or usual or _codes(native, bestEffort=True)
    return Languages(likely, _others(likely, usual) if len(text.split()) < _SURE_WORDS else ())


def _codes(text: str, **hints: Any) -> tuple[str, ...]:
    found = detected(printable(text), **hints)
    codes = (_CODES.get(code, code) for _, code, share in found if share >= _LEAST_SHARE)
    return tuple(code for code in codes if code != "en")


def _neighbours(codes: tuple[str, ...]) -> tuple[str, ...]:
    return (*(code for group in _RELATIVES if codes and codes[0] in group for code in group), *_LATIN)


def _others(known: tuple[str, ...], candidates: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(code for code in candidates if code not in known)


@cache
def _english_words() -> frozenset[str]:
    return frozenset(word for word, _ in word_list("en-spelling.txt"))
