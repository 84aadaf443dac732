"""Figures in tables, lists and records: which commas part them, and which heading each stands under."""

import re
from typing import NamedTuple

from calibrate.text.formats.tables import Table, tables_in

_TIGHT_COMMA = re.compile(r",(?<=\d,)(?=\d)")
_LINE = re.compile(r"\S.*")
_MAY_HAVE_TABLE = re.compile(r"[|\t]|[,;]\d|</t[dD]")
_CSV_RECORD = re.compile(r"[A-Za-z],\d|\d,[A-Za-z]")
# An array, a call's arguments, or a tuple that is assigned.
_BRACKETS = re.compile(
    r"\[[^\[\]\n]{3,2000}+\]|\((?:(?<=[A-Za-z_]\()|(?<== \()|(?<=VALUES \())[^()\n]{3,2000}+\)"
    r"|\{(?<== \{)[^{}\n]{3,2000}+\}"
)
_STRING = re.compile(r""""[^"\n]*+"|'[^'\n]*+'""")
# Signs that the commas group digits after all.
_GROUPED = re.compile(r",0\d|[$€£¥₹] ?\d+,\d|\d ?[%€]|\d [^\W\d]|\d, \d+,\d{3}|\d,\d{3}, \d")
_NOTE = re.compile(
    r"(?<!\w(?=\(s\)))[(\[（]([^()\[\]（）]{1,30})[)\]）]$|(?:\b[ie]n |, |_(?!min$))([^_,]{1,25})$"
    r"|(?<!\w)([%$€£]\w{0,2}|[A-Z]{3}|[A-Za-z]{3,}s|(?<= )[a-z]{2})$"
)
_KEY = re.compile(r"""([)）\]]|_[a-zA-Z]+)["'*]{0,2} ?[:=：][ *]{0,3}$""")


class Cell(NamedTuple):
    start: int
    end: int
    #: What its column's heading, and then its row's, adds to the name: the "kg" of "Weight (kg)".
    notes: tuple[str, ...]


def with_commas_parted(text: str) -> str:
    """The text with a semicolon for each comma that parts two numbers of a CSV record, an array or a call."""
    if not _TIGHT_COMMA.search(text):
        return text
    spans = [match.span() for match in _BRACKETS.finditer(text) if not _GROUPED.search(_unquoted(match[0]))]
    rows = {row.start: row for table in tables_in(text) if _is_csv(text, table) for row in table}
    for line in _LINE.finditer(text):
        if row := rows.get(line.start()):
            spans += [(end - 1, end + 2) for _, end in row.spans[:-1]]
        elif _is_record(line[0]):
            spans.append(line.span())
    characters = list(text) if spans else []
    for start, end in spans:
        for comma in _TIGHT_COMMA.finditer(_unquoted(text[start:end])):
            characters[start + comma.start()] = ";"
    return "".join(characters) or text


def noted_cells(text: str) -> list[Cell]:
    """The cells, in order, whose headings may name a unit or a scale."""
    found = []
    for headings, *rows in tables_in(text) if _MAY_HAVE_TABLE.search(text) else ():
        column_notes = list(map(note_of, headings.cells))
        for row in rows:
            row_note = note_of(next(filter(None, row.cells), ""))
            for (start, end), note in zip(row.spans, column_notes, strict=True):
                if notes := tuple(filter(None, (note, row_note))):
                    found.append(Cell(start, end, notes))
    return found


def has_noted_fields(text: str) -> bool:
    """A quick test of whether ``note_before`` could find anything."""
    return any(mark in text for mark in ("_", "):", ")*", ')"', ") =", "]:", "）"))


def note_before(text: str, start: int) -> str:
    """The note of the field whose value starts here, as in "Weight (kg): 12" or ``"weight_kg": 12``."""
    key = _KEY.search(text, max(start - 24, 0), start)
    return note_of(text[max(key.start() - 34, 0) : key.end(1)]) if key else ""


def note_of(heading: str) -> str:
    note = _NOTE.search(heading.strip(' *"\r')[-60:])
    return note[note.lastindex or 0].strip() if note else ""


def _is_csv(text: str, table: Table) -> bool:
    """Prose puts a space after its commas."""
    headings = text[table[0].start : table[0].end]
    return "," in headings and ", " not in headings


def _is_record(line: str) -> bool:
    """Whether a line with no headings above it has comma-separated values."""
    if line.count(",") < 2 or any(mark in line for mark in (", ", "|", ";", "\t")):
        return False
    return bool(_CSV_RECORD.search(line)) and not _GROUPED.search(_unquoted(line))


def _unquoted(text: str) -> str:
    return _STRING.sub(lambda string: "_" * len(string[0]), text)
