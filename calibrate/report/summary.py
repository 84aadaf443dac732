"""A fit as plain data: what ``fit --json`` prints."""

from dataclasses import asdict
from typing import Any

import numpy as np

from calibrate.fitting import advice
from calibrate.fitting.classes import Confusion
from calibrate.fitting.metric_result import MetricResult
from calibrate.fitting.result import Calibration, Criterion, Probe
from calibrate.fitting.suite import check_flag
from calibrate.optimizer.held_out import Estimate
from calibrate.report import second_stage
from calibrate.stats.bounds import Bounds
from calibrate.stats.rule import Clause


def summarise(result: Calibration) -> dict[str, Any]:
    rule = result.tolerances.rule
    shape: dict[str, Any] = {"bounds": {name: asdict(bounds) for name, bounds in rule.bounds.items()}}
    if rule.kind == "criteria":
        shape = {"criteria": list(rule.bounds)}
    if result.blend:
        blend = _metric(result.blend)
        shape = {"weights": dict(rule.weights), "min": blend["min"], "min_range": blend["min_range"]}
        shape["printed"] = _printed(rule.clauses[0], result.clauses[0])
    return {
        "rows": len(result.rows),
        "pass": result.passing,
        "fail": result.failing,
        "unlabelled": result.unlabelled,
        "model_labelled": result.model_labelled,
        "status": result.held_out.status,
        "objective": str(result.objective),
        "guarantee": result.tolerances.fitted.guarantee,
        "rule": {
            "kind": rule.kind,
            "metrics": rule.metrics,
            "false_pass": result.false_pass,
            "false_fail": result.false_fail,
            "unscored": result.unscored,
            **shape,
            "checks": [check.name for check in result.tolerances.checks],
        },
        "held_out": _estimate(result.held_out),
        **({"escalate": second_stage.summary(result)} if result.second_stage else {}),
        "criteria": {criterion.name: _criterion(criterion) for criterion in result.criteria},
        "baselines": {name: _estimate(baseline) for name, baseline in result.baselines.items()},
        "metrics": {metric.name: _metric(metric) for metric in result.metrics},
        "misjudged": [
            {"id": miss.verdict.id, "label": miss.verdict.row.label, "doubt": miss.doubt}
            for miss in result.misses
        ],
        "tags": {
            entry.tag: {
                "pass": entry.passing,
                "fail": entry.failing,
                "false_pass": entry.false_pass,
                "false_fail": entry.false_fail,
            }
            for entry in result.tags
        },
        **({"confusion": _confusion(result.confusion)} if result.confusion else {}),
        "probes": {probe.name: _probe(probe) for probe in result.probes},
        "advice": [step.text for step in advice.next_steps(result)],
        "warnings": list(result.warnings),
    }


def _confusion(matrix: Confusion) -> dict[str, Any]:
    return {"classes": list(matrix.classes), "counts": list(map(list, matrix.counts))}


def _estimate(estimate: Estimate) -> dict[str, Any]:
    """What is unmeasured is ``None``."""
    values = {key: np.array(value) for key, value in asdict(estimate).items() if key != "status"}
    return {key: None if np.isnan(value).any() else value.tolist() for key, value in values.items()}


def _criterion(criterion: Criterion) -> dict[str, Any]:
    clause, result = criterion.clause, criterion.result
    return {
        "status": criterion.status,
        "pass": criterion.passing,
        "fail": criterion.failing,
        "held_out": criterion.held_out and _estimate(criterion.held_out),
        "rule": clause
        and result
        and {"metrics": list(clause.weights), "weights": clause.weights} | _metric(result),
        "printed": clause and criterion.printed and _printed(clause, criterion.printed),
        "note": criterion.note or None,
    }


def _printed(clause: Clause, result: MetricResult) -> dict[str, Any]:
    """A weighted sum as the terminal and the report show it, where the file may have the other signs."""
    return {"weights": clause.shown_weights, "auc": result.auc, **asdict(result.bounds or Bounds())}


def _metric(metric: MetricResult) -> dict[str, Any]:
    return {
        "auc": metric.auc,
        "auc_interval": metric.auc_interval and list(metric.auc_interval),
        **asdict(metric.bounds or Bounds()),
        "min_range": metric.min_range and list(metric.min_range),
        "max_range": metric.max_range and list(metric.max_range),
        "false_pass": metric.false_pass,
        "false_fail": metric.false_fail,
        "unscored": metric.unscored,
        "note": metric.note or None,
    }


def _probe(probe: Probe) -> dict[str, Any]:
    remedy = None
    if probe.remedy:
        remedy = {key: list(v) if isinstance(v, tuple) else v for key, v in vars(probe.remedy).items()}
        remedy["check"] = check_flag(probe.remedy.check)
    return {"tried": probe.tried, "passed": probe.passed, "remedy": remedy}
