"""One person's sitting: showing what a queue asks, and saving or undoing what they do."""

import copy
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

from calibrate.errors import InputError
from calibrate.goldens import precedence, voting
from calibrate.goldens.bookkeeping import PRIORITISED
from calibrate.goldens.draft import Draft
from calibrate.goldens.labels import Label
from calibrate.goldens.overview import Tally
from calibrate.goldens.row import Row
from calibrate.goldens.store import GoldenFile
from calibrate.labelling.editing import append_new, changes_texts, edit_changes, edited_copy
from calibrate.labelling.history import History
from calibrate.labelling.labeller import Labeller
from calibrate.labelling.order import Order
from calibrate.labelling.queue import Queue
from calibrate.labelling.reasons import Reasons
from calibrate.labelling.seen import Seen, find
from calibrate.labelling.steps import Added, Changed, Deleted, Step, Stored
from calibrate.labelling.view import RowView, View

#: Gives a row as it may be shown.
Mask = Callable[[Row], Row]


class Session:
    """Every change is on disk before its method returns. Others may be labelling the same file."""

    def __init__(
        self, file: GoldenFile, queue: Queue | None = None, *, voter: str | None = None, review: bool = False
    ) -> None:
        """With no ``queue``, rows come in random order. ``review`` also asks about a model's labels."""
        self.file = file
        self.labeller = Labeller(voter, checks_model=review)
        self.skipped: set[str] = set()
        self._queue = queue or Order()
        self._history = History(self.labeller)
        self._histories = [self._history]
        self._prioritised: set[str] = set()
        #: The rows from outside the file that have been asked about, by id.
        self._new: dict[str, Row] = {}
        self._reasons = Reasons(file)
        self._lock = threading.RLock()

    def another(self) -> "Session":
        """A sitting with the same options, and its own steps to undo: one for each open page."""
        twin = copy.copy(self)
        twin.skipped, twin._history = set(), History(self.labeller)
        self._histories.append(twin._history)
        return twin

    @property
    def saved(self) -> int:
        """The labels given here, and in the sittings made with ``another``."""
        return sum(history.labels for history in self._histories)

    @property
    def last_step(self) -> str | None:
        """What ``undo`` would take back, such as "the note on r3"."""
        return self._history.steps[-1].what if self._history.steps else None

    def view(self, id: str = "", mask: Mask | None = None) -> View:
        """Everything on the screen: the row with this id, or else the next to label, and the counts."""
        with self._lock:
            rows = self.file.rows()
            row = next((row for row in rows if row.id == id), None) or self.next(rows)
            return View(
                file=self.file.path.name,
                voter=self.labeller.voter,
                row=self.row_view(row, mask) if row else None,
                tally=Tally.of(rows),
                rows=len(rows),
                waiting=len(self.labeller.waiting(rows, self.skipped)),
                skipped=len(self.skipped),
                ties=sum(map(self.labeller.sees_tie, rows)),
                reasons=self._reasons.offered(rows),
                last_step=self.last_step,
            )

    def row_view(self, row: Row, mask: Mask | None = None) -> RowView:
        shown = mask(row) if mask else row
        return RowView.of(shown, self.labeller, self._history.own_criteria(row), self.see(row))

    def see(self, row: Row) -> Seen:
        """What a write must carry to say that this labeller had the row in front of them."""
        return self.labeller.see(row)

    def next(self, rows: Sequence[Row] | None = None) -> Row | None:
        with self._lock:
            rows = self.file.rows() if rows is None else rows
            question = self._queue.next(rows, self.labeller, self.skipped)
            if question and question.is_prioritised:
                self._prioritised.add(question.row.id)
            if question and question.is_new:
                self._new[question.row.id] = question.row
            return question.row if question else None

    def label(self, seen: Seen, label: Label) -> Row:
        if (new := self._new.get(seen.id)) and new.content_key() == seen.key:
            return self._label_new(new, seen, label)
        with self._open(seen) as (draft, index):
            row = draft.rows[index]
            name, changes = self._give(row, seen, label)
            if row.id in self._prioritised and not row.label:
                changes[PRIORITISED] = True
            return self._change(draft, index, changes, f'"{label}" on', name, is_label=True)

    def reason(self, seen: Seen, criterion: str, fails: bool = True) -> Row:
        """Say that the row fails on a criterion, which may be new; or take that back."""
        with self._open(seen) as (draft, index):
            criterion = self._reasons.spelled(criterion, draft.rows)
            row = draft.rows[index]
            criteria = {
                name: label for name, label in self._history.criteria(row).items() if name != criterion
            }
            if fails:
                criteria[criterion] = "fail"
            name, changes = self._give(row, seen, "fail", criteria)
            saved = self._change(draft, index, changes, f'the reason "{criterion}" on', name, criterion)
            self._reasons.offer(criterion, draft.rows)
            return saved

    def note(self, seen: Seen, text: str) -> Row:
        with self._open(seen) as (draft, index):
            note = self.labeller.written_note(draft.rows[index], seen, text)
            return self._change(draft, index, {"note": note}, "the note on")

    def edit(self, seen: Seen, values: Mapping[str, Any]) -> Row:
        """Set texts or tags. If the row has texts or labels that were not seen, the edit is a new row."""
        with self._open(seen, may_be_edited=True) as (draft, index):
            row = draft.rows[index]
            changes = edit_changes(row, seen, values)
            if changes_texts(changes) and not self.labeller.saw_labels(row, seen):
                return self._add(draft, edited_copy(row, changes))
            return self._change(draft, index, changes, "the edit of")

    def add(self, values: Mapping[str, Any]) -> Row:
        with self._editing() as draft:
            return self._add(draft, Row.from_dict(values))

    def delete(self, seen: Seen) -> None:
        with self._open(seen) as (draft, index):
            row, labeller = draft.rows[index], self.labeller
            if not (
                labeller.saw_labels(row, seen) and labeller.saw_note(row, seen) and row.tags == seen.tags
            ):
                raise InputError(
                    f'row "{row.id}" has a label or note that you have not seen, so it was kept.\n'
                    "Label it to see what others have said, and delete it then."
                )
            self._history.steps.append(Deleted(f"deleting {row.id}", row, index, draft.remove(index)))

    def skip(self, seen: Seen) -> None:
        with self._lock:
            self.skipped.add(seen.id)
            row = next((row for row in self.file.rows() if row.id == seen.id), Row("", seen.id))
            self._history.steps.append(Step(f"skipping {seen.id}", row))

    def undo(self) -> Row | None:
        """Take back the last step, and return its row. What others have done since stays."""
        with self._lock:
            steps = self._history.steps
            if not steps:
                return None
            with self.file.edit() as draft:
                try:
                    row = steps[-1].undo(draft)
                except InputError:
                    steps.pop()
                    raise
            self.skipped.discard(steps.pop().row.id)
            return row

    def _label_new(self, new: Row, seen: Seen, label: Label) -> Row:
        """Store a row with its label. If the file has those texts by now, that row takes both."""
        with self._editing() as draft:
            keys = [row.content_key() for row in draft.rows]
            is_absent = seen.key not in keys
            row = append_new(draft, new) if is_absent else draft.rows[keys.index(seen.key)]
            name, changes = self._give(row, seen, label)
            changes |= {field: value for field, value in new.extra.items() if row.extra.get(field) != value}
            saved = self._change(draft, draft.rows.index(row), changes, f'"{label}" on', name, is_label=True)
            if is_absent:
                self._history.steps[-1] = Stored(**vars(self._history.steps[-1]))
            return saved

    def _give(
        self, row: Row, seen: Seen, label: Label, criteria: voting.Criteria | None = None
    ) -> tuple[str, voting.Changes]:
        """The name that this labeller's opinion goes under, and what it changes."""
        earlier, saw = self._history.name_on(row), seen.has_opinions_of(row)
        opinion = precedence.labellers_opinion(
            row, label, criteria, voter=self.labeller.voter, earlier=earlier, saw=saw
        )
        return opinion.name, precedence.give(row, opinion)

    @contextmanager
    def _editing(self) -> Iterator[Draft]:
        with self._lock:
            done = len(self._history.steps)
            try:
                with self.file.edit() as draft:
                    yield draft
            except BaseException:
                # What did not reach the disk is nothing to undo.
                del self._history.steps[done:]
                raise
            self._reasons.save()

    @contextmanager
    def _open(self, seen: Seen, *, may_be_edited: bool = False) -> Iterator[tuple[Draft, int]]:
        with self._editing() as draft:
            index = find(draft.rows, seen.id, seen.key)
            if index is None and may_be_edited:
                index = next((at for at, row in enumerate(draft.rows) if row.id == seen.id), None)
            if index is None:
                raise InputError(
                    f'row "{seen.id}" was edited or removed while you had it open. Nothing was saved.'
                )
            yield draft, index

    def _change(
        self,
        draft: Draft,
        index: int,
        changes: voting.Changes,
        what: str,
        name: str | None = None,
        criterion: str | None = None,
        *,
        is_label: bool = False,
    ) -> Row:
        before, record = draft.rows[index], draft.record(index)
        row = draft.update(index, changes)
        # A label that changes nothing is still a step, or undo would take back the one before it.
        fields = {key: record.get(key) for key in changes}
        step = Changed(f"{what} {row.id}", row, before, fields, name, criterion, is_label)
        self._history.steps.append(step)
        self.skipped.discard(row.id)
        return row

    def _add(self, draft: Draft, row: Row) -> Row:
        row = append_new(draft, row)
        self._history.steps.append(Added(f"adding {row.id}", row))
        return row
