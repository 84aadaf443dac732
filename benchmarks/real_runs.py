"""The gate on runs of a real model: reruns, other prompts and models, and a faulty retriever.

    python benchmarks/real_runs.py DATA_FOLDER

The rule is fitted on runs/goldens.jsonl, and each run is compared with base_greedy. The runs' labels are a
model's, so the gate does not read them.
"""

import argparse
import sys
from itertools import permutations
from pathlib import Path

from protocol import print_table

import calibrate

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


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    folder = parser.parse_args().data / "runs"
    seeds = sorted(folder.glob("base_t07_*.jsonl"))
    columns, missed = [], False
    for checks in ([], ["wrong_number"]):
        tolerances = calibrate.fit(folder / "goldens.jsonl", checks=checks, probes=False).tolerances
        column = []
        for name, should_pass in RUNS.items():
            result = tolerances.compare(folder / "base_greedy.jsonl", folder / f"{name}.jsonl")
            kinds = ", ".join(dict.fromkeys(failure.kind for failure in result.failures))
            column.append(COLOURS[result.status] + (f": {kinds}" if kinds else ""))
            missed |= result.status != (0 if should_pass else 1)
        statuses = [tolerances.compare(old, new).status for old, new in permutations(seeds, 2)]
        columns.append([*column, f"green in {statuses.count(0)} of {len(statuses)}"])
        missed |= statuses.count(0) < 0.9 * len(statuses)
    lines = [list(line) for line in zip([*RUNS, "one seed against another"], *columns, strict=True)]
    print_table(["Run", "Default rule", "With `wrong_number`"], lines)
    if missed:
        sys.exit("A run got the wrong result.")


if __name__ == "__main__":
    main()
