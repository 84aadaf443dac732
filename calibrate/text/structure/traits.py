"""What decides whether a difference can be excused. Traits hold no value of the row."""

import math
import re
from typing import Any, NamedTuple

from calibrate.text import json_
from calibrate.text.negation import NEGATION
from calibrate.text.structure.differences import Circumstance, Difference, Kind
from calibrate.text.words import fold, words

_EMPTY: tuple[Any, ...] = (None, "", [], {})
_FIGURE = re.compile(r"-?\d+(?:[.,:]\d+)*")
#: Texts this similar, of which only one says "not", say the opposite.
_NEARLY_THE_SAME = 0.6
_LARGEST = 1e300


class Traits(NamedTuple):
    kind: Kind
    field: str
    #: The one word of a tolerance that fits it exactly, such as "any case" or "retried", if there is one.
    variant: str | None = None
    #: Of two numbers: how far apart they are, and that as a share of the expected one.
    gap: float = math.inf
    relative_gap: float = math.inf
    #: Of two texts, from 0 to 1.
    similarity: float = 0.0
    #: Of a call out of order: a tool that should have come before it.
    overtaken: str | None = None


def traits_of(difference: Difference) -> list[Traits]:
    """One item, or for a call out of order, one for each tool that it overtook."""
    kind, field, got, expected = difference.kind, difference.field, difference.got, difference.expected
    if kind == "call order":
        return [Traits(kind, field, overtaken=name) for name in expected]
    if kind.endswith("value") and not field.endswith("[]") and got in _EMPTY and expected in _EMPTY:
        return [Traits(kind, field, "empty")]
    if kind != "wrong value":
        circumstance: Circumstance | None = difference.circumstance
        return [Traits(kind, field, circumstance)]
    if isinstance(got, str) and isinstance(expected, str):
        variant = "any case" if _loosely(got) == _loosely(expected) else None
        traits = Traits(kind, field, variant, similarity=similarity(got, expected))
    else:
        traits = Traits(kind, field, "any type" if _is_retyped(got, expected) else None)
    ours, theirs = _number(got), _number(expected)
    if ours is None or theirs is None:
        return [traits]
    # Rounded, so that 1.1 is within 0.1 of 1.
    gap = float(f"{abs(ours - theirs):.9g}")
    return [traits._replace(gap=gap, relative_gap=gap / abs(theirs) if theirs else math.inf)]


def similarity(got: str, expected: str) -> float:
    """The share of their three-letter runs that two texts have in common (Dice's coefficient).

    It is 0 if their figures conflict, or if one is the other with a "not".
    """
    got, expected = fold(got), fold(expected)
    if have_other_figures(got, expected):
        return 0.0
    ours, theirs = _trigrams(got), _trigrams(expected)
    shared = 2 * len(ours & theirs) / (len(ours) + len(theirs) or 1)
    is_negated = bool(NEGATION.search(got)) != bool(NEGATION.search(expected))
    return 0.0 if is_negated and shared >= _NEARLY_THE_SAME else shared


def have_other_figures(got: str, expected: str) -> bool:
    """Whether each text has a figure that the other lacks, as two dates or two doses do."""
    ours, theirs = _FIGURE.findall(got), _FIGURE.findall(expected)
    if len(ours) == len(theirs) and _FIGURE.sub("", got) == _FIGURE.sub("", expected):
        return ours != theirs
    return bool(set(ours) - set(theirs) and set(theirs) - set(ours))


def _trigrams(text: str) -> set[str]:
    padded = (f" {word} " for word in set(words(text)))
    return {word[at : at + 3] for word in padded for at in range(len(word) - 2)}


def _loosely(text: str) -> str:
    """Without letter case, spacing, or punctuation at the end."""
    return " ".join(fold(text).split()).rstrip(".,;:!?")


def _is_retyped(got: Any, expected: Any) -> bool:
    """Whether one value is the other in quotation marks, as ``"7"`` is 7, or in a list of one."""
    for one, other in ((got, expected), (expected, got)):
        if one == [other]:
            return True
        if isinstance(one, str) and (parsed := _parsed(one)) is not None:
            return bool(parsed == other) and isinstance(parsed, bool) == isinstance(other, bool)
    return False


def _number(value: Any) -> float | None:
    """A number, be it written as one or as text."""
    value = _parsed(value) if isinstance(value, str) and len(value) < 40 else value
    is_number = isinstance(value, int | float) and not isinstance(value, bool)
    return value if is_number and abs(value) < _LARGEST else None


def _parsed(text: str) -> Any:
    try:
        return json_.parse(text)
    except json_.NotJson:
        return None
