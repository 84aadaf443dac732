"""People's labels on the outputs of a comparison."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from calibrate.goldens import Row
from calibrate.importers.read import iter_stored_rows
from calibrate.regression.rows import ComparedInput, StoredRun
from calibrate.tolerances import Tolerances
from calibrate.tolerances.tolerances import golden_rows


def review_file(run: Path) -> Path:
    """Where the outputs that were in doubt wait for labels, beside a baseline or a run."""
    return run.with_suffix(".review.jsonl")


def reviewed_rows(runs: Iterable[Path]) -> list[Row]:
    files = dict.fromkeys(review_file(run) for run in runs if run.is_file())
    return [row for file in files if file.is_file() for row in iter_stored_rows(file)]


def all_golden_rows(tolerances: Tolerances, more: Path | None) -> list[Row]:
    """The fit's golden set, and ``more``. A checkout may lack either."""
    paths = dict.fromkeys(path for path in (tolerances.goldens, more) if path and path.exists())
    return [row for path in paths for row in golden_rows(tolerances, path)]


def apply_labels(inputs: Sequence[ComparedInput], goldens: StoredRun, reviewed: StoredRun) -> None:
    """A row takes its label from a review, else keeps its own, else takes that of an equal golden row."""
    _drop_copied_labels(inputs, goldens)
    earlier, latest = (
        {(row.asked, row.content): row.label for row in run.rows if row.label} for run in (goldens, reviewed)
    )
    if not earlier and not latest:
        return
    for each in inputs:
        for row in (*each.old, *each.new):
            key = row.asked, row.content
            row.label = latest.get(key) or row.label or earlier.get(key)


def _drop_copied_labels(inputs: Sequence[ComparedInput], goldens: StoredRun) -> None:
    """A run made by putting new outputs into labelled rows still has the labels of the old outputs.

    Where every changed output has just the label that its row had before, nobody has read them.
    """
    if not any(row.label for each in inputs for row in each.new):
        return
    by_id = {row.id: row.label for row in goldens.rows if row.label}
    changed = [
        (row, {old.label for old in each.old} - {None} or {by_id.get(row.id)} - {None})
        for each in inputs
        for row in each.new
        if all(row.content != old.content for old in each.old)
    ]
    repeats = [row.label in earlier for row, earlier in changed if earlier]
    if repeats and all(repeats):
        for row, _ in changed:
            row.label = None
