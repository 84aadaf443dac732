"""Other tools' files, recognised by content and read as examples."""

from contextlib import suppress
from dataclasses import replace
from itertools import islice
from typing import Any

from calibrate.errors import InputError
from calibrate.goldens.jsonl import Record
from calibrate.goldens.row import Row
from calibrate.importers.formats.document import from_list
from calibrate.importers.formats.source import RecordSource
from calibrate.importers.tools import own_sheet
from calibrate.importers.tools.chats import bedrock, by_message, call_log
from calibrate.importers.tools.evals import (
    adk,
    deepeval,
    inspect_,
    lm_eval,
    promptfoo,
    promptfoo_tests,
    tau_bench,
)
from calibrate.importers.tools.example import Examples
from calibrate.importers.tools.labelling import argilla, label_studio
from calibrate.importers.tools.tool import Tool, has_plain_output
from calibrate.importers.tools.traces import (
    braintrust,
    langfuse,
    langsmith,
    mlflow,
    openai_agents,
    opentelemetry,
    phoenix,
)

#: The first that knows a file reads it. Many hold conversations, so plain chat logs come last.
TOOLS = (
    own_sheet.TOOL,
    promptfoo.TOOL,
    promptfoo_tests.TOOL,
    adk.EVAL_SET,
    adk.RESULTS,
    inspect_.TOOL,
    label_studio.TASKS,
    label_studio.FLAT,
    argilla.TOOL,
    deepeval.TOOL,
    lm_eval.TOOL,
    tau_bench.TOOL,
    mlflow.TOOL,
    phoenix.TOOL,
    braintrust.TOOL,
    langsmith.RUNS,
    langsmith.EXAMPLES,
    langfuse.TOOL,
    openai_agents.TOOL,
    opentelemetry.TOOL,
    bedrock.TOOL,
    by_message.TOOL,
    call_log.TOOL,
)
#: A log may begin with calls that failed, or with spans of other kinds.
_LOOKED_AT = 100
_TEXTS = ("input", "output", "reference", "context")


def adapt_document(name: str, document: Any) -> RecordSource | None:
    """The rows of a JSON document that one of the tools wrote."""
    for tool in TOOLS:
        with suppress(RecursionError):
            if (items := tool.unwrap(document)) is not None:
                return adapt(from_list(name, items))
    return None


def adapt(source: RecordSource) -> RecordSource:
    """``source`` as a tool's examples, if its first records show whose it is."""
    head = [record for _, record in islice(source.records(), _LOOKED_AT)]
    if not head:
        return source
    if source.may_be_golden and _is_golden(head[0]):
        source.is_ours = True
        return source
    for tool in TOOLS:
        with suppress(RecursionError):  # The reader refuses such a record, with its place.
            if any(map(tool.wrote, head)) and tool.confirms(head):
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
    first_reading = tool.read(source)

    def examples() -> Examples:
        return iter(first_reading if isinstance(first_reading, list) else tool.read(source))

    head = [example for _, example in islice(first_reading, _LOOKED_AT)]
    given = {name for example in head for name in example.fields()}
    # Where calls failed, a column may hold the output only if it has the reply of some other call.
    others = [example for example in head if not example.no_output]
    if len(others) < len(head) and not any(has_plain_output(example.columns) for example in others):
        given.add("output")
    flat = replace(
        source,
        records=lambda: ((place, example.record()) for place, example in examples()),
        examples=examples,
        fixed={name: [(name,)] for name in _TEXTS if name in given},
        notes=[*source.notes, f"Read as {tool.what}."],
        may_be_golden=False,
        is_log=tool.is_log,
        raw=source,
    )
    return tool.settle(flat)
