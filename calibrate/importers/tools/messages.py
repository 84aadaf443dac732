"""One message, in any provider's shape, as turns: its text, its tool calls and their results."""

import json
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from calibrate.goldens.aliases import plain
from calibrate.goldens.jsonl import Record
from calibrate.goldens.row import TOOL_CALLS
from calibrate.importers.tools.tool import first_of, table, tables

ROLES = {
    **dict.fromkeys(("system", "developer"), "system"),
    **dict.fromkeys(("user", "human", "customer", "prompter"), "user"),
    **dict.fromkeys(("assistant", "ai", "model", "bot", "agent", "function_call"), "assistant"),
    **dict.fromkeys(("gpt", "chatgpt", "bing", "bard"), "assistant"),
    **dict.fromkeys(("tool", "function", "observation", "ipython"), "tool"),
}
_CONTENT = ("content", "value", "parts", "text", "refusal")
_TEXT = ("", "text", "input_text", "output_text", "refusal")
# How the kind of a part, or of an item in a list of messages, ends: "web_search_call", "mcp_tool_result".
_CALL = (
    "tool_use", "tool_call", "function_call", "mcp_call", "search_call", "interpreter_call",
    "generation_call", "computer_call", "shell_call", "patch_call",
)  # fmt: skip
_RESULT = ("tool_result", "_call_output", "_call_response")
# Gemini and Bedrock name no kind, and wrap a part in one of these keys.
_WRAPPED_CALL = ("functionCall", "function_call", "toolUse")
_WRAPPED_RESULT = ("functionResponse", "function_response", "toolResult")
_ARGUMENTS = ("arguments", "args", "input", "input_parameters", "inputParameters", "action")
_CALL_IDS = ("tool_call_id", "tool_use_id", "call_id", "toolUseId", "toolCallId", "id")


@dataclass
class Turn:
    role: str
    text: str = ""
    #: Each call's id, and its name and arguments.
    calls: list[tuple[Any, Record]] = field(default_factory=list)
    #: For a tool's result, the id of its call.
    answers: Any = None
    #: The texts that were attached for the model to answer from.
    documents: list[str] = field(default_factory=list)


def turns_of(message: Record) -> list[Turn]:
    """None if ``message`` is no message."""
    if message.keys() <= {"parts", "role"} and message.get("parts") and not message.get("role"):
        # Gemini takes a message with no role for the user's.
        message = {**message, "role": "user"}
    if _is_call(message) and not message.keys().isdisjoint(("name", "id", "call_id")):
        return [Turn("assistant", calls=[_call(message)])]
    if _is_result(message):
        return [_result(message)]
    if message.get("type") == "constructor" and isinstance(message.get("id"), list) and message["id"]:
        # LangChain names a message's class, such as HumanMessage.
        name = str(message["id"][-1]).partition("Message")[0]
        return turns_of({**table(message.get("kwargs")), "type": name})
    speaker = plain(str(first_of(message, "role", "from", "type")))
    role = ROLES.get(speaker, speaker if first_of(message, "role", "from") else None)
    message = table(message.get("data")) or message
    if not role or message.keys().isdisjoint((*_CONTENT, TOOL_CALLS)):
        return []
    content = first_of(message, *_CONTENT)
    results = [_result(part) for part in tables(content) if _is_result(part)]
    if role == "tool" and not results:
        return [_result(message)]
    if speaker == "function_call":
        called = _parsed(content)
        return [Turn(role, calls=[_call(call) for call in tables(called) or [table(called)]])]
    ran = [at for at, part in enumerate(content if isinstance(content, list) else [], 1) if _has_run(part)]
    if role == "assistant" and ran:
        # The provider ran a tool in the middle of the message, and the reply is what follows.
        return [_turn(role, content[: ran[-1]]), *results, _turn(role, content[ran[-1] :])]
    turn = _turn(role, content)
    listed = tables(first_of(message, TOOL_CALLS, "tools_called")) or tables([message.get("function_call")])
    turn.calls = [_call(call) for call in listed] or turn.calls
    # A tool's result may come in a user's message, which is then no question.
    return results if results and not turn.text and not turn.calls else [*results, turn]


def calls_in(calls: Any) -> list[Record]:
    return [_call(call)[1] for call in tables(calls)]


def text_of(content: Any) -> str:
    """Of a list of parts, the text alone: no reasoning, image or tool call."""
    if not isinstance(content, list):
        return content if isinstance(content, str) else ""
    texts = []
    for part in content:
        if isinstance(part, dict) and _kind(part) in _TEXT and not part.get("thought"):
            part = first_of(part, "text", "content", "refusal")
            part = table(part).get("value", part)
        if isinstance(part, str):
            texts.append(part)
    # A reply with citations comes in pieces, cut inside its sentences.
    is_cited = any(tables(part.get("citations")) for part in tables(content))
    return ("" if is_cited else "\n").join(texts)


def _turn(role: str, content: Any) -> Turn:
    parts = tables(content)
    return Turn(
        role,
        _as_text(content, sort_keys=False) if isinstance(content, dict) else text_of(content),
        calls=[_call(part) for part in parts if _is_call(part)],
        documents=[text for text in map(_document, parts) if text],
    )


def _document(part: Record) -> str:
    """A PDF or an image has no text to give."""
    if _kind(part) not in ("document", "search_result"):
        return ""
    source = table(part.get("source")) or part
    return text_of(source.get("data" if source.get("type") == "text" else "content"))


def _kind(part: Record) -> str:
    return plain(str(part.get("type") or ""))


def _is_call(part: Record) -> bool:
    is_wrapped = bool(first_of(part, *_WRAPPED_CALL)) and "role" not in part
    return _kind(part).endswith(_CALL) or is_wrapped or _is_call_with_result(part)


def _is_call_with_result(part: Record) -> bool:
    """As the AI SDK's interface messages have it, where the kind is "tool-" and the tool's name."""
    return {"toolCallId", "state"} <= part.keys()


def _has_run(part: Any) -> bool:
    return _is_result(table(part)) or (_is_call_with_result(table(part)) and "output" in part)


def _is_result(part: Record) -> bool:
    return _kind(part).endswith(_RESULT) or bool(first_of(part, *_WRAPPED_RESULT))


def _call(call: Record) -> tuple[Any, Record]:
    inner = table(first_of(call, "function", "custom", *_WRAPPED_CALL)) or call
    name = first_of(inner, "name", "function", "toolName")
    arguments = _parsed(first_of(inner, *_ARGUMENTS))
    if not name and _is_call_with_result(call):
        name = str(call.get("type")).removeprefix("tool-")
    elif not name and _is_call(call):
        # One of OpenAI's own tools, which only its kind names.
        name = _kind(call).removesuffix("_call")
        arguments = arguments or {key: call[key] for key in ("queries", "code") if key in call}
    output = first_of(call, "output", "outputs", "results")
    result = {} if output is None else {"result": _as_text(output)}
    return first_of(inner | call, *_CALL_IDS), {"name": name, "arguments": arguments or {}} | result


def _result(part: Record) -> Turn:
    part = table(first_of(part, *_WRAPPED_RESULT)) or part
    content = first_of(part, "content", "output", "response", "result", "value", "text")
    return Turn("tool", _as_text(content), answers=first_of(part, *_CALL_IDS))


def _parsed(value: Any) -> Any:
    if isinstance(value, str):
        with suppress(ValueError, RecursionError):
            return json.loads(value)
    return value


def _as_text(value: Any, *, sort_keys: bool = True) -> str:
    """The order in which a result's keys were logged must not tell two conversations apart."""
    if value is None or isinstance(value, str):
        return value or ""
    return text_of(value) or json.dumps(value, ensure_ascii=False, default=str, sort_keys=sort_keys)
