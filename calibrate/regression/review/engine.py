"""A review of one comparison: its next question, and what the labels so far come to."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Generic, NamedTuple

from calibrate.display import excerpt
from calibrate.errors import InputError
from calibrate.goldens import Row
from calibrate.goldens.bookkeeping import REVIEW
from calibrate.goldens.labels import Label
from calibrate.regression import baseline
from calibrate.regression.answers.references import with_golden_reference
from calibrate.regression.decision import PASSED, decide
from calibrate.regression.measure import Result, measure
from calibrate.regression.people.estimate import FEWEST_LABELS, Estimate, Outcome
from calibrate.regression.people.labels import Labels
from calibrate.regression.review import last_run
from calibrate.regression.review.blind import blind
from calibrate.regression.review.handover import hand_to_goldens
from calibrate.regression.review.questions import Question, Questions
from calibrate.regression.storing import save_labels, storable

MAX_LABELS = 40
_ONE_SAMPLE = "Your model samples, so the baseline needs two samples of each input."


class Standing(NamedTuple):
    """How far a review has come."""

    #: The labels given in this review, and how many it may ask for.
    labels: int
    max_labels: int
    outcome: Outcome | None
    #: From 0 to 1.
    progress: float
    estimate: Estimate | None


class Review(Generic[Result]):
    """It holds no label: each method takes ``stored``, the rows that are now in ``file``."""

    def __init__(self, found: Result, max_labels: int = MAX_LABELS) -> None:
        if not isinstance(max_labels, int) or isinstance(max_labels, bool) or max_labels < 1:
            raise InputError(f"max_labels is {max_labels!r}. Give a whole number from 1, such as 40.")
        self._found, self._runs = found, found.runs
        #: What costly scorers have said of the two runs.
        self.results = found.runs.results
        self._outputs = found.runs.changed_outputs
        self._id = found.runs.new.digest
        self._questions = Questions(found)
        self._max_labels = max_labels
        if (given := self._given(found.labels)) >= max_labels:  # it ran out, and gets as many again
            self._max_labels += given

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
        progress = min(estimate.vouching / needed, 1) * estimate.certainty if needed else 1.0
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
                save_labels(self.file, stored[-1:], like=self._found.origin.files)
        return self.result(stored)

    def can_accept(self, stored: Sequence[Row]) -> bool:
        return self._found.origin.baseline is not None and decide(self.result(stored)).status == PASSED

    def accept(self, stored: Sequence[Row]) -> str:
        """Record the new run as the baseline, and say so."""
        path, new = self._found.origin.baseline, self._runs.new
        if path is None or not self.can_accept(stored):
            raise InputError("only a run that passes against a baseline can be accepted by its review.")
        rows = [new.given(row) for row in new.rows]
        with self.results.in_use():
            said = baseline.record(self._runs.tolerances, rows, path, self._runs.settings)
        # The review can then be opened again, to hand its labels to the golden set.
        last_run.keep(self._found, rows, path)
        return f"{said} {_ONE_SAMPLE}" if self.lacks_a_sample else said

    @property
    def lacks_a_sample(self) -> bool:
        return self._found.lacks_a_sample

    @property
    def usual_contradictions(self) -> int:
        """How many of the old run's samples contradict the others of their input."""
        return self._found.answers.odd_old

    def hand_to_goldens(self, stored: Sequence[Row]) -> str | None:
        return hand_to_goldens(self._found, stored)

    def _next(self, stored: Sequence[Row], skipped: Collection[str]) -> Question | None:
        labels = self._labels(stored)
        if self._given(labels) >= self._max_labels:
            return None
        passed_over = {*skipped, *(row.id for row in stored if row.label)}
        questions = self._questions.unlabelled(labels)
        return next((each for each in questions if self._blind(each).id not in passed_over), None)

    def _labels(self, stored: Sequence[Row]) -> Labels:
        runs, rows = self._runs, [*self._found.labels.rows, *stored]
        return Labels(rows, runs.old, runs.new, runs.tolerances.masking_checks, under_way=True)

    def _given(self, labels: Labels) -> int:
        return len({row.id for row in labels.rows if row.extra.get(REVIEW) == self._id})

    def _blind(self, question: Question) -> Row:
        """A row with no reference is shown with the golden set's, which is the same for both runs."""
        tolerances = self._runs.tolerances
        row = with_golden_reference(tolerances, question.run.given(question.row))
        return blind(storable(row, tolerances), self._id)
