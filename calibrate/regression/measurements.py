"""What changed between two runs on the same inputs. Nothing here says whether that passes."""

from collections import defaultdict
from collections.abc import Mapping, Sequence, Set
from dataclasses import dataclass
from functools import cached_property
from statistics import fmean
from typing import NamedTuple

from calibrate.goldens import Row
from calibrate.regression.answers.agreement import Agreement
from calibrate.regression.answers.fairness import Borrowing
from calibrate.regression.gaps import Gaps
from calibrate.regression.origin import Origin
from calibrate.regression.people.estimate import Estimate
from calibrate.regression.people.labels import Labels
from calibrate.regression.rows import ComparedInput
from calibrate.regression.scored_runs import ScoredRuns
from calibrate.regression.tally import FaultTally
from calibrate.stats.paired import Change
from calibrate.tolerances import Tolerances
from calibrate.tolerances.gate_settings import GateSettings

#: Among mostly unchanged answers, a run is in doubt once this share of the changed ones goes wrong. A model
#: that samples a little flips fewer.
SHARE_OF_CHANGED = 0.2
#: An input has plainly failed, or been mended, when it crosses the bounds and its chance moves this far.
PLAIN_CHANGE = 0.4
#: So many plain failures leave a run in doubt even where it has too few inputs for the test to be sure.
ALARMING_SHARE = 1 / 3


class Example(NamedTuple):
    """An input that got worse, with its texts. They are masked, and empty where text is kept out."""

    compared: ComparedInput
    #: The context stands in for an input that the row lacks.
    input: str
    input_is_context: bool
    #: The best old output, which a new input lacks, and the worst new one.
    old: str | None
    new: str
    reason: str
    #: Those two rows, if either has tool calls, JSON or SQL.
    rows: tuple[Row | None, Row] | None = None


class GroupChange(NamedTuple):
    """Some inputs' pass rates, and the mean change in their chance of passing."""

    inputs: int
    old_pass_rate: float
    new_pass_rate: float
    change: float

    @classmethod
    def of(cls, inputs: Sequence[ComparedInput]) -> "GroupChange":
        if not inputs:
            return cls(0, 0.0, 0.0, 0.0)
        old = fmean([each.old_pass_rate for each in inputs])
        new = fmean([each.new_pass_rate for each in inputs])
        return cls(len(inputs), old, new, fmean([each.difference for each in inputs]))


class Critical(NamedTuple):
    """The ids of critical inputs that got worse."""

    ids: list[str]
    #: Those where most of three or more samples did, which chance does not explain.
    repeatedly: list[str]


@dataclass(frozen=True, repr=False)
class Measurements:
    runs: ScoredRuns
    labels: Labels
    origin: Origin
    #: Every input that was compared, from the one that fell most.
    inputs: list[ComparedInput]
    #: The inputs that have a scored output in the new run alone.
    added: list[ComparedInput]
    #: The paired test of their chances.
    change: Change
    #: What the labels on changed outputs say, if there are any.
    people: Estimate | None
    #: The inputs that crossed the rule's bounds.
    crossings: FaultTally
    #: By the name of a required check, and of a guard.
    checks: Mapping[str, FaultTally]
    guards: Mapping[str, FaultTally]
    #: Of the guards that mean that there is no answer, together.
    unanswered: FaultTally
    critical: Critical
    #: The ids of the inputs whose passages changed, and of those where they no longer hold the answer.
    passages_changed: list[str]
    passages_lost: list[str]
    #: The old and the new mean of latency, cost and the like. The old run may lack one.
    usage: Mapping[str, tuple[float | None, float]]
    #: The old and the new values of the model's name and settings, where they differ.
    setup: Mapping[str, tuple[list[str], list[str]]]
    #: How far the answers moved. Under any rule, their facts and calls count.
    answers: Agreement
    #: The same, where all of it counts: with no rule, or one that is unproven or reads only tone.
    agreement: Agreement | None
    #: If any input was given one of its answers as its reference.
    borrowing: Borrowing | None
    #: The texts of the first of ``worsened``.
    examples: Sequence[Example] = ()

    @property
    def tolerances(self) -> Tolerances:
        return self.runs.tolerances

    @property
    def settings(self) -> GateSettings:
        return self.runs.settings

    @property
    def gaps(self) -> Gaps:
        return self.runs.gaps

    @property
    def has_pass_rate(self) -> bool:
        """With no rule and no required check, no output passes or fails, and ``overall`` means nothing."""
        return self.tolerances.judges_outputs

    @property
    def lacks_a_sample(self) -> bool:
        """Whether the new run, as a baseline, could not show how far the model's answers vary by chance."""
        needs_two = bool(self.agreement) and self.answers.samples
        return needs_two and len(self.runs.new.rows) < 2 * len(self.runs.compared)

    @cached_property
    def unasked(self) -> list[str]:
        """The ids of the unchanged inputs that the second stage was spared."""
        return [each.id for each in self.inputs if each.unasked]

    @property
    def knows_pass_rate(self) -> bool:
        """With outputs left unasked, ``overall`` holds only the change."""
        return self.has_pass_rate and not self.unasked

    @cached_property
    def untested(self) -> int:
        """How many new answers ``change`` leaves out, since one run has nothing but the reference."""
        return sum(
            each.has_a_new_answer
            and not all(any(row.is_scored for row in rows) for rows in (each.old, each.new))
            for each in self.inputs
            if each.new[0].basis not in ("", "nothing")
        )

    @property
    def knows_change(self) -> bool:
        """False where ``change`` is zero only because it leaves out every new answer."""
        leaves_out_all = 0 < self.untested == sum(each.has_a_new_answer for each in self.inputs)
        return self.has_pass_rate and (self.change.mean != 0 or not leaves_out_all)

    @cached_property
    def unstable(self) -> list[str]:
        """The ids of the inputs whose samples in one run disagree: in passing, or in fact."""
        in_fact = {position for position, spread in self.runs.spreads.items() if spread.unstable}
        inputs = sorted((*self.inputs, *self.added), key=lambda each: each.new[0].position)
        return [each.id for each in inputs if each.is_unstable or each.new[0].position in in_fact]

    @cached_property
    def worsened(self) -> list[ComparedInput]:
        """Every input that got worse, or says something else. First those that a check or guard names."""
        lists = [*self.newly_failed_checks().values(), *(each.ids for each in self.guards.values())]
        named = {name for ids in (*lists, self.critical.ids, self.passages_lost) for name in ids}
        fell = [each for each in self.inputs if each.direction < 0]
        fell += [each for each in self.added if not each.new_pass_rate]
        fell += self._changed({each.id for each in fell})
        first = [each for each in (*self.inputs, *self.added) if each.id in named]
        return first + [each for each in fell if each.id not in named]

    @property
    def changed(self) -> list[str]:
        """The ids of the inputs that say something else. Key words alone are left to a sound rule."""
        answers = self.answers
        return answers.changed if self.agreement or answers.samples else answers.changed_facts

    def _changed(self, listed: Set[str]) -> list[ComparedInput]:
        answers = self.answers
        has_drifted = self.agreement and answers.recall_test.p_value <= self.settings.alpha
        ids = dict.fromkeys([*self.changed, *(answers.drifted if has_drifted else ())])
        by_id = {each.id: each for each in self.inputs if each.id in ids}
        return [by_id[name] for name in ids if name not in listed]

    @cached_property
    def overall(self) -> GroupChange:
        return GroupChange.of(self.inputs)

    @cached_property
    def worse(self) -> list[str]:
        return [each.id for each in self.inputs if each.direction < 0]

    @cached_property
    def better(self) -> list[str]:
        return [each.id for each in reversed(self.inputs) if each.direction > 0]

    def plainly_moved(self, direction: int) -> list[ComparedInput]:
        """The inputs that plainly failed, for -1, or were plainly mended, for 1."""
        return [
            each
            for each in self.inputs
            if each.difference * direction >= PLAIN_CHANGE
            and (each.new_pass_rate - each.old_pass_rate) * direction > 0
        ]

    def is_in_doubt(self, wrong: int, mended: int) -> bool:
        """Whether so many inputs newly went wrong that chance is a poor excuse."""
        inputs, net = len(self.inputs), wrong - mended
        enough = max(SHARE_OF_CHANGED * self.runs.changed_answers, 1)
        if self.runs.steady and (net >= enough or wrong >= 2 * enough):
            return True
        return net >= max(ALARMING_SHARE * inputs, 2 if inputs > 2 else 1)

    def tags(self) -> dict[str, GroupChange]:
        """From the tag that lost most."""
        tagged = defaultdict(list)
        for each in self.inputs if self.has_pass_rate else ():
            for tag in dict.fromkeys(each.new[0].tags or each.old[0].tags):
                tagged[tag].append(each)
        groups = {tag: GroupChange.of(inputs) for tag, inputs in tagged.items()}
        return dict(sorted(groups.items(), key=lambda item: (item[1].change * item[1].inputs, item[0])))

    def newly_failed_checks(self) -> dict[str, list[str]]:
        """For each required check, the ids of the inputs that newly fail it."""
        others = {name: list(tally.ids) for name, tally in self.checks.items()}
        return {name: ids for name, ids in (others | {**self.runs.leaks, **self.runs.budgets}).items() if ids}
