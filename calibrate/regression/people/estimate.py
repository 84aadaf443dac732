"""What labels say of two runs: the change in the share of outputs that people pass."""

from collections import Counter
from collections.abc import Sequence
from itertools import compress
from typing import Literal, NamedTuple

import numpy as np

from calibrate.regression.people.labels import Labels
from calibrate.regression.people.lapsing import has_lapsed
from calibrate.regression.people.shared_changes import SharedChanges
from calibrate.regression.rows import ComparedInput, OutputKey, RunRow, StoredRun
from calibrate.stats.intervals import Interval
from calibrate.stats.pass_model import LARGEST_MARGIN, Outputs, posterior, scaled_margins

Outcome = Literal["worse", "no worse"]

#: A review tests whether people's pass rate fell by this much.
DROP = 0.08
#: From so many labels, the estimate outranks the scores.
FEWEST_LABELS = 10
#: The estimate decides once it is this many standard deviations under the drop, or over it. A false
#: green costs more than a false red.
_DEVIATIONS_FOR_WORSE, _DEVIATIONS_FOR_NO_WORSE = 1.0, 1.28
#: A normal 90% interval has 1.645. A review stops when its estimate looks clear, so it needs a little more.
_INTERVAL_DEVIATIONS = 1.75


class Estimate(NamedTuple):
    #: New less old, as a share of the compared inputs.
    change: float
    deviation: float
    #: The labels on changed outputs that it rests on, and how many of them a model gave.
    labels: int
    by_model: int
    #: How many of them may pass the run. One from before the run last changed may only hold it back.
    vouching: int
    #: Whether a review of these runs has begun.
    reviewed: bool
    #: How many changed outputs of the new run have no label.
    unread: int
    #: Whether most answers are unchanged. No drop is then put down to chance, however small.
    steady: bool

    @property
    def interval(self) -> Interval:
        """It holds the change with a chance of 90%."""
        half_width = _INTERVAL_DEVIATIONS * self.deviation
        return max(self.change - half_width, -1.0), min(self.change + half_width, 1.0)

    @property
    def certainty(self) -> float:
        """From 0 to 1: how far the estimate has come towards deciding."""
        deviations = _DEVIATIONS_FOR_WORSE if self.change < -DROP else _DEVIATIONS_FOR_NO_WORSE
        needed = deviations * self.deviation
        return min(abs(self.change + DROP) / needed, 1.0) if needed else 1.0

    @property
    def outcome(self) -> Outcome | None:
        if self.labels < FEWEST_LABELS:
            return None
        is_a_drop = round(self.interval[1], 9) < 0
        if is_a_drop and (self.steady or (self.certainty == 1 and self.change < -DROP)):
            return "worse"
        return "no worse" if self.clears_the_drop and self.vouching >= FEWEST_LABELS else None

    @property
    def clears_the_drop(self) -> bool:
        return self.certainty == 1 and self.change >= -DROP

    @property
    def outranks_scores(self) -> bool:
        """Labels that merely happen to be there must decide to do so. A review's need only be enough."""
        return self.outcome is not None or (self.reviewed and self.labels >= FEWEST_LABELS)


class ChangedOutputs:
    """The distinct outputs that one run has more often than the other.

    Unchanged ones cancel, and so do those that differ only by boilerplate that a person has passed.
    """

    def __init__(
        self, inputs: Sequence[ComparedInput], old: StoredRun, new: StoredRun, *, steady: bool
    ) -> None:
        self._inputs, self._old, self._new, self._steady = inputs, old, new, steady
        self.shared = SharedChanges(inputs)
        self.rows: list[RunRow] = []
        weights: list[float] = []
        numbers: list[int] = []
        for number, each in enumerate(each for each in inputs if each.changed):
            for row, share in _shares(each):
                self.rows.append(row)
                weights.append(share / len(inputs))
                numbers.append(number)
        margins = scaled_margins(np.array([row.margins for row in self.rows])) if self.rows else np.zeros(0)
        margins[np.array([bool(row.failed_checks) for row in self.rows], dtype=bool)] = -LARGEST_MARGIN
        self._outputs = Outputs(margins, np.array(weights), np.array(numbers, dtype=int))
        #: For each of ``rows``, whether it is the new run's.
        self.is_new: list[bool] = (self._outputs.weights > 0).tolist()

    def differing(self, labels: Labels) -> np.ndarray:
        """For each of ``rows``, whether it still counts as changed after these labels."""
        settled = {row.key for each in self.shared.settled(labels) for row in (*each.old, *each.new)}
        return np.array([row.key not in settled for row in self.rows], dtype=bool)

    def estimate(self, labels: Labels) -> tuple[Estimate, np.ndarray]:
        """With it, for each of ``rows``, how much a label on it would narrow the estimate."""
        passes = np.array([label == "pass" if label else np.nan for label in map(labels.of, self.rows)])
        differing, gains = self.differing(labels), np.zeros(len(self.rows))
        found = posterior(Outputs(*(column[differing] for column in self._outputs)), passes[differing])
        gains[differing] = found.gains
        unread = int((differing & np.isnan(passes) & (self._outputs.weights > 0)).sum())
        in_force = self._in_force(labels, unread)
        counted = self._counted(labels, in_force)
        estimate = Estimate(
            found.mean,
            found.deviation,
            labels=len(counted),
            by_model=len(labels.by_model.intersection(counted)),
            vouching=len(self._vouching(counted, differing, labels) if unread else counted),
            reviewed=labels.is_under_way or not in_force.isdisjoint(counted),
            unread=unread,
            steady=self._steady,
        )
        if estimate.clears_the_drop and not estimate.vouching and not labels.is_under_way:
            # An earlier run passed its review. This one has had none, and is left to its scores.
            estimate = estimate._replace(reviewed=False)
        return estimate, gains

    def _in_force(self, labels: Labels, unread: int) -> set[OutputKey]:
        """The outputs of the reviews that still bear on these runs."""
        if unread and has_lapsed(labels, self._inputs, self._old, self._new, steady=self._steady):
            return set()
        return labels.of_these_runs

    def _counted(self, labels: Labels, in_force: set[OutputKey]) -> list[OutputKey]:
        """The golden set labels old outputs. That informs the estimate, and says nothing of the new run."""
        rows = zip(self.rows, self.is_new, strict=True)
        return [row.key for row, is_new in rows if labels.of(row) and (is_new or row.key in in_force)]

    def _vouching(self, counted: list[OutputKey], differing: np.ndarray, labels: Labels) -> list[OutputKey]:
        """Passes on shared boilerplate say nothing of the outputs that changed in other ways."""
        differing_keys = {row.key for row in compress(self.rows, differing)}
        return [key for key in counted if key in differing_keys and key not in labels.outdated]


def _shares(each: ComparedInput) -> list[tuple[RunRow, float]]:
    """A row for each output, with its share of the new samples less its share of the old."""
    old, new = Counter(row.content for row in each.old), Counter(row.content for row in each.new)
    shares = {key: new[key] / len(each.new) - old[key] / len(each.old) for key in old | new}
    old_rows, new_rows = ({row.content: row for row in rows} for rows in (each.old, each.new))
    return [((new_rows if share > 0 else old_rows)[key], share) for key, share in shares.items() if share]
