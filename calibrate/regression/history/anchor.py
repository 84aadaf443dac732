"""The anchor: for each input of the baseline, its outputs in the last reviewed run."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from statistics import fmean

from calibrate.goldens import Row
from calibrate.regression.limits.budgets import number_of
from calibrate.regression.pairing import paired
from calibrate.regression.rows import StoredRun


def next_anchor(
    anchor: Sequence[Row],
    baseline: Sequence[Row],
    *,
    moves: bool,
    held: Collection[str],
    moved: Collection[str],
) -> list[Row]:
    """The anchor of a new baseline. An input that has left goes, and a new one starts from its first outputs.

    If it ``moves``, it takes the baseline's outputs. The numbers named in ``held`` stay the anchor's all the
    same, and those in ``moved`` become the baseline's, since answers and budgets are accepted apart.
    """
    old, new = StoredRun(anchor, ()), StoredRun(baseline, ())
    rows: list[tuple[int, Row]] = []
    for each in paired(old, new):
        before, after = list(map(old.given, each.old)), list(map(new.given, each.new))
        if not after:
            continue
        kept = after if moves or not before else before
        for name in (*held, *moved):
            is_held = name in held and _mean(name, before) is not None
            kept = _with_number(kept, name, before if is_held else after)
        rows += [(each.new[min(n, len(after) - 1)].position, row) for n, row in enumerate(kept)]
    return [row for _, row in sorted(rows, key=lambda pair: pair[0])]


def _with_number(rows: list[Row], name: str, source: Sequence[Row]) -> list[Row]:
    if (value := _mean(name, source)) in (None, _mean(name, rows)):
        return rows
    assert value is not None
    return [
        replace(row, scores={**row.scores, name: value})
        if name in row.scores
        else replace(row, extra={**row.extra, name: value})
        for row in rows
    ]


def _mean(name: str, rows: Sequence[Row]) -> float | None:
    values = [value for row in rows if (value := number_of(name, row)) is not None]
    return fmean(values) if values else None
