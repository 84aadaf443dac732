"""A second sample for a baseline that a review accepted. Nobody reads it, so it is held to the first."""

from dataclasses import dataclass

from calibrate.regression.decision import UNDECIDED
from calibrate.regression.gate import Outcome
from calibrate.suites.running import Run


@dataclass
class SecondSample(Run):
    """Its journal has the calls of the first sample, which are the baseline."""

    #: How often the samples of the baseline before that contradicted each other.
    usual_contradictions: int = 0

    def _held_to_baseline(self) -> Outcome:
        if cause := self._why_samples_disagree(self.usual_contradictions):
            return self._refused(cause)
        return super()._held_to_baseline()

    def _has_stale_calls(self) -> bool:
        return False  # they were reviewed, so they stay

    def _unfinished(self) -> Outcome:
        return self._refused("Too many calls failed.")

    def _refused(self, cause: str) -> Outcome:
        if self.journal:
            self.journal.discard()
        return Outcome(UNDECIDED, f"The second sample was not recorded. {cause}")
