"""An id of its own for each row of a set."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace

from calibrate.goldens.row import Row, stored_hash

_SUFFIX = 6


def with_unique_ids(rows: Sequence[Row]) -> list[Row]:
    """The rows, with a suffix on each id that repeats: from the content, so that order does not matter."""
    uses = Counter(row.id for row in rows)
    if len(uses) == len(rows):
        return list(rows)
    ids = Ids(name for name, times in uses.items() if times == 1)
    return [row if uses[row.id] == 1 else ids.claim(row, shared=True) for row in rows]


class Ids:
    """The ids in use in one set."""

    def __init__(self, taken: Iterable[str]) -> None:
        self._taken = set(taken)
        self._copies: Counter[str] = Counter()

    def claim(self, row: Row, *, shared: bool = False) -> Row:
        """``row``, under another id if its own is taken or ``shared`` with rows to come."""
        name = row.id
        if shared or name in self._taken:
            name = stem = row.id if row.has_derived_id else f"{row.id}-{stored_hash(row)[:_SUFFIX]}"
            while name in self._taken:
                self._copies[stem] += 1
                name = f"{stem}-{self._copies[stem] + 1}"
        self._taken.add(name)
        return row if name == row.id else replace(row, id=name)
