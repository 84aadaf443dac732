"""What changed between two runs on the same inputs. Nothing here says whether that passes."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from statistics import fmean
from typing import NamedTuple

from calibrate.regression.rows import ScoredRow, Texts
from calibrate.stats.paired import POINTS, Change
from calibrate.tolerances.tolerances import Tolerances

NO_TEXTS = Texts("", "", "")


class ComparedRow(NamedTuple):
    """One input's mean chance of passing, and share of samples passed, in each run."""

    #: The best old sample, and the worst new one.
    old: ScoredRow
    new: ScoredRow
    old_chance: float
    new_chance: float
    old_passed: float
    new_passed: float
    #: What a new sample fails and no old one did, and the fixed checks among that.
    newly_failed: tuple[str, ...]
    newly_broken: tuple[str, ...]
    #: The size of its difference when the signs are flipped.
    size: float
    #: The old and the new texts. Only the rows that get shown have them.
    texts: tuple[Texts, Texts] = (NO_TEXTS, NO_TEXTS)

    @property
    def difference(self) -> float:
        return self.new_chance - self.old_chance

    @property
    def listed(self) -> bool:
        """Whether it moved by a point or more, or across a bound."""
        turned = (self.new_passed - self.old_passed) * self.difference > 0
        return turned or round(self.difference * POINTS) != 0


class Group(NamedTuple):
    """Some inputs' pass rates, and the mean change in their chance of passing."""

    inputs: int
    old_pass_rate: float
    new_pass_rate: float
    change: float

    @classmethod
    def of(cls, moves: Sequence[ComparedRow]) -> "Group":
        old, new = fmean([move.old_passed for move in moves]), fmean([move.new_passed for move in moves])
        return cls(len(moves), old, new, fmean([move.difference for move in moves]))


@dataclass(frozen=True)
class Measurements:
    tolerances: Tolerances = field(repr=False)
    change: Change
    alpha: float
    #: Every input that was compared, from the one that fell most.
    moves: list[ComparedRow] = field(repr=False)
    #: The first of those that got worse or newly fail a check, with their texts.
    falls: list[ComparedRow] = field(repr=False)
    #: The ids of inputs that only one run has, and of those with no score in the old run.
    only_old: list[str] = field(repr=False)
    only_new: list[str] = field(repr=False)
    unscored_old: list[str] = field(repr=False)
    #: The ids of new outputs that have no score. They count as failing.
    unscored: list[str] = field(repr=False)
    #: The required checks that reject good golden rows too.
    lenient: frozenset[str] = field(repr=False)
    text: bool = field(default=True, repr=False)

    @property
    def verdict(self) -> str:
        """``"worse"``, ``"better"``, or ``"same"`` when no change is detectable."""
        return self.change.verdict

    @property
    def worse(self) -> list[str]:
        return [move.new.id for move in self.moves if move.difference < 0 and move.listed]

    @property
    def better(self) -> list[str]:
        return [move.new.id for move in reversed(self.moves) if move.difference > 0 and move.listed]

    def tags(self) -> dict[str, Group]:
        """From the tag that lost most."""
        tagged = defaultdict(list)
        for move in self.moves:
            for tag in dict.fromkeys(move.new.tags or move.old.tags):
                tagged[tag].append(move)
        groups = {tag: Group.of(moves) for tag, moves in tagged.items()}
        return dict(sorted(groups.items(), key=lambda item: (item[1].change * item[1].inputs, item[0])))

    def newly_broken(self) -> dict[str, list[str]]:
        """For each required check, the ids of the inputs that newly fail it."""
        ids = defaultdict(list)
        for move in self.moves:
            for name in move.newly_broken:
                ids[name].append(move.new.id)
        return dict(ids)
