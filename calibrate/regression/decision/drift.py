"""The part of the decision that is about drift from the last reviewed run."""

from calibrate.regression.decision.failures import Failure
from calibrate.regression.decision.labels import TOO_FEW_LABELS
from calibrate.regression.limits import words
from calibrate.regression.measurements import Measurements


def with_drift_failures(found: Measurements, failures: list[Failure]) -> list[Failure]:
    """What already fails against the baseline is not said twice."""
    if (drift := found.runs.drift) is None:
        return failures
    if drift.outcome == "settled":
        # That review's labels are on the anchor's outputs, and too few to compare with the baseline's.
        failures = [failure for failure in failures if failure != TOO_FEW_LABELS]
    added = []
    if drift.is_beyond_chance and not any(failure.kind == "regression" for failure in failures):
        added.append(
            Failure("floor" if drift.outcome == "fell" else "review", words.drifted(drift), drift.ids)
        )
    over = {each.budget for each in found.runs.spendings if each.outcome == "over"}
    added += [
        Failure("budget", words.crept(each), each.ids)
        for each in drift.over_budget
        if each.budget not in over
    ]
    return [*failures, *added]
