"""Pydantic AI's requests and responses, as ``all_messages_json`` writes them and as its spans have them."""

import json
import re

from calibrate.goldens.jsonl import Record
from calibrate.importers.tools.messages.parts import RETRY, Call, Dialect, Message, Part, Result, text_of
from calibrate.importers.tools.tool import decoded, tables

#: A structured reply is the arguments of a call to this tool.
_OUTPUT_TOOL = "final_result"
_RETRY = re.compile(
    r".*</pyai:retry_feedback>|(Validation feedback|\d+ validation errors?):.*Fix the errors and try again\.",
    re.DOTALL,
)


def _messages(message: Record) -> list[Message] | None:
    parts = tables(message.get("parts"))
    if not any("part_kind" in part for part in parts):
        return _of_the_framework(parts) if message.get("role") in ("user", "tool") else None
    if message.get("kind") == "response":
        return [Message("assistant", parts)]
    messages = [each for part in parts for each in _of_a_request(part)]
    if message.get("instructions") and any(each.role == "user" for each in messages):
        messages.insert(0, Message("system", message["instructions"]))
    return messages or [Message("system", None)]


def _of_a_request(part: Record) -> list[Message]:
    kind, content = str(part.get("part_kind")), part.get("content")
    if kind in ("system-prompt", "user-prompt"):
        return [Message(kind.removesuffix("-prompt"), content)]
    is_rejected = kind.startswith("retry") or _has_failed(part)
    if _is_output(part) or (is_rejected and not part.get("tool_name")):
        return [Message(RETRY, None)] if is_rejected else []
    if part.get("tool_name"):
        return [Message("tool", Result(content, part.get("tool_call_id"), part["tool_name"], is_rejected))]
    return [Message("system", [{"type": kind}])]


def _parts(part: Record) -> list[Part] | None:
    kind = str(part.get("part_kind") or "")
    if _is_output(part) and (kind == "tool-call" or part.get("type") == "tool_call"):
        return [json.dumps(decoded(part.get("args", part.get("arguments"))), ensure_ascii=False)]
    if kind.endswith("tool-call"):
        return [Call(part.get("tool_name"), part.get("args"), part.get("tool_call_id"))]
    if kind.endswith("tool-return"):
        return [
            Result(part.get("content"), part.get("tool_call_id"), part.get("tool_name"), _has_failed(part))
        ]
    return [] if kind == "thinking" else None


def _is_output(part: Record) -> bool:
    name = str(part.get("tool_name") or part.get("name"))
    return part.get("tool_kind") == "output" or name.startswith(_OUTPUT_TOOL)


def _has_failed(part: Record) -> bool:
    return part.get("outcome") not in (None, "success")


def _of_the_framework(parts: list[Record]) -> list[Message] | None:
    """In a span, what the framework says of a reply looks like a user's message, but for its words."""
    verdicts = [part for part in parts if _is_output(part) and part.get("type") == "tool_call_response"]
    is_accepted = any("processed" in str(part.get("result")) for part in verdicts)
    if _RETRY.fullmatch(text_of(parts)) or (verdicts and not is_accepted):
        return [Message(RETRY, None)]
    return [Message("system", None)] if verdicts else None


DIALECT = Dialect(_messages, _parts)
