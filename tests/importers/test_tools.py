"""Other tools' exports: the public samples, and small files in the same shapes."""

import json
from collections import Counter

import pytest

from calibrate.errors import InputError
from calibrate.goldens.store import GoldenFile
from calibrate.importers.read import read_goldens

GPT4 = ["--map", "output=answer_gpt4", "--map", "label=judge_gpt4"]


@pytest.mark.parametrize(
    ("name", "flags", "passing", "failing", "unlabelled"),
    [
        ("files/nq301_human.tsv", [], 56, 44, 0),
        ("files/begin_dev_wow.tsv", ["--pass-label", "Fully attributable"], 46, 54, 0),
        ("files/evidently_code_review.csv", [], 23, 27, 0),
        ("files/evouna_NQ.json", GPT4, 63, 12, 25),
        ("files/deepeval_goldens.json", [], 0, 0, 15),
        ("files/deepeval_saved.json", [], 2, 3, 0),
        ("files/deepeval_saved.csv", [], 2, 3, 0),
        ("files/promptfoo_rated.json", [], 1, 1, 2),
        ("files/inspect_log.eval", [], 2, 2, 0),
        ("files/inspect_log.json", [], 2, 2, 0),
        ("files/hard_support.csv", [], 16, 14, 0),
        ("data/aSAH.csv", ["--map", "label=outcome", "--pass-label", "Poor"], 41, 72, 0),
    ],
)
def test_each_public_file_imports_once(cli, shared, tmp_path, name, flags, passing, failing, unlabelled):
    cli("import", shared / name, "--out", "set.jsonl", *flags)
    first = (tmp_path / "set.jsonl").read_bytes()
    rows = read_goldens(tmp_path / "set.jsonl")
    assert Counter(row.label for row in rows) == Counter({"pass": passing, "fail": failing, None: unlabelled})
    assert rows.notes == []
    assert "0 added, 0 updated" in cli("import", shared / name, "--out", "set.jsonl", *flags).stdout
    assert (tmp_path / "set.jsonl").read_bytes() == first


def test_the_ambiguous_public_files_ask(shared):
    with pytest.raises(InputError, match=r'"Not fully attributable" \(54 rows\), "Fully attributable"'):
        read_goldens(shared / "files/begin_dev_wow.tsv")
    with pytest.raises(InputError, match=r"(?s)5 columns.*--map output=answer_gpt4"):
        read_goldens(shared / "files/evouna_NQ.json")


def test_inspects_two_formats_agree(shared):
    assert read_goldens(shared / "files/inspect_log.eval") == read_goldens(shared / "files/inspect_log.json")


def lines(records):
    return "".join(json.dumps(record) + "\n" for record in records)


def test_promptfoo_takes_only_a_persons_rating(read):
    similar = {"pass": True, "score": 0.8, "assertion": {"type": "similar"}}
    human = {"pass": False, "score": 0, "comment": "wrong day", "assertion": {"type": "human"}}

    def result(output, *components):
        return {
            "success": True,
            "vars": {"question": "When?", "expected": "Monday", "label": "pass"},
            "response": {"output": output},
            "gradingResult": {"pass": True, "componentResults": list(components)},
        }

    results = [result("Tuesday", similar, human), result("Monday", similar, similar), result(None)]
    rows = read(json.dumps({"results": {"results": results}}), "a.json")
    assert [(r.input, r.reference, r.label, r.note, r.scores) for r in rows] == [
        ("When?", "Monday", "fail", "wrong day", {"similar": 0.8}),
        ("When?", "Monday", None, None, {"similar": 0.8, "similar_2": 0.8}),
    ]
    assert "Left out 1 result" in " ".join(rows.notes)


def test_inspects_grades_are_scores(read):
    sample = {
        "id": 1,
        "epoch": 2,
        "input": [{"role": "system", "content": "Be brief."}, {"role": "user", "content": "When?"}],
        "target": ["Monday"],
        "output": {"choices": [{"message": {"content": [{"type": "text", "text": "Monday"}]}}]},
        "scores": {"match": {"value": "C"}, "rubric": {"value": {"tone": 0.5}}},
    }
    (row,) = read(json.dumps({"status": "success", "eval": {"task": "t"}, "samples": [sample]}), "log.json")
    assert (row.id, row.input, row.output, row.label) == ("1-epoch-2", "When?", "Monday", None)
    assert row.scores == {"match": 1, "rubric.tone": 0.5}


@pytest.mark.parametrize(
    "names", ["user_input response reference retrieved_contexts", "question answer ground_truth contexts"]
)
def test_ragas(read, names):
    rows = read(lines([dict(zip(names.split(), ["q", "a", "r", ["c", "d"]], strict=True))]), "a.jsonl")
    assert [(r.input, r.output, r.reference, r.context, r.label) for r in rows] == [
        ("q", "a", "r", ("c", "d"), None)
    ]
    assert "Ragas" in rows.notes[0]


def annotation(who, choice, control="quality", **more):
    return {"completed_by": who, "result": [{"from_name": control, "value": {"choices": [choice]}}], **more}


def test_label_studio_counts_annotations_as_votes(read):
    tasks = [
        [
            annotation(1, "Helpful"),
            annotation({"email": "b@example.org"}, "Helpful"),
            annotation(3, "Useless"),
        ],
        [annotation(1, "Helpful"), annotation(2, "Useless")],
        [annotation(1, "Helpful", was_cancelled=True)],
    ]
    export = [
        {
            "id": n,
            "data": {"prompt": "q", "response": f"a{n}"},
            "annotations": a,
            "predictions": [annotation(0, "Helpful")],
        }
        for n, a in enumerate(tasks)
    ]
    rows = read(json.dumps(export), "a.json", pass_label=["Helpful"])
    assert [(row.label, row.undecided) for row in rows] == [("pass", False), (None, True), (None, False)]
    assert rows[0].votes == {"user 1": "pass", "b@example.org": "pass", "user 3": "fail"}


def test_label_studio_with_two_questions_asks_which(read):
    export = json.dumps(
        [{"data": {"text": "a"}, "annotations": [annotation(1, "yes"), annotation(1, "no", "tone")]}]
    )
    with pytest.raises(InputError, match=r"--map votes=choices\.tone"):
        read(export, "a.json")
    assert read(export, "a.json", map={"votes": "choices.tone"})[0].label == "fail"


def test_chat_logs_give_the_last_exchange(read):
    parts = [{"type": "text", "text": "And this?"}, {"type": "image_url", "image_url": {"url": "x"}}]
    turns = [
        ("system", "s"),
        ("user", "Hi"),
        ("assistant", "Hello"),
        ("user", parts),
        ("assistant", "A cat."),
    ]
    messages = [{"role": role, "content": content, "weight": 1} for role, content in turns]
    logged = {
        "request": {"messages": messages[:2]},
        "response": {"choices": [{"message": {"content": "Hey"}}]},
    }
    rows = read(lines([{"messages": messages}, logged]), "a.jsonl")
    assert [(r.input, r.output, r.label) for r in rows] == [
        ("And this?", "A cat.", None),
        ("Hi", "Hey", None),
    ]


def test_quoted_scores_and_ratings_are_read(read):
    components = [
        {"pass": "true", "score": "0.8", "assertion": {"type": "similar"}},
        {"pass": "false", "assertion": {"type": "human"}},
    ]
    result = {
        "success": True,
        "response": {"output": "a"},
        "latencyMs": "120",
        "namedScores": {"remark": "fine"},
        "gradingResult": {"componentResults": components},
    }
    (row,) = read(json.dumps({"results": [result]}), "a.json")
    assert (row.label, row.scores) == ("fail", {"similar": 0.8, "latency_ms": 120})

    scores = {"f1": {"value": "0.5"}, "match": {"value": "C"}, "kind": {"value": "other"}}
    sample = {"epoch": 1, "input": "q", "target": "a", "output": {"completion": "a"}, "scores": scores}
    assert read(json.dumps([sample]), "b.json")[0].scores == {"f1": 0.5, "match": 1}


def test_promptfoo_keeps_a_shared_metrics_score_and_an_assertions_reference(read):
    asserts = [{"type": "similar", "value": "{{ day }}"}, {"type": "not-equals", "value": "Never"}]
    tone = [{"score": score, "assertion": {"type": "llm-rubric", "metric": "Tone"}} for score in (1, 0)]
    result = {
        "success": False,
        "response": {"output": "a"},
        "namedScores": {"Tone": 0.5},
        "testCase": {"vars": {"day": "Monday"}, "assert": asserts},
        "gradingResult": {"componentResults": tone},
    }
    (row,) = read(json.dumps({"results": [result]}), "a.json")
    assert (row.reference, row.scores) == ("Monday", {"Tone": 0.5})


def test_deepeval_prefers_what_was_retrieved_and_splits_its_lists(read):
    golden = {"input": "q", "actual_output": "a", "context": "A|B", "source_file": None}
    rows = read(
        lines([golden | {"retrieval_context": "c|d"}, golden | {"retrieval_context": None}]), "a.jsonl"
    )
    assert [row.context for row in rows] == [("c", "d"), ("A", "B")]
    case = {
        "input": "q",
        "actualOutput": "a",
        "success": True,
        "metricsData": [{"name": "Bias", "score": 0.2}],
    }
    (row,) = read(json.dumps({"testCases": [case], "conversationalTestCases": []}), "run.json")
    assert (row.label, row.scores) == (None, {"Bias": 0.2})


def test_langsmiths_examples_hold_references_and_its_runs_outputs(read):
    example = lines([{"dataset_id": "d", "inputs": {"question": "q"}, "outputs": {"answer": "r"}}])
    with pytest.raises(InputError, match="are references"):
        read(example, "a.jsonl")
    (row,) = read(example, "a.jsonl", map={"output": ""})
    assert (row.input, row.reference, row.output) == ("q", "r", "")
    for column in ("reference", "outputs.answer"):
        assert read(example, "a.jsonl", map={"output": column})[0].output == "r"
    run = {"run_type": "chain", "inputs": {"text": "q"}, "outputs": {"output": "a"}}
    runs = [
        run | {"parent_run_id": "r"},
        run | {"feedback_stats": {"f": {"avg": 0.5}}},
        run | {"outputs": None},
    ]
    assert [(r.input, r.output, r.scores) for r in read(lines(runs), "a.jsonl")] == [("q", "a", {"f": 0.5})]


def test_braintrust_gives_a_row_for_each_trace_with_its_scorers_scores(read):
    root = {"span_id": "a", "root_span_id": "a", "input": "q", "output": "o", "context": {"caller_lineno": 3}}
    scorer = {
        "span_id": "b",
        "root_span_id": "a",
        "span_parents": ["a"],
        "scores": {"Fact": 0.6, "Human": None},
    }
    (row,) = read(json.dumps({"events": [scorer, root]}), "a.json")
    assert (row.output, row.context, row.scores) == ("o", None, {"Fact": 0.6})


def test_lm_eval_gives_the_reply_once_whatever_its_filters(read):
    sample = {
        "doc_id": 0,
        "doc": {"question": "q", "answer": "9", "label": 1},
        "target": "9",
        "resps": [["It is 6"]],
    }
    (row,) = read(
        lines([sample | {"filter": name, "exact_match": 0.0} for name in ("strict", "loose")]), "a.jsonl"
    )
    assert (row.input, row.output, row.reference, row.label) == ("q", "It is 6", "9", None)
    assert row.scores == {"exact_match,strict": 0, "exact_match,loose": 0}
    with pytest.raises(InputError, match=r"line 1: .*wrote no text"):
        read(lines([sample | {"resps": [[["-1.2", "False"]]]}]), "a.jsonl")


def test_argillas_responses_are_votes_and_its_suggestions_are_not(read):
    nested = {
        "fields": {"prompt": "q", "response": "a"},
        "suggestions": {"label": {"value": "good"}},
        "responses": {"label": [{"value": "bad", "user_id": "u1"}]},
        "status": "completed",
    }
    flat = nested["fields"] | {
        "label.suggestion": "good",
        "label.responses": ["bad", "good"],
        "label.responses.users": ["u1", "u2"],
        "label.responses.status": ["submitted", "discarded"],
    }
    rows = read(lines([nested, flat, nested | {"responses": {}}]), "a.jsonl")
    assert [(row.label, row.votes) for row in rows] == [("fail", {"u1": "fail"})] * 2 + [(None, {})]


def test_label_studios_ground_truth_decides_and_questions_may_be_criteria(read):
    votes = [annotation(1, "pass"), annotation(2, "pass"), annotation(3, "fail", ground_truth=True)]
    (row,) = read(json.dumps([{"data": {"text": "a"}, "annotations": votes}]), "a.json")
    assert (row.label, row.labelled_by, len(row.votes)) == ("fail", "user 3", 3)
    two = json.dumps([{"data": {"text": "a"}, "annotations": [*votes[:2], annotation(1, "no", "tone")]}])
    (row,) = read(two, "a.json", map={"labels.quality": "choices.quality", "labels.tone": "choices.tone"})
    assert row.labels == {"quality": "pass", "tone": "fail"}


def test_label_studios_flat_export_has_one_row_for_each_task_and_keeps_ratings(read):
    export = "id,response,stars,annotator,annotation_id\n" + "".join(
        f'7,a,"[{{""rating"": {stars}}}]",{who},{who}\n' for who, stars in enumerate((5, 4, 3), 1)
    )
    assert [(row.id, row.label, row.scores) for row in read(export)] == [("7", None, {"stars": 4})]
    assert read(export, pass_label=">=4")[0].votes == {"user 1": "pass", "user 2": "pass", "user 3": "fail"}


def test_every_shared_log_imports_once_and_reopens_as_a_golden_set(cli, shared, tmp_path):
    for log in sorted((shared / "cases/imports").glob("*.json*")):
        if log.stem != "langsmith_examples":
            out = tmp_path / f"{log.name}.jsonl"
            cli("import", log, "--out", out)
            rows = read_goldens(out)
            assert rows and rows.notes == [] and rows == GoldenFile(out).rows()
            assert "0 added, 0 updated" in cli("import", log, "--out", out).stdout
