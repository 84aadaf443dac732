"""The order in which a review asks about outputs."""

from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import compress
from typing import NamedTuple

import numpy as np

from calibrate.regression.decision import Failure, decide
from calibrate.regression.decision.labels import is_confirmed, named_inputs
from calibrate.regression.measure import measure
from calibrate.regression.measurements import Measurements
from calibrate.regression.people.estimate import FEWEST_LABELS
from calibrate.regression.people.labels import Labels
from calibrate.regression.rows import RunRow, StoredRun

#: The failures that a label on an output can lift.
_OPEN_TO_LABELS = ("review", "guard", "critical", "retrieval")
#: For each question, the labels of one run, drawn at random, are taken to be worth this many times more.
_LEAN = 1.4


class Question(NamedTuple):
    run: StoredRun
    row: RunRow


class Questions:
    def __init__(self, found: Measurements) -> None:
        self._found, self._runs = found, found.runs
        self._outputs = outputs = found.runs.changed_outputs
        self._changed = [
            Question(self._runs.new if is_new else self._runs.old, row)
            for row, is_new in zip(outputs.rows, outputs.is_new, strict=True)
        ]
        self._new = [each for each in self._changed if each.run is self._runs.new]
        # Outputs with no score tie, and the first inputs of a suite are no fair sample of it.
        self._shuffle = np.random.default_rng(0).permutation(len(self._changed))

    def unlabelled(self, labels: Labels) -> Iterator[Question]:
        """Every output that is still worth a label, the most useful first."""
        return (each for each in self._in_order(labels) if not labels.of(each.row))

    def _in_order(self, labels: Labels) -> Iterator[Question]:
        estimate, gains = self._outputs.estimate(labels)
        if estimate.outcome == "worse" or self._failed_a_critical_answer(labels):
            return
        if self._runs.steady and estimate.labels < FEWEST_LABELS:
            yield from self._behind(self._first_failures, self._found)
        if self._found.answers.samples:
            # An estimate from other outputs could pass the run with nobody having read the few in doubt.
            few = (each for each in self._first_failures if len(each.ids) <= FEWEST_LABELS)
            yield from self._behind(few, self._found)
        if self._runs.steady and not estimate.outcome:
            yield from (Question(self._runs.new, row) for row in self._outputs.shared.to_read(labels))
        yield from self._critical[:FEWEST_LABELS]
        differing = self._outputs.differing(labels)
        new = [each for each in compress(self._changed, differing) if each.run is self._runs.new]
        are_few = len(new) <= FEWEST_LABELS
        if are_few:
            yield from new
        # If every changed answer is good, it does not matter what the old ones were.
        if (are_few or not estimate.outcome) and any(labels.of(each.row) != "pass" for each in new):
            gains = gains * self._lean(estimate.labels)
            order = self._shuffle[np.argsort(-gains[self._shuffle], kind="stable")]
            yield from (self._changed[at] for at in order if differing[at])
        if self._first_failures:
            now = self._measured(labels)
            yield from self._behind(decide(now).failures, now)

    def _failed_a_critical_answer(self, labels: Labels) -> bool:
        was_failed = any(labels.of(each.row) == "fail" for each in self._critical)
        return was_failed and bool(self._measured(labels).critical.repeatedly)

    def _measured(self, labels: Labels) -> Measurements:
        return measure(Measurements, self._runs, labels, self._found.origin)

    def _lean(self, turn: int) -> np.ndarray:
        """The runs would otherwise take turns, and a reviewer could tell them apart by counting."""
        favours_new = np.random.default_rng([int(self._runs.new.digest, 16), turn]).random() < 0.5
        return np.where(np.equal(self._outputs.is_new, favours_new), _LEAN, 1)

    def _behind(self, failures: Iterable[Failure], found: Measurements) -> Iterator[Question]:
        """The new outputs of the failures that labels may yet lift."""
        for failure in failures:
            inputs = named_inputs(found, failure) if failure.kind in _OPEN_TO_LABELS else []
            if failure.kind != "review" and is_confirmed(inputs):
                continue
            for each in inputs:
                rows = [row for row in each.new if row.faults or not row.passed] or each.new
                yield from (Question(self._runs.new, row) for row in rows)

    @cached_property
    def _first_failures(self) -> list[Failure]:
        return decide(self._found).failures

    @cached_property
    def _critical(self) -> list[Question]:
        """No estimate stands in for reading a critical answer that changed."""
        inputs = [each for each in self._runs.compared if each.is_critical and each.answer_changed]
        keys = {row.key for each in inputs for row in each.new}
        return [each for each in self._new if each.row.key in keys]
