"""The gate as ``Tolerances`` and the commands call it: two runs compared, or a run held to its baseline."""

import os
import warnings
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple

from calibrate.display import count
from calibrate.errors import BaselineWarning, InputError, ScorerError
from calibrate.files import shown
from calibrate.goldens import Row
from calibrate.importers.gaps import with_failed_call_marked
from calibrate.importers.read import as_rows, iter_rows, iter_stored_rows
from calibrate.observers import LISTENERS, UPDATE
from calibrate.regression import baseline, words
from calibrate.regression.checks import how_to_allow
from calibrate.regression.comparison import Comparison
from calibrate.regression.decision import FAILED, PASSED, UNDECIDED
from calibrate.regression.history import seen
from calibrate.regression.history.drift import with_drift
from calibrate.regression.measure import measure
from calibrate.regression.origin import Origin
from calibrate.regression.people.labels import reviewed_rows
from calibrate.regression.results.store import Results
from calibrate.regression.review import last_run
from calibrate.regression.rows import StoredRun
from calibrate.regression.scored_runs import score_runs
from calibrate.tolerances import Tolerances
from calibrate.tolerances.asserting.assertions import RegressionError, error_with_context
from calibrate.tolerances.gate_settings import GateSettings

# pytest and unittest leave these frames out of a failure's traceback.
__tracebackhide__ = __unittest = True

Rows = Iterable[Row | Mapping[str, Any]] | str | PathLike[str]

PYTEST_UPDATE = "pytest --calibrate-update"
_OFF, _ON = ("", "0", "false", "no", "off"), ("1", "true", "yes", "on")


class Outcome(NamedTuple):
    """Of holding a run to its baseline. A run that was recorded, or had no baseline, has no comparison."""

    status: int
    headline: str
    comparison: Comparison | None = None
    #: What was recorded, in a sentence.
    recorded: str | None = None


def compare(
    tolerances: Tolerances, old: Rows, new: Rows, settings: GateSettings, origin: Origin | None = None
) -> Comparison:
    """``origin`` says where the rows come from, if they are given as streams."""
    if origin is None:
        files = tuple(Path(run) for run in (old, new) if isinstance(run, str | PathLike))
        origin = Origin.of_files(tolerances, settings, *files) if len(files) == 2 else Origin(files)
    # A file may be too long for memory. Rows from Python are there already, and may not be picklable.
    before, after = (
        StoredRun(_rows_of(run), tolerances.masking_checks, spool=len(origin.files) == 2)
        for run in (old, new)
    )
    reviewed = reviewed_rows(origin.files)
    runs = score_runs(tolerances, before, after, settings, reviewed, of_baseline=origin.baseline is not None)
    return measure(Comparison, runs, runs.labels, origin)


def hold_to_baseline(
    tolerances: Tolerances,
    rows: Rows,
    path: Path,
    settings: GateSettings,
    *,
    update: bool,
    how_to_update: str,
    how_to_review: str | None = None,
    like: Sequence[Path | None] = (),
    function: str = "",
) -> Outcome:
    """Compare the rows with the baseline, or record them: when asked to, or outside CI if there is none.

    A baseline that is recorded is as private as the files in ``like``. ``function`` made the rows.
    """
    new = list(_rows_of(rows))
    if not new:
        raise InputError("there are no rows, so there is nothing to compare. Give at least one.")
    if update:
        with Results(tolerances).in_use() as results:
            results.load(last_run.results_of(path) if results else ())
            recorded = baseline.record(tolerances, new, path, settings, like, function)
        return Outcome(PASSED, recorded, recorded=recorded)
    if not path.exists():
        if is_in_ci():
            return without_baseline(path, how_to_update)
        recorded = baseline.record(tolerances, new, path, settings, like)
        return Outcome(PASSED, f"There was no baseline, so nothing was compared. {recorded}", None, recorded)
    origin = Origin.of_baseline(tolerances, path, how_to_review)
    reviewed_rows(origin.files)  # a new baseline is no remedy for a damaged file of labels
    try:
        comparison = compare(tolerances, iter_stored_rows(path), new, settings, origin)
    except InputError as error:
        raise InputError(f"{error}\nTo record {shown(path)} afresh: {how_to_update}") from None
    comparison = with_drift(comparison, path)
    # A checkout that cannot be written to cannot be reviewed in either, and the test's result stands.
    with suppress(InputError, OSError):
        last_run.keep(comparison, new, path)
        seen.keep(comparison, path, function)
    return Outcome(comparison.status, comparison.headline, comparison)


def is_in_ci() -> bool:
    return os.environ.get("CI", "").strip().lower() not in _OFF


def without_baseline(path: Path, how_to_update: str) -> Outcome:
    """In CI."""
    return Outcome(
        UNDECIDED,
        f"UNDECIDED: there is no baseline at {shown(path)}, so nothing was compared.\n"
        f"CI never records one unasked. Record it on your own machine, and commit it: {how_to_update}",
    )


def assert_no_regression(
    tolerances: Tolerances,
    rows: Rows,
    baseline_path: str | Path,
    settings: GateSettings,
    how_to_update: str = PYTEST_UPDATE,
) -> Comparison | None:
    """Raise unless the comparison's status is 0. Returns ``None`` if the rows were recorded instead."""
    path, update = Path(baseline_path), is_updating()
    outcome = hold_to_baseline(tolerances, rows, path, settings, update=update, how_to_update=how_to_update)
    if outcome.recorded:
        tell(outcome.recorded)
        if not update:
            _warn(outcome.headline)
        return None
    if (comparison := outcome.comparison) is None:
        raise RegressionError(outcome.headline)
    if comparison.status != PASSED:
        raise not_passed(comparison, path, how_to_update)
    notes = [f"{heading}: {text}" for heading, text in words.facts(comparison)[2:]]
    lines = [f"{shown(path)}: {comparison.headline}", *notes, words.sensitivity_of_comparison(comparison)]
    lines += comparison.review_offer.lines() if comparison.review_offer else []
    tell("\n  ".join(lines))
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


def is_updating() -> bool:
    value = os.environ.get(UPDATE, "")
    if value.strip().lower() not in (*_OFF, *_ON):
        raise InputError(f'{UPDATE} is "{value}". Set it to 1 to record baselines, or unset it to compare.')
    return value.strip().lower() in _ON


def not_passed(comparison: Comparison, path: Path, how_to_update: str) -> Exception:
    examples = [each._replace(input="") if each.input_is_context else each for each in comparison.examples]
    accounts = str(comparison), str(replace(comparison, examples=examples))
    if comparison.status != FAILED and (comparison.gaps.unscored or comparison.gaps.unjudged):
        return error_with_context(ScorerError, *accounts)
    opening = "are worse than in" if comparison.has_pass_rate else "do not pass against"
    if comparison.status != FAILED:
        opening = "could not be shown to be as good as in"
    advice = how_to_accept(comparison, how_to_update)
    messages = ("\n".join([f"The outputs {opening} {shown(path)}.", each, advice]) for each in accounts)
    return error_with_context(RegressionError, *messages)


def how_to_accept(comparison: Comparison, how_to_update: str) -> str:
    if leaks := [check for check in comparison.tolerances.checks if comparison.runs.leaks.get(check.name)]:
        return f"An update does not excuse a leak. {how_to_allow(leaks[0])}"
    return f"To accept the new outputs: {how_to_update}"


def tell(line: str) -> None:
    for listener in LISTENERS:
        listener(line)


def _warn(message: str) -> None:
    warnings.warn(message, BaselineWarning, stacklevel=4)
