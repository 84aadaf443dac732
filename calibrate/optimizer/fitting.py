"""From a sample of scores to a rule and its held-out estimate. The benchmarks enter here."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from calibrate.errors import InputError
from calibrate.optimizer.guarantee import Guarantee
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
    fit: Callable[[Sample], Model | None] = partial(fit_rule, kind=kind, objective=objective)
    if objective.confidence is not None:
        fit = Guarantee.plan(sample, kind, objective, seed).fit
    if (model := fit(sample)) is None:
        raise NoRule
    passed, margins = cross_validate(sample, fit, seed)
    return Fitted(model, estimate(sample, passed), margins)
