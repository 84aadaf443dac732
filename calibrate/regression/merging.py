"""A new run merged into the baseline: what people added to the earlier rows stays."""

from collections.abc import Sequence
from dataclasses import replace

from calibrate.goldens import Row
from calibrate.goldens.bookkeeping import BOOKKEEPING
from calibrate.regression.limits.jitter import with_earlier_timings
from calibrate.regression.pairing import paired
from calibrate.regression.rows import CRITICAL, ComparedInput, StoredRun
from calibrate.regression.storing import storable
from calibrate.scorers.custom.column import Column
from calibrate.tolerances import Tolerances
from calibrate.tolerances.gate_settings import Budget
from calibrate.tolerances.tolerances import rule_metrics


def merged(
    earlier: Sequence[Row], rows: Sequence[Row], tolerances: Tolerances, budgets: Sequence[Budget]
) -> tuple[list[Row], list[Row], list[str]]:
    """The new baseline, the rows with a label or a note that leave it, and the ids of the inputs that do."""
    old, new = StoredRun(earlier, tolerances.masking_checks), StoredRun(rows, tolerances.masking_checks)
    kept: dict[int, list[Row]] = {}
    moved: list[Row] = []
    inputs = paired(old, new)
    timed = _without_jitter(inputs, old, new, tolerances, budgets)
    for each in inputs:
        annotated = [row for row in each.old if _is_annotated(old.given(row))]
        if each.new and all(row.failed_call for row in each.new):
            kept[each.new[0].position] = [storable(old.given(row), tolerances, budgets) for row in each.old]
            continue
        for row in each.new:
            same = next((old_row for old_row in annotated if old_row.content == row.content), None)
            annotated = [old_row for old_row in annotated if old_row is not same]
            own_row = _with_marks(timed.get(row.position) or new.given(row), each)
            kept[row.position] = (
                [] if row.failed_call else [_with_annotations(own_row, old.given(same) if same else None)]
            )
        moved += [storable(old.given(row), tolerances) for row in annotated]
    in_order = [row for position in sorted(kept) for row in kept[position]]
    return in_order, moved, [each.id for each in inputs if not each.new]


def _without_jitter(
    inputs: Sequence[ComparedInput],
    old: StoredRun,
    new: StoredRun,
    tolerances: Tolerances,
    budgets: Sequence[Budget],
) -> dict[int, Row]:
    """By position, the new rows whose output the baseline has, with its timings if those still hold."""
    pairs = {}
    for each in inputs:
        earlier = list(each.old)
        for row in each.new:
            if same := next((old_row for old_row in earlier if old_row.content == row.content), None):
                earlier.remove(same)
                pairs[row.position] = old.given(same), new.given(row)
    columns = [check.metric.scorer for check in tolerances.checks] + [
        metric.scorer for metric in rule_metrics(tolerances)
    ]
    checked = {scorer.column.casefold() for scorer in columns if isinstance(scorer, Column)}
    return dict(zip(pairs, with_earlier_timings(list(pairs.values()), budgets, checked), strict=True))


def _is_annotated(row: Row) -> bool:
    return bool(row.label or row.votes or row.labels or row.note)


def _with_marks(row: Row, each: ComparedInput) -> Row:
    """What a person may have added to an input in the baseline, unless the new row says otherwise."""
    if any(old.critical for old in each.old) and CRITICAL not in map(str.casefold, row.extra):
        row = replace(row, extra={**row.extra, CRITICAL: True})
    return replace(row, tags=row.tags or (each.old[0].tags if each.old else ()))


def _with_annotations(row: Row, old: Row | None) -> Row:
    if old is None:
        return row
    extra = {**row.extra, **{key: value for key, value in old.extra.items() if key in BOOKKEEPING}}
    labelled = old if old.label or old.votes else row
    labels = {name: getattr(labelled, name) for name in ("label", "labelled_by", "votes", "labels")}
    return replace(row, note=old.note or row.note, extra=extra, **labels)
