"""The whole fit: labelled rows in, one frozen result out."""

import logging
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from calibrate.display import count, some
from calibrate.errors import InputError
from calibrate.fitting import diagnosis
from calibrate.fitting.approved import best_attempt
from calibrate.fitting.classes import are_classes, confusion
from calibrate.fitting.clauses import assess_clause, influence, rest_of_rule, second_stage_outcomes
from calibrate.fitting.code import CODE_CAUTION, is_blind_to_code
from calibrate.fitting.escalation import require_stage_possible, with_second_stage
from calibrate.fitting.metric_result import MetricResult
from calibrate.fitting.probing.probes import run_probes
from calibrate.fitting.probing.remedies import Remedies
from calibrate.fitting.record import evidence_of
from calibrate.fitting.result import Calibration
from calibrate.fitting.suite import Suite
from calibrate.fitting.training.attempt import Attempt
from calibrate.fitting.training.learning import is_blank
from calibrate.fitting.training.samples import first_copies
from calibrate.fitting.training.unscored import unscored_remedy
from calibrate.goldens import Row
from calibrate.importers.read import GoldenSet
from calibrate.optimizer.held_out import counted_rows
from calibrate.optimizer.objective import Objective
from calibrate.optimizer.sample import Sample
from calibrate.scorers import Metric, score_metrics
from calibrate.stats.bounds import Bounds
from calibrate.tolerances import Threshold, Tolerances
from calibrate.tolerances.approved import ApprovedAnswers, baseline_rows
from calibrate.tolerances.check import has_tag, leak_checks


def calibrate(
    goldens: GoldenSet,
    suite: Suite,
    baseline: Path | None = None,
    before_probes: Callable[[Calibration], None] = lambda _: None,
) -> Calibration:
    """``baseline`` is the suite's, whose answers may serve as references. It need not exist yet.

    ``before_probes`` is given the result as soon as only the probes are missing.
    """
    objective, seed = suite.aim(), suite.seed
    chosen = [row for row in goldens if has_tag(row, suite.tags)]
    written = _labelled(goldens, chosen, suite)
    lacking = any(not row.texts("reference") for row in written)
    approved = ApprovedAnswers(goldens, baseline_rows(baseline if lacking else None), suite.tags)
    warnings: list[str] = []
    second = None
    if suite.escalate:
        require_stage_possible(written, suite)
    try:
        tried = best_attempt(written, approved, suite, warnings)
        if suite.escalate and tried.fitted:
            tried, second = with_second_stage(tried, written, suite, warnings)
        warnings += _cautions(tried, goldens)
    finally:
        for warning in warnings:
            logging.getLogger("calibrate").warning("%s", warning)
    rows, metrics, everything, fitted = tried.rows, tried.metrics, tried.sample, tried.fitted

    def assess(metric: Metric, values: np.ndarray, bounds: Bounds | None) -> MetricResult:
        return diagnosis.assess_once(metric, values, everything, objective, seed, bounds)

    approved = tried.approved or approved
    if fitted is None:
        alone = [assess(m, everything.scores[m.name], None) for m in metrics if not is_blank(m)]
        instead = "\nA second stage needs a rule before it. To use it on every row, name it with --metric."
        raise InputError(_why_no_rule(everything, alone, objective) + instead * bool(suite.escalate))
    rule = fitted.rule
    set_by_rule = rule.bounds if rule.kind in ("best", "single") or not everything.failing else {}
    results = [
        assess(each.metric, each.unseen, set_by_rule.get(name)) for name, each in fitted.metrics.items()
    ]
    thresholds = {each.name: Threshold.of(fitted.metrics[each.name].metric, each.bounds) for each in results}
    read = [fitted.metrics[name].metric for name in rule.reads]
    scores = {**tried.scores, **score_metrics([metric for metric in read if metric not in metrics], rows)}
    if rule.stage and second and fitted.metrics[rule.stage.metric].metric != second.metric:
        del scores[rule.stage.metric]  # It has learnt since, and is asked as a test run would ask it.
    draft = Tolerances(suite.checks, rule=rule, thresholds=thresholds)
    draft.approved, judged = approved, draft.judge(rows, scores)
    verdicts = list(map(draft.as_given, judged, written)) if tried.approved else judged
    evidence = evidence_of(goldens, suite, fitted, verdicts)
    if tried.approved:
        evidence = replace(evidence, approved_answers=True, answers=approved.digest() if baseline else None)
    # All that is printed or reported of a row comes from its verdict.
    masking = leak_checks(metrics, suite.checks)
    verdicts = [replace(verdict, checks=tuple(masking)) for verdict in verdicts]
    verdicts = [replace(verdict, row=verdict.masked_row) for verdict in verdicts]
    tolerances = Tolerances(
        suite.checks, rule=rule, thresholds=thresholds, evidence=evidence, goldens=goldens.path
    )
    tolerances.config = suite.origin.config if suite.origin and suite.flags() is not None else None
    if tried.approved or not goldens.path:
        tolerances.approved = approved
    tolerances.baseline = baseline if tried.approved else None

    values = {name: each.values for name, each in fitted.metrics.items()}
    first, blend, ranked = rule.clauses[0], None, diagnosis.ranked(results, objective)
    if rule.kind == "blend":
        rest = rest_of_rule(verdicts, first.name)
        blend = diagnosis.assess_blend(
            first.score(values), everything.labels, first.bounds, objective, seed, rest
        )
        blend = replace(blend, second=second_stage_outcomes(verdicts))
    result = Calibration(
        name=goldens.path.stem if goldens.path else "goldens",
        rows=tuple(written),
        verdicts=tuple(verdicts),
        distinct=tuple(verdicts[index] for index in first_copies(everything)),
        unlabelled=len(chosen) - len(rows),
        tolerances=tolerances,
        objective=objective,
        metrics=ranked,
        blend=blend,
        clauses=tuple(assess_clause(each, verdicts, [blend] if blend else ranked) for each in rule.clauses),
        influence=influence(rule, verdicts),
        criteria=diagnosis.assess_criteria(fitted, seed),
        held_out=fitted.held_out,
        distinct_labels=len(counted_rows(fitted.sample)),
        all_rows=fitted.all_rows,
        customary=diagnosis.customary(fitted.sample, metrics) if everything.failing else {},
        passing_everything=diagnosis.passing_everything(fitted.sample) if everything.failing else None,
        misses=diagnosis.misses(verdicts, fitted.margins),
        tags=diagnosis.tag_errors(
            verdicts, first, first.score(values), rule.kind != "criteria" and not rule.stage
        ),
        probes=(),
        warnings=tuple(warnings),
        confusion=confusion([verdict.row for verdict in verdicts]) if are_classes(written) else None,
        second_stage=second,
    )
    before_probes(result)
    remedies = Remedies(suite, metrics, everything, fitted, tolerances, judged)
    return replace(result, probes=run_probes(remedies, seed)) if suite.probes else result


def _cautions(tried: Attempt, goldens: GoldenSet) -> Iterator[str]:
    if tried.approved and not goldens.path:
        yield "Saved tolerances read approved answers from the golden set's file. Fit on one, to save them."
    if picked := int(tried.sample.prioritised.sum()):
        yield f"The held-out figures leave out {count(picked, 'row')} that a review or --scarce-first picked."
    if is_blind_to_code(tried.rows, (metric.scorer_name for metric in tried.metrics)):
        yield CODE_CAUTION
    stored = tried.fitted.metrics.values() if tried.fitted else ()
    if not goldens.path and any(each.metric.signature().get("example_hashes") for each in stored):
        yield "Saved tolerances read a judge's examples from the golden set's file. Fit on one, to save them."
    yield from dict.fromkeys(caution for each in stored if (caution := each.metric.scorer.fit_caution))


def _labelled(goldens: GoldenSet, chosen: Sequence[Row], suite: Suite) -> list[Row]:
    """The labelled rows, if they have both labels, or are all good and have a limit to keep to."""
    tags = suite.tags
    where, rows = goldens.path or "The golden set", [row for row in chosen if row.label]
    label_them = (
        f"Run `calibrate label {goldens.path}`" if goldens.path else 'Set "label" to "pass" or "fail"'
    )
    if tags and not chosen:
        known = sorted({tag for row in goldens for tag in row.tags})
        raise InputError(
            f"{where} has no row tagged {some(tags)}. Its tags are: {some(known, 12) or 'none'}."
        )
    if not rows:
        raise InputError(
            f"{where} has {count(len(chosen), 'row')} and no label.\n"
            f"{label_them} on 20 to 30 rows, or name the label column with --map label=COLUMN."
        )
    labels = {row.label for row in rows}
    if labels == {"fail"} or (labels == {"pass"} and suite.max_false_fail is None):
        absent = "failing" if rows[0].label == "pass" else "passing"
        raise InputError(
            f"{where}: all {count(len(rows), 'labelled row')} are {rows[0].label}.\n"
            f"A threshold needs {absent} rows too. Add ten or so, with `calibrate add` or `calibrate label`."
            + "\nOr start with bounds from good outputs alone: --max-false-fail 0.1."
            * (absent == "failing")
        )
    return rows


def _why_no_rule(sample: Sample, results: Sequence[MetricResult], objective: Objective) -> str:
    aim = "separates the labels" if objective.limit is None else f"gives {objective}"
    unscored = unscored_remedy(sample, objective)
    if not sample.failing:
        cause = "The fixed checks reject more good rows than that." if sample.blocked.any() else ""
        remedy = f"{unscored}Allow a higher rate, or try other metrics."
        return f"No bound {aim}, so no rule was written. {cause}\n{remedy}"
    if sample.blocked[~sample.labels].all():
        remedy = "The fixed checks alone stop every failing row. A file of [[checks]] needs no fit."
    elif objective.limit is None:
        remedy = (
            "Check that pass and fail are the right way round, or try other metrics (`calibrate metrics`)."
        )
    else:
        remedy = "Allow a higher rate, or try other metrics (`calibrate metrics`)."
    if objective.confidence:
        remedy += "\nMore labels let a guarantee forgive a few errors. It sets one bound, never a band."
    reasons = [f"  {result.name}: {result.note}" for result in results if result.note]
    return "\n".join([f"No threshold {aim}, so no rule was written.", *reasons, unscored + remedy])
