"""Whether a run passes, and if not, why."""

from calibrate.regression.decision.failures import Failure
from calibrate.regression.decision.rules import FAILED, MOST_MISSING, PASSED, UNDECIDED, Decision, decide

__all__ = ["FAILED", "MOST_MISSING", "PASSED", "UNDECIDED", "Decision", "Failure", "decide"]
