"""The run of one of several candidates. It goes through the gate, and records nothing."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field

from calibrate.errors import InputError
from calibrate.goldens import Row
from calibrate.regression import gate
from calibrate.regression.comparison import Comparison
from calibrate.regression.decision import UNDECIDED
from calibrate.regression.gate import Outcome
from calibrate.regression.history.drift import with_drift
from calibrate.regression.origin import Origin
from calibrate.suites.candidates import kept
from calibrate.suites.candidates.sharing import as_one_of
from calibrate.suites.candidates.table import never_a_pass
from calibrate.suites.preparing import command_for
from calibrate.suites.running import Run


@dataclass
class CandidateRun(Run):
    """Against the suite's baseline."""

    #: How many candidates are compared.
    among: int = 1

    def _held_to_baseline(self) -> Outcome:
        entry, rows = self.suite.entry, self.rows()
        alone = with_drift(self._compare(rows), entry.baseline)
        # A checkout that cannot be written to cannot be reviewed in either.
        with suppress(InputError, OSError):
            kept.keep(alone, rows, entry.baseline, str(entry.function))
        found = as_one_of(self.among, alone, entry.baseline)
        return Outcome(found.status, found.headline, found)

    def _how_to_review(self) -> str:
        return command_for("review", self.suite.entry, "--function", str(self.suite.entry.function))


@dataclass
class RunWithNoBaseline(Run):
    """Against the rows of the first candidate. That one has none to be compared with."""

    among: int = 1
    first: Sequence[Row] = field(default_factory=list)

    def _held_to_baseline(self) -> Outcome:
        if not self.first:
            return Outcome(UNDECIDED, "UNDECIDED: there is no baseline, so this run stands in for one.")
        found = as_one_of(self.among, self._compare(self.rows()))
        unproven = f"UNDECIDED: there is no baseline. Against the first candidate, {found.headline}"
        return Outcome(never_a_pass(found.status), found.headline if found.status else unproven, found)

    def _ask_again(self) -> list[str]:
        return super()._ask_again() if self.first else []

    def _compare(self, rows: Sequence[Row]) -> Comparison:
        entry = self.suite.entry
        review = f"{command_for('review', entry)} (once a baseline is recorded, and this has been run again)"
        return gate.compare(
            self.suite.tolerances, self.first, rows, entry.settings(), Origin(how_to_review=review)
        )
