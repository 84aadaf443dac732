"""Whether a run passes, and if not, why."""

from calibrate.regression.decision.failures import Failure
from calibrate.regression.decision.rules import FAILED, PASSED, UNDECIDED, Decision, decide

__all__ = ["FAILED", "PASSED", "UNDECIDED", "Decision", "Failure", "decide"]
