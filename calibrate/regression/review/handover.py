"""A review's labels, handed to the golden set for the next fit."""

from collections.abc import Sequence
from dataclasses import replace

from calibrate.display import count
from calibrate.files import shown
from calibrate.goldens import Row
from calibrate.goldens.bookkeeping import PRIORITISED, REVIEW
from calibrate.goldens.labels import MODEL
from calibrate.regression.measurements import Measurements
from calibrate.regression.people.labels import all_golden_rows
from calibrate.regression.rows import OutputKey, StoredRun
from calibrate.regression.storing import save_labels, storable, unlabelled


def hand_to_goldens(found: Measurements, stored: Sequence[Row]) -> str | None:
    """Add the outputs that the set lacks, and a person's label to those that it has. Says what was done."""
    tolerances, checks = found.tolerances, found.tolerances.masking_checks
    target = tolerances.goldens or found.settings.goldens
    labelled = _by_key(StoredRun([row for row in stored if row.label and REVIEW in row.extra], checks))
    if target is None or not labelled:
        return None
    if target.suffix.lower() != ".jsonl" or tolerances.fitted.reading:
        # Only a file in the golden set's own format is ever written to.
        return f"For the next fit, add the review's labelled rows to {shown(target)}."
    goldens = _by_key(StoredRun(all_golden_rows(tolerances, target), checks))
    of_the_runs = _by_key(found.runs.old, labelled) | _by_key(found.runs.new, labelled)
    new = [
        _with_fields(row, storable(of_the_runs.get(key, row), tolerances))
        for key, row in labelled.items()
        if key not in goldens
    ]
    # Such a row was in the set before any score picked it, so it gets no mark.
    known = [
        replace(unlabelled(goldens[key]), label=row.label, labelled_by=row.labelled_by)
        for key, row in labelled.items()
        if key in goldens and _improves_on(goldens[key], row)
    ]
    if not new and not known:
        return None
    save_labels(target, [*new, *known], like=found.origin.files)
    relabelled = f", and labelled {len(known):,} that it had" if known else ""
    return f"Added {count(len(new), 'labelled output')} to {shown(target)}{relabelled}, for the next fit."


def _by_key(run: StoredRun, wanted: dict[OutputKey, Row] | None = None) -> dict[OutputKey, Row]:
    return {row.key: run.given(row) for row in run.rows if wanted is None or row.key in wanted}


def _with_fields(row: Row, whole: Row) -> Row:
    """A fit may need the tags and numbers that were kept from the labeller."""
    extra = {**unlabelled(whole).extra, **row.extra, PRIORITISED: True}
    del extra[REVIEW]
    return replace(row, tags=whole.tags, scores=whole.scores, extra=extra)


def _improves_on(golden: Row, reviewed: Row) -> bool:
    if not golden.label:
        return True
    return reviewed.labelled_by != MODEL and golden.label != reviewed.label
