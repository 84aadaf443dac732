"""The attributes in which each convention puts a span's kind, input and output."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from calibrate.goldens.jsonl import Record
from calibrate.importers.cells import structured
from calibrate.importers.tools.tool import decoded, first_of
from calibrate.importers.tools.traces.span import Kind, Span


def are_known(attributes: Record) -> bool:
    return any(key.startswith(prefix) for key in attributes for prefix in _CONVENTIONS)


def with_content(span: Span, attributes: Record) -> Span:
    """The span with what its attributes say. The first convention that has any content counts."""
    used = [
        read for prefix, read in _CONVENTIONS.items() if any(key.startswith(prefix) for key in attributes)
    ]
    readings = [read(span, attributes) for read in used]
    return next((each for each in readings if not each.is_blank), next(iter(readings), span))


def _genai(span: Span, attributes: Record) -> Span:
    kind = Kind.named(attributes.get("gen_ai.operation.name") or "chat")
    if kind == Kind.TOOL:
        return replace(
            span,
            kind=kind,
            name=attributes.get("gen_ai.tool.name") or span.name,
            call_id=attributes.get("gen_ai.tool.call.id"),
            input=decoded(first_of(attributes, "gen_ai.tool.call.arguments", "tool_arguments")),
            output=first_of(attributes, "gen_ai.tool.call.result", "tool_response"),
        )
    if kind == Kind.RETRIEVER:
        return replace(span, kind=kind, output=decoded(attributes.get("gen_ai.retrieval.documents")))
    asked, reply = (structured(attributes.get(f"gen_ai.{side}.messages")) for side in ("input", "output"))
    system = structured(attributes.get("gen_ai.system_instructions"))
    model = first_of(attributes, "gen_ai.response.model", "gen_ai.request.model")
    span = replace(span, kind=kind, columns={"model": model})
    if _is_cut(asked) or _is_cut(reply):
        return replace(span, input=None if _is_cut(asked) else asked, failed=True)
    return replace(span, input={"system": system, "messages": asked} if asked else None, output=reply)


def _is_cut(messages: Any) -> bool:
    """An SDK cuts a long attribute short, which leaves no JSON."""
    return isinstance(messages, str) and bool(messages)


#: Each convention's reader, by how its attributes begin.
_CONVENTIONS: dict[str, Callable[[Span, Record], Span]] = {
    "gen_ai.": _genai,
}
