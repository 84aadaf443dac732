"""An input's samples, each held against the others, old and new alike. None is scored against itself."""

from collections.abc import Sequence
from itertools import combinations
from statistics import fmean
from typing import NamedTuple

from calibrate.regression.answers.differences import CONTRADICTIONS, KINDS, REWORDING, Answer, Difference
from calibrate.regression.answers.settling import is_borne_out
from calibrate.regression.boilerplate.finding import Boilerplate
from calibrate.regression.rows import ComparedInput, RunRow, StoredRun
from calibrate.stats.permutation import Permuted
from calibrate.tolerances.fields import FieldReader

#: Of each input, so many samples of each run are read.
_MOST_SAMPLES = 5


class Spread(NamedTuple):
    """How one input's samples differ."""

    #: How much less of the others' key words the new samples have than the old ones do.
    fall_in_recall: Permuted
    #: For each choice of the new samples, the share of them that say something else than all the rest.
    shares_changed: Sequence[float]
    #: How many old samples contradict all the other samples, if there are several.
    odd_old: int
    #: Whether two samples of one run contradict each other.
    unstable: bool
    #: Whether the row's reference bears out every new answer.
    matches_reference: bool
    #: Whether an old sample makes other calls than all the other samples, if there are several.
    has_odd_calls: bool
    #: Whether every new reply has the text of an old one, whatever its calls.
    has_same_reply: bool
    #: The names of the tools that the first old sample calls, in order, and those of each new sample.
    old_tools: tuple[str, ...]
    new_tools: frozenset[tuple[str, ...]]


def read_spread(
    each: ComparedInput,
    old: StoredRun,
    new: StoredRun,
    boilerplate: Boilerplate,
    rule: FieldReader | None,
    *,
    in_detail: bool,
) -> Spread:
    """It also fills in the ``agreement`` of the rows, and the ``difference`` of the new ones.

    ``in_detail`` is for a model that does not sample: figures that move, come or go are then differences.
    What the ``rule`` excuses in calls, JSON or SQL is no difference.
    """
    rows = [*each.old[:_MOST_SAMPLES], *each.new[:_MOST_SAMPLES]]
    before = [old.masked(row) for row in each.old[:_MOST_SAMPLES]]
    after = [new.masked(row) for row in each.new[:_MOST_SAMPLES]]
    splits = zip((*before, *after), boilerplate.split(before, after), strict=True)
    answers = [Answer(row, split.answer or row.output, rule) for row, split in splits]
    samples = _Samples(answers, len(before), in_detail)
    _describe(rows, samples, {row.wording for row in each.old})
    choices = samples.choices()
    odd = [samples.differences(index, samples.others([index])) for index in samples.old if len(before) > 1]
    earlier, later = answers[: len(before)], answers[len(before) :]
    changes = [{found.kind for found in samples.differences(index, samples.old)} for index in samples.new]
    replies = {answer.reply for answer in earlier if answer.reply}
    is_right = bool(rule) and all(
        row.wrong_fields == () and row.basis in ("", "approved") for row in each.new
    )
    return Spread(
        Permuted(samples.fall_in_recall(samples.new), list(map(samples.fall_in_recall, choices))),
        list(map(samples.share_changed, choices)),
        odd_old=sum(any(found.kind in CONTRADICTIONS for found in differences) for differences in odd),
        unstable=samples.disagree(samples.old) or samples.disagree(samples.new),
        matches_reference=is_borne_out(
            after[0], earlier, later, changes, in_detail=in_detail, is_right=is_right
        ),
        has_odd_calls=any(found.kind == "call" for differences in odd for found in differences),
        has_same_reply=all(answer.reply in replies for answer in later),
        old_tools=earlier[0].tools,
        new_tools=frozenset(answer.tools for answer in later),
    )


def _describe(rows: Sequence[RunRow], samples: "_Samples", old_wordings: set[int]) -> None:
    for index, row in enumerate(rows):
        if others := [other for other in samples.old if other != index]:
            row.agreement = fmean(samples.recall[index][other] for other in others)
        if row.wording not in old_wordings:
            kinds = {found.kind for found in samples.differences(index, samples.old)}
            row.difference = next((kind for kind in KINDS if kind in kinds), "")


class _Samples:
    """One input's samples, the old ones first, each compared with each."""

    def __init__(self, answers: Sequence[Answer], old: int, in_detail: bool) -> None:
        self._indices = range(len(answers))
        self.old, self.new = tuple(range(old)), tuple(range(old, len(answers)))
        self.recall = [[answer.recall_of(other) for other in answers] for answer in answers]
        self._differences = [[answer.differences_from(other) for other in answers] for answer in answers]
        self._details = [[a.details_from(b) if in_detail else set() for b in answers] for a in answers]

    def differences(self, sample: int, others: Sequence[int]) -> set[Difference]:
        """What all the others say and it does not. They prove nothing where they disagree."""
        found = (self._differences[sample][other] | self._details[sample][other] for other in others)
        return set.intersection(*found)

    def disagree(self, samples: Sequence[int]) -> bool:
        """One that only says less than another does not disagree with it."""
        return any(self._differences[a][b] and self._differences[b][a] for a, b in combinations(samples, 2))

    def others(self, samples: Sequence[int]) -> list[int]:
        return [index for index in self._indices if index not in samples]

    def choices(self) -> list[tuple[int, ...]]:
        return list(combinations(self._indices, len(self.new)))

    def share_changed(self, new: Sequence[int]) -> float:
        old = self.others(new)
        return fmean(bool(self.differences(sample, old)) for sample in new)

    def fall_in_recall(self, new: Sequence[int]) -> float:
        """How much less of the others the new samples have than the old ones do."""
        old = self.others(new)
        if all(any(self._rewords(sample, other) for other in old) for sample in new):
            return 0.0
        return fmean(map(self._mean_recall, old)) - fmean(map(self._mean_recall, new))

    def _mean_recall(self, sample: int) -> float:
        return (sum(self.recall[sample]) - 1) / (len(self._indices) - 1)

    def _rewords(self, sample: int, other: int) -> bool:
        return self.recall[sample][other] >= REWORDING and not self._differences[sample][other]
