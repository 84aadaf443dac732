"""How small a regression a suite can notice. A fit says it too, so this loads none of the gate."""

import math
from typing import TYPE_CHECKING

from calibrate.display import count
from calibrate.stats.paired import Sensitivity
from calibrate.tolerances.fields import field_reader
from calibrate.tolerances.gate_settings import ALPHA, RULE_SHARE
from calibrate.tolerances.tolerances import Tolerances

if TYPE_CHECKING:
    from calibrate.regression.measurements import Measurements

#: Stands in for an error rate that no fit has measured.
ASSUMED_ERROR = 0.2
_FEWEST_GOOD = 0.05
#: A regression is small if no more than this share of the good answers go wrong.
_SMALL_REGRESSION = 0.2


def sensitivity_of(tolerances: Tolerances, alpha: float = ALPHA) -> Sensitivity:
    """For a baseline whose answers are all good."""
    if not tolerances.rule.clauses:
        return Sensitivity(0, 0, alpha * RULE_SHARE)
    held_out = tolerances.fitted.held_out
    false_pass = _expected_error(held_out.false_pass_rate, held_out.effective_fail)
    false_fail = _expected_error(held_out.false_fail_rate, held_out.effective_pass)
    return Sensitivity(false_pass, false_fail, alpha * RULE_SHARE)


def measured_sensitivity(found: "Measurements") -> Sensitivity:
    """Only good answers can go wrong. Their share is the old pass rate, corrected for the rule's errors."""
    rule = sensitivity_of(found.tolerances, found.settings.alpha)
    separation = 1 - rule.false_pass - rule.false_fail
    if separation <= 0 or found.unasked:
        return rule
    good = (found.overall.old_pass_rate - rule.false_pass) / separation
    return rule._replace(good=min(max(good, _FEWEST_GOOD), 1.0))


def sensitivity_of_suite(tolerances: Tolerances, inputs: int) -> str:
    """How small a regression a suite will notice, before it has a baseline."""
    return in_words(tolerances, sensitivity_of(tolerances), inputs)


def in_words(tolerances: Tolerances, sensitivity: Sensitivity, inputs: int) -> str:
    share = sensitivity.detectable(inputs)
    line = _answers_needed(inputs, share, sensitivity.good)
    if step := sensitivity.next_step(inputs):
        more, smaller = count(step[1], "input"), f"{step[0] * 100:.3g}%"
        line += f" Add {more} (no labels needed), and {smaller} of the good answers would be enough."
    elif not share:
        line += " The rule errs too often for more inputs to help: label more rows."
    if field_reader(tolerances, deciding=True):
        line += " If the outputs are otherwise steady, one newly wrong field or call is enough."
    held_out = tolerances.fitted.held_out
    if not tolerances.rule.clauses:
        return f"{line} That counts only the faults that the fixed checks catch."
    if None in (held_out.false_pass_rate, held_out.false_fail_rate):
        return f"{line} That takes the rule's unmeasured error rates to be {ASSUMED_ERROR:.0%}."
    return line


def _answers_needed(inputs: int, share: float | None, good: float) -> str:
    """``share`` of the good answers must go wrong to be noticed, and ``good`` of all answers are good."""
    too_few = f"{count(inputs, 'input')} {'is' if inputs == 1 else 'are'} too few for the scores to"
    if share is None:
        return f"{too_few} be sure of any regression, even if every answer went wrong."
    answers = count(math.ceil(round(share * good * inputs, 6)), "answer")
    needed = "every good answer" if share == 1 else f"about {answers} ({share * 100:.3g}% of the good ones)"
    if share > _SMALL_REGRESSION:
        return f"{too_few} catch a small regression: {needed} would have to go wrong."
    return (
        f"For the scores to catch a regression in {count(inputs, 'input')}, {needed} would have to go wrong."
    )


def _expected_error(rate: float | None, labels: float | None) -> float:
    """Laplace's rule, since a dozen labels with few errors promise too much."""
    if rate is None:
        return ASSUMED_ERROR
    return (rate * labels + 1) / (labels + 2) if labels and labels > 0 else rate
