"""Bounds on a tool's own imported scores, which that tool can apply itself."""

import re
from collections.abc import Collection, Mapping
from typing import NamedTuple

from calibrate.errors import InputError, nearest
from calibrate.exporters.plan import Plan
from calibrate.runs.cases import column_names
from calibrate.stats.bounds import Bounds
from calibrate.stats.rule import AS_IT_IS


class Native(NamedTuple):
    #: Our name for the metric or check, the column that it reads, and the tool's name for the score.
    name: str
    column: str
    kind: str
    threshold: float


class Split(NamedTuple):
    natives: list[Native]
    #: Whether anything is left for calibrate to judge.
    ours: bool
    warnings: list[str]


def split(
    plan: Plan,
    tool: str,
    where: str,
    known: Mapping[str, str],
    upper: Collection[str] = (),
    turned: Collection[str] = (),
) -> Split:
    """Share the bounds out between a tool and calibrate.

    ``known`` maps the names that a column may have to the tool's metrics. Those in ``upper`` take a maximum;
    the others, a minimum from 0 to 1. ``where`` says how the tool hands any other column to calibrate.
    Those in ``turned`` scored faults in the tool's earlier versions, so a maximum on them is converted.
    """
    tolerances, columns = plan.tolerances, column_names(plan.tolerances)
    kinds = {_plain(name): kind for name, kind in [*known.items(), *((k, k) for k in known.values())]}
    named = _named(plan, columns.values(), kinds)
    movable = _movable(plan)
    natives, warnings = [], []
    for name, column in columns.items():
        kind = named.get(column) or kinds.get(_plain(column))
        threshold = _threshold(movable.get(name), kind in upper)
        if kind in turned and (most := _threshold(movable.get(name), True)) is not None and 0 <= most <= 1:
            threshold = round(1 - most, 12)
            warnings.append(
                f'"{column}" was imported with 0 as the best score, and {tool}\'s {kind} passes at 1. '
                f"The maximum of {most:g} was converted to a minimum of {threshold:g}."
            )
        elif kind in turned and threshold is not None:
            warnings.append(
                f"{tool}'s {kind} passes at 1, as the imported scores do. Older versions pass at 0."
            )
        if kind and threshold is not None:
            natives.append(Native(name, column, kind, threshold))
            warnings.append(
                f'"{column}" became {tool}\'s own {kind}, with threshold {threshold:g}. '
                "That holds only with the settings and the model that made the imported scores."
            )
        elif column in named:
            raise InputError(
                f"{tool}'s {kind} takes one plain {'maximum' if kind in upper else 'minimum from 0 to 1'}, "
                f'and "{name}" is not bounded that way. '
                "If it is blended, or the rule has a second stage, export it alone with --metric."
            )
        else:
            remedy = _remedy(tool, name, column, movable.get(name)) if known else ""
            warnings.append(
                f'The rule reads the number "{column}", which your model must give {where}.{remedy}'
            )
    parts = len(tolerances.rule.metrics) + len(tolerances.checks)
    return Split(natives, len(natives) < parts, warnings)


def _named(plan: Plan, columns: Collection[str], kinds: Mapping[str, str]) -> dict[str, str]:
    named = {}
    for given, kind in plan.native.items():
        column = given.removeprefix("column:")
        if column not in columns:
            raise InputError(f'--native: the rule reads no column "{column}".{nearest(column, columns)}')
        if _plain(kind) not in kinds:
            raise InputError(f'--native: "{kind}" is not one of {", ".join(sorted(set(kinds.values())))}.')
        named[column] = kinds[_plain(kind)]
    return named


def _movable(plan: Plan) -> dict[str, Bounds]:
    """The bounds that hold for every row, on a score just as the row gives it."""
    tolerances = plan.tolerances
    rule = tolerances.rule
    # A second stage overrules a bound near its cut, which no other tool would do.
    tuned = {} if rule.stage or any(clause.blended for clause in rule.clauses) else rule.bounds
    pairs = [(tolerances.thresholds[name].metric, bounds) for name, bounds in tuned.items()]
    pairs += [
        (check.metric, check.bounds) for check in tolerances.checks if check.required and not check.tags
    ]
    return {metric.name: bounds for metric, bounds in pairs if metric.shape == AS_IT_IS}


def _threshold(bounds: Bounds | None, upper: bool) -> float | None:
    if bounds is None or len(bounds.to_table()) != 1:
        return None
    if upper:
        return bounds.max
    return bounds.min if bounds.min is not None and 0 <= bounds.min <= 1 else None


def _remedy(tool: str, name: str, column: str, bounds: Bounds | None) -> str:
    if bounds is None:
        return f' If it is one of {tool}\'s own scores, --metric "{name}" exports its threshold alone.'
    return (
        f" If it is one of {tool}'s own scores, its threshold there is {bounds}: "
        f'set that yourself, or name its kind with --native "{column}=KIND".'
    )


def _plain(name: str) -> str:
    return re.sub(r"[\W_]+", "", name.casefold())
