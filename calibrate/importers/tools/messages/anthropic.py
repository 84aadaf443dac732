"""The messages and content blocks of Anthropic's API."""

from calibrate.goldens.jsonl import Record
from calibrate.importers.tools.messages.parts import (
    Call,
    Dialect,
    Document,
    Message,
    Part,
    Result,
    latest,
    text_of,
)
from calibrate.importers.tools.tool import first_of, table, tables


def _messages(response: Record) -> list[Message] | None:
    """A response continues a request that ends in the assistant's turn, and holds only the rest."""
    if (response.get("type"), response.get("role")) != ("message", "assistant") or "content" not in response:
        return None
    # An item of OpenAI's Responses API has the same type and role.
    is_openai = any(part.get("type") == "output_text" for part in tables(response["content"]))
    return None if is_openai else [Message("assistant", response["content"], continues=True)]


def _parts(block: Record) -> list[Part] | None:
    kind = str(block.get("type"))
    if kind.endswith("tool_use"):
        return [Call(block.get("name"), block.get("input"), block.get("id"))]
    if kind.endswith("tool_result"):
        content = block.get("content")
        failed = first_of(block, "is_error") or str(table(content).get("type")).endswith("_error")
        return [Result(content, first_of(block, "tool_use_id"), failed=bool(failed))]
    if kind in ("document", "search_result"):
        source = table(block.get("source")) or block
        text = text_of(source.get("data" if source.get("type") == "text" else "content"))
        return [Document(text)] if text else None
    return [] if kind in ("thinking", "redacted_thinking") else None


def _stream(events: list[Record]) -> Record | None:
    if events[0].get("type") != "message_start":
        return None
    message = table(events[0].get("message"))
    blocks: dict[str, Record] = {}
    for event in events:
        delta, index = table(event.get("delta")), str(event.get("index"))
        if event.get("type") == "content_block_start":
            blocks[index] = table(event.get("content_block")) | {"input": ""}
        elif event.get("type") == "content_block_delta" and (block := blocks.get(index)):
            block["text"] = text_of(block.get("text")) + text_of(delta.get("text"))
            block["input"] += text_of(delta.get("partial_json"))
            block["citations"] = tables(block.get("citations")) + tables([delta.get("citation")])
        elif event.get("type") == "message_delta":
            usage = latest([table(message.get("usage")), table(event.get("usage"))])
            message = message | delta | {"usage": usage}
        elif event.get("type") == "error":
            return event
    return message | {"role": "assistant", "content": list(blocks.values())}


DIALECT = Dialect(_messages, _parts, _stream)
