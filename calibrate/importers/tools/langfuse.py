"""Langfuse's traces and observations, from its exports or its API."""

import json
from contextlib import suppress
from typing import Any

from calibrate.goldens.jsonl import Record
from calibrate.importers import numbers
from calibrate.importers.formats.source import Records, RecordSource
from calibrate.importers.tools.tool import Tool, first_of, table, tables
from calibrate.importers.tools.traces import from_trace, is_marked_root, outermost

_PARENT = ("parentObservationId", "parent_observation_id")
_OWN_KEYS = {"observations", "traceId", "htmlPath", "sessionId", "bookmarked", *_PARENT}


def is_trace(record: Record) -> bool:
    return {"input", "output"} <= record.keys() and not _OWN_KEYS.isdisjoint(record)


def one_trace(document: Any) -> list[Record] | None:
    """A trace as its page downloads it, beside its observations."""
    trace = table(table(document).get("trace"))
    return [trace] if is_trace(trace) else None


def convert(trace: Record) -> Record:
    """In a list of traces, ``scores`` and ``observations`` hold only ids."""
    found = {key: _decoded(trace.get(key)) for key in ("input", "output")} | {"observations": None}
    if isinstance(trace.get("scores"), list):
        scores = tables(trace["scores"])
        found["scores"] = numbers.among({str(score.get("name")): score.get("value") for score in scores})
        remarks = [score.get("comment") for score in scores if score.get("source") == "ANNOTATION"]
        found["note"] = "\n".join(map(str, filter(None, remarks))) or None
    if trace.get("level") == "ERROR":
        found["output"] = None
    return from_trace(trace | found)


def _decoded(value: Any) -> Any:
    """An export holds the JSON of what the API gives as it is."""
    if isinstance(value, str) and value.startswith(("{", "[", '"')):
        with suppress(ValueError):
            return json.loads(value)
    return value


def _roots(source: RecordSource) -> Records:
    return outermost(source, lambda step: is_marked_root(step) or not first_of(step, *_PARENT))


TOOL = Tool("Langfuse traces, without the steps inside them", is_trace, convert, one_trace, _roots)
