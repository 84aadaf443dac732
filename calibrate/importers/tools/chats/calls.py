"""One record of a chat log: a conversation or a request, perhaps beside the provider's response."""

import re
from dataclasses import replace
from typing import Any

from calibrate.goldens import aliases
from calibrate.goldens.jsonl import Record
from calibrate.importers.tools.example import FAILED, Example
from calibrate.importers.tools.messages.conversation import (
    as_history,
    ends_in_a_result,
    exchange,
    has_reply,
    is_prefill,
    joined,
)
from calibrate.importers.tools.messages.parts import Turn
from calibrate.importers.tools.messages.read import (
    SYSTEM_KEYS,
    system_turns,
    turns_in,
    unpacked,
)
from calibrate.importers.tools.tool import (
    first_of,
    has_plain_output,
    table,
    tables,
    without,
)

#: Where a record may have what was asked, and what came back.
_REQUESTS = (
    "messages", "conversations", "conversation", "turns", "contents", "prompt",
    "request", "body", "params", "input", "inputs", "user_input",
    "chat", "dialog", "dialogue", "chat_history",
)  # fmt: skip
_REPLIES = ("output", "outputs", "response", "completion", "result", "reply")
#: Gateways have names of their own for the two, such as request_body and response_body.
_LIKE_A_REQUEST = re.compile(r"(\w+_)?request(_\w+)?|req_payload|model_input|kwargs")
_LIKE_A_REPLY = re.compile(r"resp(onse)?_(body|obj|payload)")
# TRL's preference sets have two replies, and the user must say which is under test.
_PREFERENCES = ("chosen", "rejected")
# Where the record is itself a provider's response, these hold the reply.
_OWN_REPLY = ("choices", "candidates", "message", "content", "role")
_OF_AN_ENVELOPE = {"status_code", "prompt_feedback", "usage", "usage_metadata"}
OF_A_CHOICE = {"message", "finish_reason", "finishReason", "delta"}


def is_chat(record: Record) -> bool:
    is_batch = "custom_id" in record and ("result" in record or {"response", "error"} <= record.keys())
    if is_batch or _own_reply(record) or any(_is_response(record[key]) for key in reply_keys(record)):
        return True
    # With its own input and output, it is a row, whatever else it holds.
    is_row = _is_plain(record.get("input")) and _is_plain(record.get("output"))
    return not is_row and bool(conversation_in(record)[1])


def from_chat(record: Record) -> Example:
    """The last question is the input, and its reply the output. A record of another kind is all columns."""
    asked_under, asked = conversation_in(record)
    replied_under, reply = reply_in(record)
    if not asked:
        asked_under, asked = _plain_question(record, is_answered=bool(reply))
    rest = without(record, asked_under, *replied_under)
    if "custom_id" in rest:
        rest["id"] = rest.pop("custom_id")
    if asked and asked[0].role != "system" and (system := system_turns(record)):
        asked, rest = system + asked, without(rest, *SYSTEM_KEYS)
    if asked and (key := _later_question(rest, asked_under, asked, is_answered=bool(reply))):
        if not reply:
            return Example(history=as_history(asked), columns=rest)
        asked, rest = [*asked, Turn("user", rest[key])], without(rest, key)
    if reply:
        return exchange(joined(asked, reply)).beside(rest).or_no_reply()
    # LiteLLM and Vertex AI give a call that failed an empty response.
    failed = [k for k in reply_keys(rest) if is_failure(rest[k]) or (k == "response" and rest[k] == {})]
    rest = without(rest, *failed)
    if not asked:
        return Example(no_output=FAILED if failed else None, columns=rest)
    # A request may end in the start of the reply that it asks for.
    has_error = any(table(unpacked(record[key])).get("error") for key in failed)
    if has_error or ((failed or rest.get("error")) and asked[-1].role != "assistant"):
        return replace(exchange(asked), output=None, no_output=FAILED).beside(rest)
    if not any(aliases.field_of(key) == "output" for key in rest):
        if ends_in_a_result(asked):
            return exchange(asked).beside(rest).or_no_reply()
        if asked_under == "params" or (asked_under == "body" and "url" in rest):
            return replace(exchange(asked), output=None).beside(rest)  # A batch that has yet to be sent.
    return _with_plain_reply(rest, asked)


def is_failure(response: Any) -> bool:
    """Whether a response, in which no reply was found, is a provider's envelope and not an output."""
    response = unpacked(response)
    if isinstance(response, list):
        # A stream that broke off, or a response that got no further than its reasoning.
        last = table(response[-1]) if response else {"type": "error"}
        is_bedrocks = any("messageStart" in event for event in tables(response))
        return is_bedrocks or str(last.get("type")).startswith(("reasoning", "error", "response."))
    body = table(response)
    is_cut_off = (
        body.get("type") in ("errored", "canceled", "expired") or body.get("error") or body == {"error": {}}
    )
    is_envelope = _OF_AN_ENVELOPE.intersection(map(aliases.plain, body)) or any(
        body.get(key) == [] or tables(body.get(key)) for key in ("choices", "candidates")
    )
    return response is None or bool(is_cut_off or is_envelope) or body.get("object") == "response"


def reply_keys(record: Record) -> list[str]:
    """The keys that may hold the response. Beside a plain output, one of another name is only a column."""
    others = [key for key in record if _LIKE_A_REPLY.fullmatch(aliases.plain(key))]
    if {"modelInput", "modelOutput"} <= record.keys():  # Bedrock's batch jobs.
        others.append("modelOutput")
    if others and has_plain_output(without(record, *others), aliases.USUAL):
        others = []
    return [key for key in _REPLIES if key in record] + others


def _is_response(value: Any) -> bool:
    """JSON text may be under test as it stands, unless it is a provider's whole response."""
    if isinstance(value, str):
        value = table(unpacked(value)) if "usage" in value else None
    return has_reply(turns_in(value))


def _is_plain(value: Any) -> bool:
    return isinstance(value, str) and bool(value) and not turns_in(unpacked(value))


def _later_question(rest: Record, under: str, turns: list[Turn], *, is_answered: bool) -> str | None:
    """The column of a question that the turns only lead up to."""
    keys = [key for key in rest if aliases.stands_in_for(key) == "input" and _is_plain(rest[key])]
    has_answer = is_answered or any(aliases.field_of(key) == "output" for key in rest)
    if len(keys) != 1 or turns[-1].role != "assistant" or not has_answer:
        return None
    questions = [turn.text for turn in turns if turn.role == "user" and under != "chat_history"]
    return None if questions and rest[keys[0]].strip() in questions[-1] else keys[0]


def conversation_in(record: Record) -> tuple[str, list[Turn]]:
    """The key that holds the request or the whole conversation, and its turns."""
    others = (key for key in record if _LIKE_A_REQUEST.fullmatch(aliases.plain(key)))
    for key in (*_REQUESTS, *others):
        turns = turns_in(unpacked(record.get(key)))
        if any(turn.role in ("user", "assistant") for turn in turns):
            return key, turns
    return "", turns_in(unpacked(record.get("chosen")))[:-1]


def _plain_question(record: Record, *, is_answered: bool) -> tuple[str, list[Turn]]:
    """A request whose input is one text, as the Responses API and Gemini's SDK allow."""
    for key in ("input", "contents") if is_answered else ():
        if isinstance(record.get(key), str):
            return key, [Turn("user", record[key])]
    for key in (key for key in record if key == "body" or _LIKE_A_REQUEST.fullmatch(aliases.plain(key))):
        request = table(unpacked(record[key]))
        if isinstance(text := first_of(request, "input", "prompt", "contents"), str):
            return key, [*system_turns(request), Turn("user", text)]
    return "", []


def reply_in(record: Record) -> tuple[tuple[str, ...], list[Turn]]:
    """The keys that hold the provider's response, and its turns."""
    for key in reply_keys(record):
        if has_reply(turns := turns_in(unpacked(record[key]))):
            return (key,), turns
    turns = _own_reply(record)
    return (_OWN_REPLY if turns else ()), turns


def _own_reply(record: Record) -> list[Turn]:
    # The options of a multiple-choice question are called choices too.
    choices = tables(first_of(record, "choices", "candidates"))
    if choices and "delta" in choices[0]:
        return turns_in([record])
    is_response = choices and (choices[0].keys() & OF_A_CHOICE or "parts" in table(choices[0].get("content")))
    if is_response or (record.get("type"), record.get("role")) == ("message", "assistant"):
        return turns_in(record)
    return turns if has_reply(turns := turns_in(record.get("message"))) else []


def _with_plain_reply(rest: Record, turns: list[Turn]) -> Example:
    """The reply may be a plain text in a column of its own."""
    for option in _PREFERENCES:
        if reply := turns_in(unpacked(rest.get(option))):
            rest[option] = exchange(reply).output
    # A "result" that is plain text is more often a verdict.
    key = next((key for key in _REPLIES if key in rest and key != "result"), None)
    if key is not None and isinstance(rest[key], str) and is_prefill(turns[-1], Turn("assistant")):
        return exchange(joined(turns, [Turn("assistant", rest[key])])).beside(without(rest, key))
    if key is not None and turns[-1].role != "assistant":
        example = replace(exchange([*turns, Turn("assistant")]), output=rest[key])
    else:
        example = exchange(turns)
    if key is None or example.output == rest[key]:
        return example.beside(without(rest, key or ""))
    # Either text could be the output. With names that are as likely, the guess at the columns asks which.
    return replace(example, output=None).beside(rest | {"generation": example.output})
