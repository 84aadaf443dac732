"""The table by field or tool in words, for a fit, a check and a comparison."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from calibrate.display import count, excerpt
from calibrate.runs.layout import aligned, cell, markdown_table
from calibrate.tolerances.fields import FieldTable, State

LISTED_FIELDS = 10
TITLE = "Field or tool"


class FieldRows(NamedTuple):
    heads: list[str]
    #: The fields that differed somewhere, worst first.
    rows: list[list[str]]
    #: A sentence on the fields that are not listed, if there are any.
    rest: str


def field_rows(
    columns: Mapping[str, FieldTable], most: int = LISTED_FIELDS, *, against_first: bool = True
) -> FieldRows:
    """A column for each table, under its key. Rows are ranked by the faults of the last column.

    With ``against_first``, those that it has more than the first column come before all others.
    """
    tables = list(columns.values())
    names = {name for table in tables for name in table.fields}
    counts = {name: [table.counts(name) for table in tables] for name in names}

    def rank(name: str) -> tuple[int, int, int, str]:
        *earlier, last = counts[name]
        added = last["wrong"] - sum(each["wrong"] for each in earlier if against_first)
        return -added, -last["wrong"], -sum(each["excused"] for each in counts[name]), name

    differing = sorted((n for n in names if any(c["wrong"] or c["excused"] for c in counts[n])), key=rank)
    rows = [[excerpt(name, 60), *map(_cell, counts[name])] for name in differing[:most]]
    more, right = len(differing) - len(rows), len(names) - len(differing)
    rest = [f"{more:,} more with differences"] * bool(more) + [f"{right:,} always right"] * bool(right)
    if not rows:
        return FieldRows([], [], f"{count(right, 'field')} compared, with no difference." if right else "")
    return FieldRows([TITLE, *columns], rows, f"Not listed: {', and '.join(rest)}." if rest else "")


def terminal(columns: Mapping[str, FieldTable]) -> list[str]:
    """The lines of the table and an empty one, or none if no field differed."""
    heads, rows, rest = field_rows(columns)
    if not rows:
        return []
    if len(columns) > 1:
        return [*aligned([heads, *rows]), *filter(None, [rest]), ""]
    return [f"By {TITLE.lower()}:", *(f"  {line}" for line in (*map(in_a_line, rows), rest) if line), ""]


def markdown(columns: Mapping[str, FieldTable]) -> list[str]:
    heads, rows, rest = field_rows(columns)
    cells = [[cell(name), *others] for name, *others in rows]
    return ["", *markdown_table(heads, cells), "", rest] if rows else []


def in_a_line(row: Sequence[str]) -> str:
    """A row of a table with one column, such as ``currency: 1 of 6 right``."""
    return ": ".join(row)


def _cell(counts: Mapping[State, int]) -> str:
    if not (total := sum(counts.values())):
        return "–"
    if counts["excused"] and not counts["right"]:
        return f"{counts['excused']:,} of {total:,} excused"
    excused = f", {counts['excused']:,} excused" if counts["excused"] else ""
    return f"{counts['right']:,} of {total:,} right{excused}"
