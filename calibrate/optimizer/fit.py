"""A sample in; a rule and its held-out errors out."""

from dataclasses import replace
from functools import partial

from calibrate.optimizer.criteria import fit_criteria
from calibrate.optimizer.good_only import fit_good_only, fit_guaranteed_good_only, require_good_rows
from calibrate.optimizer.guarantee import Guarantee
from calibrate.optimizer.held_out import Fitted, fit_and_validate
from calibrate.optimizer.model import Fit, Model, fit_model, fit_scored
from calibrate.optimizer.objective import Objective
from calibrate.optimizer.sample import Sample
from calibrate.optimizer.second_stage.escalation import fit_two_stages
from calibrate.stats.rule import Kind


def fit_sample(sample: Sample, kind: Kind, objective: Objective, seed: int) -> Fitted:
    """Raises ``NoRule`` if no rule meets the objective. With no failing row, ``kind`` is not read."""
    if not sample.failing:
        return _from_good_rows(sample, objective, seed)
    if objective.confidence is not None:
        return _guaranteed(sample, kind, objective, seed)
    fit = rule_fit(sample, kind, objective)
    if sample.second:
        fit = partial(fit_two_stages, fit=fit, objective=objective, seed=seed)
    return fit_and_validate(sample, fit, seed)


def rule_fit(sample: Sample, kind: Kind, objective: Objective) -> Fit:
    """What fits the clauses to a sample like this one, with both labels and no guarantee."""
    if sample.criteria:
        return partial(fit_scored, partial(fit_criteria, objective=objective))
    return partial(fit_scored, partial(fit_model, kind=kind, objective=objective))


def _from_good_rows(sample: Sample, objective: Objective, seed: int) -> Fitted:
    require_good_rows(sample)
    limited = partial(fit_scored, partial(fit_good_only, objective=objective.without_confidence()))
    if objective.confidence is None:
        return fit_and_validate(sample, limited, seed)
    # A fold has too few rows for the guarantee, and shows what the limit alone gives.
    guaranteed = partial(fit_guaranteed_good_only, objective=objective)
    return fit_and_validate(sample, guaranteed, seed, fold_fit=limited)


def _guaranteed(sample: Sample, kind: Kind, objective: Objective, seed: int) -> Fitted:
    # A witness must have had no part in shaping the score, which leaves too few rows to learn from scratch.
    blank = {column.name for column in sample.columns if column.blank}
    sample = replace(
        sample, learners={name: learner for name, learner in sample.learners.items() if name not in blank}
    )
    guarantee = Guarantee.plan(sample.take(sample.distinct()[0]), kind, objective, seed)

    def fit(training: Sample, is_fold: bool = False) -> Model | None:
        training, learnt = training.learn(~guarantee.witnessed(training))
        rule = guarantee.fit(training, is_fold=is_fold)
        return Model.of(rule, training, learnt) if rule else None

    return fit_and_validate(sample, fit, seed, fold_fit=partial(fit, is_fold=True))
