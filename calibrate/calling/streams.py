"""The pieces of a streamed reply, joined into what the whole reply would have been."""

from collections import defaultdict
from typing import Any

from calibrate.errors import InputError
from calibrate.goldens.jsonl import Record
from calibrate.importers.tools.conversation import turns_in
from calibrate.importers.tools.messages import text_of
from calibrate.importers.tools.tool import table, tables


class Pieces(list[Any]):
    """All that a stream yielded. A plain list that a function returns is JSON, and is not joined."""


def joined(pieces: list[Any]) -> str | Record:
    """Text from pieces of text, or a provider's reply from its chunks, given as dicts."""
    pieces = [piece for piece in pieces if piece is not None]
    if all(isinstance(piece, str) for piece in pieces):
        return "".join(pieces)
    if all(isinstance(piece, bytes) for piece in pieces):
        return b"".join(pieces).decode(errors="replace")
    if all(isinstance(piece, dict) for piece in pieces):
        for read in (_responses, _chat_completion, _anthropic, _messages):
            if reply := read(pieces):
                return reply
    raise InputError("it streamed pieces that are neither text nor a provider's chunks. Yield text")


def _responses(events: list[Record]) -> Record | None:
    """The last event of OpenAI's Responses API holds the whole response."""
    last = events[-1]
    return table(last.get("response")) if str(last.get("type")).startswith("response.") else None


def _chat_completion(chunks: list[Record]) -> Record | None:
    choices = [each for chunk in chunks for each in tables(chunk.get("choices")) if not each.get("index")]
    deltas = [table(choice["delta"]) for choice in choices if "delta" in choice]
    if not deltas:
        return None
    calls: dict[Any, dict[str, str]] = defaultdict(lambda: {"name": "", "arguments": ""})
    for call in (call for delta in deltas for call in tables(delta.get("tool_calls"))):
        for key in ("name", "arguments"):
            calls[call.get("index")][key] += table(call.get("function")).get(key) or ""
    message = {
        "role": "assistant",
        "content": "".join(text_of(delta.get("content") or delta.get("refusal")) for delta in deltas),
        "tool_calls": [{"function": call} for call in calls.values()],
    }
    return _latest(chunks) | {"choices": [_latest(choices) | {"message": message}]}


def _anthropic(events: list[Record]) -> Record | None:
    if events[0].get("type") != "message_start":
        return None
    message = table(events[0].get("message"))
    blocks: dict[Any, Record] = {}
    for event in events:
        delta = table(event.get("delta"))
        if event.get("type") == "content_block_start":
            blocks[event.get("index")] = table(event.get("content_block")) | {"input": ""}
        elif event.get("type") == "content_block_delta" and (block := blocks.get(event.get("index"))):
            block["text"] = (block.get("text") or "") + (delta.get("text") or "")
            block["input"] += delta.get("partial_json") or ""
        elif event.get("type") == "message_delta":
            message |= delta | {"usage": _latest([table(message.get("usage")), table(event.get("usage"))])}
    return message | {"content": list(blocks.values())}


def _messages(chunks: list[Record]) -> Record | None:
    """Each chunk of Gemini, Ollama and LangChain is a short reply of its own."""
    messages = [
        chunk | {"type": "ai"} if chunk.get("type") == "AIMessageChunk" else chunk for chunk in chunks
    ]
    turns = [turn for message in messages for turn in turns_in(message) if turn.role == "assistant"]
    if not turns:
        return None
    calls = [call for turn in turns for _, call in turn.calls if call["name"]]
    return _latest(chunks) | {
        "role": "assistant",
        "content": "".join(t.text for t in turns),
        "tool_calls": calls,
    }


def _latest(records: list[Record]) -> Record:
    """The last value that each key had."""
    return {key: value for record in records for key, value in record.items() if value}
