import json

import pytest

APP = """
import os, pathlib, time
print("Loading the app.")
PROMPT = pathlib.Path("prompt.txt").read_text()

def answer(question):
    with open(".log/calls", "a") as log:
        print(question, file=log)
    n, made = int(question.split()[3]), len(open(".log/calls").readlines())
    if pathlib.Path(f".log/die-at-{made}").exists():
        os.kill(os.getpid(), 9)
    if pathlib.Path(f".log/fail-{n}").exists():
        raise ValueError(f"No ferry {n}.")
    if "refuse" in PROMPT + os.environ.get("STYLE", "") and n > 1:
        return "I'm sorry, I cannot help with that."
    return {"output": f"Ferry {n} sails at {n + 1} from pier {n * 7}.", "cost": 5 if "dear" in PROMPT else 1}

def other(question):
    return "I'm sorry, I cannot help with that."
"""
SUITE = '[suites.app]\nfunction = "app:answer"\ninputs = "questions.txt"\n'


class App:
    """A project whose function answers twelve questions, as `prompt.txt` tells it to."""

    def __init__(self, folder, cli):
        self.folder, self.cli = folder, cli
        self.baseline = folder / "calibration/app/baseline.jsonl"
        self.journal = folder / "calibration/app/.calibrate/baseline.jsonl.calls.jsonl"
        (folder / ".log").mkdir()
        self.write(".log/CACHEDIR.TAG")  # What a test puts here is no change to the project.
        self.write("app.py", APP)
        self.write("prompt.txt", "Answer.")
        self.write("questions.txt", "".join(f"When does ferry {n} sail?\n" for n in range(12)))
        self.configure()
        self.calls()

    def write(self, name, text=""):
        (self.folder / name).write_text(text)

    def edit(self, name, old, new):
        self.write(name, (self.folder / name).read_text().replace(old, new))

    def configure(self, keys=""):
        self.write("calibrate.toml", SUITE + keys)

    def calls(self):
        """The questions that were asked since the last look."""
        log = self.folder / ".log/calls"
        asked = log.read_text().splitlines() if log.exists() else []
        log.write_text("")
        return asked

    def run(self, *flags, **options):
        return self.cli("run", *flags, **options)

    def json(self, *flags, **options):
        return json.loads(self.run("--json", *flags, **options).stdout)


@pytest.fixture
def app(project, cli):
    return App(project, cli)


@pytest.fixture
def recorded(app):
    app.run()
    app.calls()
    return app
