"""A suite with no rule needs two samples in its baseline, and a reviewed run has one."""

from collections import Counter

import pytest

from calibrate import read_goldens

PORTS = 12
# Each call words its answer in the next of three ways, across runs too.
APP = """
from pathlib import Path

FAULTS = []

def answer(input):
    port = input.split()[-1][:-1]
    with Path("calls", port).open("a") as calls:
        calls.write(".")
    if FAULTS and Path("calls", port).stat().st_size == 4:  # the sample that accepting adds
        if port[-1] in "abc":
            return FAULTS[0].format(port, ord(port[-1]))
    vessel = ["ferry", "boat", "ship"][Path("calls", port).stat().st_size % 3]
    return f"The {vessel} to {port} takes {MINUTES + 3 * ord(port[-1])} minutes."
"""


@pytest.fixture
def faults():
    return []


@pytest.fixture
def reviewed(terminal, cli, tmp_path, faults):
    """A change in every figure, which a person has passed and not yet accepted."""
    questions = [f"How long is the crossing to Port{chr(97 + n)}?" for n in range(PORTS)]
    (tmp_path / "ports.txt").write_text("\n".join(questions))
    (tmp_path / "calls").mkdir()
    (tmp_path / "app.py").write_text(APP.replace("MINUTES", "35"))
    cli("init", "--function", "app:answer", "--inputs", "ports.txt")
    cli("run", "--jobs", "1")
    (tmp_path / "app.py").write_text(APP.replace("MINUTES", "140").replace("[]", repr(faults)))
    cli("run", status=3)
    pass_all(terminal)


def pass_all(terminal):
    screen, labels = terminal(command="review"), 0
    while "Would you pass" in screen.text:
        labels += 1
        screen.press("p", rf"(?s)( {labels} labels? of|review's result).*quit")


def samples(folder):
    (baseline,) = folder.glob("calibration/*/baseline.jsonl")
    return set(Counter(row.input for row in read_goldens(baseline)).values())


def calls(folder):
    return sum(file.stat().st_size for file in (folder / "calls").iterdir())


def test_accepting_adds_a_second_sample_and_the_next_run_is_green(reviewed, cli, tmp_path):
    before = calls(tmp_path)
    assert "undecided until" not in cli("review", "--accept").stdout
    assert (samples(tmp_path), calls(tmp_path)) == ({2}, before + PORTS)
    cli("run")
    (tmp_path / "app.py").write_text(APP.replace("MINUTES", "35"))
    cli("run", status=3)


def test_code_that_changed_since_the_run_adds_nothing_to_the_baseline(reviewed, cli, tmp_path):
    (tmp_path / "app.py").write_text(APP.replace("MINUTES", "2"))
    before = calls(tmp_path)
    assert "--update" in cli("review", "--accept").stdout
    assert (samples(tmp_path), calls(tmp_path)) == ({1}, before)


def test_a_run_that_passed_gets_its_second_sample_too(reviewed, terminal, cli, tmp_path):
    cli("review", "--accept")
    cli("run")
    pass_all(terminal)
    assert "undecided until" not in cli("review", "--accept").stdout
    assert samples(tmp_path) == {2}


@pytest.mark.parametrize(
    ("faults", "cause"), [([""], "is empty"), (["The ferry to {} takes {} minutes."], "contradicts")]
)
def test_a_second_sample_that_is_broken_is_not_recorded(reviewed, cli, tmp_path, cause):
    said = cli("review", "--accept").stdout
    assert "was not recorded" in said and cause in said and samples(tmp_path) == {1}
    assert "Reusing" not in cli("run", "--update").stderr


def test_an_update_does_not_mix_samples_from_before_and_after_an_unseen_change(cli, tmp_path):
    (tmp_path / "ports.txt").write_text("\n".join(f"How far is Port{chr(97 + n)}?" for n in range(PORTS)))
    (tmp_path / "calls").mkdir()
    # The figures change after the two calls of the baseline, and again after the one of the next run.
    minutes = "[0, 35, 35, 140, 700, 700, 700, 9][Path('calls', port).stat().st_size]"
    (tmp_path / "app.py").write_text(APP.replace("MINUTES", minutes))
    cli("init", "--function", "app:answer", "--inputs", "ports.txt")
    cli("run")
    cli("run", status=3)
    assert "made afresh" in cli("run", "--update").stderr
    cli("run", status=3)


def test_only_a_review_takes_up_the_calls_of_a_run_that_passed(reviewed, cli):
    cli("review", "--accept")
    cli("run")
    assert "Reusing" not in cli("run", "--update").stderr
