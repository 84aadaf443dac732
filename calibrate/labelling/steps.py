"""What a labeller has done, and how each step is taken back without touching anyone else's."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from calibrate.errors import InputError
from calibrate.goldens import voting
from calibrate.goldens.draft import Draft
from calibrate.goldens.notes import merged, merged_note
from calibrate.goldens.row import Row, opinions_key
from calibrate.labelling.seen import find


@dataclass(frozen=True)
class Step:
    """A step that wrote nothing: a skip."""

    #: Such as "the note on r3".
    what: str
    #: The row as the step left it.
    row: Row

    def undo(self, draft: Draft) -> Row:
        return self.row

    def _index(self, draft: Draft) -> int:
        index = find(draft.rows, self.row.id, self.row.content_key())
        if index is None:
            raise self._overtaken()
        return index

    def _overtaken(self) -> InputError:
        return InputError(f'someone else has changed row "{self.row.id}" since, so it was left as it is.')


@dataclass(frozen=True)
class Changed(Step):
    before: Row
    #: The fields that the step set, as they were written before it.
    fields: Mapping[str, Any]
    #: For a label or a reason: the name that it was given under.
    name: str | None = None
    #: For a reason: the criterion that it gave or took back.
    criterion: str | None = None
    is_label: bool = False

    def undo(self, draft: Draft) -> Row:
        index = self._index(draft)
        now, changes = draft.rows[index], dict(self.fields)
        if changes.keys() - {"note", "tags"} and opinions_key(now) != opinions_key(self.row):
            withdrawn = voting.withdrawn(now, self.before, self.row) if self.name else None
            if withdrawn is None:
                raise self._overtaken()
            changes = withdrawn
        if "note" in changes and now.note != self.row.note:
            changes["note"] = merged_note(now.note, self.row.note, self.before.note)
        if "tags" in changes and now.tags != self.row.tags:
            changes["tags"] = merged(now.tags, self.row.tags, self.before.tags) or None
        return draft.update(index, changes)


@dataclass(frozen=True)
class Stored(Changed):
    """A label that brought its row into the file. The row leaves with it, unless others have had a say."""

    def undo(self, draft: Draft) -> Row:
        row = super().undo(draft)
        if row == self.before:
            draft.remove(self._index(draft))
        return row


@dataclass(frozen=True)
class Added(Step):
    def undo(self, draft: Draft) -> Row:
        index = self._index(draft)
        if draft.rows[index] != self.row:
            raise self._overtaken()
        draft.remove(index)
        return self.row


@dataclass(frozen=True)
class Deleted(Step):
    index: int
    line: bytes

    def undo(self, draft: Draft) -> Row:
        draft.insert(self.index, self.line, self.row)
        return self.row
