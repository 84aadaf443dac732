"""The vitest export. Its runs in real vitest need `.ci/test-exports`, which sets CALIBRATE_PEERS."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

import calibrate

PEERS = os.environ.get("CALIBRATE_PEERS")
real = pytest.mark.skipif(not PEERS, reason="`make test-exports` runs vitest")

BOT = """
import { readFileSync } from "node:fs";
const rows = readFileSync("support.jsonl", "utf8").trim().split("\\n").map((line) => JSON.parse(line));
export async function answer(input%s, fields%s) {
  if ("reference" in fields || !fields.tags) throw new Error("wrong fields");
  if (process.env.BROKEN) return "Bananas are yellow.";
  return rows.find((row) => row.input === input && row.label === "pass").output;
}
"""
MATCHER = """
import { readFileSync, writeFileSync } from "node:fs";
import { expect, test, vi } from "vitest";
import "./hostile.calibrate.js";
test("each row", { timeout: 300_000 }, async () => {
  vi.useFakeTimers();
  const rows = readFileSync("hostile.jsonl", "utf8").trim().split("\\n").map((line) => JSON.parse(line));
  const tried = rows.map(({ output, ...fields }) => expect(output).toPassTolerances(fields));
  const ends = await Promise.allSettled(tried);
  writeFileSync("result.json", JSON.stringify(ends.map((end) => end.reason?.message ?? true)));
  await expect(expect("No reference.").not.toPassTolerances()).rejects.toThrow("NOT JUDGED");
});
"""
QUICK_USE = """
import { expect, test } from "vitest";
import "./support.calibrate.js";
test("no time-out of its own", () => expect("Pears.").not.toPassTolerances({ reference: "In 30 days." }));
"""
TYPED_USE = """
import { expect } from "vitest";
import "./support.calibrate.js";
await expect("text").toPassTolerances({ reference: "text" });
"""


@pytest.fixture
def node(project):
    """Run a program of the project's, with a `calibrate` that counts its calls."""
    (project / "node_modules").symlink_to(Path(PEERS) / "vitest/node_modules")
    (project / "package.json").write_text('{"type": "module"}')
    program = project / "calibrate"
    program.write_text(f'#!/bin/sh\necho >>"{project}/calls"\nexec "{sys.executable}" -m calibrate "$@"\n')
    program.chmod(0o755)

    def run(name, *args, status=0, **env):
        env = os.environ | {"CALIBRATE_BIN": str(program), "NO_COLOR": "1"} | env
        command = [project / "node_modules/.bin" / name, *args]
        done = subprocess.run(command, cwd=project, env=env, capture_output=True, text=True, timeout=600)
        assert done.returncode == status, done.stdout + done.stderr
        return done.stdout + done.stderr

    return run


def export(cli, *flags, status=0):
    return cli("export", "tolerances.toml", "--to", "vitest", "--out", "tests", *flags, status=status)


@real
def test_it_records_stays_green_goes_red_and_is_updated(project, cli, node):
    (project / "bot.js").write_text(BOT % ("", ""))
    export(cli, "--function", "bot.js:answer", "--samples", "2")
    assert "nothing was compared" in node("vitest", "run")
    assert len(calibrate.read_goldens(project / "tests/support.baseline.jsonl")) == 30
    assert "2 passed" in node("vitest", "run")
    red = node("vitest", "run", status=1, BROKEN="1")
    assert "WORSE" in red and "Bananas are yellow." in red and "CALIBRATE_UPDATE=1" in red
    node("vitest", "run", BROKEN="1", CALIBRATE_UPDATE="1")
    assert "NO DETECTABLE CHANGE" in node("vitest", "run", BROKEN="1")
    assert "did not run" in node("vitest", "run", status=1, CALIBRATE_BIN=str(project / "absent"))


@real
def test_the_matcher_equals_check_in_one_batch(project, cli, node, checked):
    export(cli, "--goldens", "hostile.jsonl")
    (project / "tests/own.test.js").write_text(MATCHER)
    node("vitest", "run", "own")
    ends = json.loads((project / "result.json").read_text())
    assert [end is True for end in ends] == [line["passed"] for line in checked.values()]
    assert all(end is True or end.startswith("The output fails blend.") for end in ends)
    assert len((project / "calls").read_text()) == 2
    assert "1 passed | 1 skipped" in node("vitest", "run", "hostile")


@real
@pytest.mark.parametrize("flags", [(), ("--function", "bot.ts:answer")])
def test_typescript_passes_the_strict_compiler_and_runs(project, cli, node, flags):
    options = {"strict": True, "module": "nodenext", "target": "es2022", "noEmit": True, "skipLibCheck": True}
    (project / "tsconfig.json").write_text(json.dumps({"compilerOptions": options}))
    (project / "bot.ts").write_text(BOT % (": string", ": { tags?: string[] }"))
    export(cli, *flags)
    (project / "tests/use.ts").write_text(TYPED_USE)
    node("tsc")
    assert ("2 passed" if flags else "1 passed | 1 skipped") in node("vitest", "run")


@real
def test_the_matcher_outlasts_the_projects_time_out(project, cli, node):
    export(cli)
    (project / "tests/use.test.js").write_text(QUICK_USE)
    assert "1 passed" in node("vitest", "run", "use", "--testTimeout=1")


def test_the_bridge_tells_bad_outputs_from_trouble(project, cli):
    def ask(status=0, **request):
        done = cli("bridge", input=json.dumps({"tolerances": "tolerances.toml", **request}), status=status)
        return done.stderr if status else json.loads(done.stdout)

    cases = ask(step="inputs")["result"]
    good, bad = (
        [case | {"output": case["reference"] if ok else "Pears."} for case in cases] for ok in (1, 0)
    )
    assert "nothing was compared" in ask(step="regression", rows=good, baseline="b.jsonl")["notes"][-1]
    assert "WORSE" in ask(step="regression", rows=bad, baseline="b.jsonl")["failure"]
    assert [line["failed"] for line in ask(step="judge", rows=[good[0], bad[0]])["result"]] == [[], ["blend"]]
    assert '"reference"' in ask(2, step="judge", rows=[{"output": "x", "refrence": "y"}])
    assert "Export again" in ask(2, step="later")


def test_a_function_must_name_a_file(project, cli):
    assert "src/bot.ts:answer" in export(cli, "--function", "app:answer", status=2).stderr


@real
def test_a_new_output_has_a_golden_field_only_if_the_model_read_or_gave_it(project, cli, node, jsonl):
    (project / "seats.py").write_text("def one(row):\n    return len(row.extra.get('seats', [])) == 1\n")
    (project / "tolerances.toml").write_text('[[checks]]\nscorer = "seats:one"\n')
    jsonl([{"input": "Book it.", "output": "Booked.", "seats": ["4A"], "label": "pass"}])
    bot = project / "bot.js"
    bot.write_text('export const answer = () => "Booked.";')
    export(cli, "--function", "bot.js:answer", "--goldens", "rows.jsonl")
    assert 'only the golden output has "seats"' in node("vitest", "run", status=1)
    for model in ('() => ({ output: "Booked.", seats: ["9C"] })', "(input, { seats }) => `Booked ${seats}.`"):
        bot.write_text(f"export const answer = {model};")
        assert "2 passed" in node("vitest", "run")


TROUBLED = """
let [calls, now, most] = [0, 0, 0];
export async function* answer(input) {
  if (++calls === 1) throw Object.assign(new Error("No."), { status: 429, headers: { "retry-after": "0" } });
  if (input === "stuck") await new Promise(() => {});
  most = Math.max(most, ++now);
  await new Promise((done) => setTimeout(done, 200));
  now--;
  yield* [input, ` ${most}`];
}
"""
CALLING = """
import { writeFileSync } from "node:fs";
import { expect, test } from "vitest";
import { answer } from "../bot.js";
import { outputs } from "./support.calibrate.js";
test("calls", { timeout: 100_000 }, async () => {
  const cases = ["a", "stuck", "b", "c", "d"].map((input) => ({ input }));
  writeFileSync("rows.json", JSON.stringify(await outputs(answer, cases, 1, { jobs: 3, timeout: 2 })));
  await expect(outputs(() => undefined, cases)).rejects.toThrow("it returned None");
});
"""


@real
def test_javascript_is_called_with_jobs_retries_a_time_out_and_streams(project, cli, node):
    (project / "bot.js").write_text(TROUBLED)
    export(cli)
    (project / "tests/own.test.js").write_text(CALLING)
    assert '"stuck": it timed out' in node("vitest", "run", "own")
    rows = json.loads((project / "rows.json").read_text())
    assert [row["output"][:1] for row in rows] == ["a", "", "b", "c", "d"]
    assert rows[-1]["output"] == "d 2" and rows[-1]["latency"] >= 0.19


@real
@pytest.mark.parametrize("suffix", ["js", "ts"])
def test_a_suite_with_a_function_shares_its_baseline_and_keys_with_run(project, cli, node, suffix):
    answer = (
        'import os\ndef answer(q):\n    return {"output": "At 9.", "cost": float(os.getenv("COST", 1))}\n'
    )
    (project / "ferries.py").write_text(answer)
    (project / "questions.txt").write_text("When is the ferry?\nWhen is the bus?\n")
    cli("init", "--function", "ferries:answer", "--inputs", "questions.txt")
    cli("export", "ferries", "--to", "vitest", "--out", f"tests/ferries.test.{suffix}")
    assert "no baseline" in node("vitest", "run", status=1, CI="1")
    cli("run")
    assert "NO DETECTABLE CHANGE" in node("vitest", "run", COST="2")
    with (project / "calibrate.toml").open("a") as file:
        file.write("budgets = { cost = { ratio = 1.5 } }\n")
    red = node("vitest", "run", status=1, COST="2")
    assert "Over budget" in red and "CALIBRATE_UPDATE=1" in red
    node("vitest", "run", COST="2", CALIBRATE_UPDATE="1")
    cli("run", env={"COST": "2"})


@real
def test_a_function_in_javascript_is_held_to_the_suites_keys(project, cli, node):
    (project / "bot.js").write_text(BOT % ("", ""))
    (project / "calibrate.toml").write_text(
        '[suites.shop]\ngoldens = "support.jsonl"\nbudgets = { tokens = { ratio = 2 } }\n'
    )
    cli("fit", "shop", "--metric", "tfidf")
    cli("export", "shop", "--to", "vitest", "--out", "tests", "--function", "bot.js:answer")
    node("vitest", "run")
    assert "tokens" in node("vitest", "run", status=1)
