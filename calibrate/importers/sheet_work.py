"""What writing over a sheet would lose."""

import zipfile
from collections.abc import Sequence
from enum import Enum, auto
from pathlib import Path
from typing import Any
from warnings import catch_warnings

from calibrate.errors import InputError
from calibrate.goldens.bookkeeping import SENT_LABEL, SENT_VIEW
from calibrate.goldens.credentials import row_without_credentials
from calibrate.goldens.jsonl import Record
from calibrate.goldens.row import HISTORY, TOOL_CALLS, Row, criteria_of
from calibrate.goldens.voting import ballots
from calibrate.importers.formats.detect import open_source
from calibrate.importers.formats.source import RecordSource
from calibrate.importers.read import open_reader
from calibrate.importers.sheet import TO_FILL
from calibrate.importers.tools.own_sheet import COLUMNS, CRITERION, MARKER, has_its_columns, is_as_written


class Loss(Enum):
    #: The file is no sheet that calibrate wrote.
    ANOTHERS_FILE = auto()
    #: Cells that an import would bring in.
    EDITS = auto()
    #: A tab, a comment, a highlight or the like, which no import brings in.
    MARKS = auto()


def loss_from_replacing(path: Path, rows: Sequence[Row]) -> Loss | None:
    """``None`` if the file holds nothing but what calibrate wrote and what ``rows`` have."""
    if not path.is_file() or not path.stat().st_size:
        return None
    try:
        source = open_source(path, [MARKER])
        sheet = source.raw if source.is_ours else None
    except InputError:
        sheet = None
    if sheet is None:
        return Loss.EDITS if _names_the_marker(path) else Loss.ANOTHERS_FILE
    try:
        if _has_edits(path, sheet, rows):
            return Loss.EDITS
    except InputError:
        return Loss.EDITS
    return Loss.MARKS if _has_marks(path, sheet, rows) else None


def _names_the_marker(path: Path) -> bool:
    """A sheet that someone's typing has made unreadable is still ours."""
    try:
        with path.open("rb") as file:
            return MARKER.encode() in file.readline(1 << 16)
    except OSError:
        return False


def _has_edits(path: Path, sheet: RecordSource, rows: Sequence[Row]) -> bool:
    is_untouched = [is_as_written(cells) for _, cells in sheet.records()]
    if all(is_untouched):
        return False
    ours: dict[str, list[Row]] = {}
    for row in rows:
        ours.setdefault(_key(row), []).append(row)
    theirs = zip(open_reader(path), is_untouched, strict=True)
    edited = (row for row, untouched in theirs if not untouched)
    return not all(any(_has_all(old, new) for old in ours.get(_key(new), ())) for new in edited)


def _key(row: Row) -> str:
    return row_without_credentials(row)[0].content_key()


def _has_all(old: Row, new: Row) -> bool:
    """Whether the set's row has everything that a sheet's row says."""
    sent = new.extra.get(SENT_VIEW, {}).get("criteria", {})
    given = {(about, label) for (_, about), label in ballots(old).items()} | old.labels.items()
    extra = {k: v for k, v in new.extra.items() if k not in (HISTORY, TOOL_CALLS, SENT_LABEL, SENT_VIEW)}
    return (
        new.label in (None, new.extra.get(SENT_LABEL), old.label, *old.votes.values())
        and all(label == sent.get(name) or (name, label) in given for name, label in new.labels.items())
        and new.labelled_by in (None, old.labelled_by, *old.votes)
        and (new.note or "") in (old.note or "")
        and set(new.tags) <= set(old.tags)
        and all(old.extra.get(key) == value for key, value in extra.items())
    )


def _has_marks(path: Path, sheet: RecordSource, rows: Sequence[Row]) -> bool:
    records = [cells for _, cells in sheet.records()]
    known = {*COLUMNS, *(CRITERION + name for name in criteria_of(rows))}
    is_new = not has_its_columns(records[0])
    if is_new and any(name not in known and _is_a_bare_heading(name, records) for name in records[0]):
        return True
    return _workbook_has_marks(path) if zipfile.is_zipfile(path) else not _names_the_marker(path)


def _is_a_bare_heading(name: str, records: Sequence[Record]) -> bool:
    """Someone has named a column, and not filled it yet. A column with no name is numbered."""
    return not name.startswith("column ") and not any(cells.get(name) for cells in records)


def _workbook_has_marks(path: Path) -> bool:
    from openpyxl import load_workbook

    with zipfile.ZipFile(path) as archive:
        # Some spreadsheets save an empty drawing with every sheet.
        drawings = (archive.read(name) for name in archive.namelist() if name.startswith("xl/drawings/"))
        if any(b"Anchor" in drawing for drawing in drawings):
            return True
    with path.open("rb") as file, catch_warnings(action="ignore"):
        book = load_workbook(file)
    sheet = book.worksheets[0]
    if len(book.sheetnames) > 1 or sheet.conditional_formatting or MARKER not in next(sheet.values):
        return True
    return any(_is_marked(cell) for row in sheet.iter_rows() for cell in row)


def _is_marked(cell: Any) -> bool:
    font, fill = cell.font, cell.fill
    is_highlighted = fill.fill_type and str(fill.fgColor.value)[-6:] not in (TO_FILL, "FFFFFF")
    is_coloured = font.color and font.color.value not in (0, 1) and str(font.color.value)[-6:] != "000000"
    is_styled = font.italic or font.strike or font.underline or (font.bold and cell.row > 1)
    return bool(cell.comment or cell.data_type == "f" or is_highlighted or is_coloured or is_styled)
