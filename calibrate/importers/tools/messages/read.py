"""The turns inside a message, a request or a response, whatever its dialect."""

import json
from dataclasses import replace
from typing import Any

from calibrate.goldens.jsonl import Record
from calibrate.importers.cells import structured
from calibrate.importers.tools.messages import (
    ai_sdk,
    anthropic,
    bedrock,
    gemini,
    genai,
    langchain,
    openai,
    pydantic_ai,
)
from calibrate.importers.tools.messages.parts import (
    ROLES,
    Call,
    Document,
    Message,
    Part,
    Result,
    Turn,
    latest,
    separator,
    text_of,
    text_part,
)
from calibrate.importers.tools.tool import decoded, first_of, table, tables

#: Each message and each part goes to the first that knows it, since one log may mix several.
DIALECTS = (
    pydantic_ai.DIALECT,
    langchain.DIALECT,
    anthropic.DIALECT,
    bedrock.DIALECT,
    gemini.DIALECT,
    ai_sdk.DIALECT,
    genai.DIALECT,
    openai.RESPONSES,
    openai.CHAT,
)
SYSTEM_KEYS = ("system", "instructions", "systemInstruction", "system_instruction")
#: Keys under which a request or a response holds its messages, or the next envelope.
_ENVELOPES = ("messages", "contents", "body", "message", "output", "input", "inputBodyJson", "outputBodyJson")
#: Lists of alternative replies.
_CHOICES = ("choices", "candidates", "generations")


def turns_in(value: Any) -> list[Turn]:
    """The turns of a message, a list of messages, a stream, a request or a response; else none."""
    if isinstance(value, list):
        return _turns_in_list(value)
    if not isinstance(value, dict):
        return []
    if turns := turns_of(value):
        return turns
    for key in _CHOICES:
        if isinstance(value.get(key), list) and (turns := _first_choice(value[key])):
            return turns
    for key in _ENVELOPES:
        if turns := turns_in(value.get(key)):
            return system_turns(value) + turns
    return []


def unpacked(value: Any) -> Any:
    """What a text holds as JSON, as Python prints it, or as server-sent events. Anything else is as it is."""
    if isinstance(value, str) and value.lstrip().startswith(("data:", "event:")):
        lines = (line.removeprefix("data:") for line in value.splitlines() if line.startswith("data:"))
        return tables([decoded(line) for line in lines]) or value
    return structured(value)


def turns_of(record: Record) -> list[Turn]:
    """The turns of one message, or of a call or a result that stands alone; else none."""
    for dialect in DIALECTS:
        if messages := dialect.messages(record):
            return [turn for message in messages for turn in _turns(message)]
    parts = _parts(record) or []
    is_named = not record.keys().isdisjoint(("name", "id", "call_id")) or "type" not in record
    if any(isinstance(part, Result) or (isinstance(part, Call) and is_named) for part in parts):
        return _turns(Message("assistant", parts))
    return []


def system_turns(request: Record) -> list[Turn]:
    """The system prompt, where a request has it beside its messages."""
    prompt = first_of(table(request.get("config")) | request, *SYSTEM_KEYS)
    text = text_of(table(prompt).get("parts", prompt))
    return [Turn("system", text)] if text else []


def whole_response(chunks: list[Record]) -> Record | None:
    """The response that a stream's chunks add up to, or ``None`` if they are no provider's."""
    for dialect in DIALECTS:
        if response := dialect.stream(chunks):
            return response
    # Each chunk of Gemini, Ollama and LangChain is a short reply of its own.
    turns = [turn for chunk in chunks for turn in turns_in(chunk) if turn.role == "assistant"]
    if not turns:
        return None
    calls = [call.record() for turn in turns for call in turn.calls if call.name]
    text = "".join(turn.text for turn in turns)
    return latest(chunks) | {"role": "assistant", "content": text, "tool_calls": calls}


def _turns_in_list(value: list[Any]) -> list[Turn]:
    items = [_from_pair(item) for item in value]
    if len(items) == 1 and isinstance(items[0], list):
        return turns_in(items[0])
    records = tables(items)
    if records and _are_chunks(records):
        return turns_in(whole_response(records))
    are_replies = all(
        record.get("role") in (None, "assistant") and "kind" not in record for record in records
    )
    if are_replies and any("finish_reason" in record for record in records):
        return _first_choice(items)
    found = [turns_of(record) for record in records]
    turns = [turn for each in found for turn in each]
    if turns and any(not each and _parts(record) != [] for record, each in zip(records, found, strict=True)):
        turns[0].unread.append("items that are no message")
    return turns


def _from_pair(item: Any) -> Any:
    """LangChain takes ``("user", "Hi")`` for a message."""
    is_pair = isinstance(item, list) and len(item) == 2 and isinstance(item[0], str) and item[0] in ROLES
    return {"role": item[0], "content": item[1]} if is_pair else item


def _are_chunks(records: list[Record]) -> bool:
    if any(dialect.stream(records) for dialect in DIALECTS):
        return True
    are_langchains = all(record.get("type") == "AIMessageChunk" for record in records)
    return are_langchains or all("candidates" in record or "done" in record for record in records)


def _first_choice(choices: list[Any]) -> list[Turn]:
    first = choices[0] if choices else None
    if isinstance(first, list):
        return _first_choice(first)
    choice = table(first)
    turns = turns_of(choice)
    if not turns and (reply := table(first_of(choice, "message", "content"))):
        is_named = first_of(reply, "role", "type")
        turns = (turns_of(reply) if is_named else []) or turns_of({**reply, "role": "assistant"})
    if not turns and isinstance(choice.get("text"), str):
        turns = [Turn("assistant", choice["text"])]
    if turns and len(choices) > 1:
        turns[-1].unread.append("further choices")
    return turns


def _parts(part: Any) -> list[Part] | None:
    """What one part holds, or ``None`` if it is of a kind that has no text, or that no dialect knows."""
    if not isinstance(part, dict):
        return [part] if isinstance(part, Part) else []
    for dialect in DIALECTS:
        if (parts := dialect.parts(part)) is not None:
            return parts
    return None if (text := text_part(part)) is None else [text]


def _turns(message: Message) -> list[Turn]:
    """A tool's result is a turn of its own. It may come in a user's message, or amid a reply."""
    content = message.content
    if isinstance(content, Result):
        # A tool's message holds results as its parts, or else is one.
        inner = [part for item in tables(content.content) for part in _parts(item) or ()]
        results = [part for part in inner if isinstance(part, Result)] or [content]
        return [Turn("tool", result=result) for result in results]
    if isinstance(content, dict):
        content = json.dumps(content, ensure_ascii=False, default=str)
    content = content if isinstance(content, list) else [content]
    turn = Turn(message.role, is_prefix=message.is_prefix, continues=message.continues)
    turns, texts = [], list[str]()
    for item in content:
        if (parts := _parts(item)) is None:
            turn.unread.append(f'parts of the kind "{_kind_of(item)}"')
        for part in parts or ():
            if isinstance(part, str):
                texts.append(part)
            elif isinstance(part, Document):
                turn.documents.append(part.text)
            elif isinstance(part, Call):
                turn.calls.append(part)
            else:
                if message.role == "assistant" and (texts or turn.calls):
                    turns.append(replace(turn, text=separator(content).join(texts)))
                    turn, texts = Turn(message.role), []
                turns.append(Turn("tool", result=part))
    turn.text = separator(content).join(texts)
    turn.calls = list(message.calls) or turn.calls
    return [*turns, turn] if turn.text or turn.calls or not turns else turns


def _kind_of(part: Record) -> str:
    kind = first_of(part, "type", "part_kind", "kind")
    return str(kind or next((key for key, value in part.items() if value is not None), "empty"))
