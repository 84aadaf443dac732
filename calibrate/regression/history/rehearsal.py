"""Finding out, as a baseline is recorded, which costly results its next run will ask for."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from calibrate.errors import ScorerError
from calibrate.goldens import Row
from calibrate.regression.answers.references import with_golden_reference
from calibrate.regression.checks import lenient_checks
from calibrate.regression.history.drift import measured
from calibrate.regression.people.labels import all_golden_rows
from calibrate.regression.results.store import Results, costly_metrics
from calibrate.tolerances import Tolerances
from calibrate.tolerances.gate_settings import GateSettings


def with_results(
    tolerances: Tolerances,
    baseline: Sequence[Row],
    anchor: Sequence[Row] | None,
    run: Sequence[Row],
    settings: GateSettings,
    path: Path,
) -> list[Row]:
    """The baseline's rows with the results that comparing the same run again would need, and no others."""
    results = Results.current(tolerances)
    if not results:
        return list(baseline)
    results.forget_uses()
    with results.in_use():
        for old in filter(None, (baseline, anchor)):
            with suppress(ScorerError):
                measured(tolerances, old, run, settings, path)
        # When a required check newly fails, the gate asks whether it rejects good golden rows too.
        costly = [check for check in tolerances.checks if check.metric in costly_metrics(tolerances)]
        if costly:
            with suppress(ScorerError):
                lenient_checks(costly, all_golden_rows(tolerances, settings.goldens))
    # An input whose call failed keeps its earlier output, which neither comparison scored.
    results.keep_known(with_golden_reference(tolerances, row) for row in baseline)
    return results.attached_to(baseline)
