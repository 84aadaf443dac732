"""Langfuse's traces and observations, from its exports or its API."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from calibrate.goldens.jsonl import Record
from calibrate.importers.tools.tool import Tool, decoded, first_of, table, tables, truth, without
from calibrate.importers.tools.traces.examples import traces
from calibrate.importers.tools.traces.span import Kind, Span

_OWN_KEYS = {
    "observations", "traceId", "htmlPath", "sessionId", "bookmarked",
    "parentObservationId", "parent_observation_id",
}  # fmt: skip


def is_trace(record: Record) -> bool:
    return {"input", "output"} <= record.keys() and not _OWN_KEYS.isdisjoint(record)


def one_trace(document: Any) -> list[Record] | None:
    """A trace as its page downloads it, beside its observations, or as the API gives it, around them."""
    trace = table(table(document).get("trace")) or table(document)
    if not is_trace(trace):
        return None
    return [trace | {"observations": document.get("observations") or trace.get("observations")}]


def _spans(record: Record) -> Iterator[Span]:
    """In a list of traces, ``scores`` and ``observations`` hold only ids."""
    top = _span(record)
    top.trace = top.trace or top.id
    inner = [_span(observation) for observation in tables(record.get("observations"))]
    if top.output is None and any(not span.parent and span.input == top.input for span in inner):
        top.input = None  # Only the root observation has the reply.
    yield top
    for span in inner:
        # The root observation may have the trace's own id.
        if span.id != top.id or top.is_blank:
            yield replace(span, trace=top.trace, parent=span.parent or top.id, is_root=None)


def _span(record: Record) -> Span:
    scores = tables(record.get("scores"))
    remarks = [score.get("comment") for score in scores if score.get("source") == "ANNOTATION"]
    trace = first_of(record, "trace_id")
    listed = ["scores"] if isinstance(record.get("scores"), list) else []
    return Span(
        id=record.get("id"),
        trace=trace,
        parent=first_of(record, "parent_observation_id"),
        is_root=truth(first_of(record, "is_root_observation")),
        may_have_siblings=bool(trace and record.get("type")),
        kind=Kind.named(trace and record.get("type")),
        name=record.get("name"),
        start=first_of(record, "start_time"),
        # An export holds the JSON of what the API gives as it is.
        input=decoded(record.get("input")),
        output=decoded(record.get("output")),
        failed=record.get("level") == "ERROR" or bool(record.get("error") and not record.get("output")),
        error=first_of(record, "status_message"),
        note="\n".join(map(str, filter(None, remarks))) or None,
        scores={str(score.get("name")): score.get("value") for score in scores},
        columns=without(record, "input", "output", "observations", *listed),
    )


TOOL = Tool("Langfuse traces, a row for each", is_trace, traces(_spans), one_trace)
