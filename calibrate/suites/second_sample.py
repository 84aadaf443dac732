"""A second sample for a baseline that a review accepted. Nobody reads it, so it is held to the first."""

from calibrate.display import count, some
from calibrate.regression.comparison import Comparison
from calibrate.regression.decision import UNDECIDED
from calibrate.regression.gate import Outcome
from calibrate.suites.running import Run

#: A model that samples contradicts itself now and then. For this share of the inputs, it has changed.
_TOO_MANY = 0.5


class SecondSample(Run):
    """Its journal has the calls of the first sample, which are the baseline."""

    def _held_to_baseline(self) -> Outcome:
        rows = zip(self._calls, self.rows(), strict=True)
        found = self._compare([row for call, row in rows if call.request.sample > 1])
        if cause := _cause_to_refuse(found):
            if self.journal:
                self.journal.end(may_be_accepted=False)
            return Outcome(UNDECIDED, f"The second sample was not recorded. {cause}")
        outcome = super()._held_to_baseline()
        if not (changed := found.answers.changed_facts):
            return outcome
        unread = (
            f"Read the second sample of {count(len(changed), 'input')}, whose facts differ: {some(changed)}."
        )
        return outcome._replace(headline=f"{outcome.headline} {unread}")


def _cause_to_refuse(found: Comparison) -> str:
    """Against one sample, any rewording asks for a review, so a doubt alone is no cause."""
    if failures := [each for each in found.failures if each.kind != "review"]:
        return failures[0].message
    if found.answers.contradictions_in_all >= _TOO_MANY * len(found.inputs):
        return f"It contradicts the accepted answers: {some(found.answers.changed_facts)}."
    return ""
