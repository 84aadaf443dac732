"""DeepEval's goldens and test runs. A metric's ``success`` is a machine's verdict, and no label."""

import re
from dataclasses import replace
from typing import Any

from calibrate.goldens.aliases import plain
from calibrate.goldens.jsonl import Record
from calibrate.importers import numbers
from calibrate.importers.cells import structured
from calibrate.importers.formats.source import RecordSource
from calibrate.importers.tools.chats.calls import from_chat
from calibrate.importers.tools.example import Example
from calibrate.importers.tools.messages.openai import listed_calls
from calibrate.importers.tools.tool import Tool, each, table, tables

_SOURCE = re.compile(r"\Adeepeval_source=.*?,deepeval_context=", re.DOTALL)
_TABLES = ("additional_metadata", "custom_column_key_values", "tools_called", "expected_tools", "turns")


def is_case(record: Record) -> bool:
    keys = set(map(plain, record))
    return "metrics_data" in keys or {"actual_output", "retrieval_context", "source_file"} <= keys


def cases(document: Any) -> list[Record] | None:
    run = table(document)
    found = tables(run.get("testCases")) + tables(run.get("conversationalTestCases"))
    return found if found and "conversationalTestCases" in run else None


def from_case(case: Record) -> Example:
    """Its texts keep their own names, by which a user may map another to the context."""
    record = {plain(key): value for key, value in case.items()}
    record = {key: structured(value) if key in _TABLES else value for key, value in record.items()}
    for key in ("context", "retrieval_context"):
        # Its CSV and JSON Lines files join a list with bars.
        if isinstance(record.get(key), str):
            record[key] = record[key].split("|") if record[key] else None
        if isinstance(record.get(key), list):
            record[key] = [_SOURCE.sub("", text) if isinstance(text, str) else text for text in record[key]]
    if not record.get("retrieval_context"):
        record["retrieval_context"] = record.pop("context", None) or record.get("retrieval_context")
    metrics = tables(record.pop("metrics_data", None))
    calls = [call.record() for call in listed_calls(record.pop("tools_called", None))]
    name = record.pop("name", None)
    example = from_chat(record) if record.get("turns") else Example(columns=record)
    return replace(
        example,
        id=name,
        output=None,
        tool_calls=calls or example.tool_calls,
        scores=numbers.among({str(metric.get("name")): metric.get("score") for metric in metrics}),
        columns=example.columns | ({"actual_output": example.output} if record.get("turns") else {}),
    )


def _settle(source: RecordSource) -> RecordSource:
    """The context is what the retriever found, as in an export to DeepEval."""
    return replace(source, fixed=source.fixed | {"context": [("retrieval_context",)]})


TOOL = Tool("DeepEval's test cases", is_case, each(from_case), cases, settle=_settle, is_log=False)
