"""The attributes in which each convention puts a span's kind, input and output."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from calibrate.goldens.jsonl import Record
from calibrate.importers.cells import structured
from calibrate.importers.tools.messages.parts import parts_in
from calibrate.importers.tools.tool import decoded, first_of, table, tables
from calibrate.importers.tools.traces.attributes import attribute, listed
from calibrate.importers.tools.traces.span import Kind, Span


def are_known(attributes: Record) -> bool:
    return any(key.startswith(prefixes) for key in attributes for prefixes in _CONVENTIONS)


def with_content(span: Span, attributes: Record) -> Span:
    """The span with what its attributes say. The first convention that has any content counts."""
    readings = [
        read(span, attributes)
        for prefixes, read in _CONVENTIONS.items()
        if any(key.startswith(prefixes) for key in attributes)
    ]
    return next((each for each in readings if not each.is_blank), next(iter(readings), span))


def _genai(span: Span, attributes: Record) -> Span:
    """OpenTelemetry's own, with the older names that OpenLLMetry uses, and Pydantic AI's for a whole run."""
    operation = first_of(attributes, "gen_ai.operation.name", "llm.request.type")
    whole_run = attributes.get("pydantic_ai.all_messages")
    usual = "tool" if "gen_ai.tool.name" in attributes else "agent" if whole_run else "chat"
    span = replace(span, kind=Kind.named(operation or usual))
    if span.kind == Kind.TOOL:
        return replace(
            span,
            name=attributes.get("gen_ai.tool.name") or span.name,
            call_id=attributes.get("gen_ai.tool.call.id"),
            input=decoded(first_of(attributes, "gen_ai.tool.call.arguments", "tool_arguments")),
            output=first_of(attributes, "gen_ai.tool.call.result", "tool_response"),
        )
    if span.kind == Kind.RETRIEVER:
        return replace(span, output=decoded(attributes.get("gen_ai.retrieval.documents")))
    asked = structured(attributes.get("gen_ai.input.messages") or whole_run)
    reply = structured(attributes.get("gen_ai.output.messages"))
    span.columns = {"model": first_of(attributes, "gen_ai.response.model", "gen_ai.request.model")}
    if _is_cut(asked) or _is_cut(reply):
        return replace(span, input=None if _is_cut(asked) else asked, failed=True)
    asked = asked or _numbered(attributes, "gen_ai.prompt", "user")
    reply = reply or _numbered(attributes, "gen_ai.completion", "assistant")
    if whole_run and attributes.get("final_result") is not None:
        reply = structured(whole_run)
    return replace(span, input=_request(attributes.get("gen_ai.system_instructions"), asked), output=reply)


def _numbered(attributes: Record, name: str, role: str) -> Any:
    """OpenLLMetry's messages. Their parts are JSON text, and reasoning is a message of its own."""
    messages = listed(attributes, name)
    return [
        {"role": role} | message | {"content": parts_in(first_of(message, "content", "user"))}
        for message in tables(messages)
        if message.get("role") != "thinking"
    ] or messages


def _openinference(span: Span, attributes: Record) -> Span:
    given, returned = (_value(attributes, side) for side in ("input", "output"))
    span = replace(
        span,
        kind=Kind.named(attribute(attributes, "openinference.span.kind")),
        input=given,
        output=returned,
        columns={"model": attribute(attributes, "llm.model_name")},
    )
    if span.kind == Kind.TOOL:
        name, key = attribute(attributes, "tool.name"), attribute(attributes, "tool.id", "tool_call.id")
        return replace(span, name=name or span.name, call_id=key)
    documents = listed(attributes, "retrieval.documents") or listed(attributes, "reranker.output_documents")
    asked, reply = (listed(attributes, f"llm.{side}_messages") for side in ("input", "output"))
    return replace(span, input=_messages(asked) or given, output=documents or _messages(reply) or returned)


def _value(attributes: Record, side: str) -> Any:
    value = attribute(attributes, f"{side}.value")
    return value if attribute(attributes, f"{side}.mime_type") == "text/plain" else decoded(value)


def _messages(listed: Any) -> list[Record]:
    """OpenInference's messages, as OpenAI's. It wraps each message, part and call in an object of one key."""
    messages = []
    for message in (table(item.get("message")) for item in tables(listed)):
        parts = [part.get("message_content") for part in tables(message.get("contents"))]
        calls = [call.get("tool_call") for call in tables(message.get("tool_calls"))]
        if name := message.get("function_call_name"):
            calls.append({"name": name, "arguments": message.get("function_call_arguments_json")})
        messages.append(message | {"content": parts or message.get("content"), "tool_calls": calls})
    return messages


def _ai_sdk(span: Span, attributes: Record) -> Span:
    """Vercel's. Its outer span has the prompt as it was given, and an inner one for each step."""
    if name := attributes.get("ai.toolCall.name"):
        return replace(
            span,
            kind=Kind.TOOL,
            name=name,
            call_id=attributes.get("ai.toolCall.id"),
            input=decoded(first_of(attributes, "ai.toolCall.args", "ai.toolCall.input")),
            output=decoded(first_of(attributes, "ai.toolCall.result", "ai.toolCall.output")),
        )
    prompt = table(decoded(attributes.get("ai.prompt")))
    asked = first_of(prompt, "messages", "prompt") or decoded(attributes.get("ai.prompt.messages"))
    text = first_of(attributes, "ai.response.text", "ai.response.object")
    calls = attributes.get("ai.response.toolCalls")
    return replace(
        span,
        kind=Kind.AGENT if prompt else Kind.MODEL,
        input=_request(prompt.get("system"), asked),
        output={"role": "assistant", "content": text, "tool_calls": calls} if text or calls else text,
        columns={"model": attributes.get("ai.model.id")},
    )


def _functions(kind: str, given: str, returned: str) -> Callable[[Span, Record], Span]:
    """The reader of a convention that logs any function's arguments and result, under these names."""

    def read(span: Span, attributes: Record) -> Span:
        values = [_without_callback(decoded(attributes.get(key))) for key in (given, returned)]
        name = attributes.get("traceloop.entity.name") or span.name
        return replace(
            span, kind=Kind.named(attributes.get(kind)), name=name, input=values[0], output=values[1]
        )

    return read


def _without_callback(value: Any) -> Any:
    """OpenLLMetry logs the value of a LangChain step among the other arguments of LangChain's callback."""
    keys = table(value).keys()
    if keys >= {"tags", "metadata", "kwargs"} or keys in ({"outputs", "kwargs"}, {"output", "kwargs"}):
        return first_of(value, "inputs", "input_str", "outputs", "output") or value
    return value


def _request(system: Any, asked: Any) -> Record | None:
    messages = [{"role": "user", "content": asked}] if isinstance(asked, str) else asked
    return {"system": tables(decoded(system)) or system, "messages": messages} if asked else None


def _is_cut(messages: Any) -> bool:
    """An SDK cuts a long attribute short, which leaves no JSON."""
    return isinstance(messages, str) and bool(messages)


#: Each convention's reader, by how its attributes begin.
_CONVENTIONS: dict[tuple[str, ...], Callable[[Span, Record], Span]] = {
    ("mlflow.span",): _functions("mlflow.spanType", "mlflow.spanInputs", "mlflow.spanOutputs"),
    ("ai.prompt", "ai.toolCall."): _ai_sdk,
    ("openinference", "input.value", "llm.input_messages"): _openinference,
    ("gen_ai.", "pydantic_ai."): _genai,
    ("traceloop.",): _functions("traceloop.span.kind", "traceloop.entity.input", "traceloop.entity.output"),
    ("langfuse.",): _functions(*(f"langfuse.observation.{name}" for name in ("type", "input", "output"))),
}
