"""Choosing the band of rows that go to a second stage.

A Bayesian logistic model predicts the label from the rule's margin and the second stage's score. The band is
where that score can turn the prediction, so a weak stage gets a narrow one. The margins come from fits that
never saw the row: a rule's margins on its own training rows flatter it, and would narrow the band.
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from calibrate.optimizer import tuning
from calibrate.optimizer.held_out import FOLDS, fit_and_predict
from calibrate.optimizer.model import Fit, Model
from calibrate.optimizer.objective import Objective
from calibrate.optimizer.sample import Sample
from calibrate.optimizer.second_stage.two_stages import (
    Scale,
    TwoStageModel,
    class_weights,
    decide_in_stages,
    second_scores,
)
from calibrate.stats.folds import assign_folds
from calibrate.stats.stage import Stage
from calibrate.stats.sweep import Sweep

_NEWTON_STEPS = 25
#: Under a limit, the band is tried at this many places round the cut.
_PLACES = 41


def fit_two_stages(sample: Sample, fit: Fit, objective: Objective, seed: int) -> Model | None:
    """``fit`` gives the rule. It gets a stage on ``sample.second`` if the labels show that to help."""
    if (model := fit(sample)) is None:
        return None
    second, learnt = second_scores(sample)
    scores = second.values[:, 0]
    rows = ~np.isnan(scores) & ~sample.blocked & sample.scored(model.rule.reads)
    if len(set(sample.labels[rows])) < 2:
        return model
    scale, labels = Scale.of(second.take(rows)), sample.labels[rows]
    if Sweep.of(scores[rows] * np.sign(scale.unit), labels).lead() < tuning.STAGE_MIN_LEAD:
        return model
    margins = _held_out_margins(sample, fit, seed)[rows]
    intercept, slope, weight = _logistic(margins, scale.read(scores[rows]), labels, objective)
    if weight <= 0:
        return model
    width = scale.share * weight / slope
    offset = float(np.clip(-intercept / slope / width, -1, 1))
    stage: Stage | None
    if objective.limit is not None:
        stage = _within_limit(model, sample, scores, list(_candidates(model, scale, width)), objective)
    elif width >= tuning.STAGE_EVERY_ROW:
        stage = scale.stage(model, np.inf, offset)
    else:
        stage = scale.stage(model, width, offset)
    if stage is None:
        return model
    return TwoStageModel(replace(model.rule, stage=stage), model.spreads, model.learnt, learnt)


def _held_out_margins(sample: Sample, fit: Fit, seed: int) -> np.ndarray:
    margins = np.zeros(len(sample.labels))
    folds = assign_folds(sample.labels, sample.groups, FOLDS, np.random.default_rng(seed))
    for fold in np.unique(folds):
        margins[folds == fold] = fit_and_predict(sample, fit, folds == fold).margins
    return np.nan_to_num(margins).clip(-tuning.STAGE_LARGEST_MARGIN, tuning.STAGE_LARGEST_MARGIN)


def _logistic(
    margins: np.ndarray, readings: np.ndarray, labels: np.ndarray, objective: Objective
) -> tuple[float, float, float]:
    """The most probable intercept, slope of the margin and weight of the stage, by Newton's method."""
    passing_share = 1 / (1 + (objective.cost_ratio or 1.0)) if objective.goal == "overlap" else labels.mean()
    weights = class_weights(labels, passing_share) * len(labels)
    design = np.column_stack([np.ones(len(labels)), margins, readings])
    means, deviations = np.array(tuning.STAGE_PRIORS).T
    if objective.limit is not None:  # The cut is then far from where the labels balance.
        deviations[0] = tuning.STAGE_LARGEST_MARGIN
    precision, fitted = np.diag(deviations**-2), means.copy()
    for _ in range(_NEWTON_STEPS):
        chances = (1 + np.tanh(design @ fitted / 2)) / 2
        curvature = (design.T * weights * chances * (1 - chances)) @ design + precision
        gradient = design.T @ (weights * (labels - chances)) - precision @ (fitted - means)
        step = np.linalg.solve(curvature, gradient)
        fitted += step / max(np.abs(step).max(), 1)
    return float(fitted[0]), max(float(fitted[1]), tuning.STAGE_MIN_SLOPE), float(fitted[2])


def _candidates(model: Model, scale: Scale, width: float) -> Iterator[Stage]:
    """The most central come first. At the two ends, a band only mends one kind of error."""
    offsets = sorted(np.linspace(-1, 1, _PLACES).tolist(), key=abs)
    if width >= tuning.STAGE_EVERY_ROW:
        yield from (scale.stage(model, np.inf, offset) for offset in offsets)
    yield from (scale.stage(model, width, offset) for offset in offsets)


def _within_limit(
    model: Model, sample: Sample, scores: np.ndarray, stages: list[Stage], objective: Objective
) -> Stage | None:
    """The stage with the least loss on these rows, unless the rule alone has less."""
    clauses = model.predict(sample)

    def loss(passed: np.ndarray) -> float:
        passed = np.where(sample.blocked, 0.0, passed)
        good, bad = (passed[side & ~np.isnan(passed)] for side in (sample.labels, ~sample.labels))
        return float(objective.loss(bad.sum(), (1 - good).sum(), len(good), len(bad)))

    losses = [loss(decide_in_stages(model, stage, clauses, scores)[0].passed) for stage in stages]
    best = int(np.argmin(losses))
    return stages[best] if losses[best] <= loss(model.decide(sample, clauses).passed) else None
