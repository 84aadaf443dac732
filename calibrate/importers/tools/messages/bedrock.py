"""Amazon Bedrock's Converse API, where a block's only key says what it is."""

from collections import defaultdict

from calibrate.goldens.jsonl import Record
from calibrate.importers.tools.messages.parts import Call, Dialect, Document, Message, Part, Result, text_of
from calibrate.importers.tools.tool import first_of, table, tables


def _messages(response: Record) -> list[Message] | None:
    message = table(table(response.get("output")).get("message"))
    if "stopReason" not in response or not message:
        return None
    return [Message("assistant", message.get("content"), continues=True)]


def _parts(block: Record) -> list[Part] | None:
    if use := table(first_of(block, "tool_use")):
        return [Call(use.get("name"), use.get("input"), first_of(use, "tool_use_id"))]
    if result := table(first_of(block, "tool_result")):
        content = result.get("content")
        if len(blocks := tables(content)) == 1 and "json" in blocks[0]:
            content = blocks[0]["json"]
        return [Result(content, first_of(result, "tool_use_id"), failed=result.get("status") == "error")]
    if cited := table(block.get("citationsContent")):
        return [text_of(cited.get("content"))]
    if guarded := table(table(block.get("guardContent")).get("text")):
        text = text_of(guarded.get("text"))
        return [Document(text) if "grounding_source" in str(guarded.get("qualifiers")) else text]
    source = table(table(block.get("document")).get("source"))
    if text := text_of(first_of(source, "text", "content")):
        return [Document(text)]
    return [] if "reasoningContent" in block else None


def _stream(events: list[Record]) -> Record | None:
    if "messageStart" not in events[0]:
        return None
    text, uses = "", defaultdict[str, Record](lambda: {"input": ""})
    for event in events:
        if any(key.endswith("Exception") for key in event):
            return {"error": event}
        block = table(first_of(event, "contentBlockStart", "contentBlockDelta"))
        change = table(first_of(block, "start", "delta"))
        text += text_of(change.get("text"))
        if piece := table(change.get("toolUse")):
            use = uses[str(block.get("contentBlockIndex"))]
            use |= piece | {"input": use["input"] + text_of(piece.get("input"))}
    content = [{"text": text}, *({"toolUse": use} for use in uses.values())]
    stops = (table(event["messageStop"]).get("stopReason") for event in events if "messageStop" in event)
    return {"output": {"message": {"role": "assistant", "content": content}}, "stopReason": next(stops, None)}


DIALECT = Dialect(_messages, _parts, _stream)
