"""A review as a labelling session: its queue, what is shown, and what may be done with its result."""

import threading
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import Path

from calibrate.errors import InputError
from calibrate.goldens.labels import MODEL, Label
from calibrate.goldens.row import Row
from calibrate.goldens.store import GoldenFile
from calibrate.labelling.labeller import Labeller
from calibrate.labelling.queue import Question
from calibrate.labelling.seen import Seen
from calibrate.labelling.session import Session
from calibrate.labelling.view import RowView
from calibrate.regression.comparison import Comparison
from calibrate.regression.review.engine import Review, Standing


class ReviewQueue:
    def __init__(self, review: Review[Comparison]) -> None:
        self._review = review

    def next(self, rows: Sequence[Row], labeller: Labeller, skipped: Collection[str]) -> Question | None:
        row = self._review.next(rows, skipped)
        return Question(row, is_new=True) if row else None


@dataclass(frozen=True)
class Ending:
    """What the labels so far come to."""

    comparison: Comparison
    standing: Standing
    #: Whether another sitting would have more to ask, were it allowed the labels.
    is_unfinished: bool
    #: The labels' file, and how many of its labels are a model's.
    file: Path
    by_model: int
    can_accept: bool
    can_add: bool
    #: What each of those two said, once it has been done.
    accepted: str | None
    added: str | None


@dataclass(frozen=True)
class ReviewView:
    """While there is a row, it holds no estimate: the way that one moved would tell a label's run."""

    row: RowView | None
    labels: int
    max_labels: int
    #: From 0 to 1, towards either result.
    progress: float
    #: Whether outputs were skipped that could yet be asked about.
    has_skipped: bool
    can_undo: bool
    #: Set once there is no row.
    ending: Ending | None


class Sitting:
    """Several pages may share one. Each method holds the lock, since a comparison relabels shared rows."""

    def __init__(self, review: Review[Comparison], like: Sequence[Path], *, voter: str | None = None) -> None:
        """``like`` are the runs' files. The labels' file is as private as they are."""
        self._review = review
        file = GoldenFile(review.file, create=True, like=like)
        self._session = Session(file, ReviewQueue(review), voter=voter)
        self._accepted: str | None = None
        self._added: str | None = None
        self._result: tuple[list[Row], Comparison] | None = None
        self._lock = threading.RLock()

    def view(self) -> ReviewView:
        with self._lock:
            view, standing = self._session.view(), self._review.standing(self._stored())
            row = None if self._is_closed else view.row
            ending = None if row else self.ending()
            can_go_on = not ending or (ending.is_unfinished and standing.labels < standing.max_labels)
            return ReviewView(
                row=row,
                labels=standing.labels,
                max_labels=standing.max_labels,
                progress=standing.progress,
                has_skipped=bool(view.skipped) and can_go_on and not self._is_closed,
                can_undo=bool(view.last_step) and not self._is_closed,
                ending=ending,
            )

    def ending(self) -> Ending:
        with self._lock:
            stored = self._stored()
            standing, comparison = self._review.standing(stored), self._comparison(stored)
            has_run_out = standing.labels >= standing.max_labels and standing.outcome is None
            has_goldens = comparison.tolerances.goldens or comparison.settings.goldens
            return Ending(
                comparison,
                standing,
                is_unfinished=has_run_out or self._review.next(stored, ()) is not None,
                file=self._review.file,
                by_model=sum(row.labelled_by == MODEL for row in stored),
                can_accept=not self._accepted and self._review.can_accept(stored),
                can_add=bool(has_goldens and standing.labels and not self._added),
                accepted=self._accepted,
                added=self._added,
            )

    def label(self, seen: Seen, label: Label, note: str = "") -> None:
        with self._lock:
            self._require_open()
            row = self._session.label(seen, label)
            if note:
                self._session.note(self._session.see(row), note)

    def skip(self, seen: Seen) -> None:
        with self._lock:
            self._require_open()
            self._session.skip(seen)

    def ask_skipped_again(self) -> None:
        with self._lock:
            self._session.skipped.clear()

    def undo(self) -> bool:
        """Take back the last label or skip, and say whether there was one."""
        with self._lock:
            self._require_open()
            return self._session.undo() is not None

    def accept(self) -> None:
        """Record the new run as the baseline."""
        with self._lock:
            self._accepted = self._accepted or self._review.accept(self._stored())

    def add_to_goldens(self) -> None:
        with self._lock:
            said = self._added or self._review.hand_to_goldens(self._stored())
            self._added = said or "The golden set has these outputs already."

    @property
    def _is_closed(self) -> bool:
        return bool(self._accepted or self._added)

    def _require_open(self) -> None:
        if self._is_closed:
            raise InputError("the review is over, and its labels have been used.")

    def _stored(self) -> list[Row]:
        return self._session.file.rows()

    def _comparison(self, stored: list[Row]) -> Comparison:
        """That of the labels that were used, if they were: accepting may add rows to their file."""
        if self._result is None or (self._result[0] != stored and not self._is_closed):
            self._result = stored, self._review.result(stored)
        return self._result[1]
