"""One person's sitting: what they may see, and saving or undoing what they do."""

import copy
import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

from calibrate.errors import InputError
from calibrate.goldens import voting
from calibrate.goldens.bookkeeping import COLLECTED_WITH, LABEL_FIELDS, OLD_SCORES, PRIORITISED
from calibrate.goldens.draft import Draft
from calibrate.goldens.ids import Ids
from calibrate.goldens.inherited import old_scores
from calibrate.goldens.labels import MODEL, Label
from calibrate.goldens.notes import lines, merged, merged_note, own_note, signed_note
from calibrate.goldens.row import Row, criteria_of
from calibrate.goldens.store import GoldenFile
from calibrate.labelling.order import Order
from calibrate.labelling.seen import Seen, find
from calibrate.labelling.steps import Added, Changed, Deleted, Step

TEXT_FIELDS = ("input", "output", "reference", "context")
LONGEST_REASON = 40
#: Signs the notes that are written under ``--review``, to tell them from the model's.
REVIEWER = "reviewer"


class Session:
    """Every change is on disk before its method returns. Others may be labelling the same file."""

    def __init__(
        self,
        file: GoldenFile,
        *,
        voter: str | None = None,
        review: bool = False,
        scarce_first: bool = False,
        seed: int = 0,
    ) -> None:
        self.file = file
        self.voter = voter
        self.review = review
        self.skipped: set[str] = set()
        self._steps: list[Step] = []
        self._all_steps = [self._steps]
        self._order = Order(seed, scarce_first)
        self._reasons: list[str] = []
        self._lock = threading.RLock()

    def another(self) -> "Session":
        """A sitting with the same options, and its own steps to undo: one for each open page."""
        twin = copy.copy(self)
        twin.skipped, twin._steps = set(), []
        self._all_steps.append(twin._steps)
        return twin

    @property
    def saved(self) -> int:
        """The labels given here, and in the sittings made with ``another``."""
        return sum(isinstance(step, Changed) and step.is_label for steps in self._all_steps for step in steps)

    @property
    def last_step(self) -> str | None:
        """What ``undo`` would take back, such as "the note on r3"."""
        return self._steps[-1].what if self._steps else None

    def is_pending(self, row: Row) -> bool:
        if self.voter:
            return self.voter not in row.votes and not (row.label and row.labelled_by == self.voter)
        return not row.label or row.undecided or (self.review and row.labelled_by == MODEL)

    def shows_opinions(self, row: Row) -> bool:
        """Whether to show the row's label, votes and note. Someone voting or reviewing sees none."""
        if self.voter:
            return not self.is_pending(row)
        return row.undecided or not (self.review and row.labelled_by == MODEL)

    def visible_note(self, row: Row) -> str:
        return (row.note or "") if self.shows_opinions(row) else own_note(row.note, self.voter or REVIEWER)

    def shares_note(self, row: Row) -> bool:
        """Whether the note on show may end in another voter's line, so that new words need their own."""
        return bool(row.note and row.votes.keys() - {self.voter}) and self.shows_opinions(row)

    def see(self, row: Row) -> Seen:
        """The row as it is shown to this labeller."""
        return replace(Seen.of(row), note=self.visible_note(row))

    def waiting(self, rows: Sequence[Row]) -> list[Row]:
        return [row for row in rows if self.is_pending(row) and row.id not in self.skipped]

    def next(self, rows: Sequence[Row] | None = None) -> Row | None:
        with self._lock:
            rows = self.file.rows() if rows is None else rows
            if waiting := self.waiting(rows):
                return self._order.first(waiting, [row for row in rows if not self.is_pending(row)], rows)
            return None

    def reasons(self, rows: Sequence[Row]) -> list[str]:
        """The criteria to offer. Each keeps its place, and so its key, for the whole sitting."""
        with self._lock:
            self._reasons += [name for name in criteria_of(rows) if name not in self._reasons]
            return list(self._reasons)

    def own_criteria(self, row: Row) -> voting.Criteria:
        """The criteria that this labeller gave or saw. A reason key takes back only one of these."""
        unseen: set[str] = set()
        for step in self._changes_to(row) if not self.voter else ():
            if step.is_label and not self.shows_opinions(step.before):
                unseen = set(step.before.labels)
            unseen -= {step.criterion}
        return {name: label for name, label in self._criteria(row).items() if name not in unseen}

    def label(self, seen: Seen, label: Label) -> Row:
        with self._open(seen) as (draft, index):
            row = draft.rows[index]
            name, changes = self._opinion(row, seen, label)
            if row.id in self._order.picked and not row.label:
                changes[PRIORITISED] = True
            return self._change(draft, index, changes, f'"{label}" on', name, is_label=True)

    def reason(self, seen: Seen, criterion: str, fails: bool = True) -> Row:
        """Say that the row fails on a criterion, which may be new; or take that back."""
        criterion = self._spelled(criterion)
        with self._open(seen) as (draft, index):
            row = draft.rows[index]
            criteria = {name: label for name, label in self._criteria(row).items() if name != criterion}
            if fails:
                criteria[criterion] = "fail"
            name, changes = self._opinion(row, seen, "fail", criteria)
            saved = self._change(draft, index, changes, f'the reason "{criterion}" on', name, criterion)
            self._reasons += [criterion] * (criterion not in self.reasons(draft.rows))
            return saved

    def note(self, seen: Seen, text: str) -> Row:
        """Set the note. Lines that this labeller did not see are kept, with theirs after them."""
        with self._open(seen) as (draft, index):
            row = draft.rows[index]
            blind = not self.shows_opinions(row)
            if self.voter or blind:
                note = signed_note(row.note, seen.note, text, self.voter or REVIEWER, blind=blind)
            else:
                note = merged_note(row.note, seen.note, text)
            return self._change(draft, index, {"note": note}, "the note on")

    def edit(self, seen: Seen, values: Mapping[str, Any]) -> Row:
        """Set texts or tags. New texts lose the label, and the old ones' scores are set aside.

        If the row has texts or labels that the editor did not see, it stays, and the edit is a new row.
        """
        with self._open(seen, may_be_edited=True) as (draft, index):
            row = draft.rows[index]
            old, new = row.to_dict(), Row.from_dict(row.to_dict() | dict(values))
            if "tags" in values:
                new = replace(new, tags=tuple(dict.fromkeys(merged(row.tags, seen.tags, new.tags))))
            record = new.to_dict()
            changes = {name: record.get(name) for name in values if record.get(name) != old.get(name)}
            if changes.keys() & set(TEXT_FIELDS):
                changes |= dict.fromkeys((*LABEL_FIELDS, "scores", COLLECTED_WITH))
                changes |= voting.with_criteria(row, {}) | {OLD_SCORES: old_scores(row) or None}
                if not self._saw_all(row, seen):
                    kept = {k: v for k, v in (old | changes).items() if v is not None and k != "note"}
                    return self._add(draft, Row.from_dict(kept))
                changes["id"] = row.id
            return self._change(draft, index, changes, "the edit of")

    def add(self, values: Mapping[str, Any]) -> Row:
        with self._editing() as draft:
            return self._add(draft, Row.from_dict(values))

    def delete(self, seen: Seen) -> None:
        with self._open(seen) as (draft, index):
            row = draft.rows[index]
            saw_note = seen.note == self.visible_note(row) and len(lines(seen.note)) == len(lines(row.note))
            if not (self._saw_all(row, seen) and saw_note and row.tags == seen.tags):
                raise InputError(
                    f'row "{row.id}" has a label or note that you have not seen, so it was kept.'
                )
            self._steps.append(Deleted(f"deleting {row.id}", row, index, draft.remove(index)))

    def skip(self, seen: Seen) -> None:
        with self._lock:
            self.skipped.add(seen.id)
            row = next((row for row in self.file.rows() if row.id == seen.id), Row("", seen.id))
            self._steps.append(Step(f"skipping {seen.id}", row))

    def undo(self) -> Row | None:
        """Take back the last step, and return its row. What others have done since stays."""
        with self._lock:
            if not self._steps:
                return None
            with self.file.edit() as draft:
                try:
                    row = self._steps[-1].undo(draft)
                except InputError:
                    self._steps.pop()
                    raise
            self.skipped.discard(self._steps.pop().row.id)
            return row

    def hides_people(self, row: Row) -> bool:
        """Whether a person has given the row a label that this labeller is not shown."""
        return bool(voting.people(row)) and not self.shows_opinions(row)

    def _criteria(self, row: Row) -> voting.Criteria:
        """The labels on criteria that this labeller's opinion carries."""
        name = self.voter or self._name(row)
        if name and name in row.votes:
            return voting.criteria_by(row, name)
        return row.labels if self.shows_opinions(row) else {}

    def _saw_all(self, row: Row, seen: Seen) -> bool:
        has_labels = seen.has_opinions_of(row) or not voting.people(row)
        return seen.key == row.content_key() and has_labels and not self.hides_people(row)

    def _opinion(
        self, row: Row, seen: Seen, label: Label, criteria: voting.Criteria | None = None
    ) -> tuple[str, voting.Changes]:
        """The name that this labeller's opinion goes under, and what it changes."""
        own, is_current = self._name(row), seen.has_opinions_of(row)
        if self.voter:
            saw = is_current or own is not None
            return self.voter, voting.vote(row, self.voter, label, criteria, saw=saw)
        if own and own in row.votes and (criteria is not None or not is_current):
            return own, voting.vote(row, own, label, criteria)
        if own and own == voting.decider(row):
            return own, voting.decide(row, own, label, criteria)
        name = voting.new_name(row)
        give = voting.decide if is_current or not voting.people(row) else voting.join
        return name, give(row, name, label, criteria)

    def _name(self, row: Row) -> str | None:
        """The name under which the row holds this labeller's opinion, if they gave one in this sitting."""
        for step in reversed(self._changes_to(row)):
            if step.name and step.row.content_key() == row.content_key():
                key = (step.name, voting.OVERALL)
                return (
                    step.name if voting.ballots(row).get(key) == voting.ballots(step.row).get(key) else None
                )
        return None

    def _changes_to(self, row: Row) -> list[Changed]:
        return [step for step in self._steps if isinstance(step, Changed) and step.row.id == row.id]

    def _spelled(self, criterion: str) -> str:
        name = " ".join(criterion.split())
        known = {other.casefold(): other for other in self.reasons(self.file.rows())}
        if name.casefold() not in known and not 0 < len(name) <= LONGEST_REASON:
            raise InputError(f"a reason is a name of up to {LONGEST_REASON} characters. Put more in a note.")
        return known.get(name.casefold(), name)

    @contextmanager
    def _editing(self) -> Iterator[Draft]:
        with self._lock:
            done = len(self._steps)
            try:
                with self.file.edit() as draft:
                    yield draft
            except BaseException:
                # What did not reach the disk is nothing to undo.
                del self._steps[done:]
                raise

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
        self._steps.append(Changed(f"{what} {row.id}", row, before, fields, name, criterion, is_label))
        self.skipped.discard(row.id)
        return row

    def _add(self, draft: Draft, row: Row) -> Row:
        key = row.content_key()
        if twin := next((old for old in draft.rows if old.content_key() == key), None):
            raise InputError(f'the set already has these texts, as row "{twin.id}".')
        row = Ids(old.id for old in draft.rows).claim(row)
        draft.append(row)
        self._steps.append(Added(f"adding {row.id}", row))
        return row
