import json
import os
import re
import subprocess
import sys

import pytest

APP = """
import asyncio, os
LOOPS = set()
async def answer(question, tags, reference=None):
    LOOPS.add(asyncio.get_running_loop())
    assert reference is None and tags and len(LOOPS) == 1
    number = int(question.split()[-1])
    return "Bananas are yellow." if number < int(os.environ["BROKEN"]) else f"The code is {number}."
"""
RULE = """
[rule]
kind = "single"
metric = "word_recall"
[metrics.word_recall]
min = 0.6
[evidence]
goldens = "goldens.jsonl"
"""


def question(number):
    return {"input": f"Which code has item {number}", "reference": f"The code is {number}.", "tags": ["code"]}


@pytest.fixture
def codes(tmp_path, jsonl):
    """Twelve inputs, one of which the model has always got wrong."""
    good = [question(n) | {"output": f"The code is {n}.", "label": "pass"} for n in range(12)]
    jsonl([*good, question(0) | {"id": "wrong", "output": "No idea.", "label": "fail"}], "goldens.jsonl")
    (tmp_path / "tolerances.toml").write_text(RULE)
    (tmp_path / "app.py").write_text(APP)
    return tmp_path


def run(folder, *flags, status=0, broken=1):
    # -P keeps the current folder off the path, as the `pytest` command does.
    done = subprocess.run(
        [sys.executable, "-BP", "-m", "pytest", "-q", "-rs", "-p", "calibrate", *flags, "tests"],
        cwd=folder,
        env=os.environ | {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1", "BROKEN": str(broken)},
        capture_output=True,
        text=True,
    )
    assert done.returncode == status, done.stdout
    return done.stdout


def export(cli, *flags, status=0):
    return cli(
        "export", "tolerances.toml", "--to", "pytest", "--out", "tests/test_it.py", *flags, status=status
    )


def replay(folder):
    """Run the replay test in this process."""
    names = {"__file__": folder / "tests/test_it.py"}
    exec((folder / "tests/test_it.py").read_text(), names)
    names["test_golden_rows_are_judged_as_before"]()


def test_it_is_green_as_written_in_another_checkout_and_holds_checks_verdicts(
    project, cli, checked, tmp_path_factory
):
    assert "would have to go wrong" in export(cli, "--goldens", "hostile.jsonl").stdout
    text = (project / "tests/test_it.py").read_text()
    recorded = re.findall(r'^    "\w+": (True|False),', text, re.M)
    assert recorded == [str(line["passed"]) for line in checked.values()]
    assert "a known false" in text
    moved = tmp_path_factory.mktemp("elsewhere") / "checkout"
    project.rename(moved)
    assert "1 passed, 1 skipped" in run(moved)


def test_it_records_stays_green_goes_red_and_is_updated_under_xdist(codes, cli):
    export(cli, "--function", "app:answer", "--samples", "2")
    baseline = codes / "tests/it.baseline.jsonl"
    assert "nothing was compared" in run(codes)
    first = baseline.read_bytes()
    assert len(first.splitlines()) == 24
    assert "0 of 12 inputs fell" in run(codes)
    shown = run(codes, status=1, broken=8)
    assert "WORSE: 7 of 12 inputs fell" in shown
    assert re.search(r"old:   The code is \d\.\n +new:   Bananas are yellow\.", shown)
    assert re.search(r"calibrate review \S*tolerances.toml tests/it.baseline.jsonl", shown)
    assert baseline.read_bytes() == first
    updated = run(codes, "-p", "xdist", "-n", "1", "--calibrate-update", broken=8)
    assert "Recorded 24 outputs in tests/it.baseline.jsonl, of which 8 pass" in updated


def test_the_inputs_may_be_a_larger_file_with_no_outputs_or_labels(codes, cli, jsonl):
    jsonl([question(n) for n in range(40)], "inputs.jsonl")
    flags = ("--function", "app:answer", "--goldens", "inputs.jsonl", "--baseline", "kept/b.jsonl")
    assert "40 inputs" in export(cli, *flags).stdout
    assert "2 passed" in run(codes)
    assert len((codes / "kept/b.jsonl").read_text().splitlines()) == 40


def test_new_labels_change_nothing_a_refit_says_export_again_and_a_hand_edit_is_drift(project, cli):
    export(cli)
    rows = [json.loads(line) for line in (project / "support.jsonl").read_text().splitlines()]
    rows[0]["label"], rows[1]["output"] = "fail", "Edited."
    (project / "support.jsonl").write_text("\n".join(map(json.dumps, rows)))
    replay(project)
    path = project / "tolerances.toml"
    path.write_text(re.sub(r"min = \S+", "min = -99", path.read_text(), count=1))
    with pytest.raises(AssertionError, match="The rule has drifted"):
        replay(project)
    path.write_text(RULE.replace("goldens.jsonl", "support.jsonl"))
    with pytest.raises(pytest.skip.Exception, match="Export again"):
        replay(project)


@pytest.mark.parametrize(
    ("inputs", "errors", "remedy"),
    [(4, 0.05, "They need no labels"), (12, 0.5, "Label more rows")],
)
def test_a_test_that_could_not_fail_is_not_written(codes, cli, jsonl, inputs, errors, remedy):
    held_out = f"[evidence.held_out]\nfalse_pass_rate = {errors}\nfalse_fail_rate = {errors}\n"
    (codes / "tolerances.toml").write_text(RULE + held_out)
    jsonl([question(n) for n in range(inputs)], "inputs.jsonl")
    assert remedy in export(cli, "--goldens", "inputs.jsonl", status=2).stderr
    assert not (codes / "tests").exists()


def test_fixed_checks_alone_export_and_a_harsh_one_is_named(codes, cli):
    (codes / "tolerances.toml").write_text('[[checks]]\nscorer = "banned"\nphrases = ["3"]\n')
    export(cli)
    replay(codes)
    assert '"banned" rejects good golden rows' in export(cli, "--goldens", "goldens.jsonl").stderr
    replay(codes)


def test_the_golden_set_is_never_the_baseline(codes, cli):
    assert "would overwrite" in export(cli, "--baseline", "goldens.jsonl", status=2).stderr


def test_fixed_checks_export_with_a_text_file_of_inputs(codes, cli):
    (codes / "tolerances.toml").write_text('[[checks]]\nscorer = "contains"\nphrases = ["item"]\n')
    (codes / "q.txt").write_text("Which code has item 1\nWhich code has item 2\n")
    (codes / "echo.py").write_text("def answer(question): return question")
    export(cli, "--function", "echo:answer", "--goldens", "q.txt")
    assert "nothing was compared" in run(codes)
