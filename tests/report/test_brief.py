"""What ``fit`` prints by default."""

import json
import math
import random
import shlex
from pathlib import Path

import pytest

from calibrate.cli.common import console
from calibrate.report.brief import MAX_LINES
from calibrate.stats.paired import Sensitivity

CRITERIA = ("grounded", "complete", "polite", "concise", "safe")
COLUMNS = [f"--metric=column:{name}_by_a_rater" for name in CRITERIA]
KINDS = {
    "blend": ["--rule=blend"],
    "all": ["--rule=all", "--add-check=words,max=40", "--add-check=refusal", "--add-check=characters,min=1"],
    "guarantee": ["--rule=blend", "--max-false-pass=0.2", "--confidence=0.9"],
    "criteria": ["--rule=criteria"],
    "good only": ["--max-false-fail=0.1"],
}


def rows(amount, signal=3.0, seed=0):
    """Every other row fails one criterion, which one column shows."""
    draw, made = random.Random(seed), []
    for index in range(amount):
        failed = CRITERIA[index // 2 % len(CRITERIA)] if index % 2 else None
        scores = {f"{name}_by_a_rater": draw.gauss(-signal * (name == failed), 0.5) for name in CRITERIA}
        labels = {name: "fail" if name == failed else "pass" for name in CRITERIA}
        made.append({"input": f"q{index}", "output": f"answer {index}", "scores": scores, "labels": labels})
    return made


def height(done, width):
    return sum(math.ceil(len(line) / width) or 1 for line in (done.stderr + done.stdout).splitlines())


@pytest.fixture(autouse=True)
def no_figures(monkeypatch):
    monkeypatch.setattr("calibrate.report.figures.files.render_figures", lambda _: {})
    monkeypatch.setattr("calibrate.report.html.render_html", lambda *_: "")


@pytest.mark.parametrize(("kind", "width"), [(kind, 110 if kind == "blend" else 80) for kind in KINDS])
def test_a_fit_and_a_refit_each_take_one_screen(cli, jsonl, monkeypatch, kind, width):
    monkeypatch.setattr(console, "_PIPED_WIDTH", width)
    for seed, amount in enumerate([60, 70]):
        made = rows(amount, seed=seed)[:: 2 if kind == "good only" else 1]
        done = cli("fit", jsonl(made).name, *COLUMNS, *KINDS[kind], "--out", "out")
        assert height(done, width) <= MAX_LINES, done.stderr + done.stdout
        assert ("Since the last fit: Labelled rows" in done.stdout) == bool(seed)
        assert ("Guaranteed" in done.stdout) == (kind == "guarantee")


def test_the_parts_come_in_order_with_the_figures_of_the_json(cli, root):
    arguments = ["fit", root / "goldens/support.jsonl", "--out", "out"]
    done, summary = cli(*arguments), json.loads(cli(*arguments, "--json", "--no-probes").stdout)
    shown, held_out = " ".join(done.stdout.split()), summary["held_out"]
    errors = [
        (held_out[f"false_{wrong}_rate"] * held_out[f"effective_{label}"] + 1)
        / (held_out[f"effective_{label}"] + 2)
        for wrong, label in (("pass", "fail"), ("fail", "pass"))
    ]
    inputs = len({json.loads(line)["input"] for line in arguments[1].read_text().splitlines()})
    detectable = Sensitivity(*errors, 0.045).detectable(inputs)
    parts = [
        f"Status: {summary['status']}",
        "Rule (blend)",
        f"this rule, held out {held_out['false_pass_rate']:.0%}",
        "embedding >= 0.80",
        f"{inputs} inputs",
        f"({detectable:.0%} of the good ones) would have to go wrong" if detectable else "too few",
        f"embedding >= {summary['metrics']['embedding']['min']:g}",
        f"tfidf >= {summary['metrics']['tfidf']['min']:g}",
        "sentiment",
        "Blind spots",
        "Next: calibrate export",
    ]
    for part in parts:
        assert part in shown
        shown = shown.partition(part)[2]
    assert height(done, 110) <= MAX_LINES


@pytest.mark.parametrize(
    ("made", "flags", "command"),
    [
        (rows(24, signal=0), ["--rule=best"], "fit"),
        (rows(60)[::2], ["--max-false-fail=0.1"], "fit"),
        ([*rows(24, signal=0), {"output": "unlabelled"}], ["--rule=best"], "label"),
    ],
)
def test_an_unproven_rule_is_not_offered_for_export(cli, jsonl, project, made, flags, command):
    for verbose in ([], ["--verbose"]):
        shown = cli("fit", jsonl(made), *COLUMNS, *flags, *verbose, "--out", "my rule").stdout
        assert "Status: unproven" in shown and "export" not in shown.replace(str(jsonl(made)), "")
    step = shlex.split(shown.rpartition("Next: calibrate ")[2])
    assert step[0] == command
    assert Path(step[1]).is_file()


def test_a_blend_of_one_metric_is_not_called_a_blend(cli, jsonl):
    made = [row for row in rows(200) if row["labels"]["grounded"] == "fail"] + rows(40)[::2]
    made = [row | {"scores": row["scores"] | {"flat": 1}} for row in made]
    flags = [COLUMNS[0], "--metric=column:flat", "--rule=blend", "--out", "out"]
    assert "Rule (one metric)" in cli("fit", jsonl(made).name, *flags).stdout
