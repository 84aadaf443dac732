"""How small a regression a suite can notice."""

from calibrate.regression.measurements import RULE_SHARE, Measurements
from calibrate.stats.paired import Sensitivity
from calibrate.tolerances.gate_settings import ALPHA
from calibrate.tolerances.tolerances import Tolerances

#: Stands in for an error rate that no fit has measured.
ASSUMED_ERROR = 0.2
_FEWEST_GOOD = 0.05


def sensitivity_of(tolerances: Tolerances, alpha: float = ALPHA) -> Sensitivity:
    """For a baseline whose answers are all good."""
    if not tolerances.rule.clauses:
        return Sensitivity(0, 0, alpha * RULE_SHARE)
    held_out = tolerances.fitted.held_out
    false_pass = _expected_error(held_out.false_pass_rate, held_out.effective_fail)
    false_fail = _expected_error(held_out.false_fail_rate, held_out.effective_pass)
    return Sensitivity(false_pass, false_fail, alpha * RULE_SHARE)


def measured_sensitivity(found: Measurements) -> Sensitivity:
    """Only good answers can go wrong. Their share is the old pass rate, corrected for the rule's errors."""
    rule = sensitivity_of(found.tolerances, found.settings.alpha)
    separation = 1 - rule.false_pass - rule.false_fail
    if separation <= 0:
        return rule
    good = (found.overall.old_pass_rate - rule.false_pass) / separation
    return rule._replace(good=min(max(good, _FEWEST_GOOD), 1.0))


def _expected_error(rate: float | None, labels: float | None) -> float:
    """Laplace's rule, since a dozen labels with few errors promise too much."""
    if rate is None:
        return ASSUMED_ERROR
    return (rate * labels + 1) / (labels + 2) if labels and labels > 0 else rate
