"""Finding phrases in a text, as a reader would."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache

from calibrate.display import excerpt
from calibrate.text.foreign.particles import is_hangul, prefix_ends_at, suffix_starts_at
from calibrate.text.invisible import visible
from calibrate.text.words import fold, words

# "can" is not in "can't", nor "7" in "7.5" or "-7"; "Tobin" is in "Tobin's".
_GOES_ON = re.compile(r"(?<=[nN])'[tT]\b|(?<=\d)[.,]\d")
_CAME_BEFORE = re.compile(r"(?:(?<=\d[.,])|(?<=[\s(=*$][-–])|(?<=^[-–]))\d")
_EMPHASIS = re.compile(r"(?<![\w*])[*_]{1,3}(?=[^\s*_])|(?<=[^\s*_])[*_]{1,3}(?![\w*])|(?<![\d\s*])\*\*")


def plain(value: str, case_sensitive: bool = False) -> str:
    """Folded text, with single spaces between its words."""
    return " ".join(fold(visible(value), case_sensitive).split())


def readings(value: str, case_sensitive: bool = False) -> set[str]:
    """The ``plain`` text as it is written, and as it reads once Markdown's emphasis is rendered."""
    written = plain(value, case_sensitive)
    return {written, _EMPHASIS.sub("", written)} if "*" in written or "_" in written else {written}


def places(haystack: str, phrase: str, whole_words: bool = True) -> Iterator[int]:
    """Where ``phrase`` starts in ``haystack``, without overlaps. Both must be ``plain``."""
    if phrase.startswith("ال"):  # after the Arabic "for", the article loses its first letter
        yield from places(haystack, f"ل{phrase[1:]}", whole_words)
    start = haystack.find(phrase) if phrase else -1
    while start >= 0:
        end = start + len(phrase)
        if not whole_words or (_starts_word(haystack, start, phrase) and is_edge(haystack, end)):
            yield start
        else:
            end = start + 1
        start = haystack.find(phrase, end)


def is_edge(haystack: str, index: int) -> bool:
    """Whether no word runs across ``index``. A particle that is attached to one is no part of it."""
    if index <= 0 or index >= len(haystack):
        return True
    if _GOES_ON.match(haystack, index) or _CAME_BEFORE.match(haystack, index):
        return False
    return not _one_word(haystack[index - 1 : index + 1]) or suffix_starts_at(haystack, index)


def _starts_word(haystack: str, index: int, phrase: str) -> bool:
    if index and is_hangul(haystack[index - 1]) and is_hangul(phrase[0]):
        return False
    return is_edge(haystack, index) or prefix_ends_at(haystack, index, len(phrase))


def quoted(items: Sequence[str], limit: int = 8) -> str:
    """The first few distinct items, for a reason."""
    distinct = list(dict.fromkeys(items))
    shown = ", ".join(f'"{excerpt(item, 60)}"' for item in distinct[:limit])
    return shown + (f" and {len(distinct) - limit:,} more" if len(distinct) > limit else "")


def choice(phrases: Sequence[str]) -> str:
    return quoted(phrases) if len(phrases) == 1 else f"one of {quoted(phrases, 30)}"


@lru_cache(maxsize=4096)
def _one_word(pair: str) -> bool:
    return words(pair) == [fold(pair)]
