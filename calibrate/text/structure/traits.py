"""What decides whether a difference can be excused. Traits hold no value of the row."""

import math
import re
from typing import Any, NamedTuple
from unicodedata import category

from calibrate.text.formats import json_
from calibrate.text.negation import NEGATION
from calibrate.text.structure.differences import Difference, Kind
from calibrate.text.words import fold, words

_EMPTY: tuple[Any, ...] = (None, "", [], {})
_FIGURE = re.compile(r"-?\d+(?:[.,:]\d+)*")
#: A text of so few words is a name, an address or the like, in which every word counts.
_SHORT_WORDS, _SHORT_CHARACTERS = 3, 60
#: Of two spellings of one word, at least this percentage of the letters agree.
_SAME_WORD = 80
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
    if kind == "failed call":
        return [Traits(kind, field, "may fail")]
    if kind.endswith("value") and not field.endswith("[]") and got in _EMPTY and expected in _EMPTY:
        return [Traits(kind, field, "empty")]
    if kind != "wrong value":
        return [Traits(kind, field, difference.circumstance)]
    if isinstance(got, str) and isinstance(expected, str):
        variant = "any case" if _loosely(got) == _loosely(expected) else None
        traits = Traits(kind, field, variant, similarity=similarity(got, expected))
    else:
        traits = Traits(kind, field, "any type" if _is_retyped(got, expected) else None)
    if not traits.variant and _is_reformatted(got, expected):
        traits = traits._replace(variant="any format")
    ours, theirs = _number(got), _number(expected)
    if ours is None or theirs is None:
        return [traits]
    # Rounded, so that 1.1 is within 0.1 of 1.
    gap = float(f"{abs(ours - theirs):.9g}")
    return [traits._replace(gap=gap, relative_gap=gap / abs(theirs) if theirs else math.inf)]


def similarity(got: str, expected: str) -> float:
    """The share of their three-letter runs that two texts have in common (Dice's coefficient).

    It is 0 if their figures conflict, if only one says "not", or if they are two different short names.
    """
    got, expected = fold(got), fold(expected)
    has_one_negation = bool(NEGATION.search(got)) != bool(NEGATION.search(expected))
    if has_one_negation or have_other_figures(got, expected) or _are_other_names(got, expected):
        return 0.0
    ours, theirs = _trigrams(got), _trigrams(expected)
    return 2 * len(ours & theirs) / (len(ours) + len(theirs) or 1)


def have_other_figures(got: str, expected: str) -> bool:
    """Whether each text has a figure that the other lacks, as two dates or two doses do."""
    ours, theirs = _FIGURE.findall(got), _FIGURE.findall(expected)
    if len(ours) == len(theirs) and _FIGURE.sub("", got) == _FIGURE.sub("", expected):
        return ours != theirs
    return bool(set(ours) - set(theirs) and set(theirs) - set(ours))


def _are_other_names(got: str, expected: str) -> bool:
    """Whether two short texts differ in a figure, a currency or a word, as "Jane Li" and "John Li" do."""
    if max(len(got), len(expected)) > _SHORT_CHARACTERS:
        return False
    if max(len(words(got)), len(words(expected))) > _SHORT_WORDS:
        return False
    ours, theirs = ([*words(text), *(c for c in text if category(c) == "Sc")] for text in (got, expected))
    return sorted(_FIGURE.findall(got)) != sorted(_FIGURE.findall(expected)) or all(
        any(not any(_is_same_word(word, other) for other in others) for word in side)
        for side, others in ((ours, theirs), (theirs, ours))
    )


def _is_same_word(one: str, other: str) -> bool:
    """Allowing for a typing slip, and for an abbreviation such as "ltd". "Unpaid" is not "paid"."""
    from rapidfuzz.distance import LCSseq
    from rapidfuzz.fuzz import ratio

    is_abbreviated = LCSseq.similarity(one, other) == min(len(one), len(other))
    return one[0] == other[0] and (is_abbreviated or ratio(one, other) >= _SAME_WORD)


def _is_reformatted(got: Any, expected: Any) -> bool:
    texts = [str(value) for value in (got, expected) if isinstance(value, str) or _number(value) is not None]
    if sum(len(text) <= _SHORT_CHARACTERS and bool(_FIGURE.search(text)) for text in texts) < 2:
        return False
    from calibrate.text.structure.formats import is_reformatted

    return is_reformatted(*texts)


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
