"""Outputs that are one of a few class names: telling them, and their confusion matrix."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from calibrate.goldens import Row
from calibrate.scorers.matching.whole import bare
from calibrate.text.formats import json_
from calibrate.text.replies.answer import answer_of
from calibrate.text.words import count_words

_MAX_WORDS, _MAX_CHARACTERS = 5, 60
#: At least this share of the passing outputs must be their reference.
_EXACT = 0.9


@dataclass(frozen=True)
class Confusion:
    """How often an output named each class, for each class that the reference names."""

    #: The commonest reference first.
    classes: tuple[str, ...]
    #: A line for each class, with a count for each class, and last for outputs that are none of them.
    counts: tuple[tuple[int, ...], ...]

    @property
    def right(self) -> int:
        return sum(line[at] for at, line in enumerate(self.counts))

    @property
    def total(self) -> int:
        return sum(map(sum, self.counts))


def are_classes(rows: Sequence[Row]) -> bool:
    """Whether the references are a few short names that inputs share, and good outputs are just those."""
    references = [row.texts("reference") for row in rows]
    if not rows or not all(len(each) == 1 and _is_name(each[0]) for each in references):
        return False
    inputs = {row.input_key() or at for at, row in enumerate(rows)}
    if not 2 <= len({_name(text) for (text,) in references}) <= len(inputs) / 2:
        return False
    good, bad = (
        [_is_right(row) for row in rows if (row.label == "fail") == fails] for fails in (False, True)
    )
    return sum(good) >= _EXACT * len(good) and 2 * sum(bad) <= len(bad)


def confusion(rows: Sequence[Row]) -> Confusion:
    """Of rows that have one reference each. Classes are compared as by ``equals``."""
    pairs = Counter((_name(row.texts("reference")[0]), _name(row.output)) for row in rows)
    spellings = {_name(text): text.strip() for text in sorted(row.texts("reference")[0] for row in rows)}
    sizes = Counter(expected for expected, _ in pairs.elements())
    names = sorted(sizes, key=lambda name: (-sizes[name], name))
    lines = ([pairs[expected, got] for got in names] for expected in names)
    counts = ((*line, sizes[name] - sum(line)) for name, line in zip(names, lines, strict=True))
    return Confusion(tuple(spellings[name] for name in names), tuple(counts))


def _is_name(text: str) -> bool:
    return len(text) <= _MAX_CHARACTERS and count_words(text) <= _MAX_WORDS and not json_.is_record(text)


def _is_right(row: Row) -> bool:
    return _name(row.output) == _name(row.texts("reference")[0])


def _name(text: str) -> str:
    return bare(answer_of(text))
