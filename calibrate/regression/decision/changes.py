"""The part of the decision that is about answers which changed. It never says "worse"."""

from collections.abc import Iterator, Sequence

from calibrate.regression.answers.agreement import Agreement
from calibrate.regression.decision.failures import Failure, failure_on
from calibrate.regression.measurements import SHARE_OF_CHANGED, Measurements
from calibrate.regression.rule_parts import weakness_of
from calibrate.tolerances.gate_settings import RULE_SHARE

#: Without samples that differ, any rewording is beyond chance, so it must lose this share of the key words.
_MORE_THAN_REWORDING = 0.1
#: Each old sample that contradicts the others excuses so many new answers that do. Other words excuse none.
_EXCUSED_BY_EACH_OLD = 2
_ONE_SAMPLE = (
    " If the model samples, record two samples of each input, so that chance can be told from change."
)


def changed_answers(found: Measurements, doubts: Sequence[Failure]) -> Iterator[Failure]:
    """``doubts`` are the failures so far. One that they name in full is not given twice."""
    answers = found.answers
    # Any rewording loses key words, so against one old sample only a suite with no rule goes by them.
    is_whole = found.agreement and not (_may_sample(found) and found.tolerances.rule.clauses)
    failure = _with_no_rule(found, answers) if is_whole else _changed_in_fact(found, answers)
    if not failure and answers.changed_calls:
        failure = failure_on("review", "The tool calls are not those of before for", answers.changed_calls)
    if failure and _may_sample(found):
        failure = failure._replace(message=failure.message + _ONE_SAMPLE)
    if failure and not set(failure.ids) <= {name for doubt in doubts for name in doubt.ids}:
        yield failure


def _with_no_rule(found: Measurements, agreement: Agreement) -> Failure | None:
    least_fall = found.settings.margin if agreement.samples else _MORE_THAN_REWORDING
    if failure := _changed_in_fact(found, agreement):
        return failure
    if agreement.recall_test.shows(_level(found), least_fall):
        return failure_on("review", "The answer has fewer of the old key words for", agreement.drifted)
    return None


def _changed_in_fact(found: Measurements, agreement: Agreement) -> Failure | None:
    """It holds under any rule, since one that is right about most answers may pass a changed fact."""
    if _beyond_sampling(found, agreement) if agreement.samples else _beyond_rewording(found, agreement):
        at_least = " at least" if agreement.has_unread else ""
        return failure_on("review", f"The answer says something different for{at_least}", found.changed)
    return None


def _beyond_sampling(found: Measurements, agreement: Agreement) -> bool:
    """Where a model varies its words and keeps its facts, a few changed facts count without a test."""
    if agreement.contradicted_throughout and not agreement.odd_old:
        return True
    unexcused = agreement.contradictions - _EXCUSED_BY_EACH_OLD * agreement.odd_old
    is_plain = unexcused >= (1 if found.runs.steady else 2)
    return is_plain or agreement.facts_test.shows(_level(found), found.settings.margin)


def _beyond_rewording(found: Measurements, agreement: Agreement) -> bool:
    is_common = len(found.changed) >= max(SHARE_OF_CHANGED * agreement.read, 1)
    if _may_sample(found) and found.has_pass_rate:
        # The suite has a rule or checks to go by. A rule that may not read facts excuses only so many.
        is_weak = weakness_of(found.tolerances) is not None
        return is_weak and found.is_in_doubt(int(agreement.contradictions_in_all), 0)
    return is_common or agreement.contradictions > 0


def _may_sample(found: Measurements) -> bool:
    """Whether most answers changed, and the old run has too few samples to say if that is chance."""
    return not found.answers.is_resampled and not found.runs.steady


def _level(found: Measurements) -> float:
    """The two tests share what a rule's test would have."""
    return found.settings.alpha * RULE_SHARE / 2
