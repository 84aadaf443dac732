"""What a threshold is chosen for."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from calibrate.errors import InputError

Goal = Literal["overlap", "accuracy", "f1"]

# Added to the loss of a threshold that breaks a limit. It outweighs any loss of one that keeps it.
OVER_LIMIT = 10.0


@dataclass(frozen=True)
class Objective:
    goal: Goal = "overlap"
    #: How many false fails one false pass is worth.
    cost_ratio: float | None = None
    max_false_pass: float | None = None
    max_false_fail: float | None = None
    confidence: float | None = None

    def __post_init__(self) -> None:
        limits = {"--max-false-pass": self.max_false_pass, "--max-false-fail": self.max_false_fail}
        for flag, rate in limits.items():
            if rate is not None and not 0 <= rate < 1:
                raise InputError(f"{flag} is {rate:g}. Give a rate from 0 to below 1, such as 0.1 for 10%.")
        if self.cost_ratio is not None and not 0 < self.cost_ratio < np.inf:
            raise InputError(f"--cost-ratio is {self.cost_ratio:g}. Give a number above 0, such as 3.")
        aims = {"--objective": None if self.goal == "overlap" else self.goal, "--cost-ratio": self.cost_ratio}
        given = [flag for flag, value in (aims | limits).items() if value is not None]
        if len(given) > 1:
            raise InputError(f"{' and '.join(given)} each decide where the threshold goes. Give only one.")
        if self.confidence is not None:
            if self.limit is None:
                raise InputError(
                    "--confidence needs a bound to guarantee. Add --max-false-pass or --max-false-fail."
                )
            if not 0.5 <= self.confidence < 1:
                raise InputError(f"--confidence is {self.confidence:g}. Give 0.5 to below 1, such as 0.95.")
            if self.limit == 0:
                raise InputError(
                    "No number of labels can guarantee a rate of 0. Allow a small one, such as 0.05."
                )

    @property
    def limit(self) -> float | None:
        return self.max_false_fail if self.max_false_pass is None else self.max_false_pass

    def without_confidence(self) -> "Objective":
        return replace(self, confidence=None)

    def loss(self, false_pass: np.ndarray, false_fail: np.ndarray, passing: int, failing: int) -> np.ndarray:
        """What these counts of errors cost; for least overlap, the sum of the two rates."""
        pass_rate, fail_rate = false_pass / max(failing, 1), false_fail / max(passing, 1)
        if self.limit is not None:
            held, free = (fail_rate, pass_rate) if self.max_false_pass is None else (pass_rate, fail_rate)
            return np.where(held > self.limit + 1e-12, OVER_LIMIT + held, free + 1e-6 * held)
        if self.goal == "accuracy":
            return 2 * (false_pass + false_fail) / (passing + failing)
        if self.goal == "f1":
            return 2 * (false_pass + false_fail) / (2 * passing - false_fail + false_pass)
        ratio = self.cost_ratio or 1.0
        return 2 * (ratio * pass_rate + fail_rate) / (ratio + 1)

    def __str__(self) -> str:
        if self.limit is not None:
            kind = "false fails" if self.max_false_pass is None else "false passes"
            sure = (
                f", with {self.confidence * 100:g}% confidence" if self.confidence else " on the golden rows"
            )
            return f"at most {self.limit * 100:g}% {kind}{sure}"
        if self.cost_ratio:
            return f"least cost, a false pass weighing {self.cost_ratio:g} times a false fail"
        return {"overlap": "least overlap", "accuracy": "best accuracy", "f1": "best F1"}[self.goal]
