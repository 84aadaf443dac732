"""Excel workbooks, read as the text that their cells show."""

import datetime
import re
import warnings
from collections.abc import Collection, Iterable
from functools import cache
from io import BytesIO
from pathlib import Path
from typing import Any
from zipfile import ZipFile

import openpyxl
from openpyxl.cell.read_only import ReadOnlyCell
from openpyxl.utils import range_boundaries

from calibrate.display import some
from calibrate.errors import InputError
from calibrate.goldens.aliases import plain
from calibrate.importers.formats import grid
from calibrate.importers.formats.cell_styles import date_shown, number_shown
from calibrate.importers.formats.source import Records, RecordSource
from calibrate.importers.numbers import Shown

Grid = list[list[str]]

MAX_CELLS = 1_000_000
#: The same with the empty places between cells, which cost far less.
_MOST_PLACES = 20_000_000
#: A cell, or a range for each place of which openpyxl would build one.
_CELLS = re.compile(
    rb"<(?:\w+:)?(?:c[\s>/]|(?P<tag>mergeCell|hyperlink|comment)\s[^<>]*?\bref=[\"'](?P<range>[^\"']+))"
)


def read_workbook(path: Path, name: str, wanted: Collection[str]) -> RecordSource:
    """The sheet whose header looks most like ours, and every other sheet with the same header."""
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            sheets = _sheets(path.read_bytes(), name)
    except InputError:
        raise
    except Exception as error:  # openpyxl lets out whatever its parsers raise.
        raise InputError(f"{name} is a damaged workbook ({error}).\nOpen it, and save it again.") from None
    if not sheets:
        return RecordSource(name, lambda: iter(()))
    found = {title: grid.find_header(rows[: grid.HEADER_ROWS], wanted) for title, rows in sheets.items()}
    headers = {title: grid.column_names(sheets[title][at]) for title, (at, _) in found.items()}
    best = max(found, key=lambda title: found[title][1][0])
    usual = {plain(column): column for column in headers[best]}
    chosen = [title for title in sheets if set(map(plain, headers[title])) == usual.keys()]
    notes = []
    if len(sheets) > 1:
        others = [title for title in sheets if title not in chosen]
        left_out = f"; left out {some(others)}, with other columns" if others else ""
        notes.append(f"Sheets: read {some(chosen)}{left_out}.")
    notes += grid.title_note(sheets[best], found[best][0])

    def records() -> Records:
        for title in chosen:
            for number, record in grid.records(name, sheets[title], found[title][0]):
                record = {key if key in headers[best] else usual[plain(key)]: v for key, v in record.items()}
                yield (number if len(sheets) == 1 else f'sheet "{title}", row {number}'), record

    return RecordSource(name, records, notes=notes, cells=True)


def _sheets(data: bytes, name: str) -> dict[str, Grid]:
    """The visible sheets that hold anything."""
    has_merged_cells = _check_size(data, name)
    book = openpyxl.load_workbook(BytesIO(data), read_only=True, data_only=True)
    formulas = cache(lambda: openpyxl.load_workbook(BytesIO(data), read_only=True))
    # Only a workbook that is loaded whole tells of its merged cells.
    whole = openpyxl.load_workbook(BytesIO(data)) if has_merged_cells else None
    found = {}
    for sheet in (sheet for sheet in book.worksheets if sheet.sheet_state == "visible"):
        cells = _cells(sheet, name)
        if any(map(_has_no_value, cells)):
            # A program that wrote "=1+1" meant text: no spreadsheet has worked out a value for it.
            pairs = zip(cells, _cells(formulas()[sheet.title], name), strict=True)
            cells = [formula if _has_no_value(cell) else cell for cell, formula in pairs]
        if any(rows := _grid(cells, whole[sheet.title].merged_cells.ranges if whole else (), name)):
            first = next(at for at, row in enumerate(rows) if row)
            found[sheet.title] = rows if first < grid.HEADER_ROWS else rows[first:]
    return found


def _check_size(data: bytes, name: str) -> bool:
    """Refuse too many cells before openpyxl builds any. Gives whether some cells are merged."""
    cells, has_merged_cells = 0, False
    with ZipFile(BytesIO(data)) as archive:
        for member in archive.namelist():
            for found in _CELLS.finditer(archive.read(member) if "calcChain" not in member else b""):
                cells += _area(found["range"].decode()) if found["range"] else 1
                has_merged_cells |= found["tag"] == b"mergeCell"
                if cells > MAX_CELLS:
                    raise _too_large(name)
    return has_merged_cells


def _area(reference: str) -> int:
    left, top, right, bottom = range_boundaries(reference)
    if None in (left, top, right, bottom):
        return MAX_CELLS + 1  # whole rows or columns
    return (abs(right - left) + 1) * (abs(bottom - top) + 1)


def _too_large(name: str) -> InputError:
    return InputError(
        f"{name} has more than {MAX_CELLS:,} cells, counting formatted and merged ones, which is the limit.\n"
        "Save it as CSV, which may be of any size."
    )


def _cells(sheet: Any, name: str) -> list[ReadOnlyCell]:
    """The cells that are stored."""
    sheet.reset_dimensions()  # some writers give wrong ones
    cells, places = [], 0
    for row in sheet.iter_rows():
        if (places := places + len(row) + 1) > _MOST_PLACES:
            raise _too_wide(name)
        cells += [cell for cell in row if isinstance(cell, ReadOnlyCell)]
    return cells


def _too_wide(name: str) -> InputError:
    return InputError(f"{name} spans more than {_MOST_PLACES:,} cells, the limit.\nSave it as CSV.")


def _has_no_value(cell: ReadOnlyCell) -> bool:
    return cell.value is None and cell.data_type == "n"


def _grid(cells: list[ReadOnlyCell], merged: Iterable[Any], name: str) -> Grid:
    texts = {(cell.row, cell.column): text for cell in cells if (text := _shown(cell))}
    width = max((column for _, column in texts), default=0)
    filled = {row for row, _ in texts}
    height = max(filled, default=0)
    if height + width * len(filled) > _MOST_PLACES:
        raise _too_wide(name)
    rows = [[""] * width if number in filled else [] for number in range(1, height + 1)]
    for (row, column), text in texts.items():
        rows[row - 1][column - 1] = text
    # A cell merged over several rows, such as one question beside its answers, belongs to each of them.
    for area in merged:
        if text := texts.get((area.min_row, area.min_col), ""):
            for below in filter(None, rows[area.min_row : area.max_row]):
                below[area.min_col - 1] = text
    return rows


def _shown(cell: Any) -> str:
    value = cell.value
    if value is None:
        return ""
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, (datetime.date, datetime.time, datetime.timedelta)):
        return date_shown(value, cell.number_format or "")
    if isinstance(value, (int, float)):
        shown = Shown(number_shown(value, cell.number_format or ""))
        shown.number = value
        # Leading zeros, or dashes among the digits, make it a code and no amount.
        return str(shown) if re.search(r"^0\d|\d\)?[ -]+\d+-|\d-\d", shown) else shown
    return re.sub(r"_x(00[01][0-9A-F])_", lambda m: chr(int(m[1], 16)), str(value)).replace("\r\n", "\n")
