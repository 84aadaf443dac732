"""DeepEval's goldens and test runs. A metric's ``success`` is a machine's verdict, and no label."""

import re
from dataclasses import replace
from typing import Any

from calibrate.goldens.aliases import plain
from calibrate.goldens.jsonl import Record
from calibrate.goldens.row import TOOL_CALLS
from calibrate.importers import numbers
from calibrate.importers.cells import structured
from calibrate.importers.formats.source import RecordSource
from calibrate.importers.tools.chat import from_chat
from calibrate.importers.tools.messages import calls_in
from calibrate.importers.tools.tool import Tool, table, tables

_SOURCE = re.compile(r"\Adeepeval_source=.*?,deepeval_context=", re.DOTALL)
_TABLES = ("additional_metadata", "custom_column_key_values", "tools_called", "expected_tools", "turns")


def is_case(record: Record) -> bool:
    keys = set(map(plain, record))
    return "metrics_data" in keys or {"actual_output", "retrieval_context", "source_file"} <= keys


def cases(document: Any) -> list[Record] | None:
    run = table(document)
    found = tables(run.get("testCases")) + tables(run.get("conversationalTestCases"))
    return found if found and "conversationalTestCases" in run else None


def from_case(case: Record) -> Record:
    record = {plain(key): value for key, value in case.items()}
    record = {key: structured(value) if key in _TABLES else value for key, value in record.items()}
    for key in ("context", "retrieval_context"):
        # Its CSV and JSON Lines files join a list with bars.
        if isinstance(record.get(key), str):
            record[key] = record[key].split("|") if record[key] else None
        if isinstance(record.get(key), list):
            record[key] = [_SOURCE.sub("", text) if isinstance(text, str) else text for text in record[key]]
    if not record.get("retrieval_context"):
        record["retrieval_context"] = record.pop("context", None)
    if metrics := tables(record.pop("metrics_data", None)):
        record["scores"] = numbers.among({str(metric.get("name")): metric.get("score") for metric in metrics})
    if calls := calls_in(record.pop("tools_called", None)):
        record[TOOL_CALLS] = calls
    record = {"id": record.pop("name", None)} | record
    if not record.get("turns"):
        return record
    found = from_chat(record)
    found["actual_output"] = found.pop("output", None)
    return found


def _settle(source: RecordSource) -> RecordSource:
    """The context is what the retriever found, as in an export to DeepEval."""
    return replace(source, fixed={"context": [("retrieval_context",)]})


TOOL = Tool("DeepEval's test cases", is_case, from_case, cases, settle=_settle, is_log=False)
