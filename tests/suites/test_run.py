"""``calibrate init --function`` and ``calibrate run``."""

import json
import stat
import tomllib
from xml.etree import ElementTree

import pytest

from calibrate import read_goldens

INIT = ("init", "--function", "app:answer", "--inputs", "questions.txt")
REPORTS = ("--junit", "j.xml", "--markdown", "m.md", "--html", "h.html")


def kinds(result):
    return {failure["kind"] for failure in result["failures"]}


def test_from_a_function_and_questions_to_green_red_and_accepted(app, cli):
    (app.folder / "calibrate.toml").unlink()
    assert "12 inputs" in cli(*INIT).stdout and not app.calls()
    assert tomllib.loads((app.folder / "calibrate.toml").read_text())["suites"]["app"]["jobs"] == 8
    assert "nothing was compared" in app.run().stdout
    assert len(read_goldens(app.baseline)) == len(app.calls()) == 24
    first = app.baseline.read_bytes()
    assert app.json()["suites"]["app"]["compared"] and len(app.calls()) == 12
    app.write("prompt.txt", "refuse")
    red = app.run(status=1).stdout
    assert "calibrate review app" in red and "calibrate run app --update" in red
    assert app.baseline.read_bytes() == first
    app.run("--update")
    app.run()


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--function", "app:answer"], "go together"),
        (["--function", "app:anser", "--inputs", "questions.txt"], 'Did you mean "answer"'),
        (["--function", "app.py", "--inputs", "questions.txt"], "module:function"),
        (["--function", "broken:answer", "--inputs", "questions.txt"], "ZeroDivisionError"),
        (["--function", "needy:answer", "--inputs", "questions.txt"], "cannot be called"),
        (["--function", "app:answer", "--inputs", "question.txt"], "does not exist"),
        (["--function", "app:answer", "--inputs", "empty.txt"], "no inputs"),
    ],
)
def test_init_checks_both_before_it_writes(app, cli, flags, cause):
    (app.folder / "calibrate.toml").unlink()
    app.write("broken.py", "1 / 0")
    app.write("needy.py", "def answer(question, key): ...")
    app.write("empty.txt")
    assert cause in cli("init", *flags, status=2).stderr
    assert not (app.folder / "calibrate.toml").exists() and not (app.folder / ".gitignore").exists()


def test_the_suites_checks_and_budgets_hold_before_any_fit(recorded):
    recorded.configure("budgets = { cost = { ratio = 1.5 } }\n")
    recorded.write("prompt.txt", "dear")
    assert kinds(recorded.json(status=1)) == {"budget"}
    recorded.configure('[[suites.app.checks]]\nscorer = "banned"\nphrases = ["dock"]\n')
    recorded.edit("app.py", "pier", "dock")
    assert "check" in kinds(recorded.json(status=1))


def test_a_fitted_rule_is_used_on_the_golden_sets_inputs(app, cli, jsonl):
    good = [
        (f"When does ferry {n} sail?", f"Ferry {n} sails at {n + 1} from pier {n * 7}.") for n in range(12)
    ]
    rows = [{"input": q, "reference": a, "output": a, "label": "pass"} for q, a in good]
    jsonl([*rows, *(row | {"output": "No idea.", "label": "fail"} for row in rows)])
    suite = '[suites.app]\nfunction = "app:answer"\ngoldens = "rows.jsonl"\npanel = ["word_recall"]\n'
    suite += '[[suites.app.checks]]\nscorer = "words"\nmax = 50\n'
    app.write("calibrate.toml", suite)
    cli("fit", "--no-probes")
    app.run()
    assert len(app.calls()) == 12
    assert "regression" in kinds(app.json("--function", "app:other", status=1))
    app.write("calibrate.toml", suite + '[[suites.app.checks]]\nscorer = "emails"\n')
    assert "calibrate fit app" in app.run(status=3).stderr and not app.calls()


def test_nothing_is_paid_for_where_the_run_could_not_count(app):
    assert "no baseline" in app.run(env={"CI": "true"}, status=3).stdout
    app.write("notes.md", "Mine.")
    assert "not an earlier report" in app.run("--markdown", "notes.md", status=2).stderr
    assert 'no module "x"' in app.run("--function", "app:answer", "--function", "x:y", status=2).stderr
    for keys, cause in [
        ("job = 8", 'no setting "job"'),
        ('baseline = "questions.txt"', "would overwrite"),
        ('baseline = "notes.md/b.jsonl"', "cannot be written"),
        ('[suites.b]\nfunction = "app:absent"\ninputs = "questions.txt"', "absent"),
    ]:
        app.configure(keys)
        assert cause in app.run(status=2).stderr
    app.configure('baseline = "b.jsonl"')
    app.write("b.jsonl", '{"output": "a"}\n<<<<<<< HEAD\n')
    assert "--update" in app.run(status=2).stderr
    assert not app.calls() and not app.baseline.exists()


def test_a_function_that_always_raises_gives_one_error_and_no_stale_report(recorded):
    recorded.run(*REPORTS)
    recorded.calls()
    for n in range(12):
        recorded.write(f".log/fail-{n}")
    assert "ValueError: No ferry 0. (app.py, line" in recorded.run(*REPORTS, status=2).stderr
    assert len(recorded.calls()) == 5
    assert all("ValueError" in (recorded.folder / name).read_text() for name in REPORTS[1::2])
    assert "ferry" not in recorded.run("--no-text", status=2).stderr


def test_failed_calls_are_records_and_a_new_bug_leaves_the_run_undecided(recorded):
    recorded.write(".log/fail-3")
    assert "No ferry 3" in recorded.run(status=3).stdout
    result = recorded.json(status=3)
    assert kinds(result) == {"incomplete"} and result["suites"]["app"]["calls"]["failed"] == 1


def test_a_baseline_with_many_gaps_is_not_recorded_until_they_are_filled(app):
    app.write(".log/fail-3")
    app.write(".log/fail-4")
    assert "no baseline was recorded" in app.run(status=3).stdout and not app.baseline.exists()
    app.calls()
    for marker in app.folder.glob(".log/fail-*"):
        marker.unlink()
    app.run()
    assert len(app.calls()) == 4 and len(read_goldens(app.baseline)) == 24


def test_several_suites_give_one_report_of_each_kind_and_the_worst_status(recorded):
    more = '[suites.{}]\nfunction = "{}"\ninputs = "questions.txt"\n'
    recorded.configure(more.format("fresh", "app:other") + '[suites.plain]\ngoldens = "g.jsonl"\n')
    recorded.write("prompt.txt", "refuse")
    result = recorded.json(*REPORTS, status=1)
    assert {name: (own["status"], own["recorded"]) for name, own in result["suites"].items()} == {
        "app": (1, False),
        "fresh": (0, True),
    }
    junit = ElementTree.parse(recorded.folder / "j.xml").getroot()
    assert [(suite.get("tests"), suite.get("failures"), suite.get("skipped")) for suite in junit] == [
        ("13", "11", "0"),
        ("1", "0", "1"),
    ]
    for name in ("m.md", "h.html"):
        text = (recorded.folder / name).read_text()
        assert "1 failed (app); 1 recorded (fresh)" in text and "refusal" in text and "RECORDED" in text
    assert list(recorded.json("fresh", *REPORTS)["suites"]) == ["fresh"]
    assert "refusal" not in (recorded.folder / "m.md").read_text()


def test_a_baseline_is_as_private_as_its_inputs_and_a_leak_is_masked(app):
    app.write("questions.txt", "".join(f"When does ferry {n} sail for ana{n}@mail.org?\n" for n in range(12)))
    (app.folder / "questions.txt").chmod(0o600)
    app.configure('[[suites.app.checks]]\nscorer = "emails"\n')
    app.write(".log/fail-11")
    said = app.run().stdout
    assert "No ferry 11" in said and "@mail" not in said + app.baseline.read_text()
    assert stat.S_IMODE(app.baseline.stat().st_mode) == 0o600


SAMPLING = """
import itertools, pathlib
OPENINGS = itertools.count(int(pathlib.Path("seed").read_text()))
wrong = iter(pathlib.Path("wrong").read_text())

def answer(question):
    n = int(question.split()[3])
    hour = 99 if n == 0 and next(wrong, "0") == "1" else n + 1
    word = "".join(chr(97 + int(digit)) for digit in str(next(OPENINGS)))
    return {"output": f"Ferry {n} sails at {hour} from the {word} pier.", "cost": 1}
"""


@pytest.mark.parametrize(("wrong", "is_critical"), [("11101", True), ("10001", False)])
def test_a_critical_input_is_asked_again_where_most_outputs_changed(app, jsonl, wrong, is_critical):
    cases = [{"input": f"When does ferry {n} sail?", "reference": f"At {n + 1}."} for n in range(12)]
    jsonl([cases[0] | {"id": "first", "critical": True}, *cases[1:]])
    app.write("calibrate.toml", '[suites.app]\nfunction = "app:answer"\ninputs = "rows.jsonl"\n')
    for name, text in {"app.py": SAMPLING, "seed": "100", "wrong": ""}.items():
        app.write(name, text)
    app.run()
    app.edit("calibrate.toml", "inputs =", "budgets = { cost = { total = 12 } }\ninputs =")
    app.write("seed", "200")
    assert app.json()["suites"]["app"]["calls"]["made"] == 12
    app.write("wrong", wrong)
    result = json.loads(app.run("--json", status=None).stdout)
    assert (result["suites"]["app"]["asked_again"], result["suites"]["app"]["calls"]["made"]) == (
        ["first"],
        16,
    )
    assert kinds(result) == ({"critical"} if is_critical else set())


def test_the_history_is_in_the_status_and_on_the_page(recorded):
    recorded.write("prompt.txt", "dear")
    recorded.run("--update")
    assert "2 baselines" in (said := recorded.cli("status").stdout) and "Cost 1 to 5." in said
    assert json.loads(recorded.cli("status", "app", "--json").stdout)["history"]["since_reviewed"] == 1
    recorded.run("--html", "run.html")
    assert "Mean cost of an output" in (recorded.folder / "run.html").read_text()
