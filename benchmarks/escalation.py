"""A second stage: its accuracy, its share of the rows, and how often the held-out interval is right.

python benchmarks/escalation.py DATA_FOLDER [--draws 100] [--seed N]

The judges are published verdicts, replayed. Each draw is fitted by the code behind `fit --escalate`.
"""

import argparse
import json
from collections import defaultdict
from dataclasses import replace
from itertools import product
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from protocol import THOROUGH_SETS, Scored, balanced_accuracy, print_table, read_rows

import calibrate
from calibrate.fitting.panel import choose_metrics
from calibrate.fitting.stage_metric import stage_metric
from calibrate.fitting.training.samples import column_of, sample_of
from calibrate.optimizer.fit import fit_sample, rule_fit
from calibrate.optimizer.objective import Objective
from calibrate.optimizer.sample import Sample
from calibrate.optimizer.second_stage.escalation import fit_two_stages
from calibrate.optimizer.second_stage.two_stages import decide_in_stages
from calibrate.scorers import score_metrics
from calibrate.scorers.meaning.entailment import contrasted
from calibrate.stats.paired import paired_change, pass_chances
from calibrate.tolerances.gate_settings import ALPHA, MARGIN, RULE_SHARE

LABELS = 25
GATE_INPUTS, GONE_WRONG = (30, 60), (0, 0.1, 0.2, 0.3)
#: The constants in ``optimizer/tuning.py`` were set on other draws than this seed's.
SEED = 6174


class Result(NamedTuple):
    """Balanced accuracy on the rows of other inputs, and the share of those that were escalated."""

    alone: float
    both: float
    share: float


def with_stage(sample: Sample, metric: str, scores: np.ndarray) -> Sample:
    column = column_of(stage_metric(metric, {}))
    return replace(sample, second=replace(sample, columns=[column], values=scores[:, None], learners={}))


def measure(sample: Sample, drawn: np.ndarray, unseen: np.ndarray) -> Result:
    """A fit that declines to give a rule is counted as chance."""
    training, test = sample.take(drawn), sample.take(unseen)
    training = training.take(training.distinct()[0])
    model = fit_two_stages(training, rule_fit(training, "blend", Objective()), Objective(), seed=0)
    if model is None:
        return Result(0.5, 0.5, 0.0)
    clauses = model.predict(test)
    alone = balanced_accuracy(np.all([each.passed == 1 for each in clauses.values()], axis=0), test.labels)
    if not model.rule.stage or not test.second:
        return Result(alone, alone, 0.0)
    decided, escalated = decide_in_stages(model, model.rule.stage, clauses, test.second.values[:, 0])
    return Result(alone, balanced_accuracy(decided.passed == 1, test.labels), float(escalated.mean()))


def judge_line(
    scored: Scored, title: str, verdicts: np.ndarray | None, args: argparse.Namespace
) -> list[str]:
    """With no ``verdicts``, the judge tosses a coin, anew for each draw."""
    rng, results, every_row, covered = np.random.default_rng(args.seed + 1), [], [], []
    for drawn, unseen in scored.draws(LABELS, args.draws, args.seed):
        scores = rng.integers(0, 2, len(drawn)).astype(float) if verdicts is None else verdicts
        sample = with_stage(scored.sample, "column:judge", scores)
        results.append(measure(sample, drawn, unseen))
        every_row.append(balanced_accuracy(scores[unseen] == 1, sample.labels[unseen]))
        try:
            low, high = fit_sample(sample.take(drawn), "blend", Objective(), seed=0).held_out.interval
        except calibrate.InputError:  # no rule, and so no interval
            continue
        covered.append(low <= results[-1].both <= high)
    alone, both, share = np.mean(results, axis=0)
    accuracies = [f"{100 * each:.1f}" for each in (alone, np.mean(every_row), both)]
    return [title, *accuracies, f"{share:.0%}", f"{np.mean(covered):.0%}"]


def nq301_with_gpt_4(args: argparse.Namespace) -> tuple[Scored, np.ndarray]:
    """The rows that have a published verdict, and those verdicts."""
    published = {line["id"]: line["scores"].get("gpt_4") for line in _lines(args.data / "nq301_judges.jsonl")}
    gpt_4 = np.array([published.get(line["id"]) for line in _lines(args.data / "nq301.jsonl")], dtype=float)
    known = ~np.isnan(gpt_4)
    return Scored("nq301", Scored.load("nq301").sample.take(known)), gpt_4[known]


def judges(args: argparse.Namespace) -> None:
    nq301, gpt_4 = nq301_with_gpt_4(args)
    rows = read_rows(args.data, "bird_sql")
    metrics = choose_metrics(rows)
    bird_sql = Scored("bird_sql", sample_of(rows, metrics, score_metrics(metrics, rows)))
    gpt_4o = np.array(
        [line["scores"]["gpt_4o"] for line in _lines(args.data / "bird_sql.jsonl")], dtype=float
    )
    print_table(
        ["Set and judge", "Rule alone", "Judge on every row", "Two stages", "Escalated", "Interval covers"],
        [
            judge_line(nq301, "nq301, GPT-4", gpt_4, args),
            judge_line(bird_sql, "bird_sql, GPT-4o", gpt_4o, args),
            judge_line(nq301, "nq301, a coin", None, args),
        ],
    )


def two_runs(test: Sample, inputs: int, share: float, rng: np.random.Generator) -> list[int]:
    """The rows of an old run, four fifths good, and then of a new one where ``share`` of those went wrong."""
    both = np.intersect1d(test.groups[test.labels], test.groups[~test.labels])
    groups, was_good = rng.choice(both, inputs, replace=False), rng.random(inputs) < 0.8
    is_good = was_good & (rng.random(inputs) >= share)
    return [
        rng.choice(np.flatnonzero((test.groups == group) & (test.labels == label)))
        for labels in (was_good, is_good)
        for group, label in zip(groups, labels, strict=True)
    ]


def gate(args: argparse.Namespace) -> None:
    """How often the paired test finds a regression, with the rule alone and with GPT-4 as a second stage."""
    nq301, gpt_4 = nq301_with_gpt_4(args)
    sample, rng = with_stage(nq301.sample, "column:judge", gpt_4), np.random.default_rng(args.seed)
    found = defaultdict(list)
    for drawn, unseen in nq301.draws(LABELS, args.draws, args.seed):
        training, test = sample.take(drawn), sample.take(unseen)
        model = fit_two_stages(training, rule_fit(training, "blend", Objective()), Objective(), seed=0)
        if model is None or not model.rule.stage:
            continue
        clauses = model.predict(test)
        (blend,), verdicts = clauses.values(), 2 * model.decide(test, clauses).passed - 1
        for inputs, share, _ in product(GATE_INPUTS, GONE_WRONG, range(20)):
            rows = two_runs(test, inputs, share, rng)
            for has_stage, margins in ((False, blend.margins), (True, verdicts)):
                old, new = pass_chances(margins[rows, None]).reshape(2, -1)
                change = paired_change(new - old, ALPHA, share=RULE_SHARE, mid_p=has_stage)
                found[inputs, has_stage, share].append(change.verdict == "worse" and change.mean <= -MARGIN)
    print_table(
        ["Inputs and rule", *(f"{share:.0%} gone wrong" for share in GONE_WRONG)],
        [
            [f"{inputs}, {title}", *(f"{np.mean(found[inputs, has_stage, each]):.0%}" for each in GONE_WRONG)]
            for inputs in GATE_INPUTS
            for has_stage, title in ((False, "rule alone"), (True, "two stages"))
        ],
    )


def entailment(args: argparse.Namespace) -> None:
    table = {}
    for name in THOROUGH_SETS:
        cheap, thorough = Scored.load(name), Scored.load(name, thorough=True)
        chances = zip(thorough.sample.scores["entailed"], thorough.sample.scores["contradicted"], strict=True)
        sample = with_stage(cheap.sample, "entailed", np.array([contrasted(*pair) for pair in chances]))
        draws = cheap.draws(LABELS, args.draws, args.seed)
        table[name] = np.mean([[thorough.accuracy(*draw), *measure(sample, *draw)] for draw in draws], axis=0)
    table["mean"] = np.mean(list(table.values()), axis=0)
    print_table(
        ["Set", "Rule alone", "`--thorough`", "`--escalate entailed`", "Escalated"],
        [
            [name, *(f"{100 * each:.1f}" for each in (alone, every_row, both)), f"{share:.0%}"]
            for name, (every_row, alone, both, share) in table.items()
        ],
    )


def _lines(path: Path) -> list[dict[str, Any]]:
    return [json.loads(line) for line in path.read_text(encoding="utf-8").split("\n") if line]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--draws", type=int, default=100)
    parser.add_argument("--seed", type=int, default=SEED)
    parser.add_argument("--only", choices=["judges", "gate", "entailment"])
    args = parser.parse_args()
    for table in (judges, gate, entailment):
        if args.only in (None, table.__name__):
            table(args)


if __name__ == "__main__":
    main()
