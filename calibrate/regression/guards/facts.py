"""Facts that were there in the old run and are gone: from an input's passages, or from a critical answer."""

from collections.abc import Sequence
from statistics import fmean

from calibrate.goldens import Row
from calibrate.regression.guards.view import share_in, terms_of
from calibrate.scorers.grounding.names import names_in, unknown_names
from calibrate.text.foreign.identify import languages_among
from calibrate.text.quantities import Stated, claimed, quantities_in
from calibrate.text.replies.answer import answer_of
from calibrate.text.support.terms import terms_in, weights_of

#: Passages no longer hold an answer once they have lost this share of its terms.
_LOST = 0.2


def passages_lost_the_answer(old: Row, new: Sequence[Row]) -> bool:
    """Whether most of the new samples' passages lack what the reference, else the old answer, says."""
    before = "\n".join(old.texts("context"))
    if not before:
        return False
    answers = _expected_answers(old, new[0])
    lost = []
    for row in new:
        after = "\n".join(row.texts("context"))
        fall = _held(answers, before) - _held(answers, after)
        lost.append(fall > _LOST or _lost_a_figure(answers, before, after))
    return fmean(lost) > 0.5


def answer_lost_a_fact(old: Row, new: Row) -> bool:
    """Whether the new output lacks a figure or a name of the reference, else of the old answer."""
    answers, before, after = _expected_answers(old, new), answer_of(old.output), answer_of(new.output)
    asked = list(new.texts("input"))

    def fewest_missing(text: str) -> int:
        return min(len(unknown_names(names_in(answer), [text, *asked])) for answer in answers)

    return _lost_a_figure(answers, before, "\n".join([after, *asked])) or (
        fewest_missing(after) > fewest_missing(before)
    )


def _expected_answers(old: Row, new: Row) -> list[str]:
    """Any of them will do."""
    return [answer_of(text) for text in new.texts("reference") or [old.output]]


def _held(answers: Sequence[str], passages: str) -> float:
    terms = weights_of(terms_in(passages))
    return max(share_in(terms_of(answer), terms) for answer in answers)


def _lost_a_figure(answers: Sequence[str], before: str, after: str) -> bool:
    """Whether each answer that had figures in ``before`` has lost one."""
    languages = languages_among((*answers, before, after))
    old, new = Stated(quantities_in(before, languages)), Stated(quantities_in(after, languages))
    kept = [[figure in new for figure in claimed(answer, languages) if figure in old] for answer in answers]
    return any(kept) and not any(of_sample and all(of_sample) for of_sample in kept)
