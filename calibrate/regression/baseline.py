"""Recording a baseline: a golden-set file of earlier outputs, kept in git."""

import os
import tempfile
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from calibrate.display import count, excerpt, some
from calibrate.errors import InputError, ScorerError
from calibrate.files import shown, write_together
from calibrate.goldens import Row
from calibrate.goldens.bookkeeping import RESULTS
from calibrate.goldens.jsonl import as_json, encode_line, parse_line
from calibrate.goldens.row import without_results
from calibrate.regression import checks
from calibrate.regression.answers.references import must_borrow, with_golden_reference
from calibrate.regression.history import seen
from calibrate.regression.history import words as history_words
from calibrate.regression.history.log import (
    CONFLICT_MARKS,
    MERGE_BY_UNION,
    anchor_file,
    history_file,
    read_history,
    with_records,
)
from calibrate.regression.history.ownership import marked, require_own_history, unmarked
from calibrate.regression.history.recording import Runs, Step, step_to
from calibrate.regression.history.rehearsal import with_results
from calibrate.regression.merging import merged
from calibrate.regression.people.labels import all_golden_rows
from calibrate.regression.results.store import Results
from calibrate.regression.storing import save_labels, storable
from calibrate.stamps import checksum
from calibrate.stats.gate import PassCount
from calibrate.tolerances import Tolerances, Verdict
from calibrate.tolerances.approved import review_file
from calibrate.tolerances.asserting.assertions import RegressionError
from calibrate.tolerances.gate_settings import GateSettings
from calibrate.tolerances.verdict import within_bounds

# pytest and unittest leave these frames out of a failure's traceback.
__tracebackhide__ = __unittest = True

#: The test that recorded each baseline in this process.
_recorded_by: dict[Path, str] = {}


def record(
    tolerances: Tolerances,
    rows: Sequence[Row],
    path: Path,
    settings: GateSettings,
    like: Sequence[Path | None] = (),
    function: str = "",
) -> str:
    """Write the baseline with its history, and say what became of the rows that it had.

    A row with a label or a note stays as it is while its output does, and is otherwise moved beside it.
    The files are as private as the golden set, and as those in ``like``. ``function`` made the rows.
    """
    require_own_file(path, [tolerances.goldens, settings.goldens])
    _require_one_test(path)
    earlier = _earlier_rows(path)
    with Results.current(tolerances).in_use() as results:
        results.load(row.extra.get(RESULTS) for row in (*earlier, *rows))
        earlier, rows = (list(map(without_results, each)) for each in (earlier, rows))
        return _record(tolerances, rows, earlier, path, settings, like, function)


def _record(
    tolerances: Tolerances,
    rows: Sequence[Row],
    earlier: Sequence[Row],
    path: Path,
    settings: GateSettings,
    like: Sequence[Path | None],
    function: str,
) -> str:
    answered = [row for row in rows if row.no_output is None]
    verdicts = list(tolerances.check_many(with_golden_reference(tolerances, row) for row in answered or rows))
    # A rule that borrows its references takes them from the very baseline that is being recorded.
    may_lack_scores = any(must_borrow(tolerances, row) for row in rows) or not tolerances.judges_outputs
    if not answered and may_lack_scores:
        raise ScorerError(f"Every call failed, so no baseline was recorded: {rows[0].no_output}")
    if not may_lack_scores and all(within_bounds(verdict) is None for verdict in verdicts):
        raise ScorerError(f"No output could be scored, so no baseline was recorded: {verdicts[0].reason}")
    stored = [storable(row, tolerances, settings.budgets) for row in rows]
    kept, moved, dropped = merged(earlier, stored, tolerances, settings.budgets)

    _require_writable(path)
    passes = None if may_lack_scores else PassCount.of(within_bounds(verdict) for verdict in verdicts)
    before, anchor = (
        [storable(row, tolerances, settings.budgets) for row in run]
        for run in (earlier, map(unmarked, _earlier_rows(anchor_file(path))) if earlier else ())
    )
    rate = passes.passed / len(verdicts) if passes else None
    step = step_to(
        Runs(anchor, before, kept), rate, seen.read(path, rows, function), tolerances, settings, path
    )
    kept = with_results(tolerances, kept, step.anchor, rows, settings, path)
    if moved:
        # Under the id of its input's golden row, an import would take a row for an edit of that one.
        renamed = [replace(row, id=f"{row.id}-{row.content_key()[:6]}") for row in moved]
        save_labels(review_file(path), renamed, like=[path, *like])
    _write(path, kept, step, like=[tolerances.goldens, settings.goldens, *like])

    said = [_recorded(verdicts, path, counts_passes=not may_lack_scores)]
    if failed := len(rows) - len(answered):
        said.append(f"{count(failed, 'call')} failed; their inputs keep any earlier output.")
    if dropped:
        said.append(
            f"It no longer has {count(len(dropped), 'input')} that this run lacks: {some(dropped, 20)}."
        )
    elif len(kept) < len(earlier):
        said.append(f"It had {count(len(earlier), 'output')} before.")
    if moved:
        said.append(f"{count(len(moved), 'row')} with a label or a note moved to {shown(review_file(path))}.")
    said += history_words.after_recording(step.unseen, read_history(path))
    _require_no_leak(tolerances, verdicts, settings, " ".join(said))
    return " ".join(said)


def _write(path: Path, rows: Sequence[Row], step: Step, like: Sequence[Path | None]) -> None:
    """The baseline is renamed into place last, so that a kill cannot leave it without its anchor."""
    files = {history_file(path): with_records(path, step.records)}
    if step.anchor is not None:
        files[anchor_file(path)] = _content(list(map(marked, step.anchor)))
    if not os.path.lexists(attributes := path.with_name(".gitattributes")):
        files[attributes] = MERGE_BY_UNION
    stale = [anchor_file(path)] if step.anchor is None else []
    write_together({**files, path: _content(rows)}, like=[path, *like], remove=stale)
    with suppress(OSError):
        seen.forget(path)


def _content(rows: Sequence[Row]) -> bytes:
    return b"".join(encode_line(as_json(row.to_dict())) + b"\n" for row in rows)


def require_own_file(path: Path, others: Sequence[Path | None]) -> None:
    if path.suffix.lower() != ".jsonl":
        raise InputError(f"the baseline {path} is written as JSON Lines. End its name with .jsonl.")
    for written in (path, history_file(path), anchor_file(path)):
        if any(other and other.resolve() == written.resolve() for other in others):
            raise InputError(
                f"{written} is the golden set, which a baseline would overwrite. Name another file."
            )
    require_own_history(path)


def _require_writable(path: Path) -> None:
    if path.exists() and not path.stat().st_mode & 0o222:
        raise InputError(f"{path} is read-only, so no baseline was recorded. Allow writing, and run again.")


def _require_one_test(path: Path) -> None:
    """Two tests that record one file would each erase the other's rows."""
    test = os.environ.get("PYTEST_CURRENT_TEST", "").rpartition(" ")[0]
    first = _recorded_by.setdefault(path.resolve(), test)
    if session := os.environ.get("PYTEST_XDIST_TESTRUNUID"):
        first = _claim_among_workers(path, session, test)
    if first != test:
        raise InputError(
            f"{shown(path)} was recorded by another test in this run, {excerpt(first, 200)}.\n"
            "Give each test, and each of its parameters, a baseline file of its own."
        )


def _claim_among_workers(path: Path, session: str, test: str) -> str:
    claim = Path(tempfile.gettempdir(), f"calibrate-{checksum(f'{session} {path.resolve()}')}")
    try:
        with claim.open("x", encoding="utf-8") as file:
            file.write(test)
    except FileExistsError:
        return claim.read_text("utf-8")
    return test


def _earlier_rows(path: Path) -> list[Row]:
    """After a merge conflict, those of both sides."""
    if not path.is_file():
        return []
    rows = []
    for number, line in enumerate(path.read_bytes().split(b"\n"), 1):
        try:
            text = line.decode("utf-8-sig")
            record = None if text.startswith(CONFLICT_MARKS) else parse_line(text)
            rows += [Row.from_dict(record)] if record else []
        except (InputError, UnicodeDecodeError) as error:
            cause = f"{error}\nThe file may hold labels, so it was left alone. Repair it, or delete it."
            raise InputError(cause, file=path, place=f"line {number:,}") from None
    return rows


def _recorded(verdicts: Sequence[Verdict], path: Path, *, counts_passes: bool) -> str:
    counts = PassCount.of(within_bounds(verdict) for verdict in verdicts)
    unscored = f" and {counts.unscored:,} have no score" if counts.unscored else ""
    passes = f", of which {counts.passed:,} pass{unscored}" if counts_passes else ""
    return f"Recorded {count(len(verdicts), 'output')} in {shown(path)}{passes}. Commit it."


def _require_no_leak(
    tolerances: Tolerances, verdicts: Sequence[Verdict], settings: GateSettings, said: str
) -> None:
    """Recording accepts any output but one that leaks."""
    for check in tolerances.checks:
        failing = [] if check.forgivable else [each for each in verdicts if check.name in each.failed]
        goldens = all_golden_rows(tolerances, settings.goldens) if failing else []
        allowed = checks.allowed_strings(check, goldens)
        if ids := [v.masked_row.id for v in failing if checks.leaks_anew(check, [], [v.row], allowed)]:
            where = f"{count(len(ids), 'output')}: {some(list(dict.fromkeys(ids)))}"
            raise RegressionError(
                f'The required check "{excerpt(check.name)}" fails on {where}.\n'
                f"{said}\nWhat the check caught is masked there, and a baseline does not excuse it. "
                f"{checks.how_to_allow(check)}"
            )
