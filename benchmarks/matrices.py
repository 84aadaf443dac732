"""Score matrices of the public sets: numbers and labels, with no text.

python benchmarks/matrices.py DATA_FOLDER [SET...]     # scores the sets again, into benchmarks/scores/
"""

import argparse
import csv
from pathlib import Path

import numpy as np
from protocol import FAMILIES, FOLDER, THOROUGH_SETS, read_rows

from calibrate.fitting.panel import choose_metrics
from calibrate.fitting.training.samples import input_groups, sample_of
from calibrate.scorers import score_metrics


def write_matrix(data: Path, name: str, thorough: bool) -> None:
    """Five lines describe the columns. Then each row has its input's number, its label and its scores."""
    rows = read_rows(data, name)
    usual = [metric.name for metric in choose_metrics(rows, warn=lambda _: None)]
    metrics = choose_metrics(rows, thorough=thorough, warn=lambda _: None)
    panels = ["default" if metric.name in usual else "thorough" for metric in metrics]
    if "embedding" not in usual and any(row.context for row in rows):
        # No panel embeds a long context, but a user may ask for it. It is also the baseline to beat.
        metrics, panels = [*choose_metrics(rows, ["embedding"]), *metrics], ["by name", *panels]
    sample = sample_of(rows, metrics, score_metrics(metrics, rows))
    with (FOLDER / f"{name}.csv").open("w", newline="") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(["input", "pass", *(column.name for column in sample.columns)])
        writer.writerow(["", "scorer", *(column.scorer for column in sample.columns)])
        writer.writerow(["", "against", *(column.against for column in sample.columns)])
        writer.writerow(["", "cost", *(round(column.cost) for column in sample.columns)])
        writer.writerow(["", "panel", *panels])
        for group, label, values in zip(input_groups(rows), sample.labels, sample.values, strict=True):
            writer.writerow([group, int(label), *(f"{value:.4g}" for value in np.round(values, 6))])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("sets", nargs="*", default=list(FAMILIES))
    parser.add_argument("--skip-thorough", action="store_true", help="leave out the entailment model")
    args = parser.parse_args()
    for name in args.sets:
        write_matrix(args.data, name, name in THOROUGH_SETS and not args.skip_thorough)


if __name__ == "__main__":
    main()
