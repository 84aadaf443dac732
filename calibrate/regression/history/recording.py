"""What recording a baseline does to its history and its anchor."""

from collections.abc import Sequence
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

from calibrate.display import some
from calibrate.errors import ScorerError
from calibrate.goldens import Row
from calibrate.regression.decision import decide
from calibrate.regression.history import seen
from calibrate.regression.history.anchor import next_anchor
from calibrate.regression.history.drift import drift_of, is_no_worse_by_review, measured, over_ratio
from calibrate.regression.history.log import History, Record, read_history
from calibrate.regression.limits.drift import Drift
from calibrate.regression.measurements import Measurements
from calibrate.regression.usage import Usage, latency_and_cost
from calibrate.stamps import checksum
from calibrate.tolerances import Tolerances
from calibrate.tolerances.gate_settings import GateSettings

_DIGITS = 4


class Step(NamedTuple):
    #: The lines to add to the history. A baseline that is recorded again as it was adds none.
    records: Sequence[Record]
    #: ``None`` where the baseline is its own anchor.
    anchor: Sequence[Row] | None = None
    #: What will fail the next run, since nobody has seen it yet.
    unseen: Drift = Drift()


class Runs(NamedTuple):
    """As they are stored. A first baseline has none ``earlier``, and one that is reviewed no ``anchor``."""

    anchor: Sequence[Row]
    earlier: Sequence[Row]
    new: Sequence[Row]


def step_to(
    runs: Runs,
    pass_rate: float | None,
    saw: seen.Seen,
    tolerances: Tolerances,
    settings: GateSettings,
    path: Path,
) -> Step:
    """From the earlier baseline to the new one, which has this pass rate, and of which a run ``saw`` this."""
    history = read_history(path)
    record = _record(runs.new, pass_rate, tolerances)._replace(date=f"{datetime.now(UTC):%Y-%m-%dT%H:%M:%SZ}")
    is_unchanged = runs.new == runs.earlier
    first = Step([record._replace(reviewed=True)])
    if is_unchanged and not runs.anchor:
        return Step([]) if history.records else first
    step, anchored = _measured(runs, tolerances, settings, path)
    if step is None:
        return first

    drift = drift_of(anchored, history, step) if anchored else Drift()
    record = _judged(_with_change(record, step), step, drift, saw)
    # The `ratio` budgets whose excess this update accepts, and those that stay held to the anchor.
    moved = {*saw.budgets, *(each.budget.name for each in over_ratio(step))}
    held = {budget.name for budget in settings.budgets if budget.statistic == "ratio"} - moved
    records = [] if history.records or runs.anchor else [_before_the_history(runs.earlier, step)]
    if not is_unchanged or record.is_anchor or moved:
        records.append(record)
    unseen = drift._replace(
        outcome=None if record.is_anchor else drift.outcome,
        over_budget=[each for each in drift.over_budget if each.budget.name not in moved],
    )
    anchor = next_anchor(
        runs.anchor or runs.earlier, runs.new, moves=record.is_anchor, held=held, moved=moved
    )
    return Step(records, None if record.is_anchor and anchor == runs.new else anchor, unseen)


def _measured(
    runs: Runs, tolerances: Tolerances, settings: GateSettings, path: Path
) -> tuple[Measurements | None, Measurements | None]:
    """The new baseline against the earlier one, and against the anchor."""
    step = anchored = None
    # What the old outputs lack for today's rule must not keep new ones from being recorded.
    with suppress(ScorerError):
        step = measured(tolerances, runs.earlier, runs.new, settings, path) if runs.earlier else None
        anchored = (
            measured(tolerances, runs.anchor, runs.new, settings, path) if runs.anchor and step else None
        )
    return step, anchored


def _with_change(record: Record, step: Measurements) -> Record:
    if not step.has_pass_rate:
        return record
    rate = _rounded(step.overall.new_pass_rate) if record.pass_rate is None else record.pass_rate
    return record._replace(pass_rate=rate, change=_rounded(step.change.mean))


def _judged(record: Record, step: Measurements, drift: Drift, saw: seen.Seen) -> Record:
    """The record, with whether it was reviewed, or else accepted despite a drop."""
    if drift.outcome == "settled" or (is_no_worse_by_review(step) and not drift.is_beyond_chance):
        return record._replace(reviewed=True)
    return record._replace(accepted_drop=saw.drop or _is_a_plain_drop(step))


def _before_the_history(earlier: Sequence[Row], step: Measurements) -> Record:
    """A baseline that has no history counts as reviewed."""
    is_whole = step.has_pass_rate and not step.gaps.only_old
    rate = step.overall.old_pass_rate if is_whole else None
    return _record(earlier, rate, step.tolerances)._replace(reviewed=True)


def _is_a_plain_drop(step: Measurements) -> bool:
    """For an update that no run came before. A fall that may be chance must not wipe out a drift."""
    is_broken = any(failure.kind in seen.PLAINLY_WORSE for failure in decide(step).failures)
    return is_broken or drift_of(step, History(), step).is_beyond_chance


def _record(rows: Sequence[Row], pass_rate: float | None, tolerances: Tolerances) -> Record:
    usage = Usage()
    for row in rows:
        usage.add(row)
    latency, cost = latency_and_cost(usage.means())
    inputs = sorted({str(row.input_key() or row.id) for row in rows})
    rule = [str(tolerances.rule), *(f"{check.name} {check.bounds}" for check in tolerances.checks)]
    return Record(
        date=None,
        inputs=len(inputs),
        pass_rate=_rounded(pass_rate),
        latency=_rounded(latency),
        cost=_rounded(cost),
        model=some(sorted(usage.setup.get("model", ()))) or None,
        rule_and_inputs=checksum(repr([rule, inputs]))[:8],
    )


def _rounded(value: float | None) -> float | None:
    return None if value is None else float(f"{value:.{_DIGITS}g}")
