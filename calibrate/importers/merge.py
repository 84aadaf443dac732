"""Bringing rows into a golden set that may hold them already: no duplicates, and no label lost."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from calibrate.goldens import voting
from calibrate.goldens.aliases import named_keys, stand_ins
from calibrate.goldens.bookkeeping import (
    BOOKKEEPING,
    CRITERIA_VOTES,
    DECIDED_BY,
    DISPUTED,
    SENT_LABEL,
    SENT_VIEW,
)
from calibrate.goldens.draft import Draft
from calibrate.goldens.fields import is_empty
from calibrate.goldens.ids import Ids
from calibrate.goldens.row import LABELS, Row
from calibrate.goldens.store import GoldenFile
from calibrate.importers.matching import other_readings, places_in
from calibrate.importers.opinions import as_new, label_changes
from calibrate.importers.read import as_rows

_NOT_COPIED = (SENT_LABEL, SENT_VIEW, DISPUTED, CRITERIA_VOTES, DECIDED_BY)


@dataclass
class Merged:
    added: int = 0
    #: Rows that were there already, and gained a label, a vote, a note, a tag or a score.
    updated: int = 0
    unchanged: int = 0
    #: Ids of the rows whose label the source contradicts.
    disputed: list[str] = field(default_factory=list)
    #: Ids of the rows where it agrees on the label, but not on a criterion.
    split: list[str] = field(default_factory=list)
    #: Ids that the set already had for other texts. Those rows stay, and the new ones get a suffix.
    reused_ids: list[str] = field(default_factory=list)
    #: Ids of the rows that had no earlier turns or tool calls, and took those of a row with their texts.
    completed: list[str] = field(default_factory=list)
    #: Ids of labelled rows that seem to be another reading of a conversation that was added.
    left_behind: list[str] = field(default_factory=list)


def merge(
    draft: Draft,
    rows: Sequence[Row],
    *,
    origin: str = voting.UNNAMED,
    voter: str | None = None,
    keep_repeats: bool = False,
    criteria_only: bool = False,
) -> Merged:
    """Match ``rows`` with the draft's by their texts, and add the rest.

    A label that contradicts the set's is kept as a vote by ``origin``. With ``voter``, every new label is
    that person's vote. With ``keep_repeats``, a source that holds the same texts twice gives two rows.
    With ``criteria_only``, the rows' labels merely follow from their criteria.
    """
    result = Merged()
    rows = without_stand_ins(rows)
    known_ids = {row.id for row in draft.rows}
    ids = Ids(known_ids)
    places = places_in(draft.rows, rows, keep_repeats=keep_repeats)
    if new := [row for row, at in zip(rows, places, strict=True) if at >= len(draft.rows) and row.trace]:
        unmatched = [draft.rows[at] for at in sorted(set(range(len(draft.rows))).difference(places))]
        result.left_behind = [row.id for row in other_readings(unmatched, new)]
    for row, match in zip(rows, places, strict=True):
        if match == len(draft.rows):
            if row.id in known_ids and not row.has_derived_id:
                result.reused_ids.append(row.id)
            draft.append(ids.claim(as_new(row, voter)))
            result.added += 1
            continue
        old = draft.rows[match]
        if row.trace and not old.trace:
            result.completed.append(old.id)
        changes = label_changes(old, row, origin, voter, criteria_only) | _other_changes(old, row)
        if changes.get(DISPUTED):
            result.disputed.append(old.id)
        elif changes.get(CRITERIA_VOTES) and _loses_a_criterion(old, changes):
            result.split.append(old.id)
        if changes and draft.update(match, changes) != old:
            result.updated += not changes.get(DISPUTED)
        else:
            result.unchanged += 1
    return result


def _loses_a_criterion(old: Row, changes: Mapping[str, Any]) -> bool:
    kept = changes.get(LABELS, old.labels) or {}
    return changes.get("label") == old.label and not old.labels.keys() <= kept.keys()


def without_stand_ins(rows: Sequence[Row]) -> Sequence[Row]:
    """Rename the spare columns that a later read would take for a field, such as a machine's "verdict"."""
    renamed = {key for key, _ in stand_ins({key for row in rows for key in named_keys(row.to_dict())})}
    if not renamed:
        return rows
    return [
        replace(row, extra={f"original_{k}" if k in renamed else k: v for k, v in row.extra.items()})
        for row in rows
    ]


def _other_changes(old: Row, new: Row) -> dict[str, Any]:
    known = named_keys(old.to_dict())
    changes = {
        key: value
        for key, value in new.extra.items()
        if key not in _NOT_COPIED
        and (key not in old.extra or _is_new_score(key, old.extra[key], value))
        and not (key == LABELS and old.labels)
        and not stand_ins(named_keys({key: value}) | known)
    }
    if not old.trace:
        changes |= new.trace
    if new.note and new.note not in (old.note or ""):
        changes["note"] = new.note if (old.note or "") in new.note else f"{old.note}\n{new.note}"
    if set(new.tags) - set(old.tags):
        changes["tags"] = list(dict.fromkeys([*old.tags, *new.tags]))
    if any(old.scores.get(name) != value for name, value in new.scores.items()):
        changes["scores"] = {**old.scores, **new.scores}
    return changes


def _is_new_score(key: str, old: Any, new: Any) -> bool:
    """A column of numbers is a score, and the newer one counts."""
    is_number = isinstance(new, (int, float)) and not math.isnan(new)
    return is_number and key not in BOOKKEEPING and (is_empty(old) or isinstance(old, (int, float)))


def append_rows(path: str | Path, rows: Iterable[Row | Mapping[str, Any]]) -> int:
    """Add the rows that the golden set does not have yet, creating it if need be, and return how many.

    Any number of processes may call this at once.
    """
    incoming = list(as_rows(rows, every_row=False))
    with GoldenFile(path, create=True).edit() as draft:
        return merge(draft, incoming).added
