"""Comparing two JSON values, field by field."""

import math
from itertools import pairwise
from typing import Any, NamedTuple

from calibrate.text.formats.json_ import Steps
from calibrate.text.structure.differences import WHOLE, Circumstance, Diff, Difference, Kind
from calibrate.text.structure.pairing import identity, pair

#: Floats this close, relative to their size, differ by rounding alone: 0.1 + 0.2 is 0.3.
_ROUNDING = 1e-14


class Place(NamedTuple):
    """Where a comparison stands: its name, its general field, and the steps to it on each side."""

    name: str = ""
    field: str = ""
    got: Steps = ()
    expected: Steps = ()

    def key(self, key: str) -> "Place":
        step = f".{key}" if self.name else key
        return Place(self.name + step, self.field + step, (*self.got, key), (*self.expected, key))

    def item(self, got: int, expected: int) -> "Place":
        return Place(f"{self.name}[{got}]", f"{self.field}[]", (*self.got, got), (*self.expected, expected))


class Comparer:
    """Walks two values side by side, and gathers what is right and what differs."""

    def __init__(self) -> None:
        self.differences: list[Difference] = []
        self.right: list[str] = []

    def result(self) -> Diff:
        return Diff(tuple(self.differences), tuple(self.right))

    def note(
        self, kind: Kind, at: Place, got: Any, expected: Any, circumstance: Circumstance | None = None
    ) -> None:
        got_path = None if kind.startswith("missing") else at.got
        expected_path = None if kind.startswith("extra") else at.expected
        name, field = at.name or WHOLE, at.field or WHOLE
        self.differences.append(
            Difference(kind, name, field, got, expected, got_path, expected_path, circumstance)
        )

    def values(self, got: Any, expected: Any, at: Place) -> None:
        if isinstance(got, dict) and isinstance(expected, dict):
            for key in expected | got:
                self.values(got.get(key), expected.get(key), at.key(key))
        elif isinstance(got, list) and isinstance(expected, list):
            self._lists(got, expected, at)
        elif got is None and expected is None:
            return
        elif got is None or expected is None:
            self.note("missing value" if got is None else "extra value", at, got, expected)
        elif _is_same(got, expected):
            self.right.append(at.field or WHOLE)
        else:
            self.note("wrong value", at, got, expected)

    def _lists(self, got: list[Any], expected: list[Any], at: Place) -> None:
        if len(got) == len(expected) == 1:
            self.values(got[0], expected[0], at.item(0, 0))
            return
        if not got and len(expected) > 1:  # a tolerance for a missing item does not excuse them all
            self.note("missing value", at, got, expected)
            return
        pairs = pair(dict(enumerate(got)), dict(enumerate(expected)))
        for theirs, item in enumerate(expected):
            if theirs in pairs:
                self.values(got[pairs[theirs]], item, at.item(pairs[theirs], theirs))
            else:
                self.note("missing value", at.item(theirs, theirs), None, item)
        taken = set(pairs.values())
        if len(taken) < len(got):
            seen = {identity(got[ours]) for ours in taken}
            for ours, item in enumerate(got):
                if ours not in taken:
                    circumstance: Circumstance | None = "repeated" if identity(item) in seen else None
                    self.note("extra value", at.item(ours, ours), item, None, circumstance)
        if any(pairs[one] > pairs[other] for one, other in pairwise(sorted(pairs))):
            self.note("list order", at, got, expected)


def _is_same(got: Any, expected: Any) -> bool:
    if isinstance(got, float) and isinstance(expected, float):
        return math.isclose(got, expected, rel_tol=_ROUNDING)
    return bool(got == expected) and isinstance(got, bool) == isinstance(expected, bool)
