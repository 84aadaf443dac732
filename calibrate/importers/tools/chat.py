"""Logs of chat calls: a conversation or a request, perhaps beside the provider's response."""

from dataclasses import replace
from typing import Any

from calibrate.goldens import aliases
from calibrate.goldens.bookkeeping import NO_OUTPUT
from calibrate.goldens.jsonl import Record
from calibrate.goldens.row import HISTORY
from calibrate.importers.cells import structured
from calibrate.importers.formats.source import FAILED, Records, RecordSource
from calibrate.importers.tools.conversation import SYSTEM_KEYS, as_history, exchange, system_turns, turns_in
from calibrate.importers.tools.messages import Turn, turns_of
from calibrate.importers.tools.tool import Tool, first_of, table, tables, without

#: Where a record may have what was asked, and what came back.
_REQUESTS = (
    "messages", "conversations", "conversation", "turns", "contents", "prompt",
    "request", "body", "params", "input", "inputs", "user_input",
    "chat", "dialog", "dialogue", "chat_history",
)  # fmt: skip
_REPLIES = ("output", "outputs", "response", "completion", "result", "reply")
# TRL's preference sets have two replies, and the user must say which is under test.
_PREFERENCES = ("chosen", "rejected")
# Where the record is itself a provider's response, these hold the reply.
_OWN_REPLY = ("choices", "candidates", "message", "content", "role")
_OF_A_CHOICE = {"message", "finish_reason", "finishReason"}
_CONVERSATION_IDS = ("conversation_id", "conv_id", "session_id", "thread_id", "chat_id", "dialogue_id")


def is_chat(record: Record) -> bool:
    is_batch = "custom_id" in record and ("result" in record or {"response", "error"} <= record.keys())
    if is_batch or _own_reply(record) or any(_is_response(record.get(key)) for key in _REPLIES):
        return True
    # With its own input and output, it is a row, whatever else it holds.
    is_row = _is_plain(record.get("input")) and _is_plain(record.get("output"))
    return not is_row and bool(_conversation(record)[1])


def _is_response(value: Any) -> bool:
    """JSON text may be under test as it stands, unless it is a provider's whole response."""
    if isinstance(value, str):
        value = table(structured(value)) if "usage" in value else None
    return _is_reply(turns_in(value))


def _is_plain(value: Any) -> bool:
    return isinstance(value, str) and bool(value) and not turns_in(structured(value))


def calls(document: Any) -> list[Record] | None:
    """A JSON file may hold a single call, or bare conversations, whose messages are no rows."""
    if isinstance(document, list) and document and all(map(_is_messages, document)):
        return [{"messages": messages} for messages in document]
    record = {"messages": document} if _is_messages(document) else table(document)
    return [record] if is_chat(record) else None


def _is_messages(value: Any) -> bool:
    """Whether a list is one conversation."""
    if not isinstance(value, list) or not all(_is_message(table(item)) for item in value):
        return False
    ids = {str(v) for item in value for key, v in item.items() if aliases.plain(key) in _CONVERSATION_IDS}
    return len(ids) < 2


def _is_message(item: Record) -> bool:
    is_an_item = item.get("type") == "reasoning" or ("call_id" in item and bool(turns_of(item)))
    return item.keys() >= {"role", "content"} or is_an_item


def _each_choice(source: RecordSource) -> Records:
    """A response with several choices gives a record for each."""
    for place, record in source.records():
        for single in _split_choices(record):
            yield place, single


def _split_choices(record: Record, depth: int = 0) -> list[Record]:
    for key in ("choices", "candidates"):
        choices = tables(record.get(key))
        if len(choices) > 1 and choices[0].keys() & _OF_A_CHOICE:
            return [record | {key: [choice]} for choice in choices]
    for key in (*_REPLIES, "body") if depth < 2 else ():
        if len(singles := _split_choices(table(structured(record.get(key))), depth + 1)) > 1:
            return [record | {key: single} for single in singles]
    return [record]


def from_chat(record: Record) -> Record:
    """The last question is the input, and its reply the output. A record of another kind stays as it is."""
    asked_under, asked = _conversation(record)
    replied_under, reply = _reply(record)
    if not asked:
        asked_under, asked = _plain_question(record, has_reply=bool(reply))
    rest = without(record, asked_under, *replied_under)
    if "custom_id" in rest:
        rest["id"] = rest.pop("custom_id")
    if asked and asked[0].role != "system" and (system := system_turns(record)):
        asked, rest = system + asked, without(rest, *SYSTEM_KEYS)
    if asked and (key := _later_question(rest, asked_under, asked, has_reply=bool(reply))):
        if not reply:
            return rest | {HISTORY: as_history(asked)}
        asked, rest = [*asked, Turn("user", rest[key])], without(rest, key)
    if reply and _is_prefilled(asked, reply, table(structured(record.get(replied_under[0]))) or record):
        asked, reply = asked[:-1], [replace(reply[0], text=asked[-1].text + reply[0].text), *reply[1:]]
    if reply:
        return _beside(rest, exchange(_joined(asked, reply)))
    failed = [key for key in _REPLIES if key in rest and _is_failure(rest[key])]
    rest = without(rest, *failed)
    if not asked:
        return rest | ({NO_OUTPUT: FAILED} if failed else {})
    # A request may end in the start of the reply that it asks for.
    has_error = any(table(structured(record[key])).get("error") for key in failed)
    if has_error or ((failed or rest.get("error")) and asked[-1].role != "assistant"):
        return rest | without(exchange(asked), "output") | {NO_OUTPUT: FAILED}
    return _with_plain_reply(rest, asked)


def _is_prefilled(asked: list[Turn], reply: list[Turn], response: Record) -> bool:
    """Anthropic's API continues a request that ends in the assistant's turn, and sends only the rest."""
    start = asked[-1] if asked else Turn("user")
    is_open = start.role == "assistant" and not start.calls and [start] != reply
    return is_open and response.get("type") == "message" and not reply[0].text.startswith(start.text)


def _beside(rest: Record, found: Record) -> Record:
    """A column of contexts outranks the documents inside the messages."""
    has_context = any(value and aliases.field_of(key) == "context" for key, value in rest.items())
    return rest | (without(found, "context") if has_context else found)


def _later_question(rest: Record, under: str, turns: list[Turn], *, has_reply: bool) -> str | None:
    """The column of a question that the turns only lead up to."""
    keys = [key for key in rest if aliases.stands_in_for(key) == "input" and _is_plain(rest[key])]
    has_answer = has_reply or any(aliases.field_of(key) == "output" for key in rest)
    if len(keys) != 1 or turns[-1].role != "assistant" or not has_answer:
        return None
    questions = [turn.text for turn in turns if turn.role == "user" and under != "chat_history"]
    return None if questions and rest[keys[0]].strip() in questions[-1] else keys[0]


def _conversation(record: Record) -> tuple[str, list[Turn]]:
    for key in _REQUESTS:
        turns = turns_in(structured(record.get(key)))
        if any(turn.role in ("user", "assistant") for turn in turns):
            return key, turns
    return "", turns_in(structured(record.get("chosen")))[:-1]


def _plain_question(record: Record, *, has_reply: bool) -> tuple[str, list[Turn]]:
    """A request whose input is one text, as the Responses API allows."""
    if has_reply and isinstance(record.get("input"), str):
        return "input", [Turn("user", record["input"])]
    for key in ("request", "body"):
        request = table(record.get(key))
        if isinstance(text := first_of(request, "input", "prompt"), str):
            return key, [*system_turns(request), Turn("user", text)]
    return "", []


def _reply(record: Record) -> tuple[tuple[str, ...], list[Turn]]:
    for key in _REPLIES:
        if _is_reply(turns := turns_in(structured(record.get(key)))):
            return (key,), turns
    turns = _own_reply(record)
    return (_OWN_REPLY if turns else ()), turns


def _own_reply(record: Record) -> list[Turn]:
    # The options of a multiple-choice question are called choices too.
    choices = tables(first_of(record, "choices", "candidates"))
    is_response = choices and choices[0].keys() & _OF_A_CHOICE
    if is_response or (record.get("type"), record.get("role")) == ("message", "assistant"):
        return turns_in(record)
    return turns if _is_reply(turns := turns_in(record.get("message"))) else []


def _is_reply(turns: list[Turn]) -> bool:
    return any(turn.role == "assistant" for turn in turns)


def _joined(asked: list[Turn], reply: list[Turn]) -> list[Turn]:
    """An agent's output may repeat the conversation, and a response its system prompt or its last turn."""
    question = [turn for turn in asked if turn.role == "user"][-1:]
    if question and question[0] in reply:
        return reply if len(reply) >= len(asked) else asked[: asked.index(question[0])] + reply
    if asked[-1:] == reply:
        return asked
    return asked + [turn for turn in reply if turn.role != "system" or turn not in asked]


def _is_failure(response: Any) -> bool:
    """Whether a response, in which no reply was found, is a provider's envelope and not an output."""
    response = structured(response)
    if isinstance(response, list):
        return all(table(item).get("type") == "reasoning" for item in response)
    body = table(response)
    is_cut_off = (
        body.get("type") in ("errored", "canceled", "expired") or body.get("error") or body == {"error": {}}
    )
    is_envelope = body.keys() & {"status_code", "promptFeedback", "usage", "usageMetadata"} or any(
        body.get(key) == [] or tables(body.get(key)) for key in ("choices", "candidates")
    )
    return response is None or bool(is_cut_off or is_envelope) or body.get("object") == "response"


def _with_plain_reply(rest: Record, turns: list[Turn]) -> Record:
    """The reply may be a plain text in a column of its own."""
    found = exchange(turns)
    for option in _PREFERENCES:
        if reply := turns_in(structured(rest.get(option))):
            rest[option] = exchange(reply).get("output")
    # A "result" that is plain text is more often a verdict.
    key = next((key for key in _REPLIES if key in rest and key != "result"), None)
    if key is None:
        return _beside(rest, found)
    if turns[-1].role != "assistant":
        found = exchange([*turns, Turn("assistant")]) | {"output": rest[key]}
    if found["output"] == rest[key]:
        return _beside(without(rest, key), found)
    # Either text could be the output. With names that are as likely, the guess at the columns asks which.
    return rest | without(found, "output") | {"generation": found["output"]}


TOOL = Tool("chat logs: the last question, and its reply", is_chat, from_chat, calls, _each_choice)
