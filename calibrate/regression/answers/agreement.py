"""With no rule: whether the new answers are further from the baseline's than its own samples are apart."""

from collections.abc import Mapping, Sequence
from statistics import fmean
from typing import NamedTuple

from calibrate.regression.answers import calls
from calibrate.regression.answers.differences import CONTRADICTIONS
from calibrate.regression.answers.samples import Spread
from calibrate.regression.rows import ComparedInput, RunRow
from calibrate.stats.permutation import PermutationTest, Permuted, permutation_test

#: By the position of an input's first new row, which its labelled copies keep.
Spreads = Mapping[int, Spread]

#: The guards that leave no doubt. A terse answer may seem off topic, and one that is cut off has facts.
_BROKEN = frozenset(["empty", "error", "refusal", "filler"])


class Agreement(NamedTuple):
    """What a label, a failed old output or a reference has settled counts as no change."""

    #: The ids of the inputs with a new answer that says something else than every old one, furthest first.
    changed: list[str]
    #: Those of them that differ in more than key words, and those whose calls changed beyond chance.
    changed_facts: list[str]
    changed_calls: list[str]
    #: How many have another figure, call or value, or a yes for a no. One of three samples is a third.
    contradictions: float
    #: For how many inputs that holds of every new sample.
    contradicted_throughout: int
    #: The ids of the inputs whose new answers have fewer of the others' key words, furthest first.
    drifted: list[str]
    #: Whether the new answers have fewer of the others' key words, and whether more of them differ in fact.
    recall_test: PermutationTest
    facts_test: PermutationTest
    #: How many inputs have a new answer that no old sample has, and how many of those were read.
    new_answers: int
    read: int
    #: Whether most inputs have several old samples, and for how many those are worded differently.
    is_resampled: bool
    varied: int
    #: How many old samples contradict all the other samples of their input.
    odd_old: int
    #: How many inputs would have changed in fact, on average, if any of their samples were the new ones.
    changed_by_chance: float

    @property
    def has_unread(self) -> bool:
        """Whether its counts are of a sample of the new answers."""
        return self.read < self.new_answers

    @property
    def contradictions_in_all(self) -> float:
        """Of a long run, only a sample was read."""
        return self.contradictions * self.new_answers / max(self.read, 1)

    @property
    def samples(self) -> bool:
        """Whether the old run shows that the model samples."""
        return self.is_resampled and self.varied > 0


def measure_agreement(inputs: Sequence[ComparedInput], spreads: Spreads) -> Agreement:
    """``inputs`` have their labels. In a long run, ``spreads`` are of a sample of them."""
    read = [(each, spreads[each.new[0].position]) for each in inputs if each.new[0].position in spreads]
    recalls, facts, contradictions = [], [], []
    kinds: list[set[str]] = []
    for each, spread in read:
        # What is settled counts as no change while chance counts in full, which can only raise a p-value.
        rows = [row for row in each.new if row.agreement is not None]
        open_rows = [] if spread.matches_reference else [row for row in rows if _is_open(each, row)]
        fall, choices = spread.fall_in_recall
        recalls.append(Permuted(fall if open_rows else min(fall, 0), choices))
        facts.append(
            Permuted(sum(bool(row.difference) for row in open_rows) / len(rows), spread.shares_changed)
        )
        contradictions.append(sum(row.difference in CONTRADICTIONS for row in open_rows) / len(rows))
        kinds.append({row.difference for row in open_rows if row.difference})
    furthest = sorted(range(len(read)), key=lambda index: -recalls[index].seen)
    share = sum(map(has_several_answers, inputs)) / max(len(inputs), 1)
    calling = [read[index] for index in furthest if "call" in kinds[index]]
    resampled = is_resampled(inputs)
    return Agreement(
        changed=[read[index][0].id for index in furthest if facts[index].seen],
        changed_facts=[read[index][0].id for index in furthest if kinds[index] - {"words"}],
        changed_calls=calls.beyond_chance(calling, list(spreads.values()), inputs, is_resampled=resampled),
        contradictions=sum(contradictions),
        contradicted_throughout=contradictions.count(1),
        drifted=[read[index][0].id for index in furthest if recalls[index].seen > 0],
        recall_test=_over_all_inputs(permutation_test(recalls), share),
        facts_test=_over_all_inputs(permutation_test(facts), share),
        new_answers=sum(each.has_a_new_answer for each in inputs),
        read=sum(each.has_a_new_answer for each, _ in read),
        is_resampled=resampled,
        varied=sum(map(has_varied, inputs)),
        odd_old=sum(spread.odd_old for _, spread in read),
        changed_by_chance=sum(fmean(each.choices) for each in facts),
    )


def is_resampled(inputs: Sequence[ComparedInput]) -> bool:
    """Whether most inputs have several old samples."""
    return 2 * sum(len(each.old) > 1 for each in inputs) > len(inputs)


def has_varied(each: ComparedInput) -> bool:
    """Whether its old samples are worded differently."""
    return len(each.old) > 1 and len({row.wording for row in each.old}) > 1


def has_several_answers(each: ComparedInput) -> bool:
    """Whether any two of its samples differ, in either run."""
    return any(row.wording != each.old[0].wording for row in (*each.old, *each.new))


def _is_open(each: ComparedInput, row: RunRow) -> bool:
    """Whether only a person can say if it is as good. Nothing is lost where every old answer was bad."""
    if row.label == "pass" or any(row.wording == earlier.wording for earlier in each.old):
        return False
    return not all(map(_is_known_to_be_bad, each.old))


def _is_known_to_be_bad(row: RunRow) -> bool:
    """A rule's verdict is not enough, since this test is there for what a rule gets wrong."""
    has_failed = row.label == "fail" or bool(row.failed_checks) or row.basis == "nothing"
    return has_failed or not _BROKEN.isdisjoint(row.faults)


def _over_all_inputs(test: PermutationTest, share: float) -> PermutationTest:
    return test._replace(excess=test.excess * share)
