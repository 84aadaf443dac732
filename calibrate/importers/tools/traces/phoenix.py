"""The table of spans that Phoenix and Arize export, with a column for each attribute."""

from calibrate.goldens.fields import is_missing
from calibrate.goldens.jsonl import Record
from calibrate.importers.tools.tool import Tool, first_of
from calibrate.importers.tools.traces.examples import traces
from calibrate.importers.tools.traces.opentelemetry import span_of
from calibrate.importers.tools.traces.span import Span

_PREFIX = "attributes."
_OF_THE_SPAN = ("context.", "span_kind", "parent_id", "status_", "events", _PREFIX)


def is_span(record: Record) -> bool:
    has_attributes = any(key.startswith(_PREFIX) for key in record)
    return has_attributes and not record.keys().isdisjoint(("context.span_id", "span_kind"))


def _spans(record: Record) -> list[Span]:
    """Columns that the user joined to the table, such as a label, stay."""
    cells = {key: value for key, value in record.items() if not is_missing(value) and value != ""}
    attributes = {key.removeprefix(_PREFIX): cells[key] for key in cells if key.startswith(_PREFIX)}
    ids = {name: first_of(cells, f"context.{name}", name) for name in ("span_id", "trace_id")}
    span = span_of(cells | ids, {"openinference.span.kind": cells.get("span_kind")} | attributes)
    span.columns |= {key: value for key, value in record.items() if not key.startswith(_OF_THE_SPAN)}
    return [span]


TOOL = Tool("Phoenix spans, a row for each trace", is_span, traces(_spans))
