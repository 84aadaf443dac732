"""Tool calls and JSON in the report and on a comparison's page."""

from calibrate.evidence.structure import SideBySide, side_by_side
from calibrate.fitting.result import Calibration
from calibrate.goldens import Row
from calibrate.regression.answers.structure import against_old
from calibrate.runs.fields import FieldRows, field_rows
from calibrate.tolerances import Tolerances
from calibrate.tolerances.fields import FieldTable, field_reader

MOST_FIELDS = 50


def golden_fields(result: Calibration, *, by_label: bool, most: int = MOST_FIELDS) -> FieldRows:
    """The table of the labelled rows: in one column, or with those labelled pass and fail apart."""
    tables: dict[str, FieldTable] = {}
    if reader := field_reader(result.tolerances):
        for row in sorted(result.rows, key=lambda row: row.label != "pass"):
            table = tables.setdefault(f"Labelled {row.label}" if by_label else "Outputs", FieldTable())
            table.add(reader.states_of(row))
    return field_rows(tables, most, against_first=False)


def structure_of(row: Row, tolerances: Tolerances) -> SideBySide | None:
    """A masked row beside its reference, with what the tolerances excuse marked as such."""
    reader = field_reader(tolerances, deciding=True)
    return side_by_side(row, reader.fields if reader and reader.reads_all_of(row) else None)


def changed_structure(old: Row | None, new: Row, tolerances: Tolerances) -> SideBySide | None:
    """The new output beside the old one, which takes the place of the reference."""
    return structure_of(against_old(new, old), tolerances) if old else None
