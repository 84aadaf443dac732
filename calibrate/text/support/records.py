"""The records of a passage: a table's rows, the objects of JSON, and runs of lines such as "Price: $9"."""

import re
from collections.abc import Iterator
from statistics import fmean
from typing import Any, NamedTuple

from calibrate.text.formats.tables import Table, tables_in
from calibrate.text.replies.yes_no import flag_of

_WORD_BREAK = re.compile(r"(?<=[a-z]{2})(?=[A-Z][a-z])|[_-]")
_NAME = r"\**([^\W\d][^:\n,;|.!?*]{0,40})\**:\**[ \t]+"
_FIELD_LINE = re.compile(rf"^[ \t]*+(?:[-*•] )?{_NAME}\S[^\n]*", re.MULTILINE)
_FIELD = re.compile(rf"(?:^(?:[-*•] )?|[,;|.] ){_NAME}")
_TITLE = re.compile(r"(?:\A|\n)[#* \t]*+([^\n:.!?*]{1,40})[*:]*\s*\Z")
#: Headings, less a last "s", of a table that lists features.
_FEATURES, _VALUES = ("feature", "field", "attribute", "spec"), ("", "value", "statu", "detail")
#: A longer value is prose.
LONGEST_VALUE = 6
_LONGEST_NAME, _DEEPEST = 200, 6


class Field(NamedTuple):
    name: str
    value: str
    #: What to quote for it: its row, or its line.
    text: str


Record = list[Field]


class Line(NamedTuple):
    """A stretch of a passage that holds fields. A table's headings hold none."""

    start: int
    end: int
    fields: list[Field]


def spaced(name: str) -> str:
    """The name of a field as words: ``hasBalcony`` is "has Balcony"."""
    return _WORD_BREAK.sub(" ", name[:_LONGEST_NAME])


def text_records(passage: str) -> tuple[list[Line], list[Record]]:
    """The lines that hold fields, in order, and the records that they make."""
    lines: list[Line] = []
    records: list[Record] = []
    done = 0
    for table in tables_in(passage):
        _add_listed(passage, done, table[0].start, lines, records)
        lines.append(Line(table[0].start, table[0].end, []))
        first, *headings = map(spaced, table[0].cells)
        is_turned = _is_turned(table)
        rows = [(row, passage[row.start : row.end].rstrip()) for row in table[1:]]
        for row, text in rows:
            names = [first, *headings]
            fields = [Field(name, cell, text) for name, cell in zip(names, row.cells, strict=True)]
            if is_turned:  # a no denies the feature, and not the thing that heads its column
                fields = [Field("", word, text) for field in fields for word in (field.name, field.value)]
            else:
                records.append(fields)
            lines.append(Line(row.start, row.end, fields))
        for column, thing in enumerate(headings, 1) if is_turned else ():
            fields = [Field(spaced(row.cells[0]), row.cells[column], text) for row, text in rows]
            records.append([Field(first, thing, thing), *fields] if len(headings) > 1 else fields)
        done = table[-1].end
    _add_listed(passage, done, len(passage), lines, records)
    return lines, records


def json_records(value: Any, title: str = "", depth: int = 0) -> Iterator[Record]:
    """A record for each object. Of several objects under keys, each key is its record's first field."""
    if depth > _DEEPEST:
        return
    if isinstance(value, list):
        for item in value:
            yield from json_records(item, depth=depth + 1)
    elif isinstance(value, dict):
        inner = [child for child in value.values() if isinstance(child, dict)]
        are_alike = len(inner) > 1 and not inner[0].keys().isdisjoint(inner[1])
        fields = [Field("", title, title)] if title else []
        for key, child in value.items():
            if isinstance(child, list) or (are_alike and isinstance(child, dict)):
                yield from json_records(child, spaced(key), depth + 1)
            else:
                pairs = child.items() if isinstance(child, dict) else [(key, child)]
                fields += [_json_field(*pair) for pair in pairs if isinstance(pair[1], str | int | float)]
        if fields:
            yield fields


def _is_turned(table: Table) -> bool:
    """Whether each column is a thing and each row a feature. A feature's values are of one kind."""
    first, *headings = (cell.lower().rstrip("s?") for cell in table[0].cells)
    if first in _FEATURES or (len(headings) == 1 and (headings[0] in _VALUES or flag_of(headings[0]))):
        return True
    kinds = [[_kind(cell) for cell in row.cells[1:]] for row in table[1:]]
    rows, columns = (
        fmean(len(set(line)) > 1 for line in lines) for lines in (kinds, zip(*kinds, strict=True))
    )
    return len(headings) > 1 and rows < columns


def _kind(cell: str) -> str:
    if flag_of(cell) is not None:
        return "flag"
    return "number" if cell[:1].isdigit() else "words" if cell[:1].isalpha() else cell[:1]


def _json_field(key: str, value: object) -> Field:
    return Field(spaced(key), str(value), f"{spaced(key)}: {value}")


def _add_listed(passage: str, start: int, end: int, lines: list[Line], records: list[Record]) -> None:
    """A record ends where one of its names comes again. A short line above it is its title."""
    for run in _runs(passage, start, end):
        values = [field.value for line in run for field in line.fields]
        long = sum(len(value.split()) > LONGEST_VALUE for value in values)
        # The turns of a dialogue look the same, and are longer.
        if 3 * long > len(values) or any(value.endswith(("?", "!")) for value in values):
            continue
        title = _TITLE.search(passage[max(start, run[0].start - 80) : run[0].start])
        records.append([Field("", title[1].strip(), title[1].strip())] if title else [])
        names: set[str] = set()
        for field in (field for line in run for field in line.fields):
            if field.name in names:
                records.append([])
                names.clear()
            records[-1].append(field)
            names.add(field.name)
        lines += run
        start = run[-1].end


def _runs(passage: str, start: int, end: int) -> list[list[Line]]:
    runs: list[list[Line]] = []
    for match in _FIELD_LINE.finditer(passage, start, end) if ": " in passage or ":*" in passage else ():
        if not runs or match.start() - runs[-1][-1].end > 1:
            runs.append([])
        text = match[0].strip()
        _, *parts = _FIELD.split(text)
        pairs = zip(parts[::2], parts[1::2], strict=True)
        runs[-1].append(
            Line(*match.span(), [Field(spaced(name), value.strip(), text) for name, value in pairs])
        )
    return runs
