"""A clause for each criterion, beside one blend fitted on the same rows' overall label.

python benchmarks/criteria.py GOLDENS [--labels 50] [--draws 60]
python benchmarks/criteria.py GOLDENS --unseen OTHER_GOLDENS
"""

import argparse
from collections import defaultdict
from collections.abc import Sequence
from itertools import compress
from pathlib import Path

import numpy as np
from protocol import Scored, balanced_accuracy, print_table

import calibrate
from calibrate.fitting.panel import choose_metrics
from calibrate.fitting.suite import Suite
from calibrate.fitting.training.rules import FittedRule, find_rule
from calibrate.fitting.training.samples import sample_of
from calibrate.goldens import Row, criteria_of
from calibrate.optimizer.held_out import Estimate
from calibrate.optimizer.sample import Sample
from calibrate.scorers import score_metrics


def passes(fitted: FittedRule, rows: Sequence[Row], sample: Sample) -> dict[str, np.ndarray]:
    """For each clause, the rows that it passes. Only what the fit has learnt or renamed is scored anew."""
    values = {}
    for name in fitted.rule.reads:
        metric = fitted.metrics[name].metric
        known = name in sample.scores and metric.scorer_name != "wording"
        values[name] = sample.scores[name] if known else np.array([s.value for s in metric.score(rows)])
    return {clause.name: clause.bounds.contains(clause.score(values)) for clause in fitted.rule.clauses}


def outcome(passed: np.ndarray, labels: np.ndarray, said: Estimate) -> Sequence[float]:
    truth = balanced_accuracy(passed, labels)
    return (
        truth,
        1 - passed[labels].mean(),
        said.balanced_accuracy,
        said.interval[0] <= truth <= said.interval[1],
    )


def drawn(goldens: Path, labels: int, draws: int) -> None:
    rows, figures = calibrate.read_goldens(goldens), defaultdict(list)
    metrics = choose_metrics(rows, warn=lambda _: None)
    sample = sample_of(rows, metrics, score_metrics(metrics, rows))
    for golden, unseen in Scored(goldens.stem, sample).draws(labels, draws):
        for title, suite in (("one blend", Suite(rule="blend")), ("all criteria", Suite())):
            fitted = find_rule(
                list(compress(rows, golden)), metrics, sample.take(golden), suite, lambda _: None
            )
            passed = passes(fitted, rows, sample)
            whole = np.all(list(passed.values()), axis=0)
            figures[title].append(outcome(whole[unseen], sample.labels[unseen], fitted.held_out))
            for name, said in fitted.criteria.items():
                given = np.array([row.label_for(name) or "" for row in rows])
                judged = unseen & (given != "")
                figures[name].append(outcome(passed[name][judged], given[judged] == "pass", said))
    print_table(
        ["Rule", "Balanced accuracy", "False fails", "Its estimate", "Interval covers", "Fits"],
        [
            [name, *(f"{100 * x:.1f}" for x in np.mean(outcomes, axis=0)), str(len(outcomes))]
            for name, outcomes in figures.items()
        ],
    )


def named(goldens: Path, unseen: Path) -> None:
    rows = calibrate.read_goldens(unseen)
    verdicts = list(calibrate.fit(goldens, probes=False).tolerances.check_many(rows))
    good = [bool(verdict) for verdict in verdicts if verdict.row.label == "pass"]
    lines = [["good rows passed", f"{sum(good)} of {len(good)}", ""]]
    for name in criteria_of(rows):
        blamed = [verdict.failed for verdict in verdicts if verdict.row.label_for(name) == "fail"]
        right, alone = sum(name in failed for failed in blamed), blamed.count((name,))
        lines.append([f"{name} named", f"{right} of {len(blamed)}", str(alone)])
    print_table(["", "Rows", "With no other name"], lines)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("goldens", type=Path)
    parser.add_argument("--unseen", type=Path)
    parser.add_argument("--labels", type=int, default=50)
    parser.add_argument("--draws", type=int, default=60)
    args = parser.parse_args()
    if args.unseen:
        named(args.goldens, args.unseen)
    else:
        drawn(args.goldens, args.labels, args.draws)


if __name__ == "__main__":
    main()
