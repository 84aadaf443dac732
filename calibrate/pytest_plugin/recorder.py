"""``--calibrate-record``: the outputs that tests judged, saved as rows to label."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import pytest

from calibrate.display import count, shell_line
from calibrate.errors import CalibrateError
from calibrate.goldens import Row, store
from calibrate.importers.merge import append_rows


class Recorder:
    def __init__(self, given: str, folder: Path) -> None:
        self._given, self._path = given, folder / given
        self._rows: list[dict[str, Any]] = []
        self.message = ""
        # A wrong path is refused now, not after a run that may have cost money.
        try:
            # An edit that changes nothing reads the file, and takes the lock in its folder.
            with store.GoldenFile(self._path, create=True).edit():
                pass
        except CalibrateError as error:
            raise pytest.UsageError(f"--calibrate-record: {error}") from None

    def add(self, nodeid: str, rows: Iterable[dict[str, Any]]) -> None:
        self._rows += [{**row, "test": nodeid} for row in rows]

    def save(self) -> bool:
        """Append the rows that the file lacks, in an order that xdist's scheduling does not change."""
        if not self._rows:
            self.message = f"No test judged an output, so nothing was added to {self._given}."
            return True
        try:
            rows = [Row.from_dict(row) for row in sorted(self._rows, key=lambda row: row["test"])]
            added = append_rows(self._path, rows)
        except CalibrateError as error:
            self.message = f"The outputs were NOT recorded: {error}"
            return False
        self.message = f"Recorded {count(added, 'new output')} in {self._given}." + (
            f" Next: calibrate label {shell_line([self._given])}" if added else ""
        )
        return True
