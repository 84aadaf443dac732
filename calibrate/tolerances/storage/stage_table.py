"""The ``[rule.escalate]`` table of a tolerances file: to a ``Stage`` and back."""

import math
from collections.abc import Collection, Mapping
from typing import Any, Literal

from calibrate.errors import InputError
from calibrate.settings import checked
from calibrate.stats.stage import Band, Stage

KEYS = ("metric", "min", "max", "scale", "band")
EVERY_ROW = "every row"


def to_table(stage: Stage) -> dict[str, Any]:
    if not stage.bands:
        return {"metric": stage.metric, stage.side: stage.needs[0], "band": EVERY_ROW}
    scale = {"scale": stage.scale} if stage.scale else {}
    bands = {name: band._asdict() for name, band in stage.bands.items()}
    return {"metric": stage.metric, stage.side: list(stage.needs), **scale, "band": bands}


def from_table(table: Mapping[str, Any], clauses: Collection[str], metrics: Collection[str]) -> Stage:
    """``clauses`` are the names of the rule's clauses, and ``metrics`` those of the file's metrics."""
    metric = checked("metric", table.get("metric"), str)
    if metric not in metrics:
        raise InputError(f'the second stage is "{metric}", which has no [metrics] table. Fit again.')
    if not clauses:
        raise InputError("a second stage needs a rule before it. Fit again.")
    if ("min" in table) == ("max" in table):
        raise InputError('give one of "min" and "max": the score that an escalated row needs.')
    side: Literal["min", "max"] = "min" if "min" in table else "max"
    given = table[side] if isinstance(table[side], list) else [table[side]] * 2
    needs = checked(side, given, tuple[float, ...])
    if len(needs) != 2 or not all(0 <= score <= 1 for score in needs):
        raise InputError(f'"{side}" must be a number from 0 to 1, or one for each edge of the band.')
    scale = checked("scale", table.get("scale"), Literal["logit"] | None)
    return Stage(metric, _bands(table.get("band"), clauses), (needs[0], needs[1]), side, scale)


def _bands(table: Any, clauses: Collection[str]) -> dict[str, Band]:
    if table == EVERY_ROW:
        return {}
    if not isinstance(table, dict) or table.keys() != set(clauses):
        raise InputError(f'"band" must be "{EVERY_ROW}", or have a table for each of: {", ".join(clauses)}.')
    return {name: _band(name, table[name]) for name in clauses}


def _band(name: str, table: Any) -> Band:
    if checked(name, table, dict).keys() == set(Band._fields):
        band = Band(*(checked(key, table[key], float) for key in Band._fields))
        if min(band) >= 0 and 0 < band.width < math.inf:
            return band
    raise InputError(f'the band of {name} needs "failing_by" and "passing_by": 0 or more, and not both 0.')
