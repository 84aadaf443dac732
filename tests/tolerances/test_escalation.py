"""A rule with a second stage, in `check`, the assertions, the gate and the exports."""

import json
import re
import runpy
import shutil
import sqlite3
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress

import pytest

import calibrate
from calibrate import Check, InputError, ScorerError, Tolerances
from calibrate.models.chat import outages
from calibrate.tolerances import escalation
from tests.support.gate import ferries, reworded
from tests.support.stages import STAGE, taken_calls

pytestmark = pytest.mark.filterwarnings("ignore::calibrate.errors.BaselineWarning")

FILE = """
format = 3

[rule]
kind = "single"
metric = "column:faithfulness"

[rule.escalate]
metric = "judge"
min = [0.9, 0.1]
band = { "column:faithfulness" = { failing_by = 0.2, passing_by = 0.2 } }

[metrics."column:faithfulness"]
min = 0.5

[metrics.judge]
scorer = "stage:judge"

[evidence]
status = "usable"

[[checks]]
scorer = "words"
max = 30
"""


def row(id, score, word, rest=""):
    output = f"This is the {word} answer{rest}."
    return {"id": id, "input": f"Question {id}?", "output": output, "scores": {"faithfulness": score}}


ROWS = [
    row("clear-pass", 0.9, "wrong"),
    row("clear-fail", 0.1, "right"),
    row("rescued", 0.4, "right"),
    row("stopped", 0.6, "wrong"),
    row("too-long", 0.5, "right", " and more" * 20),
]


@pytest.fixture
def load(project):
    (project / "stage.py").write_text(STAGE)
    outages.HEALTH.clear()

    def write(text=FILE):
        (project / "tolerances.toml").write_text(text)
        return calibrate.load_tolerances("tolerances.toml")

    return write


def test_only_rows_near_the_cut_that_pass_the_checks_are_escalated(load, project):
    verdicts = list(load().check_many(ROWS))
    assert [(each.passed, each.stage) for each in verdicts] == [
        (True, 1), (False, 1), (True, 2), (False, 2), (False, 1),
    ]  # fmt: skip
    assert taken_calls(project) == ["rescued", "stopped"]
    assert verdicts[3].reason == "judge is 0 (needs >= 0.3 in the second stage)"
    assert verdicts[3].failed == ("judge",) and verdicts[3].to_dict()["stage"] == 2


@pytest.mark.parametrize("fault", ["raises", "hangs", "high", "negative", "nan", "import"])
def test_a_stage_that_fails_leaves_its_own_rows_undecided(load, project, monkeypatch, fault):
    monkeypatch.setenv("FAULT", fault)
    if fault == "hangs":
        monkeypatch.setattr(escalation, "TIMEOUT_SECONDS", 0.01)
    tolerances = load()
    if fault == "import":
        (project / "stage.py").write_text(f"import no_such_client\n{STAGE}")
    assert [each.passed for each in tolerances.check_many(ROWS)] == [True, False, None, None, False]
    with pytest.raises(ScorerError, match="second stage"):
        tolerances.assert_passes("The right answer.", scores={"faithfulness": 0.6})


def test_a_stage_that_hangs_is_not_waited_for_on_every_row(load, project, monkeypatch):
    monkeypatch.setenv("FAULT", "hangs")
    monkeypatch.setattr(outages, "_SLOW_SECONDS", 0)
    tolerances = load(FILE.replace('judge"\n\n[ev', 'judge"\ntimeout = 0.01\n[ev'))
    verdicts = list(tolerances.check_many(run_of(0.6, "right")))
    assert {each.passed for each in verdicts} == {None}
    assert sum("not called" in each.reason for each in verdicts) == 20 - outages.OUTAGES


def test_a_function_with_a_time_out_keeps_its_thread():
    with closing(sqlite3.connect(":memory:")) as database:
        check = Check(lambda row: database.execute(row.output).fetchone()[0], timeout=60)
        assert Tolerances([check]).check("SELECT 1").passed


def test_a_late_answer_is_no_pass_in_any_thread():
    def stubborn(row):
        with suppress(BaseException):
            time.sleep(5)
        return 1

    tolerances = Tolerances([Check(stubborn, timeout=0.01)])
    assert tolerances.check("Yes.").passed is None
    with ThreadPoolExecutor() as pool:
        assert pool.submit(tolerances.check, "Yes.").result().passed is None


def test_check_says_which_stage_decided(load, cli, cli_process, jsonl, project):
    load()
    done = cli_process(
        "check", "tolerances.toml", jsonl(ROWS), "--json", "--junit", "j.xml", "--jobs", 2, status=1
    )
    assert [json.loads(line)["stage"] for line in done.stdout.splitlines()] == [1, 1, 2, 2, 1]
    assert "2 of 5 rows, to judge" in done.stderr
    stages = re.findall(r"calibrate\.stage=(\d)", (project / "j.xml").read_text())
    assert stages == ["1", "1", "2", "2", "1"]
    cli("check", "tolerances.toml", jsonl([ROWS[0], ROWS[3]]), env={"FAULT": "raises"}, status=3)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('metric = "judge"', 'metric = "jury"', "no .metrics. table"),
        ("[0.9, 0.1]", "[9, 1]", "from 0 to 1"),
        ("[0.9, 0.1]", "[0.9]", "each edge"),
        ("min = [0.9, 0.1]", "", 'one of "min" and "max"'),
        ("failing_by = 0.2", "failing_by = -0.2", "0 or more"),
        ("failing_by = 0.2, ", "", "failing_by"),
        ('{ "column:faithfulness" =', "{ blend =", "a table for each of"),
        ("band =", "bnad =", 'no key "bnad"'),
    ],
)
def test_a_damaged_table_names_its_place(load, old, new, message):
    with pytest.raises(InputError, match=rf"tolerances.toml: \[rule.escalate\]: .*{message}"):
        load(FILE.replace(old, new))


def run_of(score, word, wording=ferries):
    """Every output ends in the word, as boilerplate that the stage must still see."""
    return [
        each | {"output": f"{each['output']} That is {word}.", "scores": {"faithfulness": score + at / 1000}}
        for at, each in enumerate(wording(20))
    ]


def test_the_gate_goes_by_the_second_stage(load, monkeypatch):
    tolerances, old = load(), run_of(0.6, "right")
    # Both runs are on one side of the first stage's cut, and only the second tells them apart.
    worse = tolerances.compare(old, run_of(0.62, "wrong"))
    assert (worse.verdict, worse.status) == ("worse", 1)
    same = tolerances.compare(old, run_of(0.35, "right", reworded))
    assert (same.verdict, same.status) == ("same", 0)
    assert tolerances.compare(run_of(0.9, "right"), run_of(0.35, "right", reworded)).status == 0
    monkeypatch.setenv("FAULT", "raises")
    down = tolerances.compare(run_of(0.9, "right"), run_of(0.6, "right", reworded))
    assert down.status == 3 and "no labels needed" not in str(down)


def test_an_unchanged_output_is_not_judged_again_on_a_fresh_machine(load, project, monkeypatch):
    rows = run_of(0.6, "right")
    load().assert_no_regression(rows, "baseline.jsonl")
    assert len(taken_calls(project)) == 20
    shutil.rmtree(project / ".calibrate", ignore_errors=True)
    monkeypatch.setenv("CALIBRATE_CACHE_MB", "0")
    load().assert_no_regression(rows, "baseline.jsonl")
    assert taken_calls(project) == []
    load().assert_no_regression([run_of(0.6, "right", reworded)[0], *rows[1:]], "baseline.jsonl")
    assert taken_calls(project) == [rows[0]["id"]]


@pytest.mark.parametrize(("read", "calls"), [("row.id", 20), ("str(row.extra.get('seat'))", 0)])
def test_new_ids_cost_calls_only_if_the_function_reads_them(load, project, read, calls):
    (project / "stage.py").write_text(STAGE.replace("row.id", read))
    rows = run_of(0.6, "right")
    load().assert_no_regression(rows, "baseline.jsonl")
    assert len(taken_calls(project)) == 20
    load().assert_no_regression([each | {"id": f"new-{each['id']}"} for each in rows], "baseline.jsonl")
    assert len(taken_calls(project)) == calls


def test_a_comparison_asks_nothing_about_outputs_that_cancel(load, project, cli, jsonl):
    tolerances, old = load(), [each | {"tags": ["all"]} for each in run_of(0.4, "right")]
    same = tolerances.compare(old, old)
    assert (same.status, taken_calls(project)) == (0, [])
    # The first stage alone would fail them all, so its rate must not stand for the rule's.
    summary = same.summary()
    assert summary["new_pass_rate"] is summary["tags"]["all"]["old_pass_rate"] is None
    assert len(summary["unasked"]) == 20 and "Pass rate: not measured" in str(same)
    cli("compare", "tolerances.toml", jsonl(old), jsonl(old), "--html", "same.html")
    assert taken_calls(project) == []

    new = [each | {"output": each["output"].replace("right", "wrong")} for each in old[:6]] + old[6:]
    spared = tolerances.compare(old, new)
    assert sorted(taken_calls(project)) == sorted(2 * [each["id"] for each in old[:6]])
    whole = tolerances.compare(old, new, min_pass_rate=0.5)
    assert whole.summary()["new_pass_rate"] == 0.7
    assert (spared.status, spared.change) == (whole.status, whole.change) and spared.status == 1


def test_samples_in_other_shares_do_not_cancel(load):
    good, bad = run_of(0.6, "right"), run_of(0.6, "wrong")
    assert load().compare([*good, *good, *good, *bad], [*good, *bad, *bad, *bad]).change.mean < -0.3


def test_the_gate_spends_its_whole_level_on_verdicts(load):
    old, new = run_of(0.6, "right"), run_of(0.6, "right", reworded)
    old[:1], new[1:7] = run_of(0.6, "wrong")[:1], run_of(0.6, "wrong", reworded)[1:7]
    found = load().compare(old, new)
    # Of 128 flips of seven signs, one is more extreme, and seven tie. Counting those whole gives 0.0625.
    assert found.verdict == "worse" and found.change.p_value == pytest.approx(4.5 / 128)


def test_no_export_drops_the_stage_unasked(load, cli, project):
    tolerances = load()
    cli("export", "tolerances.toml", "--to", "deepeval", "--out", "test_d.py")
    assert "FaithfulnessMetric" not in (project / "test_d.py").read_text()
    with pytest.raises(InputError, match="second stage"):
        tolerances.without("column:faithfulness")

    assert "not the whole rule" in cli("export", "tolerances.toml", "--to", "python", "--out", "c.py").stderr
    assert runpy.run_path("c.py")["RULE"]["escalate"]["min"] == [0.9, 0.1]
    cli("export", "tolerances.toml", "--to", "json", "--out", "c.json")
    assert json.loads((project / "c.json").read_text())["format"] == 2
    alone = cli(
        "export", "tolerances.toml", "--to", "json", "--out", "d.json", "--metric", "column:faithfulness"
    )
    assert "leaves out judge" in alone.stderr


def test_a_judge_as_the_stage_is_not_asked_again_and_when_down_decides_nothing(load, server, monkeypatch):
    monkeypatch.setenv("CALIBRATE_CACHE_MB", "0")
    text = FILE.replace('scorer = "stage:judge"', 'model = "grader"\nretries = 0')
    server.answer = lambda _: json.dumps({"reason": "Fine.", "score": 9})
    rows = run_of(0.6, "right")
    load(text).assert_no_regression(rows, "baseline.jsonl")
    server.answer = lambda _: (429, {"error": {"message": "Over the limit"}}, {})
    load(text).assert_no_regression(rows, "baseline.jsonl")
    assert len(server.requests) == 20
    assert [each.passed for each in load(text).check_many(ROWS)] == [True, False, None, None, False]
