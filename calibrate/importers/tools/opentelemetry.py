"""OpenTelemetry spans with the GenAI attributes, as an SDK prints them or as OTLP JSON."""

from collections import Counter
from collections.abc import Iterator
from typing import Any, NamedTuple

from calibrate.errors import InputError
from calibrate.goldens.jsonl import Record
from calibrate.importers.cells import structured
from calibrate.importers.formats.source import STEP, Records, RecordSource
from calibrate.importers.tools.conversation import exchange, turns_in
from calibrate.importers.tools.messages import Turn, text_of
from calibrate.importers.tools.tool import Tool, first_of, table, tables

_INPUT, _OUTPUT = "gen_ai.input.messages", "gen_ai.output.messages"


def is_span(record: Record) -> bool:
    return "resourceSpans" in record or _INPUT in _attributes(record) or _OUTPUT in _attributes(record)


def batches(document: Any) -> list[Record] | None:
    return [document] if "resourceSpans" in table(document) else None


def from_span(span: Record) -> Record:
    attributes = _attributes(span)
    system = Turn("system", text_of(structured(attributes.get("gen_ai.system_instructions"))))
    asked, reply = (turns_in(structured(attributes.get(key))) for key in (_INPUT, _OUTPUT))
    # An SDK cuts a long attribute short, which leaves no JSON.
    is_whole = reply and (asked or not attributes.get(_INPUT))
    found = exchange([system, *asked, *reply])
    return found | {
        "id": _ids(span)[1],
        "output": found.get("output") if is_whole else None,
        "model": first_of(attributes, "gen_ai.response.model", "gen_ai.request.model"),
    }


class _Call(NamedTuple):
    """A span that has messages."""

    #: Its place among all the file's spans.
    number: int
    trace: Any
    id: Any
    parent: Any
    question: int
    #: Whether it ended in a reply, and not in a failure or in calls of tools.
    is_answered: bool


def _answers(source: RecordSource) -> Records:
    """The span that holds each trace's answer. Where several inside one trace could, they are steps."""
    parents, calls = {}, []
    for number, (_, span) in enumerate(_all_spans(source)):
        trace, name, parent = _ids(span)
        parents[trace, name] = parent
        if is_span(span):
            calls.append(_Call(number, trace, name, parent, *_outcome(span)))
    if not calls:
        raise InputError(
            f"no span has {_INPUT} or {_OUTPUT}, which is where calibrate reads a question and its reply.\n"
            "Record those attributes, or save each question and reply as a row.",
            file=source.name,
        )
    outer = _outermost(calls, parents)
    last = {(call.trace, call.question): call for call in outer}
    answered = {(call.trace, call.question) for call in outer if call.is_answered}
    kept = {}
    for call in outer:
        asked = call.trace, call.question
        if call.is_answered or not call.trace or (asked not in answered and last[asked] is call):
            kept[call.number] = call
    inside = Counter(call.trace for call in kept.values() if call.trace and call.parent)
    for number, (place, span) in enumerate(_all_spans(source)):
        if number in kept:
            yield place, span | {STEP: bool(kept[number].parent) and inside[kept[number].trace] > 1}


def _outermost(calls: list[_Call], parents: dict[tuple[Any, Any], Any]) -> list[_Call]:
    """Those that lie inside no span with an answer of its own."""
    answered = {(call.trace, call.id) for call in calls if call.is_answered}

    def is_inside(call: _Call) -> bool:
        above, parent = set(), call.parent
        while parent and (call.trace, parent) not in above:
            above.add((call.trace, parent))
            parent = parents.get((call.trace, parent))
        return not above.isdisjoint(answered)

    return [call for call in calls if not is_inside(call)]


def _outcome(span: Record) -> tuple[int, bool]:
    asked, reply = (turns_in(structured(_attributes(span).get(key))) for key in (_INPUT, _OUTPUT))
    questions = [turn.text for turn in asked if turn.role == "user"]
    return hash(tuple(questions)), bool(reply) and not reply[-1].calls


def _ids(span: Record) -> tuple[str | None, ...]:
    """Those of its trace, of itself and of its parent."""
    found = table(span.get("context")) | span
    keys = (("trace_id", "traceId"), ("span_id", "spanId"), ("parent_id", "parent_span_id", "parentSpanId"))
    return tuple(str(first_of(found, *names) or "") or None for names in keys)


def _all_spans(source: RecordSource) -> Records:
    return ((place, span) for place, record in source.records() for span in _spans(record))


def _spans(record: Record) -> Iterator[Record]:
    if "resourceSpans" not in record:
        yield record
    for resource in tables(record.get("resourceSpans")):
        for scope in tables(resource.get("scopeSpans")):
            yield from tables(scope.get("spans"))


def _attributes(span: Record) -> Record:
    attributes = span.get("attributes")
    return _pairs(attributes) if isinstance(attributes, list) else table(attributes)


def _pairs(pairs: Any) -> Record:
    return {str(pair.get("key")): _untyped(table(pair.get("value"))) for pair in tables(pairs)}


def _untyped(value: Record) -> Any:
    """OTLP wraps each value in its type, as ``{"stringValue": "…"}``."""
    if "arrayValue" in value:
        return [_untyped(item) for item in tables(table(value["arrayValue"]).get("values"))]
    if "kvlistValue" in value:
        return _pairs(table(value["kvlistValue"]).get("values"))
    return next(iter(value.values()), None)


TOOL = Tool(
    "OpenTelemetry spans, without the steps that led to an answer", is_span, from_span, batches, _answers
)
