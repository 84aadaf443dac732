"""Which language a text is in, by Chromium's Compact Language Detector."""

import unicodedata
from typing import Any

from calibrate.display import printable
from calibrate.text.foreign.identify import detected
from calibrate.text.replies.answer import own_words, reply_of
from calibrate.text.words import count_words

_CHARACTERS_READ = 1000
#: Shorter texts are mostly names, which the detector takes for any language.
_FEWEST_WORDS = 4
#: The percentage of a text that must be in one language.
_MOST_OF_IT = 70
#: In another script than Latin, so many letters outside names show that a text is not English.
_FEWEST_LETTERS = 5
#: A few borrowed words can sway the detector in a text that is shorter than this.
_SURE_WORDS = 12
# The detector takes some English for Scots.
_NOT_FOREIGN = (None, "English", "Scots")


def language_of(text: str) -> str | None:
    """The language's English name, such as "German", or ``None`` for a text too short or mixed to tell."""
    opening = printable(text[:_CHARACTERS_READ])
    # Counting is slow, and the first few characters nearly always have enough words.
    is_long = any(count_words(part) >= _FEWEST_WORDS for part in (opening[:50], opening))
    return _detected(opening) if is_long else None


def foreign_language(output: str) -> str | None:
    """The language of an output's own words, or ``None`` if they could be English.

    English borrows names and dishes from everywhere, so the words that are not names must be foreign too,
    even to a detector that expects English.
    """
    text = printable(own_words(reply_of(output))[:_CHARACTERS_READ])
    common = " ".join(word for word in text.split() if not word[0].isupper())
    language = language_of(text)
    if _is_in_another_script(common):
        return "another script" if language in _NOT_FOREIGN else language
    if language in _NOT_FOREIGN or _detected(common, hintLanguage="en", bestEffort=True) in _NOT_FOREIGN:
        return None
    is_doubtful = count_words(text) < _SURE_WORDS and _detected(text, hintLanguage="en") in _NOT_FOREIGN
    return None if is_doubtful else language


def _is_in_another_script(text: str) -> bool:
    letters = [] if text.isascii() else list(filter(str.isalpha, unicodedata.normalize("NFKC", text)))
    others = sum("LATIN" not in unicodedata.name(letter, "") for letter in letters)
    return others >= _FEWEST_LETTERS and 100 * others >= _MOST_OF_IT * len(letters)


def _detected(text: str, **hints: Any) -> str | None:
    return next((name for name, _, percent in detected(text, **hints) if percent >= _MOST_OF_IT), None)
