"""The ``allow`` table: which differences are excused, for each field or tool."""

import math
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import Any, NamedTuple

from calibrate.display import excerpt
from calibrate.errors import InputError, nearest
from calibrate.text.structure.differences import WHOLE, Diff
from calibrate.text.structure.traits import Traits, traits_of

#: These hold for the field alone.
_OF_THE_FIELD = ("extra", "missing", "any order", "repeated", "retried", "failed", "may fail", "before")
#: These also hold for every field inside it.
_OF_ALL_INSIDE = ("ignore", "any value", "any case", "any type", "any format", "empty", "similar", "within")
_WORDS = (*_OF_THE_FIELD, *_OF_ALL_INSIDE)
_IMPLIED = {
    "any value": ("any case", "any type", "any format", "similar", "within"),
    "extra": ("repeated", "retried", "failed"),
    "failed": ("retried",),
}
_EXAMPLES = {"similar": "similar 0.6", "within": 'within 0.01" or "within 5%', "before": "before log_event"}
_MISSPELT = 0.92
_NUMBER = re.compile(r"(\d+(?:\.\d*)?|\.\d+)(e[+-]?\d{1,2})?")


class Allowance(NamedTuple):
    """One entry of the table, such as ``"pin.lat" = "within 0.001"``."""

    #: A field or a tool. ``*`` stands for any one name.
    key: str
    word: str
    #: What follows "similar", "within" or "before", as it is written.
    amount: str = ""

    @property
    def text(self) -> str:
        """The tolerance as the table has it, such as ``within 0.001``."""
        return f"{self.word} {self.amount}".strip()

    def excuses(self, traits: Traits) -> bool:
        if traits.overtaken is not None:
            return self._excuses_order(traits.field, traits.overtaken)
        is_inside = self.word in _OF_ALL_INSIDE and _is_inside(traits.field, self.key)
        if not is_inside and not _matches(traits.field, self.key, traits.kind.endswith("call")):
            return False
        match self.word:
            case "ignore":
                return True
            case "any value":
                return is_inside or traits.kind in ("wrong value", "list order")
            case "extra" | "missing":
                return traits.kind.startswith(self.word)
            case "any order":
                return traits.kind == "list order"
            case "failed":
                return traits.variant in ("failed", "retried")
            case "any format":
                return traits.variant == "any format" or (traits.variant == "any type" and traits.gap == 0)
            case "similar":
                return traits.similarity >= float(self.amount)
            case "within" if self.amount.endswith("%"):
                return round(traits.relative_gap * 100, 9) <= float(self.amount[:-1])
            case "within":
                return traits.gap <= float(self.amount)
        return traits.variant == self.word

    def implies(self, other: "Allowance") -> bool:
        """Whether it excuses all that the other does."""
        is_inside = self.word in _OF_ALL_INSIDE and _is_inside(other.key, self.key)
        if other.word == "before" and self._excuses_order(other.key, other.amount):
            return True
        if not is_inside and not _matches(other.key, self.key):
            return False
        if self.word == "ignore" or (self.word == "any value" and is_inside):
            return True
        if self.word != other.word:
            return other.word in _IMPLIED.get(self.word, ())
        if self.word in ("similar", "within") and self.amount.endswith("%") == other.amount.endswith("%"):
            ours, theirs = (float(each.amount.removesuffix("%")) for each in (self, other))
            return ours <= theirs if self.word == "similar" else ours >= theirs
        return self.amount == other.amount

    def _excuses_order(self, early: str, late: str) -> bool:
        if self.word == "before":
            return _matches(early, self.key, True) and _matches(late, self.amount, True)
        is_either = _matches(early, self.key, True) or _matches(late, self.key, True)
        return is_either and self.word in ("any order", "ignore")


def excused(diff: Diff, allowances: Sequence[Allowance]) -> Diff:
    """The diff with each difference marked, if the allowances excuse it."""
    if not allowances or not diff.differences:
        return diff
    marked = []
    for difference in diff.differences:
        left = [each for each in traits_of(difference) if not any(a.excuses(each) for a in allowances)]
        if not left:
            difference = replace(difference, excused=True)
        elif difference.kind == "call order":
            difference = replace(difference, expected=tuple(each.overtaken for each in left))
        marked.append(difference)
    return replace(diff, differences=tuple(marked))


def misspelt_key(diff: Diff, allowances: Sequence[Allowance]) -> str | None:
    """A key of the table that names no field of this row, and nearly names one that is at fault."""
    from difflib import get_close_matches

    known = {*diff.right, *(each.field for each in diff.differences)}
    idle = {key for key, _, _ in allowances if not any(field.startswith(key) for field in known)}
    near = (get_close_matches(each.field, sorted(idle), 1, _MISSPELT) for each in diff.faults[:5])
    return next((excerpt(keys[0]) for keys in near if keys), None)


def read_table(table: Mapping[str, Any]) -> list[Allowance]:
    """The entries of an ``allow`` table. Raises ``InputError`` for one that has a slip."""
    return [_read(key, text) for key, text in _entries(table, "")]


def write_table(allowances: Iterable[Allowance]) -> dict[str, str | list[str]]:
    """The table that ``read_table`` takes back, sorted by field."""
    texts = defaultdict(list)
    for allowance in sorted(allowances):
        texts[allowance.key].append(allowance.text)
    return {key: each[0] if len(each) == 1 else each for key, each in texts.items()}


def _entries(table: Mapping[str, Any], parent: str) -> Iterator[tuple[str, Any]]:
    """TOML reads a key with a dot and no quotation marks as a table inside the table."""
    for name, value in table.items():
        if isinstance(value, Mapping):
            yield from _entries(value, f"{parent}{name}.")
        else:
            texts = value if isinstance(value, list | tuple) else [value]
            yield from ((f"{parent}{name}", text) for text in texts)


def _read(key: str, text: Any) -> Allowance:
    where = f'in "allow", "{excerpt(key)}"'
    if position := re.search(r"\[(\d+|\*)\]", key):
        general = excerpt(key.replace(position[0], "[]"))
        raise InputError(f'{where} names a position. Write "{general}", for every item of the list.')
    written = " ".join(text.split()) if isinstance(text, str) else repr(text)
    word, _, amount = written.partition(" ")
    if (word := word.lower()) in _EXAMPLES:
        amount = amount.replace(" %", "%")
        if not _is_amount(word, amount):
            raise InputError(f'{where} has "{excerpt(written)}". Write it like "{_EXAMPLES[word]}".')
        return Allowance(key, word, amount)
    if written.lower() not in _WORDS:
        listed = ", ".join(f'"{_EXAMPLES.get(each, each)}"' for each in _WORDS)
        raise InputError(
            f'{where} has "{excerpt(written)}", which is not a tolerance.{nearest(written, _WORDS)}\n'
            f"Give one of these, or a list of them: {listed}."
        )
    return Allowance(key, written.lower())


def _is_amount(word: str, amount: str) -> bool:
    if word == "before":
        return bool(amount)
    number = amount.removesuffix("%") if word == "within" else amount
    if not _NUMBER.fullmatch(number):
        return False
    return math.isfinite(float(number)) if word == "within" else 0 < float(number) <= 1


@lru_cache(maxsize=65_536)
def _matches(field: str, key: str, is_tool: bool = False) -> bool:
    """A tool's name may have dots of its own."""
    if "*" not in key:
        return field == key
    from fnmatch import fnmatchcase

    has_same_depth = is_tool or all(field.count(mark) == key.count(mark) for mark in ".[")
    return has_same_depth and fnmatchcase(field, key.replace("[", "[[]").replace("?", "[?]"))


@lru_cache(maxsize=65_536)
def _is_inside(field: str, key: str) -> bool:
    parents = (field[: mark.start()] or WHOLE for mark in re.finditer(r"[.\[]", field))
    return any(_matches(parent, key) for parent in parents)
