"""``calibrate collect`` with real modules."""

import json
import signal
import subprocess
import sys
from collections import Counter

import pytest

from calibrate.goldens.store import GoldenFile
from calibrate.importers.read import read_goldens
from calibrate.scorers.metric import Metric

MODULE = """
import asyncio, os, pathlib, threading

def plain(question):
    with open("calls", "a") as log:
        print(question, file=log)
    if question == "b" and not pathlib.Path("mended").exists():
        os._exit(9) if os.environ.get("DIE") else 1 / 0
    return question.upper()

async def later(question, context, language="en"):
    await asyncio.sleep(0)
    return f"{question} {context} {language}"

def own_loop(question):
    return asyncio.run(later(question, None))

meeting = threading.Barrier(3, timeout=20)
def in_company(question):
    meeting.wait()
    return question

def nothing(question):
    plain("x")

def needy(question, key):
    return key

def retrieving(question):
    return {"output": "New.", "context": ["Found."], "latency": 3, "label": "pass"}

def api(question):
    return {"choices": [{"finish_reason": "stop", "message": {"role": "assistant", "content": question}}]}

def odd_api(question):
    return {"data": {"txt": question, "stop_reason": "end_turn"}}

def chatty(question, history):
    history.append({"role": "user", "content": question})
    return str(len(history))
"""


@pytest.fixture
def collect(cli, tmp_path):
    (tmp_path / "app.py").write_text(MODULE)
    (tmp_path / "in.txt").write_text("a\n\nb\nc\na\n")
    return lambda name, *flags, inputs="in.txt", **options: cli(
        "collect", f"app:{name}", inputs, "--out", "set.jsonl", *flags, **options
    )


def outputs(tmp_path):
    return Counter(row.output for row in read_goldens(tmp_path / "set.jsonl"))


def test_a_run_that_dies_carries_on_where_it_stopped(collect, cli_process, tmp_path):
    dying = ["collect", "app:plain", "in.txt", "--out", "set.jsonl", "--samples", "2"]
    cli_process(*dying, env={"DIE": "1"}, status=9)
    assert outputs(tmp_path) == {"A": 1}
    (tmp_path / "mended").touch()
    assert "Collected 5 outputs for 3 inputs, and 1 from before" in collect("plain", "--samples", "2").stdout
    collect("plain", "--samples", "2")
    assert outputs(tmp_path) == {"A": 2, "B": 2, "C": 2}
    assert Counter((tmp_path / "calls").read_text().split()) == {"a": 2, "b": 3, "c": 2}


def test_a_failed_call_is_reported_and_is_no_row(collect, tmp_path):
    assert '"b": ZeroDivisionError' in collect("plain", status=2).stderr
    assert outputs(tmp_path) == {"A": 1, "C": 1}


def test_a_function_that_never_works_is_not_called_for_long(collect, tmp_path):
    assert "returned None" in collect("nothing", "--samples", "50", status=2).stderr
    assert len((tmp_path / "calls").read_text().split()) == 5
    assert "cannot be called" in collect("needy", status=2).stderr


def test_an_async_function_gets_the_columns_it_names_and_old_labels_stay_behind(collect, tmp_path):
    (tmp_path / "in.csv").write_text("question,context,language,expected,output,label\nq,c,fr,r,old,pass\n")
    collect("later", inputs="in.csv")
    (row,) = read_goldens(tmp_path / "set.jsonl")
    assert (row.output, row.reference, row.label) == ("q c fr", "r", None)


def test_a_function_may_run_its_own_event_loop(collect, tmp_path):
    collect("own_loop")
    assert outputs(tmp_path)["a None en"] == 1


def test_jobs_run_at_once(collect, tmp_path):
    collect("in_company", "--jobs", "3")
    assert outputs(tmp_path) == {"a": 1, "b": 1, "c": 1}


OLD = {"input": "q", "output": "Old.", "label": "pass", "scores": {"f1": 1}, "tool_calls": [{"name": "f"}]}
OWN = {"grade_score": 0.9, "refunds": ["R1"], "language": "fr", "region": "EU", "expected_tool": "f"}


def test_a_new_output_inherits_nothing_that_may_be_an_old_ones(collect, jsonl, tmp_path):
    jsonl([OLD | OWN])
    result = collect("later", "--keep", "region", inputs="rows.jsonl")
    (row,) = read_goldens(tmp_path / "set.jsonl")
    assert "grade_score, refunds." in result.stderr
    assert (row.label, row.scores, row.trace) == (None, {}, {})
    assert OWN.keys() & row.extra.keys() == {"language", "region", "expected_tool"}
    for scorer in ("column:grade_score", lambda row: not row.extra.get("refunds")):
        assert Metric.build(scorer).score([row])[0].value is None
    assert "region" in collect("later", "--keep", "regoin", inputs="rows.jsonl", status=2).stderr


def test_with_no_old_outputs_every_column_is_about_the_input(collect, tmp_path):
    (tmp_path / "in.csv").write_text("question,answer,language,budget\nq,r,fr,5\nq,r,de,5\n")
    collect("later", inputs="in.csv")
    rows = read_goldens(tmp_path / "set.jsonl")
    assert [(row.output, row.extra["budget"]) for row in rows] == [("q None fr", 5), ("q None de", 5)]


def test_a_function_may_return_a_rows_fields_but_no_label(collect, jsonl, tmp_path):
    jsonl([OLD | {"latency": 1, "context": "Stale."}])
    collect("retrieving", inputs="rows.jsonl")
    assert "Collected 0" in collect("retrieving", inputs="rows.jsonl").stdout
    (row,) = read_goldens(tmp_path / "set.jsonl")
    assert (row.output, row.context, row.extra["latency"], row.label) == ("New.", ("Found.",), 3, None)


def test_an_envelope_is_never_saved_as_the_output(collect, tmp_path):
    collect("api")
    assert "envelope" in collect("odd_api", status=2).stderr
    assert outputs(tmp_path) == {"a": 1, "b": 1, "c": 1}


def test_each_call_gets_its_own_history(collect, jsonl, tmp_path):
    jsonl([{"input": "q", "history": (turns := [{"role": "system", "content": "Be brief."}])}])
    collect("chatty", "--samples", "2", inputs="rows.jsonl")
    rows = read_goldens(tmp_path / "set.jsonl")
    assert [(row.output, row.extra["history"]) for row in rows] == [("2", turns)] * 2


def test_an_edited_function_is_called_afresh_and_no_output_is_lost(collect, tmp_path):
    (tmp_path / "mended").touch()
    collect("plain")
    with GoldenFile(tmp_path / "set.jsonl").edit() as draft:
        draft.update(0, {"label": "pass"})
    (tmp_path / "app.py").write_text(MODULE + "# A comment changes nothing.")
    assert "No call was made" in collect("plain").stdout
    (tmp_path / "app.py").write_text(MODULE.replace("question.upper()", "1 / 0"))
    collect("plain", status=2)
    assert outputs(tmp_path) == {"A": 1, "B": 1, "C": 1}
    (tmp_path / "app.py").write_text(MODULE.replace("question.upper()", "question * 2"))
    assert "Moved 2 older outputs to set.earlier.jsonl" in collect("plain").stdout
    assert outputs(tmp_path) == {"A": 1, "aa": 1, "bb": 1, "cc": 1}
    assert [row.output for row in read_goldens(tmp_path / "set.earlier.jsonl")] == ["B", "C"]


HELD = """
import os

def answer(question):
    os.write(2, b"called\\n")
    os.read(0, 1)
    return question
"""


def test_two_runs_at_once_make_each_call_once(collect, tmp_path):
    (tmp_path / "held.py").write_text(HELD)
    command = [sys.executable, "-m", "calibrate", "collect", "held:answer", "in.txt", "--out", "set.jsonl"]
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    runs, first_lines = [], []
    for _ in range(2):
        runs.append(subprocess.Popen(command, cwd=tmp_path, text=True, **pipes))
        first_lines.append(runs[-1].stderr.readline())
    said = [run.communicate()[0] for run in runs]
    assert "called" in first_lines[0] and "Another run" in first_lines[1]
    assert "Collected 3" in said[0] and "Collected 0" in said[1]
    assert outputs(tmp_path) == {"a": 1, "b": 1, "c": 1}


STUCK = """
import time
from concurrent.futures import ThreadPoolExecutor
pool = ThreadPoolExecutor()

def answer(question):
    pool.submit(time.sleep, 3600 * (question == "b")).result()
    return question
"""


@pytest.mark.parametrize("jobs", [1, 3])
def test_the_process_ends_though_a_thread_of_the_function_is_stuck(collect, cli_process, tmp_path, jobs):
    (tmp_path / "stuck.py").write_text(STUCK)
    command = ["collect", "stuck:answer", "in.txt", "--out", "set.jsonl", "--jobs", jobs, "--timeout", 0.5]
    assert '"b": it timed out' in cli_process(*command, status=2).stderr
    assert outputs(tmp_path) == {"a": 1, "c": 1}


@pytest.mark.parametrize(("jobs", "presses", "kept"), [(1, 1, 1), (2, 1, 2), (1, 2, 0), (2, 2, 0)])
def test_ctrl_c_says_so_and_keeps_the_calls_under_way(collect, tmp_path, jobs, presses, kept):
    (tmp_path / "held.py").write_text(HELD)
    command = [sys.executable, "-m", "calibrate", "collect", "held:answer", "in.txt", "--out", "set.jsonl"]
    with subprocess.Popen(
        [*command, "--jobs", str(jobs)],
        cwd=tmp_path,
        text=True,
        stdin=subprocess.PIPE,
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.default_int_handler),
    ) as run:
        assert [run.stderr.readline() for _ in range(jobs)] == ["called\n"] * jobs
        run.send_signal(signal.SIGINT)
        assert f"Waiting for {jobs} call" in run.stderr.readline()
        if presses == 2:
            run.send_signal(signal.SIGINT)
            run.wait(30)
        assert "Traceback" not in run.communicate()[1]
    assert run.returncode == 130
    assert len(GoldenFile(tmp_path / "set.jsonl", create=True).rows()) == kept


def test_promptfoos_assertions_give_only_the_answers_that_they_hold(collect, tmp_path):
    cells = {
        "contains:nine": ("nine",),
        "similar(0.8): At 9:30.": ("At 9:30.",),
        "contains-any:nine, 9": ("nine", "9"),
        "note: bring cash": ("note: bring cash",),
        "cost": ("cost",),
        "not-contains:evening": (),
        "llm-rubric:is polite": (),
        "is-json": (),
        "file://check.py": (),
    }
    lines = [f'q{n},"{cell}",A test' for n, cell in enumerate(cells)]
    (tmp_path / "in.csv").write_text("\n".join(["question,__expected,__description", *lines]))
    collect("later", inputs="in.csv")
    assert [row.texts("reference") for row in read_goldens(tmp_path / "set.jsonl")] == list(cells.values())


def test_an_adk_eval_set_gives_each_turn_with_its_reference(collect, tmp_path):
    def turn(asked, expected):
        return {
            "user_content": {"parts": [{"text": asked}]},
            "final_response": {"parts": [{"text": expected}]},
        }

    turns = [turn("When?", "At nine."), turn("And Sunday?", "At ten.")]
    case = {"eval_id": "ferry", "conversation": turns, "session_input": {"app_name": "ferry", "state": {}}}
    (tmp_path / "a.evalset.json").write_text(json.dumps({"eval_set_id": "a", "eval_cases": [case]}))
    collect("later", inputs="a.evalset.json")
    first, second = read_goldens(tmp_path / "set.jsonl")
    assert (first.input, first.reference, second.reference) == ("When?", "At nine.", "At ten.")
    assert [each["content"] for each in second.extra["history"]] == ["When?", "At nine."]


SHARED_CLIENT = """
import asyncio
lock = asyncio.Lock()

async def polite(row):
    async def ask():
        async with lock:  # Waiting for it ties it to a loop, as a client's connections are tied.
            await asyncio.sleep(0)
    await asyncio.gather(ask(), ask())
    return True
"""


def test_an_async_check_with_a_shared_client_scores_every_row(cli, jsonl, tmp_path):
    (tmp_path / "tone.py").write_text(SHARED_CLIENT)
    (tmp_path / "async.toml").write_text('[[checks]]\nscorer = "tone:polite"\n')
    lines = cli("check", "async.toml", jsonl([{"output": f"Ferry {n}."} for n in range(6)]), "--json").stdout
    assert [json.loads(line)["passed"] for line in lines.splitlines()] == [True] * 6
