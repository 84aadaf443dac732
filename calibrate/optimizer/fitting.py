"""From a sample of scores to a rule and its held-out estimate. The benchmarks enter here."""

from dataclasses import dataclass

import numpy as np

from calibrate.errors import InputError
from calibrate.optimizer.guarantee import fit_guaranteed
from calibrate.optimizer.held_out import cross_validate, estimate
from calibrate.optimizer.model import Model
from calibrate.optimizer.objective import Objective
from calibrate.optimizer.result import Estimate
from calibrate.optimizer.rules import fit_rule
from calibrate.optimizer.sample import Sample
from calibrate.tolerances.rule import Kind


class NoRule(InputError):
    """No threshold does better than chance, or none keeps within the objective's limit."""


@dataclass(frozen=True, eq=False)
class Fitted:
    model: Model
    held_out: Estimate
    #: For each row, how far inside the bounds the fits that never saw it put it.
    margins: np.ndarray


def fit_sample(sample: Sample, kind: Kind, objective: Objective, seed: int) -> Fitted:
    guaranteed = objective.confidence is not None
    model: Model | None
    if guaranteed:
        # A fold is too small for the guarantee, so it keeps to the share of errors that was allowed.
        model, objective = fit_guaranteed(sample, kind, objective, seed)
    elif (model := fit_rule(sample, kind, objective)) is None:
        raise NoRule
    passed, margins = cross_validate(
        sample, lambda rows: fit_rule(rows, kind, objective, bands=not guaranteed), seed
    )
    return Fitted(model, estimate(sample, passed), margins)
