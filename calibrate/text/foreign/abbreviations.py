"""Full stops that end no sentence in other languages than English: "pág. 12", "z. B.", "am 3. Mai"."""

import re
from functools import cache, lru_cache

from calibrate.text.foreign.identify import Languages

_LAST_WORD = re.compile(r"(?:(\w+) )?(?<![\w'’])([^\W\d_][\w.-]{0,7}|\w+str|(?<![\d.,:])\d{1,3})\.$")
_NEXT_WORD = re.compile(r"[ \xa0]+[(\"„«“]?(\w+)")
_NO_VOWEL = re.compile(r"[b-df-hj-np-tv-xzбвгджзклмнпрстфхцчшщ]{2,}", re.IGNORECASE)
_ENDS_LIKE_A_WORD = re.compile(r"[a-zà-ÿ]+[aeiouà-ÿ][a-z]?")
_DOTTED = re.compile(r"(?:[^\W\d]{1,3}\.)+[^\W\d]{1,3}")
# Everyday ones that sentencex lacks. Each stands before the word that it belongs to.
_LEADING = frozenset(
    "inkl exkl zzgl incl excl mme mlle av avda sra dra sig ul doç cad mah sok jl med eng lic проф".split()
)
_BEFORE_FIGURES = frozenset("ca ok env aprox pag pág núm art tel godz max min kl abb kap cap chap".split())
# These close a list, and so often a sentence.
_AND_SO_ON = frozenset("etc usw ecc enz osv itd itp atd vb jne".split())
# After these, a number with a full stop is an ordinal: "im 2. Stock".
_GERMAN_ARTICLES = frozenset("am im vom zum zur beim der die das dem den des jeden jedem ihr sein".split())
_LOOK_BACK = 24
#: Before a figure, a word of at most so many letters with a full stop is taken for an abbreviation.
_SHORT = 5


def is_abbreviation(text: str, end: int, languages: Languages) -> bool:
    """Whether the full stop before ``end`` belongs to an abbreviation or an ordinal number."""
    last = _LAST_WORD.search(text[max(end - _LOOK_BACK, 0) : end])
    following = _NEXT_WORD.match(text, end)
    if not last or not following:
        return False
    before, word, after = (last[1] or "").lower(), last[2], following[1]
    if after.islower() and after[0].isalpha():
        return True
    if len(word) == len(after) == 1 and (word + after).isalpha() and text.startswith(".", following.end()):
        return True
    codes = (*languages.likely, *languages.possible)
    if len(word) == 1 and "\u0621" <= word <= "\u064a":  # no Arabic word has one letter
        return True
    if word in _AND_SO_ON:
        return False
    if word.isdigit():
        is_date = any(after in _months_after_ordinals(code) for code in codes)
        return is_date or ("de" in codes and before in _GERMAN_ARTICLES)
    if before.isdigit() and not after[0].isdigit():  # a unit may end a sentence: "5 km. Danach"
        return word.lower() in _LEADING
    if (
        word.lower() in _LEADING
        or _DOTTED.fullmatch(word)
        or (_NO_VOWEL.fullmatch(word) and not word.isupper())
    ):
        return True
    if after[0].isdigit() and (word.endswith("str") or _is_no_word(word, text, following.end())):
        return True
    if _ENDS_LIKE_A_WORD.fullmatch(word):  # the lists have "no" and "mar"
        return False
    return any(_is_listed(word, code) for code in languages.likely[:1] + ("es",) * languages.guessed)


def _is_no_word(word: str, text: str, end: int) -> bool:
    """Whether a word before a figure is cut short: a known one is, and any whose figure ends the clause."""
    is_last = not text[end : end + 2].strip(" .,;)")
    return len(word) <= (_SHORT if is_last else 2) or word.lower() in _BEFORE_FIGURES


@lru_cache(maxsize=4096)
def _is_listed(word: str, code: str) -> bool:
    import sentencex

    return len(sentencex.segment(code, f"Xxxx {word}. Xxxx xxxx")) == 1


@cache
def _months_after_ordinals(code: str) -> frozenset[str]:
    """The names of the months, if the language writes a date's day with a full stop."""
    from babel import Locale, localedata

    if not localedata.exists(code) or "d." not in (locale := Locale.parse(code)).date_formats["long"].pattern:
        return frozenset()
    names = locale.months["format"]
    return frozenset(name.rstrip(".") for width in ("wide", "abbreviated") for name in names[width].values())
