"""What recording a baseline does to its history and its anchor."""

from collections.abc import Sequence
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

from calibrate.display import some
from calibrate.errors import ScorerError
from calibrate.files import checksum
from calibrate.goldens import Row
from calibrate.regression.decision import decide
from calibrate.regression.history import seen
from calibrate.regression.history.anchor import next_anchor
from calibrate.regression.history.drift import drift_of, is_no_worse_by_review, measured, over_ratio
from calibrate.regression.history.log import History, Record, read_history
from calibrate.regression.limits.drift import Drift
from calibrate.regression.measurements import Measurements
from calibrate.regression.usage import Usage, latency_and_cost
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


def step_to(
    rows: Sequence[Row],
    earlier: Sequence[Row],
    anchor: Sequence[Row],
    pass_rate: float | None,
    tolerances: Tolerances,
    settings: GateSettings,
    path: Path,
) -> Step:
    """From the ``earlier`` baseline and its ``anchor``, if it has one, to ``rows``. All are as stored."""
    history = read_history(path)
    record = _record(rows, pass_rate, tolerances)._replace(date=f"{datetime.now(UTC):%Y-%m-%dT%H:%M:%SZ}")
    if history.records and rows == earlier and not anchor:
        return Step([])
    step = anchored = None
    # What the old outputs lack for today's rule must not keep new ones from being recorded.
    with suppress(ScorerError):
        step = measured(tolerances, earlier, rows, settings, path) if earlier else None
        anchored = measured(tolerances, anchor, rows, settings, path) if anchor and step else None
    if step is None or (rows == earlier and not anchor):
        return Step([record._replace(reviewed=True)])

    drift, saw = drift_of(anchored, history, step) if anchored else Drift(), seen.read(path)
    reviewed = drift.outcome == "settled" or (is_no_worse_by_review(step) and not drift.is_beyond_chance)
    record = record._replace(
        reviewed=reviewed, accepted_drop=not reviewed and (saw.drop or _is_a_plain_drop(step))
    )
    moved = {*saw.budgets, *(each.budget.name for each in over_ratio(step))}
    held = {budget.name for budget in settings.budgets if budget.statistic == "ratio"} - moved
    records = [record]
    if step.has_pass_rate:
        rate = _rounded(step.overall.new_pass_rate) if pass_rate is None else record.pass_rate
        records = [record._replace(pass_rate=rate, change=_rounded(step.change.mean))]
    if rows == earlier and not record.is_anchor and not moved:
        records = []
    if not history.records and not anchor:
        is_whole = step.has_pass_rate and not step.gaps.only_old
        records.insert(
            0,
            _record(earlier, step.overall.old_pass_rate if is_whole else None, tolerances)._replace(
                reviewed=True
            ),
        )
    unseen = drift._replace(
        outcome=None if record.is_anchor else drift.outcome,
        over_budget=[each for each in drift.over_budget if each.budget.name not in moved],
    )
    after = next_anchor(anchor or earlier, rows, moves=record.is_anchor, held=held, moved=moved)
    return Step(records, None if record.is_anchor and after == rows else after, unseen)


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
