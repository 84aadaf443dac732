"""The parts of Vercel's AI SDK: those that go to a model, and those that its interface keeps."""

from typing import Any

from calibrate.goldens.jsonl import Record
from calibrate.importers.tools.messages.parts import Call, Dialect, Message, Part, Result
from calibrate.importers.tools.tool import first_of, table, tables

_OUTPUT_KINDS = ("text", "json", "content", "error-text", "error-json", "execution-denied")
_FAILED_STATES = ("output-error", "output-denied")


def _messages(message: Record) -> list[Message] | None:
    """An older interface message has its text as ``content``, and the tools that ran beside it."""
    if isinstance(message.get("content"), str) and message.get("role") == "assistant":
        parts, ran = tables(message.get("parts")), tables(message.get("toolInvocations"))
        if parts or ran:
            return [Message("assistant", parts or [*ran, message["content"]])]
    return None


def _parts(part: Record) -> list[Part] | None:
    kind = str(part.get("type"))
    part = table(part.get("toolInvocation")) or part
    key, name = first_of(part, "tool_call_id"), first_of(part, "tool_name")
    if kind in ("tool-result", "tool-error"):
        content, failed = _output(first_of(part, "output", "result", "error"))
        return [Result(content, key, name, failed or kind == "tool-error" or part.get("isError") is True)]
    if kind == "tool-call" or (key and "state" in part):
        # An interface's part has the type "tool-" and the tool's name, and holds the result too.
        call = Call(name or kind.removeprefix("tool-"), first_of(part, "input", "args", "raw_input"), key)
        content = first_of(part, "output", "result", "error_text")
        failed = part.get("state") in _FAILED_STATES
        return [call, Result(content, key, call.name, failed)] if failed or content is not None else [call]
    return [] if kind == "step-start" else None


def _output(output: Any) -> tuple[Any, bool]:
    """What a tool returned, and whether it failed."""
    kind = table(output).get("type")
    if kind not in _OUTPUT_KINDS:
        return output, False
    return first_of(output, "value", "reason"), kind.startswith(("error", "execution"))


DIALECT = Dialect(_messages, _parts)
