"""Whichever tool recorded it, a trace gives one row."""

import csv
import gzip
import io
import json
import random

import pandas as pd
import pytest

from calibrate.errors import InputError
from calibrate.importers.read import iter_rows, read_goldens
from tests.support import traces
from tests.support.traces import CALLS, EXPORTS, PASSAGE, Step, run, said

ASKED, REPLY = "Is the pool warm?", "It is 28C."
FIRST, SECOND = run("a", ASKED, REPLY), run("b", "And the sauna?", "It is shut.")
each_tool = pytest.mark.parametrize("export", EXPORTS.values(), ids=EXPORTS)


def lines(records):
    return "".join(json.dumps(record) + "\n" for record in records)


def exchanges(rows):
    return sorted((row.input, row.output) for row in rows)


def assert_whole(row):
    assert (row.context, row.extra["tool_calls"], row.label) == ((PASSAGE,), CALLS, None)


@each_tool
def test_traces_may_be_mixed_in_any_order_and_repeat_spans(read, export):
    for seed in range(4):
        steps = FIRST + SECOND + FIRST[:5]
        random.Random(seed).shuffle(steps)
        rows = read(lines(map(export, steps)), "a.jsonl")
        assert exchanges(rows) == [("And the sauna?", "It is shut."), (ASKED, REPLY)]
        for row in rows:
            assert_whole(row)


@each_tool
def test_a_table_of_spans_reads_as_its_json_does(read, export):
    records = [
        {k: json.dumps(v) if isinstance(v, dict | list) else v for k, v in export(s).items()} for s in FIRST
    ]
    writer = csv.DictWriter(page := io.StringIO(), list(dict.fromkeys(k for r in records for k in r)))
    writer.writeheader()
    writer.writerows(records)
    (row,) = read(page.getvalue())
    assert (row.input, row.output) == (ASKED, REPLY)
    assert_whole(row)


@each_tool
def test_a_trace_that_was_cut_is_left_out_and_named(read, export):
    rows = read(lines(map(export, FIRST + SECOND[1:])), "a.jsonl")
    assert exchanges(rows) == [(ASKED, REPLY)]
    assert "Left out 1 trace with no root that holds its answer, from line 10." in rows.notes


@each_tool
@pytest.mark.parametrize("error", ["timeout", None])
def test_a_root_with_no_reply_never_takes_an_inner_one(tmp_path, export, error):
    steps = [FIRST[0]._replace(output=None, error=error), *FIRST[1:], *SECOND]
    (tmp_path / "a.jsonl").write_text(lines(map(export, steps)))
    assert [row.output for row in iter_rows(tmp_path / "a.jsonl")] == ["It is shut."]
    failed, _ = iter_rows(tmp_path / "a.jsonl", every_row=True)
    assert failed.input == ASKED and ("failed" if error else "no reply") in failed.no_output


@each_tool
def test_a_tools_result_alone_is_refused(read, export):
    with pytest.raises(InputError, match="steps inside traces"):
        read(lines(export(step) for step in FIRST if step.kind == "tool"), "a.jsonl")


@each_tool
def test_with_no_roots_an_agents_last_call_stands_for_its_trace(read, export):
    (row,) = read(lines(map(export, reversed(FIRST[1:]))), "a.jsonl")
    assert row.output == REPLY and row.input.endswith(ASKED)
    assert_whole(row)
    rewrite = FIRST[2]._replace(id="rewrite", start=0, input=[said("user", "Rewrite the question.")])
    with pytest.raises(InputError, match="steps inside traces"):
        read(lines(map(export, [rewrite, *FIRST[1:]])), "a.jsonl")


def test_a_web_request_around_the_root_and_a_health_check_are_no_rows(read):
    request, check = (Step(t, t + "http", None, "http", 0, None, None) for t in "ah")
    spans = [traces.printed(step, {"http.route": "/"}) for step in (request, check)]
    spans += map(EXPORTS["openinference"], [FIRST[0]._replace(parent="ahttp"), *FIRST[1:]])
    rows = read(lines(spans), "a.jsonl")
    assert exchanges(rows) == [(ASKED, REPLY)]
    assert "Left out 1 trace with no input or output." in rows.notes


def test_spans_that_are_each_others_parents_do_not_hang(read):
    steps = [FIRST[0]._replace(parent="asay"), *FIRST[1:], *SECOND]
    assert "It is shut." in [row.output for row in read(lines(map(traces.langfuse, steps)), "a.jsonl")]


def test_langfuse_observations_directly_inside_one_trace_are_not_each_a_row(read):
    steps = [traces.langfuse(FIRST[at]._replace(parent=None)) for at in (1, 6)]
    (row,) = read(lines(steps), "a.jsonl")
    assert (row.output, row.context) == (REPLY, (PASSAGE,))
    trace = {"id": "a", "name": "chat", "input": ASKED, "output": "Yes.", "sessionId": "s"}
    for text in (lines([*steps, trace]), lines([trace | {"observations": steps}])):
        (row,) = read(text, "a.jsonl")
        assert (row.id, row.input, row.output, row.context) == ("a", ASKED, "Yes.", (PASSAGE,))


def test_spans_may_lie_very_deep(read):
    around = [Step("a", f"s{n}", f"s{n - 1}" if n else None, "span", n, None, None) for n in range(1100)]
    steps = [*around, FIRST[0]._replace(parent="s1099"), *FIRST[1:]]
    assert exchanges(read(lines(map(traces.langfuse, steps)), "a.jsonl")) == [(ASKED, REPLY)]


def test_langsmith_may_nest_its_runs(read):
    root, *inner = map(traces.langsmith, [step for step in FIRST if step.parent in (None, "aroot")])
    (row,) = read(json.dumps(root | {"child_runs": inner}), "a.json")
    assert_whole(row)


def test_mlflows_assessments_are_scores_a_note_and_a_reference(read):
    assessments = [
        {"assessment_name": "safe", "feedback": {"value": "no"}, "source": {"source_type": "LLM_JUDGE"}},
        {"assessment_name": "old", "feedback": {"value": 1}, "valid": False},
        {"name": "fair", "feedback": {"value": 4}, "source": {"source_type": "HUMAN"}, "rationale": "Curt."},
        {"assessment_name": "expected_response", "expectation": {"value": "28C"}},
    ]
    trace = traces.mlflow(FIRST, assessments=assessments)
    listed = pd.DataFrame([{"trace_id": "a", "trace": json.dumps(trace), "response": "cut sh…"}])
    for (row,) in (read(json.dumps(trace), "a.json"), read(lines([trace]), "a.jsonl"), read_goldens(listed)):
        assert (row.id, row.input, row.output, row.reference) == ("a", ASKED, REPLY, "28C")
        assert (row.scores, row.note) == ({"safe": 0, "fair": 4}, "Curt.")
        assert_whole(row)


def test_phoenixs_frame_is_read_with_a_label_that_was_joined_to_it():
    frame = pd.DataFrame(map(traces.phoenix, FIRST)).assign(verdict="bad")
    (row,) = read_goldens(frame)
    assert (row.input, row.output, row.label, row.extra["tool_calls"]) == (ASKED, REPLY, "fail", CALLS)


COMPLETION = {"choices": [{"finish_reason": "stop", "message": said("assistant", REPLY)}], "usage": {}}
EVENTS = [
    {"name": "gen_ai.user.message", "attributes": {"content": ASKED}},
    {"name": "gen_ai.choice", "attributes": {"message": json.dumps({"content": REPLY})}},
]


@pytest.mark.parametrize(
    "attributes",
    [
        {
            "input.value": json.dumps({"messages": [said("user", ASKED)]}),
            "output.value": json.dumps(COMPLETION),
        },
        {
            "gen_ai.prompt.0.role": "user",
            "gen_ai.prompt.0.content": ASKED,
            "gen_ai.completion.0.role": "assistant",
            "gen_ai.completion.0.content": REPLY,
        },
        {"ai.prompt": json.dumps({"prompt": ASKED}), "ai.response.text": REPLY},
        {
            "traceloop.entity.input": json.dumps({"args": [ASKED], "kwargs": {}}),
            "traceloop.entity.output": json.dumps(REPLY),
        },
        {"langfuse.observation.input": ASKED, "langfuse.observation.output": REPLY},
        {"gen_ai.system": "any"},
    ],
)
def test_each_convention_of_attributes(read, attributes):
    span = {"attributes": attributes, "events": EVENTS if "gen_ai.system" in attributes else []}
    assert exchanges(read(lines([span]), "a.jsonl")) == [(ASKED, REPLY)]


def traced(given, returned):
    return lines([traces.langsmith(FIRST[0]._replace(input=given, output=returned))])


@pytest.mark.parametrize(
    ("given", "returned", "output", "context"),
    [
        (
            {"query": ASKED},
            {"query": ASKED, "result": REPLY, "source_documents": [{"page_content": "p"}]},
            REPLY,
            ("p",),
        ),
        ({"question": ASKED, "context": ["p"]}, {"output": {"answer": REPLY, "usage": {}}}, REPLY, ("p",)),
        (
            {"messages": [["user", ASKED]]},
            {"messages": [said("user", ASKED), said("ai", REPLY)]},
            REPLY,
            None,
        ),
        ({"text": ASKED}, {"output": [{"type": "thinking"}, {"type": "text", "text": REPLY}]}, REPLY, None),
        ({"text": ASKED}, {"output": json.dumps(COMPLETION)}, REPLY, None),
        ({"text": ASKED}, {"result": "open", "until": 9}, '{"result": "open", "until": 9}', None),
    ],
)
def test_a_functions_arguments_and_result(read, given, returned, output, context):
    (row,) = read(traced(given, returned), "a.jsonl")
    assert (row.input, row.output, row.context) == (ASKED, output, context)


def test_json_that_the_model_wrote_stays_whole(read):
    written = json.dumps({"answer": REPLY, "sure": True})
    alone = [FIRST[6]._replace(parent=None, output=json.loads(written))]
    inside = [
        FIRST[0]._replace(output=json.loads(written)),
        FIRST[6]._replace(output=said("assistant", written)),
    ]
    for steps in (alone, inside):
        assert read(lines(map(traces.langfuse, steps)), "a.jsonl")[0].output == written


def test_a_chains_state_asks_which_key_is_the_reply(read):
    text = traced({"q": ASKED}, {"q": ASKED, "draft": "Warm?", "edited": REPLY})
    with pytest.raises(InputError, match="draft, edited could each be the reply"):
        read(text, "a.jsonl")
    assert exchanges(read(text, "a.jsonl", map={"output": "output.edited"})) == [(ASKED, REPLY)]


def test_a_graph_that_stopped_at_a_tools_result_has_no_reply(read):
    calling = said("assistant", "", tool_calls=[{"name": "pool", "args": {}}])
    turns = [said("user", ASKED), calling, said("tool", "28C")]
    rows = read(traced({"messages": turns[:1]}, {"messages": turns}), "a.jsonl")
    assert not rows and "Left out 1 result with an error or no reply, from line 1." in rows.notes


def test_a_key_of_the_root_can_be_mapped_and_its_steps_stay_steps(read):
    packed = gzip.compress(lines(map(traces.langfuse, FIRST)).encode())
    (row,) = read(packed, "a.jsonl.gz", map={"output": "output.answer", "scores.k": "input.k"})
    assert (row.input, row.output, row.scores) == (ASKED, REPLY, {"k": 3})


def test_a_credential_in_a_trace_stays_out_of_the_set(cli, tmp_path):
    key = "sk-" + "Zq7Lm2Xw9Rt4Vb8N" * 3
    root = FIRST[0]._replace(input={"question": ASKED, "api_key": key})
    tool = FIRST[4]._replace(input={"token": key}, output=None, error=f"refused {key}")
    (tmp_path / "a.jsonl").write_text(lines(map(traces.langfuse, [root, tool])))
    done = cli("import", "a.jsonl", "--out", "set.jsonl")
    assert "api_key" in done.stdout + done.stderr
    assert key not in done.stdout + done.stderr + (tmp_path / "set.jsonl").read_text()
