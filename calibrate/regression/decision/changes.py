"""The part of the decision that is about answers with no rule to judge them. It never says "worse"."""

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
    if (agreement := found.agreement) is None:
        return
    samples = agreement.is_resampled and agreement.varied > 0
    in_fact = _beyond_sampling(found, agreement) if samples else _beyond_rewording(found, agreement)
    least_fall = found.settings.margin if samples else _MORE_THAN_REWORDING
    if in_fact:
        failure = failure_on("review", "The answer says something else than before for", agreement.changed)
    elif agreement.recall_test.shows(_level(found), least_fall):
        failure = failure_on("review", "The answer has fewer of the old key words for", agreement.drifted)
    else:
        return
    if set(failure.ids) <= {name for doubt in doubts for name in doubt.ids}:
        return
    may_sample = not agreement.is_resampled and not found.runs.steady
    yield failure._replace(message=failure.message + _ONE_SAMPLE * may_sample)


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
