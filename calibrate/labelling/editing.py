"""Changing and adding a row's texts."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from calibrate.errors import InputError
from calibrate.goldens import voting
from calibrate.goldens.bookkeeping import COLLECTED_WITH, LABEL_FIELDS, OLD_SCORES
from calibrate.goldens.draft import Draft
from calibrate.goldens.ids import Ids
from calibrate.goldens.inherited import old_scores
from calibrate.goldens.notes import merged
from calibrate.goldens.row import Row
from calibrate.labelling.seen import Seen

TEXT_FIELDS = ("input", "output", "reference", "context")


def edit_changes(row: Row, seen: Seen, values: Mapping[str, Any]) -> voting.Changes:
    """The fields that an edit sets. New texts lose the label, and the old ones' scores are set aside."""
    old, new = row.to_dict(), Row.from_dict(row.to_dict() | dict(values))
    if "tags" in values:
        new = replace(new, tags=tuple(dict.fromkeys(merged(row.tags, seen.tags, new.tags))))
    record = new.to_dict()
    changes = {name: record.get(name) for name in values if record.get(name) != old.get(name)}
    if changes_texts(changes):
        changes |= dict.fromkeys((*LABEL_FIELDS, "scores", COLLECTED_WITH))
        changes |= voting.with_criteria(row, {}) | {OLD_SCORES: old_scores(row) or None, "id": row.id}
    return changes


def changes_texts(changes: voting.Changes) -> bool:
    return not changes.keys().isdisjoint(TEXT_FIELDS)


def edited_copy(row: Row, changes: voting.Changes) -> Row:
    """The edit as a row of its own, which leaves the note with the old texts."""
    record = row.to_dict() | changes | {"note": None}
    return Row.from_dict({name: value for name, value in record.items() if value is not None})


def append_new(draft: Draft, row: Row) -> Row:
    """Add a row whose texts the set lacks, and return it with the id that it got."""
    key = row.content_key()
    if twin := next((old for old in draft.rows if old.content_key() == key), None):
        raise InputError(f'the set already has these texts, as row "{twin.id}".')
    row = Ids(old.id for old in draft.rows).claim(row)
    draft.append(row)
    return row
