"""The change in people's pass rate between two runs, from the scores and a few labels.

A Bayesian logistic model gives each output a chance that a person passes it, from its margin to the rule's
bounds, its run, and their product. The run's own terms let the labels say that a new model's scores mean
something else. Each input has a random intercept, since a hard question is hard for both runs. The posterior
is Laplace's approximation.
"""

from typing import NamedTuple

import numpy as np

#: A margin counts for at most this many times the median size.
LARGEST_MARGIN = 2.5
#: Normal priors on the log-odds: the intercept, the margin's slope, the run, and margin times run.
_PRIOR_MEANS = np.array([0.5, 1.3, 0.0, 0.0])
_PRIOR_DEVIATIONS = np.array([1.1, 0.7, 1.1, 0.4])
#: The standard deviation of the inputs' intercepts.
_INPUT_DEVIATION = 1.2
_NEWTON_STEPS, _CONVERGED = 50, 1e-6


class Outputs(NamedTuple):
    """The outputs that differ between two runs. Each array has one value for each output."""

    #: From ``scaled_margins``.
    margins: np.ndarray
    #: What its passing adds to the change in pass rate: above zero in the new run, and below in the old.
    weights: np.ndarray
    #: The number of its input, from 0.
    inputs: np.ndarray


class Posterior(NamedTuple):
    """The change in pass rate, new less old, over these very inputs."""

    mean: float
    deviation: float
    #: For each output, by how much its label is expected to lower the variance of the change.
    gains: np.ndarray


def scaled_margins(margins: np.ndarray) -> np.ndarray:
    """Each row's weakest margin in median sizes, from a column for each clause. 0 where none is known."""
    weakest = np.full(len(margins), np.nan)
    for column in margins.T:
        sizes = np.abs(column[np.isfinite(column) & (column != 0)])
        scaled = column / np.median(sizes) if len(sizes) else column
        if not (column > 0).any():  # the bound is the best score there is
            scaled = np.where(column == 0, 1.0, scaled)
        weakest = np.fmin(weakest, scaled)
    return np.nan_to_num(weakest).clip(-LARGEST_MARGIN, LARGEST_MARGIN)


class _LogOdds(NamedTuple):
    """The normal posterior of every output's log-odds. Its covariance is kept in factors, for long runs."""

    means: np.ndarray
    inputs: np.ndarray
    #: Each output's features, less what its input's intercept would absorb of them.
    features: np.ndarray
    #: Of the coefficients; and given those, of each input's intercept.
    covariance: np.ndarray
    input_variances: np.ndarray

    def variances(self) -> np.ndarray:
        shared = ((self.features @ self.covariance) * self.features).sum(axis=1)
        return shared + self.input_variances[self.inputs]

    def covariances(self, weights: np.ndarray) -> np.ndarray:
        """Of each output's log-odds with the weighted sum of them all."""
        by_input = self.input_variances * np.bincount(self.inputs, weights)
        return self.features @ (self.covariance @ (weights @ self.features)) + by_input[self.inputs]


def posterior(outputs: Outputs, labels: np.ndarray) -> Posterior:
    """``labels`` are 1 for pass, 0 for fail and NaN for none. A labelled output counts as its label."""
    if not len(labels):
        return Posterior(0.0, 0.0, np.zeros(0))
    log_odds, weights = _fit(outputs, labels), outputs.weights
    spreads = log_odds.variances()
    # MacKay's approximation of the mean chance, which is nearer a half than the chance at the mode.
    damping = 1 / np.sqrt(1 + np.pi * spreads / 8)
    chances = np.where(np.isnan(labels), _logistic(log_odds.means * damping), labels)
    variances = chances * (1 - chances)

    # A label varies with its log-odds, which it shares in part with others, and by chance of its own.
    slopes = variances * damping
    residual = np.maximum(variances - slopes**2 * spreads, 0)
    with_change = slopes * log_odds.covariances(weights * slopes) + weights * residual
    gains = np.divide(with_change**2, variances, out=np.zeros(len(labels)), where=variances > 0)
    return Posterior(float(weights @ chances), float(np.sqrt(max(weights @ with_change, 0))), gains)


def _fit(outputs: Outputs, labels: np.ndarray) -> _LogOdds:
    """By Newton's method. The inputs' intercepts are eliminated first (a Schur complement)."""
    run, inputs, known = np.sign(outputs.weights) / 2, outputs.inputs, ~np.isnan(labels)
    features = np.column_stack([np.ones(len(run)), outputs.margins, run, outputs.margins * run])
    precisions, input_precision = 1 / _PRIOR_DEVIATIONS**2, 1 / _INPUT_DEVIATION**2
    coefficients, intercepts = _PRIOR_MEANS.copy(), np.zeros(inputs.max() + 1)
    for _ in range(_NEWTON_STEPS):
        means = features @ coefficients + intercepts[inputs]
        chances = _logistic(means)
        errors, curvatures = np.where(known, labels - chances, 0), known * chances * (1 - chances)
        input_variances = 1 / (np.bincount(inputs, curvatures) + input_precision)
        cross = np.column_stack([np.bincount(inputs, curvatures * column) for column in features.T])
        absorbed = cross * input_variances[:, None]
        hessian = (features.T * curvatures) @ features - cross.T @ absorbed + np.diag(precisions)
        covariance = np.linalg.inv(hessian)

        input_gradient = np.bincount(inputs, errors) - input_precision * intercepts
        gradient = errors @ features - precisions * (coefficients - _PRIOR_MEANS)
        step = covariance @ (gradient - input_gradient @ absorbed)
        input_step = input_variances * input_gradient - absorbed @ step
        if (size := max(np.abs(step).max(), np.abs(input_step).max())) < _CONVERGED:
            break
        # A full step can overshoot when many labels contradict the prior.
        coefficients += step / max(size, 1)
        intercepts += input_step / max(size, 1)
    return _LogOdds(means, inputs, features - absorbed[inputs], covariance, input_variances)


def _logistic(log_odds: np.ndarray) -> np.ndarray:
    return (1 + np.tanh(log_odds / 2)) / 2
