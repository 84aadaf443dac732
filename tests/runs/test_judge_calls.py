import json
import os

import pytest

GRADER = """
def grade(prompt):
    with open("calls", "a") as log:
        log.write("x")
    return '{"reason": "fine", "score": 10}'
"""
SETTINGS = 'scorer = "judge"\nfunction = "grader:grade"\ncriteria = "Polite."\n'
ROWS = [{"output": f"text {n}", "tags": ["a" if n % 2 else "b"]} for n in range(600)]


@pytest.fixture
def run(cli_process, tmp_path):
    (tmp_path / "grader.py").write_text(GRADER)
    (tmp_path / "config.toml").write_text(f"[metrics.judge]\n{SETTINGS}")
    (tmp_path / "checks.toml").write_text(f'[[checks]]\n{SETTINGS}min = 0.5\ntags = ["a"]\n')
    return lambda *args, **options: cli_process(*args, env={"CALIBRATE_CACHE_MB": "0"}, **options)


@pytest.mark.parametrize(
    ("command", "calls"),
    [
        (["check", "checks.toml", "--jobs", 2], 300),
        (["score", "--config", "config.toml", "--metric", "judge"], 600),
    ],
)
def test_the_whole_runs_calls_are_shown_first(run, jsonl, tmp_path, command, calls):
    assert run(*command, jsonl(ROWS)).stderr.startswith(f"Judge: up to {calls} calls in all, for 600 rows.")
    assert len((tmp_path / "calls").read_text()) == calls


def test_a_late_bad_line_costs_no_call(run, jsonl, tmp_path):
    path = jsonl([*ROWS, {"output": "a", "label": "SECRET"}])
    assert "line 601" in run("check", "checks.toml", path, status=2).stderr
    assert "SECRET" not in run("check", "checks.toml", path, "--no-text", status=2).stderr
    assert not (tmp_path / "calls").exists()


@pytest.mark.skipif(os.name != "posix", reason="needs /dev/stdin")
def test_a_pipe_is_not_read_twice(run):
    done = run("check", "checks.toml", "/dev/stdin", "--json", input="\n".join(map(json.dumps, ROWS)))
    assert "not counted ahead" in done.stderr
    assert len(done.stdout.splitlines()) == len(ROWS)


def test_the_calls_for_several_files_are_counted_once(run, jsonl):
    rows = [row | {"input": row["output"]} for row in ROWS[:4]]
    files = [jsonl(rows, f"{name}.jsonl") for name in ("old", "a", "b")]
    said = run("compare", "checks.toml", *files).stderr
    assert said.count("in all") == 1 and "up to 6 calls in all, for 12 rows" in said
