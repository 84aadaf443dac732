"""Wording as a metric: ridge regression of the labels on the words and word pairs that outputs hold.

A model scores its own training rows far too well, so each of those gets the score of a model that never saw
its input. That has a closed form, which keeps a fit's many folds quick and free of scikit-learn's import.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from calibrate.optimizer import tuning


@dataclass(frozen=True, eq=False)
class Features:
    """The words and word pairs that each output holds: wording's ``Learner``.

    A row lists its features as positions in ``hashes``. A fold slices that quicker than a sparse matrix.
    """

    #: Each feature's hash, in rising order.
    hashes: np.ndarray
    #: An array for each row: its features, their sizes, and those of them that hold no number or name.
    held: list[np.ndarray]
    sizes: list[np.ndarray]
    learnable: list[np.ndarray]

    def take(self, rows: np.ndarray) -> "Features":
        kept = np.arange(len(self.held))[rows]
        lists = ([each[at] for at in kept] for each in (self.held, self.sizes, self.learnable))
        return Features(self.hashes, *lists)

    def commonest(self, groups: np.ndarray) -> np.ndarray:
        """The learnable features that most inputs have. A word of one input alone says little of others."""
        inputs = groups.max() + 1
        pairs = np.sort(np.concatenate(self.learnable) * inputs + groups[_row_of_each(self.learnable)])
        counts = np.bincount(pairs[np.diff(pairs, prepend=-1) > 0] // inputs)
        shared = np.flatnonzero(counts > 1)
        return shared[np.argsort(-counts[shared], kind="stable")[: tuning.WORDING_FEATURES]]

    def matrix(self, vocabulary: np.ndarray) -> np.ndarray:
        """The sizes, with a line for each row and a column for each of these features."""
        columns = np.full(len(self.hashes), len(vocabulary))  # all other features go to a spare column
        columns[vocabulary] = np.arange(len(vocabulary))
        matrix = np.zeros((len(self.held), len(vocabulary) + 1))
        matrix[_row_of_each(self.held), columns[np.concatenate(self.held)]] = np.concatenate(self.sizes)
        return matrix[:, :-1]

    def sums(self, vocabulary: np.ndarray, weights: np.ndarray) -> np.ndarray:
        """``matrix(vocabulary) @ weights``, without the matrix."""
        of_all = np.zeros(len(self.hashes))
        of_all[vocabulary] = weights
        parts = of_all[np.concatenate(self.held)] * np.concatenate(self.sizes)
        return np.bincount(_row_of_each(self.held), parts, len(self.held))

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
        features = features.take(rows)
        if not len(common := features.commonest(groups)):
            return None
        dense = features.matrix(common)
        centre = _balance(labels) @ dense / len(rows)
        return cls(rows, common, dense - centre, centre, labels, groups)

    def predict(self, features: Features) -> np.ndarray:
        """A score for each of some rows that the model was not fitted on."""
        return features.sums(self.vocabulary, self._weights) - self.centre @ self._weights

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
        hashes = features.hashes[self.vocabulary].tolist()
        return dict(zip(hashes, self._weights.tolist(), strict=True)), float(-self.centre @ self._weights)

    @cached_property
    def _weights(self) -> np.ndarray:
        return self.features.T @ self._solved[1]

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


def _row_of_each(features: list[np.ndarray]) -> np.ndarray:
    """For the rows' features joined end to end, the row that each came from."""
    return np.repeat(np.arange(len(features)), [len(held) for held in features])


def _balance(labels: np.ndarray) -> np.ndarray:
    """Weights with a mean of 1, under which both labels weigh alike."""
    return np.where(labels, 0.5 / labels.mean(), 0.5 / (1 - labels.mean()))


def _learnt_from(groups: np.ndarray, training: np.ndarray) -> np.ndarray:
    """The training rows; of a large set, those of its first inputs, since the work grows with the cube."""
    rows = np.flatnonzero(training)
    return rows[np.argsort(groups[rows], kind="stable")[: tuning.WORDING_ROWS]]
