"""People's labels on the outputs of a comparison."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from calibrate.goldens import Row
from calibrate.goldens.bookkeeping import REVIEW
from calibrate.goldens.labels import MODEL, Label
from calibrate.importers.read import iter_stored_rows
from calibrate.regression.rows import ComparedInput, OutputKey, RunRow, StoredRun
from calibrate.tolerances import Check, Tolerances
from calibrate.tolerances.approved import review_file
from calibrate.tolerances.tolerances import golden_rows


class Labels:
    """The labelled rows of review files, as they bear on two runs."""

    def __init__(
        self,
        rows: Iterable[Row],
        old: StoredRun,
        new: StoredRun,
        checks: Sequence[Check],
        *,
        under_way: bool = False,
    ) -> None:
        #: Whether a review is being given now.
        self.is_under_way = under_way
        self.rows = [row for row in rows if row.label]
        self.reviewed: dict[OutputKey, Label | None] = {}
        #: The row that each of those labels stands on.
        self.outputs: dict[OutputKey, Row] = {}
        #: The outputs whose label is a judge's.
        self.by_model: set[OutputKey] = set()
        reviews = defaultdict(set)
        for row, stored in zip(self.rows, StoredRun(self.rows, checks).rows, strict=True):
            review = row.extra.get(REVIEW)
            if review:
                reviews[str(review)].add(stored.key)
            if row.labelled_by != MODEL:
                self.by_model.discard(stored.key)
            elif review and stored.key not in self.reviewed:
                self.by_model.add(stored.key)
            else:
                continue
            self.reviewed[stored.key], self.outputs[stored.key] = row.label, row
        #: The outputs that were labelled in a review of these two runs.
        self.of_these_runs = _of_these_runs(reviews, old, new) if reviews else set()
        #: The outputs that were labelled only in reviews of a run that has changed since.
        self.outdated: set[OutputKey] = set().union(*reviews.values())
        if reviews:
            self.outdated -= reviews.get(new.digest, set())

    def of(self, row: RunRow) -> str | None:
        """A review's label, else the row's own. A judge's gives way to a person's."""
        if row.label and row.key in self.by_model:
            return row.label
        return self.reviewed.get(row.key) or row.label


def _of_these_runs(reviews: Mapping[str, set[OutputKey]], old: StoredRun, new: StoredRun) -> set[OutputKey]:
    """A review is of these runs while the new one has half of its outputs, old ones aside.

    So it outlasts a change to a few outputs, and one output that a sampling model repeats does not revive it.
    """
    before, after = {row.key for row in old.rows}, {row.key for row in new.rows}
    found: set[OutputKey] = set()
    for review, keys in reviews.items():
        later = keys - before
        is_of_these = 2 * len(later & after) >= len(later) if later else review == new.digest
        if is_of_these:
            found |= keys
    return found


def reviewed_rows(runs: Iterable[Path]) -> list[Row]:
    files = dict.fromkeys(review_file(run) for run in runs if run.is_file())
    return [row for file in files if file.is_file() for row in iter_stored_rows(file)]


def all_golden_rows(tolerances: Tolerances, more: Path | None) -> list[Row]:
    """The fit's golden set, and ``more``. A checkout may lack either."""
    paths = dict.fromkeys(path for path in (tolerances.goldens, more) if path and path.exists())
    return [row for path in paths for row in golden_rows(tolerances, path)]


def apply_labels(inputs: Sequence[ComparedInput], goldens: StoredRun) -> None:
    """A row keeps its own label, else takes that of an equal golden row."""
    _drop_copied_labels(inputs, goldens)
    golden = {row.key: row.label for row in goldens.rows if row.label}
    if not golden:
        return
    for each in inputs:
        for row in (*each.old, *each.new):
            row.label = row.label or golden.get(row.key)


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
