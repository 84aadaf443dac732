"""How long a review takes to come up with its next question: ``python benchmarks/review_speed.py [INPUTS]``.

Each wait runs from one label to the next question, and includes saving the label. It is set against the
comparison itself, which is what a review would cost if it started afresh for each label. It exits with 1 if
the longest wait is over the budget.
"""

import json
import random
import sys
from itertools import pairwise
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from time import perf_counter

from protocol import SEED, print_table

import calibrate
from calibrate import Row
from calibrate.goldens.labels import Label

BUDGET_SECONDS = 0.2
#: By the kind of change: the share of answers that change, of those that are then bad, and of empty ones.
CHANGES = {
    "a swap": (1.0, 0.28, 0.0),
    "a swap that trips a guard": (1.0, 0.1, 0.01),
    "a few": (0.05, 0.3, 0.0),
}


def answer(chance: random.Random, reference: str, is_good: bool) -> str:
    kept = 0.85 if is_good else 0.6
    return " ".join(word if chance.random() < kept else word[::-1] for word in reference.split()) + "."


def waits(folder: Path, inputs: int, changed: float, bad: float, empty: float) -> tuple[float, list[float]]:
    """The seconds that the comparison took, and those before each question."""
    chance = random.Random(SEED)
    vocabulary = ["".join(chance.choices("abcdefghijklmnop", k=chance.randint(3, 8))) for _ in range(5000)]
    labels: dict[str, Label] = {"": "fail"}
    old, new = [], []

    def output(reference: str, bad: float) -> str:
        is_good = chance.random() >= bad
        text = answer(chance, reference, is_good)
        labels[text] = "pass" if is_good else "fail"
        return text

    for number in range(inputs):
        reference = " ".join(chance.choices(vocabulary, k=60))
        old.append({"input": f"Question {number}", "reference": reference, "output": output(reference, 0.2)})
        later = "" if chance.random() < empty else output(reference, bad)
        new.append(old[-1] | ({"output": later} if chance.random() < changed else {}))
    for name, rows in (("old", old), ("new", new)):
        (folder / f"{name}.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    goldens = [row | {"label": labels[row["output"]]} for row in old[:40]]
    tolerances = calibrate.fit(goldens, metrics=["word_recall"], probes=False).tolerances

    started = perf_counter()
    comparison = tolerances.compare(folder / "old.jsonl", folder / "new.jsonl")
    times = [perf_counter()]

    def ask(row: Row) -> Label:
        times.append(perf_counter())
        return labels[row.output]

    comparison.review(ask)
    return times[0] - started, [later - earlier for earlier, later in pairwise(times)]


def main() -> None:
    inputs, lines, longest = int(sys.argv[1]) if sys.argv[1:] else 1000, [], 0.0
    for name, shares in CHANGES.items():
        with TemporaryDirectory() as folder:
            whole, seconds = waits(Path(folder), inputs, *shares)
        figures = (f"{median(seconds):.3f}", f"{max(seconds):.3f}", f"{whole / median(seconds):.0f}")
        lines.append([name, str(len(seconds)), *figures])
        longest = max(longest, *seconds)
    print_table(
        [f"{inputs:,} inputs", "questions", "median s", "longest s", "times faster than comparing"], lines
    )
    sys.exit(longest > BUDGET_SECONDS)


if __name__ == "__main__":
    main()
