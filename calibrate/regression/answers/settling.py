"""Whether a row's reference bears out an answer that changed, so that nobody need read it."""

from collections.abc import Sequence

from calibrate.goldens import Row
from calibrate.regression.answers.differences import REWORDING, Answer, Kind
from calibrate.regression.answers.structure import compare_calls
from calibrate.text.calls import calls_written
from calibrate.text.formats.json_ import NotJson


def is_borne_out(
    row: Row,
    old: Sequence[Answer],
    new: Sequence[Answer],
    changes: Sequence[set[Kind]],
    *,
    in_detail: bool,
    is_right: bool,
) -> bool:
    """``changes`` has, for each new answer, the kinds in which it differs from all the old ones.

    A reference that is prose says nothing of calls, nor of a figure that it does not have. ``is_right`` says
    that the rule found every new answer's fields as the reference has them.
    """
    texts = row.texts("reference")
    if is_right or (texts and all(any(_makes_the_calls(answer, text) for text in texts) for answer in new)):
        # It says nothing of a reply beside the calls, whose facts should change only if those did.
        return not in_detail or all(kinds & {"call", "value"} or kinds <= {"words"} for kinds in changes)
    if any("call" in kinds for kinds in changes):
        return False
    references = [Answer(Row(text, input=row.input), text) for text in texts]
    # Where the old answer said the reference too, the change lies in what else they say.
    exactly = in_detail and any(_says(answer, each, False) for answer in old for each in references)
    return all(
        any(_says(answer, each, exactly) or _mends(answer, kinds, old, each) for each in references)
        for answer, kinds in zip(new, changes, strict=True)
    )


def _mends(answer: Answer, changes: set[Kind], old: Sequence[Answer], reference: Answer) -> bool:
    """Whether, in any words, it has the reference's facts, and changed one that was wrong before."""
    if _facts_amiss(answer, reference):
        return False
    return all(changes & _facts_amiss(earlier, reference) for earlier in old)


def _facts_amiss(answer: Answer, reference: Answer) -> set[Kind]:
    return {found.kind for found in answer.differences_from(reference)} - {"call", "words"}


def _says(answer: Answer, reference: Answer, exactly: bool) -> bool:
    if answer.recall_of(reference) < REWORDING or (exactly and answer.details_from(reference)):
        return False
    return all(found.kind == "call" for found in answer.differences_from(reference))


def _makes_the_calls(answer: Answer, reference: str) -> bool:
    try:
        return bool(answer.tools) and compare_calls(answer.structure.calls, calls_written(reference)).passed
    except NotJson:
        return False
