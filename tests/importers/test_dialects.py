"""Each provider's messages, streams and logs, with failed calls and rejected drafts."""

import copy
import json
import random
from contextlib import suppress

import pytest

from calibrate.calling.replies import reply_fields
from calibrate.calling.streams import Pieces
from calibrate.errors import InputError
from tests.support import traces
from tests.support.traces import CALLS, said

ASKED, REPLY = "Is the pool warm?", "It is 28C."
USER, ASSISTANT = said("user", ASKED), said("assistant", REPLY)
BAD, GOOD = {"day": "x"}, {"day": "Mon"}
ERROR = "no such day"


def lines(*records):
    return "".join(json.dumps(record) + "\n" for record in records)


def part(kind, **more):
    return {"type": kind, **more}


def pydantic(kind, *parts):
    return {"kind": kind, "parts": [{"part_kind": name, **more} for name, more in parts]}


def both(make):
    """What ``make`` gives for the call that fails and for the one that works."""
    return [make("a", BAD), make("b", GOOD)]


#: Each has its results in another order than its calls.
CONVERSATIONS = {
    "anthropic": [
        USER,
        said("assistant", both(lambda key, args: part("tool_use", id=key, name="pool", input=args))),
        said(
            "user",
            [
                part("tool_result", tool_use_id="b", content="28C"),
                part("tool_result", tool_use_id="a", content=ERROR, is_error=True),
            ],
        ),
        said("assistant", [part("redacted_thinking", data="x"), part("text", text=REPLY)]),
    ],
    "bedrock": [
        said("user", [{"text": ASKED}]),
        said(
            "assistant",
            both(lambda key, args: {"toolUse": {"toolUseId": key, "name": "pool", "input": args}}),
        ),
        said(
            "user",
            [
                {"toolResult": {"toolUseId": "b", "content": [{"text": "28C"}]}},
                {"toolResult": {"toolUseId": "a", "content": [{"text": ERROR}], "status": "error"}},
            ],
        ),
        said("assistant", [{"reasoningContent": {"reasoningText": {"text": "Hm"}}}, {"text": REPLY}]),
    ],
    "agents in camel case": [
        USER,
        *both(lambda key, args: part("function_call", callId=key, name="pool", arguments=json.dumps(args))),
        part("function_call_result", callId="b", output=part("text", text="28C")),
        part("function_call_result", callId="a", output=ERROR, status="failed"),
        part("reasoning", summary=[]),
        said("assistant", [part("output_text", text=REPLY)]),
    ],
    "ai sdk": [
        USER,
        said(
            "assistant",
            both(lambda key, args: part("tool-call", toolCallId=key, toolName="pool", input=args)),
        ),
        said(
            "tool",
            [
                part("tool-result", toolCallId="b", output=part("text", value="28C")),
                part("tool-result", toolCallId="a", output=part("error-text", value=ERROR)),
            ],
        ),
        said("assistant", [part("reasoning", text="Hm"), part("text", text=REPLY)]),
    ],
    "ai sdk interface": [
        USER,
        {
            "role": "assistant",
            "parts": [
                part("step-start"),
                part("tool-pool", toolCallId="a", state="output-error", input=BAD, errorText=ERROR),
                part(
                    "dynamic-tool",
                    toolName="pool",
                    toolCallId="b",
                    state="output-available",
                    input=GOOD,
                    output="28C",
                ),
                part("text", text=REPLY),
            ],
        },
    ],
    "langchain": [
        part("human", data={"content": ASKED}),
        part(
            "ai",
            data={
                "content": "",
                "tool_calls": both(lambda key, args: {"id": key, "name": "pool", "args": args}),
            },
        ),
        part("tool", data={"content": "28C", "tool_call_id": "b"}),
        part("tool", data={"content": ERROR, "tool_call_id": "a", "status": "error"}),
        part("AIMessageChunk", content=REPLY),
    ],
    "pydantic ai": [
        pydantic("request", ("user-prompt", {"content": ASKED})),
        pydantic(
            "response",
            *both(lambda key, args: ("tool-call", {"tool_name": "pool", "tool_call_id": key, "args": args})),
        ),
        pydantic(
            "request",
            ("tool-return", {"tool_name": "pool", "tool_call_id": "b", "content": "28C"}),
            ("retry-prompt", {"tool_name": "pool", "tool_call_id": "a", "content": ERROR}),
        ),
        pydantic("response", ("text", {"content": "A draft."})),
        pydantic("request", ("retry-prompt", {"content": "Too vague."})),
        pydantic("response", ("thinking", {"content": "Hm"}), ("text", {"content": REPLY})),
    ],
}


@pytest.mark.parametrize("name", CONVERSATIONS)
def test_a_conversation_may_be_a_record_a_list_or_a_line_for_each_message(read, name):
    messages = CONVERSATIONS[name]
    for text, file in (
        (lines({"messages": messages}), "a.jsonl"),
        (json.dumps(messages), "a.json"),
        (lines(*messages), "b.jsonl"),
    ):
        rows = read(text, file)
        assert [(r.input, r.output, r.extra["tool_calls"]) for r in rows] == [(ASKED, REPLY, CALLS)]
        assert "history" not in rows[0].extra and len(rows.notes) == 1


def test_geminis_results_find_their_calls_by_name(read):
    calls = [{"function_call": {"name": name, "args": {}}} for name in ("pool", "sauna")]
    results = [
        {"functionResponse": {"name": n, "response": r}}
        for n, r in (("sauna", {"error": "shut"}), ("pool", "28C"))
    ]
    contents = [
        {"parts": [{"text": ASKED}]},
        {"role": "model", "parts": calls},
        {"role": "user", "parts": results},
    ]
    reply = {"candidates": [{"content": {"parts": [{"text": "Hm", "thought": True}, {"text": REPLY}]}}]}
    (row,) = read(lines({"contents": contents, "response": reply}), "a.jsonl")
    assert (row.input, row.output) == (ASKED, REPLY)
    assert [(call["name"], call.get("error")) for call in row.extra["tool_calls"]] == [
        ("pool", None),
        ("sauna", True),
    ]


def test_pydantic_ais_rejected_draft_is_no_reply_and_its_output_tool_is_one(read):
    rejected = {"messages": CONVERSATIONS["pydantic ai"][:1] + CONVERSATIONS["pydantic ai"][3:5]}
    assert [row.output for row in read(lines(rejected, {"messages": [USER, ASSISTANT]}), "a.jsonl")] == [
        REPLY
    ]
    result = {"tool_name": "final_result", "args": '{"c":28}', "content": "Final result processed."}
    messages = [
        CONVERSATIONS["pydantic ai"][0],
        pydantic("response", ("tool-call", result)),
        pydantic("request", ("tool-return", result)),
    ]
    (row,) = read(json.dumps(messages), "a.json")
    assert (row.output, row.extra.get("tool_calls")) == ('{"c": 28}', None)


def test_pydantic_ais_feedback_in_a_span_is_no_question(read):
    texts = [ASKED, "A draft.", "Validation feedback:\nVague.\n\nFix the errors and try again.", REPLY]
    roles = ["user", "assistant"] * 2
    messages = [
        {"role": role, "parts": [part("text", content=text)]} for role, text in zip(roles, texts, strict=True)
    ]
    attributes = {"pydantic_ai.all_messages": json.dumps(messages), "final_result": REPLY}
    (row,) = read(lines({"attributes": attributes}), "a.jsonl")
    assert (row.input, row.output, row.extra.get("history")) == (ASKED, REPLY, None)


HALVES = ("It is ", "28C.")
STREAMS = {
    "openai": [
        {"object": "chat.completion.chunk", "id": "c", "choices": [{"delta": {"content": t}}]} for t in HALVES
    ],
    "responses": [part("response.created"), part("response.completed", response={"output": [ASSISTANT]})],
    "anthropic": [
        part("message_start", message=part("message", role="assistant")),
        part("content_block_start", index=0, content_block=part("text", text="")),
        *(part("content_block_delta", index=0, delta={"text": text}) for text in HALVES),
    ],
    "bedrock": [{"messageStart": {}}, *({"contentBlockDelta": {"delta": {"text": t}}} for t in HALVES)],
    "gemini": [{"candidates": [{"content": {"role": "model", "parts": [{"text": t}]}}]} for t in HALVES],
    "ollama": [{"message": said("assistant", text), "done": False} for text in HALVES],
    "langchain": [part("AIMessageChunk", content=text) for text in HALVES],
}


@pytest.mark.parametrize("chunks", STREAMS.values(), ids=STREAMS)
def test_a_stream_reads_alike_in_a_log_as_events_and_from_a_function(read, chunks):
    events = "".join(f"data: {json.dumps(chunk)}\n\n" for chunk in chunks) + "data: [DONE]\n"
    rows = read(lines(*({"messages": [USER], "response": each} for each in (chunks, events))), "a.jsonl")
    assert [row.output for row in rows] == [REPLY, REPLY]
    assert reply_fields(Pieces(chunks), 0)["output"] == REPLY


def test_a_line_for_each_chunk_is_one_reply(read):
    assert [row.output for row in read(lines(*STREAMS["openai"]), "a.jsonl")] == [REPLY]


@pytest.mark.parametrize(
    "chunks",
    [
        STREAMS["responses"][:1],
        [*STREAMS["anthropic"], part("error", error={"message": "busy"})],
        [*STREAMS["bedrock"], {"throttlingException": {}}],
    ],
)
def test_a_stream_that_broke_off_is_no_reply(read, chunks):
    rows = read(lines(*({"messages": [USER], "response": each} for each in (chunks, ASSISTANT))), "a.jsonl")
    assert len(rows) == 1 and "Left out 1 result" in rows.notes[-1]


def invocation(request, response, **more):
    bodies = {"input": {"inputBodyJson": request}, "output": {"outputBodyJson": response}}
    return {"schemaType": "ModelInvocationLog", **bodies, **more}


INVOCATIONS = [
    invocation({"messages": [USER]}, STREAMS["bedrock"]),
    invocation(
        {"messages": [USER, said("assistant", "It is ")]}, part("message", **said("assistant", "28C."))
    ),
    invocation({"inputText": ASKED}, {"results": [{"outputText": REPLY, "completionReason": "FINISH"}]}),
    invocation({"prompt": ASKED}, [{"generation": text} for text in HALVES]),
    invocation({"prompt": ASKED}, {"outputs": [{"text": REPLY, "stop_reason": "stop"}]}),
    invocation({"messages": [USER]}, None, errorCode="ThrottlingException"),
    invocation({"inputText": ASKED}, {"embedding": [0.1]}),
]


def test_bedrocks_log_has_each_models_own_bodies(read):
    rows = read(lines(*INVOCATIONS), "a.jsonl")
    assert [(row.input, row.output) for row in rows] == [(ASKED, REPLY)] * 5
    assert "Left out 2 results" in rows.notes[-1]


def test_what_a_row_cannot_hold_is_named(read):
    asked = said("user", [part("text", text=ASKED), part("image_url", image_url={"url": "x"})])
    unknown = said("assistant", [part("gizmo_use", name="pool")])
    rows = read(lines({"messages": [asked, ASSISTANT]}, {"messages": [USER, unknown]}), "a.jsonl")
    assert rows.notes[1:] == [
        "Left out 1 result with an error or no reply, from line 2.",
        'Not kept, on 1 row from line 1: parts of the kind "image_url".',
    ]
    assert rows[0].extra == {}


def test_messages_are_grouped_and_ordered_and_only_the_replys_label_counts(read):
    table = (
        "Chat ID;Turn;Sender;Message;Verdict\n"
        f"7;10;bot;{REPLY};good\n8;2;bot;No.;\n7;9;customer;{ASKED};\n8;1;customer;Open?;\n"
        "7;2;bot;Hello;bad\n7;1;customer;Hi;\n9;1;customer;Anyone?;\n"
    )
    rows = read(table)
    assert [(row.input, row.output, row.label) for row in rows] == [
        (ASKED, REPLY, "pass"),
        ("Open?", "No.", None),
    ]
    assert rows[0].extra["history"] == [said("user", "Hi"), said("assistant", "Hello")]
    assert "labels of earlier messages" in rows.notes[-1] and "Left out 1 result" in rows.notes[-2]
    assert len(read(table, map={"output": "Message"})) == 7


def test_a_table_may_have_the_newest_message_first_and_one_time_for_a_pair(read):
    table = "chat_id,turn,role,content\n1,2,assistant,No.\n1,2,user,Open?\n1,1,assistant,Hello\n1,1,user,Hi\n"
    assert [(row.input, row.output) for row in read(table)] == [("Open?", "No.")]


def test_an_unknown_speaker_in_a_table_of_messages_is_named(read):
    with pytest.raises(InputError, match='a message is from "caller"'):
        read("chat_id,role,content\n1,caller,Open?\n1,assistant,No.\n")


TRAJECTORY = {
    "task_id": 4,
    "reward": 0,
    "info": {"task": {"actions": [{"name": "pool", "kwargs": GOOD}], "outputs": ["28"]}},
    "traj": [*CONVERSATIONS["anthropic"], said("user", "###STOP###")],
}


def test_a_trajectory_gives_its_reply_and_not_what_the_task_expects(read):
    rows = read(json.dumps([TRAJECTORY]), "a.json")
    (row,) = rows
    assert (row.input, row.output, row.reference, row.label) == (ASKED, REPLY, None, None)
    assert (row.scores, row.extra["tool_calls"]) == ({"reward": 0}, CALLS)
    assert row.extra["expected_tools"] == [{"name": "pool", "arguments": GOOD}]
    assert "closing message" in rows.notes[-1]


def adk_turn(asked, reply, **data):
    texts = {
        "userContent": {"parts": [{"text": asked}]},
        "finalResponse": reply and {"parts": [{"text": reply}]},
    }
    return texts | {"intermediateData": data}


ADK_EVENTS = [
    {"content": {"parts": [{"text": "One moment."}, {"functionCall": {"name": "pool", "args": GOOD}}]}},
    {"content": {"parts": [{"functionResponse": {"name": "pool", "response": "28C"}}]}},
]
ADK_TURNS = [
    {"actualInvocation": adk_turn("Hi", "Hello")},
    {
        "actualInvocation": adk_turn(ASKED, REPLY, invocationEvents=ADK_EVENTS),
        "expectedInvocation": adk_turn(ASKED, "28C", toolUses=[{"name": "pool", "args": GOOD}]),
        "evalMetricResults": [{"metricName": "match", "score": 0.5, "evalStatus": 2}],
    },
    {"actualInvocation": adk_turn("More?", None, invocationEvents=ADK_EVENTS)},
]
ADK = {"evalCaseResults": [{"evalId": "p", "finalEvalStatus": 1, "evalMetricResultPerInvocation": ADK_TURNS}]}


@pytest.mark.parametrize("text", [json.dumps(ADK), json.dumps(json.dumps(ADK))])
def test_adks_results_have_a_row_for_each_turn_that_was_answered(read, text):
    first, second = read(text, "a.json")
    assert (first.output, first.reference, second.label) == ("Hello", None, None)
    assert (second.id, second.input, second.output, second.reference) == ("p-2", ASKED, REPLY, "28C")
    assert (second.scores, second.extra["tool_calls"]) == ({"match": 0.5}, CALLS[1:])
    assert second.extra["history"] == [said("user", "Hi"), said("assistant", "Hello")]


@pytest.mark.parametrize("column", ["why", "remarks_2", "q3"])
def test_label_studios_free_text_is_a_note_and_no_vote(read, column):
    table = f"ID,Annotator,Annotation Id,answer,quality,{column}\n"
    table += "1,1,1,Yes.,Pass,Reads well.\n1,2,2,Yes.,Fail,Too curt.\n"
    (row,) = read(table)
    assert (row.votes, row.note) == ({"user 1": "pass", "user 2": "fail"}, "Reads well.\nToo curt.")


@pytest.mark.parametrize(
    "response", ['"c": 28}', '{"c": 28}', {"choices": [{"message": said("assistant", '"c": 28}')}]}]
)
def test_unclosed_json_is_a_prefill_in_any_dialect(read, response):
    (row,) = read(lines({"messages": [USER, said("assistant", "{")], "response": response}), "a.jsonl")
    assert row.output == '{"c": 28}'


def test_a_blocked_prompt_in_snake_case_is_no_reply(read):
    blocked = {"prompt_feedback": {"block_reason": "SAFETY"}, "candidates": None}
    rows = read(lines(*({"messages": [USER], "response": each} for each in (blocked, ASSISTANT))), "a.jsonl")
    assert [row.output for row in rows] == [REPLY]


def test_an_older_interface_message_keeps_its_calls(read):
    ran = {"state": "result", "toolCallId": "b", "toolName": "pool", "args": GOOD, "result": "28C"}
    parts = [part("tool-invocation", toolInvocation=ran), part("text", text=REPLY)]
    for more in ({"parts": parts}, {"toolInvocations": [ran]}):
        (row,) = read(lines({"messages": [USER, ASSISTANT | more]}), "a.jsonl")
        assert (row.output, row.extra["tool_calls"]) == (REPLY, CALLS[1:])


@pytest.mark.parametrize(
    "more",
    [
        {"attributes": {"gen_ai.system": "any"}},
        {"trajectory": [USER, said("assistant", "One moment.")]},
        {"request": ASKED, "request_id": "r", "spans": [[0, 2]]},
    ],
)
def test_a_plain_row_may_have_a_column_that_a_tool_has_too(read, more):
    (row,) = read(lines({"question": ASKED, "answer": REPLY} | more), "a.jsonl")
    assert (row.input, row.output) == (ASKED, REPLY)


def places(value):
    """Each container inside a value, with one of its keys."""
    for key in value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
        yield value, key
        yield from places(value[key])


def test_a_value_of_the_wrong_type_anywhere_is_read_or_refused(read):
    steps = traces.run("a", ASKED, REPLY)
    logs = [[export(step) for step in steps] for export in traces.EXPORTS.values()]
    logs += [[traces.mlflow(steps)], [TRAJECTORY], [ADK], INVOCATIONS, *CONVERSATIONS.values()]
    logs += [[{"messages": [USER], "response": chunks}] for chunks in STREAMS.values()]
    chance, outputs = random.Random(0), set()
    for log in logs * 15:
        log = copy.deepcopy(log)
        for container, key in chance.sample(list(places(log)), 2):
            container[key] = copy.deepcopy(
                chance.choice([None, 3, True, "", "x", "[", [], {}, [[]], [{}], {"a": []}])
            )
        with suppress(InputError):
            outputs |= {row.output for row in read(lines(*log), "a.jsonl")}
    assert REPLY in outputs
