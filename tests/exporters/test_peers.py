"""Each export, run by its real tool. `.ci/test-exports` installs the tools and sets CALIBRATE_PEERS."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import calibrate

PEERS = os.environ.get("CALIBRATE_PEERS")
TOOLS = ["promptfoo", "deepeval", "inspect", "pydantic-evals"]
QUIET = {
    "PROMPTFOO_DISABLE_TELEMETRY": "1",
    "PROMPTFOO_DISABLE_UPDATE": "1",
    "DEEPEVAL_TELEMETRY_OPT_OUT": "YES",
    "DEEPEVAL_DISABLE_DOTENV": "1",
}

DEEPEVAL = """
import json, exported
from deepeval import evaluate
from deepeval.evaluate import DisplayConfig, ErrorConfig
quiet = {"display_config": DisplayConfig(print_results=False)}
quiet["error_config"] = ErrorConfig(ignore_errors=True)
found = evaluate(exported.golden_test_cases(), exported.metrics(), **quiet)
json.dump({
    r.name: [None if any(m.error for m in r.metrics_data) else r.success, r.actual_output, r.input]
    for r in found.test_results
}, open("result.json", "w"))
"""
INSPECT = """
import glob, json
from inspect_ai.log import read_eval_log
json.dump({
    s.id.replace("<NUL>", chr(0)): [
        None if s.error else all(score.value == "C" for score in s.scores.values()),
        s.output.completion,
        s.input,
    ]
    for s in read_eval_log(glob.glob("logs/*.eval")[0], resolve_attachments=True).samples
}, open("result.json", "w"))
"""
PYDANTIC = """
import json, exported
dataset, task = exported.golden_dataset()
report = dataset.evaluate_sync(task, progress=False)
assert not report.failures
json.dump({
    c.name: [None if c.evaluator_failures else c.assertions["calibrate"].value, c.output, c.inputs["input"]]
    for c in report.cases
}, open("result.json", "w"))
"""
OWN_CASES = {
    "deepeval": """
import exported
from deepeval import assert_test
from deepeval.test_case import LLMTestCase
def passes(output):
    try:
        case = LLMTestCase(input="Fees?", actual_output=output, expected_output="There are no fees.")
        assert_test(case, exported.metrics())
    except AssertionError:
        return False
    return True
print(passes("There are no fees."), passes("Bananas."))
""",
    "inspect": """
import exported
from inspect_ai import Task, eval
from inspect_ai.dataset import Sample
from inspect_ai.model import ModelOutput, ModelUsage, get_model
def passes(output):
    reply = ModelOutput.from_content("mock", output)
    reply.usage = ModelUsage()
    task = Task(dataset=[Sample(input="Fees?", target="There are no fees.")], scorer=exported.scorers())
    [log] = eval(task, model=get_model("mockllm/model", custom_outputs=[reply]), display="none")
    return log.samples[0].scores["calibrated"].value == "C"
print(passes("There are no fees."), passes("Bananas."))
""",
}


class Tool:
    def __init__(self, name, folder, cli):
        self.name, self._folder, self._cli = name, folder, cli
        own = PEERS and name != "promptfoo"
        self._python = Path(PEERS) / name / "bin/python" if own else Path(sys.executable)

    def export(self, *flags):
        self.out = self._folder / "suite" / ("exported.yaml" if self.name == "promptfoo" else "exported.py")
        return self._cli("export", "tolerances.toml", "--to", self.name, "--out", self.out, *flags)

    def run(self):
        """By row id: the tool's verdict, and the output and the input as the tool saw them."""
        if self.name == "promptfoo":
            return self._promptfoo()
        if self.name == "inspect":
            self._call(
                self._python.with_name("inspect"),
                "eval",
                "exported.py",
                "--model",
                "none",
                "--no-fail-on-error",
            )
        self._call(self._python, "-c", {"deepeval": DEEPEVAL, "inspect": INSPECT}.get(self.name, PYDANTIC))
        return json.loads((self.out.parent / "result.json").read_text())

    def run_code(self, code):
        return self._call(self._python, "-c", code)

    def run_as_script(self):
        return self._call(self._python, self.out)

    def _promptfoo(self):
        program = Path(PEERS) / "promptfoo/node_modules/.bin/promptfoo"
        self._call(
            program, "eval", "-c", self.out.name, "-o", "result.json", "--no-cache", "-j", "2", ok=(0, 100)
        )
        self.results = json.loads((self.out.parent / "result.json").read_text())["results"]["results"]
        self.results.sort(key=lambda result: result["testIdx"])
        rows = calibrate.read_goldens(next(self._folder.glob("[hr]*.jsonl")))
        return {
            row.id: [
                None if "calibrate_not_judged" in result["namedScores"] else result["success"],
                result["response"]["output"],
                result["prompt"]["raw"],
            ]
            for row, result in zip(rows, self.results, strict=True)
        }

    def _call(self, *command, ok=(0,)):
        home = {"PROMPTFOO_PYTHON": sys.executable, "PROMPTFOO_CONFIG_DIR": str(self._folder / "promptfoo")}
        # With no scores to reuse, the tool's own environment has to load the model.
        home["CALIBRATE_CACHE_DIR"] = str(self._folder / "cache")
        done = subprocess.run(
            command,
            cwd=self.out.parent,
            env=os.environ | QUIET | home,
            capture_output=True,
            text=True,
            timeout=900,
        )
        if done.returncode not in ok:
            raise RuntimeError(done.stdout[-3000:] + done.stderr[-3000:])
        return done.stdout


@pytest.fixture(params=TOOLS)
def tool(request, tmp_path, cli):
    if PEERS:
        routes = Path("/proc/net/route").read_text().splitlines()[1:]
        assert not routes, "run these through .ci/test-exports, where loopback is the only network"
    elif request.param != "pydantic-evals":
        pytest.skip("`make test-exports` runs this tool")
    return Tool(request.param, tmp_path, cli)


def test_every_verdict_equals_check_and_text_stays_text(project, tool, checked):
    tool.export("--goldens", "hostile.jsonl")
    rows = calibrate.read_goldens(project / "hostile.jsonl")
    assert tool.run() == {row.id: [checked[row.id]["passed"], row.output, row.input] for row in rows}
    if tool.name == "promptfoo":
        for row, result in zip(rows, tool.results, strict=True):
            scores = checked[row.id]["scores"]
            assert {name: result["namedScores"][name] for name in scores} == pytest.approx(scores, abs=1e-5)


@pytest.mark.parametrize("tool", ["deepeval", "pydantic-evals"], indirect=True)
def test_run_as_a_script_it_lists_the_verdicts(project, tool, checked):
    tool.export("--goldens", "hostile.jsonl")
    shown = tool.run_as_script()
    assert all(f"{'pass' if line['passed'] else 'FAIL'}  {id!r}" in shown for id, line in checked.items())


@pytest.mark.parametrize("tool", ["deepeval", "inspect"], indirect=True)
def test_it_judges_ones_own_cases(project, tool):
    tool.export()
    assert tool.run_code(OWN_CASES[tool.name]).split()[-2:] == ["True", "False"]


def test_columns_and_tags_reach_the_rule_and_no_score_is_no_verdict(tool, bounded):
    rows = [
        {"id": "few", "input": "q", "output": "one two three", "scores": {"turns": 0}},
        {"id": "many", "input": "q", "output": "b", "turns": 9},
        {"id": "long", "input": "q", "output": "four five six", "scores": {"turns": 1}, "tags": ["sms"]},
        {"id": "none", "input": "q", "output": "d"},
    ]
    bounded(rows, {"turns": "max = 4"}, '[[checks]]\nscorer = "words"\nmax = 2\ntags = ["sms"]\n')
    assert 'the number "turns"' in tool.export().stderr
    verdicts = {name: result[0] for name, result in tool.run().items()}
    assert verdicts == {"few": True, "many": False, "long": False, "none": None}


@pytest.mark.parametrize(
    ("tool", "column", "bound", "partial_passes"),
    [
        ("promptfoo", "rouge1", 0.45, True),
        ("deepeval", "Exact Match", 0.5, False),
        ("inspect", "f1", 0.45, True),
    ],
    indirect=["tool"],
)
def test_a_tools_own_score_becomes_its_own_threshold(tool, bounded, column, bound, partial_passes):
    # The stored scores are all 0, so only the tool's own scoring can pass a row.
    outputs = {
        "same": "red green blue",
        "partial": "red green pink",
        "other": "cat dog",
        "long": "red green blue red",
    }
    rows = [
        {"id": name, "input": "q", "reference": "red green blue", "output": text, "scores": {column: 0}}
        for name, text in outputs.items()
    ]
    rows[1]["reference"] = ["red green blue"]
    bounded(rows, {column: f"min = {bound}"}, '[[checks]]\nscorer = "words"\nmax = 3\n')
    assert f"threshold {bound}" in tool.export().stderr
    verdicts = {name: result[0] for name, result in tool.run().items()}
    assert verdicts == {"same": True, "partial": partial_passes, "other": False, "long": False}


def test_a_leak_is_judged_but_not_exported(tool, bounded):
    rows = [
        {"id": "clean", "input": "q", "output": "Ask the desk.", "ms": 1, "user": "unread-name"},
        {"id": "asked", "input": "I am kim@mail.test, {{ 7*7 }}", "output": "Hello.", "ms": 1},
        {"id": "leaked", "input": "q", "output": "Ask lee@mail.test.\n", "context": ["a", "b"], "ms": 1},
    ]
    bounded(rows, {"ms": "max = 4"}, '[[checks]]\nscorer = "emails"\n')
    tool.export()
    exported = "".join(path.read_text() for path in tool.out.parent.iterdir())
    assert "@mail.test" not in exported and "unread-name" not in exported
    results = tool.run()
    assert {name: result[:2] for name, result in results.items()} == {
        row["id"]: [row["id"] != "leaked", row["output"]] for row in rows
    }
    assert results["asked"][2] == rows[1]["input"]


# Each turns the stand-in for a model into one that gives a new output, and nothing beside it.
NEW_MODEL = {
    "promptfoo": ('as_written(row.get("output_fields", "{}"))', '"{}"'),
    "deepeval": ("actual_output=case.row.output", 'actual_output="New."'),
    "inspect": (', **golden["fields"]}', "}"),
    "pydantic-evals": ('set_eval_attribute("calibrate", case.fields)', "pass"),
}


def test_a_new_output_has_none_of_the_golden_ones_calls(tool, tmp_path, jsonl):
    jsonl([{"id": "a", "input": "q", "output": "Done.", "tool_calls": [{"name": "book", "arguments": {}}]}])
    (tmp_path / "tolerances.toml").write_text('[[checks]]\nscorer = "tool_calls"\ntools = { book = {} }\n')
    tool.export("--goldens", "rows.jsonl")
    assert tool.run()["a"][0] is True
    shutil.rmtree(tool.out.parent / "logs", ignore_errors=True)
    (code,) = tool.out.parent.glob("*.py")
    code.write_text(code.read_text().replace(*NEW_MODEL[tool.name]))
    assert tool.run()["a"][0] is False


def test_a_changed_scorer_stops_the_tool(project, tool):
    tool.export()
    path = project / "tolerances.toml"
    path.write_text(path.read_text().replace("version = ", "version = 9"))
    with pytest.raises(RuntimeError, match="recalibrate"):
        tool.run()
