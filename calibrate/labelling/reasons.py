"""The criteria on offer as reasons for a fail. Each keeps its place, and so its key, over a restart."""

import json
from collections.abc import Sequence
from contextlib import suppress

from calibrate.errors import InputError
from calibrate.files import write_atomic
from calibrate.goldens.row import Row, criteria_of
from calibrate.goldens.store import GoldenFile

LONGEST_REASON = 40


class Reasons:
    """The order is kept beside the set's lock, since the order of the rows says nothing of it."""

    def __init__(self, file: GoldenFile) -> None:
        self._set = file.path
        self._path = file.local_file("reasons.json")
        self._names: list[str] | None = None
        self._saved: list[str] = []

    def offered(self, rows: Sequence[Row]) -> list[str]:
        """Those of ``rows``, and any that were offered earlier in this run."""
        used = criteria_of(rows)
        if self._names is None:
            with suppress(OSError, ValueError, TypeError):
                self._saved = list(json.loads(self._path.read_bytes()))
            self._names = [name for name in self._saved if name in used]
        self._names += [name for name in used if name not in self._names]
        return list(self._names)

    def offer(self, name: str, rows: Sequence[Row]) -> None:
        self._names = list(dict.fromkeys([*self.offered(rows), name]))

    def spelled(self, typed: str, rows: Sequence[Row]) -> str:
        """The name that was typed, in the spelling of an earlier reason if it is one."""
        name = " ".join(typed.split())
        known = {other.casefold(): other for other in self.offered(rows)}
        if name.casefold() not in known and not 0 < len(name) <= LONGEST_REASON:
            raise InputError(f"a reason is a name of up to {LONGEST_REASON} characters. Put more in a note.")
        return known.get(name.casefold(), name)

    def save(self) -> None:
        """Call it after a write to the set. A failure here costs no label, so it is not reported."""
        if self._names and self._names != self._saved:
            with suppress(InputError):
                write_atomic(self._path, json.dumps(self._names), like=[self._set])
                self._saved = list(self._names)
