"""Noticing what a row lacks: a field under a name that was not read as one, or parts that are no text."""

from collections.abc import Collection
from functools import lru_cache
from typing import Any

from calibrate.display import count, excerpt
from calibrate.errors import nearest
from calibrate.goldens import aliases
from calibrate.goldens.credentials import safe_excerpt
from calibrate.goldens.fields import split_criteria
from calibrate.goldens.labels import USUAL_WORDS
from calibrate.goldens.row import LABELS, Row
from calibrate.importers.columns import map_flag
from calibrate.importers.formats.source import RecordSource

_WATCHED = ("label", "input", "reference", "context")
_SIDES = ("pass", "fail")
_MOST_NOTES = 5
_MOST_PARTS = 12


class Unread:
    """``read`` are the fields that have a column, and ``unmapped`` those that are to have none."""

    def __init__(self, read: Collection[str], unmapped: Collection[str]) -> None:
        self._read = read
        self._unmapped = unmapped
        self._found: dict[str, tuple[int, str]] = {}
        self._typos: dict[tuple[str, str], tuple[int, str]] = {}
        self._parts: dict[str, tuple[int, str]] = {}

    def look_at(self, row: Row, source: RecordSource, place: int | str) -> None:
        if LABELS in row.extra:
            self._look_at_criteria(row.extra[LABELS], source.where(place))
        for key, value in row.extra.items():
            field = _resembles(key)
            if not field or field in self._unmapped or getattr(row, field) or value in (None, "", [], {}):
                continue
            if field != "label" or (USUAL_WORDS.knows(value) and USUAL_WORDS.read(value)):
                times, first = self._found.get(key) or (0, source.where(place))
                self._found[key] = times + 1, first

    def _look_at_criteria(self, table: Any, where: str) -> None:
        found, unread = split_criteria(table)
        for name, cell in unread.items():
            if found or (isinstance(cell, str) and nearest(cell, _SIDES)):
                times, first = self._typos.get(key := (str(name), str(cell))) or (0, where)
                self._typos[key] = times + 1, first

    def count_parts(self, kinds: Any, source: RecordSource, place: int | str) -> None:
        """``kinds`` name what a tool's record held and its row does not."""
        for kind in dict.fromkeys(kinds) if source.examples and isinstance(kinds, list) else ():
            times, first = self._parts.get(kind) or (0, source.where(place))
            self._parts[kind] = times + 1, first

    def notes(self) -> list[str]:
        notes = [
            f"Not kept, on {count(times, 'row')} from {first}: {excerpt(kind, 60)}."
            for kind, (times, first) in list(self._parts.items())[:_MOST_PARTS]
        ]
        for key, (times, first) in list(self._found.items())[:_MOST_NOTES]:
            field = _resembles(key) or ""
            way_out = "rename it" if field in self._read else f"add {map_flag(field, (key,))}"
            notes.append(
                f'Warning: "{excerpt(key)}" was not read, on {count(times, "row")} with no {field}, '
                f"from {first}. If it is the {field}, {way_out}."
            )
        for (name, cell), (times, first) in list(self._typos.items())[:_MOST_NOTES]:
            notes.append(
                f'Warning: the criterion "{excerpt(name, 40)}" is "{safe_excerpt(cell, 40)}", neither pass '
                f"nor fail, on {count(times, 'row')} from {first}.{nearest(cell, _SIDES)} Until "
                "that is mended, such a row has no criteria, but a fail on another still fails it."
            )
        return notes


@lru_cache(maxsize=4096)
def _resembles(key: str) -> str | None:
    """The field that a key is another name for, or a slip of the pen for."""
    if key == LABELS or key.startswith("original_"):
        return None
    field, sureness = aliases.suggests(key) or (None, aliases.WEAK)
    if field:
        return field if field in _WATCHED and sureness <= aliases.USUAL else None
    return next((name for name in _WATCHED if _is_slip_for(aliases.plain(key), name)), None)


def _is_slip_for(key: str, name: str) -> bool:
    """The same letters in another order, or with one missing or doubled."""
    return abs(len(key) - len(name)) <= 1 and set(key) <= set(name) and bool(nearest(key, [name]))
