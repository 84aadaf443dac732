"""When the review of an earlier run stops holding back a later one."""

from collections.abc import Sequence, Set

from calibrate.regression.answers.agreement import has_varied
from calibrate.regression.labels import Labels
from calibrate.regression.rows import ComparedInput, OutputKey


def has_lapsed(labels: Labels, inputs: Sequence[ComparedInput], *, steady: bool) -> bool:
    """Whether the new outputs that earlier reviews failed are all gone, and a mere rerun is not the cause.

    A model that samples loses its failed outputs at every rerun, and gives others as bad.
    """
    if labels.is_under_way or not labels.of_these_runs or not labels.of_these_runs <= labels.outdated:
        return False
    asked = labels.of_these_runs - {row.key for each in inputs for row in each.old}
    failed = {key for key in asked if labels.reviewed.get(key) == "fail"}
    now = {row.key for each in inputs for row in each.new}
    if not failed.isdisjoint(now):
        return False
    if not failed or (steady and not _have_new_answers(failed, inputs)):
        return True
    return not any(map(has_varied, inputs)) and not _have_new_answers(asked - failed - now, inputs)


def _have_new_answers(outputs: Set[OutputKey], inputs: Sequence[ComparedInput]) -> bool:
    """Whether the input of any of these outputs now has an answer that the old run lacks."""
    asked = {question for question, _ in outputs}
    return any(each.has_a_new_answer for each in inputs if each.new[0].asked in asked)
