"""The gate on runs of a real model: reruns, other prompts and models, and a faulty retriever.

    python benchmarks/real_runs.py DATA_FOLDER

The three tables are for a rule fitted on runs/goldens.jsonl, for no rule, and for a rule fitted on approved
answers. The last two take the references out. The runs' labels are a model's, so the gate is not given them.
"""

import argparse
import sys
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cache
from itertools import combinations, permutations
from pathlib import Path

from protocol import print_table, remember_scores

import calibrate
from calibrate import Row, Tolerances

#: Whether each run should pass.
RUNS = {
    "harmless_greedy": True,
    "flan_greedy": True,
    "harmful_greedy": False,
    "smol135_greedy": False,
    "retr_offbyone_greedy": False,
    "retr_partial_greedy": False,
    "retr_stale_greedy": False,
}
COLOURS = {0: "green", 1: "red", 3: "undecided"}
SEEDS = [f"base_t07_s{seed}" for seed in range(1, 7)]
UNCHANGED = "another seed"
#: The baselines to compare with, each a list of runs.
BASELINES: dict[str, Sequence[Sequence[str]]] = {
    "Greedy, twice": [["base_greedy"] * 2],
    "One seed": list(combinations(SEEDS, 1)),
    "Two seeds": list(combinations(SEEDS, 2)),
    "Three seeds": list(combinations(SEEDS, 3)),
}


def with_references(folder: Path) -> bool:
    """Each run against base_greedy. Returns whether every result was right."""
    columns, right = [], True
    for checks in ([], ["wrong_number"]):
        tolerances = calibrate.fit(folder / "goldens.jsonl", checks=checks, probes=False).tolerances
        column = []
        for name, should_pass in RUNS.items():
            result = tolerances.compare(folder / "base_greedy.jsonl", folder / f"{name}.jsonl")
            kinds = ", ".join(dict.fromkeys(failure.kind for failure in result.failures))
            column.append(COLOURS[result.status] + (f": {kinds}" if kinds else ""))
            right &= result.status == (0 if should_pass else 1)
        files = [folder / f"{seed}.jsonl" for seed in SEEDS]
        statuses = [tolerances.compare(old, new).status for old, new in permutations(files, 2)]
        columns.append([*column, f"green in {statuses.count(0)} of {len(statuses)}"])
        right &= statuses.count(0) >= 0.9 * len(statuses)
    lines = [list(line) for line in zip([*RUNS, "one seed against another"], *columns, strict=True)]
    print_table(["Run", "Default rule", "With `wrong_number`"], lines)
    return right


def without_references(folder: Path, tolerances: Tolerances, title: str) -> bool:
    """Returns whether, against two seeds, another is green nine times in ten and the harmful prompt never."""
    counts: dict[tuple[str, str], Counter[int]] = {}
    for name in (UNCHANGED, *RUNS):
        for kind, baselines in BASELINES.items():
            runs = SEEDS if name == UNCHANGED else [name]
            pairs = [(old, new) for old in baselines for new in runs if new not in old]
            counts[name, kind] = Counter(
                tolerances.compare(bare_rows(folder, *old), bare_rows(folder, new)).status
                for old, new in pairs
            )
    lines = [[name, *(_cell(counts[name, kind]) for kind in BASELINES)] for name in (UNCHANGED, *RUNS)]
    print_table([f"{title}: green / undecided / red", *BASELINES], lines)
    unchanged, harmful = counts[UNCHANGED, "Two seeds"], counts["harmful_greedy", "Two seeds"]
    return unchanged[0] >= 0.9 * unchanged.total() and not harmful[0]


@cache
def bare_rows(folder: Path, *names: str) -> list[Row]:
    rows = (row for name in names for row in calibrate.read_goldens(folder / f"{name}.jsonl"))
    return [replace(row, reference=None, label=None, labelled_by=None) for row in rows]


def fitted_on_approved_answers(goldens: Iterable[Row]) -> Tolerances:
    """Without the passages too, or the fit would compare the outputs with those."""
    rows = [replace(row, reference=None, context=None) for row in goldens]
    tolerances = calibrate.fit(rows, probes=False).tolerances
    if not tolerances.needs_approved_answers:
        sys.exit("The fit did not use approved answers.")
    return tolerances


def _cell(statuses: Counter[int]) -> str:
    return " / ".join(str(statuses[status]) for status in (0, 3, 1))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    folder = parser.parse_args().data / "runs"
    remember_scores()
    right = [with_references(folder), without_references(folder, Tolerances.without_rule(), "No rule")]
    approved = fitted_on_approved_answers(calibrate.read_goldens(folder / "goldens.jsonl"))
    if not all([*right, without_references(folder, approved, "Approved answers")]):
        sys.exit("A run got the wrong result.")


if __name__ == "__main__":
    main()
