"""A golden set as a CSV file or a workbook, for someone to label in a spreadsheet."""

import csv
from collections.abc import Sequence
from io import BytesIO, StringIO
from pathlib import Path

from calibrate.errors import InputError
from calibrate.files import write_atomic
from calibrate.goldens.row import Row, criteria_of
from calibrate.importers.tools.own_sheet import COLUMNS, CRITERION, MARKER, encode, sealed, to_cells

#: The colour of the cells to fill in.
TO_FILL = "FFF6D6"
_LONGEST_CELL = 32_767
_ALWAYS = ("id", "output", "label", "note", MARKER)
_WIDTHS = {"id": 14, "note": 30, "tags": 14, "labelled_by": 13, MARKER: 18}


def write_sheet(rows: Sequence[Row], path: Path, *, blind: bool = False, source: Path | None = None) -> None:
    """Write ``.csv``, ``.tsv`` or ``.xlsx``. With ``blind``, the labels and notes so far are left out.

    The sheet is as private as ``source``.
    """
    suffix = path.suffix.lower()
    if suffix not in (".csv", ".tsv", ".xlsx"):
        raise InputError(f"{path} is not the name of a sheet.\nEnd it in .xlsx, .csv or .tsv.")
    cells = [to_cells(row, guard=suffix != ".xlsx", blind=blind) for row in rows]
    columns = [name for name in COLUMNS if name in _ALWAYS or any(row[name] for row in cells)]
    after_label = columns.index("label") + 1
    columns[after_label:after_label] = [CRITERION + name for name in criteria_of(rows)]
    table = [[encode(name, guard=False) for name in columns]]
    table += [list(sealed({name: row.get(name, "") for name in columns}).values()) for row in cells]
    if suffix == ".xlsx":
        write_atomic(path, _workbook(table), like=[source])
    else:
        text = StringIO()
        # Every cell is quoted, so that no spreadsheet splits one at a semicolon and finds a formula there.
        csv.writer(text, delimiter="," if suffix == ".csv" else "\t", quoting=csv.QUOTE_ALL).writerows(table)
        # Without the byte-order mark, Excel would not read it as UTF-8.
        write_atomic(path, text.getvalue().encode("utf-8-sig"), like=[source])


def _workbook(table: list[list[str]]) -> bytes:
    from openpyxl import Workbook
    from openpyxl.styles import Alignment, Font, PatternFill
    from openpyxl.utils import get_column_letter
    from openpyxl.worksheet.datavalidation import DataValidation

    book = Workbook()
    sheet = book.worksheets[0]
    sheet.title = "Golden set"
    columns = table[0]
    to_label = [at for at, name in enumerate(columns, 1) if name == "label" or name.startswith(CRITERION)]
    wrapped, to_fill = Alignment(wrap_text=True, vertical="top"), PatternFill("solid", fgColor=TO_FILL)
    for number, values in enumerate(table, 1):
        for at, (name, value) in enumerate(zip(columns, values, strict=True), 1):
            if len(value.encode("utf-16-le")) > 2 * _LONGEST_CELL:
                raise InputError(
                    f'the {name} of "{values[0]}" is longer than the {_LONGEST_CELL:,} characters that a '
                    "workbook's cell holds.\nWrite a .csv sheet, or label with `calibrate label --web`."
                )
            cell = sheet.cell(number, at, value or None)
            cell.number_format, cell.alignment = "@", wrapped
            if value:
                cell.data_type = "s"
            if value.startswith(("=", "+", "-", "@")):
                cell.quotePrefix = True
            if number == 1:
                cell.font = Font(bold=True)
            elif at in to_label:
                cell.fill = to_fill
    for at, name in enumerate(columns, 1):
        sheet.column_dimensions[get_column_letter(at)].width = (
            len(name) + 4 if at in to_label else _WIDTHS.get(name, 48)
        )
    sheet.column_dimensions[get_column_letter(len(columns))].hidden = True
    first, last = get_column_letter(to_label[0]), get_column_letter(to_label[-1])
    choice = DataValidation(type="list", formula1='"pass,fail"', allow_blank=True)
    choice.add(f"{first}2:{last}{max(len(table), 2)}")
    sheet.add_data_validation(choice)
    sheet.freeze_panes = "A2"
    content = BytesIO()
    book.save(content)
    return content.getvalue()
