"""How small a regression a suite can notice."""

from calibrate.stats.paired import ALPHA, Sensitivity
from calibrate.tolerances.tolerances import Tolerances

#: Stands in for an error rate that no fit has measured.
ASSUMED_ERROR = 0.2


def sensitivity_of(tolerances: Tolerances, alpha: float = ALPHA) -> Sensitivity:
    if not tolerances.rule.clauses:
        return Sensitivity(0, 0, alpha)
    held_out = tolerances.fitted.held_out
    false_pass = _expected_error(held_out.false_pass_rate, held_out.effective_fail)
    return Sensitivity(false_pass, _expected_error(held_out.false_fail_rate, held_out.effective_pass), alpha)


def _expected_error(rate: float | None, labels: float | None) -> float:
    """Laplace's rule, since a dozen labels with few errors promise too much."""
    if rate is None:
        return ASSUMED_ERROR
    return (rate * labels + 1) / (labels + 2) if labels and labels > 0 else rate
