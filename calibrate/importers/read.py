"""Rows from a file or from Python objects. The readers load on first use, to keep test runs quick."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from calibrate.encoding import Guess
from calibrate.errors import InputError
from calibrate.goldens.ids import with_unique_ids
from calibrate.goldens.row import Row

if TYPE_CHECKING:
    from calibrate.importers.reader import Reader

#: The keywords of ``read_goldens``, which a fit stores.
READING_OPTIONS = ("map", "pass_label", "fail_label", "encoding")


class GoldenSet(list[Row]):
    """A list of rows that remembers its file, so that a fit can record where its labels are."""

    def __init__(self, rows: Iterable[Row] = ()) -> None:
        super().__init__(rows)
        self.path: Path | None = None
        #: The keywords of ``read_goldens`` that were given, to read the file the same way again.
        self.reading: dict[str, Any] = {}
        #: The code page that was detected, for a text file that is not Unicode.
        self.encoding: str | None = None
        #: How columns and labels were read, where anything was guessed.
        self.notes: list[str] = []
        #: Whether the file labels criteria alone, so that a row's label says no more than they do.
        self.criteria_only = False


def iter_rows(path: str | Path, **reading: Any) -> Iterator[Row]:
    """Stream the rows of a file, with their ids as written. What was guessed is logged.

    To judge a run, give ``every_row=True``: see ``Reader``.
    """
    import logging

    reader = open_reader(path, **reading)
    log, at_start = logging.getLogger("calibrate"), len(reader.notes)
    for note in reader.notes:
        log.info("%s", note)
    yield from reader
    for note in reader.notes[at_start:]:
        log.warning("%s", note)


def iter_stored_rows(path: str | Path) -> Iterator[Row]:
    """Stream a JSON Lines file that calibrate wrote, such as a baseline. Nothing is guessed or left out."""
    from calibrate.importers.formats.json_ import stored_rows

    return stored_rows(Path(path))


def read_goldens(
    path: str | Path | Any,
    *,
    map: Mapping[str, str] | None = None,
    pass_label: Sequence[str] = (),
    fail_label: Sequence[str] = (),
    encoding: str | None = None,
) -> GoldenSet:
    """Read every row of a file, in any format that ``calibrate import`` knows, or of a DataFrame.

    ``map`` names the column of a field, such as ``{"output": "answer"}``; ``pass_label`` and ``fail_label``
    say what the label column's values mean, and ``encoding`` how a text file was saved. An id that repeats
    gets a suffix.
    """
    given = (dict(map or {}), _listed(pass_label), _listed(fail_label), encoding)
    reading: dict[str, Any] = {key: value for key, value in zip(READING_OPTIONS, given, strict=True) if value}
    reader = open_reader(path, whole=True, **reading)
    rows = GoldenSet(with_unique_ids(list(reader)))
    rows.path = None if _is_frame(path) else Path(path)
    rows.reading = {key: value for key, value in reading.items() if not isinstance(value, Guess)}
    rows.encoding = reader.source.encoding
    rows.notes = reader.notes
    rows.criteria_only = bool(rows) and reader.layout.fields.keys().isdisjoint(("label", "votes"))
    return rows


def open_reader(origin: str | Path | Any, **reading: Any) -> "Reader":
    from calibrate.importers.reader import Reader

    if not _is_frame(origin) and not isinstance(origin, (str, os.PathLike)):
        raise InputError(f"rows are read from a path or a DataFrame, not from a {type(origin).__name__}.")
    return Reader(origin, **reading)


def as_rows(rows: Iterable[Row | Mapping[str, Any]], *, every_row: bool = True) -> Iterator[Row]:
    """Rows from rows, plain dicts or a DataFrame, lazily. For a golden set, turn ``every_row`` off."""
    if _is_frame(rows):
        yield from open_reader(rows, every_row=every_row)
        return
    if isinstance(rows, (str, bytes, os.PathLike, Mapping)) or not isinstance(rows, Iterable):
        raise InputError(
            f"the rows are given as one {type(rows).__name__}.\n"
            "Give a list of rows or dicts, or a DataFrame. For a file, call read_goldens(path) first."
        )
    for number, row in enumerate(rows, 1):
        try:
            if not isinstance(row, Row):
                if not isinstance(row, Mapping):
                    raise InputError(
                        f'a {type(row).__name__} is no row.\nGive a dict, such as {{"output": "…"}}.'
                    )
                row = Row.from_dict(row)
        except InputError as error:
            raise error.at(place=f"row {number}") from None
        yield row


def _is_frame(value: object) -> bool:
    return hasattr(value, "columns") and (hasattr(value, "itertuples") or hasattr(value, "iter_rows"))


def _listed(values: Any) -> list[str]:
    """One value may stand for a list of it."""
    return [str(value) for value in ([values] if isinstance(values, (str, int, float)) else values or ())]
