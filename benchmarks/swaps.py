"""One real system swapped for another: what the gate says from the scores alone, and after a review.

    python benchmarks/swaps.py DATA_FOLDER [--draws 4]

Each draw fits on 25 rows of one system, and compares that system with each other one on up to 80 shared
inputs. The truth is the change in people's pass rate on those inputs. In a review, the set's own labels
answer, and the fit's 25 are known already.
"""

import argparse
import logging
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory, mkdtemp
from typing import NamedTuple
from unittest.mock import patch

import numpy as np
from protocol import FAMILIES, SEED, print_table, remember_scores
from starting_weights import fit_weights

import calibrate
from calibrate import Row, Tolerances
from calibrate.goldens.labels import Label
from calibrate.importers.merge import append_rows
from calibrate.regression.comparison import Comparison

#: The review's constants were chosen on the first group, with q2_dialogue and truthfulqa_multi_es.
GROUPS = {
    "chosen on": ("evouna_nq", "ragtruth_qa", "wmt23_en_de"),
    "held out": ("nq301_runs", "ragtruth_data2txt", "mtrag", "mrbench_tone"),
}
LABELS, MOST_INPUTS, FEWEST_INPUTS, FEWEST_SWAPS = 25, 80, 40, 8
KINDS = {"worse": (-1.0, -0.15), "equal": (-0.02, 0.10)}

#: A system's labelled outputs, by input.
System = dict[tuple[str, ...], Row]


class Swap(NamedTuple):
    comparison: Comparison
    truth: float
    #: People's label on each output, by its id.
    labels: dict[str, Label | None]


class Trial(NamedTuple):
    truth: float
    by_scores: int
    by_review: int
    asked: int
    #: Whether the review's 90% interval holds the truth.
    covered: bool


def systems_of(data: Path, name: str) -> list[System]:
    systems: dict[str, System] = defaultdict(dict)
    for row in calibrate.read_goldens(data / f"{name}.jsonl"):
        # Only the texts and the label: tags, ratings and scores could give the label away.
        plain = Row(row.output, row.id, row.input, row.reference, row.context, row.label)
        systems[row.tags[0]].setdefault(row.input_key(), plain)
    return list(systems.values())


def fitted(system: System, family: str, rng: np.random.Generator, folder: Path) -> Tolerances | None:
    """``None`` if no draw has three rows of each label and gives a rule."""
    rows = list(system.values())
    for _ in range(20):
        drawn = [rows[at] for at in rng.choice(len(rows), LABELS, replace=False)]
        if not 3 <= sum(row.label == "pass" for row in drawn) <= LABELS - 3:
            continue
        goldens = Path(mkdtemp(dir=folder), "goldens.jsonl")
        append_rows(goldens, drawn)
        with patch("calibrate.optimizer.priors._fitted", return_value=fit_weights(without=family)):
            try:
                return calibrate.fit(goldens, probes=False).tolerances
            except calibrate.InputError:
                continue
    return None


def swaps(data: Path, name: str, draws: int, folder: Path) -> Iterator[Swap]:
    rng, systems = np.random.default_rng(SEED), systems_of(data, name)
    family = FAMILIES[name.removesuffix("_runs")]
    # A set of two systems has few swaps, and needs more draws to count.
    for old in systems * (draws if len(systems) > 2 else 5 * draws):
        if (tolerances := fitted(old, family, rng, folder)) is None:
            continue
        for new in systems:
            shared = [key for key in old if key in new]
            if new is old or len(shared) < FEWEST_INPUTS:
                continue
            keys = [shared[at] for at in rng.permutation(len(shared))[:MOST_INPUTS]]
            runs = [[system[key] for key in keys] for system in (old, new)]
            before, after = (fmean(row.label == "pass" for row in run) for run in runs)
            comparison = tolerances.compare(*([replace(row, label=None) for row in run] for run in runs))
            yield Swap(comparison, round(after - before, 9), {r.id: r.label for run in runs for r in run})


def trial(swap: Swap) -> Trial:
    asked = []

    def ask(row: Row) -> Label | None:
        asked.append(row.id)
        return swap.labels[row.id]

    reviewed = swap.comparison.review(ask)
    low, high = reviewed.summary()["people"]["interval"]
    covered = low - 1e-9 <= swap.truth <= high + 1e-9
    return Trial(swap.truth, swap.comparison.status, reviewed.status, len(asked), covered)


def figures(trials: Sequence[Trial]) -> dict[str, list[float]]:
    """A kind of swap is left out if the set has too few of it."""
    found = {}
    for kind, (low, high) in KINDS.items():
        swaps = [each for each in trials if low <= each.truth <= high]
        if len(swaps) >= FEWEST_SWAPS:
            found[f"{kind}, scores"] = shares([each.by_scores for each in swaps])
            found[f"{kind}, review"] = shares([each.by_review for each in swaps])
    found["labels"] = [fmean(each.asked for each in trials)]
    found["interval holds"] = [100 * fmean(each.covered for each in trials)]
    return found


def shares(statuses: list[int]) -> list[float]:
    """Red, undecided and green, in percent."""
    return [100 * statuses.count(status) / len(statuses) for status in (1, 3, 0)]


def print_results(trials: dict[str, list[Trial]]) -> None:
    heads = [f"{kind}, {way}" for kind in KINDS for way in ("scores", "review")] + [
        "labels",
        "interval holds",
    ]

    def line(title: str, names: Sequence[str]) -> list[str]:
        by_set = [figures(trials[name]) for name in names]
        columns = [[found[head] for found in by_set if head in found] for head in heads]
        cells = [
            " / ".join(f"{x:.0f}" for x in np.mean(column, axis=0)) if column else "" for column in columns
        ]
        return [title, str(sum(len(trials[name]) for name in names)), *cells]

    lines = [line(name, [name]) for name in trials]
    lines += [line(f"mean, {title}", names) for title, names in GROUPS.items()]
    print_table(["% red / undecided / green", "swaps", *heads], [*lines, line("mean", list(trials))])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--draws", type=int, default=4, help="fits for each system")
    options = parser.parse_args()
    logging.getLogger("calibrate").setLevel(logging.ERROR)
    remember_scores()
    with TemporaryDirectory() as folder:
        trials = {
            name: list(map(trial, swaps(options.data, name, options.draws, Path(folder))))
            for names in GROUPS.values()
            for name in names
        }
    print_results(trials)


if __name__ == "__main__":
    main()
