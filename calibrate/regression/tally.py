"""How many inputs have newly gone wrong in one way, such as failing a check or tripping a guard."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from statistics import fmean
from typing import NamedTuple

from calibrate.regression.rows import ComparedInput, RunRow
from calibrate.stats.counts import CountTest, Table, count_test

Shows = Callable[[RunRow], bool]


class FaultTally(NamedTuple):
    #: The ids of the compared inputs that newly show the fault, and of the new inputs that show it.
    newly: tuple[str, ...]
    among_added: tuple[str, ...]
    #: How many inputs showed it in the old run, and how many of those no longer do.
    old_inputs: int
    mended_inputs: int
    #: Whether it has become commoner among the compared inputs, and whether it is among the new ones.
    paired_test: CountTest
    added_test: CountTest

    @property
    def ids(self) -> tuple[str, ...]:
        return self.newly + self.among_added


def tally(shows: Shows, compared: Sequence[ComparedInput], added: Sequence[ComparedInput]) -> FaultTally:
    """``added`` are the inputs that only the new run has."""
    involved = [each for each in compared if any(map(shows, each.old)) or any(map(shows, each.new))]
    changed = [each for each in involved if each.changed]
    tables = [_table(shows, each) for each in changed]
    # One sample stands for each input, so that inputs with more samples do not seem worse.
    in_old, in_added = sum(shows(each.old[0]) for each in involved), sum(shows(each.new[0]) for each in added)
    return FaultTally(
        newly=tuple(each.id for each in changed if _newly_shows(shows, each)),
        among_added=tuple(each.id for each in added if any(map(shows, each.new))),
        old_inputs=sum(any(map(shows, each.old)) for each in involved),
        mended_inputs=sum(each.old_faults * each.new > each.new_faults * each.old for each in tables),
        paired_test=count_test(tables),
        added_test=count_test(
            [Table(len(compared), in_old, len(added), in_added)] if added and compared else []
        ),
    )


def _table(shows: Shows, each: ComparedInput) -> Table:
    """A model that does not sample gives equal outputs, which count as one."""
    old, new = ({row.content: shows(row) for row in rows} for rows in (each.old, each.new))
    return Table(len(old), sum(old.values()), len(new), sum(new.values()))


def _newly_shows(shows: Shows, each: ComparedInput) -> bool:
    """Whether a changed output shows it, and more samples do than before, of those with the same passages."""
    if len(each.old) == len(each.new) == 1:
        return shows(each.new[0]) and not shows(each.old[0])
    earlier = {row.content for row in each.old}
    old_by_context, new_by_context = defaultdict(list), defaultdict(list)
    for row in each.old:
        old_by_context[row.context].append(row)
    for row in each.new:
        new_by_context[row.context if row.context in old_by_context else None].append(row)
    for context, new in new_by_context.items():
        old = each.old if context is None else old_by_context[context]
        is_changed = any(shows(row) and row.content not in earlier for row in new)
        if is_changed and fmean(map(shows, new)) > fmean(map(shows, old)):
            return True
    return False
