"""Rows as sets of differences. For speed, a set is an integer with a bit for each."""

import re
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from functools import reduce
from operator import or_
from typing import NamedTuple

from calibrate.text.structure import Diff
from calibrate.text.structure.allowances import Allowance
from calibrate.text.structure.traits import Traits, traits_of

#: A key like this is a name in a schema. Any other may be data, such as a person in a table of scores.
_SCHEMA_NAME = re.compile(r"\*?|[a-z_][A-Za-z_]*\d{0,2}")
_BETWEEN_NAMES = re.compile(r"\.|\[\]")


class Example(NamedTuple):
    """One row, without its label."""

    #: Its differences from each of its references, fewest first. It has none if the output is unreadable.
    alternatives: tuple[int, ...]
    #: The fields and tools in which it agrees wholly with its closest reference.
    right: frozenset[str]
    is_scored: bool

    @property
    def differences(self) -> int:
        return self.alternatives[0] if self.alternatives else 0

    def passes(self, excused: int) -> bool:
        return any(not each & ~excused for each in self.alternatives)


class Catalogue:
    """Gives each kind of difference in a golden set its bit, and knows which names may be stored."""

    def __init__(self, masked: Sequence[Sequence[Diff]], inputs: Sequence[Hashable], *, is_sql: bool) -> None:
        self.is_sql = is_sql
        self._traits: list[Traits] = []
        self._bits: dict[Traits, int] = {}
        self._excused: dict[Allowance, int] = {}
        self._names = _storable_names(masked, inputs)

    def example(self, diffs: Sequence[Diff]) -> Example:
        """Make every example before asking what an allowance excuses."""
        readable = sorted((diff for diff in diffs if not diff.error), key=lambda diff: len(diff.differences))
        alternatives = tuple(
            union(self._bit(traits) for each in diff.differences for traits in traits_of(each))
            for diff in readable
        )
        right = {*readable[0].right} - {each.field for each in readable[0].differences} if readable else ()
        return Example(alternatives, frozenset(right), bool(diffs))

    def traits(self, differences: int) -> Iterator[tuple[int, Traits]]:
        """Each difference of a set, with its bit."""
        while differences:
            position = differences.bit_length() - 1
            differences ^= 1 << position
            yield 1 << position, self._traits[position]

    def excused_by(self, allowance: Allowance) -> int:
        if allowance not in self._excused:
            self._excused[allowance] = union(
                bit for each, bit in self._bits.items() if allowance.excuses(each)
            )
        return self._excused[allowance]

    def may_store(self, allowance: Allowance) -> bool:
        keys = [allowance.key, *[allowance.amount] * (allowance.word == "before")]
        return all(name in self._names for key in keys for name in _BETWEEN_NAMES.split(key))

    def _bit(self, traits: Traits) -> int:
        if traits not in self._bits:
            self._bits[traits] = 1 << len(self._traits)
            self._traits.append(traits)
        return self._bits[traits]


def union(sets: Iterable[int]) -> int:
    return reduce(or_, sets, 0)


def _storable_names(masked: Sequence[Sequence[Diff]], inputs: Sequence[Hashable]) -> set[str]:
    """Those of tools, those that look like a schema's, and those that two inputs share."""
    names, seen_in = {"", "*"}, defaultdict(set)
    for diffs, key in zip(masked, inputs, strict=True):
        for diff in diffs:
            tools = (each.field for each in diff.differences if "call" in each.kind)
            names.update(name for tool in tools for name in _BETWEEN_NAMES.split(tool))
            for field in {*diff.right, *(each.field for each in diff.differences)}:
                for name in _BETWEEN_NAMES.split(field):
                    seen_in[name].add(key)
    names.update(name for name, keys in seen_in.items() if len(keys) > 1 or _SCHEMA_NAME.fullmatch(name))
    return {name for name in names if name == "*" or not re.search(r"[*\[\]]", name)}
