"""Records that hold no example: a table's filler, and calls that gave no output."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from calibrate.goldens.aliases import plain
from calibrate.goldens.bookkeeping import GUESSED_LABEL, NO_OUTPUT, NO_TEXT
from calibrate.goldens.fields import is_empty, is_missing
from calibrate.goldens.jsonl import Record
from calibrate.goldens.row import Row
from calibrate.importers import cells, numbers
from calibrate.importers.formats.source import RecordSource
from calibrate.importers.guess import TEXTS
from calibrate.importers.layout import Layout
from calibrate.importers.tools.example import FAILED, NO_REPLY, NO_ROOT

_TOTALS = ("total", "totals", "grand_total", "sum", "average", "mean", "summe", "gesamt")


def row_to_judge(record: Record, layout: Layout, source: RecordSource) -> Row:
    """The record as a row of a run, which says so if it has no output."""
    column = layout.fields.get("output")
    if cause := _no_output(record, layout, source):
        key = column[0] if column else "output"
        row = layout.row({**record, key: ""} if layout.is_golden else {key: None, **record})
        return replace(row, output="", extra={**row.extra, NO_OUTPUT: cause})
    row = layout.row(record)
    if layout.guessed_label and row.label:
        row = replace(row, extra={**row.extra, GUESSED_LABEL: True})
    return row if column else replace(row, extra={**row.extra, NO_TEXT: True})


def with_failed_call_marked(record: Any) -> Any:
    """A dict from Python, which says so if it has no output, just as its line of JSON would."""
    if not isinstance(record, Mapping):
        return record
    output = record.get("output")
    if not (is_missing(output) or output == ""):
        return record
    has_error = any(_is_error(str(key), value) for key, value in record.items())
    cause = FAILED if has_error else NO_REPLY if "output" in record and is_missing(output) else None
    return {**record, "output": "", NO_OUTPUT: cause} if cause else record


def is_failed_call(record: Record, layout: Layout, source: RecordSource) -> bool:
    """Whether the record is of a call that failed or gave no reply, in a log or in a stored run."""
    output = layout.value(record, "output")
    if record.get(NO_OUTPUT):
        return not output
    return source.is_log and "output" in layout.fields and output is None


def is_filler(record: Record, layout: Layout) -> bool:
    """Whether a table's row is no example, but its units, its totals or a number for a row to come."""
    if layout.value(record, "label"):
        return False
    texts = [field for field in TEXTS if field in layout.fields]
    if len(texts) > 1 and not any(layout.value(record, field) for field in texts):
        return True
    first, *rest = [cell for cell in record.values() if cell not in ("", None)] or [""]
    return (
        bool(rest)
        and plain(str(first)) in _TOTALS
        and all(not isinstance(numbers.parse(c, "."), str) or numbers.parse(c, ",") != c for c in rest)
    )


def _no_output(record: Record, layout: Layout, source: RecordSource) -> str | None:
    """An empty text is an output, unless an error stands beside it."""
    output = layout.value(record, "output")
    if not (is_missing(output) or output == ""):
        return None
    if record.get(NO_OUTPUT):
        return record[NO_OUTPUT] if record[NO_OUTPUT] in (NO_REPLY, NO_ROOT) else FAILED
    if "output" not in layout.fields:
        return None
    if any(_is_error(key, value) for key, value in record.items()):
        return FAILED
    return NO_REPLY if output != "" and (source.raw or not source.cells) else None


def _is_error(key: str, value: Any) -> bool:
    is_named = plain(key) in ("error", "errors", "error_message", "exception")
    return is_named and bool(value) and not is_empty(value) and cells.flag(value) is not False
