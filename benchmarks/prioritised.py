"""What labels picked by their scores do to a fit: ``python benchmarks/prioritised.py``.

A first rule is fitted on 25 random rows of a committed score matrix. Twenty more are picked among 200 rows of
other inputs, as a review or ``--scarce-first`` would, and the rule is fitted again on all 45. The held-out
estimate is compared with the accuracy on the remaining inputs: with the picked rows marked, and unmarked.
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from protocol import SEED, Scored, balanced_accuracy, print_table

from calibrate.optimizer.fit import fit_sample
from calibrate.optimizer.held_out import NoRule
from calibrate.optimizer.objective import Objective
from calibrate.optimizer.sample import Sample

SETS = ("nq301", "evouna_nq", "q2_dialogue", "begin_wow", "ragtruth_qa", "wmt23_en_de")
DRAWS, LABELS, PICKED, POOL = 40, 25, 20, 200


def picks(sample: Sample, margins: np.ndarray, pool: np.ndarray) -> Iterator[tuple[str, np.ndarray]]:
    """For each way to pick, positions among those of ``pool``."""
    yield "near the cut", pool[np.argsort(abs(margins[pool]), kind="stable")[:PICKED]]
    # An input's first row stands for its baseline answer, and the others for changed outputs.
    old = {sample.groups[at]: at for at in pool[::-1]}
    falls = np.array([margins[old[sample.groups[at]]] - margins[at] for at in pool])
    yield "changed outputs that fell most", pool[np.argsort(-falls, kind="stable")[:PICKED]]
    yield "lowest scores", pool[np.argsort(margins[pool], kind="stable")[:PICKED]]


def trials(data: Scored) -> Iterator[tuple[str, list[float]]]:
    sample, rng = data.sample, np.random.default_rng(SEED)
    for drawn, unseen in data.draws(LABELS, DRAWS):
        first, _ = data.fit(drawn)
        if first is None:
            continue
        margins = first.clauses[0].bounds.margin(first.clauses[0].score(sample.scores))
        shuffled = rng.permutation(sample.groups.max() + 1)[sample.groups]
        others = np.flatnonzero(unseen)
        pool = others[np.argsort(shuffled[others], kind="stable")][: min(POOL, len(others) // 2)]
        test = unseen & ~np.isin(sample.groups, sample.groups[pool])
        before = balanced_accuracy(margins[test] >= 0, sample.labels[test])
        for way, picked in picks(sample, margins, pool):
            marked = replace(sample, prioritised=np.isin(np.arange(len(drawn)), picked))
            try:
                fitted = fit_sample(marked.take(drawn | marked.prioritised), "blend", Objective(), 0)
            except NoRule:
                continue
            truth = balanced_accuracy(sample.accepted(fitted.rule.clauses)[test], sample.labels[test])
            figures = [truth - before]
            for estimate in (fitted.all_rows, fitted.held_out):
                figures += [
                    estimate.balanced_accuracy - truth,
                    estimate.interval[0] <= truth <= estimate.interval[1],
                ]
            yield way, figures


def main() -> None:
    found = defaultdict(list)
    for name in SETS:
        for way, figures in trials(Scored.load(name)):
            found[way].append(figures)
    lines = []
    for way, draws in found.items():
        gain, bias, held, marked_bias, marked_held = 100 * np.mean(draws, axis=0)
        lines.append(
            [
                way,
                f"{gain:+.1f}",
                f"{bias:+.1f}",
                f"{held:.0f}%",
                f"{marked_bias:+.1f}",
                f"{marked_held:.0f}%",
            ]
        )
    print_table(
        ["Picked", "Accuracy gained", "Bias, unmarked", "Interval holds", "Bias, marked", "Interval holds"],
        lines,
    )


if __name__ == "__main__":
    main()
