"""Keeping an old output's fields from a new output for the same input.

A golden row's own field may describe the input, as `plan` does, or the output, as `tickets` does. Nothing in
the row says which, so a new output gets it only on evidence: the model took it, or gave it anew.
"""

import math
from collections.abc import Collection, Mapping
from dataclasses import replace
from typing import Any

from calibrate.display import excerpt
from calibrate.goldens.bookkeeping import BOOKKEEPING, OLD_FIELDS, OLD_SCORES
from calibrate.goldens.row import Row


class OldField(Exception):
    """A scorer asked for a field that only an earlier output had. It is no ``KeyError``, to be caught."""


def why_outdated(name: str) -> str:
    return (
        f'"{excerpt(name, 30)}" is from before the row was edited. Give it a new value; '
        f"or if it still holds, take it out of {OLD_SCORES}"
    )


def _why_withheld(name: str) -> str:
    return (
        f'only the golden output has "{excerpt(name, 30)}". Have your model hand it over too; '
        "or if it is part of the input, name it as a parameter of your model's function"
    )


def old_scores(row: Row) -> dict[str, list[Any]]:
    """``OLD_SCORES`` for a row whose texts are about to change.

    A column's number stays in its place too, since the model may take it as a part of the input.
    """
    kept = _old_scores(row)
    columns = [(k, v) for k, v in row.extra.items() if k not in BOOKKEEPING and _is_number(v)]
    for name, value in (*row.scores.items(), *columns):
        if value not in kept.get(name, ()):
            kept[name] = [*kept.get(name, ()), value]
    return kept


def outdated(row: Row) -> list[str]:
    """The own fields that still hold the number that they had before the row was edited."""
    if OLD_SCORES not in row.extra:
        return []
    return [name for name, values in _old_scores(row).items() if row.extra.get(name) in values]


def _old_scores(row: Row) -> dict[str, list[Any]]:
    kept = row.extra.get(OLD_SCORES)
    return {k: v for k, v in kept.items() if isinstance(v, list)} if isinstance(kept, dict) else {}


def _is_number(value: Any) -> bool:
    try:
        return math.isfinite(float(value))
    except (TypeError, ValueError, OverflowError):
        return False


def new_row(
    case: Mapping[str, Any], answer: Mapping[str, Any], taken: Collection[str] = ()
) -> dict[str, Any]:
    """The row for a model's ``answer`` to a case. ``taken`` are the fields that the model was called with."""
    old = [name for name in case.get(OLD_FIELDS, ()) if name not in taken and name not in answer]
    dropped = {*old, OLD_FIELDS, *(["retrieved_ids"] if "context" in answer else [])}
    kept = {name: value for name, value in case.items() if name not in dropped}
    return {**kept, **answer, **({OLD_FIELDS: old} if old else {})}


def guarded(row: Row) -> Row:
    """The row for a user's scorer. ``extra.get(name, [])`` must not read a withheld field as empty."""
    is_plain = not (row.extra.get(OLD_FIELDS) or row.extra.get(OLD_SCORES))
    return row if is_plain else replace(row, extra=_Guarded(row))


class _Guarded(dict[str, Any]):
    def __init__(self, row: Row) -> None:
        absent = [name for name in row.extra.get(OLD_FIELDS, ()) if name not in row.extra]
        self._withheld = {name: _why_withheld(name) for name in absent}
        self._withheld |= {name: why_outdated(name) for name in outdated(row)}
        hidden = {OLD_FIELDS, OLD_SCORES, *self._withheld}
        super().__init__({name: value for name, value in row.extra.items() if name not in hidden})

    def __contains__(self, name: object) -> bool:
        if name in self._withheld:
            raise OldField(self._withheld[str(name)])
        return super().__contains__(name)

    def __missing__(self, name: str) -> Any:
        raise OldField(self._withheld[name]) if name in self._withheld else KeyError(name)

    def get(self, name: str, default: Any = None) -> Any:
        return self[name] if name in self else default  # noqa: SIM401
