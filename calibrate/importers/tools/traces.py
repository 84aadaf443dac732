"""What the exports of tracing tools share: an input and an output that may each be anything."""

from collections import Counter
from collections.abc import Callable
from typing import Any

from calibrate.goldens.aliases import plain
from calibrate.goldens.jsonl import Record
from calibrate.importers.cells import flag
from calibrate.importers.formats.source import STEP, Records, RecordSource
from calibrate.importers.tools.chat import from_chat, is_chat
from calibrate.importers.tools.tool import first_of, table, without

_HELPERS = (
    "tool",
    "retriever",
    "embedding",
    "reranker",
    "guardrail",
    "evaluator",
    "parser",
    "prompt",
    "score",
)


def from_trace(record: Record) -> Record:
    """A conversation gives its last exchange. A function's only argument is the input, whatever its name."""
    record = from_chat(record) if is_chat(record) else record
    found = record | {"input": _only_value(record.get("input"))}
    return without(found, "output") if record.get("error") and not record.get("output") else found


def outermost(source: RecordSource, is_root: Callable[[Record], bool]) -> Records:
    """Each trace's root. In a file with none, a trace's one call of a model may stand for it."""
    rooted, steps = set(), Counter[str]()
    for _, record in source.records():
        if is_root(record):
            rooted.add(_trace_of(record))
        else:
            steps[_trace_of(record)] += 1
    for place, record in source.records():
        trace = _trace_of(record)
        if is_root(record):
            yield place, record
        elif not rooted:
            is_unclear = is_helper_step(record) or (trace and steps[trace] > 1)
            yield place, record | ({STEP: True} if is_unclear else {})
        elif trace and trace not in rooted:
            # The export ends inside this trace, which then counts as one with no reply.
            rooted.add(trace)
            yield place, record | dict.fromkeys(("output", "outputs"))


def is_marked_root(record: Record) -> bool:
    """An application's root may have a parent, such as a web server's span, that was never exported."""
    return flag(first_of(record, "isRootObservation", "is_root_observation", "is_root")) is True


def is_helper_step(record: Record) -> bool:
    """Whether a span is a tool's, a retriever's or the like."""
    record = record | table(record.get("span_attributes"))
    kinds = (value for key, value in record.items() if plain(key).endswith(("type", "kind")))
    return any(str(kind).lower() in _HELPERS for kind in kinds)


def _trace_of(record: Record) -> str:
    return str(first_of(record, "trace_id", "traceId", "root_span_id") or "")


def _only_value(value: Any) -> Any:
    if isinstance(value, dict) and value.keys() == {"args", "kwargs"} and isinstance(value["args"], list):
        if len(value["args"]) == 1 and not value["kwargs"]:
            return value["args"][0]
        value = value if value["args"] else value["kwargs"]
    if isinstance(value, dict) and len(value) == 1 and isinstance(only := next(iter(value.values())), str):
        return only
    return value
