"""A fitted rule with all that it learnt from its training rows, and fitting one where scores are missing."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from calibrate.optimizer.learning import Learnt
from calibrate.optimizer.objective import Objective
from calibrate.optimizer.sample import Sample
from calibrate.optimizer.search import fit_rule
from calibrate.stats.rule import Kind, Rule

#: A metric competes if it scored this share of each label's rows.
_MIN_COVERAGE = 0.5


class Prediction(NamedTuple):
    """One clause's verdict on each row. Both arrays are NaN where the row is unscored."""

    #: 1 for a pass and 0 for a fail.
    passed: np.ndarray
    #: How far inside the bounds, in standard deviations of the training rows' scores.
    margins: np.ndarray


@dataclass(frozen=True, eq=False)
class Model:
    rule: Rule
    #: By clause: the standard deviation of its score on the training rows, and what its metrics learnt.
    spreads: Mapping[str, float]
    learnt: Mapping[str, Mapping[str, Learnt]]

    @classmethod
    def of(cls, rule: Rule, training: Sample, learnt: Mapping[str, Learnt] | None = None) -> "Model":
        scored = training.take(training.scored(rule.reads))
        spreads = {clause.name: scored.spread(clause) for clause in rule.clauses}
        return cls(rule, spreads, dict.fromkeys(spreads, learnt or {}))

    def predict(self, rows: Sample) -> dict[str, Prediction]:
        """Each clause's verdicts on rows that it was not fitted on. Their labels are not read."""
        predictions = {}
        for clause in self.rule.clauses:
            scores = clause.score(rows.scored_by(self.learnt[clause.name]).scores)
            passed = np.where(np.isnan(scores), np.nan, clause.bounds.contains(scores))
            margins = clause.bounds.margin(scores) / self.spreads[clause.name]
            predictions[clause.name] = Prediction(passed, margins)
        return predictions

    def decide(self, rows: Sample, clauses: Mapping[str, Prediction]) -> Prediction:
        """The whole rule's verdicts, from what ``predict`` gave for these rows."""
        return Prediction(*np.min(list(clauses.values()), axis=0))


#: From training rows to a model, or to ``None`` if no rule meets the objective.
Fit = Callable[[Sample], Model | None]


def fit_model(sample: Sample, kind: Kind, objective: Objective, *, bands: bool = True) -> Model | None:
    """Let the metrics learn, then search for a rule. The sample has no missing score."""
    sample, learnt = sample.learn()
    rule = fit_rule(sample, kind, objective, bands=bands)
    return Model.of(rule, sample, learnt) if rule else None


def fit_scored(fit: Fit, sample: Sample) -> Model | None:
    """``fit`` on exactly the rows that its rule can score.

    The competing metrics are fitted on the rows that they all scored. If the rule has no use for a metric
    with gaps, that one leaves and the fit is redone with its rows back in.
    """
    if not np.isnan(sample.values).any():
        return fit(sample)
    sample = competing(sample)
    while can_be_fitted(sample):
        rows = sample.scored()
        model = fit(sample.take(rows))
        if model is None or (decided := sample.scored(model.rule.reads)).sum() == rows.sum():
            return model
        sample = sample.with_columns(sample.take(decided).complete_columns())
    return None


def competing(sample: Sample) -> Sample:
    """The sample with the metrics that scored half of each label; if none did, with the closest."""
    scored, labels = ~np.isnan(sample.values), sample.labels
    coverage = np.min([scored[labels == label].mean(axis=0) for label in np.unique(labels)], axis=0)
    return sample.with_columns(np.flatnonzero(coverage >= min(_MIN_COVERAGE, coverage.max())).tolist())


def can_be_fitted(sample: Sample) -> bool:
    """Whether each of its labels has a row that every metric scored."""
    return set(sample.labels[sample.scored()]) == set(sample.labels)
