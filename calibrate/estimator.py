"""``ToleranceClassifier``: the optimizer as a scikit-learn estimator."""

import warnings
from collections.abc import Sequence
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import Tags
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from calibrate.arrays import group_numbers
from calibrate.errors import InputError
from calibrate.fitting.suite import RuleName, Suite
from calibrate.optimizer.fit import fit_sample
from calibrate.optimizer.held_out import Estimate, NoRule
from calibrate.optimizer.objective import Goal
from calibrate.optimizer.sample import Sample, ScoreColumn
from calibrate.settings import checked
from calibrate.stats.bounds import Direction
from calibrate.stats.rule import Rule


class ToleranceClassifier(ClassifierMixin, BaseEstimator):
    """A rule on a matrix of scores, fitted as ``calibrate fit`` fits one on columns.

    There are two classes, and the later in sorted order (1, true, "pass") is the good one. ``direction`` is
    the good end of every column, or a list with one for each: "higher", "lower", "band" or "either". The
    other parameters are the keywords of ``fit``.

    After ``fit``, ``rule_`` prints as the rule, and ``held_out_`` has the errors to expect on new rows. Both
    are ``None``, and every row fails, if no rule separates the classes.
    """

    def __init__(
        self,
        rule: RuleName = "blend",
        *,
        direction: Direction | Sequence[Direction] = "either",
        objective: Goal | None = None,
        cost_ratio: float | None = None,
        max_false_pass: float | None = None,
        max_false_fail: float | None = None,
        confidence: float | None = None,
        seed: int = 0,
    ) -> None:
        self.rule = rule
        self.direction = direction
        self.objective = objective
        self.cost_ratio = cost_ratio
        self.max_false_pass = max_false_pass
        self.max_false_fail = max_false_fail
        self.confidence = confidence
        self.seed = seed

    def fit(self, X: ArrayLike, y: ArrayLike, groups: ArrayLike | None = None) -> Self:
        """Rows with equal ``groups`` share an input, which the held-out errors allow for."""
        values, classes = validate_data(self, X, y, dtype=np.float64)
        check_classification_targets(classes)
        self.classes_ = np.unique(classes)
        if len(self.classes_) == 1:
            raise ValueError("y has one class only. A threshold needs passing and failing rows.")
        if len(self.classes_) > 2:
            raise ValueError(f"Only binary classification is supported; y has {len(self.classes_)} classes.")
        self.rule_: Rule | None = None
        self.held_out_: Estimate | None = None
        try:
            options = {key: value for key, value in self.get_params().items() if key != "direction"}
            suite = Suite().overridden(**options)
            inputs = group_numbers(groups, len(values))
            sample = Sample.of(self._columns(), values, classes == self.classes_[1], inputs)
            kind = "single" if self.n_features_in_ == 1 else self.rule
            fitted = fit_sample(sample, kind, suite.aim(), suite.seed)
        except NoRule:
            warnings.warn("No rule meets the objective, so every row fails.", ConvergenceWarning, 2)
            return self
        except InputError as error:
            raise ValueError(str(error)) from None
        self.rule_, self.held_out_ = fitted.rule, fitted.held_out
        self._spreads = [sample.spread(clause) for clause in fitted.rule.clauses]
        return self

    def decision_function(self, X: ArrayLike) -> np.ndarray:
        """How far inside the rule's bounds each row lies, in standard deviations; above 0 passes."""
        check_is_fitted(self)
        values = validate_data(self, X, dtype=np.float64, reset=False)
        if self.rule_ is None:
            return np.full(len(values), -1.0)
        scores = dict(zip(self._names(), values.T, strict=True))
        clauses = zip(self.rule_.clauses, self._spreads, strict=True)
        margins = np.min(
            [each.bounds.margin(each.score(scores)) / spread for each, spread in clauses], axis=0
        )
        # A score on the bound passes, and scikit-learn takes 0 for the other class.
        return np.where(margins == 0, np.finfo(float).tiny, margins)

    def predict(self, X: ArrayLike) -> np.ndarray:
        passed = self.decision_function(X) > 0
        return self.classes_[passed.astype(int)]

    def _names(self) -> list[str]:
        return list(getattr(self, "feature_names_in_", [f"x{index}" for index in range(self.n_features_in_)]))

    def _columns(self) -> list[ScoreColumn]:
        names = self._names()
        directions = [self.direction] * len(names) if isinstance(self.direction, str) else self.direction
        if len(directions) != len(names):
            raise InputError(f"direction has {len(directions)} entries, and X has {len(names)} columns.")
        pairs = zip(names, directions, strict=True)
        return [ScoreColumn(name, checked("direction", direction, Direction)) for name, direction in pairs]

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        return tags
