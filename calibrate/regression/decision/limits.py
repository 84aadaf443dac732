"""The part of the decision that is about limits."""

from collections.abc import Iterator

from calibrate.display import excerpt
from calibrate.regression.decision.failures import Failure, failure_on
from calibrate.regression.limits import words
from calibrate.regression.measurements import Measurements
from calibrate.stats.gate import PassCount


def budget_failures(found: Measurements) -> Iterator[Failure]:
    for name, over in found.runs.budgets.items():
        yield failure_on("budget", f'The limit "{excerpt(name)}" is newly exceeded on', over)
    for spending in found.runs.spendings:
        if spending.outcome == "over":
            yield Failure("budget", words.over_budget(spending), spending.ids)
        elif spending.value is None:
            yield Failure("incomplete", words.unmeasured_budget(spending, found.usage))


def floor_failures(found: Measurements) -> Iterator[Failure]:
    if (floor := found.settings.min_pass_rate) is None:
        return
    # An input that is new to the suite may have no answer yet to be compared with.
    added = [each for each in found.added if any(row.label or row.basis != "nothing" for row in each.new)]
    inputs = [*found.inputs, *added]
    passes = PassCount.of(row.passes for each in inputs for row in each.new)
    if not found.has_pass_rate or not passes.rows:
        message = "There is no pass rate to hold to min_pass_rate. Fit a rule, add a check, or remove it."
        yield Failure("incomplete", message)
    elif not passes.reaches(floor):
        ids = tuple(each.id for each in inputs if each.new_pass_rate < 1)
        yield Failure("floor", f"Too few outputs pass: {passes.against(floor)}.", ids)
