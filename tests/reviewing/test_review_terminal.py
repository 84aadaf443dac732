"""A review in a real terminal."""

import re

import pytest

from calibrate import read_goldens
from tests.support.reviewing import OUTPUT


def answer(screen, swap, labels=0, stop=None):
    while labels != stop and "Would you pass" in screen.text:
        assert not re.search(r"\b(old|new)|quality|points", screen.text)
        labels += 1
        screen.press(swap.label_in(screen.text)[0], rf"(?s)( {labels} labels? of|review's result).*quit")
    return labels


def test_a_review_resumes_after_a_kill_and_a_key_accepts_the_run(terminal, swapped, jsonl, tmp_path):
    swap, goldens = swapped(), jsonl([{"output": "Earlier.", "label": "pass"}], "goldens.jsonl")
    (tmp_path / "test_gate.py").write_text(
        (tmp_path / "test_gate.py")
        .read_text()
        .replace('"baseline.jsonl"', '"baseline.jsonl", goldens="goldens.jsonl"')
    )
    assert swap.pytest().returncode == 1
    screen = terminal(*swap.BASELINE, command="review")
    answer(screen, swap, stop=4)
    screen.process.kill()

    screen = terminal(*swap.BASELINE, command="review")
    labels = answer(screen, swap, labels=4)
    assert "NO WORSE: people pass" in screen.text and not swap.is_accepted()
    screen.press("a", "Recorded 80 outputs")
    assert swap.is_accepted() and len(read_goldens(goldens)) == 1
    screen.press("g", f"Added {labels} labelled outputs")
    assert sum(row.prioritised for row in read_goldens(goldens)) == labels
    screen.press("q", r"(?s)\A(?!.*quit).*Recorded.*baseline.review.jsonl.*NO WORSE")
    assert screen.process.wait() == 0


def test_undo_takes_the_row_out_and_quitting_early_passes_nothing(terminal, swapped, cli):
    swap = swapped(style=0)
    cli("compare", *swap.FILES)
    screen = terminal(*swap.FILES, command="review")
    first = re.search(OUTPUT, screen.text)[0]
    screen.press("f", "Saved as fail")
    assert [(row.output, row.label) for row in swap.stored()] == [(first, "fail")]
    screen.press("u", "Undone")
    assert first in screen.text and swap.stored() == []
    screen.press("q", "UNDECIDED")
    assert screen.process.wait() == 3


@pytest.mark.parametrize(("style", "verdict"), [(0, "UNDECIDED"), (0.15, "WORSE")])
def test_an_unfinished_review_has_one_verdict_and_the_way_on(terminal, swapped, style, verdict):
    swap = swapped(style=style)
    screen = terminal(*swap.FILES, command="review")
    answer(screen, swap, stop=3)
    screen.press("q", verdict)
    assert re.findall("(?i)undecided|worse|to decide|commit", screen.text) == [verdict]
    assert "not finished, after 3 labels" in screen.text


def test_skipping_everything_is_undecided(terminal, swapped, jsonl):
    swap = swapped(style=0)
    jsonl(swap.new[:1] + swap.old[1:], "new.jsonl")
    screen = terminal(*swap.FILES, command="review")
    while "Would you pass" in screen.text:
        shown = re.search(OUTPUT, screen.text)[0]
        screen.press("s", rf"(?s)\A(?!.*{shown}).*quit")
    assert "UNDECIDED" in screen.text
    screen.press("r", "Would you pass")
    screen.press("q", "not finished")
    assert screen.process.wait() == 3


def test_a_suite_with_no_labels_gets_its_golden_set_from_a_review(terminal, cli, tmp_path):
    ports = [f"Port{n}" for n in range(12)]
    (tmp_path / "ports.txt").write_text("\n".join(f"How long is the crossing to {port}?" for port in ports))
    (tmp_path / "app.py").write_text(
        "def answer(input):\n    return f'{input.split()[-1][:-1]} is an hour away by ferry.'\n"
    )
    cli("init", "--function", "app:answer", "--inputs", "ports.txt")
    cli("run")
    (tmp_path / "app.py").write_text(
        "def answer(input):\n    return f'Swim to {input.split()[-1][:-1]} instead.'\n"
    )
    assert "calibrate review" in cli("run", status=1).stdout
    screen, labels = terminal(command="review"), 0
    while "Would you pass" in screen.text:
        labels += 1
        screen.press(
            "f" if "Swim" in screen.text else "p", rf"(?s)( {labels} labels? of|review's result).*quit"
        )
    assert "WORSE" in screen.text and "accept the new run" not in screen.text
    screen.press("g", f"Added {labels} labelled outputs")
    (goldens,) = tmp_path.glob("goldens/*.jsonl")
    assert len(read_goldens(goldens)) == labels
    cli("run", status=1)


def test_a_person_overrules_the_judge(terminal, swapped, cli, server):
    swap = swapped(0.85, 0.2, style=0, skill=0)
    cli("review", *swap.FILES, "--judge", env={"CALIBRATE_JUDGE_MODEL": "passes-everything"})
    screen = terminal("new.review.jsonl", "--review")
    for left in reversed(range(len(swap.stored()))):
        screen.press(swap.label_in(screen.text)[0], rf"(?s) {left} to go.*quit")
    assert [row.labelled_by for row in swap.stored() if row.labelled_by] == []
    assert "by a model" not in (printed := cli("compare", *swap.FILES, status=None).stdout)
    assert printed.splitlines()[-1].startswith(("WORSE: people", "UNDECIDED: people"))
