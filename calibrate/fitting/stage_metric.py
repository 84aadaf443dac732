"""The metric that ``--escalate`` names, and the panel that is left for the rule before it."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from calibrate.errors import InputError
from calibrate.fitting.panel import build_metrics
from calibrate.scorers import Metric
from calibrate.scorers.meaning.entailment import DEFAULT_MODEL, Contradiction, Entailment

Settings = Mapping[str, Mapping[str, Any]]


def stage_metric(name: str | Callable[..., Any], settings: Settings) -> Metric:
    """``settings`` are the config's tables of metrics."""
    (metric,) = build_metrics([name], settings, thorough=False)
    scorer = metric.scorer
    if not isinstance(scorer, Entailment) or isinstance(scorer, Contradiction):
        return metric
    if (
        scorer.contrast is not None or scorer.model != DEFAULT_MODEL
    ):  # Another model may know no contradiction.
        return metric
    # One reading gives both of the chances that --thorough blends.
    return replace(metric, scorer=replace(scorer, contrast=True))


def first_stage_choice(names: Sequence[Any], settings: Settings, stage: Metric) -> tuple[list[Any], Settings]:
    """The named metrics and the tables of settings, less the stage's. With none left, the default applies."""
    others = [name for name in names if not _is_stage(name, settings, stage)]
    if names and not others:
        raise InputError(
            f"{stage.name} is the only metric, so there is no rule to escalate from. "
            "Name it with --escalate alone, and the default panel decides the clear rows."
        )
    return others, {name: table for name, table in settings.items() if name != stage.name}


def before_stage(metrics: Sequence[Metric], stage: Metric) -> list[Metric]:
    """The panel less the stage, and less what would run the stage's model on every row."""
    kept = [metric for metric in metrics if metric.name != stage.name and not _share_model(metric, stage)]
    if not kept:
        raise InputError(
            f"every metric runs the model of {stage.name}, so there is no cheap rule to escalate from. "
            "Add another --metric."
        )
    return kept


def _is_stage(name: Any, settings: Settings, stage: Metric) -> bool:
    (metric,) = build_metrics([name], settings, thorough=False)
    if metric.name == stage.name and metric.scorer_name != stage.scorer_name:
        raise InputError(f'two metrics are both called "{stage.name}". Give each function a name of its own.')
    return metric.name == stage.name


def _share_model(metric: Metric, stage: Metric) -> bool:
    first, second = metric.scorer, stage.scorer
    return isinstance(first, Entailment) and isinstance(second, Entailment) and first.model == second.model
