"""Bringing rows into a golden set that may hold them already: no duplicates, and no label lost."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from calibrate.goldens import voting
from calibrate.goldens.aliases import named_keys, stand_ins
from calibrate.goldens.bookkeeping import CRITERIA_VOTES, DISPUTED, OTHER_VALUES
from calibrate.goldens.credentials import row_without_credentials
from calibrate.goldens.draft import Draft
from calibrate.goldens.ids import Ids
from calibrate.goldens.row import LABELS, Row, without_results
from calibrate.goldens.store import GoldenFile
from calibrate.importers import own_fields
from calibrate.importers.matching import other_readings, places_in
from calibrate.importers.opinions import as_new, label_changes
from calibrate.importers.read import as_rows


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
    #: The names of the credentials that were left out.
    dropped: list[str] = field(default_factory=list)
    #: The own fields for which a row kept its value, and the source's beside it.
    set_aside: list[str] = field(default_factory=list)
    #: Ids of the added rows whose texts the set had, by the own field that makes each another case.
    other_cases: dict[str, list[str]] = field(default_factory=dict)
    #: Ids of the rows that came or got a label, where another row has their texts and the opposite label.
    conflicts: list[str] = field(default_factory=list)


def merge(
    draft: Draft,
    rows: Sequence[Row],
    *,
    origin: str = voting.UNNAMED,
    voter: str | None = None,
    keep_repeats: bool = False,
    criteria_only: bool = False,
    keep: Collection[str] = (),
) -> Merged:
    """Match ``rows`` with the draft's by their texts, and add the rest, less their credentials.

    A label that contradicts the set's is kept as a vote by ``origin``. With ``voter``, every new label is
    that person's vote. With ``keep_repeats``, a source that holds the same texts twice gives two rows,
    and so do rows that differ in an own field.
    With ``criteria_only``, the rows' labels merely follow from their criteria. The columns in ``keep`` stay
    whole, whatever they hold.
    """
    result = Merged()
    cleaned = [row_without_credentials(without_results(row), keep) for row in rows]
    result.dropped = list(dict.fromkeys(name for _, names in cleaned for name in names))
    rows = without_stand_ins([row for row, _ in cleaned])
    known_ids = {row.id for row in draft.rows}
    ids, olds = Ids(known_ids), list(draft.rows)
    places = places_in(draft.rows, rows, keep_repeats=keep_repeats, are_votes=bool(voter), keep=keep)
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
        if keep_repeats and (others := own_fields.other_values(old, row)):
            changes[OTHER_VALUES] = {**old.extra.get(OTHER_VALUES, {}), **others}
            result.set_aside += [name for name in others if name not in result.set_aside]
        if changes.get(DISPUTED):
            result.disputed.append(old.id)
        elif changes.get(CRITERIA_VOTES) and _loses_a_criterion(old, changes):
            result.split.append(old.id)
        if changes and draft.update(match, changes) != old:
            result.updated += not changes.get(DISPUTED)
        else:
            result.unchanged += 1
    if keep_repeats:
        _note_twins(result, olds, draft.rows, places)
    return result


def _note_twins(result: Merged, olds: Sequence[Row], rows: Sequence[Row], places: Sequence[int]) -> None:
    """Record how the new and newly labelled rows stand to the others that have their texts."""
    changed = [at for at in places if at >= len(olds) or rows[at].label != olds[at].label]
    keys = [row.content_key() for row in rows] if changed else []
    first: dict[str, int] = {}
    labels = defaultdict(set)
    for at, key in enumerate(keys):
        first.setdefault(key, at)
        labels[key].add(rows[at].label)
    for at in changed:
        row, twin = rows[at], first[keys[at]]
        if twin < len(olds) <= at:
            for name in own_fields.telling_apart(olds[twin], row):
                result.other_cases.setdefault(name, []).append(row.id)
        if row.label and {"pass", "fail"} <= labels[keys[at]]:
            result.conflicts.append(row.id)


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
    changes = own_fields.changes_from(old, new)
    if not old.trace:
        changes |= new.trace
    if new.note and new.note not in (old.note or ""):
        changes["note"] = new.note if (old.note or "") in new.note else f"{old.note}\n{new.note}"
    if set(new.tags) - set(old.tags):
        changes["tags"] = list(dict.fromkeys([*old.tags, *new.tags]))
    if any(old.scores.get(name) != value for name, value in new.scores.items()):
        changes["scores"] = {**old.scores, **new.scores}
    return changes


def append_rows(path: str | Path, rows: Iterable[Row | Mapping[str, Any]]) -> int:
    """Add the rows that the golden set does not have yet, creating it if need be, and return how many.

    Any number of processes may call this at once.
    """
    incoming = [row for row in as_rows(rows, every_row=False) if not row.no_output]
    with GoldenFile(path, create=True).edit() as draft:
        return merge(draft, incoming).added
