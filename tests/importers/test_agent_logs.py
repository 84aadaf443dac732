"""Gateways, batch jobs and agents' loops: a step on the way is never taken for the reply."""

import json

import pytest

from calibrate.errors import InputError
from calibrate.importers.read import iter_rows

ASKED, REPLY = "Is the pool warm?", "It is 28C."
USER, ANSWER = {"role": "user", "content": ASKED}, {"role": "assistant", "content": REPLY}
CALLING = {
    "role": "assistant",
    "content": "Let me check.",
    "tool_calls": [{"id": "c1", "function": {"name": "pool", "arguments": '{"day": "Mon"}'}}],
}
RESULT = {"role": "tool", "tool_call_id": "c1", "content": "28C"}
CALLS = [{"name": "pool", "arguments": {"day": "Mon"}, "result": "28C"}]
NO_REPLY = "Left out 1 result with an error or no reply, from line 2."


def lines(*records):
    return "".join(json.dumps(record) + "\n" for record in records)


def response(message):
    return {"choices": [{"message": message, "finish_reason": "stop"}], "usage": {"total_tokens": 9}}


def call(messages, reply):
    return {"request": {"messages": messages}, "response": response(reply)}


def seen(rows):
    return [(row.input, row.output, row.extra.get("tool_calls")) for row in rows]


@pytest.mark.parametrize(
    "unfinished",
    [
        {"messages": [USER, CALLING, RESULT]},
        {"messages": [USER, CALLING | {"content": None}, RESULT]},
        {"request": {"messages": [USER, CALLING, RESULT]}},
        {"messages": [USER], "response": {}, "error_str": "too many requests"},
    ],
)
def test_a_reply_that_is_still_to_come_is_left_out_and_named(read, unfinished):
    rows = read(lines({"messages": [USER, ANSWER]}, unfinished), "a.jsonl")
    assert seen(rows) == [(ASKED, REPLY, None)] and NO_REPLY in rows.notes


@pytest.mark.parametrize("column", ["answer", "final_answer", "output"])
def test_the_reply_to_a_tools_result_may_be_in_a_column(read, column):
    rows = read(lines({"messages": [USER, CALLING, RESULT], column: REPLY}), "a.jsonl")
    assert seen(rows) == [(ASKED, REPLY, CALLS)]


def test_a_trajectory_may_end_in_the_agents_call(read):
    (row,) = read(lines({"traj": [USER, CALLING | {"content": None}, RESULT], "reward": 1}), "a.jsonl")
    assert json.loads(row.output)["tool_calls"][0]["name"] == "pool" and row.extra["tool_calls"] == CALLS


def test_the_steps_of_a_loop_give_one_row_in_any_order_and_in_a_run(read, tmp_path):
    first, last = call([USER], CALLING), call([USER, CALLING, RESULT], ANSWER)
    rows = read(lines(first, last), "a.jsonl")
    assert seen(rows) == [(ASKED, REPLY, CALLS)] and rows.notes[-1].startswith("Left out 1 step whose")
    (tmp_path / "run.jsonl").write_text(lines(last, first))
    assert seen(iter_rows(tmp_path / "run.jsonl", every_row=True)) == seen(rows)


def test_a_step_stays_if_it_is_labelled_or_no_record_goes_on_from_it(read):
    first, last = call([USER], CALLING), call([USER, CALLING, RESULT], ANSWER)
    assert len(read(lines(first | {"label": "fail"}, last), "a.jsonl")) == 2
    assert len(read(lines(call([USER | {"content": "And today?"}], CALLING), last), "a.jsonl")) == 2


@pytest.mark.parametrize("written", [dict, json.dumps])
@pytest.mark.parametrize(
    ("asked", "replied"),
    [
        ("request_body", "response_body"),
        ("modelInput", "modelOutput"),
        ("proxy_server_request", "response"),
        ("kwargs", "response_obj"),
    ],
)
def test_a_gateway_may_have_its_own_names_for_a_request_and_its_response(read, asked, replied, written):
    request = written({"messages": [USER]})
    failed = {asked: request, replied: written({"error": {"message": "no"}})}
    rows = read(lines({asked: request, replied: written(response(ANSWER))}, failed), "a.jsonl")
    assert seen(rows) == [(ASKED, REPLY, None)] and NO_REPLY in rows.notes


@pytest.mark.parametrize(
    "columns",
    [
        {"output": "Warm.", "response_body": response(ANSWER)},
        {"final_answer": "Warm.", "trajectory": [USER, ANSWER]},
        {"summary": "Warm.", "attributes": {"gen_ai.system": "openai"}},
    ],
)
def test_what_was_logged_beside_an_output_does_not_replace_it(read, columns):
    assert seen(read(lines({"input": ASKED} | columns), "a.jsonl")) == [(ASKED, "Warm.", None)]


@pytest.mark.parametrize("failure", [{"error": "timeout"}, {"response": {}}])
def test_one_failed_call_does_not_hide_the_column_that_has_the_others_replies(read, failure):
    rows = read(lines({"messages": [USER], "answer": REPLY}, {"messages": [USER]} | failure), "a.jsonl")
    assert seen(rows) == [(ASKED, REPLY, None)] and NO_REPLY in rows.notes


def test_a_record_with_no_reply_does_not_hide_that_column_either(read):
    rows = read(
        lines({"messages": [USER], "answer": REPLY}, {"messages": [USER, CALLING, RESULT]}), "a.jsonl"
    )
    assert seen(rows) == [(ASKED, REPLY, None)] and NO_REPLY in rows.notes


def test_ollamas_tokens_are_no_passages(read):
    (row,) = read(lines({"prompt": ASKED, "response": REPLY, "context": [151, 8948, 198]}), "a.jsonl")
    assert not row.context and row.extra["original_context"] == [151, 8948, 198]


def test_the_prefill_of_a_batch_that_was_not_sent_is_no_output(read):
    request = {"custom_id": "a", "params": {"messages": [USER, {"role": "assistant", "content": "It is"}]}}
    with pytest.raises(InputError, match="calibrate collect"):
        read(lines(request), "a.jsonl")


def test_an_unknown_tracers_inner_call_is_no_row(read):
    root = {"id": "a", "trace_id": "t", "inputs": {"question": ASKED}, "output": REPLY}
    inner = {"id": "b", "trace_id": "t", "parent_id": "a", "inputs": [USER], "output": response(CALLING)}
    with pytest.raises(InputError, match="steps inside traces"):
        read(lines(root, inner), "a.jsonl")


def agents_span(key, parent, **data):
    return {"object": "trace.span", "id": key, "trace_id": "t", "parent_id": parent, "span_data": data}


@pytest.mark.parametrize("last", [ANSWER, {"object": "response", "output": [ANSWER]}])
def test_a_trace_of_the_agents_sdk_gives_its_last_agents_reply(read, last):
    spans = [
        {"object": "trace", "id": "t", "workflow_name": "Spa"},
        agents_span("1", "triage", type="generation", input=[USER], output=[CALLING]),
        agents_span("2", "triage", type="function", name="pool", input='{"day": "Mon"}', output="28C"),
        agents_span("triage", None, type="agent"),
        agents_span("3", "spa", type="generation", input=[USER, CALLING, RESULT], output=[last]),
        agents_span("4", "guard", type="generation", input=[USER], output=[ANSWER | {"content": "safe"}]),
        agents_span("guard", "spa", type="guardrail"),
        agents_span("spa", None, type="agent"),
    ]
    assert seen(read(lines(*spans), "a.jsonl")) == [(ASKED, REPLY, CALLS)]
    assert seen(read(json.dumps({"data": spans[1:]}), "a.json")) == [(ASKED, REPLY, CALLS)]
    with pytest.raises(InputError, match="only the id of a call"):
        read(lines(spans[2], agents_span("5", "spa", type="response", response_id="r")), "a.jsonl")


def otel_span(name, parent, attributes):
    return {"context": {"trace_id": "t", "span_id": name}, "parent_id": parent, "attributes": attributes}


@pytest.mark.parametrize(
    "attributes",
    [
        {"gen_ai.prompt.0.user": ASKED, "gen_ai.completion.0.content": REPLY},
        {
            "gen_ai.prompt.0.role": "user",
            "gen_ai.prompt.0.content": json.dumps([{"type": "text", "text": ASKED}]),
            "gen_ai.completion.0.role": "thinking",
            "gen_ai.completion.0.content": "Hm.",
            "gen_ai.completion.1.role": "assistant",
            "gen_ai.completion.1.content": REPLY,
        },
    ],
)
def test_openllmetrys_completions_parts_and_reasoning(read, attributes):
    assert seen(read(lines(otel_span("1", None, attributes)), "a.jsonl")) == [(ASKED, REPLY, None)]


def test_openllmetrys_langchain_steps_lose_the_callbacks_arguments(read):
    def step(kind, given, returned):
        return {
            "traceloop.span.kind": kind,
            "traceloop.entity.name": "pool",
            "traceloop.entity.input": json.dumps({"inputs": given, "tags": [], "metadata": {}, "kwargs": {}}),
            "traceloop.entity.output": json.dumps(returned | {"kwargs": {"tags": []}}),
        }

    graph = step("workflow", {"messages": [USER]}, {"outputs": {"messages": [USER, ANSWER]}})
    tool = step("tool", {"day": "Mon"}, {"output": "28C"})
    rows = read(lines(otel_span("1", None, graph), otel_span("2", "1", tool)), "a.jsonl")
    assert seen(rows) == [(ASKED, REPLY, CALLS)]
