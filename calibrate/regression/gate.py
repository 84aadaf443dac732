"""The gate as ``Tolerances`` and the commands call it: two runs compared, or a run held to its baseline."""

import os
import shlex
import warnings
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import replace
from os import PathLike
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any

from calibrate.display import count
from calibrate.errors import BaselineWarning, InputError, ScorerError
from calibrate.files import shown
from calibrate.goldens import Row
from calibrate.goldens.bookkeeping import PRIORITISED
from calibrate.importers.gaps import with_failed_call_marked
from calibrate.importers.read import as_rows, iter_rows, iter_stored_rows
from calibrate.observers import LISTENERS, UPDATE
from calibrate.regression import baseline, words
from calibrate.regression.comparison import Comparison
from calibrate.regression.decision import FAILED, PASSED
from calibrate.regression.labels import review_file, reviewed_rows
from calibrate.regression.measure import measure
from calibrate.regression.rows import StoredRun
from calibrate.tolerances import Tolerances
from calibrate.tolerances.assertions import RegressionError, error_with_context
from calibrate.tolerances.gate_settings import GateSettings

# pytest and unittest leave these frames out of a failure's traceback.
__tracebackhide__ = __unittest = True

Rows = Iterable[Row | Mapping[str, Any]] | str | PathLike[str]

PYTEST_UPDATE = "pytest --calibrate-update"
_OFF, _ON = ("", "0", "false", "no", "off"), ("1", "true", "yes", "on")


def compare(
    tolerances: Tolerances, old: Rows, new: Rows, settings: GateSettings, *, files: Sequence[Path] = ()
) -> Comparison:
    """``files`` are where the rows come from, if they are given as streams."""
    files = [*files, *(Path(run) for run in (old, new) if isinstance(run, str | PathLike))]
    with ExitStack() as cleanup:
        # A file may be too long for memory. Rows from Python are there already, and may not be picklable.
        spools = [cleanup.enter_context(TemporaryFile()) if len(files) == 2 else None for _ in range(2)]
        before = StoredRun(_rows_of(old), tolerances.masking_checks, spools[0])
        after = StoredRun(_rows_of(new), tolerances.masking_checks, spools[1])
        return measure(tolerances, before, after, settings, reviewed_rows(files))


def assert_no_regression(
    tolerances: Tolerances,
    rows: Rows,
    baseline_path: str | Path,
    settings: GateSettings,
    how_to_update: str = PYTEST_UPDATE,
) -> Comparison | None:
    """Raise unless the comparison's status is 0. Returns ``None`` if the rows were recorded instead."""
    path, new = Path(baseline_path), list(_rows_of(rows))
    if not new:
        raise InputError("there are no rows, so there is nothing to compare. Give at least one.")
    if _is_updating():
        _tell(baseline.record(tolerances, new, path, settings))
        return None
    if not path.exists():
        if os.environ.get("CI", "").strip().lower() not in _OFF:
            raise RegressionError(
                f"UNDECIDED: there is no baseline at {shown(path)}, so nothing was compared.\n"
                f"CI never records one unasked. Record it on your own machine, and commit it: {how_to_update}"
            )
        recorded = baseline.record(tolerances, new, path, settings)
        _tell(recorded)
        _warn(f"There was no baseline, so nothing was compared. {recorded}")
        return None
    try:
        comparison = compare(tolerances, iter_stored_rows(path), new, settings, files=[path])
    except InputError as error:
        raise InputError(f"{error}\nTo record {shown(path)} afresh: {how_to_update}") from None
    if comparison.status != PASSED:
        raise _not_passed(comparison, new, path, how_to_update)
    notes = [f"{heading}: {text}" for heading, text in words.facts(comparison)[2:]]
    lines = [f"{shown(path)}: {comparison.headline}", *notes, words.sensitivity_of_comparison(comparison)]
    _tell("\n  ".join(lines))
    if left_out := len(comparison.gaps.missing) + len(comparison.gaps.only_new):
        _warn(
            f"{count(left_out, 'input')} went uncompared, for want of a scored output in both "
            f"{shown(path)} and this run. To record the baseline again: {how_to_update}"
        )
    return comparison


def _rows_of(rows: Rows) -> Iterable[Row]:
    if isinstance(rows, str | PathLike):
        return iter_rows(Path(rows), every_row=True)
    return as_rows(map(with_failed_call_marked, rows) if isinstance(rows, list | tuple | Iterator) else rows)


def _is_updating() -> bool:
    value = os.environ.get(UPDATE, "")
    if value.strip().lower() not in (*_OFF, *_ON):
        raise InputError(f'{UPDATE} is "{value}". Set it to 1 to record baselines, or unset it to compare.')
    return value.strip().lower() in _ON


def _not_passed(comparison: Comparison, rows: Sequence[Row], path: Path, how_to_update: str) -> Exception:
    examples = [each._replace(input="") if each.input_is_context else each for each in comparison.examples]
    accounts = str(comparison), str(replace(comparison, examples=examples))
    if comparison.status != FAILED and comparison.gaps.unscored:
        return error_with_context(ScorerError, *accounts)
    opening = "are worse than in" if comparison.status == FAILED else "could not be shown to be as good as in"
    advice = [*_to_label(comparison, rows, path), f"To accept the new outputs: {how_to_update}"]
    messages = ("\n".join([f"The outputs {opening} {shown(path)}.", each, *advice]) for each in accounts)
    return error_with_context(RegressionError, *messages)


def _to_label(comparison: Comparison, rows: Sequence[Row], path: Path) -> list[str]:
    """Save the rows that got worse, and say how their labels settle the test and reach the next fit."""
    worst = [example.compared.worst_new for example in comparison.examples]
    fallen = [rows[row.position] for row in worst if not row.label]
    if not fallen:
        return []
    # They were picked by their scores, so a fit must not take them for a random sample.
    picked = [
        replace(row, extra={**row.extra, PRIORITISED: True}) for row in map(baseline.unlabelled, fallen)
    ]
    tolerances, settings = comparison.tolerances, comparison.settings
    try:
        baseline.keep_for_review(path, [baseline.storable(row, tolerances) for row in picked])
    except InputError as error:
        return [f"The rows that fell were not saved: {error}"]
    review = shlex.quote(shown(review_file(path)))
    lines = ["To label the rows that fell, which outranks their scores:", f"  calibrate label {review}"]
    target = tolerances.goldens or settings.goldens
    if target is None:
        return lines
    if target.suffix.lower() != ".jsonl" or tolerances.fitted.reading:
        # `import` writes only to a file in the golden set's own format.
        return [*lines, f"Then add them to {shown(target)}, for the next fit."]
    command = f"calibrate import {review} --out {shlex.quote(shown(target))}"
    return [*lines, "and to hand them to the next fit:", f"  {command}"]


def _tell(line: str) -> None:
    for listener in LISTENERS:
        listener(line)


def _warn(message: str) -> None:
    warnings.warn(message, BaselineWarning, stacklevel=4)
