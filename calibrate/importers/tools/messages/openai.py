"""OpenAI's chat messages, which many others follow loosely; and the items of its Responses API and agents."""

from collections import defaultdict
from typing import Any

from calibrate.goldens.aliases import plain
from calibrate.goldens.jsonl import Record
from calibrate.importers.tools.messages.parts import (
    ROLES,
    Call,
    Dialect,
    Message,
    Part,
    Result,
    as_text,
    latest,
    text_of,
)
from calibrate.importers.tools.tool import decoded, first_of, table, tables, without

# ShareGPT has "from" and "value", and Ragas "type" and "content".
_CONTENT = ("content", "value", "parts", "text", "refusal")
_CALLS = ("tool_calls", "toolCalls", "tools_called")
_ARGUMENTS = ("arguments", "args", "input", "input_parameters", "action")
# How the type of an item ends: "web_search_call", "function_call_output".
_CALL_ITEMS = (
    "tool_call", "function_call", "mcp_call", "search_call", "interpreter_call",
    "generation_call", "computer_call", "shell_call", "patch_call",
)  # fmt: skip
_RESULT_ITEMS = ("_call_output", "_call_result")


def listed_calls(listed: Any) -> tuple[Call, ...]:
    """The calls in a message's ``tool_calls``, as a list or as its JSON."""
    return tuple(map(_call, tables(decoded(listed))))


def _call(call: Record) -> Call:
    inner = table(first_of(call, "function", "custom")) or call
    output = first_of(call, "output", "outputs", "results", "result", "error")
    return Call(
        first_of(inner, "name", "function", "tool_name"),
        first_of(inner, *_ARGUMENTS),
        first_of(call, "call_id", "tool_call_id", "id"),
        None if output is None else as_text(output),
        _has_failed(call),
    )


def _has_failed(item: Record) -> bool:
    return item.get("status") in ("error", "failed") or bool(first_of(item, "is_error") or item.get("error"))


def _chat_messages(message: Record) -> list[Message] | None:
    speaker = plain(str(first_of(message, "role", "from", "type")))
    role = ROLES.get(speaker, speaker if first_of(message, "role", "from") else None)
    if not role or message.keys().isdisjoint((*_CONTENT, *_CALLS, "function_call")):
        return None
    content = first_of(message, *_CONTENT)
    if role == "tool":
        answers = first_of(message, "tool_call_id", "tool_use_id", "call_id")
        content = content or table(message.get("error")).get("message") or content
        return [Message(role, Result(content, answers, message.get("name"), _has_failed(message)))]
    if speaker == "function_call":
        return [Message(role, None, listed_calls(content) or listed_calls([decoded(content)]))]
    calls = listed_calls(first_of(message, *_CALLS)) or listed_calls([message.get("function_call")])
    content = content or table(message.get("audio")).get("transcript") or message.get("refusal") or content
    return [Message(role, content, calls, is_prefix=message.get("prefix") is True)]


def _chat_stream(chunks: list[Record]) -> Record | None:
    choices = [each for chunk in chunks for each in tables(chunk.get("choices"))]
    by_index: dict[str, list[Record]] = defaultdict(list)
    for choice in choices:
        by_index[str(choice.get("index") or 0)].append(choice)
    if not any("delta" in choice for choice in choices):
        return None
    return latest(chunks) | {"choices": [_whole_choice(by_index[index]) for index in sorted(by_index)]}


def _whole_choice(pieces: list[Record]) -> Record:
    deltas = [table(piece.get("delta")) for piece in pieces]
    calls: dict[str, Record] = defaultdict(lambda: {"name": "", "arguments": ""})
    for call in (call for delta in deltas for call in tables(delta.get("tool_calls"))):
        for key in ("name", "arguments"):
            calls[str(call.get("index"))][key] += as_text(table(call.get("function")).get(key))
    message = {
        "role": "assistant",
        "content": "".join(text_of(delta.get("content") or delta.get("refusal")) for delta in deltas),
        "tool_calls": [{"function": call} for call in calls.values()],
    }
    return without(latest(pieces), "delta") | {"message": message}


def _items(item: Record) -> list[Part] | None:
    kind = str(item.get("type"))
    if kind.endswith(_RESULT_ITEMS):
        output = item.get("output")
        output = [output] if table(output).get("type") == "text" else output
        return [Result(output, first_of(item, "call_id", "id"), item.get("name"), _has_failed(item))]
    if not kind.endswith(_CALL_ITEMS):
        return [] if kind == "reasoning" else None
    call = _call(item)
    if not call.name:
        # One of OpenAI's own tools, which only its type names.
        call.name = kind.removesuffix("_call")
        call.arguments = call.arguments or {key: item[key] for key in ("queries", "code") if key in item}
    return [call]


def _responses_stream(events: list[Record]) -> Record | None:
    """The last event holds the whole response."""
    last = events[-1]
    return table(last.get("response")) if str(last.get("type")).startswith("response.") else None


CHAT = Dialect(messages=_chat_messages, stream=_chat_stream)
RESPONSES = Dialect(parts=_items, stream=_responses_stream)
