"""Rows from a file or from Python objects."""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from calibrate.goldens.row import Row


class GoldenSet(list[Row]):
    """A list of rows that remembers its file, so that a fit can record where its labels are."""

    path: Path | None = None


def iter_rows(
    path: str | Path,
    *,
    map: Mapping[str, str] | None = None,
    pass_label: Sequence[str] = (),
    fail_label: Sequence[str] = (),
) -> Iterator[Row]:
    """Stream the rows of a file."""
    with Path(path).open(encoding="utf-8") as lines:
        yield from (Row.from_dict(json.loads(line)) for line in lines if line.strip())


def read_goldens(path: str | Path, **options: Any) -> GoldenSet:
    """Read every row of a file."""
    rows = GoldenSet(iter_rows(path, **options))
    rows.path = Path(path)
    return rows


def as_rows(rows: Iterable[Row | Mapping[str, Any]]) -> Iterator[Row]:
    """Rows from rows or plain dicts, lazily."""
    return (row if isinstance(row, Row) else Row.from_dict(row) for row in rows)
