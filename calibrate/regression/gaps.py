"""What a comparison has to leave out: missing inputs, failed calls, and outputs with no score."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace

from calibrate.errors import ScorerError
from calibrate.regression.rows import ComparedInput


@dataclass
class Gaps:
    """The ids of the inputs that were not compared, by the cause."""

    #: How many inputs the new run should have answered.
    expected: int
    only_old: list[str]
    only_new: list[str]
    #: Those with a failed call, and how many inputs that comes to: one of three samples is a third of one.
    failed_calls: list[str] = field(default_factory=list)
    failed_inputs: float = 0.0
    #: Those that the old run answered, and whose call now fails for a reason that no retry would mend.
    broken: list[str] = field(default_factory=list)
    #: The critical ones that are missing, or whose calls all failed.
    critical: list[str] = field(default_factory=list)
    unscored_old: list[str] = field(default_factory=list)
    #: The ids of the new outputs with no score, and why the first has none.
    unscored: list[str] = field(default_factory=list)
    cause: str = ""
    #: The ids of the old outputs that a costly scorer gave no score, and why it gave the first none.
    unjudged: list[str] = field(default_factory=list)
    unjudged_cause: str = ""

    @classmethod
    def of(cls, inputs: Sequence[ComparedInput]) -> "Gaps":
        only_old = [each.id for each in inputs if not each.new]
        only_new = [each.id for each in inputs if not each.old]
        return cls(len(inputs) - len(only_new), only_old, only_new)

    @property
    def missing(self) -> list[str]:
        return [*self.only_old, *self.failed_calls, *self.unscored_old]

    @property
    def missing_share(self) -> float:
        return (len(self.only_old) + self.failed_inputs + len(self.unscored_old)) / self.expected

    def without_failed_calls(self, inputs: Sequence[ComparedInput]) -> list[ComparedInput]:
        """The inputs that the new run answered."""
        for each in inputs:
            if all(row.failed_call for row in each.new) and each.is_critical:
                self.critical.append(each.id)
            if any(row.has_lasting_fault for row in each.new) and _worked(each):
                self.broken.append(each.id)
            if failed := sum(row.failed_call for row in each.new):
                self.failed_calls.append(each.id)
                self.failed_inputs += failed / len(each.new)
                each.new = [row for row in each.new if not row.failed_call]
        return [each for each in inputs if each.new]

    def without_unscored(
        self, inputs: Sequence[ComparedInput], has_failed_on: Callable[[str], bool]
    ) -> list[ComparedInput]:
        """The inputs with a score, or a label, in the new run. An old output with no score is dropped.

        ``has_failed_on`` tells, by a row's id, whether a costly scorer was asked about it in vain.
        """
        old_cause = ""
        for each in inputs:
            if unscored := [row for row in each.new if row.passed is None and not row.label]:
                self.unscored += [row.id for row in unscored]
                self.cause = self.cause or unscored[0].reason
                each.new = [row for row in each.new if row.passed is not None or row.label]
            if unscored := [row for row in each.old if row.passed is None]:
                old_cause = old_cause or unscored[0].reason
                if each.new and has_failed_on(unscored[0].id):
                    self.unjudged.append(unscored[0].id)
                    self.unjudged_cause = self.unjudged_cause or unscored[0].reason
                each.old = [row for row in each.old if row.passed is not None]
                if not each.old:
                    self.unscored_old.append(unscored[0].id)
        if self.unscored_old and not any(each.old for each in inputs):
            raise ScorerError(f"No old output could be scored: {old_cause}")
        return [each for each in inputs if each.new]

    def with_unjudged_of(self, other: "Gaps") -> "Gaps":
        """These gaps, with the outputs that had no score in the same run's comparison with its anchor."""
        ids = [each for each in (*other.unjudged, *other.unscored) if each not in self.unscored]
        cause = self.unjudged_cause or other.unjudged_cause or other.cause
        return replace(self, unjudged=list(dict.fromkeys([*self.unjudged, *ids])), unjudged_cause=cause)


def _worked(each: ComparedInput) -> bool:
    """Whether the old run answered it, and met no such fault."""
    return not all(row.failed_call for row in each.old) and not any(row.has_lasting_fault for row in each.old)
