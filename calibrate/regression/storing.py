"""A row as git may hold it, in a baseline or in a file of labels."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from calibrate.files import write_atomic
from calibrate.goldens import Row
from calibrate.goldens.bookkeeping import LABEL_FIELDS, OLD_FIELDS, PASSED_UNMASKED
from calibrate.goldens.credentials import with_credentials_masked
from calibrate.goldens.row import TOOL_CALLS, without_results
from calibrate.importers.merge import append_rows
from calibrate.regression.rows import CRITICAL, masked_apart
from calibrate.regression.usage import SETUP_FIELDS, is_usage
from calibrate.runs.cases import fields_read, without_unread
from calibrate.scorers.form.cut_off import FINISH_REASON
from calibrate.tolerances import Tolerances
from calibrate.tolerances.gate_settings import Budget

_READ_BY_THE_GATE = frozenset([TOOL_CALLS, CRITICAL, FINISH_REASON, *SETUP_FIELDS])


def storable(row: Row, tolerances: Tolerances, budgets: Sequence[Budget] = ()) -> Row:
    """The row as git may hold it: only the fields that something reads, and no credential or leak."""
    row = _with_credentials_masked(without_results(row), tolerances)
    if (read := fields_read(tolerances)) is not None:
        usage = {name.casefold() for name, value in row.extra.items() if is_usage(name, value)}
        limited = {budget.name.casefold() for budget in budgets}
        row = without_unread(row, read | _READ_BY_THE_GATE | usage | limited)
    extra = {name: value for name, value in row.extra.items() if name != OLD_FIELDS}
    return masked_apart(replace(row, extra=extra), tolerances.masking_checks)


def _with_credentials_masked(row: Row, tolerances: Tolerances) -> Row:
    """A mask may fail a check of the key's form. The row would then excuse a new output that fails it."""
    masked = with_credentials_masked(row)
    if masked is row:
        return row
    findings = {check.name: check.findings([row, masked]) for check in tolerances.checks}
    passed = [name for name, (was, now) in findings.items() if was and now and was.passed and not now.passed]
    return replace(masked, extra={**masked.extra, PASSED_UNMASKED: passed}) if passed else masked


def unlabelled(row: Row) -> Row:
    extra = {key: value for key, value in row.extra.items() if key not in LABEL_FIELDS}
    return replace(row, label=None, labelled_by=None, votes={}, labels={}, extra=extra)


def save_labels(file: Path, rows: Iterable[Row], like: Sequence[Path | None]) -> int:
    """Add the rows that the file lacks, and count them. A new file is as private as those in ``like``."""
    if not file.exists():
        write_atomic(file, b"", like=like)
    return append_rows(file, rows)
