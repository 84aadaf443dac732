"""The tables of a text: in Markdown, in HTML, or with commas, semicolons or tabs between the cells."""

import html
import re
from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

_LINE = re.compile(r"\S[^\n]*")
_CELLS = {
    mark: re.compile(rf'(?:^|(?<={mark}))(?: *+"(?:[^"]|"")*+" *+(?![^{mark}])|[^{mark}]*+)')
    for mark in "\t;,"
}
_CELLS["|"] = re.compile(r"(?:^(?!\|)|(?<=\|)(?!$))(?:\\\||[^|])*+")
_GROUPING_COMMA = re.compile(r"(?<=\d),(?=\d{3}(?!\d))")
_RULE = re.compile(r"[|:\s+=-]+")
_TABLE_TAG = re.compile(r"<(/?)(table|tr|t[dh])\b[^<>]*>", re.IGNORECASE)
_TAG = re.compile(r"</?[A-Za-z][^<>]*>")
#: Lines of prose may have equally many commas by chance. A heading is short, and ends no sentence.
_HEADING = re.compile(r"(?:(?:[^\W\d_]|[%#$€£])[^.!?:]{0,40}|\d{4})?")
_ASIDE = re.compile(r" ?\([^()]{1,30}\)$")
_LONGEST_HEADING, _LONGEST_LINE = 4, 5000


class TableRow(NamedTuple):
    start: int
    end: int
    cells: list[str]
    #: Where each cell starts and ends.
    spans: list[tuple[int, int]]


#: The headings first, and then one or more rows of as many cells.
Table = list[TableRow]


def tables_in(text: str) -> list[Table]:
    """In order, and none within another."""
    found = list(_html_tables(text)) if "</" in text else []
    if "\n" in text:
        lines = [line for line in _LINE.finditer(text) if len(line[0]) <= _LONGEST_LINE]
        found += [table for mark in "|\t;," if mark in text for table in _parted_tables(text, lines, mark)]
    tables: list[Table] = []
    for table in sorted(found, key=lambda table: table[0].start):
        if not tables or table[0].start >= tables[-1][-1].end:
            tables.append(table)
    return tables


def _html_tables(text: str) -> Iterator[Table]:
    rows: Table = []
    spans: list[tuple[int, int]] = []
    row_start, cell_start = 0, None
    for tag in _TABLE_TAG.finditer(text):
        closes, name = bool(tag[1]), tag[2].lower()
        if cell_start is not None:
            spans.append((cell_start, tag.start()))
        cell_start = tag.end() if name in ("td", "th") and not closes else None
        if name in ("tr", "table"):
            if spans:
                cells = [" ".join(html.unescape(_TAG.sub(" ", text[slice(*at)])).split()) for at in spans]
                rows.append(TableRow(row_start, tag.end() if closes else tag.start(), cells, spans))
            spans, row_start = [], tag.start()
        if name == "table":
            yield from _even_runs(rows)
            rows = []
    yield from _even_runs(rows)


def _parted_tables(text: str, lines: list[re.Match[str]], mark: str) -> Iterator[Table]:
    blocks: list[list[re.Match[str]]] = []
    for line in (line for line in lines if mark in line[0]):
        if not blocks or text.count("\n", blocks[-1][-1].end(), line.start()) > 1:
            blocks.append([])
        blocks[-1].append(line)
    for block in (block for block in blocks if len(block) > 1):
        rows: Table = []
        for line in (line for line in block if not _RULE.fullmatch(line[0])):
            rows.append(_row(line, mark, len(rows[-1].cells) if rows else 0))
        for table in _even_runs(rows):
            is_ruled = mark == "|" and _RULE.fullmatch(text, table[0].end, table[1].start)
            if (is_ruled and "-" in is_ruled[0]) or _has_headings(table, text):
                yield table


def _row(line: re.Match[str], mark: str, width: int) -> TableRow:
    """In a row that is wider than the ``width`` of the one above, commas may group digits."""
    written = line[0].rstrip(" \r") if mark == "\t" else line[0].rstrip()
    found = list(_CELLS[mark].finditer(written))
    if mark == "," and len(found) > width > 0:
        grouped = list(_CELLS[mark].finditer(_GROUPING_COMMA.sub("_", written)))
        found = grouped if len(grouped) == width else found
    cells = [written[cell.start() : cell.end()].strip(' \t*`"') for cell in found]
    spans = [(line.start() + cell.start(), line.start() + cell.end()) for cell in found]
    return TableRow(line.start(), line.end(), cells, spans)


def _even_runs(rows: Table) -> Iterator[Table]:
    for width, run in groupby(rows, key=lambda row: len(row.cells)):
        if width > 1 and len(table := list(run)) > 1:
            yield table


def _has_headings(table: Table, text: str) -> bool:
    headings = [_ASIDE.sub("", cell) or cell for cell in table[0].cells]
    is_short = all(_HEADING.fullmatch(cell) and len(cell.split()) <= _LONGEST_HEADING for cell in headings)
    is_prose = all(text[row.start : row.end].rstrip().endswith((".", "!", "?")) for row in table[1:])
    return is_short and all(headings[1:]) and not (is_prose and ", " in text[table[0].start : table[0].end])
