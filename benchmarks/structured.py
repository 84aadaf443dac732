"""Balanced accuracy on tool calls, JSON, SQL and code after a default fit on 25 labels.

python benchmarks/structured.py DATA_FOLDER [SET ...]

Each draw runs ``calibrate.fit``, and its rule judges the rows of every other input.
"""

import argparse
import hashlib
import json
import logging
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from protocol import SEED, Scored, balanced_accuracy, print_table

import calibrate
from calibrate.fitting.training.samples import input_groups
from calibrate.goldens import Row
from calibrate.goldens.row import TOOL_CALLS
from calibrate.optimizer.sample import Sample

RENAMED = "tau_airline_renamed"
SETS = ("tau_airline", RENAMED, "pii_json", "bird_sql", "humaneval_py")
LABELS = 25


def read_rows(data: Path, name: str) -> list[Row]:
    """Only the texts, the calls, the earlier turns and the label."""
    rows = [
        Row(row.output, "", row.input, row.reference, row.context, row.label, extra=row.trace)
        for row in calibrate.read_goldens(data / f"{name.removesuffix('_renamed')}.jsonl")
    ]
    return list(map(with_tools_renamed, rows)) if name == RENAMED else rows


def with_tools_renamed(row: Row) -> Row:
    """The row with noise for each tool's name, so that only the labels show which are look-ups."""

    def renamed(calls: list[dict[str, Any]]) -> list[dict[str, Any]]:
        return [
            call | {"name": "t" + hashlib.sha256(call["name"].encode()).hexdigest()[:6]} for call in calls
        ]

    reference = json.dumps(renamed(json.loads(row.texts("reference")[0])))
    return replace(
        row, reference=reference, extra={**row.extra, TOOL_CALLS: renamed(row.extra.get(TOOL_CALLS, []))}
    )


def measure(rows: list[Row], draws: int, seed: int) -> list[str]:
    """The mean accuracy and error rates on unseen inputs, the mean estimate, and how often it covers."""
    labels = np.array([row.label == "pass" for row in rows])
    sample = Sample.of([], np.empty((len(rows), 0)), labels, input_groups(rows))
    results = []
    for drawn, unseen in Scored("", sample).draws(LABELS, draws, seed):
        try:
            fit = calibrate.fit([rows[at] for at in np.flatnonzero(drawn)], probes=False)
        except calibrate.InputError:
            results.append([0.5, 0.5, 0.5, np.nan, np.nan])  # no rule counts as chance
            continue
        verdicts = fit.tolerances.check_many(rows[at] for at in np.flatnonzero(unseen))
        passed, truth = np.array([bool(verdict) for verdict in verdicts]), labels[unseen]
        held_out = fit.summary()["held_out"]
        accuracy, (low, high) = balanced_accuracy(passed, truth), held_out["interval"]
        errors = passed[~truth].mean(), 1 - passed[truth].mean()
        results.append([accuracy, *errors, held_out["balanced_accuracy"], low <= accuracy <= high])
    return [f"{100 * mean:.1f}" for mean in np.nanmean(results, axis=0)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("sets", nargs="*", default=SETS)
    parser.add_argument("--draws", type=int, default=40)
    parser.add_argument("--seed", type=int, default=SEED)
    args = parser.parse_args()

    logging.getLogger("calibrate").setLevel(logging.ERROR)
    header = [
        "Set",
        "Balanced accuracy",
        "False passes",
        "False fails",
        "Held-out estimate",
        "Interval covers",
    ]
    lines = [[name, *measure(read_rows(args.data, name), args.draws, args.seed)] for name in args.sets]
    print_table(header, lines)


if __name__ == "__main__":
    main()
