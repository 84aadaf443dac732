"""MLflow's traces, as ``Trace.to_json`` writes one and as ``search_traces`` lists them."""

import json
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Any

from calibrate.goldens.jsonl import Record
from calibrate.importers.cells import structured
from calibrate.importers.tools.tool import Tool, first_of, table, tables
from calibrate.importers.tools.traces.examples import traces
from calibrate.importers.tools.traces.opentelemetry import span_of
from calibrate.importers.tools.traces.span import Span

_OF_THE_TABLE = ("trace", "request", "response", "spans", "assessments", "state", "tags", "trace_metadata")
_GRADES = {"yes": 1, "no": 0}


def is_trace(record: Record) -> bool:
    info, spans = _parts(record)
    has_spans = any("attributes" in span for span in tables(spans))
    return has_spans and first_of(info, "trace_id", "request_id") is not None


def listed(document: Any) -> list[Record] | None:
    found = tables(table(document).get("traces")) or [table(document)]
    return found if is_trace(found[0]) else None


def _parts(record: Record) -> tuple[Record, Any]:
    """A trace's description, and its spans."""
    record = table(structured(record.get("trace"))) or record
    if "info" in record:
        return table(record["info"]), table(record.get("data")).get("spans")
    return record, structured(record.get("spans")) if "request" in record else None


def _spans(record: Record) -> Iterator[Span]:
    """The trace's own span holds the assessments. Its previews are cut short, so they are not read."""
    info, spans = _parts(record)
    name = first_of(info, "trace_id", "request_id")
    trace = Span(
        id=name, trace=name, failed=first_of(info, "state", "status") == "ERROR", columns={"id": name}
    )
    if "info" not in record:
        trace.columns |= {key: value for key, value in record.items() if key not in _OF_THE_TABLE}
    for assessment in tables(structured(info.get("assessments"))):
        if assessment.get("valid") is not False and not assessment.get("span_id"):
            _add(assessment, trace)
    yield trace
    for each in tables(spans):
        span = span_of(each, {key: _value(text) for key, text in table(each.get("attributes")).items()})
        yield replace(span, trace=name, parent=span.parent or name, is_root=not span.parent)


def _add(assessment: Record, trace: Span) -> None:
    name = str(first_of(assessment, "assessment_name", "name"))
    expected = table(assessment.get("expectation")).get("value")
    if name == "expected_response" and expected is not None:
        trace.reference = expected
    value = table(assessment.get("feedback")).get("value")
    trace.scores[name] = _GRADES.get(str(value).lower(), value)
    if table(assessment.get("source")).get("source_type") == "HUMAN" and assessment.get("rationale"):
        trace.note = "\n".join(filter(None, (trace.note, str(assessment["rationale"]))))


def _value(text: Any) -> Any:
    """Every attribute is stored as JSON."""
    with suppress(ValueError, TypeError):
        return json.loads(text)
    return text


TOOL = Tool("MLflow traces, a row for each", is_trace, traces(_spans), listed)
