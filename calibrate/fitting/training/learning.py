"""Metrics that learn from labels, on their way into the optimizer and out of it."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from calibrate.goldens import Row
from calibrate.optimizer.learning import Learner, Learnt
from calibrate.optimizer.sample import Sample
from calibrate.scorers import Metric
from calibrate.tolerances import Check
from calibrate.tolerances.masking import masked_row


def is_blank(metric: Metric) -> bool:
    """Whether the metric's scores say nothing until it has learnt."""
    return metric.scorer.learns() == "from scratch"


def learnt_once(metric: Metric, rows: Sequence[Row], checks: Sequence[Check]) -> Metric:
    """The metric, frozen with all the labels if it learns once, as a judge chooses its examples.

    Learning in each fold would pay for every row in each. Such a scorer holds a row's input out itself.
    """
    if metric.scorer.learns() != "once":
        return metric
    learner = metric.learner(rows, [masked_row(row, checks) for row in rows])
    labels = np.array([row.label == "pass" for row in rows])
    learnt = learner.fit(labels, np.arange(len(rows)), np.ones(len(rows), dtype=bool))
    return replace(metric, scorer=metric.scorer.frozen(learner, learnt))


def learners_of(
    metrics: Sequence[Metric], rows: Sequence[Row], checks: Sequence[Check] = ()
) -> dict[str, Learner]:
    """A learner for each metric that has yet to learn, by name. None may store what a leak check catches."""
    learning = [metric for metric in metrics if metric.scorer.learns()]
    masked = [masked_row(row, checks) for row in rows] if learning else []
    return {metric.name: metric.learner(rows, masked) for metric in learning}


def frozen(metric: Metric, sample: Sample, tuned_with: Learnt | None = None) -> tuple[Metric, np.ndarray]:
    """The metric with what it learns from the sample's labels, and each row's score without its input.

    The frozen metric knows the golden rows by heart, so only those scores show how it does on new outputs.
    A decisive metric stores ``tuned_with``, what the rule's own search learnt, which may rest on fewer rows.
    """
    rows, places = sample.distinct()
    sample = sample.take(rows)
    learner = sample.learners[metric.name]
    learnt = learner.fit(sample.labels, sample.groups, np.ones(len(rows), dtype=bool))
    if learnt is None:
        return metric, sample.scores[metric.name][places]
    scorer = metric.scorer.frozen(learner, tuned_with if tuned_with and metric.scorer.decisive else learnt)
    return replace(metric, scorer=scorer), learnt.out_of_fold(learner)[places]
