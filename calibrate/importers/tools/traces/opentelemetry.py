"""OpenTelemetry's spans, as an SDK prints them or as OTLP JSON."""

import re
from collections.abc import Iterator
from typing import Any

from calibrate.goldens.jsonl import Record
from calibrate.importers.tools.tool import Tool, alone, decoded, first_of, has_plain_output, table, tables
from calibrate.importers.tools.traces import conventions
from calibrate.importers.tools.traces.examples import traces
from calibrate.importers.tools.traces.span import Span


def is_span(record: Record) -> bool:
    if first_of(record, "resource_spans"):
        return True
    return conventions.are_known(_attributes(record)) and not has_plain_output(record)


def span_of(record: Record, attributes: Record | None = None) -> Span:
    """One span. Its ``attributes`` may be given, where a tool keeps them in another form."""
    ids = table(decoded(record.get("context"))) | record
    status = table(decoded(record.get("status"))) or record
    code = str(first_of(status, "status_code", "code"))
    errors = (_attributes(event).get("exception.message") for event in tables(decoded(record.get("events"))))
    attributes = _attributes(record) if attributes is None else attributes
    span = Span(
        id=first_of(ids, "span_id"),
        trace=first_of(ids, "trace_id"),
        parent=first_of(ids, "parent_id", "parent_span_id"),
        name=record.get("name"),
        start=first_of(record, "start_time_unix_nano", "start_time", "start_timestamp"),
        failed=code == "2" or code.endswith("ERROR") or "error.type" in attributes,
        error=next(filter(None, errors), None)
        or first_of(status, "message", "description", "status_message"),
    )
    return conventions.with_content(span, attributes | _from_events(record))


def _spans(record: Record) -> Iterator[Span]:
    resources = first_of(record, "resource_spans")
    if resources is None:
        yield span_of(record)
    for resource in tables(decoded(resources)):
        for scope in tables(first_of(resource, "scope_spans")):
            yield from map(span_of, tables(scope.get("spans")))


def _from_events(span: Record) -> Record:
    """Older GenAI conventions record each message as an event of its span."""
    asked, reply, found = [], [], dict[str, Any]()
    for event in tables(decoded(span.get("events"))):
        name, about = str(event.get("name")), _attributes(event)
        if role := re.fullmatch(r"gen_ai\.(\w+)\.message", name):
            asked.append({"role": role[1]} | about | {"content": _content(about.get("content"))})
        elif name == "gen_ai.choice":
            said = decoded(about.get("message"))
            reply.append({"role": "assistant"} | (table(said) or {"content": _content(about.get("message"))}))
        elif name.startswith("gen_ai."):
            found |= about
    return found | ({"gen_ai.prompt": asked, "gen_ai.completion": reply} if asked or reply else {})


def _content(text: Any) -> Any:
    return tables(decoded(text)) or text


def _attributes(span: Record) -> Record:
    attributes = decoded(span.get("attributes"))
    return _pairs(attributes) if isinstance(attributes, list) else table(attributes)


def _pairs(pairs: Any) -> Record:
    return {str(pair.get("key")): _untyped(table(pair.get("value"))) for pair in tables(pairs)}


def _untyped(value: Record) -> Any:
    """OTLP wraps each value in its type, as ``{"stringValue": "…"}``."""
    if (array := first_of(value, "array_value")) is not None:
        return [_untyped(item) for item in tables(table(array).get("values"))]
    if (pairs := first_of(value, "kvlist_value")) is not None:
        return _pairs(table(pairs).get("values"))
    return next(iter(value.values()), None)


TOOL = Tool("OpenTelemetry spans, a row for each trace", is_span, traces(_spans), alone(is_span))
