"""Bounds from good rows alone: an output passes when no metric is far from what good outputs score.

Every bound lies the same number of tail lengths beyond its metric's quartile. That number comes from rows
that did not shape the tails, so the bounds share one allowance of false fails however many they are.
"""

import math
from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from calibrate.display import count
from calibrate.errors import InputError
from calibrate.optimizer.aspects import MADE_FOR_AN_ASPECT
from calibrate.optimizer.learning import Learnt
from calibrate.optimizer.model import Model, competing
from calibrate.optimizer.objective import Objective
from calibrate.optimizer.sample import Sample, ScoreColumn
from calibrate.stats.bounds import Bounds
from calibrate.stats.intervals import errors_allowed, rows_needed
from calibrate.stats.rule import Rule

MIN_ROWS = 5
#: In a panel of more metrics than this, each family gets one bound.
_CHOSEN_ON_PURPOSE = 5
#: The share of the good rows that makes up a tail.
_TAIL = 0.25
#: A tail is at least this many standard deviations long, and this share of the median or of 1.
_SPREAD_SHARE, _MIN_LENGTH = 0.3, 0.02
#: Bounds further out than this many tail lengths would catch nothing, so only a promise puts them there.
_MAX_DISTANCE = 6.0
#: The lower bound of a metric that is never negative is at least this share of the lowest good score.
_FLOOR_SHARE = 0.5
_SIGNED = ("sentiment", "warmth")
_INNER_FOLDS = 10
_SIGNIFICANT_DIGITS = 3


class _Profile(NamedTuple):
    """Where each metric's tails start, and their mean lengths: infinite on a side that is harmless."""

    low: np.ndarray
    high: np.ndarray
    under: np.ndarray
    over: np.ndarray

    @classmethod
    def of(cls, sample: Sample) -> "_Profile":
        values, columns = sample.values, sample.columns
        low, high = np.quantile(values, [_TAIL, 1 - _TAIL], axis=0)
        size = np.abs(np.median(values, axis=0))
        known_scale = np.array([bool(column.family) for column in columns])
        least = np.maximum(
            _SPREAD_SHARE * values.std(axis=0), _MIN_LENGTH * np.maximum(size, 1) * known_scale
        )
        least = np.where(least > 0, least, _MIN_LENGTH * np.where(size, size, 1))

        def length(excess: np.ndarray, harmless: str) -> np.ndarray:
            found = np.maximum(excess.clip(min=0).mean(axis=0) / _TAIL, least)
            return np.where([column.direction == harmless for column in columns], np.inf, found)

        return cls(low, high, length(low - values, "lower"), length(values - high, "higher"))

    def distance(self, values: np.ndarray) -> np.ndarray:
        """For each row, how many tail lengths out its most unusual metric lies."""
        return np.maximum((self.low - values) / self.under, (values - self.high) / self.over).max(axis=1)


def require_good_rows(sample: Sample) -> None:
    scored = competing(sample)
    if len(scored.take(scored.scored()).distinct()[0]) < MIN_ROWS:
        raise InputError(f"Bounds from good outputs alone take {MIN_ROWS} different ones. Add about 20.")


def fit_good_only(sample: Sample, objective: Objective) -> Model | None:
    """Bounds that keep within the objective's limit on these rows, and are expected to on new ones."""
    assert objective.limit is not None
    sample, learnt = sample.learn(from_scratch=False)
    sample = _one_of_each_family(sample)
    if not sample.columns or _allowance(sample, objective) < 0 or len(np.unique(sample.groups)) < 2:
        return None
    expected = math.floor(objective.limit * (len(sample.labels) + 1)) - int(sample.blocked.sum()) - 1
    unseen = _all_but(_unseen_distances(sample)[~sample.blocked], expected)
    return _model(sample, _Profile.of(sample), min(unseen, _MAX_DISTANCE), objective, learnt)


def fit_guaranteed_good_only(sample: Sample, objective: Objective) -> Model | None:
    """Bounds that keep within the limit on new rows. An unscored row cannot pass, and counts against it."""
    sample = competing(sample)
    witnesses = _witnesses(sample, objective)
    sample, learnt = sample.learn(~np.isin(sample.groups, witnesses), from_scratch=False)
    sample = _one_of_each_family(sample)
    if not sample.columns:
        return None
    sample = replace(sample, blocked=sample.blocked | ~sample.scored())
    found = _guaranteed(sample, witnesses, objective)
    return _model(sample, *found, objective, learnt) if found and _allowance(sample, objective) >= 0 else None


def _one_of_each_family(sample: Sample) -> Sample:
    usable = [index for index, column in enumerate(sample.columns) if not column.blank]
    if len(usable) > _CHOSEN_ON_PURPOSE:
        families: dict[object, int] = {}
        for index in sorted(usable, key=lambda index: sample.columns[index].scorer not in MADE_FOR_AN_ASPECT):
            column = sample.columns[index]
            families.setdefault((column.family or column.name, column.against), index)
        usable = sorted(families.values())
    return replace(sample.with_columns(usable), learners={})


def _allowance(sample: Sample, objective: Objective) -> int:
    """How many of the rows the bounds may reject, beside those that are blocked."""
    assert objective.limit is not None
    return math.floor(objective.limit * len(sample.labels) + 1e-9) - int(sample.blocked.sum())


def _model(
    sample: Sample, profile: _Profile, distance: float, objective: Objective, learnt: Mapping[str, Learnt]
) -> Model | None:
    allowed, sample = _allowance(sample, objective), sample.take(sample.scored())
    distance = max(distance, _all_but(profile.distance(sample.values)[~sample.blocked], allowed))
    low, high = profile.low - distance * profile.under, profile.high + distance * profile.over
    bounds = {
        column.name: _bounds(column, sample.values[:, index], low[index], high[index], objective)
        for index, column in enumerate(sample.columns)
    }
    bounds = {name: sides for name, sides in bounds.items() if sides != Bounds()}
    return Model.of(Rule.of_bounds("all", bounds), sample, learnt) if bounds else None


def _all_but(distances: np.ndarray, rows: int) -> float:
    """The distance that takes in all but that many rows, and at least one tail length."""
    return max(float(np.sort(distances)[::-1][min(rows, len(distances) - 1)]), 1.0) if rows >= 0 else math.inf


def _unseen_distances(sample: Sample) -> np.ndarray:
    folds = np.unique(sample.groups, return_inverse=True)[1] % _INNER_FOLDS
    distances = np.zeros(len(folds))
    for held in (folds == fold for fold in np.unique(folds)):
        distances[held] = _Profile.of(sample.take(~held)).distance(sample.values[held])
    return distances


def _witnesses(sample: Sample, objective: Objective) -> np.ndarray:
    """The inputs that are kept out of all learning, and out of the profile."""
    assert objective.limit is not None and objective.confidence is not None
    inputs = np.unique(sample.groups[~sample.prioritised])
    needed = rows_needed(objective.limit, objective.confidence)
    if len(inputs) < needed + MIN_ROWS:
        raise InputError(
            f"These labels cannot guarantee {objective}. That takes good outputs for {needed + MIN_ROWS} "
            f"inputs; there are {len(inputs)}.\n"
            f"Add {count(needed + MIN_ROWS - len(inputs), 'more input')}, or drop --confidence."
        )
    return inputs[: max(needed, len(inputs) * 2 // 3)]


def _guaranteed(sample: Sample, witnesses: np.ndarray, objective: Objective) -> tuple[_Profile, float] | None:
    """An order statistic of inputs that were chosen at random and had no part in the profile."""
    assert objective.limit is not None and objective.confidence is not None
    if not (others := ~np.isin(sample.groups, witnesses) & sample.scored()).any():
        return None
    profile = _Profile.of(sample.take(others))
    distances = np.where(sample.blocked, np.inf, profile.distance(sample.values))
    worst = np.array([distances[sample.groups == each].max() for each in witnesses])
    return profile, _all_but(worst, errors_allowed(len(witnesses), objective.limit, objective.confidence))


def _bounds(column: ScoreColumn, good: np.ndarray, low: float, high: float, objective: Objective) -> Bounds:
    """The sides that could reject something, rounded outwards."""
    if column.decisive and low > 0:
        return Bounds(min=0.5)
    built_in = column.direction != "either" or bool(column.family)
    counts = built_in and good.max() > 1 and bool((good == good.round()).all())
    if built_in and good.min() >= 0 and column.scorer not in _SIGNED and math.isfinite(low):
        if not objective.confidence:
            low = max(low, _FLOOR_SHARE * good.min())
        low = low if low > 0 else -math.inf
    if built_in and np.abs(good).max() <= 1 and good.any():  # a share, a chance or a flag
        low, high = low if low > -1 else -math.inf, high if high < 1 else math.inf
    width = max([float(np.ptp(good)), *(abs(side - good[0]) for side in (low, high) if math.isfinite(side))])
    step = 10.0 ** (math.floor(math.log10(width or 1)) + 1 - _SIGNIFICANT_DIGITS)
    if counts:
        step = max(step, 1)

    def outwards(side: float, sign: int) -> float | None:
        if not math.isfinite(side):
            return None
        return float(f"{sign * math.ceil((sign * side + column.noise) / step) * step:.12g}") + 0.0

    return Bounds(outwards(low, -1), outwards(high, 1))
