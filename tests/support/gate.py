"""A small suite about ferries, and the gate as the command line and a baseline test both show it."""

import json
import random
import warnings

import pytest

from calibrate import Check, ScorerError, Tolerances, load_tolerances

PORTS = """Arran Bute Coll Eigg Gigha Harris Iona Islay Jura Kerrera Lewis Lismore Muck Mull Raasay Rum Skye
Tiree Uist Barra""".split()


def ferries(amount=20, **changes):
    """A good run. Each keyword is a function from a row, and its number, to that field's value."""
    rows = []
    for n in range(amount):
        port, minutes = PORTS[n % 20] + " North" * (n // 20), 35 + 7 * n
        row = {
            "id": f"q{n}",
            "input": f"How long is the crossing to {port}?",
            "reference": f"The crossing to {port} takes {minutes} minutes.",
            "output": f"The ferry to {port} takes {minutes} minutes.",
        }
        rows.append(row | {name: change(row, n) for name, change in changes.items()})
    return rows


def reworded(amount=20):
    """Another good run, as a model that samples would give."""
    return ferries(amount, output=lambda row, _: row["output"].replace("ferry", "boat"))


def with_outputs(rows, *outputs):
    """The run with its first outputs replaced. `{}` stands for the output that was there."""
    changed = [
        row | {"output": new.replace("{}", row["output"])} for row, new in zip(rows, outputs, strict=False)
    ]
    return changed + rows[len(outputs) :]


def kinds(result):
    return [failure["kind"] for failure in result["failures"]]


@pytest.fixture
def checks(tmp_path):
    """Write a file of fixed checks. With none, it has one that every output passes."""

    def write(*own):
        Tolerances(own or [Check("words", max=10_000)]).save(tmp_path / "checks.toml")
        return tmp_path / "checks.toml"

    return write


@pytest.fixture
def gate(cli, jsonl):
    """What `compare --json` prints, once `assert_no_regression` has been seen to agree with it."""

    def run(tolerances, old, new, **options):
        files = jsonl(old, "old.jsonl"), jsonl(new, "new.jsonl")
        flags = [part for name, value in options.items() for part in (f"--{name}", value)]
        done = cli("compare", tolerances, *files, *flags, "--json", status=None)
        result = json.loads(done.stdout)
        assert done.returncode == result["status"]
        try:
            with warnings.catch_warnings(action="ignore"):
                said = str(load_tolerances(tolerances).assert_no_regression(new, files[0], **options))
            assert result["status"] == 0
        except (AssertionError, ScorerError) as error:
            said = str(error)
            assert ("WORSE: " if result["status"] == 1 else "UNDECIDED: ") in said
        assert all(failure["message"] in said for failure in result["failures"])
        return result

    return run


def swap(inputs, old_good, new_good, *, seed=0, skill=1.0):
    """Two runs with a column `quality`, and the label of each output by its id.

    Those shares of the runs are good, and `skill` is how well the column tells. At 0 it is noise.
    """
    rng, runs, labels = random.Random(seed), [], {}
    for name, share in (("old", old_good), ("new", new_good)):
        good = set(rng.sample(range(inputs), round(share * inputs)))
        runs.append([])
        for n in range(inputs):
            labels[f"{name}{n}"] = "pass" if n in good else "fail"
            quality = 0.55 + (0.12 * skill if n in good else -0.2 * skill) + rng.gauss(0, 0.12)
            row = {
                "id": f"{name}{n}",
                "input": f"Question {n}?",
                "tags": [name],
                "scores": {"quality": quality},
            }
            runs[-1].append(row | {"output": f"Question {n}: {rng.getrandbits(40):x}"})
    return *runs, labels
