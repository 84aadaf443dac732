"""The traces and spans of OpenAI's Agents SDK, as their ``export`` methods give them."""

from calibrate.errors import InputError
from calibrate.goldens.jsonl import Record
from calibrate.importers.tools.tool import Tool, table, tables
from calibrate.importers.tools.traces.examples import traces
from calibrate.importers.tools.traces.span import Kind, Span

#: The others, such as a handoff or a transcription, give no reply.
_KINDS = {"agent": Kind.AGENT, "generation": Kind.MODEL, "function": Kind.TOOL, "custom": Kind.OTHER}
_NO_TEXT = (
    "the Agents SDK exports only the id of a call to the Responses API, so this file has no replies.\n"
    'Save {"messages": result.to_input_list()} for each run instead.'
)


def is_span(record: Record) -> bool:
    return record.get("object") == "trace.span"


def _spans(record: Record) -> list[Span]:
    if not is_span(record):
        return [Span(id=record.get("id"), trace=record.get("id"), columns=table(record.get("metadata")))]
    data, error = table(record.get("span_data")), table(record.get("error"))
    if data.get("type") == "response":
        raise InputError(_NO_TEXT)
    # A streamed call has a whole response in place of its messages.
    responses = [item for item in tables(data.get("output")) if item.get("object") == "response"]
    span = Span(
        id=record.get("id"),
        trace=record.get("trace_id"),
        parent=record.get("parent_id") or record.get("trace_id"),
        kind=_KINDS.get(str(data.get("type")), Kind.HELPER),
        name=data.get("name"),
        start=record.get("started_at"),
        input=data.get("input"),
        output=responses[0] if responses else data.get("output"),
        failed=bool(error),
        error=error.get("message"),
        columns={"model": data.get("model")},
    )
    return [span]


TOOL = Tool("traces of OpenAI's Agents SDK, a row for each", is_span, traces(_spans))
