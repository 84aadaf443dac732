"""How a metric learns from labels: fit on some rows, score them out of fold, and predict the rest.

A scorer makes the ``Learner`` (``Scorer.learner``), and stores what was learnt (``Scorer.frozen``).
The optimizer fits it anew in every fold, so that no held-out row has a part in its own score.
A scorer that learns "once" is fitted before the folds instead, and its learner needs only ``fit``.
"""

from typing import Any, Protocol, Self

import numpy as np


class Learnt(Protocol):
    """What a learner made of one set of training rows. Both methods give a score for each row."""

    def predict(self, rows: Any) -> np.ndarray:
        """``rows`` is a learner of the same metric, over rows that this was not fitted on."""

    def out_of_fold(self, rows: Any) -> np.ndarray:
        """``rows`` is the learner that was fitted. No score comes from a fit that saw the row's input."""


class Learner(Protocol):
    """What one metric needs of each row in order to learn, worked out once. It holds no label."""

    def take(self, rows: np.ndarray) -> Self:
        """The learner over some of its rows, given as a mask or as positions."""

    def fit(self, labels: np.ndarray, groups: np.ndarray, training: np.ndarray) -> Learnt | None:
        """Learn from the rows in the mask ``training``. With ``None``, the scores stay as they are."""
