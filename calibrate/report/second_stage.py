"""What the terminal, the report and ``fit --json`` say of a second stage."""

import math
from typing import Any

from calibrate.display import count
from calibrate.fitting.advice import percent
from calibrate.fitting.result import Calibration, SecondStage
from calibrate.tolerances.storage import stage_table

#: Calls and their cost are given for this many rows.
ROWS = 1000
_MINUTE, _HOUR = 60, 3600


def share(result: Calibration) -> float:
    """The share of the golden rows that ``check`` escalates."""
    return result.escalated / len(result.rows)


def calls(result: Calibration) -> int:
    return round(ROWS * share(result))


def headline(result: Calibration) -> str:
    """The band and what it gains, in a line or two. Empty if the fit named no second stage."""
    if not (second := result.second_stage):
        return ""
    name, stage = second.metric.name, result.tolerances.rule.stage
    if not stage:
        return f"the labels do not show that {name} helps, so it gets no band and is never called."
    rows = "the rows near the cut" if stage.bands else "every row"
    alone, both = second.alone.balanced_accuracy, result.held_out.balanced_accuracy
    gain = f" Held-out accuracy is {percent(both)}, and {percent(alone)} without it."
    gain += " Label more rows to see if it earns its calls." if both <= alone else ""
    gain = "" if math.isnan(both) else gain
    return f"{name} decides {rows}: {_spending(result)}.{gain}"


def _spending(result: Calibration) -> str:
    """A time under a second is left out, since the results may have come from the cache."""
    assert result.second_stage
    second, made = result.second_stage, calls(result)
    spent = f" ({cost(second, made)})" if made and (second.cost or made * second.seconds >= 1) else ""
    return f"about {count(made, 'call')} for {ROWS:,} rows{spent}"


def cost(second: SecondStage, made: int) -> str:
    """What that many calls take: tokens and their price if those are known, and otherwise time."""
    if not made:
        return "none"
    if not second.cost:
        return _duration(made * second.seconds)
    read, written, price = second.cost
    tokens = f"{round(float(f'{made * (read + written):.2g}')):,} tokens"
    if price is None:
        return tokens
    total = made * price
    return (
        f"{tokens}, costing {total:,.2f}" if total >= 0.01 or not total else f"{tokens}, costing under 0.01"
    )


def choices(result: Calibration) -> list[tuple[str, float, int]]:
    """The held-out accuracy and the calls with no row escalated, with the chosen band, and with every row."""
    assert result.second_stage
    second, stage = result.second_stage, result.tolerances.rule.stage
    chosen = result.held_out.balanced_accuracy, calls(result)
    if not stage:
        rows = [("no row (chosen)", *chosen)]
    else:
        title = "near the cut (chosen)" if stage.bands else "every row (chosen)"
        rows = [("no row", second.alone.balanced_accuracy, 0), (title, *chosen)]
    if second.curve and (not stage or stage.bands):
        last = second.curve[-1]
        rows.append(("every row", last.balanced_accuracy, round(ROWS * last.share)))
    return rows


def _duration(seconds: float) -> str:
    if seconds < 1:
        return "under a second"
    if seconds < 2 * _MINUTE:
        return count(round(seconds), "second")
    if seconds < 2 * _HOUR:
        return count(round(seconds / _MINUTE), "minute")
    return count(round(seconds / _HOUR), "hour")


def summary(result: Calibration) -> dict[str, Any] | None:
    """What is unmeasured is ``None``."""
    if not (second := result.second_stage):
        return None
    stage, cost = result.tolerances.rule.stage, second.cost
    return {
        "metric": second.metric.name,
        "band": stage and stage_table.to_table(stage)["band"],
        "escalated": result.escalated,
        "share": share(result),
        "calls_per_1000_rows": calls(result),
        "seconds_per_1000_rows": calls(result) * second.seconds,
        "tokens_per_1000_rows": cost and calls(result) * (cost.tokens_read + cost.tokens_written),
        "cost_per_1000_rows": None if not cost or cost.cost is None else calls(result) * cost.cost,
        "balanced_accuracy_alone": _measured(second.alone.balanced_accuracy),
        "curve": [
            {"share": each.share, "balanced_accuracy": _measured(each.balanced_accuracy)}
            for each in second.curve
        ],
    }


def _measured(value: float) -> float | None:
    return None if math.isnan(value) else value
