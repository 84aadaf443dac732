"""From scores and labels to each input's chance of passing, in each run."""

import math
from collections.abc import Sequence
from dataclasses import replace
from statistics import fmean, variance

import numpy as np

from calibrate.regression.people.labels import Labels
from calibrate.regression.rows import ComparedInput, RunRow
from calibrate.stats.paired import pass_chances
from calibrate.tolerances import Finding, Verdict


def clause_margins(verdict: Verdict) -> list[tuple[str, float]]:
    """Each clause's name and margin. A rule with a second stage has only verdicts, as 1 and -1.

    Its clear rows are no surer than the escalated ones, so a move into the band must not count as a fall.
    """
    tuned = [found for found in verdict.findings if not found.fixed]
    if not verdict.stage:
        return [(found.name, _margin(found)) for found in tuned]
    signs = {True: 1.0, False: -1.0, None: math.nan}
    if verdict.deferred:
        return [(found.name, signs[tuned[0].passed]) for found in verdict.deferred]
    return [(found.name, signs[found.passed]) for found in tuned]


def _margin(finding: Finding) -> float:
    if finding.value is None:
        return -math.inf if finding.passed is False else math.nan
    return float(finding.bounds.margin(finding.value))


def set_chances(inputs: Sequence[ComparedInput]) -> None:
    """From the scores of inputs that have rows in both runs. A missed check leaves no chance."""
    if not inputs:
        return
    rows = [row for each in inputs for row in (*each.old, *each.new)]
    chances = pass_chances(np.array([row.margins for row in rows])).tolist()
    for row, chance in zip(rows, chances, strict=True):
        row.chance = chance if row.passed is not None and not row.failed_checks else 0.0
    for each in inputs:
        if each.new[0].basis:
            _level_the_unscored(each)
        _set_means(each)


def scored_samples(each: ComparedInput) -> ComparedInput:
    """The input less the outputs that serve as its reference. If a run has no other, it is unchanged."""
    if not each.new[0].basis:
        return each
    old, new = ([row for row in rows if row.is_scored] for rows in (each.old, each.new))
    scored = replace(each, old=old, new=new) if old and new else as_unchanged(each)
    _set_means(scored)
    return scored


def as_unchanged(each: ComparedInput) -> ComparedInput:
    return ComparedInput(each.new, each.new, each.new_chance, each.new_chance)


def _level_the_unscored(each: ComparedInput) -> None:
    """An output that is the reference passes, and has no margin to be compared with another's.

    So it takes the chance of the other old samples. With none, a new output has fallen only if it fails.
    """
    rows = (*each.old, *each.new)
    if rows[0].basis == "nothing":
        for row in rows:
            row.passed, row.chance = False, 0.0
        return
    others = [row for row in each.old if row.is_scored] or [row for row in each.new if row.is_scored]
    if others and (any(row.is_scored for row in each.old) or all(row.passed for row in others)):
        for row in rows:
            if not row.is_scored and row.passed:
                row.chance = _mean_chance(others)


def with_labels(each: ComparedInput, labels: Labels) -> ComparedInput:
    """The input, or a copy of it in which labels have outranked its scores and guards."""
    if not any(map(labels.of, each.old)) and not any(map(labels.of, each.new)):
        return each
    old, new = ([replace(row, label=labels.of(row)) for row in rows] for rows in (each.old, each.new))
    each = replace(each, old=old, new=new)
    for row in new:
        if row.label == "pass":
            row.faults = ()
        if not old and row.label and not row.failed_checks:
            row.passed = row.label == "pass"
    if old:
        _follow_labels(each)
        _set_means(each)
    return each


def _set_means(each: ComparedInput) -> None:
    each.old_chance, each.new_chance = _mean_chance(each.old), _mean_chance(each.new)
    each.size = abs(each.difference)
    if len(each.old) != len(each.new):
        # The difference is then lopsided, so it gets the spread that shuffling the samples would give.
        spread = variance(row.chance for row in (*each.old, *each.new))
        each.size = max(each.size, math.sqrt(spread * (1 / len(each.old) + 1 / len(each.new))))


def _follow_labels(each: ComparedInput) -> None:
    """An output that a person passed has not fallen, and one that a person failed has not risen.

    A label is not simply a chance of 0 or 1: against the other run's score, that would be a change by itself.
    For the same reason, a pass on an old output alone leaves both sides to their scores.
    """
    kept = {row.content for row in each.old} & {row.content for row in each.new}
    old, new = ([row for row in rows if row.content not in kept] for rows in (each.old, each.new))
    before = _mean_chance(each.old)
    old_labels = {row.label for row in each.old}
    was_good = old_labels == {"pass"} or (before >= 0.5 and old_labels != {"fail"})
    for row in new:
        if row.label == "pass" and not row.failed_checks:
            row.passed, row.chance = True, max(row.chance, before, 0.5)
        elif row.label == "fail":
            row.passed, row.chance = False, 0.0 if was_good else before
            row.reason = row.reason or "it was labelled fail"
    for row in old:
        if row.label == "fail":
            row.passed, row.chance = False, min(row.chance, _mean_chance(each.new))
        elif row.label == "pass" and not row.failed_checks and all(later.label for later in new):
            row.passed = True
            row.chance = 1.0 if all(later.label == "fail" for later in new) else _mean_chance(each.new)


def _mean_chance(rows: Sequence[RunRow]) -> float:
    return rows[0].chance if len(rows) == 1 else fmean(row.chance for row in rows)
