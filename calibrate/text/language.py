"""Which language a text is in, by Chromium's Compact Language Detector."""

from calibrate.display import printable
from calibrate.text.words import count_words

_CHARACTERS_READ = 1000
#: Shorter texts are mostly names, which the detector takes for any language.
_FEWEST_WORDS = 4
#: The percentage of a text that must be in one language.
_MOST_OF_IT = 70


def language_of(text: str) -> str | None:
    """The language's English name, such as "German", or ``None`` for a text too short or mixed to tell."""
    import pycld2

    opening = printable(text[:_CHARACTERS_READ])
    if count_words(opening) < _FEWEST_WORDS:
        return None
    try:
        reliable, _, ((name, _, percent, _), *_) = pycld2.detect(opening, isPlainText=True)
    except pycld2.error:  # a code point that Unicode reserves
        return None
    return name.title() if reliable and percent >= _MOST_OF_IT else None
