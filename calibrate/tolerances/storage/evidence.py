"""The ``[evidence]`` table: what the fit knew, and which rule it was measured for."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from typing import Any, Literal

from calibrate.errors import InputError
from calibrate.goldens.row import Row, labels_digest
from calibrate.settings import checked, plain
from calibrate.stamps import checksum
from calibrate.stats.intervals import Interval

Table = dict[str, Any]

# Fields whose key in the file is another word.
_KEYS = {"passing": "pass", "failing": "fail", "approved_answers": "stand_ins"}
#: The keywords of ``read_goldens``, and their types.
READING = {"map": dict, "pass_label": tuple[str, ...], "fail_label": tuple[str, ...], "encoding": str}
# Where an empty table says more than a missing one.
_KEPT_EMPTY = ("options", "configured")
_RATES = ("balanced_accuracy", "false_pass_rate", "false_fail_rate")


@dataclass(frozen=True)
class HeldOut:
    """The rule's errors on rows that it was not fitted on, with 95% intervals. A file may lack any."""

    balanced_accuracy: float | None = None
    interval: Interval | None = None
    false_pass_rate: float | None = None
    false_pass_interval: Interval | None = None
    false_fail_rate: float | None = None
    false_fail_interval: Interval | None = None
    effective_pass: float | None = None
    effective_fail: float | None = None
    #: Keys from later releases, kept as they are.
    unknown: Table = field(default_factory=dict)

    def to_table(self) -> Table:
        return _written(self)


@dataclass(frozen=True)
class Evidence:
    """Everything is optional, since a file of fixed checks has had no fit."""

    #: The digest of the labelled rows, and their counts.
    hash: str | None = None
    #: The digest of the numbers that ``column:`` metrics read from those rows.
    columns: str | None = None
    rows: int | None = None
    passing: int | None = None
    failing: int | None = None
    model_labelled: int | None = None
    objective: str | None = None
    seed: int | None = None
    status: Literal["usable", "promising", "unproven"] | None = None
    #: The rule's counts of errors on the golden rows.
    rule: Table | None = None
    #: The ``row_marks`` of each golden row on which the rule and the label disagreed, or that had no verdict.
    misjudged: tuple[str, ...] = ()
    unscored: tuple[str, ...] = ()
    held_out: HeldOut = HeldOut()
    #: The status and held-out errors of each criterion's clause.
    criteria: Table = field(default_factory=dict)
    #: Whether a row with no reference is compared with its input's approved answers.
    approved_answers: bool | None = None
    #: The baseline that supplies those that the golden set lacks, as seen from this file's folder, and the
    #: digest of the answers that the labelled rows were given.
    baseline: str | None = None
    answers: str | None = None
    tags: tuple[str, ...] = ()
    #: The keywords of ``read_goldens`` with which the golden set was read.
    reading: Table = field(default_factory=dict)
    #: The code page that was detected for it, so that another release of the detector reads it alike.
    encoding: str | None = None
    guarantee: Table | None = None
    #: The options of the fit that are not the defaults. The first release stored none.
    options: Table | None = None
    #: The fit's config file, as seen from this one's folder, and the flags that were laid over it.
    config: str | None = None
    flags: tuple[str, ...] = ()
    #: What that config, or the project, said. A refit keeps the options and checks that are not from there.
    configured: Table | None = None
    #: Keys from later releases, kept as they are.
    unknown: Table = field(default_factory=dict)

    @classmethod
    def from_table(cls, table: Mapping[str, Any]) -> "Evidence":
        table = plain(table)
        held_out = HeldOut(**_read(HeldOut, checked("held_out", table.get("held_out", {}), dict)))
        for key in _RATES:
            if not 0 <= (rate := getattr(held_out, key) or 0) <= 1:
                raise InputError(f'"{key}" must be from 0 to 1, not {rate}. Fit again.')
        for key, ends in vars(held_out).items():
            if isinstance(ends, tuple) and len(ends) != 2:
                raise InputError(f'"{key}" must be two numbers, not {len(ends)}. Fit again.')
        rest = {key: value for key, value in table.items() if key != "held_out"}
        evidence = cls(held_out=held_out, **_read(cls, rest))
        for key in evidence.reading.keys() & READING:
            checked(key, evidence.reading[key], READING[key])
        checked("checks", (evidence.configured or {}).get("checks", []), tuple[str, ...])
        checked("reading", (evidence.configured or {}).get("reading", {}), dict)
        for column in evidence.reading.get("map", {}).values():
            checked("map", column, str)
        if "\0" in (evidence.baseline or ""):
            raise InputError('"baseline" is not a path. Mend it, or fit again.')
        return evidence

    def to_table(self) -> Table:
        return _written(self)

    def unmeasured(self) -> "Evidence":
        """What still holds for another rule: which labels there were."""
        measured = ("status", "held_out", "criteria", "guarantee", "rule", "misjudged", "unscored")
        return replace(self, **{name: getattr(Evidence(), name) for name in measured})


def mark(row: Row) -> str:
    """A hash of one labelled row. It would confirm a guess at a number in the row, so no fit stores it."""
    return labels_digest([row])[:8]


def row_marks(rows: Sequence[Row]) -> list[str]:
    """What stands for each of a fit's rows in a file: a hash of the row and of two others, picked by hash.

    A guess must then get three whole rows right. Most marks outlive the labelling of more rows.
    """
    unsalted = [mark(row) for row in rows]
    ring = sorted(set(unsalted))
    salted = {
        each: seal([ring[(at + step) % len(ring)] for step in range(3)]) for at, each in enumerate(ring)
    }
    return [salted[each] for each in unsalted]


def are_marked(rows: Sequence[Row], marks: Sequence[str]) -> list[bool]:
    """Whether each of a fit's rows is among ``marks``. Files of earlier releases hold each row's own hash."""
    stored = set(marks)
    return [
        not stored.isdisjoint((mark(row), salted)) for row, salted in zip(rows, row_marks(rows), strict=True)
    ]


def rule_seal(document: Table) -> str:
    """A hash of the bounds, weights, `allow` tables and required checks. Comments and layout do not count."""
    rule = _deciding(document.get("rule", {}))
    if "criteria" in rule:
        rule["criteria"] = {name: _deciding(clause) for name, clause in rule["criteria"].items()}
    metric_table = document["metrics"][rule["metric"]] if "metric" in rule else {}
    checks = [check for check in document.get("checks", []) if check.get("required", True)]
    tables = {name: each["allow"] for name, each in document.get("metrics", {}).items() if "allow" in each}
    return seal(
        [rule, metric_table.get("min"), metric_table.get("max"), checks, *([tables] if tables else [])]
    )


def _deciding(table: Table) -> Table:
    return {key: value for key, value in table.items() if key != "typical"}


def seal(value: Any) -> str:
    return checksum(json.dumps(value, sort_keys=True, default=str))[:8]


def _read(cls: Any, table: Mapping[str, Any]) -> Table:
    """The keywords of a dataclass, checked against its annotations."""
    known = {_KEYS.get(each.name, each.name): each for each in fields(cls) if each.name != "unknown"}
    values = {each.name: checked(key, table[key], each.type) for key, each in known.items() if key in table}
    return values | {"unknown": {key: value for key, value in table.items() if key not in known}}


def _written(record: Evidence | HeldOut) -> Table:
    table = {}
    for name, value in vars(record).items():
        if isinstance(value, HeldOut):
            value = _written(value)
        if name != "unknown" and (value not in (None, (), {}) or (name in _KEPT_EMPTY and value == {})):
            table[_KEYS.get(name, name)] = list(value) if isinstance(value, tuple) else value
    return table | record.unknown
