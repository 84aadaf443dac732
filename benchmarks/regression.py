"""How often the gate stops a run of a healthy model and of a broken one, beside a gate on the pass rate.

    python benchmarks/regression.py DATA_FOLDER [--fits 40] [--runs 50]

Each fit takes 25 random rows. Of the inputs with two passing outputs and a failing one, a run draws
some. The old run has a passing output for each. A healthy new run has another, so every answer is reworded;
a broken one has a failing output for a fifth of them.
"""

import argparse
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np
from protocol import SEED, print_table, remember_scores
from scipy.stats import betabinom

import calibrate
from calibrate import Row, Tolerances
from calibrate.regression.sensitivity import sensitivity_of
from calibrate.stats.paired import POWER, paired_change, pass_chances
from calibrate.tolerances.gate_settings import ALPHA, MARGIN, RULE_SHARE

SETS = ("nq301", "evouna_nq", "ragtruth_qa")
LABELS, INPUTS, BROKEN = 25, 80, 0.2
POWER_INPUTS = (15, 30, 50, 80, 160, 320)


class Input(NamedTuple):
    """The indices of one input's rows."""

    good: list[int]
    bad: list[int]


class Trial:
    """One fit, with its verdict on each row that a run may draw."""

    def __init__(self, tolerances: Tolerances, rows: list[Row], inputs: list[Input]) -> None:
        self.tolerances, self.rows, self.inputs = tolerances, rows, inputs
        wanted = [index for each in inputs for index in each.good + each.bad]
        self.passed, self.margins = np.zeros(len(rows), dtype=bool), np.zeros((len(rows), 1))
        for index, verdict in zip(wanted, tolerances.check_many(rows[at] for at in wanted), strict=True):
            (blend,) = verdict.findings
            self.passed[index], self.margins[index] = verdict.passed, blend.bounds.margin(blend.value)

    def draw(self, rng: np.random.Generator, size: int, share: float) -> tuple[list[int], list[int]]:
        """The rows of an old run and a new one. Inputs repeat only if the set has too few."""
        old, new = [], []
        for place, index in enumerate(rng.choice(len(self.inputs), size, replace=size > len(self.inputs))):
            good, bad = self.inputs[index]
            first, step, wrong = rng.random(3)
            at = int(first * len(good))
            other = good[(at + 1 + int(step * (len(good) - 1))) % len(good)]
            old.append(good[at])
            new.append(bad[int(wrong * len(bad))] if place < round(share * size) else other)
        return old, new

    def gate_stops(self, old: list[int], new: list[int]) -> bool:
        """Whether the whole gate, with its guards, is anything but green."""
        runs = ([self.rows[index] for index in run] for run in (old, new))
        return self.tolerances.compare(*runs).status != 0

    def scores_fell(self, old: list[int], new: list[int]) -> bool:
        """The rule's test alone, which is quick enough for the many runs of the tables of power."""
        chances = pass_chances(self.margins[old + new])
        change = paired_change(chances[len(old) :] - chances[: len(old)], ALPHA * RULE_SHARE)
        return change.verdict == "worse" and change.mean <= -MARGIN

    def rate_missed(self, _: list[int], new: list[int]) -> bool:
        return bool(self.passed[new].sum() < self.passes_needed)

    @cached_property
    def passes_needed(self) -> int:
        """The pass-rate gate asks for as many as a healthy model reaches in 95% of runs."""
        held_out = self.tolerances.fitted.held_out
        rate, labels = held_out.false_fail_rate or 0, held_out.effective_pass or 0
        failures = betabinom(INPUTS, rate * labels + 0.5, (1 - rate) * labels + 0.5)
        return max(INPUTS - int(failures.ppf(1 - ALPHA)), 1)


Test = Callable[[Trial, list[int], list[int]], bool]


def trials(rows: list[Row], fits: int, rng: np.random.Generator) -> Iterator[Trial]:
    by_input: dict[object, Input] = defaultdict(lambda: Input([], []))
    for index, row in enumerate(rows):
        by_input[row.input_key()][row.label != "pass"].append(index)
    usable = {key: each for key, each in by_input.items() if len(each.good) > 1 and each.bad}
    # A label on a row of a run would outrank its scores.
    unlabelled = [Row(r.output, input=r.input, reference=r.reference, context=r.context) for r in rows]
    while fits:
        goldens = [rows[index] for index in rng.choice(len(rows), LABELS, replace=False)]
        if not 3 <= sum(row.label == "pass" for row in goldens) <= LABELS - 3:
            continue
        try:
            tolerances = calibrate.fit(goldens, probes=False).tolerances
        except calibrate.InputError:
            print("A fit gave no rule, and was drawn again.")
            continue
        fits -= 1
        yield Trial(tolerances, unlabelled, list(usable.values()))


def red_share(fits: list[Trial], is_red: Test, runs: int, size: int, share: float) -> float:
    rng = np.random.default_rng(SEED)
    return float(
        np.mean([is_red(trial, *trial.draw(rng, size, share)) for trial in fits for _ in range(runs)])
    )


def simulated_detectable(trial: Trial, runs: int) -> float:
    """The smallest number of broken inputs that is caught four times in five, as a share."""
    low, high = 0, INPUTS
    while high - low > 1:
        middle = (low + high) // 2
        caught = red_share([trial], Trial.scores_fell, runs, INPUTS, middle / INPUTS)
        low, high = (low, middle) if caught >= POWER else (middle, high)
    return high / INPUTS


def percent(*shares: float) -> str:
    return ", ".join(f"{share * 100:.1f}" for share in shares)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--fits", type=int, default=40)
    parser.add_argument("--runs", type=int, default=50, help="runs of each kind for each fit")
    options = parser.parse_args()
    remember_scores()
    fits = {}
    for name in SETS:
        # The tags name the system that answered, which can give the label away.
        rows = [
            replace(row, tags=(), scores={}) for row in calibrate.read_goldens(options.data / f"{name}.jsonl")
        ]
        fits[name] = list(trials(rows, options.fits, np.random.default_rng(SEED)))
        print(f"{name}: about {np.mean([len(trial.inputs) for trial in fits[name]]):.0f} inputs to draw from")

    lines = []
    for name, test in (("the gate", Trial.gate_stops), ("a pass rate", Trial.rate_missed)):
        healthy, broken = (
            [red_share(of_set, test, options.runs, INPUTS, share) for of_set in fits.values()]
            for share in (0, BROKEN)
        )
        lines.append([name, *map(percent, healthy, broken), percent(float(np.mean(broken)))])
    print_table([f"% red at {INPUTS} inputs: healthy, broken", *SETS, "mean caught"], lines)

    lines = [
        [
            name,
            *(f"{red_share(of_set, Trial.scores_fell, 25, size, BROKEN) * 100:.0f}" for size in POWER_INPUTS),
        ]
        for name, of_set in fits.items()
    ]
    print_table(["% caught by the rule's test, by inputs", *map(str, POWER_INPUTS)], lines)

    lines = []
    for name, of_set in fits.items():
        stated = np.array([sensitivity_of(trial.tolerances).detectable(INPUTS) or 1 for trial in of_set])
        simulated = np.array([simulated_detectable(trial, options.runs) for trial in of_set])
        gaps = np.abs(stated - simulated)
        figures = np.median(stated), np.median(simulated), np.median(gaps), (gaps <= 0.1).mean()
        lines.append([name, *(f"{figure * 100:.0f}" for figure in figures)])
    print_table(["Detectable %", "median stated", "median simulated", "median gap", "fits within 10"], lines)


if __name__ == "__main__":
    main()
