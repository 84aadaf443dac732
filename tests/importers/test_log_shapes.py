"""No envelope, tool result, inner step or draft becomes an output or a label."""

import json

import pytest

from calibrate.errors import InputError
from calibrate.importers.read import iter_rows

ASKED, REPLY = "Is the pool heated?", "From May."
USER, ASSISTANT = {"role": "user", "content": ASKED}, {"role": "assistant", "content": REPLY}


def lines(*records):
    return "".join(json.dumps(record) + "\n" for record in records)


def exchanges(rows):
    return [(row.input, row.output) for row in rows]


@pytest.mark.parametrize(
    "envelope",
    [
        {"payload": {"wrapped": {"msg": ASSISTANT}}},
        {"results": [{"outputText": REPLY, "completionReason": "FINISH"}]},
        {"data": {"txt": REPLY}, "meta": {"outputTokenCount": 3}},
        {"statusCode": 200, "body": REPLY},
        {"error": {"message": "busy"}},
        [{"type": "text", "text": REPLY}],
        [{"generated_text": REPLY}],
        json.dumps({"choices": [{"finish_reason": "stop", "message": ASSISTANT}]}),
        json.dumps({"body": json.dumps({"txt": REPLY, "n": {"input_tokens": 2, "output_tokens": 3}})}),
        json.dumps({"txt": REPLY, "done_reason": "stop", "eval_count": 3}),
        json.dumps({"txt": REPLY, "usage": {"input_tokens": 2, "output_tokens": 3}}),
        json.dumps({"choices": [{"text": REPLY, "finish_reason": "length"}]}),
        repr({"txt": REPLY, "stop_reason": "end_turn", "cached": False}),
    ],
)
def test_an_unknown_envelope_is_refused_until_it_is_mapped(read, envelope):
    text = lines({"question": ASKED, "answer": envelope})
    with pytest.raises(InputError, match=r"(?s)line 1.*envelope.*--map output=answer"):
        read(text, "a.jsonl")
    assert len(read(text, "a.jsonl", map={"output": "answer"})) == 1


def test_an_envelope_is_refused_however_late_it_comes(tmp_path):
    late = {"input": ASKED, "output": {"x": {"finish_reason": "stop"}}}
    (tmp_path / "a.jsonl").write_text(lines(*[{"input": ASKED, "output": REPLY}] * 600, late))
    with pytest.raises(InputError, match="line 601"):
        list(iter_rows(tmp_path / "a.jsonl", every_row=True))


@pytest.mark.parametrize(
    "output",
    [
        {"name": "Kim", "role": "agent", "usage": "daily", "choices": ["a", "b"]},
        {"train": "IC 4", "stop_reason": "signal fault"},
        {"error": "no such room"},
        {"tool_calls": [{"id": "c", "type": "function", "function": {"name": "f", "arguments": "{}"}}]},
        {"type": "doc", "content": [{"type": "text", "text": "Hi"}]},
        json.dumps(ASSISTANT),
        json.dumps({"stop_reason": "safety"}),
        json.dumps([{"lift": 1, "stop_reason": "safety"}, {"lift": 2, "stop_reason": "complete"}]),
        json.dumps({"generated_text": REPLY, "choices": ["a", "b"]}),
        json.dumps({"input_tokens": 2, "output_tokens": 3}),
        json.dumps({"status_code": 404, "body": "Gone", "total_tokens": 9}),
    ],
)
def test_json_that_a_model_wrote_is_an_output(read, output):
    (row,) = read(lines({"question": ASKED, "answer": output}), "a.jsonl")
    assert json.loads(row.output) == (json.loads(output) if isinstance(output, str) else output)


def test_a_stored_set_opens_whatever_its_outputs_are(read):
    envelope = json.dumps({"finish_reason": "stop"})
    assert read(lines({"id": "a", "input": ASKED, "output": envelope}), "a.jsonl")[0].output == envelope


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.jsonl", lines(USER | {"turn": 1}, ASSISTANT | {"turn": 2})),
        ("a.jsonl", lines({"message": USER}, {"message": ASSISTANT})),
        ("a.csv", f"Sender,Text\ncustomer,{ASKED}\nbot,{REPLY}\n"),
        ("a.json", json.dumps([turn | {"thread_id": n} for n in (1, 2) for turn in (USER, ASSISTANT)])),
    ],
)
def test_a_record_for_each_message_gives_a_row_for_each_conversation(read, name, text):
    assert exchanges(read(text, name)) == [(ASKED, REPLY)] * (2 if "thread_id" in text else 1)


@pytest.mark.parametrize(
    "records",
    [
        [USER, {"type": "function_call_output", "call_id": "c", "output": "28C"}],
        [turn | {"visit": n} for n in (1, 2) for turn in (USER, ASSISTANT)],
    ],
)
def test_messages_that_make_no_known_conversations_are_refused(read, records):
    with pytest.raises(InputError, match="each record is one message"):
        read(lines(*records), "a.jsonl")


def test_rows_may_say_who_wrote_them(read):
    assert len(read("answer,author\nYes.,human\nNo.,bot\n")) == 2
    assert len(read("question,text,role\nA?,Yes.,user\nB?,No.,agent\n")) == 2


def test_a_conversation_is_not_passed_over_for_a_nested_guess(read):
    with pytest.raises(InputError, match='"steps" holds a conversation'):
        read(lines({"task": {"outputs": ["May"]}, "steps": [USER, ASSISTANT]}), "a.jsonl")


@pytest.mark.parametrize(
    "steps",
    [
        [{"span_id": "a"}, {"span_id": "b", "parent_id": "a"}],
        [{"traceId": "t", "parentObservationId": "gone", "id": name} for name in "ab"],
        [
            {
                "run_type": "retriever",
                "inputs": {"q": ASKED},
                "outputs": {"text": "p"},
                "parent_run_id": "gone",
            }
        ],
    ],
)
def test_steps_of_a_trace_are_refused_until_they_are_mapped(read, steps):
    text = lines(*({"input": ASKED, "output": "passage 4"} | step for step in steps))
    with pytest.raises(InputError, match="steps inside traces"):
        read(text, "a.jsonl")
    assert len(read(text, "a.jsonl", map={"output": "output"})) == len(steps)


def test_a_langfuse_root_may_have_a_parent_and_a_trace_with_none_is_counted(read):
    def step(trace, output, **more):
        return {"traceId": trace, "parentObservationId": "up", "input": ASKED, "output": output, **more}

    rows = read(lines(step("t", REPLY, isRootObservation=True), step("t", "p"), step("cut", "p")), "a.jsonl")
    assert exchanges(rows) == [(ASKED, REPLY)]
    assert "Left out 1 trace with no root" in rows.notes[-1]


def span(name, parent, asked, reply):
    attributes = {"gen_ai.input.messages": asked, "gen_ai.output.messages": [reply]}
    return {"context": {"trace_id": "t", "span_id": name}, "parent_id": parent, "attributes": attributes}


def test_a_trace_of_spans_gives_its_answer_once(read):
    calling = {"role": "assistant", "parts": [{"type": "tool_call", "id": "c", "name": "pool"}]}
    result = {"role": "user", "parts": [{"type": "tool_call_response", "id": "c", "result": "May"}]}
    calling["finish_reason"] = "tool_call"
    loop = [span("1", "agent", [USER], calling), span("2", "agent", [USER, calling, result], ASSISTANT)]
    (row,) = read(lines(*loop), "a.jsonl")
    assert (row.output, row.extra["tool_calls"][0]["result"]) == (REPLY, "May")
    assert [row.id for row in read(lines(*loop, span("agent", None, [USER], ASSISTANT)), "a.jsonl")] == [
        "agent"
    ]
    rewrite = span("0", "agent", [USER | {"content": "Rewrite it."}], ASSISTANT | {"content": "pool heating"})
    with pytest.raises(InputError, match="steps inside traces"):
        read(lines(rewrite, *loop), "a.jsonl")


def test_spans_with_no_messages_are_refused_with_the_cause(read):
    with pytest.raises(InputError, match="no span has an input"):
        read(json.dumps({"resourceSpans": [{"scopeSpans": [{"spans": [{"name": "x"}]}]}]}), "a.json")


ITEMS = [
    USER,
    {"type": "function_call", "call_id": "c", "name": "pool", "arguments": "{}"},
    {"type": "function_call_output", "call_id": "c", "output": "May"},
    ASSISTANT,
]
GEMINI = [
    {"parts": [{"text": ASKED}]},
    {"role": "model", "parts": [{"function_call": {"name": "pool", "args": {}}}]},
    {"role": "user", "parts": [{"function_response": {"name": "pool", "response": "May"}}]},
    {"role": "model", "parts": [{"text": REPLY}]},
]
RAN = {"type": "tool-pool", "toolCallId": "c", "state": "output-available", "input": {}, "output": "May"}
PARTS = [{"type": "text", "text": "One moment."}, RAN, {"type": "text", "text": REPLY}]


@pytest.mark.parametrize(
    "document", [ITEMS, {"contents": GEMINI}, {"messages": [USER, {"role": "assistant", "parts": PARTS}]}]
)
def test_a_tools_result_stays_with_its_call(read, document):
    (row,) = read(json.dumps(document), "a.json")
    assert (row.input, row.output) == (ASKED, REPLY)
    assert row.extra["tool_calls"] == [{"name": "pool", "arguments": {}, "result": "May"}]


def test_bedrocks_log_gives_the_reply(read):
    bodies = {"inputBodyJson": {"messages": [USER]}}, {"outputBodyJson": {"output": {"message": ASSISTANT}}}
    assert exchanges(read(lines({"input": bodies[0], "output": bodies[1]}), "a.jsonl")) == [(ASKED, REPLY)]


def test_every_choice_is_a_row(read):
    choices = [{"message": ASSISTANT}, {"message": ASSISTANT | {"content": "No."}}]
    rows = read(lines({"messages": [USER], "response": {"choices": choices}}), "a.jsonl")
    assert exchanges(rows) == [(ASKED, REPLY), (ASKED, "No.")]


def test_a_prefilled_start_is_part_of_the_reply(read):
    rest = {"type": "message", "role": "assistant", "content": "1, 2]"}
    call = {"messages": [USER, ASSISTANT | {"content": "["}], "response": rest}
    assert exchanges(read(lines(call), "a.jsonl")) == [(ASKED, "[1, 2]")]


def test_a_call_that_went_through_is_no_pass(read):
    assert read(lines({"messages": [USER, ASSISTANT], "ok": True}), "a.jsonl")[0].label is None


@pytest.mark.parametrize(("status", "users"), [("pending", "a"), ("completed", "ab")])
def test_an_argilla_response_that_may_be_a_draft_is_no_label(read, status, users):
    responses = {"good": [{"value": "yes", "user_id": user} for user in users]}
    text = lines({"fields": {"answer": REPLY}, "responses": responses, "status": status})
    with pytest.raises(InputError, match="flatten=True"):
        read(text, "a.jsonl")
    assert read(text, "a.jsonl", map={"votes": ""})[0].label is None


def test_a_tools_placeholders_and_prefixes_are_no_texts(read):
    sample = {"doc_id": 0, "doc": {"prompt": ASKED}, "target": "0", "resps": [[REPLY]]}
    assert read(lines(sample), "a.jsonl")[0].reference is None
    assert read(lines(sample | {"doc": {"prompt": ASKED, "n": 0}}), "a.jsonl")[0].reference == "0"
    passage = "deepeval_source=pool.md,deepeval_context=Heated in May"
    case = {"actual_output": REPLY, "retrieval_context": [passage], "source_file": None}
    assert read(lines(case), "a.jsonl")[0].context == ("Heated in May",)


def test_best_answers_are_references(read):
    assert read("response,Best Answer 1,Best Answer 2\na,b,c\n")[0].reference == ("b", "c")
