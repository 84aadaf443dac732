"""What a function may return, with the providers' own classes."""

import json
from datetime import date
from decimal import Decimal

import pytest
from anthropic.types import Message, RawMessageStreamEvent
from openai.types.chat import ChatCompletion, ChatCompletionChunk
from pydantic import BaseModel, TypeAdapter

from calibrate.errors import InputError
from calibrate.goldens import Row
from calibrate.testing import outputs

OPENAI = {"id": "c", "created": 1, "model": "m"}
USAGE = {"prompt_tokens": 3, "completion_tokens": 4, "total_tokens": 7}
CALL = {"id": "1", "type": "function", "function": {"name": "book", "arguments": '{"seats": 2}'}}
BOOKED = [{"name": "book", "arguments": {"seats": 2}}]
COMPLETION = ChatCompletion.model_validate(
    OPENAI
    | {"object": "chat.completion", "usage": USAGE}
    | {
        "choices": [
            {
                "index": 0,
                "finish_reason": "stop",
                "message": {"role": "assistant", "content": "At nine.", "tool_calls": [CALL]},
            }
        ]
    }
)
CLAUDE = {"id": "c", "type": "message", "role": "assistant", "model": "m"}
CLAUDE |= {"usage": {"input_tokens": 3, "output_tokens": 4}}
USE = {"type": "tool_use", "id": "1", "name": "book", "input": {"seats": 2}}
MESSAGE = Message.model_validate(
    CLAUDE | {"stop_reason": "end_turn", "content": [{"type": "text", "text": "At nine."}, USE]}
)
RESPONSE = {
    "object": "response",
    "model": "m",
    "usage": {"total_tokens": 7},
    "output": [
        {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": "At nine."}]},
        {"type": "function_call", "call_id": "1", **CALL["function"]},
    ],
}


def openai_chunks():
    calls = [{"name": "book", "arguments": '{"sea'}, {"arguments": 'ts": 2}'}]
    deltas = [{"content": "At "}, {"content": "nine."}]
    deltas += [{"tool_calls": [{"index": 0, "function": call}]} for call in calls]
    chunks = [{"choices": [{"index": 0, "delta": delta}]} for delta in deltas]
    for chunk in [*chunks, {"choices": [], "usage": USAGE}]:
        yield ChatCompletionChunk.model_validate(OPENAI | {"object": "chat.completion.chunk"} | chunk)


def anthropic_events():
    def delta(index, **fields):
        return {"type": "content_block_delta", "index": index, "delta": fields}

    events = [
        {"type": "message_start", "message": CLAUDE | {"content": []}},
        {"type": "content_block_start", "index": 0, "content_block": {"type": "text", "text": ""}},
        *(delta(0, type="text_delta", text=text) for text in ("At ", "nine.")),
        {"type": "content_block_start", "index": 1, "content_block": USE | {"input": {}}},
        delta(1, type="input_json_delta", partial_json='{"seats": 2}'),
        {"type": "message_delta", "delta": {"stop_reason": "tool_use"}, "usage": {"output_tokens": 4}},
    ]
    return map(TypeAdapter(RawMessageStreamEvent).validate_python, events)


def row_of(function):
    (record,) = outputs(function, [{"input": "When?"}])
    return Row.from_dict(record)


@pytest.mark.parametrize(
    "reply",
    [
        lambda: COMPLETION,
        lambda: COMPLETION.model_dump(exclude_none=True),
        lambda: {"output": COMPLETION, "cost": 1},
        lambda: MESSAGE,
        lambda: RESPONSE,
        openai_chunks,
        anthropic_events,
        lambda: iter([{"type": "response.created"}, {"type": "response.completed", "response": RESPONSE}]),
    ],
)
def test_a_providers_reply_gives_its_text_calls_model_and_tokens(reply):
    row = row_of(lambda question: reply())
    assert (row.output, row.extra["tool_calls"]) == ("At nine.", BOOKED)
    assert (row.extra["model"], row.extra["tokens"]) == ("m", 7)


def test_a_stream_is_joined():
    pieces = ["At ", None, "nine."]

    async def stream(question):
        for piece in pieces:
            yield piece

    async def opens_a_stream(question):
        return stream(question)

    def gemini(question):
        for text in filter(None, pieces):
            yield {"candidates": [{"content": {"role": "model", "parts": [{"text": text}]}}]}

    def cut_inside_a_letter(question):
        yield from ("é".encode()[:1], "é".encode()[1:])

    for function in (stream, opens_a_stream, gemini, lambda question: iter(pieces)):
        assert row_of(function).output == "At nine."
    assert row_of(cut_inside_a_letter).output == "é"


def test_structured_output_is_its_json():
    class Sailing(BaseModel):
        output: str = "a field like any other"
        hour: int | None = None

    assert json.loads(row_of(lambda question: Sailing()).output) == Sailing().model_dump()
    assert json.loads(row_of(lambda question: ["a", "b"]).output) == ["a", "b"]


def test_a_dict_is_a_row_and_its_own_latency_stands():
    own = {"cost": 0.1, "tokens": 9, "model": "m", "prompt_version": "v2", "temperature": 0.7, "latency": 30}
    row = row_of(lambda question: {"output": "At nine.", "contexts": ["Timetable."], "label": "pass"} | own)
    assert (row.output, row.context, row.label) == ("At nine.", ("Timetable.",), None)
    assert own.items() <= row.extra.items()
    assert "book" in row_of(lambda question: {"output": None, "tool_calls": [CALL]}).output


def test_a_list_that_the_function_reuses_is_copied():
    calls = []

    def answer(question):
        calls[:] = [{"name": question}]
        return {"output": "Done.", "tool_calls": calls}

    rows = outputs(answer, [{"input": "a"}, {"input": "b"}])
    assert [row["tool_calls"] for row in rows] == [[{"name": "a"}], [{"name": "b"}]]


@pytest.mark.parametrize(
    ("value", "cause"),
    [
        (object(), "it returned object"),
        (iter([1, "a"]), "neither text nor"),
        ({"output": "", "error": "No seats."}, "an error and no output: No seats"),
        ({"output": "Fine.", "scores": {"cost": "dear"}}, "scores"),
    ],
)
def test_what_is_no_output_is_a_failed_call(value, cause):
    with pytest.raises(InputError, match=cause):
        row_of(lambda question: value)


def test_dates_and_decimals_in_a_record_are_written_as_text():
    row = row_of(lambda question: {"sails": date(2027, 5, 1), "fare": Decimal("9.50")})
    assert json.loads(row.output) == {"sails": "2027-05-01", "fare": "9.50"}
