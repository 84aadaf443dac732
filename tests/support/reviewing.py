"""A swap of one model for another, with a baseline test, and a labeller who knows the answers."""

import json
import re
import subprocess
import sys

import pytest

from calibrate import read_goldens
from tests.support.gate import swap

OUTPUT = r"Question \d+: [0-9a-f]+"
_TEST = """
import calibrate

def test_no_regression():
    calibrate.load_tolerances("tolerances.toml").assert_no_regression("new.jsonl", baseline="baseline.jsonl")
"""


class Swap:
    """`old.jsonl`, `new.jsonl` and `tolerances.toml` in a folder. `style` lowers every new score."""

    FILES = ("tolerances.toml", "old.jsonl", "new.jsonl")
    BASELINE = ("tolerances.toml", "baseline.jsonl")

    def __init__(self, folder, old_good, new_good, *, style, **options):
        self.folder = folder
        self.old, new, by_id = swap(80, old_good, new_good, **options)
        self.new = [row | {"scores": {"quality": row["scores"]["quality"] - style}} for row in new]
        self.labels = {row["output"]: by_id[row["id"]] for row in (*self.old, *self.new)}
        for name, rows in (("old", self.old), ("baseline", self.old), ("new", self.new)):
            (folder / f"{name}.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
        (folder / "test_gate.py").write_text(_TEST)

    def label_in(self, text):
        return self.labels[re.search(OUTPUT, text)[0]]

    def stored(self, run="new"):
        path = self.folder / f"{run}.review.jsonl"
        return list(read_goldens(path)) if path.exists() and path.read_text() else []

    def is_accepted(self):
        outputs = [row.output for row in read_goldens(self.folder / "baseline.jsonl")]
        return outputs == [row["output"] for row in self.new]

    def pytest(self):
        line = [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider", "test_gate.py"]
        return subprocess.run(line, cwd=self.folder, capture_output=True, text=True)


@pytest.fixture
def swapped(tuned, tmp_path):
    """By default, a new run that the scores call worse and that is not."""

    def make(old_good=0.85, new_good=0.9, *, style=0.15, checks=(), **options):
        tuned(checks=checks)
        return Swap(tmp_path, old_good, new_good, style=style, **options)

    return make
