"""How often a baseline test goes red for a healthy model and for a broken one, beside a pass-rate gate.

    python benchmarks/regression.py DATA_FOLDER [--fits 40] [--runs 50]

Each fit takes 25 random rows. Of the inputs with two passing outputs and a failing one, a run draws
some. The old run has a passing output for each. A healthy new run has another, so every answer is reworded;
a broken one has a failing output for a fifth of them.
"""

import argparse
import json
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
from protocol import SEED, print_table
from scipy.stats import betabinom

import calibrate
from calibrate import Row, Tolerances
from calibrate.regression.measure import chances_of
from calibrate.regression.rows import ScoredRow
from calibrate.regression.sensitivity import sensitivity_of
from calibrate.scorers import Score, score_metrics
from calibrate.stats.paired import ALPHA, POWER, paired_change
from calibrate.tolerances.tolerances import rule_metrics

SETS = ("nq301", "evouna_nq", "ragtruth_qa")
LABELS, INPUTS, BROKEN = 25, 80, 0.2
POWER_INPUTS = (15, 30, 50, 80, 160, 320)


class Input(NamedTuple):
    """The indices of one input's rows."""

    good: list[int]
    bad: list[int]


class Trial:
    """One fit, with its judgement of every row of the set."""

    def __init__(self, tolerances: Tolerances, judgements: dict[int, ScoredRow], inputs: list[Input]) -> None:
        self.tolerances, self.judgements, self.inputs = tolerances, judgements, inputs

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

    def is_worse(self, old: list[int], new: list[int]) -> bool:
        """What ``Tolerances.compare`` says, without scoring the rows again."""
        chances = chances_of([self.judgements[index] for index in old + new])
        return paired_change(chances[len(old) :] - chances[: len(old)]).verdict == "worse"

    def passes_needed(self, size: int) -> int:
        """The pass-rate gate asks for as many as a healthy model reaches in 95% of runs."""
        held_out = self.tolerances.fitted.held_out
        rate, labels = held_out.false_fail_rate or 0, held_out.effective_pass or 0
        failures = betabinom(size, rate * labels + 0.5, (1 - rate) * labels + 0.5)
        return max(size - int(failures.ppf(1 - ALPHA)), 1)


def trials(rows: list[Row], fits: int, rng: np.random.Generator) -> Iterator[Trial]:
    by_input: dict[object, Input] = defaultdict(lambda: Input([], []))
    for index, row in enumerate(rows):
        by_input[row.input_key()][row.label != "pass"].append(index)
    usable = {key: own for key, own in by_input.items() if len(own.good) > 1 and own.bad}
    wanted = [index for own in usable.values() for index in own.good + own.bad]
    scored: dict[str, list[Score]] = {}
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
        scores = {}
        for metric in rule_metrics(tolerances):
            key = json.dumps(metric.signature(), sort_keys=True, default=str)
            if key not in scored:
                scored[key] = list(score_metrics([metric], [rows[index] for index in wanted])[metric.name])
            scores[metric.name] = scored[key]
        verdicts = tolerances.judge([rows[index] for index in wanted], scores)
        judgements = {}
        for index, verdict in zip(wanted, verdicts, strict=True):
            judgements[index] = ScoredRow.of(verdict, index)
        yield Trial(tolerances, judgements, list(usable.values()))


def red_shares(fits: list[Trial], runs: int, size: int, share: float) -> tuple[float, float]:
    """How often the baseline test, and the pass-rate gate, go red."""
    rng, red = np.random.default_rng(SEED), []
    for trial in fits:
        needed = trial.passes_needed(size)
        for _ in range(runs):
            old, new = trial.draw(rng, size, share)
            passed = sum(trial.judgements[index].passed is True for index in new)
            red.append((trial.is_worse(old, new), passed < needed))
    baseline, gate = np.mean(red, axis=0)
    return baseline, gate


def simulated_detectable(trial: Trial, runs: int) -> float:
    """The smallest number of broken inputs that is caught four times in five, as a share."""
    low, high = 0, INPUTS
    while high - low > 1:
        middle = (low + high) // 2
        caught = red_shares([trial], runs, INPUTS, middle / INPUTS)[0]
        low, high = (low, middle) if caught >= POWER else (middle, high)
    return high / INPUTS


def require_agreement(trial: Trial, rows: list[Row]) -> None:
    """The short cut of ``Trial.is_worse`` must give what users get."""
    rng = np.random.default_rng(SEED)
    for share in (0, 0.2, 0.8):
        old, new = trial.draw(rng, min(len(trial.inputs), 30), share)
        real = trial.tolerances.compare([rows[index] for index in old], [rows[index] for index in new])
        assert (real.verdict == "worse") == trial.is_worse(old, new)


def percent(*shares: float) -> str:
    return ", ".join(f"{share * 100:.1f}" for share in shares)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--fits", type=int, default=40)
    parser.add_argument("--runs", type=int, default=50, help="runs of each kind for each fit")
    options = parser.parse_args()
    fits = {}
    for name in SETS:
        # The tags name the system that answered, which can give the label away.
        rows = [
            replace(row, tags=(), scores={}) for row in calibrate.read_goldens(options.data / f"{name}.jsonl")
        ]
        fits[name] = list(trials(rows, options.fits, np.random.default_rng(SEED)))
        require_agreement(fits[name][0], rows)
        print(f"{name}: about {np.mean([len(trial.inputs) for trial in fits[name]]):.0f} inputs to draw from")

    healthy, broken = (
        np.array([red_shares(own, options.runs, INPUTS, share) for own in fits.values()])
        for share in (0, BROKEN)
    )
    lines = [
        [test, *map(percent, healthy[:, at], broken[:, at]), percent(broken[:, at].mean())]
        for at, test in enumerate(("baseline test", "pass-rate gate"))
    ]
    print_table([f"% red at {INPUTS} inputs: healthy, broken", *SETS, "mean caught"], lines)

    lines = [
        [name, *(f"{red_shares(own, options.runs // 2, size, BROKEN)[0] * 100:.0f}" for size in POWER_INPUTS)]
        for name, own in fits.items()
    ]
    print_table(["% caught, by inputs", *map(str, POWER_INPUTS)], lines)

    lines = []
    for name, own in fits.items():
        stated = np.array([sensitivity_of(trial.tolerances).detectable(INPUTS) or 1 for trial in own])
        simulated = np.array([simulated_detectable(trial, options.runs) for trial in own])
        gaps = np.abs(stated - simulated)
        figures = np.median(stated), np.median(simulated), np.median(gaps), (gaps <= 0.1).mean()
        lines.append([name, *(f"{figure * 100:.0f}" for figure in figures)])
    print_table(["Detectable %", "median stated", "median simulated", "median gap", "fits within 10"], lines)


if __name__ == "__main__":
    main()
