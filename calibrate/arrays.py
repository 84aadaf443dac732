"""``fit_threshold``: one threshold, for anyone who has only numbers."""

from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from calibrate.display import count
from calibrate.errors import InputError
from calibrate.fitting.diagnosis import assess_metric
from calibrate.fitting.metric_result import MetricResult
from calibrate.fitting.suite import Suite
from calibrate.fitting.training.unscored import rows_to_fit, unscored_remedy
from calibrate.goldens.labels import LabelWords
from calibrate.optimizer.fit import fit_sample
from calibrate.optimizer.held_out import Estimate, NoRule
from calibrate.optimizer.objective import Goal
from calibrate.optimizer.sample import Sample, ScoreColumn
from calibrate.scorers import Metric
from calibrate.settings import checked
from calibrate.stats.bounds import Bounds, Direction
from calibrate.stats.intervals import Interval

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_NAME = "score"


@dataclass(frozen=True)
class ThresholdResult:
    """A score passes when ``min <= score <= max``. A side that is ``None`` accepts everything."""

    min: float | None
    max: float | None
    #: Where 95% of the thresholds fell when the labels were resampled.
    min_range: Interval | None
    max_range: Interval | None
    #: The chance that a passing row outscores a failing one: under 0.5 where low scores are good.
    auc: float
    auc_interval: Interval
    #: Errors on the given rows, and the rows left out for want of a score.
    false_pass: int
    false_fail: int
    unscored: int
    #: The errors to expect on new rows.
    held_out: Estimate
    _metric: MetricResult = field(repr=False, compare=False)

    def passes(self, scores: ArrayLike) -> Any:
        """Whether a score passes, or each of an array. NaN does not."""
        return Bounds(self.min, self.max).contains(np.asarray(scores, dtype=float))

    def plot_roc(self, ax: "Axes | None" = None) -> "Axes":
        """The ROC curve, with the threshold marked."""
        from calibrate.report.figures import plots

        plots.plot_roc(self._metric, ax := ax or plots.new_axes())
        return ax

    def plot_scores(self, ax: "Axes | None" = None) -> "Axes":
        """The two labels' scores, with the threshold drawn."""
        from calibrate.report.figures import plots

        plots.plot_scores(self._metric, ax := ax or plots.new_axes())
        return ax

    def __str__(self) -> str:
        held, (low, high) = self.held_out, self.held_out.interval
        return (
            f"{_NAME} {Bounds(self.min, self.max)}; AUC {self.auc:.2f}; held-out balanced accuracy "
            f"{held.balanced_accuracy:.0%} (95% interval {low:.0%} to {high:.0%}): {held.status}"
        )


def fit_threshold(
    labels: ArrayLike,
    scores: ArrayLike,
    *,
    direction: Direction = "either",
    pass_label: Any = None,
    groups: ArrayLike | None = None,
    objective: Goal | None = None,
    cost_ratio: float | None = None,
    max_false_pass: float | None = None,
    max_false_fail: float | None = None,
    confidence: float | None = None,
    seed: int = 0,
) -> ThresholdResult:
    """The threshold on ``scores`` that best tells the passing ``labels`` from the failing ones.

    A label is true, 1 or "pass" for a good row, unless ``pass_label`` names another value. ``direction`` is
    the good end of the scores: "higher", "lower", "band" for the middle, or "either" to let the labels say.
    Rows with equal ``groups`` share an input. The other keywords are those of ``fit``.
    """
    suite = Suite().overridden(
        objective=objective,
        cost_ratio=cost_ratio,
        max_false_pass=max_false_pass,
        max_false_fail=max_false_fail,
        confidence=confidence,
        seed=seed,
    )
    values = _numbers(scores)
    passing = _passing(_one_for_each("labels", labels, len(values)), pass_label)
    scored = ~np.isnan(values)
    if passing[scored].all() or not passing[scored].any():
        absent = "failing" if passing[scored].any() else "passing"
        raise InputError(f"there is no {absent} row with a score. A threshold needs rows of both labels.")
    column = ScoreColumn(_NAME, checked("direction", direction, Direction))
    inputs = group_numbers(groups, len(values))
    sample = Sample.of([column], values[:, None], passing, inputs, _places(values, passing))
    sample = sample.take(rows_to_fit(sample, suite.aim()))
    try:
        fitted = fit_sample(sample, "single", suite.aim(), suite.seed)
    except NoRule:
        wanted = "separates the labels" if suite.aim().limit is None else f"gives {suite.aim()}"
        raise InputError(
            f"No threshold {wanted}. {unscored_remedy(sample, suite.aim())}"
            "Check the direction, and that pass and fail are the right way round."
        ) from None
    bounds, metric = fitted.rule.clauses[0].bounds, replace(Metric.build(f"column:{_NAME}"), name=_NAME)
    found = assess_metric(metric, values, passing, suite.aim(), suite.seed, bounds)
    assert found.auc is not None and found.auc_interval is not None
    return ThresholdResult(
        min=bounds.min,
        max=bounds.max,
        min_range=found.min_range,
        max_range=found.max_range,
        auc=found.auc,
        auc_interval=found.auc_interval,
        false_pass=found.false_pass,
        false_fail=found.false_fail,
        unscored=found.unscored,
        held_out=fitted.held_out,
        _metric=found,
    )


def group_numbers(groups: ArrayLike | None, rows: int) -> np.ndarray | None:
    if groups is None:
        return None
    return np.unique(_one_for_each("groups", groups, rows).astype(str), return_inverse=True)[1]


def _places(values: np.ndarray, passing: np.ndarray) -> np.ndarray:
    """A number for each row that does not depend on the order in which the rows were given."""
    return np.argsort(np.lexsort((values, passing)))


def _one_for_each(name: str, given: ArrayLike, rows: int) -> np.ndarray:
    array = np.asarray(given)
    if array.shape != (rows,):
        raise InputError(
            f"there are {count(rows, 'score')}, and {name} has the shape {array.shape}. "
            "Give a flat list or array with one for each score."
        )
    return array


def _numbers(scores: ArrayLike) -> np.ndarray:
    try:
        values = np.asarray(scores, dtype=float)
    except (TypeError, ValueError) as error:
        raise InputError(f"the scores must be numbers ({error}). The labels come first.") from None
    if values.ndim == 2 and values.shape[1] == 1:
        values = values[:, 0]
    if values.ndim != 1:
        raise InputError(
            f"the scores have the shape {values.shape}. Give one number for each row, "
            "or use ToleranceClassifier for several."
        )
    if np.isinf(values).any():
        raise InputError(f"score {np.isinf(values).argmax()} is infinite. Give NaN for a row with no score.")
    return values


def _passing(labels: np.ndarray, pass_label: Any) -> np.ndarray:
    kinds, places = np.unique(labels.astype(str) if labels.dtype == object else labels, return_inverse=True)
    words = LabelWords([] if pass_label is None else [str(pass_label)])
    words.infer_other(kinds.tolist())
    meanings = []
    for kind in kinds.tolist():
        if not words.knows(kind) or not (meaning := words.read(kind)):
            raise InputError(
                f"the label {kind!r:.40} is neither pass nor fail. The labels come first, then the scores.\n"
                "Give true and false, 1 and 0, or two values of which pass_label= names the good one."
            )
        meanings.append(meaning == "pass")
    return np.array(meanings, dtype=bool)[places]
