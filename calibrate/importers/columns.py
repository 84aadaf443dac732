"""The columns of a source, and those that the user names with ``--map``."""

from collections.abc import Mapping, Sequence
from typing import Any

from calibrate.display import excerpt, shell_line, some
from calibrate.errors import InputError, nearest
from calibrate.goldens import aliases
from calibrate.goldens.row import FIELDS, HISTORY, TOOL_CALLS

#: The keys that lead to a value: one for a column, more for a key inside an object.
Column = tuple[str, ...]

#: ``scores.cost``, ``votes.ana`` and ``labels.polite`` each fill one entry of a table.
ENTRIES = ("scores.", "votes.", "labels.")

#: The fields that ``--map`` may name.
MAPPED = (*FIELDS, HISTORY, TOOL_CALLS)

_NESTED = 3


def sample_columns(records: Sequence[Mapping[str, Any]]) -> dict[Column, list[Any]]:
    """Every column of ``records``, nested ones included, with its non-empty values."""
    found: dict[Column, list[Any]] = {}

    def visit(record: Mapping[str, Any], path: Column) -> None:
        for key, value in record.items():
            values = found.setdefault((*path, key), [])
            if value not in (None, "", [], {}):
                values.append(value)
            if isinstance(value, dict) and len(path) < _NESTED - 1:
                visit(value, (*path, key))

    for record in records:
        visit(record, ())
    return found


def value_at(record: Mapping[str, Any], column: Column) -> Any:
    value: Any = record
    for key in column:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def title(column: Column) -> str:
    return ".".join(column)


def map_flag(field: str, column: Column) -> str:
    return "--map " + shell_line([f"{field}={title(column)}"])


def listing(columns: Mapping[Column, Any]) -> str:
    return some([title(column) for column in columns], 25) or "none"


def mapped(mapping: Mapping[str, str], columns: Mapping[Column, Any]) -> dict[str, Column | None]:
    """The columns that ``--map`` names. An empty name means that no column is read as that field."""
    chosen: dict[str, Column | None] = {}
    for given, name in mapping.items():
        field = given if given.startswith(ENTRIES) else given.strip().lower()
        if field in ENTRIES or (field not in MAPPED and not field.startswith(ENTRIES)):
            raise InputError(
                f'--map names the field "{given}", which a golden set lacks.{nearest(given, MAPPED)}\n'
                f"Write --map FIELD=COLUMN, where FIELD is one of: {', '.join(MAPPED)}, labels.NAME."
            )
        matches = [column for column in columns if title(column) == name] or [
            column for column in columns if aliases.plain(title(column)) == aliases.plain(name)
        ]
        if name and not matches:
            raise InputError(
                f'there is no column "{excerpt(name)}".{nearest(name, map(title, columns))}\n'
                f"The columns are: {listing(columns)}."
            )
        chosen[field] = matches[0] if name else None
    return chosen


def ambiguous(field: str, tied: Sequence[Column]) -> InputError:
    flags = "\n".join(f"  {map_flag(field, column)}" for column in tied[:12])
    if field in ("label", "votes"):
        each = " ".join(map_flag(f"labels.{criterion_name(column)}", column) for column in tied[:12])
        flags += f"\nOr, if each is a criterion:\n  {each}"
    return InputError(f"{len(tied)} columns could be the {field}. Say which one with --map:\n{flags}")


def criterion_name(column: Column) -> str:
    words = aliases.plain(column[-1]).split("_")
    return "_".join(word for word in words if word not in ("label", "labels", "verdict")) or words[-1]
