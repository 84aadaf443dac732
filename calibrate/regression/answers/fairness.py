"""What can be compared fairly where an input's reference is one of its own outputs.

That output has no score. The input's other old samples stand for the old run, and where it has none, its new
outputs are left out of the paired test: they could only fall.
"""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from calibrate.regression.rows import ComparedInput
from calibrate.stats.counts import Table, count_test
from calibrate.stats.paired import Change
from calibrate.tolerances.storage.evidence import Evidence


class Borrowing(NamedTuple):
    """Of the inputs that have no reference of their own."""

    #: How many were compared with an approved answer, with one that nobody approved, and with nothing.
    approved: int
    unapproved: int
    nothing: int
    #: The paired test, without the inputs whose reference nobody approved.
    trusted_change: Change
    #: For the new outputs that only an approved answer stands against: the chance that so many fail, if the
    #: rule rejects them as often as it did the golden rows. It is 1 unless most of them fail.
    unpaired_p_value: float


def measure_borrowing(
    inputs: Sequence[ComparedInput], trusted_change: Change, fitted: Evidence, *, steady: bool
) -> Borrowing:
    bases = Counter(each.new[0].basis for each in inputs)
    unpaired = [
        each.new_pass_rate < 0.5
        for each in inputs
        if all(row.basis == "label" for row in each.old) and any(row.is_scored for row in each.new)
    ]
    table = Table(*_golden_rejections(fitted, steady), len(unpaired), sum(unpaired))
    return Borrowing(
        bases["approved"] + bases["label"],
        bases["unapproved"] + bases["baseline"],
        bases["nothing"],
        trusted_change,
        count_test([table]).p_value if 2 * table.new_faults > table.new else 1.0,
    )


def is_unapproved(each: ComparedInput) -> bool:
    return each.new[0].basis in ("unapproved", "baseline")


def _golden_rejections(fitted: Evidence, steady: bool) -> tuple[int, int]:
    """How many rows the fit had, and how many its rule rejects, held out.

    A model that does not sample gives no bad output by chance, so then only the good rows count.
    """
    held_out = fitted.held_out
    if held_out.false_fail_rate is None:
        return 0, 0
    good, bad = fitted.passing or 0, 0 if steady else fitted.failing or 0
    return good + bad, round(good * held_out.false_fail_rate + bad * (1 - (held_out.false_pass_rate or 0)))
