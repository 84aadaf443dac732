"""A row as the cells of a sheet, and back, so that no spreadsheet changes a text or runs one."""

import hashlib
import json
import re
from dataclasses import replace
from typing import Any
from urllib.parse import quote, unquote

from calibrate.errors import InputError
from calibrate.goldens.aliases import plain
from calibrate.goldens.bookkeeping import SENT_LABEL, SENT_VIEW
from calibrate.goldens.labels import USUAL_WORDS
from calibrate.goldens.row import HISTORY, TOOL_CALLS, Row, opinions_key
from calibrate.importers.formats.source import RecordSource
from calibrate.importers.tools.example import Example
from calibrate.importers.tools.tool import Tool, each
from calibrate.stamps import checksum

#: The hidden column that says what each row was when the sheet was written.
MARKER = "calibrate_sheet"
#: Each criterion has a column too, after the label's.
COLUMNS = (
    "id", HISTORY, "input", "reference", "context", TOOL_CALLS, "output",
    "label", "note", "tags", "labelled_by", MARKER,
)  # fmt: skip
CRITERION = "labels."

_TRACE = (HISTORY, TOOL_CALLS)
_LISTS = ("reference", "context", "tags", *_TRACE)
_TEXTS = ("input", "reference", "context", "output")
# Characters that a cell cannot hold or a spreadsheet drops, and the marks of our escapes and of Excel's.
_UNSAFE = re.compile(
    "[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff\ufeff\ufffe\uffff⟦]|(?<=x005F)_|_(?=x[0-9A-Fa-f]{4}_)"
)
_ESCAPE = re.compile("⟦([0-9A-F]{4})⟧")
# What a spreadsheet that opens a CSV file would run, or turn into a number, a date or a boolean.
_FORMULA = re.compile(r"\s*[=+\-@＝＋－＠']|[\t\n]")
_VALUE = re.compile(
    r"(?=.*\d)(?:[\d\s.,:/%()$€£¥+e-]|[ap]m|(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}){1,40}"
    r"|true|false",
    re.IGNORECASE,
)
_SMALL_WHOLE = re.compile(r"0|[1-9]\d{0,9}")


def to_cells(row: Row, *, guard: bool, blind: bool = False) -> dict[str, str]:
    """With ``guard``, for CSV, an apostrophe keeps a spreadsheet from reading a text as anything else."""
    values: dict[str, Any] = {name: getattr(row, name, row.extra.get(name)) for name in COLUMNS[:-1]}
    criteria = {} if blind else row.labels
    values |= {CRITERION + name: label for name, label in criteria.items()}
    if blind:
        values |= {"label": None, "note": None, "labelled_by": None}
    if all(tag and tag == tag.strip() and not {",", ";"} & set(tag) for tag in row.tags):
        values["tags"] = ", ".join(row.tags)
    lists = [name for name in _LISTS if values[name] and not isinstance(values[name], str)]
    values |= {name: json.dumps(values[name], ensure_ascii=False) for name in lists}
    texts = {name: value or "" for name, value in values.items()}
    facts = ["v1", _fingerprint(texts), texts["label"], *lists, *(["guarded"] if guard else [])]
    facts += [] if blind else [f"view:{opinions_key(row)}"]
    facts += [f"{quote(name, safe='')}={label}" for name, label in criteria.items()]
    return {name: encode(text, guard) for name, text in texts.items()} | {
        MARKER: " ".join(filter(None, facts))
    }


def sealed(cells: dict[str, str]) -> dict[str, str]:
    """A row's cells under all the sheet's columns, with hashes of both in the marker."""
    return cells | {MARKER: f"{cells[MARKER]} {_columns_fact(cells)} {_cells_fact(cells)}"}


def is_as_written(cells: dict[str, str]) -> bool:
    """Whether nobody has typed in a row."""
    return _cells_fact(cells) in cells.get(MARKER, "").split()


def has_its_columns(cells: dict[str, str]) -> bool:
    return _columns_fact(cells) in cells.get(MARKER, "").split()


def _cells_fact(cells: dict[str, str]) -> str:
    guarded = "guarded" in cells.get(MARKER, "").split()
    filled = {
        _heading(name): _decode(cell, guarded) for name, cell in cells.items() if cell and name != MARKER
    }
    return f"cells:{checksum(json.dumps(filled, sort_keys=True))}"


def _columns_fact(cells: dict[str, str]) -> str:
    return f"columns:{checksum(json.dumps(sorted(map(_heading, cells))))}"


def _heading(name: str) -> str:
    return " ".join(_unescaped(name).split())


def from_cells(cells: dict[str, Any]) -> dict[str, Any]:
    """The record that a sheet's row stands for now."""
    cells = {plain(name) if plain(name) in COLUMNS else name: cell for name, cell in cells.items()}
    facts = cells.get(MARKER, "").split()
    record: dict[str, Any] = {
        _unescaped(name): _decode(cell, "guarded" in facts) for name, cell in cells.items() if name != MARKER
    }
    if not facts:
        return {name: value for name, value in record.items() if value or name == "output"}
    sent = next((fact for fact in facts if fact in ("pass", "fail")), None)
    criteria = {unquote(name): label for name, _, label in (fact.partition("=") for fact in facts) if label}
    view = next((fact.removeprefix("view:") for fact in facts if fact.startswith("view:")), None)
    went_out = {"label": sent} | {CRITERION + name: label for name, label in criteria.items()}
    kept = [name for name, label in went_out.items() if label and _says(record.get(name), label)]
    if _fingerprint(record) not in facts:
        # The labels that it went out with were about another text.
        record |= dict.fromkeys(kept) | ({"labelled_by": None} if sent else {})
        sent, criteria = None, {}
    elif sent and "label" not in kept:
        record["labelled_by"] = None
    for name in _LISTS:
        if name in facts and record.get(name):
            try:
                record[name] = json.loads(record[name])
            except (ValueError, RecursionError):
                raise InputError(
                    f'"{name}" was a list, and has been edited into something else.\n'
                    'Write it as ["first", "second"].'
                ) from None
    return {name: value for name, value in record.items() if value or name == "output"} | {
        SENT_LABEL: sent or "",
        SENT_VIEW: {"criteria": criteria, "opinions": view},
    }


def _says(cell: Any, label: str) -> bool:
    return USUAL_WORDS.knows(cell) and USUAL_WORDS.read(cell) == label


def _settle(sheet: RecordSource) -> RecordSource:
    columns = {name for _, record in sheet.records() for name in record if name.startswith(CRITERION)}
    return replace(sheet, cells=False, is_ours=True, fixed={name: [(name,)] for name in sorted(columns)})


def _fingerprint(texts: dict[str, Any]) -> str:
    joined = json.dumps([texts.get(name, "") for name in _TEXTS] + [texts[n] for n in _TRACE if texts.get(n)])
    return "k" + hashlib.sha256(joined.encode()).hexdigest()[:8]


def encode(text: str, guard: bool) -> str:
    text = _UNSAFE.sub(lambda match: f"⟦{ord(match[0]):04X}⟧", text)
    is_value = len(text) <= 40 and _VALUE.fullmatch(text) and not _SMALL_WHOLE.fullmatch(text)
    return f"'{text}" if guard and (_FORMULA.match(text) or is_value) else text


def _decode(cell: str, guarded: bool) -> str:
    if guarded and cell.startswith("'"):
        # Some spreadsheets drop the apostrophe on saving, so one that guards nothing is part of the text.
        cell = cell[1:] if encode(_unescaped(cell[1:]), True) == cell else cell
    return _unescaped(cell)


def _unescaped(cell: str) -> str:
    return _ESCAPE.sub(lambda match: chr(int(match[1], 16)), cell)


TOOL = Tool(
    "a sheet that calibrate wrote",
    lambda record: MARKER in map(plain, record) and all(isinstance(cell, str) for cell in record.values()),
    each(lambda cells: Example(columns=from_cells(cells))),
    settle=_settle,
    is_log=False,
)
