"""The whole fit: labelled rows in, one frozen result out."""

import logging
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from calibrate.display import count, some
from calibrate.errors import InputError
from calibrate.fitting import diagnosis
from calibrate.fitting.panel import choose_metrics
from calibrate.fitting.probes import run_probes
from calibrate.fitting.record import evidence_of
from calibrate.fitting.remedies import Remedies
from calibrate.fitting.result import Calibration, MetricResult
from calibrate.fitting.rules import find_rule
from calibrate.fitting.samples import first_copies, input_groups, repeat_notes, sample_of
from calibrate.fitting.suite import Suite
from calibrate.fitting.unscored import unscored_notes, unscored_remedy, with_undecided_blocked
from calibrate.fitting.wording import is_to_learn
from calibrate.goldens import Row
from calibrate.goldens.bookkeeping import BOOKKEEPING
from calibrate.importers.read import GoldenSet
from calibrate.optimizer.held_out import NoRule
from calibrate.optimizer.objective import Objective
from calibrate.optimizer.sample import MIN_INPUTS, Sample
from calibrate.scorers import Metric, score_metrics
from calibrate.scorers.custom.column import Column
from calibrate.stats.bounds import Bounds
from calibrate.tolerances import Threshold, Tolerances
from calibrate.tolerances.approved import ApprovedAnswers
from calibrate.tolerances.check import has_tag, leak_checks


def calibrate(goldens: GoldenSet, suite: Suite) -> Calibration:
    warnings: list[str] = []

    def warn(message: str) -> None:
        warnings.append(message)
        logging.getLogger("calibrate").warning("%s", message)

    objective, seed = suite.aim(), suite.seed
    chosen = [row for row in goldens if has_tag(row, suite.tags)]
    written = _labelled(goldens, chosen, suite)
    rows = _with_stand_ins(written, goldens, warn)
    names = suite.panel or (() if suite.metrics else _score_columns(rows))
    metrics = choose_metrics(rows, names, suite.metrics, suite.thorough, warn)
    scores = score_metrics(metrics, rows)
    everything = sample_of(rows, metrics, scores, suite.checks, written if rows is not written else None)
    everything = with_undecided_blocked(everything, rows, suite.checks, objective)
    masking = leak_checks(metrics, suite.checks)
    for note in (*unscored_notes(rows, scores, masking), *_input_notes(rows), *repeat_notes(everything)):
        warn(note)

    def assess(metric: Metric, values: np.ndarray, bounds: Bounds | None) -> MetricResult:
        return diagnosis.assess_once(metric, values, everything, objective, seed, bounds)

    try:
        found = find_rule(rows, metrics, everything, suite, warn)
    except NoRule:
        alone = [assess(m, everything.scores[m.name], None) for m in metrics if not is_to_learn(m)]
        raise InputError(_why_no_rule(everything, alone, objective)) from None
    rule = found.rule
    if any(each.metric.scorer_name == "wording" for each in found.metrics.values()):
        warn("The rule has learnt these rows' wording, so its errors on them flatter it.")

    set_by_rule = rule.bounds if rule.kind in ("best", "single") or not everything.failing else {}
    results = [
        assess(each.metric, each.unseen, set_by_rule.get(name)) for name, each in found.metrics.items()
    ]
    thresholds = {each.name: Threshold.of(found.metrics[each.name].metric, each.bounds) for each in results}
    read = [found.metrics[name].metric for name in rule.reads]
    scores |= score_metrics([metric for metric in read if metric not in metrics], rows)
    judged = Tolerances(suite.checks, rule=rule, thresholds=thresholds).judge(rows, scores)
    verdicts = [replace(verdict, row=row) for verdict, row in zip(judged, written, strict=True)]
    evidence = evidence_of(goldens, suite, found, verdicts, stand_ins=rows is not written)
    # All that is printed or reported of a row comes from its verdict.
    verdicts = [replace(verdict, checks=tuple(masking)) for verdict in verdicts]
    verdicts = [replace(verdict, row=verdict.masked_row) for verdict in verdicts]
    tolerances = Tolerances(
        suite.checks, rule=rule, thresholds=thresholds, evidence=evidence, goldens=goldens.path
    )
    tolerances.config = suite.origin.config if suite.origin and suite.flags() is not None else None
    tolerances.approved = ApprovedAnswers(written)

    values = {name: each.values for name, each in found.metrics.items()}
    first, blend, ranked = rule.clauses[0], None, diagnosis.ranked(results, objective)
    if rule.kind == "blend":
        rest = diagnosis.rest_of_rule(verdicts, first.name)
        blend = diagnosis.assess_blend(
            first.score(values), everything.labels, first.bounds, objective, seed, rest
        )
    remedies = Remedies(suite, metrics, everything, found, tolerances, judged)
    return Calibration(
        name=goldens.path.stem if goldens.path else "goldens",
        rows=tuple(written),
        verdicts=tuple(verdicts),
        distinct=tuple(verdicts[index] for index in first_copies(everything)),
        unlabelled=len(chosen) - len(rows),
        tolerances=tolerances,
        objective=objective,
        metrics=ranked,
        blend=blend,
        criteria=diagnosis.assess_criteria(found, seed),
        held_out=found.held_out,
        baselines=diagnosis.baselines(found.sample, ranked) if everything.failing else {},
        misses=diagnosis.misses(verdicts, found.margins),
        tags=diagnosis.tag_errors(verdicts, first, first.score(values), rule.kind != "criteria"),
        probes=run_probes(remedies, seed) if suite.probes else (),
        warnings=tuple(warnings),
    )


def _with_stand_ins(rows: list[Row], goldens: GoldenSet, warn: Callable[[str], None]) -> list[Row]:
    """Good rows alone, if most have no reference and another good output of their input, get those."""
    if any(row.label == "fail" for row in rows):
        return rows
    filled = ApprovedAnswers(rows).filled(rows)
    if 2 * sum(new is not old for new, old in zip(filled, rows, strict=True)) < len(rows):
        return rows
    warn(
        "With no reference, each output is compared with its input's other good outputs. Tests read those "
        "from the golden set, so they can judge only its inputs, or rows that have a reference."
        + ("" if goldens.path else " Fit on a file, so that saved tolerances can find them.")
    )
    return filled


def _score_columns(rows: Sequence[Row]) -> list[str]:
    """The metrics of rows that have numbers and no text."""
    if any(row.output.strip() for row in rows):
        return []
    names = {name for row in rows for name in (*row.scores, *row.extra)}.difference(BOOKKEEPING)
    numeric = (Column(column=name) for name in sorted(names))
    return [
        f"column:{each.column}"
        for each in numeric
        if 2 * sum(score.value is not None for score in each.score(rows)) > len(rows)
    ]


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


def _input_notes(rows: Sequence[Row]) -> list[str]:
    inputs = int(input_groups(rows).max()) + 1
    if inputs >= min(MIN_INPUTS, len(rows)):
        return []
    return [
        f"The rows have only {count(inputs, 'input')}, so folds are by row. "
        "The figures speak for these inputs, not for new ones."
    ]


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
