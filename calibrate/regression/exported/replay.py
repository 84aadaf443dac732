"""The golden set judged again, to show when the same rule gives other verdicts than at an export."""

from collections.abc import Mapping
from pathlib import Path

from calibrate.display import count
from calibrate.errors import ScorerError
from calibrate.goldens import labels_digest
from calibrate.regression.results.store import Results
from calibrate.runs.cases import golden_cases
from calibrate.tolerances import Tolerances
from calibrate.tolerances.asserting.assertions import explained
from calibrate.tolerances.staleness import baseline_changed
from calibrate.tolerances.storage.evidence import seal
from calibrate.tolerances.tolerances import golden_rows, rule_metrics
from calibrate.tolerances.verdict import within_bounds

# pytest and unittest leave these frames out of a failure's traceback.
__tracebackhide__ = __unittest = True


def fingerprint(tolerances: Tolerances) -> str:
    """Changes with a refit, and with a new version of a scorer."""
    metrics = rule_metrics(tolerances) + [check.metric for check in tolerances.checks]
    scorers = [[metric.name, metric.scorer.version] for metric in metrics]
    checks = [check.to_table() for check in tolerances.checks]
    return seal([str(tolerances.rule), scorers, checks, tolerances.fitted.hash])


def assert_judged_as_before(
    tolerances: Tolerances, rule: str, recorded: Mapping[str, bool], path: str | Path | None = None
) -> str | None:
    """Raise if a verdict differs from ``recorded``, by case key. Returns why none was compared, if so.

    ``rule`` is the fingerprint at the export. A refit is meant to move verdicts; a hand edit may not be.
    """
    tolerances.require_fresh()
    if fingerprint(tolerances) != rule and not tolerances.edited:
        return "The rule or a scorer is newer than the export. Export again to replay the golden set."
    if not recorded:
        return None
    if tolerances.needs_approved_answers and (
        labels_digest(golden_rows(tolerances)) != tolerances.fitted.hash or baseline_changed(tolerances)
    ):
        return "The approved answers that serve as references may have changed. Fit, and export again."
    cases = [case for case in golden_cases(tolerances, path) if case.key in recorded]
    if not cases:
        return "Every golden row was edited or removed after the export. Export again."
    # Only an edit of the rule is worth paying a judge for the golden rows again.
    with Results(tolerances, ask=tolerances.edited).in_use() as results:
        verdicts = tolerances.replay([case.row for case in cases])
    replayed = [
        (case, verdict)
        for case, verdict in zip(cases, verdicts, strict=True)
        if tolerances.edited or within_bounds(verdict) is not None or not results.has_failed_on(case.row.id)
    ]
    if not replayed:
        return "Every golden row needs a costly scorer, which is not asked about an unchanged output."
    if unscored := [verdict for _, verdict in replayed if within_bounds(verdict) is None]:
        raise ScorerError(f"{count(len(unscored), 'golden row')} could not be scored.{explained(unscored)}")
    if moved := [verdict for case, verdict in replayed if within_bounds(verdict) != recorded[case.key]]:
        raise AssertionError(
            f"The rule has drifted: {count(len(moved), 'golden row')} got another verdict at the export. "
            f"If that is intended, export again.{explained(moved)}"
        )
    return None
