"""Whether a fit takes approved answers as the references of rows that have none.

They pay where a question has one answer. They also limit a rule to the inputs that have one, so a rule that
does as well without them is kept.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np

from calibrate.display import count
from calibrate.errors import InputError, ScorerError
from calibrate.fitting.panel import build_metrics, choose_metrics
from calibrate.fitting.stage_metric import Settings, before_stage, first_stage_choice, stage_metric
from calibrate.fitting.suite import Suite
from calibrate.fitting.training.attempt import Attempt, attempt
from calibrate.fitting.training.samples import mostly_lack_reference
from calibrate.goldens import Row
from calibrate.goldens.row import TOOL_CALLS
from calibrate.scorers import Metric
from calibrate.scorers.structure.reading import expected_calls
from calibrate.text.calls import are_calls
from calibrate.tolerances.approved import ApprovedAnswers, lacks_reference

#: With fewer rows of a label that have something to be compared with, nothing can be held out.
_FEWEST_ROWS = 2
#: Up to this share of rows with a context does not make a set one of retrieval.
_STRAY_CONTEXTS = 0.1
#: Questions have one answer if a good output shares this much of its key terms with an approved one.
_AGREEMENT = 0.4


def best_attempt(
    rows: Sequence[Row], approved: ApprovedAnswers, suite: Suite, warnings: list[str]
) -> Attempt:
    """The fit with approved calls, with approved texts or with neither. Only its own warnings are added."""
    if not _may_compare_calls(rows):
        return _with_or_without(rows, approved, suite, warnings)
    tries, errors = [], []
    for answers in (approved.for_calls(), approved):
        notes: list[str] = []
        try:
            tried = _with_or_without(rows, answers, suite, notes)
        except (InputError, ScorerError) as error:
            errors.append(error)
            continue
        # A stored rule takes approved calls if, and only if, it compares calls.
        if not tried.approved or tried.approved.of_calls == _reads_calls(tried):
            tries.append((tried, notes))
    if not tries:
        raise errors[0] if errors else InputError("No metric separates the labels, so no rule was written.")
    best, notes = max(tries, key=lambda pair: _rank(pair[0]))
    warnings += notes
    return best


def _may_compare_calls(rows: Sequence[Row]) -> bool:
    """Whether most rows made calls, and have no reference."""
    lacking = [row for row in rows if not row.texts("reference") and not expected_calls(row)]
    return 2 * sum(bool(row.extra.get(TOOL_CALLS)) or are_calls(row.output) for row in lacking) > len(rows)


def _reads_calls(tried: Attempt) -> bool:
    fitted = tried.fitted
    return bool(
        fitted and any(fitted.metrics[name].metric.scorer.compares_calls() for name in fitted.rule.reads)
    )


def _rank(tried: Attempt) -> float:
    """With good rows alone there is no accuracy, and all rules rank alike."""
    return float(np.nan_to_num(tried.fitted.all_rows.balanced_accuracy)) if tried.fitted else -1.0


def _with_or_without(
    rows: Sequence[Row], approved: ApprovedAnswers, suite: Suite, warnings: list[str]
) -> Attempt:
    filled = approved.filled(rows)
    compared = [row for row in filled if row.texts("reference")]
    gaining = [
        row
        for row, filled_row in zip(rows, filled, strict=True)
        if filled_row is not row and not expected_calls(row)
    ]

    may_help = approved.of_calls or _may_help(rows, gaining, suite)
    if not gaining or not _are_enough(compared, rows) or not may_help:
        return attempt(rows, _panel(rows, suite, warnings), suite, warnings)
    own_notes, rival_notes = _notes(filled, len(gaining), approved), list[str]()
    with_approved, rival, errors = None, None, []
    # Either may be impossible: one has fewer rows, and the other's metrics may need a reference.
    try:
        metrics = _panel(compared, suite, own_notes, approved=mostly_lack_reference(rows))
        with_approved = attempt(rows, metrics, suite, own_notes, approved)
    except (InputError, ScorerError) as error:
        errors.append(error)
    if not with_approved or not _reads_reference(with_approved) or _has_rival(rows, suite):
        try:
            rival = attempt(rows, _panel(rows, suite, rival_notes), suite, rival_notes)
        except (InputError, ScorerError) as error:
            errors.append(error)
    if rival and not (with_approved and _is_better(with_approved, rival)):
        warnings += rival_notes
        return rival
    if not with_approved:
        raise errors[0]
    warnings += own_notes
    return with_approved


def _panel(rows: Sequence[Row], suite: Suite, warnings: list[str], *, approved: bool = False) -> list[Metric]:
    names, settings = _choice(suite)
    metrics = choose_metrics(rows, names, settings, suite.thorough, warnings.append, approved=approved)
    return before_stage(metrics, stage_metric(suite.escalate, suite.metrics)) if suite.escalate else metrics


def _choice(suite: Suite) -> tuple[Sequence[Any], Settings]:
    """The names and the tables of the metrics that the user chose for the rule."""
    if not suite.escalate:
        return suite.panel, suite.metrics
    return first_stage_choice(suite.panel, suite.metrics, stage_metric(suite.escalate, suite.metrics))


def _are_enough(compared: Sequence[Row], rows: Sequence[Row]) -> bool:
    """Good rows alone cannot show whether approved answers help, so half of them must have one."""
    if all(row.label == "pass" for row in rows):
        return 2 * len(compared) >= len(rows)
    return all(sum(row.label == label for row in compared) >= _FEWEST_ROWS for label in ("pass", "fail"))


def _may_help(rows: Sequence[Row], gaining: Sequence[Row], suite: Suite) -> bool:
    """Where labels can be fitted to a context, that is the better evidence, and new inputs have one too."""
    if all(row.label == "pass" for row in rows):
        return True
    names, settings = _choice(suite)
    if names or settings:
        metrics = build_metrics(names or settings, settings, suite.thorough)
        return any(lacks_reference(metric, row) for metric in metrics for row in gaining)
    lacking = [row for row in rows if not row.texts("reference")]
    return sum(bool(row.texts("context")) for row in lacking) <= _STRAY_CONTEXTS * len(lacking)


def _has_rival(rows: Sequence[Row], suite: Suite) -> bool:
    """Whether the default panel would give a rule that needs no reference, and labels can judge the two."""
    if any(_choice(suite)) or all(row.label == "pass" for row in rows):
        return False
    return mostly_lack_reference(rows)


def _reads_reference(tried: Attempt) -> bool:
    if not tried.fitted:
        return False
    metrics = [tried.fitted.metrics[name].metric for name in tried.fitted.rule.reads]
    return any(lacks_reference(metric, Row("")) for metric in metrics)


def _is_better(with_approved: Attempt, rival: Attempt) -> bool:
    if not with_approved.fitted or not rival.fitted:
        return bool(with_approved.fitted)
    if not _reads_reference(with_approved):
        return False
    with_them, without = with_approved.fitted.all_rows, rival.fitted.all_rows
    if _good_outputs_agree(with_approved):
        return without.status != "usable" or with_them.balanced_accuracy > without.balanced_accuracy
    if with_them.status != "usable":
        return False
    return without.status == "unproven" or with_them.interval[0] > without.balanced_accuracy


def _good_outputs_agree(tried: Attempt) -> bool:
    """Whether the questions have one answer. A few labels tell this far better than they rank two rules."""
    scores, labels = tried.sample.scores, tried.sample.labels
    if "key_recall" not in scores:
        return True  # records, which are compared field by field
    shared = np.maximum(scores["key_recall"], scores["key_precision"])[labels]
    return bool(np.nanmean(shared) >= _AGREEMENT)


def _notes(filled: Sequence[Row], gaining: int, approved: ApprovedAnswers) -> list[str]:
    lacking = [row for row in filled if not row.texts("reference")]
    only = sum(map(approved.is_approved, lacking))
    note = (
        f"Approved answers are the reference of {count(gaining, 'row')}. "
        "The rule cannot score an output whose input has neither."
    )
    parts = {
        "as the only approved answer of an input": only,
        "with no approved answer": len(lacking) - only,
    }
    if left_out := [f"{count(rows, 'row')} {why}" for why, rows in parts.items() if rows]:
        note += f" The held-out figures leave out {' and '.join(left_out)}."
    return [note]
