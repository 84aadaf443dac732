"""One metric's scores on the golden rows, and the errors and ROC curve that follow from them."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from calibrate.stats.bounds import Bounds
from calibrate.stats.intervals import Interval
from calibrate.stats.sweep import roc_curve

NOT_ESCALATED = -1.0


@dataclass(frozen=True, eq=False)
class MetricResult:
    """One metric, or the blend, with its own threshold and its errors on the golden rows."""

    name: str
    description: str
    #: A value for each labelled row; NaN where it is unscored.
    scores: np.ndarray
    #: For each labelled row, whether it is labelled pass.
    labels: np.ndarray
    #: ``None`` when no threshold separates the labels; ``note`` then says why.
    bounds: Bounds | None
    #: The chance that a passing row outscores a failing one; ``None`` if a label has no scored row.
    auc: float | None
    auc_interval: Interval | None
    #: Where 95% of the thresholds fell when the labels were resampled.
    min_range: Interval | None = None
    max_range: Interval | None = None
    note: str = ""
    #: The end that a curve takes to be good when there is no threshold to say.
    low_is_good: bool = False
    #: For a clause of the rule, what the other clauses and the fixed checks say of each row, as ``outcomes``
    #: does. The counts and the curve are then the whole rule's.
    rest: np.ndarray | None = None
    #: For a clause of a rule with a second stage, each escalated row's outcome, else ``NOT_ESCALATED``.
    second: np.ndarray | None = None

    @property
    def escalated(self) -> np.ndarray:
        """The rows whose outcome the second stage gave."""
        return np.zeros(len(self.scores), bool) if self.second is None else self.second != NOT_ESCALATED

    @property
    def stopped(self) -> np.ndarray:
        """The rows that fail whatever this score is."""
        return np.zeros(len(self.scores), bool) if self.rest is None else (self.rest == 0) & ~self.escalated

    @property
    def stands_alone(self) -> bool:
        """Whether this score decides every row."""
        return not self.stopped.any() and not self.escalated.any()

    @property
    def outcomes(self) -> np.ndarray:
        """For each row, 1 if it passes, 0 if it fails and NaN if it is unscored. No threshold passes all."""
        alone = np.where(np.isnan(self.scores), np.nan, (self.bounds or Bounds()).contains(self.scores))
        first = alone if self.rest is None else np.where(self.stopped | (alone == 0), 0.0, alone * self.rest)
        return first if self.second is None else np.where(self.escalated, self.second, first)

    @property
    def passing(self) -> np.ndarray:
        """The scores of the rows labelled pass that have an outcome."""
        return self.scores[self.labels & ~np.isnan(self.outcomes)]

    @property
    def failing(self) -> np.ndarray:
        return self.scores[~self.labels & ~np.isnan(self.outcomes)]

    @property
    def unscored(self) -> int:
        return int(np.isnan(self.outcomes).sum())

    @property
    def false_pass(self) -> int:
        return int((self.outcomes[~self.labels] == 1).sum())

    @property
    def false_fail(self) -> int:
        return int((self.outcomes[self.labels] == 0).sum())

    @property
    def side(self) -> Literal["high", "low", "band"]:
        """Which scores pass."""
        if self.bounds is None:
            return "low" if self.low_is_good else "high"
        return "high" if self.bounds.max is None else "low" if self.bounds.min is None else "band"

    @property
    def point(self) -> tuple[float, float]:
        """The threshold on the ROC plot: the shares of bad and of good outputs that it passes."""
        return self.false_pass / max(len(self.failing), 1), 1 - self.false_fail / max(len(self.passing), 1)

    def roc(self) -> tuple[np.ndarray, np.ndarray]:
        """The curve through ``point``, traced by loosening the threshold; a band widens about its middle."""
        judged, values = ~np.isnan(self.outcomes), self.scores
        if self.bounds and self.bounds.min is not None and self.bounds.max is not None:
            values = np.abs(values - (self.bounds.min + self.bounds.max) / 2)
        movable, settled = judged & ~self.stopped & ~self.escalated, self.escalated & (self.outcomes == 1)
        bad, good = roc_curve((values if self.side == "high" else -values)[movable], self.labels[movable])

        def of_all(curve: np.ndarray, label: np.ndarray) -> np.ndarray:
            # No threshold lets a stopped row through, so the curve may end short of the corner.
            # None stops a row that the second stage passed, so its first step may be a long one.
            passed = curve * (movable & label).sum() + (settled & label).sum()
            return (np.append(0, passed) if settled.any() else passed) / max((judged & label).sum(), 1)

        return of_all(bad, ~self.labels), of_all(good, self.labels)
