"""Whether two short values are the same date, time or amount, written in two ways."""

import re

from calibrate.text.quantities import Quantity, quantities_in
from calibrate.text.words import fold

_MIDNIGHT = re.compile(r"[T ]00:00:00(?:\.0+)?(?:Z|\+00:00)?$")
#: A phone or account number, whose digits may be grouped in any way.
_LONG_NUMBER = re.compile(r"\+?\(?\d(?:[ ()-]*\d){8,}")


def is_reformatted(got: str, expected: str) -> bool:
    """True for "5 March 2024" and "2024-03-05", or "$1,200.00" and "1200". Nothing is rounded."""
    if _LONG_NUMBER.fullmatch(got) and _LONG_NUMBER.fullmatch(expected):
        return re.findall(r"\d", got) == re.findall(r"\d", expected)
    (ours, our_words), (theirs, their_words) = _read(got), _read(expected)
    return our_words == their_words and len(ours) == len(theirs) > 0 and all(map(_is_same, ours, theirs))


def _read(text: str) -> tuple[list[Quantity], list[str]]:
    """The quantities, sorted by kind since a year may come first or last, and the words around them."""
    text = _MIDNIGHT.sub("", text)
    quantities = quantities_in(text)
    for each in quantities:
        text = text[: each.start] + " " * (each.end - each.start) + text[each.end :]
    word = r"[^\s,./-]+" if any(each.kind == "date" for each in quantities) else r"\S+"
    return sorted(quantities, key=lambda each: each.kind), re.findall(word, fold(text))


def _is_same(got: Quantity, expected: Quantity) -> bool:
    if got.kind != expected.kind or got.rough != expected.rough:
        return False
    if got.codes and expected.codes:
        # "03/05" has two readings. Either may meet a plain date, but it is never "05/03".
        if len(got.codes) > 1 and len(expected.codes) > 1:
            return got.codes == expected.codes
        return not set(got.codes).isdisjoint(expected.codes)
    ours, theirs = got.amounts[0], expected.amounts[0]
    has_same_unit = ours.unit == theirs.unit or None in (ours.unit, theirs.unit)
    return ours.value == theirs.value and has_same_unit and ours.per == theirs.per
