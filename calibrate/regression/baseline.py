"""A test against a baseline: a golden-set file of earlier outputs, kept in git."""

import os
import shlex
import warnings
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from calibrate.display import count
from calibrate.errors import BaselineWarning, InputError, ScorerError
from calibrate.files import shown, write_atomic
from calibrate.goldens import Row
from calibrate.goldens.bookkeeping import BOOKKEEPING, PRIORITISED
from calibrate.goldens.jsonl import as_json, encode_line
from calibrate.importers.merge import append_rows
from calibrate.importers.read import iter_rows
from calibrate.observers import LISTENERS, UPDATE
from calibrate.regression import words
from calibrate.regression.comparison import Comparison
from calibrate.regression.decision import FAILED, UNDECIDED
from calibrate.regression.measure import Rows, compare, rows_of
from calibrate.regression.sensitivity import sensitivity_of
from calibrate.stats.gate import PassCount
from calibrate.stats.paired import ALPHA
from calibrate.tolerances.assertions import RegressionError
from calibrate.tolerances.tolerances import Tolerances

# pytest and unittest leave these frames out of a failure's traceback.
__tracebackhide__ = __unittest = True

PYTEST_UPDATE = "pytest --calibrate-update"


def assert_no_regression(
    tolerances: Tolerances,
    rows: Rows,
    baseline: str | Path,
    *,
    alpha: float = ALPHA,
    goldens: str | Path | None = None,
    how_to_update: str = PYTEST_UPDATE,
) -> Comparison | None:
    """``goldens`` holds labelled rows to use beside the fit's."""
    path, goldens = Path(baseline), Path(goldens) if goldens else None
    new = list(rows_of(rows))
    if not new:
        raise InputError("there are no rows, so there is nothing to compare. Give at least one.")
    updating = os.environ.get(UPDATE, "").lower() not in ("", "0", "false")
    if updating or not path.exists():
        require_own_file(path, [tolerances.goldens, goldens])
        recorded = _record(tolerances, new, path)
        _tell(recorded)
        if not updating:
            _warn(f"There was no baseline, so nothing was compared. {recorded}")
        return None
    try:
        comparison = compare(tolerances, iter_rows(path), new, alpha=alpha, goldens=goldens)
    except InputError as error:
        raise InputError(f"{error}\nTo record {shown(path)} afresh: {how_to_update}") from None
    if comparison.status == UNDECIDED:
        raise ScorerError(str(comparison))
    if comparison.status == FAILED:
        advice = [*_to_label(comparison, new, path, goldens), f"To accept the new outputs: {how_to_update}"]
        lines = [f"The outputs are worse than in {shown(path)}.", str(comparison)]
        raise RegressionError("\n".join(lines + advice))
    reach = words.reach(tolerances, len(comparison.moves), alpha)
    _tell(f"{shown(path)}: {comparison.headline}\n  {reach}")
    left_out = len(comparison.only_old) + len(comparison.only_new) + len(comparison.unscored_old)
    if left_out:
        _warn(
            f"{count(left_out, 'input')} went uncompared, for want of a scored output in both "
            f"{shown(path)} and this run. To record the baseline again: {how_to_update}"
        )
    if not sensitivity_of(tolerances, alpha).power(len(comparison.moves), 1) and tolerances.rule.clauses:
        _warn(f"With {count(len(comparison.moves), 'input')}, no change can count as worse. Add inputs.")
    return comparison


def require_own_file(path: Path, others: Sequence[Path | None]) -> None:
    if path.suffix.lower() != ".jsonl":
        raise InputError(f"the baseline {path} is written as JSON Lines. End its name with .jsonl.")
    if any(other and other.resolve() == path.resolve() for other in others):
        raise InputError(f"{path} is the golden set, which a baseline would overwrite. Name another file.")


def _record(tolerances: Tolerances, rows: Sequence[Row], path: Path) -> str:
    """A labelled row stays as it is while its output does, and is otherwise moved beside the baseline."""
    verdicts = list(tolerances.check_many(rows))
    if all(verdict.passed is None for verdict in verdicts):
        raise ScorerError(f"No output could be scored, so no baseline was recorded: {verdicts[0].reason}")
    try:
        earlier = list(iter_rows(path)) if path.exists() and path.stat().st_size else []
    except InputError as error:
        raise InputError(
            f"{error}\nIt may hold labels, so it was left alone. Repair it, or delete it."
        ) from None
    labelled = {row.content_key(): row for row in earlier if row.label or row.votes or row.labels}
    kept = [_with_label(row, labelled.pop(row.content_key(), None)) for row in rows]
    counts = PassCount.of(verdict.passed for verdict in verdicts)
    line = f"Recorded {count(len(rows), 'output')} in {shown(path)}, of which {counts.passed:,} pass"
    line += f" and {counts.unscored:,} have no score. Commit it." if counts.unscored else ". Commit it."
    if labelled:
        append_rows(_review_file(path), map(_renamed, labelled.values()))
        line += f" {count(len(labelled), 'labelled row')} moved to {shown(_review_file(path))}."
    write_atomic(path, b"".join(encode_line(as_json(row.to_dict())) + b"\n" for row in kept))
    return line


def _with_label(row: Row, old: Row | None) -> Row:
    if old is None:
        return row
    own = {key: value for key, value in old.extra.items() if key in BOOKKEEPING}
    return replace(old, id=row.id, tags=row.tags, scores=row.scores, extra={**row.extra, **own})


def _to_label(comparison: Comparison, rows: Sequence[Row], baseline: Path, goldens: Path | None) -> list[str]:
    """Save the rows that fell, and say how their labels reach the next fit."""
    fallen = [rows[fall.new.position] for fall in comparison.falls]
    if not fallen:
        return []
    # They were picked by their scores, so a fit must not take them for a random sample.
    picked = [_renamed(replace(row, extra={**row.extra, PRIORITISED: True})) for row in fallen]
    try:
        append_rows(_review_file(baseline), picked)
    except InputError as error:
        return [f"The rows that fell were not saved: {error}"]
    review = shlex.quote(shown(_review_file(baseline)))
    lines = ["To label the rows that fell:", f"  calibrate label {review}"]
    target = comparison.tolerances.goldens or goldens
    if target is None:
        return lines
    if target.suffix.lower() != ".jsonl" or comparison.tolerances.fitted.reading:
        # `import` writes only to a file in the golden set's own format.
        return [*lines, f"Then add them to {shown(target)}, for the next fit."]
    command = f"calibrate import {review} --out {shlex.quote(shown(target))}"
    return [*lines, "and to hand them to the next fit:", f"  {command}"]


def _review_file(baseline: Path) -> Path:
    return baseline.with_suffix(".review.jsonl")


def _renamed(row: Row) -> Row:
    """Under the id of its input's golden row, an import would take it for an edit of that row."""
    return replace(row, id=f"{row.id}-{row.content_key()[:6]}")


def _tell(line: str) -> None:
    for listener in LISTENERS:
        listener(line)


def _warn(message: str) -> None:
    warnings.warn(message, BaselineWarning, stacklevel=4)
