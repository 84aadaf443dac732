"""Fits with no references: ``python benchmarks/approved.py DATA [SET...]``.

The references are withheld. For each input one passing output is drawn as its approved answer, and inputs
with none are left out. A default fit on 25 of the other rows then has to find the approved answers itself,
in the golden set or in a baseline, and judges the rows of every other input.
"""

import json
import logging
import sys
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
from protocol import SEED, balanced_accuracy, print_table, read_rows, remember_scores

from calibrate.errors import InputError
from calibrate.fitting.pipeline import calibrate
from calibrate.fitting.suite import Suite
from calibrate.goldens import Row
from calibrate.importers.read import GoldenSet
from calibrate.tolerances.approved import ApprovedAnswers, baseline_rows

SETS = ("nq301", "evouna_nq", "truthfulqa_multi_es", "ragtruth_qa", "mrbench_tone")
#: The approved answers are drawn this many times, and the labels that many times for each.
ANSWER_DRAWS, LABEL_DRAWS, LABELS = 10, 5, 25

Inputs = list[list[Row]]


def inputs_of(data: Path, name: str) -> Inputs:
    by_input = defaultdict(list)
    for row in read_rows(data, name):
        by_input[row.input_key()].append(replace(row, reference=None))
    return list(by_input.values())


def draw_answers(inputs: Inputs, rng: np.random.Generator) -> tuple[list[Row], list[Row]]:
    """An approved answer for each input that has a passing output, and the other rows of those inputs."""
    answers, others = [], []
    for rows in inputs:
        if passing := [row for row in rows if row.label == "pass" and row.output.strip()]:
            answers.append(passing[rng.integers(len(passing))])
            others += [row for row in rows if row is not answers[-1]]
    return answers, others


def draw_labels(inputs: Inputs, each: tuple[int, ...], rng: np.random.Generator) -> list[Row]:
    """25 rows, with three of each label at least. ``each`` is how many an input may give."""
    while True:
        drawn: list[Row] = []
        for rows in (inputs[at] for at in rng.permutation(len(inputs))[:LABELS]):
            drawn += [rows[at] for at in rng.permutation(len(rows))[: rng.choice(each)]]
        if 3 <= sum(row.label == "pass" for row in drawn[:LABELS]) <= LABELS - 3:
            return drawn[:LABELS]


def measure(goldens: list[Row], baseline: Path | None, unseen: list[Row], later: list[Row]) -> list[float]:
    """The accuracy on unseen rows; the estimate's error, and if its interval holds; if answers were used.

    ``later`` are approved after the fit. An unscored output counts as failed, unless it equals its baseline
    answer: it is then unchanged, and the gate does not judge it.
    """
    try:
        result = calibrate(GoldenSet(goldens), Suite(probes=False), baseline)
    except InputError:
        return [0.5, np.nan, np.nan, 0]
    tolerances, held_out = result.tolerances, result.held_out
    if later:
        tolerances.approved = ApprovedAnswers([*goldens, *later])
    if baseline:
        recorded = ApprovedAnswers((), baseline_rows(baseline))
        unseen = [row for row in unseen if recorded.references(row)]
    passed = np.array([bool(verdict.passed) for verdict in tolerances.check_many(unseen)])
    accuracy = balanced_accuracy(passed, np.array([row.label == "pass" for row in unseen]))
    covered = held_out.interval[0] <= accuracy <= held_out.interval[1]
    return [accuracy, held_out.balanced_accuracy - accuracy, covered, tolerances.needs_approved_answers]


def trials(inputs: Inputs, baseline: Path) -> Iterator[tuple[str, list[float]]]:
    rng = np.random.default_rng(SEED)
    for _ in range(ANSWER_DRAWS):
        answers, others = draw_answers(inputs, rng)
        lines = (json.dumps(replace(row, label=None).to_dict()) + "\n" for row in answers)
        baseline.write_text("".join(lines), encoding="utf-8")

        for _ in range(LABEL_DRAWS):
            drawn = draw_labels([[row] for row in others], (1,), rng)
            unseen = of_other_inputs(others, drawn)
            # With no input in common, no row has an approved answer.
            alone = list({row.input_key(): row for row in drawn}.values())
            yield "none", measure(alone, None, unseen, [])
            yield "in the golden set", measure(drawn + answers, None, unseen, [])
            yield "in the baseline", measure(drawn, baseline, unseen, [])
            drawn = draw_labels([rows for rows in inputs if len(rows) > 1], (2, 3), rng)
            yield "among the 25", measure(drawn, None, of_other_inputs(others, drawn), answers)


def of_other_inputs(rows: list[Row], drawn: list[Row]) -> list[Row]:
    seen = {row.input_key() for row in drawn}
    return [row for row in rows if row.input_key() not in seen]


def main() -> None:
    logging.disable(logging.WARNING)
    remember_scores()
    lines = []
    for name in sys.argv[2:] or SETS:
        found = defaultdict(list)
        with tempfile.TemporaryDirectory() as folder:
            for case, figures in trials(inputs_of(Path(sys.argv[1]), name), Path(folder, "baseline.jsonl")):
                found[case].append(figures)
        for case, draws in found.items():
            accuracy, bias, covered, used = 100 * np.nanmean(draws, axis=0)
            lines.append([name, case, f"{accuracy:.1f}", f"{bias:+.1f}", f"{covered:.0f}%", f"{used:.0f}%"])
    print_table(
        ["Set", "Approved answers", "Accuracy", "Bias", "Interval holds", "Fits that use them"], lines
    )


if __name__ == "__main__":
    main()
