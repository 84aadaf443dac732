"""Each clause of a fitted rule, measured on the golden rows in the units in which the rule is printed."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from calibrate.fitting.metric_result import NOT_ESCALATED, MetricResult
from calibrate.stats.intervals import Interval, auc_interval
from calibrate.stats.rule import Clause, Rule
from calibrate.stats.sweep import Sweep
from calibrate.tolerances import Verdict
from calibrate.tolerances.verdict import within_bounds


def assess_clause(clause: Clause, verdicts: Sequence[Verdict], alone: Sequence[MetricResult]) -> MetricResult:
    """The clause with the scores and bounds that ``check`` uses. Its counts and curve are the whole rule's.

    If one of ``alone`` has the clause's name and bounds, its description and intervals are kept.
    """
    findings = (found for verdict in verdicts for found in (*verdict.deferred, *verdict.findings))
    scores = np.array(
        [found.value for found in findings if found.name == clause.name and not found.fixed], float
    )
    labels = np.array([verdict.row.label == "pass" for verdict in verdicts])
    result = MetricResult(clause.name, "", scores, labels, clause.bounds, None, None)
    for known in alone:
        if (known.name, known.bounds) == (clause.name, clause.bounds):
            result = replace(known, scores=scores)
    result = replace(result, rest=rest_of_rule(verdicts, clause.name), second=second_stage_outcomes(verdicts))
    return _with_auc(as_printed(result, clause))


def rest_of_rule(verdicts: Sequence[Verdict], clause: str) -> np.ndarray:
    """Each row's verdict without that clause: 1 for a pass, 0 for a fail and NaN if it is unscored."""
    without = (
        replace(each, findings=tuple(found for found in each.findings if found.fixed or found.name != clause))
        for each in verdicts
    )
    return np.array([within_bounds(each) for each in without], dtype=float)


def second_stage_outcomes(verdicts: Sequence[Verdict]) -> np.ndarray | None:
    """What ``MetricResult.second`` holds."""
    if not any(each.stage for each in verdicts):
        return None
    return np.array([each.passed if each.stage == 2 else NOT_ESCALATED for each in verdicts], dtype=float)


def influence(rule: Rule, verdicts: Sequence[Verdict]) -> dict[str, float]:
    """Each metric's share of a blend's spread, largest first. Weights alone have different scales."""
    spreads = {}
    for name, weight in rule.weights.items():
        values = [value for verdict in verdicts if (value := verdict.scores[name]) is not None]
        mean = sum(values) / max(len(values), 1)
        spreads[name] = abs(weight) * math.hypot(*(value - mean for value in values))
    total = sum(spreads.values()) or 1
    return {name: spreads[name] / total for name in sorted(spreads, key=lambda name: -spreads[name])}


def as_printed(result: MetricResult, clause: Clause) -> MetricResult:
    """In the units of the printed rule: ``words <= 50``, and not a negative lower bound."""
    scale, auc, interval = clause.shown_scale, result.auc, result.auc_interval
    low, high = (span and _divided(span, scale) for span in (result.min_range, result.max_range))
    result = replace(result, scores=result.scores / scale + 0.0, bounds=clause.bounds.divided(scale))
    if scale > 0:
        return replace(result, min_range=low, max_range=high)
    return replace(
        result,
        auc=None if auc is None else 1 - auc,
        auc_interval=interval and (1 - interval[1], 1 - interval[0]),
        min_range=high,
        max_range=low,
    )


def _divided(span: Interval, scale: float) -> Interval:
    low, high = sorted(end / scale + 0.0 for end in span)
    return low, high


def _with_auc(result: MetricResult) -> MetricResult:
    """A row that the rest of the rule stops ranks last, and one that the second stage passes, first."""
    judged = ~np.isnan(result.outcomes)
    ranks = np.unique(result.scores, return_inverse=True)[1].astype(float)
    if result.side != "band":
        worst, best = (len(ranks), -1) if result.side == "low" else (-1, len(ranks))
        ranks[result.stopped] = worst
        ranks[result.escalated] = np.where(result.outcomes[result.escalated] == 1, best, worst)
    elif result.auc is not None:
        return result
    sweep = Sweep.of(ranks[judged], result.labels[judged])
    if not sweep.passing or not sweep.failing or (result.auc is not None and result.stands_alone):
        return result
    return replace(
        result, auc=sweep.auc(), auc_interval=auc_interval(sweep.auc(), sweep.passing, sweep.failing)
    )
