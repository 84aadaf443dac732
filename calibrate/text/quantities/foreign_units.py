"""The unit of a number in another language than English: "3 Werktage", "siku 3", "9 Euro pro Monat"."""

import re

from calibrate.text.quantities.names import Names, ends_word, is_unspaced, key_of
from calibrate.text.quantities.units import TIME, UNITS, Unit
from calibrate.text.quantities.vocabulary import Vocabulary

# Patterns over other scripts are compiled on first use, which an English test run never comes to.
WORD = r"[^\W\d_](?:[^\W\d_\u3005-\ud7ff]|[\u0300-\u036f\u0591-\u05c7\u064b-\u065f\u0900-\u0dff])*"
_BEFORE_UNIT = r"(?:\*\*)?[ \xa0\u202f-]?(?:[个個](?!月))?"
_OF = re.compile(r"\.? (?:d[ei] |d['’])?")
_HALF = r"[个個]?半| ?반(?![가-힣]{3})| (?:y medi[oa]|et demie?|e mezz[oa]|e mei[oa]|с половиной)\b"
#: A shorter word between a number and a unit is a preposition, as in "2 pro Tag".
_SHORTEST_ADJECTIVE = 5


def units_at(text: str, start: int, vocabulary: Vocabulary) -> tuple[list[Unit], int]:
    """The units that the words after a number may be, and their end."""
    gap = re.compile(_BEFORE_UNIT).match(text, start)
    places = [gap.end() if gap else start]
    if text[start - 1].isalpha() and (link := _OF.match(text, start)):  # "3 Mio. Euro", "2 millions d'euros"
        places.append(link.end())
    for place in places:
        if found := _unit_named(text, place, vocabulary):
            return found
    # "3 рабочих дня"
    adjective = re.compile(WORD).match(text, places[0])
    if adjective and (len(adjective[0]) >= _SHORTEST_ADJECTIVE or adjective[0] == "iş"):
        found = (
            _unit_named(text, adjective.end() + 1, vocabulary)
            if text.startswith(" ", adjective.end())
            else None
        )
        if found and found[0] == UNITS["day"] and not rate_at(text, start, vocabulary):
            return found
    return [], start


def units_before(text: str, start: int, vocabulary: Vocabulary) -> list[Unit]:
    """The units that stand before their number, as in "siku 3", "%20" and "百分之二十"."""
    before = text[max(start - 20, 0) : start]
    if before.endswith("百分之") or (before.endswith("%") and "tr" in vocabulary.codes):
        return UNITS["%"]
    last = before.split()[-1:] if before.endswith(" ") else []
    return vocabulary.leading_units.meanings.get(key_of("".join(last)), [])


def rate_at(text: str, start: int, vocabulary: Vocabulary) -> tuple[Unit, int] | None:
    """The unit of "pro Tag" or "/月", and its end."""
    place = start + text.startswith(" ", start)
    found = whole_name(vocabulary.rates, text, place)
    if not found and (link := re.compile(r"/ ?|(?:al|ao|am|im|per|por|par) ").match(text, place)):
        found = whole_name(vocabulary.units, text, link.end())
    return (found[0][0], found[1]) if found and found[0][0].kind.startswith(TIME) else None


def is_negative(text: str, start: int, floor: int) -> bool:
    """Whether a minus sign follows a word of a script without spaces. ``floor`` ends the last quantity."""
    return start - 2 >= floor and text[start - 1] in "-−负負" and is_unspaced(text[start - 2])


def half_at(text: str, start: int) -> re.Match[str] | None:
    """The "and a half" that follows a number or its unit."""
    return re.compile(_HALF).match(text, start)


def _unit_named(text: str, start: int, vocabulary: Vocabulary) -> tuple[list[Unit], int] | None:
    if found := whole_name(vocabulary.units, text, start):
        return found
    word = re.compile(WORD).match(text, start)
    units = vocabulary.inflected(word[0]) if word else []
    return (units, word.end()) if word and units else None


def whole_name(names: Names[list[Unit]], text: str, start: int) -> tuple[list[Unit], int] | None:
    return next((found for found in names.at(text, start) if ends_word(text, found[1])), None)
