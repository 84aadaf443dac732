"""A baseline's history in words, and as JSON."""

from typing import Any

from calibrate.display import count, excerpt, percent
from calibrate.regression.history.log import History, Record
from calibrate.regression.limits.drift import Drift
from calibrate.regression.limits.words import amount

HEADS = ("Date", "Accepted", "Inputs", "Pass rate", "Latency", "Cost", "Model")


def summary(history: History) -> dict[str, Any]:
    return {
        "baselines": len(history.records),
        "since_reviewed": len(history.since_anchor),
        "last": history.records[-1]._asdict() if history.records else None,
        "problems": list(history.problems),
    }


def sentences(history: History) -> list[str]:
    """How many baselines there were, and how the last differs from the one that drift is measured from."""
    if not history.records:
        return list(history.problems)
    last, since = history.records[-1], len(history.since_anchor)
    line = f"{count(len(history.records), 'baseline')}, the last from {_day(last)}"
    line += f", with {count(last.inputs, 'input')}"
    line += f" and the model {excerpt(last.model)}." if last.model else "."
    if not since:
        line += " It counts as reviewed."
    first = history.records[max(len(history.records) - since - 1, 0)]
    if since:
        line += f" {since:,} accepted since the last reviewed one, from {_day(first)}."
    figures = []
    # The pass rate comes first, and is comparable only under one rule and on the same inputs.
    comparable = (first.rule_and_inputs == last.rule_and_inputs, True, True)
    columns = zip(HEADS[3:6], _figures(first), _figures(last), comparable, strict=True)
    for name, before, now, is_comparable in columns:
        if now:
            figures.append(
                f"{name} {before} to {now}."
                if is_comparable and before not in ("", now)
                else f"{name} {now}."
            )
    return [" ".join([line, *figures]), *history.problems]


def after_recording(unseen: Drift, history: History) -> list[str]:
    """What an update has not put right."""
    if not unseen.is_beyond_chance and not unseen.over_budget:
        return list(history.problems)
    drifted = "The next run will fail, since small steps have added up to a drift from the last reviewed run."
    return [
        drifted,
        "Run it to see how, and then review it, or update again to accept it.",
        *history.problems,
    ]


def cells(record: Record) -> list[str]:
    """Under ``HEADS``."""
    how = "reviewed" if record.reviewed else "despite a drop" if record.accepted_drop else "unreviewed"
    return [
        record.date[:10] if record.date else "",
        how,
        f"{record.inputs:,}",
        *_figures(record),
        excerpt(record.model or ""),
    ]


def _figures(record: Record) -> list[str]:
    return [
        "" if record.pass_rate is None else percent(record.pass_rate),
        "" if record.latency is None else amount("latency", record.latency),
        "" if record.cost is None else amount("cost", record.cost),
    ]


def _day(record: Record) -> str:
    return record.date[:10] if record.date else "before the history began"
