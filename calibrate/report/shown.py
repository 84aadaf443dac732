"""Which of a fit's results get a line in the table of metrics, and plots."""

from dataclasses import replace

from calibrate.fitting.result import Calibration, MetricResult

#: The name of a rule of one metric, where fixed checks make its errors differ from that metric's.
WHOLE_RULE = "whole rule"


def plotted(calibration: Calibration) -> list[MetricResult]:
    """The rule's clause if it has just one, or else each criterion on its own labels; then every metric."""
    metrics = calibration.metrics
    if calibration.tolerances.rule.kind == "criteria":
        return [*(each.printed for each in calibration.criteria if each.printed), *metrics]
    if len(calibration.clauses) > 1:
        return list(metrics)
    (whole,) = calibration.clauses
    if calibration.blend:
        return [whole, *metrics]
    if whole.escalated.any():
        return [replace(whole, name=WHOLE_RULE, description=f"{whole.name} and the second stage."), *metrics]
    if whole.rest is not None and (whole.rest != 1).any():
        return [replace(whole, name=WHOLE_RULE, description=f"{whole.name} and the fixed checks."), *metrics]
    return [whole, *(metric for metric in metrics if metric.name != whole.name)]
