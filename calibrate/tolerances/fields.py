"""How often each field or tool is right, by the tolerances' own comparison of structure."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Literal

from calibrate.goldens import Row
from calibrate.scorers import Metric
from calibrate.tolerances.check import Check
from calibrate.tolerances.masking import masked

if TYPE_CHECKING:
    from calibrate.scorers.structure.fields import Fields
    from calibrate.scorers.structure.reading import Form
    from calibrate.text.structure import Diff, Kind
    from calibrate.tolerances import Tolerances

State = Literal["right", "excused", "wrong"]
#: How each field, or tool, fared in one output.
States = Mapping[str, State]

#: So many different fields are counted. Outputs whose keys are data have no end of them.
MAX_FIELDS = 2000
#: The name under which outputs that are not valid JSON or SQL are counted.
SYNTAX = "(syntax)"

_FORMS: dict[str, "Form"] = {"json_similarity": "json", "tool_match": "calls", "sql_similarity": "sql"}
_STEP = re.compile(r"\.|(?=\[\])")


class FieldReader:
    """How some tolerances compare structure. Get one from ``field_reader``."""

    def __init__(self, tolerances: "Tolerances", metric: Metric, check: Check | None) -> None:
        self._tolerances, self._metric, self._check = tolerances, metric, check
        self._masking = [each for each in tolerances.masking_checks if each.is_leak]
        #: The metric's scorer, or one that finds the differences behind its score.
        self.fields, self._ignored = _as_fields(metric)

    def reads_all_of(self, row: Row) -> bool:
        return self._metric.path is None and self._applies_to(row)

    def reads_calls(self, row: Row) -> bool:
        """Whether it goes by the row's calls, and not by its reply."""
        from calibrate.scorers.structure.outputs import calls_made, form_of_reply

        if self.fields.form:
            return self.fields.form == "calls"
        return bool(calls_made(row)) or not form_of_reply(row.output)

    def diff(self, row: Row) -> "Diff | None":
        """``None`` if the metric does not apply to the row, or finds no reference in it."""
        part = self._metric.part_scored(row) if self._applies_to(row) else None
        if part is None or (diff := self.fields.diff(part)) is None:
            return None
        marked = (replace(d, excused=True) if d.kind in self._ignored else d for d in diff.differences)
        return replace(diff, differences=tuple(marked))

    def states(self, diff: "Diff") -> States:
        """A field with several values is as bad as its worst. Names are masked, as a key may be a leak."""
        states: dict[str, State] = dict.fromkeys(diff.right, "right")
        states |= {each.field: "excused" for each in diff.differences if each.excused}
        states |= {each.field: "wrong" for each in diff.faults}
        states |= {SYNTAX: "wrong"} if diff.error else {}
        return (
            {masked(name, self._masking): state for name, state in states.items()}
            if self._masking
            else states
        )

    def states_of(self, row: Row) -> States:
        """Against the row's reference, or the approved answers that serve as one. Empty with neither."""
        if self._tolerances.needs_approved_answers:
            (row,) = self._tolerances.approved.filled([row])
        diff = self.diff(row)
        return self.states(diff) if diff else {}

    def _applies_to(self, row: Row) -> bool:
        return self._check is None or self._check.applies_to(row)


def field_reader(tolerances: "Tolerances", *, deciding: bool = False) -> FieldReader | None:
    """``None`` if no metric compares structure. With ``deciding``, only a ``fields`` that can fail a row."""
    tuned = [(tolerances.thresholds[name].metric, None) for name in tolerances.rule.reads]
    fixed = [(check.metric, check) for check in tolerances.checks if check.required or not deciding]
    for names in [("fields",)] if deciding else [("fields",), _FORMS]:
        for metric, check in (*tuned, *fixed):
            if metric.scorer_name in names:
                return FieldReader(tolerances, metric, check)
    return None


def _as_fields(metric: Metric) -> tuple["Fields", tuple["Kind", ...]]:
    """A ``fields`` scorer that reads what the metric does, and the kinds of difference that it ignores."""
    from calibrate.scorers.structure.fields import Fields

    if isinstance(metric.scorer, Fields):
        return metric.scorer, ()
    form, settings = _FORMS[metric.scorer_name], metric.scorer.settings()
    ignored: tuple[Kind, ...] = ("call order", "failed call")
    if settings.get("ordered") is False:
        ignored += ("list order",)
    if settings.get("arguments") is False:
        ignored += ("missing value", "extra value", "wrong value", "list order")
    shared = {name: settings[name] for name in ("against", "dialect", "extract") if name in settings}
    return Fields(form=form, **shared), ignored


class FieldTable:
    """For each field or tool, in how many outputs it was right, excused and wrong. Memory is bounded."""

    def __init__(self, outputs: Iterable[States] = ()) -> None:
        self._counts: dict[str, Counter[State]] = {}
        #: Outputs in which a list or an object was only compared through what is inside it.
        self._entered: Counter[str] = Counter()
        for states in outputs:
            self.add(states)

    def add(self, states: States) -> None:
        for name, state in states.items():
            # A wrong field gets a place even when the right ones have filled the table.
            if name in self._counts or len(self._counts) < MAX_FIELDS // (1 + (state == "right")):
                self._counts.setdefault(name, Counter())[state] += 1
        parents = {name[: step.start()] for name in states for step in _STEP.finditer(name)}
        parents |= {SYNTAX} if states else set()
        for name in parents - states.keys():
            if name in self._entered or len(self._entered) < MAX_FIELDS:
                self._entered[name] += 1

    @property
    def fields(self) -> list[str]:
        return list(self._counts)

    def counts(self, name: str) -> dict[State, int]:
        counts = self._counts.get(name, Counter())
        return {
            "right": counts["right"] + self._entered[name],
            "excused": counts["excused"],
            "wrong": counts["wrong"],
        }
