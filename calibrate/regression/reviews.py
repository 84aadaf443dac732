"""Opening a review: of two files, or of the last run that was held to a baseline."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from calibrate.files import missing
from calibrate.goldens import Row
from calibrate.importers.read import iter_stored_rows
from calibrate.regression.comparison import Comparison
from calibrate.regression.gate import compare
from calibrate.regression.history.drift import anchor_rows, with_drift
from calibrate.regression.history.seen import PLAINLY_WORSE
from calibrate.regression.measure import measure
from calibrate.regression.origin import Origin
from calibrate.regression.review import last_run
from calibrate.regression.review.engine import MAX_LABELS, Review
from calibrate.tolerances import Tolerances
from calibrate.tolerances.gate_settings import GateSettings


def open_files(
    tolerances: Tolerances,
    old_path: Path,
    new_path: Path,
    settings: GateSettings,
    max_labels: int = MAX_LABELS,
    *,
    old: Iterable[Row] | None = None,
    new: Iterable[Row] | None = None,
    reading: Mapping[str, Any] | None = None,
) -> Review[Comparison]:
    """``old`` and ``new`` are the files' rows, where the caller reads them with options of its own."""
    origin = Origin.of_files(tolerances, settings, old_path, new_path, reading)
    runs = (old_path if old is None else old), (new_path if new is None else new)
    return Review(compare(tolerances, *runs, settings, origin), max_labels)


def open_baseline(
    tolerances: Tolerances,
    baseline: Path,
    settings: GateSettings,
    max_labels: int = MAX_LABELS,
    last: last_run.LastRun | None = None,
) -> Review[Comparison]:
    """The run is judged with the settings of its test, but for those that ``settings`` changes."""
    if not baseline.is_file():
        raise missing(baseline)
    last = last or last_run.read(baseline)
    settings = GateSettings(**{**last.settings.keywords(), **settings.keywords()})
    origin = Origin.of_baseline(tolerances, baseline)
    found = compare(tolerances, iter_stored_rows(baseline), last.rows, settings, origin)
    runs = replace(found.runs, leaks={**found.runs.leaks, **last.leaks})
    found = with_drift(measure(Comparison, runs, found.labels, origin), baseline)
    if _is_about_drift(found):
        with runs.results.in_use():
            anchored = compare(tolerances, anchor_rows(baseline), last.rows, settings, origin)
        found = measure(Comparison, replace(anchored.runs, leaks=runs.leaks), anchored.labels, origin)
    return Review(found, max_labels)


def _is_about_drift(found: Comparison) -> bool:
    """A drift is settled against the last reviewed run. Against the baseline, each step would pass."""
    drift = found.runs.drift
    if drift is None or drift.outcome in (None, "within"):
        return False
    return not any(failure.kind in ("regression", *PLAINLY_WORSE) for failure in found.failures)
