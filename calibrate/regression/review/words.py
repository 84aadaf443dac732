"""A review in sentences: its progress, its result, and the offer of one."""

from typing import NamedTuple

from calibrate.display import count
from calibrate.regression.decision import Decision
from calibrate.regression.measurements import Measurements
from calibrate.regression.people.estimate import FEWEST_LABELS, Estimate
from calibrate.regression.review.engine import Standing
from calibrate.regression.review.questions import Questions

#: With this share of the answers changed, a green result offers a review.
_NEARLY_ALL = 0.7


class Offer(NamedTuple):
    why: str
    command: str

    def lines(self) -> list[str]:
        return [self.why, f"  {self.command}"]


def offer(found: Measurements, decision: Decision) -> Offer | None:
    command = found.origin.how_to_review
    has_drifted = found.runs.drift is not None and found.runs.drift.is_beyond_chance
    if not has_drifted and not _has_questions(found):
        return None
    if any(failure.kind != "budget" for failure in decision.failures):
        return Offer("To review the outputs, which takes about two minutes:", command)
    is_settled = found.people and found.people.outcome
    if not is_settled and nearly_all_changed(found):
        why = "Nearly every answer changed. If the model or the prompt did, scores alone may miss a drop."
        return Offer(f"{why} A two-minute review settles it:", command)
    return None


def nearly_all_changed(found: Measurements) -> bool:
    return sum(each.has_a_new_answer for each in found.inputs) >= _NEARLY_ALL * len(found.inputs)


def _has_questions(found: Measurements) -> bool:
    if found.labels.rows:
        return next(Questions(found).unlabelled(found.labels), None) is not None
    if found.people and found.people.outcome == "worse":
        return False
    changed = [each for each in (*found.inputs, *found.added) if each.changed]
    return any(not row.label for each in changed for row in each.new)


def headline(people: Estimate | None, decision: Decision) -> str | None:
    """Only where it is the labels that decided, or failed to."""
    if people is None or people.labels < FEWEST_LABELS:
        return None
    kinds = {failure.kind for failure in decision.failures}
    if people.outcome == "worse":
        return f"WORSE: {result(people)}."
    if people.outcome and not kinds:
        return f"NO WORSE: {result(people)}."
    if not people.outcome and people.reviewed and kinds == {"review"}:
        return f"UNDECIDED: {result(people)}."
    return None


def standing(now: Standing) -> str:
    return result(now.estimate) if now.estimate else f"no labels, where an estimate takes {FEWEST_LABELS}"


def result(people: Estimate) -> str:
    """Such as "people pass 14 points fewer (6 to 22), from 19 labels"."""
    if people.labels >= FEWEST_LABELS:
        return f"{_who(people)} {_change(people)}, from {_labels(people)}"
    if people.unread:
        return f"{_labels(people)}, where an estimate takes {FEWEST_LABELS}"
    return f"no changed answer is left to label, after {_labels(people)}"


def _who(people: Estimate) -> str:
    if not people.by_model:
        return "people pass"
    return "the judge passes" if people.by_model == people.labels else "people and the judge pass"


def _change(people: Estimate) -> str:
    change, low, high = (round(share * 100) for share in (people.change, *people.interval))
    size = f"{count(abs(change), 'point')} {'fewer' if change < 0 else 'more'}" if change else "as many"
    if low == high:
        return size
    if change and low * high >= 0:
        least, most = sorted((abs(low), abs(high)))
        return f"{size} ({least} to {most})"
    return f"{size} ({-low} fewer to {high} more)"


def _labels(people: Estimate) -> str:
    labels = count(people.labels, "label")
    if not people.by_model:
        return labels
    return (
        f"{labels} by a model"
        if people.by_model == people.labels
        else f"{labels}, {people.by_model} by a model"
    )
