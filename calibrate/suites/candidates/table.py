"""The figures of several candidates, beside those of the run that they were compared with."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from statistics import NormalDist
from typing import Literal, NamedTuple

from calibrate.regression.answers.agreement import Agreement
from calibrate.regression.comparison import Comparison
from calibrate.regression.decision import PASSED, UNDECIDED
from calibrate.regression.people.estimate import FEWEST_LABELS
from calibrate.regression.usage import latency_and_cost
from calibrate.stats.intervals import Interval, clopper_pearson
from calibrate.suites.reports import status_of
from calibrate.suites.running import Result


class Figure(NamedTuple):
    """A share, with an interval that allows for the number of candidates."""

    #: The change in the chance of passing, or in people's pass rate; or the share of answers that changed.
    source: Literal["scores", "people", "judge", "answers"]
    value: float
    interval: Interval


class Line(NamedTuple):
    """One run of the table. The old run has no status."""

    name: str
    status: int | None
    pass_rate: float | None = None
    change: Figure | None = None
    #: With no pass rate, the share of the inputs whose answer says something else than before.
    changed: Figure | None = None
    #: Means for an output. Latency is in seconds.
    latency: float | None = None
    cost: float | None = None
    #: The share of the answers that sampling alone would change.
    by_chance: float = 0.0


@dataclass(frozen=True)
class Candidates:
    #: The suite, if they are functions.
    suite: str | None
    #: The name of the run that they were compared with.
    old: str
    #: Each is named after its candidate.
    results: Sequence[Result]
    #: The chance of a false alarm among them all.
    alpha: float
    #: By a candidate's name, the command that makes it the baseline.
    how_to_accept: Mapping[str, str]
    #: Without one, the first candidate stands in for it, and none can pass.
    has_baseline: bool = True

    @property
    def compared(self) -> int:
        return len(self.results) - (not self.has_baseline)

    @property
    def status(self) -> int:
        return status_of(self.results)

    @property
    def comparisons(self) -> list[Comparison]:
        return [result.outcome.comparison for result in self.results if result.outcome.comparison]

    @property
    def has_pass_rate(self) -> bool:
        return any(found.has_pass_rate for found in self.comparisons)

    @property
    def lines(self) -> list[Line]:
        """The old run's, and then each candidate's."""
        if not self.comparisons:
            return list(map(_line, self.results))
        fullest = max(self.comparisons, key=lambda found: len(found.inputs))
        rate = fullest.overall.old_pass_rate if fullest.knows_pass_rate else None
        latency, cost = latency_and_cost(fullest.runs.old.usage.means())
        old = Line(self.old, None, rate, latency=latency, cost=cost)
        return [old, *map(_line, self.results[not self.has_baseline :])]


def never_a_pass(status: int) -> int:
    return UNDECIDED if status == PASSED else status


def _line(result: Result) -> Line:
    found = result.outcome.comparison
    if found is None or not found.inputs:
        return Line(result.name, result.outcome.status)
    rate = found.overall.new_pass_rate if found.knows_pass_rate else None
    usage = latency_and_cost(found.runs.new.usage.means())
    return Line(
        result.name, result.outcome.status, rate, _change(found), _changed(found), *usage, _by_chance(found)
    )


def _change(found: Comparison) -> Figure | None:
    people = found.people
    if people and people.labels >= FEWEST_LABELS and people.outranks_scores:
        half_width = NormalDist().inv_cdf(1 - found.settings.alpha) * people.deviation
        interval = max(people.change - half_width, -1.0), min(people.change + half_width, 1.0)
        return Figure("judge" if people.by_model == people.labels else "people", people.change, interval)
    return Figure("scores", found.change.mean, found.change.interval) if found.knows_change else None


def _changed(found: Comparison) -> Figure | None:
    if (agreement := found.agreement) is None:
        return None
    changed, inputs = len(agreement.changed), _inputs_read(found, agreement)
    low, high = clopper_pearson(changed, inputs, 1 - 2 * found.settings.alpha)
    return Figure("answers", changed / inputs, (float(low), float(high)))


def _by_chance(found: Comparison) -> float:
    agreement = found.agreement
    return (
        agreement.changed_by_chance / _inputs_read(found, agreement)
        if agreement and agreement.varied
        else 0.0
    )


def _inputs_read(found: Comparison, agreement: Agreement) -> int:
    """Of a long run, only a sample of the new answers is read."""
    read = round(len(found.inputs) * agreement.read / agreement.new_answers) if agreement.read else 0
    return read or len(found.inputs)
