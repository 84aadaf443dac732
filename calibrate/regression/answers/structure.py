"""An answer's tool calls and JSON, and how they differ from another answer's to the same input."""

import json
from collections.abc import Hashable
from dataclasses import replace
from typing import Any, Literal

from calibrate.goldens import Row
from calibrate.goldens.row import EXPECTED_CALLS, TOOL_CALLS
from calibrate.regression.rows import without_call_ids
from calibrate.scorers.structure.fields import Fields
from calibrate.scorers.structure.outputs import as_references, calls_made, form_of_reply, is_prose, values_in
from calibrate.text.calls import Call, FailedCall
from calibrate.text.formats import json_
from calibrate.text.structure import Diff, Difference, compare
from calibrate.text.structure.pairing import identity
from calibrate.text.support.terms import terms_in
from calibrate.tolerances.fields import FieldReader

Change = tuple[Literal["call", "value"], Hashable]


class Structure:
    """``text`` is the row's reply less boilerplate. With a ``rule``, what that excuses is no change."""

    def __init__(self, row: Row, text: str, rule: FieldReader | None = None) -> None:
        self._row, self._rule = row, rule if rule and rule.reads_all_of(row) else None
        self.calls = _calls(row)
        form = form_of_reply(text)
        self._record = json_.parse(text, extract=True) if form == "json" else None
        self._text, self._is_query = text, form == "sql"
        self._rules_calls = bool(self._rule and self._rule.reads_calls(row))
        self._rules_reply = bool(self._rule and form and not self._rules_calls)
        #: Whether the reply is all structure. SQL that no rule reads is also compared as prose is.
        self.is_whole_reply = form in ("json", "calls") or self._rules_reply
        unruled = [[] if self._rules_calls else self.calls, None if self._rules_reply else self._record]
        values = list(values_in(unruled))
        #: Of the parts that no rule reads: the strings of prose, and the other values as text.
        self.prose = [value.strip() for value in values if is_prose(value)]
        self.words = {str(value).removesuffix(".0").casefold() for value in values if not is_prose(value)}

    def changes_from(self, other: "Structure") -> set[Change]:
        """A key for each change. It names what the other has, so two others share it only if they agree."""
        changes: set[Change] = set()
        for kind, diff in self.diffs_from(other):
            changes |= {(kind, _key(each)) for each in diff.faults}
            changes |= {(kind, "unreadable")} if diff.error else set()
        return changes

    def diffs_from(self, other: "Structure") -> list[tuple[Literal["call", "value"], Diff]]:
        """Of the calls, and of the JSON or SQL."""
        rules_calls = self._rules_calls or other._rules_calls
        calls = self._by_rule(other, as_references(other._row)) if rules_calls else None
        reply = self._by_rule(other, (other._row.output,)) if other._rules_reply else None
        if reply is None and other._record is not None:
            reply = _compare_records(self._record, other._record)
        if reply is None and other._is_query:
            reply = Fields(form="sql", allow={}).diff(Row(self._text, reference=other._text))
        return [("call", calls or compare_calls(self.calls, other.calls)), ("value", reply or Diff())]

    def _by_rule(self, other: "Structure", references: tuple[str, ...]) -> Diff | None:
        extra = {name: value for name, value in self._row.extra.items() if name not in EXPECTED_CALLS}
        rule = self._rule or other._rule
        return rule.diff(replace(self._row, reference=references, extra=extra)) if rule else None


def _key(fault: Difference) -> Hashable:
    """A call that is gone, or fails, is the same loss whatever its arguments were."""
    is_lost = fault.kind in ("missing call", "failed call")
    return fault.kind, fault.field, None if is_lost else identity(fault.expected)


def with_calls_excused(row: Row, first: Row, rule: FieldReader | None) -> Row:
    """The row with the calls of ``first``, a sample of its input, if the rule excuses how they differ."""
    if not (rule and row.extra.get(TOOL_CALLS) and first.extra.get(TOOL_CALLS) and rule.reads_calls(row)):
        return row
    diff = rule.diff(against_old(row, first)) if rule.reads_all_of(row) else None
    is_same = diff is not None and diff.passed
    return replace(row, extra={**row.extra, TOOL_CALLS: first.extra[TOOL_CALLS]}) if is_same else row


def against_old(new: Row, old: Row) -> Row:
    """The new row with the old one's calls, JSON or SQL for its reference. Prose leaves it with none."""
    has_structure = calls_made(old) or calls_made(new) or form_of_reply(old.output)
    extra = {name: value for name, value in new.extra.items() if name not in EXPECTED_CALLS}
    return replace(new, reference=as_references(old) if has_structure else None, extra=extra)


def compare_calls(calls: list[Call], others: list[Call]) -> Diff:
    """With no rule. A failed call that was tried again is no change, and nor is a reworded argument.

    A tool acts on its prose, so there the key words count.
    """

    def plain(made: list[Call]) -> list[Call]:
        last = {call.name: at for at, call in enumerate(made)}
        kept = (c for at, c in enumerate(made) if not isinstance(c, FailedCall) or last[c.name] == at)
        return [type(call)(call.name, _plain(call.arguments, keeps_terms=True)) for call in kept]

    return compare(plain(calls), plain(others))


def _compare_records(record: Any, other: Any) -> Diff:
    """With no rule. Prose is compared apart from this, and a new field only says more."""
    diff = compare(_plain(record, keeps_terms=False), _plain(other, keeps_terms=False))
    kept = [each for each in diff.differences if each.kind != "extra value" or _was_there(each, other)]
    return replace(diff, differences=tuple(kept))


def _was_there(extra: Difference, other: Any) -> bool:
    """Whether an extra value is an item of a list, or fills a field that was null."""
    if extra.field.endswith("[]"):
        return True
    try:
        return json_.select(other, extra.got_path or ()) is None
    except LookupError:
        return False


def _plain(value: Any, *, keeps_terms: bool) -> Any:
    """The value with its strings in lower case, and its prose as key words or as nothing."""
    if isinstance(value, dict):
        return {key: _plain(item, keeps_terms=keeps_terms) for key, item in value.items()}
    if isinstance(value, list):
        return [_plain(item, keeps_terms=keeps_terms) for item in value]
    if is_prose(value):
        return " ".join(sorted({term.key for term in terms_in(value)})) if keeps_terms else "(text)"
    return value.strip().casefold() if isinstance(value, str) else value


def _calls(row: Row) -> list[Call]:
    """Calls of no known shape are compared as they are given."""
    if (calls := calls_made(row)) or not (given := row.extra.get(TOOL_CALLS)):
        return calls
    return [Call(TOOL_CALLS, json.loads(json.dumps(without_call_ids(given), default=str)))]
