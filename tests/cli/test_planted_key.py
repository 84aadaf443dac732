"""A made-up key, in an output and in a log's header, goes through every command and every export."""

import json
import os
import subprocess
import sys
import zipfile

import pytest

from calibrate import Row, load_tolerances
from calibrate.cli.app import app
from calibrate.exporters.targets import TARGETS
from calibrate.scorers import Metric

# Put together here, so that no scanner takes this file for a leak.
IN_OUTPUT, IN_HEADER = "q7Rk2Vx9Lm4Tz8Bw1Nc6Hd3Jf5Gp0YsA", "Zp3Wn8Ke5Xc1Ub6Qy9Mh2Dt7Ga4Ls0Fv"
KEY = "sk-proj-" + IN_OUTPUT
LEAK = f"{KEY} is the key to use."
HEADERS = {"Authorization": f"Bearer sk-proj-{IN_HEADER}"}
#: These hold the outputs as they are, to be labelled and judged.
HOLD_OUTPUTS = {"set.jsonl", "new.jsonl", "set.csv", "set.xlsx"}
TOLERANCES = "calibration/set/tolerances.toml"
BOT = """
import json, os

ROWS = [json.loads(line) for line in open("log.jsonl")]

def answer(question):
    if os.environ.get("LEAK") and question == ROWS[0]["input"]:
        return os.environ["LEAK"]
    return next((row["reference"] for row in ROWS if row["input"] == question), "No.")
"""


def holds(text, secret):
    """Whether any eight characters in a row are there, in any case and however the lines were wrapped."""
    joined = "".join(text.split()).lower()
    return any(secret[at : at + 8].lower() in joined for at in range(len(secret) - 7))


def text_of(path):
    if zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as archive:
            return "".join(archive.read(name).decode(errors="replace") for name in archive.namelist())
    return path.read_bytes().decode(errors="replace")


class Watch:
    """Runs commands, and after each looks for the keys in all that it printed and in every file."""

    def __init__(self, cli, folder):
        self._cli, self._folder = cli, folder
        self._read = {}
        self.commands = set()

    def __call__(self, *args, **options):
        done = self._cli(*args, **options)
        return self.saw(args[0], done.stdout + done.stderr)

    def pytest(self, *flags, status, leak=""):
        command = [sys.executable, "-m", "pytest", "-p", "calibrate", "tests", "--junitxml=junit.xml", *flags]
        env = os.environ | {"LEAK": leak, "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
        done = subprocess.run(command, cwd=self._folder, env=env, capture_output=True, text=True)
        assert done.returncode == status, done.stdout + done.stderr
        return self.saw("pytest", done.stdout + done.stderr)

    def saw(self, command, printed):
        self.commands.add(command)
        assert not holds(printed, IN_OUTPUT) and not holds(printed, IN_HEADER), f"{command}: {printed}"
        for path in self._folder.rglob("*"):
            if path.is_file() and path.name != "log.jsonl" and self._is_new(path):
                text = text_of(path)
                assert not holds(text, IN_HEADER), f"{command}: {path}"
                assert path.name in HOLD_OUTPUTS or not holds(text, IN_OUTPUT), f"{command}: {path}"
        return printed

    def _is_new(self, path):
        before, self._read[path] = self._read.get(path), path.read_bytes()
        return before != self._read[path]


@pytest.fixture
def run(cli, jsonl, root, tmp_path, monkeypatch):
    monkeypatch.setenv("CALIBRATE_CACHE_DIR", str(tmp_path / "cache"))
    rows = [json.loads(line) for line in (root / "goldens/support.jsonl").read_text("utf-8").splitlines()]
    asked = {name: rows[0][name] for name in ("input", "reference")}
    rows.append(asked | {"id": "leaked", "output": LEAK, "label": "fail", "note": f"It gives {KEY} away."})
    rows.append(asked | {"id": "overlooked", "output": f"{asked['reference']} {LEAK}", "label": "pass"})
    jsonl([row | {"request": {"headers": HEADERS}} | HEADERS for row in rows], "log.jsonl")
    (tmp_path / "bot.py").write_text(BOT)
    return Watch(cli, tmp_path)


def test_a_planted_key_is_in_nothing_printed_reported_or_exported(run, terminal, tmp_path):
    run("init", "starter")
    assert "Authorization" in run("import", "log.jsonl", "--out", "set.jsonl")
    run("import", "log.jsonl", "--out", "other.jsonl", "--map", "label=output", status=2)
    run(
        "add", "set.jsonl", "--output", f"{LEAK} Keep it safe.", "--input", "Which key?", "--reference", "No."
    )
    run("collect", "bot:answer", "log.jsonl", "--out", "old.jsonl")
    run("collect", "bot:answer", "log.jsonl", "--out", "new.jsonl", env={"LEAK": LEAK})
    assert holds(text_of(tmp_path / "set.jsonl"), IN_OUTPUT) and holds(
        text_of(tmp_path / "new.jsonl"), IN_OUTPUT
    )

    run("fit", "set.jsonl", "--add-check", "secrets", "--verbose")
    screen = terminal("set.jsonl")
    screen.wait(r"\[masked\] is the key")
    screen.press("f", "No rows are left")
    screen.press("q", "Saved 1 label")
    run.saw("label", screen.raw.decode())
    for sheet in ("set.csv", "set.xlsx"):
        run("sheet", "set.jsonl", "--out", sheet)
        run("import", sheet, "--out", "set.jsonl")
    for flags in ([], ["--json"]):
        run("status", "set.jsonl", *flags)
        run("status", TOLERANCES, *flags, status=3)
    run("fit", "set.jsonl", "--json")

    for flags in ([], ["--json"]):
        run("score", "log.jsonl", "--metric", "secrets", "--metric", "key_precision", *flags)
        for rows in ("new.jsonl", "log.jsonl"):
            reports = ["--junit", "check.xml", "--markdown", "check.md"]
            assert "leak check" in run("check", TOLERANCES, rows, *reports, *flags, status=1)
        reports = ["--html", "compare.html", "--markdown", "compare.md"]
        assert "secrets" in run("compare", TOLERANCES, "old.jsonl", "new.jsonl", *reports, *flags, status=1)
    assert "credential" in run("check", TOLERANCES, "--output", LEAK, "--reference", "No.", status=1)
    request = {"step": "judge", "tolerances": TOLERANCES, "rows": [{"output": LEAK, "reference": "No."}]}
    assert "[masked]" in run("bridge", input=json.dumps(request))
    run("metrics", "secrets")
    run("prefetch", "--metric", "secrets")
    run("cache")

    for target in TARGETS:
        run("export", TOLERANCES, "--to", target, "--out", f"exports/{target}/")
    run("export", TOLERANCES, "--to", "pytest", "--function", "bot:answer", "--out", "tests/")
    run.pytest("--calibrate-update", status=0)
    # No good golden row has this key, so nothing excuses it.
    new_leak = f"Send {HEADERS['Authorization']} along."
    assert "secrets" in run.pytest(status=1, leak=new_leak)
    assert "masked" in run.pytest("--calibrate-update", status=1, leak=new_leak)
    assert "[masked]" in text_of(next((tmp_path / "tests").rglob("*.baseline.jsonl")))

    suite = 'function = "bot:answer"\ngoldens = "set.jsonl"\nchecks = [{ scorer = "secrets" }]'
    (tmp_path / "calibrate.toml").write_text(f"[suites.bot]\n{suite}\n")
    run("run")
    reports = ["--html", "run.html", "--markdown", "run.md", "--junit", "run.xml"]
    for flags in ([], ["--json"]):
        assert "secrets" in run("run", *reports, *flags, env={"LEAK": new_leak}, status=1)
    screen = terminal("bot", command="review")
    screen.wait(r"\[masked\] along")
    screen.press("p", "secrets")
    run.saw("review", screen.raw.decode())

    assert run.commands - {"pytest"} == {command.name for command in app.registered_commands}


@pytest.mark.parametrize(
    ("scorer", "secret"),
    [("secrets", KEY), ("emails", "wqzv.kxj@mail.test"), ("uuids", "9f1c2d3e-4b5a-4c6d-8e7f-a1b2c3d4e5f6")],
)
def test_a_leak_scorer_masks_as_a_metric_too(cli, jsonl, tmp_path, scorer, secret):
    (score,) = Metric.build(scorer).score([Row(f"It is {secret}.")])
    assert score.value == 1 and not holds(score.reason, secret)
    rows = [
        {"output": f"Part {n} is {secret}." if n % 2 else f"Part {n}.", "label": not n % 2} for n in range(30)
    ]
    rows.append({"output": f"A good row has {secret}.", "label": True})
    said = [cli("fit", jsonl(rows), "--metric", scorer, "--verbose", "--out", "fit")]
    said.append(cli("check", "fit/tolerances.toml", "rows.jsonl", "--junit", "fit/junit.xml", status=1))
    assert not any(holds(done.stdout + done.stderr, secret) for done in said)
    assert not [path for path in (tmp_path / "fit").rglob("*.*") if holds(text_of(path), secret)]
    assert "It is [masked]." in load_tolerances(tmp_path / "fit").check(f"It is {secret}.").explain()


@pytest.mark.parametrize(
    "secret", [KEY, "AKIA" + IN_HEADER[:16].upper(), "4242-4242-4242-4242", "wqzv@mail.test"]
)
def test_an_unknown_label_is_not_quoted_if_it_may_be_a_secret(cli, jsonl, secret):
    path = jsonl([{"output": "a", "label": secret}, {"output": "b", "label": "needs_more_work"}])
    errors = [cli(*command, status=2).stderr for command in (["status", path], ["label", path])]
    assert all("neither pass nor fail" in error and not holds(error, secret) for error in errors)
    assert "needs_more_work" in errors[0]
