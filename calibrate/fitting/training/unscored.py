"""The rows that some metrics could not score: what a fit says of them, and which it leaves out."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from calibrate.display import count, some
from calibrate.errors import ScorerError
from calibrate.goldens import Row
from calibrate.optimizer.model import can_be_fitted, competing
from calibrate.optimizer.objective import Objective
from calibrate.optimizer.sample import Sample
from calibrate.scorers import Score
from calibrate.stats.rule import Rule
from calibrate.tolerances import Check
from calibrate.tolerances.masking import masked_reasons, masked_row


def unscored_notes(
    rows: Sequence[Row], scores: Mapping[str, Sequence[Score]], checks: Sequence[Check]
) -> list[str]:
    """A line for each set of unscored rows, with the metrics that missed them."""
    gaps = defaultdict(list)
    for name, column in scores.items():
        if unscored := [index for index, score in enumerate(column) if score.value is None]:
            (reason,) = masked_reasons([column[unscored[0]].reason], rows[unscored[0]], checks)
            gaps[tuple(unscored), reason].append(name)
    notes = []
    for (positions, reason), names in gaps.items():
        ids = [masked_row(rows[index], checks).id for index in positions]
        notes.append(f"{len(ids):,} unscored by {', '.join(names)}: {some(ids)} ({reason}).")
    return notes


def lacking_scores_note(lacking: Sample, rule: Rule) -> str:
    """Of the rows that lack a score which the rule reads. One that fails another part is not unscored."""
    fails = lacking.blocked.copy()
    for clause in rule.clauses:
        scores = clause.score(lacking.scores)
        fails |= ~np.isnan(scores) & ~clause.bounds.contains(scores)
    unscored, failed = int((~fails).sum()), int(fails.sum())
    notes = [f"The rule cannot score {count(unscored, 'row')}, left out of its figures."] if unscored else []
    if failed:
        notes.append(
            f"The held-out figures {'also ' * bool(unscored)}leave out {count(failed, 'row')} with a missing "
            "score that another part of the rule fails."
        )
    return " ".join(notes)


def with_undecided_blocked(
    sample: Sample, rows: Sequence[Row], checks: Sequence[Check], objective: Objective
) -> Sample:
    """Under a guarantee for good rows, one that a required check cannot score counts as one that it fails."""
    if not guarantees_good_rows(objective):
        return sample
    undecided = np.zeros(len(rows), dtype=bool)
    for check in (check for check in checks if check.required):
        undecided |= [finding is not None and finding.passed is None for finding in check.findings(rows)]
    return replace(sample, blocked=sample.blocked | (undecided & sample.labels))


def rows_to_fit(everything: Sample, objective: Objective) -> np.ndarray:
    """The positions of the rows that a metric scored, and of those that count against a guarantee."""
    if not can_be_fitted(competing(everything)):
        raise ScorerError("Too few rows were scored to fit: both labels are needed.")
    scored = ~np.isnan(everything.values).all(axis=1)
    return np.flatnonzero(scored | (everything.labels & guarantees_good_rows(objective)))


def unscored_remedy(everything: Sample, objective: Objective) -> str:
    """A line on how unscored rows may have kept a guarantee out of reach, or nothing."""
    label = guarantees_good_rows(objective)
    rows = everything.labels == label
    if not objective.confidence or not (unscored := int((rows & ~competing(everything).scored()).sum())):
        return ""
    share = f"{unscored:,} of {count(int(rows.sum()), 'good row' if label else 'bad row')}"
    effect = "cannot pass, and count as false fails" if label else "are no evidence for a guarantee"
    return f"Unscored rows ({share}) {effect}. Give them a score, or use a metric that scores them.\n"


def guarantees_good_rows(objective: Objective) -> bool:
    return objective.confidence is not None and objective.max_false_fail is not None
