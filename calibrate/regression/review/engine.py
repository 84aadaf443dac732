"""Which output to ask about next, and what the labels so far come to."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Generic, NamedTuple

import numpy as np

from calibrate.display import count, excerpt
from calibrate.errors import InputError
from calibrate.files import shown
from calibrate.goldens import Row
from calibrate.goldens.bookkeeping import PRIORITISED, REVIEW
from calibrate.goldens.labels import Label
from calibrate.regression import baseline
from calibrate.regression.decision import PASSED, Failure, decide
from calibrate.regression.labels import Labels
from calibrate.regression.measure import Result, measure
from calibrate.regression.people import FEWEST_LABELS, Estimate, Outcome
from calibrate.regression.review.blind import blind
from calibrate.regression.rows import RunRow, StoredRun

MAX_LABELS = 40
#: The failures that a label on an output can lift.
_OPEN_TO_LABELS = ("review", "guard", "critical", "retrieval")
#: A failure stands once people have failed this many more of its outputs than they passed.
_CONFIRMING = 2
#: For each question, the labels of one run, drawn at random, are taken to be worth this many times more.
_LEAN = 1.4


class Standing(NamedTuple):
    """How far a review has come."""

    #: The labels given in this review, and how many it may ask for.
    labels: int
    max_labels: int
    outcome: Outcome | None
    #: From 0 to 1.
    progress: float
    estimate: Estimate | None


class _Question(NamedTuple):
    run: StoredRun
    row: RunRow


class Review(Generic[Result]):
    """It holds no label: each method takes ``stored``, the rows that are now in ``file``."""

    def __init__(self, found: Result, max_labels: int = MAX_LABELS) -> None:
        if not isinstance(max_labels, int) or isinstance(max_labels, bool) or max_labels < 1:
            raise InputError(f"max_labels is {max_labels!r}. Give a whole number from 1, such as 40.")
        self._found, self._runs = found, found.runs
        self._outputs = found.runs.changed_outputs
        self._id = found.runs.new.digest
        earlier = self._given(found.labels)
        # A review that ran out of labels gets as many again.
        self._max_labels = max_labels + earlier * (earlier >= max_labels)
        # Outputs with no score tie, and the first inputs of a suite are no fair sample of it.
        self._shuffle = np.random.default_rng(0).permutation(len(self._outputs.rows))

    @property
    def file(self) -> Path:
        if self._found.origin.labels is None:
            raise InputError("the runs are not files, so there is no place for their labels.")
        return self._found.origin.labels

    def next(self, stored: Sequence[Row], skipped: Collection[str] = ()) -> Row | None:
        """The output to label next, blind and ready to store. ``None`` ends the review."""
        question = self._next(stored, skipped)
        return self._blind(question) if question else None

    def standing(self, stored: Sequence[Row]) -> Standing:
        labels = self._labels(stored)
        estimate, _ = self._outputs.estimate(labels)
        needed = min(FEWEST_LABELS, len(self._outputs.rows))
        progress = min(estimate.labels / needed, 1) * estimate.certainty if needed else 1.0
        known = estimate if estimate.labels else None
        return Standing(self._given(labels), self._max_labels, estimate.outcome, progress, known)

    def result(self, stored: Sequence[Row]) -> Result:
        """The comparison after these labels."""
        return measure(type(self._found), self._runs, self._labels(stored), self._found.origin)

    def ask(self, ask: Callable[[Row], Label | None]) -> Result:
        """Run the review. ``ask`` gets a run's own row, and gives a label, or ``None`` to skip it."""
        stored: list[Row] = []
        skipped: set[str] = set()
        # Whoever skips everything is not asked about every output of a long run.
        while len(skipped) < 2 * self._max_labels and (question := self._next(stored, skipped)):
            row, answer = self._blind(question), ask(question.run.given(question.row))
            if answer is None:
                skipped.add(row.id)
                continue
            if answer not in ("pass", "fail"):
                raise InputError(
                    f'ask gave {excerpt(repr(answer), 40)}. Return "pass", "fail", or None to skip.'
                )
            stored.append(replace(row, label=answer))
            if self._found.origin.labels:
                baseline.save_labels(self.file, stored[-1:], like=self._found.origin.files)
        return self.result(stored)

    def can_accept(self, stored: Sequence[Row]) -> bool:
        return self._found.origin.baseline is not None and decide(self.result(stored)).status == PASSED

    def accept(self, stored: Sequence[Row]) -> str:
        """Record the new run as the baseline, and say so."""
        path, new = self._found.origin.baseline, self._runs.new
        if path is None or not self.can_accept(stored):
            raise InputError("only a run that passes against a baseline can be accepted by its review.")
        rows = [new.given(row) for row in new.rows]
        return baseline.record(self._runs.tolerances, rows, path, self._runs.settings)

    def hand_to_goldens(self, stored: Sequence[Row]) -> str | None:
        """Add the labelled outputs to the golden set, for the next fit, and say so."""
        tolerances = self._runs.tolerances
        target = tolerances.goldens or self._runs.settings.goldens
        rows = list(self._with_their_fields([row for row in stored if row.label and REVIEW in row.extra]))
        if target is None or not rows:
            return None
        if target.suffix.lower() != ".jsonl" or tolerances.fitted.reading:
            # Only a file in the golden set's own format is ever written to.
            return f"For the next fit, add the rows of {shown(self.file)} to {shown(target)}."
        if not (added := baseline.save_labels(target, rows, like=self._found.origin.files)):
            return None
        return f"Added {count(added, 'labelled output')} to {shown(target)}, for the next fit."

    def _with_their_fields(self, stored: Sequence[Row]) -> Iterator[Row]:
        """A fit may need the tags and numbers that were kept from the labeller."""
        runs, tolerances = (self._runs.old, self._runs.new), self._runs.tolerances
        questions = {row.key: _Question(run, row) for run in runs for row in run.rows}
        for row, own in zip(stored, StoredRun(stored, tolerances.masking_checks).rows, strict=True):
            if question := questions.get(own.key):
                whole = baseline.unlabelled(baseline.storable(question.run.given(question.row), tolerances))
                extra = {name: value for name, value in row.extra.items() if name != REVIEW}
                extra = {**whole.extra, **extra, PRIORITISED: True}
                yield replace(row, tags=whole.tags, scores=whole.scores, extra=extra)

    def _next(self, stored: Sequence[Row], skipped: Collection[str]) -> _Question | None:
        labels = self._labels(stored)
        if self._given(labels) >= self._max_labels:
            return None
        passed_over = {*skipped, *(row.id for row in stored if row.label)}
        unlabelled = (each for each in self._questions(labels) if not labels.of(each.row))
        return next((each for each in unlabelled if self._blind(each).id not in passed_over), None)

    def _questions(self, labels: Labels) -> Iterator[_Question]:
        """Every output that is worth a label, the most useful first."""
        estimate, gains = self._outputs.estimate(labels)
        old, new, rows = self._runs.old, self._runs.new, self._outputs.rows
        if estimate.outcome == "worse":
            return
        if self._runs.steady and estimate.labels < FEWEST_LABELS:
            yield from self._named_by(self._first_failures, self._found)
        if len(self._changed) <= FEWEST_LABELS:
            yield from (_Question(new, row) for row in self._changed)
        # If every changed answer is good, it does not matter what the old ones were.
        if estimate.outcome is None and any(labels.of(row) != "pass" for row in self._changed):
            gains = gains * self._lean(estimate.labels)
            for at in self._shuffle[np.argsort(-gains[self._shuffle], kind="stable")]:
                yield _Question(new if self._outputs.is_new[at] else old, rows[at])
        if self._first_failures:
            now = measure(type(self._found), self._runs, labels, self._found.origin)
            yield from self._named_by(decide(now).failures, now)

    def _lean(self, turn: int) -> np.ndarray:
        """The runs would otherwise take turns, and a reviewer could tell them apart by counting."""
        favours_new = np.random.default_rng([int(self._id, 16), turn]).random() < 0.5
        return np.where(np.equal(self._outputs.is_new, favours_new), _LEAN, 1)

    def _named_by(self, failures: Iterable[Failure], found: Result) -> Iterator[_Question]:
        """The new outputs behind the failures that labels may yet lift."""
        for failure in failures:
            if failure.kind not in _OPEN_TO_LABELS:
                continue
            ids = set(failure.ids)
            inputs = [each for each in (*found.inputs, *found.added) if each.id in ids]
            given = [each.worst_new.label for each in inputs]
            if given.count("fail") - given.count("pass") >= _CONFIRMING:
                continue
            for each in inputs:
                rows = [row for row in each.new if row.faults or not row.passed] or each.new
                yield from (_Question(self._runs.new, row) for row in rows)

    @cached_property
    def _first_failures(self) -> list[Failure]:
        return decide(self._found).failures

    @cached_property
    def _changed(self) -> list[RunRow]:
        """The changed outputs of the new run."""
        return [row for row, is_new in zip(self._outputs.rows, self._outputs.is_new, strict=True) if is_new]

    def _labels(self, stored: Sequence[Row]) -> Labels:
        runs, rows = self._runs, [*self._found.labels.rows, *stored]
        return Labels(rows, runs.old, runs.new, runs.tolerances.masking_checks, under_way=True)

    def _given(self, labels: Labels) -> int:
        return len({row.id for row in labels.rows if row.extra.get(REVIEW) == self._id})

    def _blind(self, question: _Question) -> Row:
        row = baseline.storable(question.run.given(question.row), self._runs.tolerances)
        return blind(row, self._id)
