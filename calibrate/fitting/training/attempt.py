"""One try at a rule: the labelled rows scored by a panel, and what the search found."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from calibrate.display import count
from calibrate.fitting.suite import Suite
from calibrate.fitting.training.learning import learnt_once
from calibrate.fitting.training.rules import FittedRule, find_rule
from calibrate.fitting.training.samples import input_groups, repeat_notes, sample_of
from calibrate.fitting.training.unscored import guarantees_good_rows, unscored_notes, with_undecided_blocked
from calibrate.goldens import Row
from calibrate.optimizer.held_out import NoRule
from calibrate.optimizer.sample import MIN_INPUTS, Sample
from calibrate.scorers import Metric, Score, score_metrics
from calibrate.tolerances.approved import ApprovedAnswers
from calibrate.tolerances.check import leak_checks


@dataclass(frozen=True, eq=False)
class Attempt:
    #: The rows as they were scored. With ``approved``, its answers are their references.
    rows: Sequence[Row]
    approved: ApprovedAnswers | None
    metrics: Sequence[Metric]
    scores: Mapping[str, Sequence[Score]]
    sample: Sample
    #: ``None`` if no rule meets the objective.
    fitted: FittedRule | None


def attempt(
    written: Sequence[Row],
    metrics: Sequence[Metric],
    suite: Suite,
    warnings: list[str],
    approved: ApprovedAnswers | None = None,
) -> Attempt:
    """Score the rows and search for a rule. What the user should know is added to ``warnings``."""
    metrics = [learnt_once(metric, written, leak_checks(metrics, suite.checks)) for metric in metrics]
    rows = approved.filled(written) if approved else written
    scores = score_metrics(metrics, rows)
    sample = sample_of(written, metrics, scores, suite.checks, approved)
    sample = with_undecided_blocked(sample, rows, suite.checks, suite.aim())
    left_out = np.array([approved is not None and _is_left_out(row, approved, suite) for row in rows])
    kept = np.flatnonzero(~left_out).tolist()
    kept_scores = {name: [column[index] for index in kept] for name, column in scores.items()}
    warnings += unscored_notes(
        [rows[index] for index in kept], kept_scores, leak_checks(metrics, suite.checks)
    )
    warnings += [*_input_notes(rows), *repeat_notes(sample)]
    try:
        fitted = find_rule(rows, metrics, sample, suite, warnings.append, left_out)
    except NoRule:
        fitted = None
    return Attempt(rows, approved, metrics, scores, sample, fitted)


def _is_left_out(row: Row, approved: ApprovedAnswers, suite: Suite) -> bool:
    """Whether a row has an approved answer depends on its own label, so no fit may learn from the lack.

    A good row that is left unscored still counts against a guarantee.
    """
    if row.texts("reference"):
        return False
    return approved.is_approved(row) or not (row.label == "pass" and guarantees_good_rows(suite.aim()))


def _input_notes(rows: Sequence[Row]) -> list[str]:
    inputs = int(input_groups(rows).max()) + 1
    if inputs >= min(MIN_INPUTS, len(rows)):
        return []
    return [
        f"The rows have only {count(inputs, 'input')}, so folds are by row. "
        "The figures speak for these inputs, not for new ones."
    ]
