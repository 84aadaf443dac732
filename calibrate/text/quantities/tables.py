"""Figures in tables, lists and records: which commas part them, and which heading each stands under."""

import re
from collections.abc import Iterator
from typing import NamedTuple

_TIGHT_COMMA = re.compile(r",(?<=\d,)(?=\d)")
_TABLE_LINE = re.compile(r"^[^\n|\t,;]*+(?:[|\t]|[,;]\S).*", re.MULTILINE)
_MAY_HAVE_TABLE = re.compile(r"[|\t,;](?:(?<=[|\t])|\d)")
_CELLS = {mark: re.compile(rf'(?:^|(?<=[{mark}]))(?:"[^"]*+"|[^{mark}]*+)') for mark in "|\t;,"}
_CSV_HEADER = re.compile(r"[^,]{0,60}(?<!\d)(?:,(?! )[^,]{0,60})++")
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
    for start, line, mark, header in _rows(text):
        is_record = _CSV_RECORD.search(line) and ", " not in line and not _GROUPED.search(_unquoted(line))
        if mark == "," and (header or (is_record and line.count(",") > 1)):
            spans.append((start, start + len(line)))
    characters = list(text) if spans else []
    for start, end in spans:
        for comma in _TIGHT_COMMA.finditer(_unquoted(text[start:end])):
            characters[start + comma.start()] = ";"
    return "".join(characters) or text


def noted_cells(text: str) -> list[Cell]:
    """The cells, in order, whose headings may name a unit or a scale."""
    found = []
    for start, line, mark, header in _rows(text) if _MAY_HAVE_TABLE.search(text) else ():
        cells = list(_CELLS[mark].finditer(line)) if header else []
        first = next((note_of(cell[0]) for cell in cells if cell[0].strip()), "")
        for cell, note in zip(cells, header, strict=True):
            if notes := tuple(filter(None, (note, first))):
                found.append(Cell(start + cell.start(), start + cell.end(), notes))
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


def _rows(text: str) -> Iterator[tuple[int, str, str, list[str]]]:
    """Each line that may be a row: its start, text and separator, and the notes of its header, if any."""
    header: list[str] = []
    mark, end = "", 0
    for match in _TABLE_LINE.finditer(text):
        line = match[0].rstrip("\r")
        follows, end = match.start() - end <= len("\n\n"), match.end()
        if follows and header and len(_CELLS[mark].findall(line)) == len(header):
            yield match.start(), line, mark, header
            continue
        if follows and header and mark == "," and len(_CELLS[mark].findall(line)) > len(header):
            continue  # a comma too many groups digits
        mark = next(mark for mark in _CELLS if mark in line)
        is_header = mark != "," or _CSV_HEADER.fullmatch(line)
        header = [note_of(cell) for cell in _CELLS[mark].findall(line)] if is_header else []
        yield match.start(), line, mark, []


def _unquoted(text: str) -> str:
    return _STRING.sub(lambda string: "_" * len(string[0]), text)
