"""Keeping an old output's fields from a new output for the same input.

A golden row's own field may describe the input, as `plan` does, or the output, as `tickets` does. Nothing in
the row says which, so a new output gets it only on evidence: the model took it, or gave it anew.
"""

from collections.abc import Collection, Mapping
from dataclasses import replace
from typing import Any

from calibrate.display import excerpt
from calibrate.goldens.bookkeeping import OLD_FIELDS
from calibrate.goldens.row import Row


class OldField(Exception):
    """A scorer asked for a field that only an earlier output had. It is no ``KeyError``, to be caught."""

    def __init__(self, name: str) -> None:
        super().__init__(
            f'only the golden output has "{excerpt(name, 30)}". Have your model hand it over too; '
            "or if it is part of the input, name it as a parameter of your model's function"
        )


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
    return replace(row, extra=_Guarded(row.extra)) if row.extra.get(OLD_FIELDS) else row


class _Guarded(dict[str, Any]):
    def __init__(self, extra: Mapping[str, Any]) -> None:
        super().__init__({name: value for name, value in extra.items() if name != OLD_FIELDS})
        self._withheld = [name for name in extra.get(OLD_FIELDS, ()) if name not in extra]

    def __contains__(self, name: object) -> bool:
        if name in self._withheld:
            raise OldField(str(name))
        return super().__contains__(name)

    def __missing__(self, name: str) -> Any:
        raise OldField(name) if name in self._withheld else KeyError(name)

    def get(self, name: str, default: Any = None) -> Any:
        return self[name] if name in self else default  # noqa: SIM401
