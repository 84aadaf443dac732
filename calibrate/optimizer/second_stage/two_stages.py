"""A rule with a second stage, on arrays: how the stage's scores are read, and the verdicts of both."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from calibrate.optimizer import tuning
from calibrate.optimizer.learning import Learnt
from calibrate.optimizer.model import Model, Prediction
from calibrate.optimizer.sample import Sample
from calibrate.stats.rule import Shape
from calibrate.stats.stage import Band, Stage


@dataclass(frozen=True, eq=False)
class TwoStageModel(Model):
    """A model whose rule has a stage, with what the stage's metric learnt."""

    stage_learnt: Mapping[str, Learnt]

    def decide(self, rows: Sample, clauses: Mapping[str, Prediction]) -> Prediction:
        assert self.rule.stage and rows.second
        scores = rows.second.scored_by(self.stage_learnt).values[:, 0]
        return decide_in_stages(self, self.rule.stage, clauses, scores)[0]


def decide_in_stages(
    model: Model, stage: Stage, clauses: Mapping[str, Prediction], scores: np.ndarray
) -> tuple[Prediction, np.ndarray]:
    """The verdicts of both stages together, and a mask of the rows that the second gave."""
    first = Prediction(*np.min(list(clauses.values()), axis=0))
    needed = stage.needed({name: each.margins * model.spreads[name] for name, each in clauses.items()})
    escalated = ~np.isnan(needed)
    met = stage.bounds(0.0).contains(scores - needed)
    second = np.where(np.isnan(scores), np.nan, met)
    passed = np.where(escalated, second, first.passed)
    return Prediction(passed, np.where(escalated, 2 * second - 1, first.margins)), escalated


class Scale(NamedTuple):
    """How the stage's scores are read: -1 is a typical bad row's, and 1 a typical good row's."""

    metric: str
    shape: Shape
    centre: float
    #: Below 0 where low scores are good.
    unit: float
    #: How much of the range in which a score can turn a verdict is worth a call.
    share: float = tuning.STAGE_SHARE

    @classmethod
    def of(cls, second: Sample) -> "Scale":
        """From rows of both labels, all of them scored."""
        (column,) = second.columns
        shape = Shape("logit" if column.probability else None)
        values, weights = shape.apply(second.values[:, 0]), class_weights(second.labels, 0.5)
        mean = np.average(values, weights=weights)
        deviation = np.sqrt(np.average((values - mean) ** 2, weights=weights))
        low, high = max(values.min(), mean - deviation), min(values.max(), mean + deviation)
        is_reversed = column.direction == "lower" or (
            not column.one_sided and second.sweep(column).lead() <= -tuning.STAGE_REVERSED_LEAD
        )
        scale = cls(column.name, shape, (low + high) / 2, (high - low) / 2 * (-1 if is_reversed else 1))
        if not scale.unit:
            return scale
        # A yes or no is always at an end of the scale. A graded score is not, and seldom turns a far row.
        sureness = np.average(scale.read(second.values[:, 0]) ** 2, weights=weights)
        return scale._replace(share=tuning.STAGE_SHARE * float(sureness))

    def read(self, scores: np.ndarray) -> np.ndarray:
        return np.clip((self.shape.apply(scores) - self.centre) / self.unit, -1, 1)

    def stage(self, model: Model, width: float, offset: float = 0.0) -> Stage:
        """``width`` is half the band, in standard deviations; infinite, it holds every row.

        ``offset``, from -1 to 1, makes the stage stricter: it moves the band, or with every row the cut.
        """
        side: Literal["min", "max"] = "max" if self.unit < 0 else "min"
        if np.isinf(width):
            cut = self._score(offset * self.share)
            return Stage(self.metric, {}, (cut, cut), side)
        bands = {
            name: Band(_rounded(spread * width * (1 - offset)), _rounded(spread * width * (1 + offset)))
            for name, spread in model.spreads.items()
        }
        needs = self._score(self.share), self._score(-self.share)
        return Stage(self.metric, bands, needs, side, self.shape.scale)

    def _score(self, reading: float) -> float:
        """The inverse of ``read``, with no more decimals than the scores' range calls for."""
        ends = self.centre + self.unit * np.array([reading, reading - 0.05, reading + 0.05])
        score, below, above = 1 / (1 + np.exp(-ends)) if self.shape.scale else ends
        gap = max(abs(above - below), 1e-12)
        return round(float(np.clip(score, 0, 1)), 1 - int(np.floor(np.log10(gap))))


def second_scores(sample: Sample) -> tuple[Sample, dict[str, Learnt]]:
    """The stage's scores, out of fold if its metric learns, and what it learnt."""
    assert sample.second
    return sample.second.learn()


def class_weights(labels: np.ndarray, passing_share: float) -> np.ndarray:
    """Weights that add up to 1, of which the passing rows have this share."""
    return np.where(labels, passing_share / labels.sum(), (1 - passing_share) / (~labels).sum())


def _rounded(value: float) -> float:
    return float(f"{value:.3g}")
