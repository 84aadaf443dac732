"""Wording as a metric: ridge regression of the labels on the words and word pairs that outputs hold.

A model scores its own training rows far too well, so each of those gets the score of a model that never saw
its input. That has a closed form, which keeps a fit's many folds quick and free of scikit-learn's import.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from calibrate.optimizer import tuning

if TYPE_CHECKING:
    from scipy.sparse import csr_array


@dataclass(frozen=True, eq=False)
class Features:
    """The words that each output holds: wording's ``Learner``."""

    #: A line for each row, and a column for each word or pair of words.
    matrix: "csr_array"
    #: Each column's hash, in rising order.
    hashes: np.ndarray
    #: Like ``matrix``, and nonzero where the row holds the feature as everyday words: no number or name.
    learnable: "csr_array"

    def take(self, rows: np.ndarray) -> "Features":
        return Features(self.matrix[rows], self.hashes, self.learnable[rows])

    def fit(self, labels: np.ndarray, groups: np.ndarray, training: np.ndarray) -> "WordingModel | None":
        return WordingModel.fit(self, labels, groups, training)


@dataclass(frozen=True, eq=False)
class WordingModel:
    """The regression on one set of training rows."""

    #: The rows learnt from and the features that count, as positions in the whole matrix.
    rows: np.ndarray
    vocabulary: np.ndarray
    #: A line for each of those rows, centred with both labels weighing alike, and the centre.
    features: np.ndarray
    centre: np.ndarray
    labels: np.ndarray
    groups: np.ndarray

    @classmethod
    def fit(
        cls, features: Features, labels: np.ndarray, groups: np.ndarray, training: np.ndarray
    ) -> "WordingModel | None":
        """``None`` when the rows are too few to learn from."""
        rows = _learnt_from(groups, training)
        labels, groups = labels[rows], groups[rows]
        if min(len(set(groups[labels])), len(set(groups[~labels]))) < tuning.WORDING_MIN_INPUTS:
            return None
        own = features.matrix[rows]
        holders, held = features.learnable[rows].nonzero()
        inputs = np.bincount(np.unique(held * (groups.max() + 1) + groups[holders]) // (groups.max() + 1))
        # A word of one input alone says little of others.
        common = np.argsort(-inputs, kind="stable")[: min(tuning.WORDING_FEATURES, (inputs > 1).sum())]
        if not len(common):
            return None
        dense = own[:, common].toarray()
        centre = _balance(labels) @ dense / len(rows)
        return cls(rows, common, dense - centre, centre, labels, groups)

    def predict(self, features: Features) -> np.ndarray:
        """A score for each of some rows that the model was not fitted on."""
        weights = self.features.T @ self._solved[1]
        return features.matrix[:, self.vocabulary] @ weights - self.centre @ weights

    def out_of_fold(self, features: Features) -> np.ndarray:
        """A score for each row that ``fit`` was given, none of them from a model that saw the row's input."""
        (inverse, duals), scores = self._solved, self.predict(features)
        together, balance = self.groups[:, None] == self.groups, _balance(self.labels)
        left_out = self._targets - np.linalg.solve(inverse * together, duals)
        # Without a passing row the others' mean label is lower, which would count against that very row.
        scores[self.rows] = left_out - ~together @ (balance * self._targets) / (~together @ balance)
        return scores

    def weights(self, features: Features) -> tuple[dict[int, float], float]:
        """The weight of each feature that counts, by hash, and the score of an output that holds none."""
        from sklearn.linear_model import Ridge

        model = Ridge(tuning.WORDING_RIDGE).fit(self.features, self._targets, _balance(self.labels))
        weights = dict(zip(features.hashes[self.vocabulary].tolist(), model.coef_.tolist(), strict=True))
        return weights, float(-self.centre @ model.coef_)

    @property
    def _targets(self) -> np.ndarray:
        return np.where(self.labels, 1.0, -1.0)

    @cached_property
    def _solved(self) -> tuple[np.ndarray, np.ndarray]:
        """The inverse of the kernel's system, with a free intercept, and each row's coefficient."""
        ridge = np.diag(tuning.WORDING_RIDGE / _balance(self.labels))
        inverse = np.linalg.inv(self.features @ self.features.T + ridge)
        sums = inverse.sum(axis=0)
        inverse -= np.outer(sums, sums) / sums.sum()
        return inverse, inverse @ self._targets


def _balance(labels: np.ndarray) -> np.ndarray:
    """Weights with a mean of 1, under which both labels weigh alike."""
    return np.where(labels, 0.5 / labels.mean(), 0.5 / (1 - labels.mean()))


def _learnt_from(groups: np.ndarray, training: np.ndarray) -> np.ndarray:
    """The training rows; of a large set, those of its first inputs, since the work grows with the cube."""
    rows = np.flatnonzero(training)
    return rows[np.argsort(groups[rows], kind="stable")[: tuning.WORDING_ROWS]]
