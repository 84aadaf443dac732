"""Finding the rows in a JSON or YAML document, or in a DataFrame."""

import math
from collections.abc import Sequence
from decimal import Decimal
from typing import Any

from calibrate.display import excerpt, some
from calibrate.errors import InputError
from calibrate.goldens import aliases
from calibrate.goldens.credentials import safe_excerpt
from calibrate.importers.formats.source import Records, RecordSource

_HOLDERS = (
    "rows",
    "data",
    "goldens",
    "samples",
    "examples",
    "cases",
    "test_cases",
    "tests",
    "records",
    "items",
)


def from_list(name: str, items: Sequence[Any], notes: Sequence[str] = ()) -> RecordSource:
    def records() -> Records:
        for number, item in enumerate(items, 1):
            if isinstance(item, dict):
                if (
                    any(value not in (None, "") for value in item.values())
                    or "output" in item
                    or len(item) == 1
                ):
                    yield number, item
            elif item is not None:
                shown = f'"{safe_excerpt(item, 40)}"' if isinstance(item, str) else "this"
                raise InputError(
                    f"{shown} is not an object with named fields.\n"
                    'Write each row as one, such as {"output": "…", "label": "pass"}.',
                    file=name,
                    place=f"row {number}",
                )

    return RecordSource(name, records, notes=list(notes))


def from_document(name: str, document: Any, notes: Sequence[str] = ()) -> RecordSource:
    """A list of rows; a list under one key; a list or table for each column; rows by id; or one row."""
    if document is None or isinstance(document, list):
        return from_list(name, document or [], notes)
    if not isinstance(document, dict):
        raise InputError(f"{name} holds a single value, not rows.\nGive a list of objects, one for each row.")
    values = list(document.values())
    has_output = any(aliases.field_of(key) == "output" for key in document)
    if isinstance(document.get("columns"), list) and isinstance(document.get("data"), list):
        columns = [str(column) for column in document["columns"]]
        rows = [dict(zip(columns, r, strict=False)) if isinstance(r, list) else r for r in document["data"]]
        return from_list(name, rows, notes)
    if has_output and all(isinstance(value, list) for value in values) and not _holds_rows(values[0]):
        if len(set(map(len, values))) > 1:
            raise InputError(f"{name}: its columns are lists of different lengths.\nGive each a value a row.")
        return from_list(
            name, [dict(zip(document, r, strict=True)) for r in zip(*values, strict=True)], notes
        )
    if values and all(isinstance(value, dict) for value in values):
        if has_output:
            index = dict.fromkeys(key for value in values for key in value)
            return from_list(name, [{c: cells.get(i) for c, cells in document.items()} for i in index], notes)
        if len(values) == 1 and any(map(_holds_rows, values[0].values())):
            return from_document(name, values[0], notes)
        return from_list(name, [{"id": key, **row} for key, row in document.items()], notes)
    lists = [key for key, value in document.items() if _holds_rows(value)]
    if (
        not lists
        or "messages" in lists
        or (has_output and not any(aliases.plain(key) in _HOLDERS for key in lists))
    ):
        return from_list(name, [document] if document else [], notes)
    usual = [key for key in lists if aliases.plain(key) in _HOLDERS] or lists
    if len(usual) > 1:
        raise InputError(
            f"{name} has rows under several keys: {some(usual)}.\nSave each list as its own file."
        )
    return from_list(name, document[usual[0]], [*notes, f'The rows are those under "{excerpt(usual[0])}".'])


def _holds_rows(value: Any) -> bool:
    return isinstance(value, list) and any(isinstance(item, dict) for item in value)


def from_frame(frame: Any) -> RecordSource:
    """A pandas or Polars DataFrame, known by its methods so that neither library is imported."""

    def records() -> Records:
        if hasattr(frame, "iter_rows"):
            rows = frame.iter_rows()
        else:
            pairs = zip(frame.itertuples(index=False, name=None), frame.isna().to_numpy(), strict=True)
            rows = ([None if gap else v for v, gap in zip(row, gaps, strict=True)] for row, gaps in pairs)
        columns = [str(column) for column in frame.columns]
        for number, row in enumerate(rows, 1):
            yield number, {column: plain_value(value) for column, value in zip(columns, row, strict=True)}

    return RecordSource("the DataFrame", records)


def plain_value(value: Any) -> Any:
    """A table's value in JSON's types."""
    value = value.tolist() if hasattr(value, "tolist") else value
    if isinstance(value, dict):
        return {str(key): plain_value(item) for key, item in value.items()}
    if isinstance(value, (list, tuple)):
        return [plain_value(item) for item in value]
    if isinstance(value, bytes):
        return value.decode(errors="backslashreplace")
    if isinstance(value, Decimal):
        return float(value)
    if isinstance(value, float) and math.isnan(value):
        return None
    return value.isoformat() if hasattr(value, "isoformat") else value
