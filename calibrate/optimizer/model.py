"""A fitted rule in array form, quick enough to refit in every fold."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from calibrate.scorers import Metric
from calibrate.scorers.metric import LOGIT_LIMIT
from calibrate.stats.bounds import Bounds
from calibrate.stats.sweep import Sweep

# What float32 noise in a model's output comes to, in log-odds.
_LOGIT_NOISE = 1e-4


@dataclass(frozen=True)
class Term:
    """One metric's part in a score."""

    column: int
    weight: float = 1.0
    logit: bool = False
    around: float | None = None

    def read(self, values: np.ndarray) -> np.ndarray:
        """The unweighted values of the metric that ``metric`` gives."""
        column = values[:, self.column]
        if self.logit:
            held = np.clip(column, LOGIT_LIMIT, 1 - LOGIT_LIMIT)
            column = np.log(held / (1 - held))
        return column if self.around is None else np.abs(column - self.around)

    def metric(self, metrics: Sequence[Metric]) -> Metric:
        """The metric itself, or a reshaped one under a name of its own."""
        metric = metrics[self.column]
        if self.logit:
            metric = replace(metric, name=f"{metric.name}_logit", scale="logit")
        if self.around is not None:
            metric = replace(metric, name=f"{metric.name}_distance", around=self.around)
        return metric

    def noise(self, metrics: Sequence[Metric]) -> float:
        return abs(self.weight) * (_LOGIT_NOISE if self.logit else metrics[self.column].scorer.noise)


@dataclass(frozen=True)
class Gate:
    """Bounds on a weighted sum. A single metric's threshold is a gate with one term of weight 1."""

    terms: tuple[Term, ...]
    bounds: Bounds

    def scores(self, values: np.ndarray) -> np.ndarray:
        return sum((term.weight * term.read(values) for term in self.terms), np.zeros(len(values)))

    def noise(self, metrics: Sequence[Metric]) -> float:
        return sum(term.noise(metrics) for term in self.terms)

    def clear_of(self, values: np.ndarray, metrics: Sequence[Metric]) -> "Gate":
        """A gate fitted on some of these rows, with each bound moved to the middle of a gap among all."""
        sweep = Sweep.of(self.scores(values), np.zeros(len(values), dtype=bool), self.noise(metrics))
        sides = {side: sweep.cut(sweep.nearest_gap(at)) for side, at in self.bounds.to_table().items()}
        return replace(self, bounds=Bounds(**sides))

    def margins(self, values: np.ndarray) -> np.ndarray:
        """How far inside the bounds each row lies, in standard deviations of the score."""
        scores, low, high = self.scores(values), self.bounds.min, self.bounds.max
        inside = np.minimum(
            np.inf if low is None else scores - low, np.inf if high is None else high - scores
        )
        return inside / (scores.std() or 1.0)


#: Gates that must all hold.
Model = tuple[Gate, ...]


def accepts(model: Model, values: np.ndarray) -> np.ndarray:
    passed = np.ones(len(values), dtype=bool)
    for gate in model:
        passed &= gate.bounds.contains(gate.scores(values))
    return passed
