"""A fit as the page shows it, in the words that the terminal and the report use."""

import base64
from collections.abc import Sequence
from io import BytesIO
from typing import Any

# Not through pyplot, which would open a window's event loop in the server's thread.
from matplotlib.figure import Figure

from calibrate.api import FitResult
from calibrate.display import excerpt
from calibrate.fitting import advice
from calibrate.fitting.result import Calibration, Criterion, Miss
from calibrate.report import phrases
from calibrate.report.brief import brief
from calibrate.stats.bounds import Bounds
from calibrate.web.calls import Json
from calibrate.web.saved_fit import held_out_figures

_MOST_MISSES = 10
_TERMINAL_WIDTH = 100


def fit_view(result: Calibration) -> Json:
    public = FitResult(result)
    summary = public.summary()
    return {
        "status": summary["status"],
        "labels": phrases.labels(result),
        "verdict": advice.verdict(result),
        "guarantee": phrases.guarantee(result) if result.objective.confidence else "",
        "rows": summary["pass"] + summary["fail"],
        "rule_lines": phrases.rule_lines(result),
        "criteria": [_criterion_cells(criterion) for criterion in result.criteria],
        "held_out": held_out_figures(summary["held_out"]),
        "baselines": [
            [name, *phrases.held_out_cells(estimate)] for name, estimate in result.customary.items()
        ],
        "sensitivity": phrases.sensitivity(result),
        "metrics": [_metric_cells(name, metric) for name, metric in summary["metrics"].items()],
        "blind_spots": [
            [probe.description, f"{probe.passed} of {probe.tried}", advice.remedy(probe)]
            for probe in advice.blind_spots(result)
        ],
        "warnings": summary["warnings"],
        "advice": summary["advice"],
        "printed": "\n".join(line.plain for line in brief(result, _TERMINAL_WIDTH, (), ())),
        "plot": _plot(public),
    }


def misses_view(misses: Sequence[Miss]) -> Json:
    return {
        "misjudged": len(misses),
        "misses": [
            {"id": miss.verdict.id, "kind": miss.kind, "output": excerpt(miss.verdict.row.output, 140)}
            for miss in misses[:_MOST_MISSES]
        ],
    }


def _criterion_cells(criterion: Criterion) -> list[str]:
    estimate = criterion.held_out
    if not estimate:
        return [criterion.name, criterion.status, "–"]
    accuracy = advice.with_interval(estimate.balanced_accuracy, estimate.interval)
    return [criterion.name, criterion.status, accuracy]


def _metric_cells(name: str, metric: dict[str, Any]) -> list[str]:
    auc = "–" if metric["auc"] is None else f"{metric['auc']:.2f}"
    if metric["min"] is None and metric["max"] is None:
        return [name, "none", auc, "–", "–"]
    bounds = Bounds(metric["min"], metric["max"])
    return [name, str(bounds), auc, str(metric["false_pass"]), str(metric["false_fail"])]


def _plot(result: FitResult) -> str:
    figure = Figure(figsize=(7.5, 5), layout="constrained")
    result.plot_roc(ax=figure.subplots())
    image = BytesIO()
    figure.savefig(image, format="png", dpi=150, bbox_inches="tight")
    return base64.b64encode(image.getvalue()).decode()
