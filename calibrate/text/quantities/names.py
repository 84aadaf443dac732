"""A table of names that finds those with which a text goes on, whether or not its script has spaces."""

import unicodedata
from functools import lru_cache
from typing import Generic, TypeVar

from calibrate.text.words import fold

Meaning = TypeVar("Meaning")


class Names(Generic[Meaning]):
    """Case and optional marks do not count, and a hyphen is a space."""

    def __init__(self) -> None:
        self.meanings: dict[str, Meaning] = {}
        self._openings: set[str] = set()

    def add(self, name: str, meaning: Meaning) -> Meaning:
        """Give a name its meaning, unless it has one, and return the meaning that it then has."""
        key = key_of(name)
        self._openings.update(key[:length] for length in range(1, len(key) + 1))
        return self.meanings.setdefault(key, meaning)

    def include(self, other: "Names[Meaning]") -> None:
        """Add those of another table's names that this one lacks."""
        self.meanings = other.meanings | self.meanings
        self._openings |= other._openings

    def at(self, text: str, start: int) -> list[tuple[Meaning, int]]:
        """The meaning and the end of each name that starts here, the longest first."""
        found, key = [], ""
        for index in range(start, min(start + _LONGEST, len(text))):
            key += _folded(text[index])
            if key not in self._openings:
                break
            if key in self.meanings:
                found.append((self.meanings[key], index + 1))
        return found[::-1]


_LONGEST = 60


def key_of(name: str) -> str:
    return "".join(map(_folded, name)).strip()


def is_unspaced(character: str) -> bool:
    """Whether it is of a script in which a number runs on into the next word: Han, kana, Hangul or Thai."""
    return (
        "\u3005" <= character <= "\ud7ff"
        or "\u0e00" <= character <= "\u0eff"
        or "\u1780" <= character <= "\u17ff"
    )


def ends_word(text: str, end: int) -> bool:
    following = text[end : end + 1]
    if not following or is_unspaced(text[end - 1]) or is_unspaced(following):
        return True
    return unicodedata.category(following)[0] not in "LM"


@lru_cache(maxsize=1 << 14)
def _folded(character: str) -> str:
    return fold(character).replace("-", " ").replace("\u0307", "")  # the dot that Turkish İ leaves
