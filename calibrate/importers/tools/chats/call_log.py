"""A file of chat calls. Several records may be one reply, and one record may hold several."""

from dataclasses import replace
from functools import cache
from typing import Any

from calibrate.goldens import aliases
from calibrate.goldens.jsonl import Record
from calibrate.importers.formats.source import Records, RecordSource
from calibrate.importers.tools.chats.calls import (
    OF_A_CHOICE,
    conversation_in,
    from_chat,
    is_chat,
    reply_in,
    reply_keys,
)
from calibrate.importers.tools.example import INNER_STEP, Example, Examples
from calibrate.importers.tools.messages.conversation import calls_with_results, ends_in_a_result
from calibrate.importers.tools.messages.parts import Call, Turn
from calibrate.importers.tools.messages.read import turns_in, unpacked, whole_response
from calibrate.importers.tools.tool import Tool, each, errors_at, table, tables
from calibrate.importers.tools.traces.unknown import are_steps


def _calls(document: Any) -> list[Record] | None:
    """A JSON file may hold a single call, or a list of bare conversations."""
    if not isinstance(document, list):
        return [document] if is_chat(table(document)) else None
    are_conversations = document and all(isinstance(item, list) and turns_in(item) for item in document)
    return [{"messages": messages} for messages in document] if are_conversations else None


def _read(source: RecordSource) -> Examples:
    """An agent logs each step of its loop. A step whose call another request answers is no final reply."""
    answered = cache(lambda: _answered_calls(source))
    for place, example in each(from_chat, _each_choice)(source):
        call = _closing_call(example.logged) if example.tool_calls and not _has_label(example) else None
        is_step = call and call in answered()
        yield place, replace(example, output=None, no_output=INNER_STEP) if is_step else example


def _closing_call(record: Record) -> str | None:
    """The key of the call with which a record's response ends."""
    reply = reply_in(record)[1]
    return _key(conversation_in(record)[1], reply[-1].calls[-1]) if reply and reply[-1].calls else None


def _answered_calls(source: RecordSource) -> set[str]:
    """The key of each call whose result was sent back to the model."""
    found = set()
    for place, record in source.records():
        with errors_at(source, place):
            asked = conversation_in(record)[1]
        if ends_in_a_result(asked):
            found |= {_key(asked, call) for call in calls_with_results(asked)}
    return found


def _key(asked: list[Turn], call: Call) -> str:
    questions = [turn.text for turn in asked if turn.role == "user"]
    return repr((questions, call.id, call.name, call.arguments))


def _has_label(example: Example) -> bool:
    filled = (key for key, value in example.columns.items() if value not in (None, ""))
    return any(aliases.field_of(key) == "label" for key in filled)


def _each_choice(source: RecordSource) -> Records:
    """A response with several choices gives a record for each. The chunks of a stream give one."""
    streams: dict[str, tuple[int | str, list[Record]]] = {}
    for place, record in source.records():
        if record.get("object") == "chat.completion.chunk":
            streams.setdefault(str(record.get("id")), (place, []))[1].append(record)
        else:
            yield from ((place, single) for single in _split_choices(record))
    for place, chunks in streams.values():
        yield from ((place, single) for single in _split_choices(whole_response(chunks) or chunks[0]))


def _split_choices(record: Record, depth: int = 0) -> list[Record]:
    for key in ("choices", "candidates"):
        choices = tables(record.get(key))
        if len(choices) > 1 and (choices[0].keys() & OF_A_CHOICE or table(choices[0].get("content"))):
            return [record | {key: [choice]} for choice in choices]
    for key in (*reply_keys(record), "body") if depth < 2 else ():
        if len(singles := _split_choices(table(unpacked(record.get(key))), depth + 1)) > 1:
            return [record | {key: single} for single in singles]
    return [record]


TOOL = Tool(
    "chat logs: the last question, and its reply",
    is_chat,
    _read,
    _calls,
    confirms=lambda head: not are_steps(head),
)
