"""Drift: how often it fails a sampling model that has not changed, and one that slowly gets worse.

    python benchmarks/drift.py [DATA_FOLDER] [--series N]

Each run of a series is compared with the baseline, and then recorded. With DATA_FOLDER, the series are also
orders of the six seeds in runs/.
"""

import argparse
import random
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from protocol import print_table, remember_scores
from real_runs import SEEDS, bare_rows

import calibrate
from calibrate import Row, Tolerances
from calibrate.regression import gate
from calibrate.scorers import Metric
from calibrate.stats.bounds import Bounds
from calibrate.tolerances import Rule, Threshold
from calibrate.tolerances.gate_settings import GateSettings

COLUMN = "column:quality"
#: The share of the inputs whose answers are drawn again in each run. The others keep their scores.
SAMPLING = {"none": 0.0, "a fifth": 0.2, "half": 0.5}


def simulated(
    rng: random.Random, inputs: int, sampling: float, step: float, runs: int
) -> Iterator[list[Row]]:
    """Every answer is reworded in each run, and ``step`` of the inputs go wrong for good."""
    for run in range(runs):
        rows = []
        for n in range(inputs):
            is_good = rng.random() < 0.5 if n >= inputs * (1 - sampling) else n >= round(step * run * inputs)
            scores = {"quality": 0.9 if is_good else 0.1}
            rows.append(Row(f"{rng.getrandbits(40):x}", input=f"Question {n}?", scores=scores))
        yield rows


def outcomes(tolerances: Tolerances, runs: Iterable[Sequence[Row]]) -> list[tuple[bool, bool]]:
    """For each run but the first: whether it has drifted, and whether it passes."""
    found = []
    with TemporaryDirectory() as folder:
        path, settings = Path(folder, "baseline.jsonl"), GateSettings()
        for rows in runs:
            if path.exists():
                outcome = gate.hold_to_baseline(
                    tolerances, rows, path, settings, update=False, how_to_update=""
                )
                drift = outcome.comparison and outcome.comparison.runs.drift
                found.append((bool(drift and drift.is_beyond_chance), not outcome.status))
            gate.hold_to_baseline(tolerances, rows, path, settings, update=True, how_to_update="")
    return found


def line(name: str, series: Sequence[Sequence[tuple[bool, bool]]]) -> list[str]:
    drifted = [[has_drifted for has_drifted, _ in each] for each in series]
    stopped = sum(not all(passes for _, passes in each) for each in series)
    runs = f"{sum(map(sum, drifted))} of {sum(map(len, drifted))}"
    return [name, runs, f"{sum(map(any, drifted))} of {len(series)}", f"{stopped} of {len(series)}"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, nargs="?")
    parser.add_argument("--series", type=int, default=20)
    options, rng, bounds = parser.parse_args(), random.Random(0), Bounds(0.5)
    thresholds = {COLUMN: Threshold.of(Metric.build(COLUMN, None), bounds)}
    by_column = Tolerances(rule=Rule.of_bounds("single", {COLUMN: bounds}), thresholds=thresholds)
    # It stands for a rule that its labels bear out. Under an unproven one, changed answers stop the run.
    by_column.fitted = replace(by_column.fitted, status="usable")
    cases = [("Unchanged, 20 times; half of 40 inputs sample", (40, 0.5, 0.0, 21))]
    cases += [
        (f"Six steps of 2.5 points; {name} of 80 inputs sample", (80, share, 0.025, 7))
        for name, share in SAMPLING.items()
    ]
    lines = [
        line(name, [outcomes(by_column, simulated(rng, *case)) for _ in range(options.series)])
        for name, case in cases
    ]
    if options.data:
        remember_scores()
        folder = options.data / "runs"
        fitted = calibrate.fit(folder / "goldens.jsonl", probes=False).tolerances
        seeds = [
            [replace(row, label=None) for row in calibrate.read_goldens(folder / f"{name}.jsonl")]
            for name in SEEDS
        ]
        # Each seed comes first, where its luck counts most, and is followed by the others either way round.
        orders = [[(first + turn * n) % 6 for n in range(6)] for first in range(6) for turn in (1, -1)]
        lines.append(
            line("Real seeds, with a rule", [outcomes(fitted, [seeds[n] for n in order]) for order in orders])
        )
        pairs = [
            [bare_rows(folder, *(SEEDS[n] for n in order[at : at + 2])) for at in (0, 2, 4)]
            for order in orders
        ]
        lines.append(
            line(
                "Real seeds, two a run, no rule",
                [outcomes(Tolerances.without_rule(), runs) for runs in pairs],
            )
        )
    print_table(
        ["Series", "Runs that drifted", "Series that drifted", "Series stopped for any reason"], lines
    )


if __name__ == "__main__":
    main()
