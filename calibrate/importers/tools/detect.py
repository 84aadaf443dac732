"""Other tools' files, recognised by content and flattened into records with the usual names."""

from contextlib import suppress
from dataclasses import replace
from itertools import islice
from typing import Any

from calibrate.errors import InputError
from calibrate.goldens.jsonl import Record
from calibrate.goldens.limits import TOO_DEEP
from calibrate.goldens.row import Row
from calibrate.importers.formats.document import from_list
from calibrate.importers.formats.source import STEP, Records, RecordSource
from calibrate.importers.tools import (
    adk,
    argilla,
    braintrust,
    chat,
    deepeval,
    inspect_,
    label_studio,
    langfuse,
    langsmith,
    lm_eval,
    opentelemetry,
    own_sheet,
    promptfoo,
    promptfoo_tests,
)
from calibrate.importers.tools.tool import Tool

#: The first that knows a file reads it. Many hold conversations, so plain chat logs come last.
TOOLS = (
    own_sheet.TOOL,
    promptfoo.TOOL,
    promptfoo_tests.TOOL,
    adk.TOOL,
    inspect_.TOOL,
    label_studio.TASKS,
    label_studio.FLAT,
    argilla.TOOL,
    deepeval.TOOL,
    lm_eval.TOOL,
    braintrust.TOOL,
    langsmith.RUNS,
    langsmith.EXAMPLES,
    langfuse.TOOL,
    opentelemetry.TOOL,
    chat.TOOL,
)
#: A log may begin with calls that failed, or with spans of other kinds.
_LOOKED_AT = 100


def adapt_document(name: str, document: Any) -> RecordSource | None:
    """The rows of a JSON document that one of the tools wrote."""
    for tool in TOOLS:
        with suppress(RecursionError):
            if (items := tool.unwrap(document)) is not None:
                return adapt(from_list(name, items))
    return None


def adapt(source: RecordSource) -> RecordSource:
    """``source``, flattened if its first records show whose it is."""
    head = [record for _, record in islice(source.records(), _LOOKED_AT)]
    if not head:
        return source
    if source.may_be_golden and _is_golden(head[0]):
        source.is_ours = True
        return source
    for tool in TOOLS:
        with suppress(RecursionError):  # The reader refuses such a record, with its place.
            if any(map(tool.wrote, head)):
                return _through(source, tool)
    if {"user_input", "retrieved_contexts"} <= head[0].keys() or {"question", "contexts"} <= head[0].keys():
        source.notes.append("Read as a Ragas set.")
    return source


def _is_golden(record: Record) -> bool:
    """A row that calibrate wrote may still have the columns by which a tool's file is known."""
    # A tool's row may have an id, an input and an output too, but with no label and among its other keys.
    is_ours = "label" in record or list(record)[:2] in (["id", "input"], ["id", "output"])
    try:
        return is_ours and "id" in record and record.items() <= Row.from_dict(record).to_dict().items()
    except InputError:
        return False


def _through(source: RecordSource, tool: Tool) -> RecordSource:
    def records() -> Records:
        for place, record in tool.gather(source):
            try:
                converted = tool.convert(record)
            except InputError as error:
                raise error.at(source.name, source.where(place)) from None
            except RecursionError:
                raise InputError(TOO_DEEP, file=source.name, place=source.where(place)) from None
            yield place, converted | ({STEP: True} if record.get(STEP) else {})

    notes = [*source.notes, f"Read as {tool.what}."]
    flat = replace(source, records=records, notes=notes, may_be_golden=False, is_log=tool.is_log, raw=source)
    return tool.settle(flat)
