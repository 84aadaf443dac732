"""Keeping a baseline's timings when it is recorded again, so that git shows only the outputs that changed."""

from collections.abc import Sequence, Set
from dataclasses import replace

import numpy as np

from calibrate.goldens import Row
from calibrate.regression.usage import is_usage, seconds_in
from calibrate.stats.timings import LEAST_SLOWDOWN, without_stalls
from calibrate.tolerances.gate_settings import Budget

#: Timings are kept while a run's are within this ratio of them, either way.
_JITTER = 1.2


def with_earlier_timings(
    pairs: Sequence[tuple[Row, Row]], budgets: Sequence[Budget], checked: Set[str]
) -> list[Row]:
    """The later of each pair of rows with one output, with the earlier one's timings if they still hold.

    Each run is held against the timings that are stored, so small steps add up until they are rewritten.
    ``checked`` are the fields, case-folded, whose value on each row a check or the rule reads.
    """
    names = {name for _, row in pairs for name, value in row.extra.items() if is_usage(name, value)}
    kept = [name for name in names if name.casefold() not in checked and _still_holds(name, pairs, budgets)]
    return [
        replace(
            new,
            extra=dict(new.extra) | {name: old.extra[name] for name in kept if _both_have(name, old, new)},
        )
        for old, new in pairs
    ]


def _still_holds(name: str, pairs: Sequence[tuple[Row, Row]], budgets: Sequence[Budget]) -> bool:
    unit = seconds_in(name)
    timings = [(old.extra[name], new.extra[name]) for old, new in pairs if _both_have(name, old, new)]
    if not unit or not timings:
        return False
    ratios = [each.limit for each in budgets if each.statistic == "ratio" and each.name == name]
    shorter, longer = sorted(without_stalls(run * unit).mean() for run in np.array(timings, dtype=float).T)
    return bool(longer <= shorter * min([_JITTER, *ratios]) or longer - shorter <= LEAST_SLOWDOWN)


def _both_have(name: str, old: Row, new: Row) -> bool:
    return is_usage(name, old.extra.get(name)) and is_usage(name, new.extra.get(name))
