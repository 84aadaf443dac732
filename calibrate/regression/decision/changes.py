"""The part of the decision that is about answers which changed. It never says "worse"."""

from collections.abc import Iterator, Sequence

from calibrate.regression.answers.agreement import Agreement
from calibrate.regression.decision.failures import Failure, failure_on
from calibrate.regression.measurements import RULE_SHARE, SHARE_OF_CHANGED, Measurements

#: Without samples that differ, any rewording is beyond chance, so it must lose this share of the key words.
_MORE_THAN_REWORDING = 0.1
#: Each old sample that differs in fact from the others excuses so many new answers that do.
_EXCUSED_BY_EACH_OLD = 2
_ONE_SAMPLE = (
    " If the model samples, record two samples of each input, so that chance can be told from change."
)


def changed_answers(found: Measurements, doubts: Sequence[Failure]) -> Iterator[Failure]:
    """``doubts`` are the failures so far. One that they name in full is not given twice."""
    if found.agreement:
        failure = _with_no_rule(found, found.agreement)
    else:
        failure = _beside_a_rule(found, found.borrowing.agreement) if found.borrowing else None
    if failure and not set(failure.ids) <= {name for doubt in doubts for name in doubt.ids}:
        yield failure


def _with_no_rule(found: Measurements, agreement: Agreement) -> Failure | None:
    least_fall = found.settings.margin if agreement.samples else _MORE_THAN_REWORDING
    if _beyond_sampling(found, agreement) if agreement.samples else _beyond_rewording(found, agreement):
        failure = _changed_in_fact(agreement)
    elif agreement.recall_test.shows(_level(found), least_fall):
        failure = failure_on("review", "The answer has fewer of the old key words for", agreement.drifted)
    else:
        return None
    may_sample = not agreement.is_resampled and not found.runs.steady
    return failure._replace(message=failure.message + _ONE_SAMPLE * may_sample)


def _beside_a_rule(found: Measurements, agreement: Agreement) -> Failure | None:
    """A rule that was fitted on a few approved answers may pass a changed fact, so the facts still count."""
    if agreement.samples:
        has_changed = _beyond_sampling(found, agreement)
    else:
        has_changed = agreement.contradictions > 0 and (agreement.is_resampled or found.runs.steady)
    return _changed_in_fact(agreement) if has_changed else None


def _changed_in_fact(agreement: Agreement) -> Failure:
    return failure_on("review", "The answer says something else than before for", agreement.changed)


def _beyond_sampling(found: Measurements, agreement: Agreement) -> bool:
    """Where a model varies its words and keeps its facts, a few changed facts count without a test."""
    unexcused = agreement.contradictions - _EXCUSED_BY_EACH_OLD * agreement.odd_old
    is_plain = unexcused >= (1 if found.runs.steady else 2)
    return is_plain or agreement.facts_test.shows(_level(found), found.settings.margin)


def _beyond_rewording(found: Measurements, agreement: Agreement) -> bool:
    is_common = len(agreement.changed) >= max(SHARE_OF_CHANGED * agreement.read, 1)
    if found.has_pass_rate and not agreement.is_resampled:
        # The model may sample, and the suite has checks to go by.
        return is_common and found.runs.steady
    return is_common or agreement.contradictions > 0


def _level(found: Measurements) -> float:
    """The two tests share what a rule's test would have."""
    return found.settings.alpha * RULE_SHARE / 2
