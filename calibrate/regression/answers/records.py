"""How two JSON values, or two lists of tool calls, differ: in values, in counts, in grouping or in order."""

import json
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Sequence, Set
from typing import Any, NamedTuple

from calibrate.text.calls import Call
from calibrate.text.support.terms import terms_in
from calibrate.text.words import count_words

#: A string is prose if it has more words than this.
_LONGEST_VALUE_WORDS = 3


class Leaf(NamedTuple):
    #: Such as ``.items[].sku``. The items of a list share a path.
    path: str
    #: As JSON, so that it has a type. Letter case, and how a number is written, do not count.
    value: str


class Record:
    """The values of a JSON reply, or of an output's tool calls. With neither, it is empty."""

    def __init__(self) -> None:
        #: Its short values as text, and its strings of prose.
        self.words: list[str] = []
        self.prose: list[str] = []
        #: The name of each call, in order.
        self.tools: tuple[str, ...] = ()
        self._values: dict[str, Counter[str]] = defaultdict(Counter)
        #: By path, each list that stands there, with the leaves of each of its items.
        self._lists: dict[str, list[list[list[Leaf]]]] = defaultdict(list)

    @classmethod
    def of_json(cls, value: Any) -> "Record":
        record = cls()
        record._read(value, "")
        return record

    @classmethod
    def of_calls(cls, calls: Sequence[Call]) -> "Record":
        record = cls()
        record.tools = tuple(call.name for call in calls)
        items = [
            record._read(name, f"{name}()") + record._read(arguments, f"{name}()arguments")
            for name, arguments in calls
        ]
        record._lists[""].append(items)
        return record

    def __bool__(self) -> bool:
        return bool(self._values)

    def changes_from(self, other: "Record") -> set[Hashable]:
        """A key for each change. It names what the other has, so two others share it only if they agree.

        A new field is a change in a call, and none in a reply, where it only says more.
        """
        changes: set[Hashable] = set()
        same = set()
        for path in {*other._values, *(self._values if self.tools else ())}:
            now, before = self._values.get(path, Counter()), other._values.get(path, Counter())
            changes |= {("lost", path, value) for value in before - now}
            if now.total() > before.total():
                changes.add(("more", path))
            if now == before:
                same.add(path)
        # Grouping and order are read from the fields that kept their values, so an id does not hide them.
        for path in other._lists.keys() & self._lists.keys():
            ours, theirs = (_cut_down(record._lists[path], same) for record in (self, other))
            if _items(ours) != _items(theirs):
                changes.add(("grouping", path, _items(theirs)))
            elif ours != theirs:
                changes.add(("order", path, theirs))
        return changes

    def _read(self, value: Any, path: str) -> list[Leaf]:
        if isinstance(value, dict) and value:
            return [leaf for key, item in value.items() for leaf in self._read(item, f"{path}.{key}")]
        if isinstance(value, list | tuple) and value:
            items = [self._read(item, f"{path}[]") for item in value]
            self._lists[f"{path}[]"].append(items)
            return [leaf for item in items for leaf in item]
        leaf = Leaf(path, self._typed(value))
        self._values[path][leaf.value] += 1
        return [leaf]

    def _typed(self, value: Any) -> str:
        """A reply's prose may be reworded freely. A tool acts on its prose, so there the key words count."""
        text = str(value).removesuffix(".0") if isinstance(value, float) else str(value).strip()
        if count_words(text) > _LONGEST_VALUE_WORDS:
            self.prose.append(text)
            return json.dumps(sorted({term.key for term in terms_in(text)})) if self.tools else "prose"
        self.words.append(text.casefold())
        is_string = not isinstance(value, int | float | dict | list | tuple | None)
        return json.dumps(text.casefold()) if is_string else text


Item = tuple[Leaf, ...]


def _cut_down(lists: Sequence[Sequence[Sequence[Leaf]]], paths: Set[str]) -> tuple[tuple[Item, ...], ...]:
    """The lists at one path, with only the leaves at ``paths``."""

    def kept(items: Sequence[Sequence[Leaf]]) -> Iterator[Item]:
        return filter(None, (tuple(sorted(leaf for leaf in item if leaf.path in paths)) for item in items))

    return tuple(sorted(filter(None, (tuple(kept(items)) for items in lists))))


def _items(lists: Sequence[Sequence[Item]]) -> tuple[Item, ...]:
    return tuple(sorted(item for items in lists for item in items))
