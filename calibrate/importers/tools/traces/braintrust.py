"""Braintrust's experiments and logs. Their ``context`` is a place in the code, not a source text."""

from typing import Any

from calibrate.goldens.jsonl import Record
from calibrate.importers.cells import structured
from calibrate.importers.tools.tool import Tool, decoded, table, tables, truth, without
from calibrate.importers.tools.traces.examples import traces
from calibrate.importers.tools.traces.span import Kind, Span

_READ = ("input", "output", "scores", "context", "span_parents", "span_attributes", "audit_data")


def is_span(record: Record) -> bool:
    return {"span_id", "root_span_id"} <= record.keys()


def events(document: Any) -> list[Record] | None:
    found = tables(table(document).get("events"))
    return found if found and is_span(found[0]) else None


def _spans(event: Record) -> list[Span]:
    about, parents = table(structured(event.get("span_attributes"))), structured(event.get("span_parents"))
    parent = parents[0] if parents and isinstance(parents, list) else None
    is_table = isinstance(event.get("span_attributes"), str)
    span = Span(
        id=event.get("span_id"),
        trace=event.get("root_span_id"),
        parent=parent,
        is_root=not parent and truth(event.get("is_root")) is not False,
        kind=Kind.named(about.get("type")),
        name=about.get("name"),
        start=table(structured(event.get("metrics"))).get("start"),
        input=structured(event.get("input")),
        # In a table, an object is written as its JSON.
        output=decoded(event.get("output")) if is_table else event.get("output"),
        failed=bool(event.get("error") and not event.get("output")),
        error=event.get("error"),
        scores=table(structured(event.get("scores"))),
        columns=without(event, *_READ),
    )
    return [span]


TOOL = Tool("Braintrust traces, a row for each", is_span, traces(_spans), events)
