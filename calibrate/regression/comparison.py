"""The result that users get: the measurements of two runs, and the decision on them."""

from functools import cached_property
from typing import Any

from calibrate.regression import words
from calibrate.regression.decision import Failure, decide, status_of
from calibrate.regression.measurements import ComparedRow, Group, Measurements
from calibrate.regression.sensitivity import sensitivity_of


class Comparison(Measurements):
    """Get one from ``Tolerances.compare``. ``print`` it for the account that ``calibrate compare`` gives."""

    @cached_property
    def failures(self) -> list[Failure]:
        """Why the run does not pass."""
        return decide(self)

    @property
    def status(self) -> int:
        """0 passes, 1 fails, 3 is undecided."""
        return status_of(self.failures)

    @property
    def headline(self) -> str:
        return words.headline(self, self.status)

    def summary(self) -> dict[str, Any]:
        """What ``compare --json`` prints."""
        sensitivity, inputs = sensitivity_of(self.tolerances, self.alpha), len(self.moves)
        smaller = sensitivity.next_step(inputs)
        return {
            "verdict": self.verdict,
            "status": self.status,
            "failures": [failure._asdict() | {"ids": list(failure.ids)} for failure in self.failures],
            "p_value": self.change.p_value,
            "alpha": self.alpha,
            **Group.of(self.moves)._asdict(),
            "interval": list(self.change.interval),
            "worse": self.worse,
            "better": self.better,
            "detectable": sensitivity.detectable(inputs),
            "smaller": smaller and {"detectable": smaller[0], "more_inputs": smaller[1]},
            "newly_failed_checks": self.newly_broken(),
            "fell_most": [self._fall(fall) for fall in self.falls],
            "tags": {tag: group._asdict() for tag, group in self.tags().items()},
            **{key: getattr(self, key) for key in ("only_old", "only_new", "unscored_old", "unscored")},
        }

    def _fall(self, fall: ComparedRow) -> dict[str, Any]:
        new = fall.new
        about = {"id": new.id, "change": fall.difference, "failed": list(new.failed)}
        before, after = fall.texts
        texts = {"input": after.input, "old": before.output, "new": after.output}
        return about | {"reason": after.reason} | (texts if self.text else {})

    def __str__(self) -> str:
        return "\n".join([self.headline, *(each.message for each in self.failures), *words.account(self)])
