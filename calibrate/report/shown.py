"""Which of a fit's results get a line in the table of metrics, and plots."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from calibrate.fitting.metric_result import MetricResult
from calibrate.fitting.result import Calibration
from calibrate.optimizer.second_stage.trade_off import Point
from calibrate.report import second_stage
from calibrate.stats.intervals import Interval

#: The name of a rule of one metric, where fixed checks make its errors differ from that metric's.
WHOLE_RULE = "whole rule"


class TradeOff(NamedTuple):
    """Held-out accuracy against the share of rows that go to a second stage."""

    metric: str
    curve: Sequence[Point]
    #: The fit's own choice. The share is ``None`` if it chose no band.
    share: float | None
    accuracy: float
    interval: Interval


class FitPlots(NamedTuple):
    """All that a fit's figures show. It holds none of the rows' text, and none of the user's code."""

    metrics: list[MetricResult]
    #: The names of those that the rule reads.
    in_rule: set[str]
    trade_off: TradeOff | None

    @classmethod
    def of(cls, calibration: Calibration) -> "FitPlots":
        rule = calibration.tolerances.rule
        in_rule = {WHOLE_RULE, *rule.bounds, *rule.metrics, *([rule.stage.metric] if rule.stage else [])}
        return cls(plotted(calibration), in_rule, _trade_off(calibration))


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


def _trade_off(calibration: Calibration) -> TradeOff | None:
    """Where nearly all rows of a label were picked by their scores, accuracy is unmeasured."""
    second, held_out = calibration.second_stage, calibration.held_out
    if not second or not second.curve or math.isnan(held_out.balanced_accuracy):
        return None
    share = second_stage.share(calibration) if calibration.tolerances.rule.stage else None
    return TradeOff(second.metric.name, second.curve, share, held_out.balanced_accuracy, held_out.interval)
