"""A fit's second stage: its metric, its scores on the golden rows, and the rule fitted again with it."""

import time
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from calibrate.errors import InputError, ScorerError
from calibrate.fitting.result import SecondStage
from calibrate.fitting.stage_metric import stage_metric
from calibrate.fitting.suite import Suite
from calibrate.fitting.training.attempt import Attempt
from calibrate.fitting.training.learning import learners_of, learnt_once
from calibrate.fitting.training.rules import find_rule
from calibrate.fitting.training.samples import column_of
from calibrate.fitting.training.unscored import unscored_notes
from calibrate.goldens import Row
from calibrate.optimizer.fit import rule_fit
from calibrate.optimizer.sample import Sample
from calibrate.optimizer.second_stage.trade_off import accuracy_by_share
from calibrate.scorers import Metric, Score
from calibrate.scorers.custom.judge import Judge
from calibrate.tolerances.check import Check, leak_checks
from calibrate.tolerances.escalation import in_range, with_time_limit
from calibrate.tolerances.masking import masked_reasons


def require_stage_possible(rows: Sequence[Row], suite: Suite) -> None:
    """Refuse, before anything is scored, a fit that cannot have the second stage that it names."""
    if suite.confidence:
        raise InputError(
            "--confidence guarantees one bound, and --escalate lets the labels choose a band as well. "
            "Drop one flag. A limit without --confidence is kept on the golden rows."
        )
    if all(row.label == "pass" for row in rows):
        raise InputError(
            "--escalate needs failing rows, to learn when the second stage is right. "
            "Label some, or fit without it."
        )
    stage_metric(suite.escalate, suite.metrics)


def with_second_stage(
    tried: Attempt, written: Sequence[Row], suite: Suite, warnings: list[str]
) -> tuple[Attempt, SecondStage]:
    """``tried`` has found a rule. Each row that no check stops is scored once by the stage's metric.

    ``written`` are the labelled rows before any was given approved answers.
    """
    assert tried.fitted
    checks = leak_checks(tried.metrics, suite.checks)
    metric = learnt_once(stage_metric(suite.escalate, suite.metrics).fixed_for(tried.rows), written, checks)
    asked = np.flatnonzero(~tried.sample.blocked).tolist()
    rows = [tried.rows[at] for at in asked]
    answers, seconds = _timed_scores(with_time_limit(metric), rows)
    cost = metric.scorer.call_cost(rows) if isinstance(metric.scorer, Judge) else None
    _require_enough(metric, rows, answers, checks)
    warnings += unscored_notes(rows, {metric.name: answers}, checks)

    scores = [Score(None, "a required check fails")] * len(tried.rows)
    for at, score in zip(asked, answers, strict=True):
        scores[at] = score
    second = _sample_of(metric, scores, tried, suite)
    _require_learnt_in_range(metric, second)
    sample = replace(tried.sample, second=second)
    left_out = tried.fitted.left_out
    fitted = find_rule(tried.rows, tried.metrics, sample, suite, lambda _: None, left_out, metric)
    training = replace(sample, criteria={name: fitted.labels[name] for name in fitted.tuned})
    training = training if left_out is None else training.take(~left_out)
    curve = accuracy_by_share(training, rule_fit(training, fitted.searched, suite.aim()), suite.seed)
    return (
        replace(tried, sample=sample, fitted=fitted, scores={**tried.scores, metric.name: scores}),
        SecondStage(metric, tried.fitted.held_out, curve, seconds, cost),
    )


def _timed_scores(metric: Metric, rows: Sequence[Row]) -> tuple[list[Score], float]:
    """The scores, and the seconds that a row took. The first row loads a local model, and is not timed."""
    untimed = 0 if metric.scorer.costly else 1
    scores = metric.score(rows[:untimed])
    started = time.perf_counter()
    scores += metric.score(rows[untimed:])
    seconds = (time.perf_counter() - started) / max(len(rows) - untimed, 1)
    return [in_range(score, metric.scorer.noise) for score in scores], seconds


def _sample_of(metric: Metric, scores: Sequence[Score], tried: Attempt, suite: Suite) -> Sample:
    return replace(
        tried.sample,
        columns=[column_of(metric)],
        values=np.array([[score.value] for score in scores], dtype=float),
        learners=learners_of([metric], tried.rows, suite.checks),
        rederive=None,
    )


def _require_learnt_in_range(metric: Metric, second: Sample) -> None:
    values = second.learn()[0].values
    if (outside := values[(values < 0) | (values > 1)]).size:
        raise InputError(
            f"once {metric.name} has learnt, it gives scores such as {outside[0]:.2g}, "
            "and a second stage must give a number from 0 to 1. Name it with --metric instead."
        )


def _require_enough(
    metric: Metric, rows: Sequence[Row], scores: Sequence[Score], checks: Sequence[Check]
) -> None:
    """A stage that fails on most rows of a label has not been shown to be useless, so no rule is written."""
    gaps = [(row, score) for row, score in zip(rows, scores, strict=True) if score.value is None]
    labelled, unscored = Counter(row.label for row in rows), Counter(row.label for row, _ in gaps)
    if any(2 * unscored[label] > labelled[label] for label in labelled):
        row, score = gaps[0]
        (reason,) = masked_reasons([score.reason], row, checks)
        raise ScorerError(
            f"The second stage, {metric.name}, could not score {len(gaps):,} of {len(rows):,} rows: "
            f"{reason}.\nNo rule was written. Mend that, or fit without --escalate."
        )
