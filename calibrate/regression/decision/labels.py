"""The part of the decision that is about labels."""

from collections.abc import Sequence

from calibrate.regression.decision.failures import Failure, failure_on
from calibrate.regression.measurements import Measurements
from calibrate.regression.people.estimate import FEWEST_LABELS, Estimate
from calibrate.regression.rows import ComparedInput

TOO_FEW_LABELS = Failure("review", "The review has too few labels to decide.")
#: A failure stands once this many more of its outputs were labelled fail than pass.
_CONFIRMING = 2


def after_labels(found: Measurements, failures: list[Failure]) -> list[Failure]:
    """Enough labels outrank what the scores say of the run. An unfinished review passes nothing."""
    of_the_run = [each for each in failures if _is_of_the_run(found, each)]
    failures = [each if each in of_the_run else _settled(found, each) for each in failures]
    if (people := found.people) is None:
        return failures
    others = [each for each in failures if each not in of_the_run]
    fell = [each.id for each in _labelled(found, -1, "fail")]
    if people.outcome == "worse":
        return [Failure("regression", "By the labels, fewer of the new outputs pass.", tuple(fell)), *others]
    if _need_no_estimate(found, people, len(fell), len(_labelled(found, 1, "pass"))):
        return [failure_on("regression", "The new output was labelled fail on", fell), *others]
    kept = others if people.outranks_scores else failures
    is_unfinished = people.reviewed and not people.outcome and (people.outranks_scores or people.unread)
    if is_unfinished and not found.critical.repeatedly:
        return [*kept, TOO_FEW_LABELS]
    return kept


def is_confirmed(inputs: Sequence[ComparedInput]) -> bool:
    """Whether the labels on the inputs that a failure names bear it out."""
    labels = [each.worst_new.label for each in inputs]
    return labels.count("fail") - labels.count("pass") >= (1 if all(labels) else _CONFIRMING)


def named_inputs(found: Measurements, failure: Failure) -> list[ComparedInput]:
    ids = set(failure.ids)
    return [each for each in (*found.inputs, *found.added) if each.id in ids]


def _is_of_the_run(found: Measurements, failure: Failure) -> bool:
    """Whether people's estimate speaks of the same. It says nothing of a critical input, or of a new one."""
    if failure.kind != "review":
        return failure.kind == "regression"
    return not {*found.critical.ids, *(each.id for each in found.added)}.issuperset(failure.ids)


def _settled(found: Measurements, failure: Failure) -> Failure:
    if failure.kind == "review" and is_confirmed(named_inputs(found, failure)):
        return Failure("regression", f"{failure.message} The labels bear that out.", failure.ids)
    return failure


def _need_no_estimate(found: Measurements, people: Estimate, fell: int, rose: int) -> bool:
    """Whether so many inputs, labelled as newly wrong and as mended, fail the run by themselves."""
    if fell <= rose:
        return False
    if people.labels < FEWEST_LABELS:
        repeats_itself = found.answers.is_resampled and not found.answers.varied
        return not people.unread or ((found.runs.steady or repeats_itself) and not people.reviewed)
    return found.runs.steady and (not people.unread or found.is_in_doubt(fell, rose))


def _labelled(found: Measurements, direction: int, label: str) -> list[ComparedInput]:
    return [each for each in found.plainly_moved(direction) if any(row.label == label for row in each.new)]
