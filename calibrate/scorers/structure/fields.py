"""An output compared with its reference part by part, within tolerances that a fit can learn."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self

from calibrate.errors import InputError
from calibrate.goldens.row import EXPECTED_CALLS, TOOL_CALLS, Row
from calibrate.scorers.base import YES, Learning, Score
from calibrate.scorers.pairs import PairScorer
from calibrate.scorers.structure import reading
from calibrate.scorers.structure.reading import Form
from calibrate.text.formats import json_
from calibrate.text.structure import Diff, Unreadable, compare, summary
from calibrate.text.structure.allowances import Allowance, excused, misspelt_key, read_table, write_table

if TYPE_CHECKING:
    from calibrate.optimizer.fields import FieldLearner, LearntTable


@dataclass(frozen=True, kw_only=True)
class Fields(PairScorer):
    """The output's JSON, tool calls or SQL agree with the reference's, part by part.

    It gives 1 if `allow` excuses every difference, and otherwise 0, with the place of each. A fit learns
    that table from the labels, unless you have written one. `form` is "json", "calls" or "sql", and by
    default follows the reference. JSON may stand in a code fence or in prose unless `extract = false`.
    `dialect` is sqlglot's name for the SQL, by default "sqlite".
    """

    form: Form | None = None
    extract: bool | None = None
    dialect: str | None = None
    #: For each field or tool, the differences that are excused.
    allow: dict[str, Any] | None = None

    reads = "reply"
    family = "fields"
    decisive = True
    default_bounds = YES
    usual_fields = ("reference",)
    editable_settings = ("allow",)

    def __post_init__(self) -> None:
        self._allowances  # noqa: B018 - a slip in the table is refused before any row is read
        if self.dialect is not None:
            from calibrate.text.structure.sql import require_dialect

            require_dialect(self.dialect)

    @cached_property
    def _allowances(self) -> list[Allowance]:
        return read_table(self.allow or {})

    @classmethod
    def file_format(cls, settings: Mapping[str, Any]) -> int:
        return 3

    def extra_keys(self) -> tuple[str, ...]:
        return (TOOL_CALLS, *EXPECTED_CALLS)

    def compares_calls(self) -> bool:
        return self.form == "calls"

    def bound_to(self, rows: Sequence[Row]) -> Self:
        """It takes the form that most references have."""
        bound = super().bound_to(rows)
        forms = Counter(form for row in rows if (form := self.form or reading.form_of(self.viewed(row))))
        if not forms:
            raise InputError(
                "it compares JSON, tool calls or SQL, and no row's reference is one of those.\n"
                'If they are, set form = "json", "calls" or "sql". For prose, choose another metric.'
            )
        return replace(bound, form=max(sorted(forms), key=forms.__getitem__))

    def targets(self, row: Row) -> tuple[str, ...]:
        form, references = self.form or reading.form_of(row), super().targets(row)
        if form == "calls":
            return reading.call_references(row, references)
        return reading.json_references(row, references) if form == "json" else references

    def diff(self, row: Row) -> Diff | None:
        """How the row differs from its closest reference, with each difference marked excused or not.

        ``None`` if the row has no reference that can be read.
        """
        try:
            return self._closest(self.viewed(row))
        except Unreadable:
            return None

    def score_row(self, row: Row) -> Score:
        try:
            diff = self._closest(row)
        except Unreadable as error:
            return Score(None, str(error))
        if diff.passed:
            return Score(1)
        key = misspelt_key(diff, self._allowances)
        return Score(0, summary(diff) + (f'; is "{key}" in "allow" misspelt?' if key else ""))

    def learns(self) -> Learning | None:
        return "to adjust" if self.allow is None else None

    def learner(self, rows: Sequence[Row], masked: Sequence[Row]) -> "FieldLearner":
        from calibrate.optimizer.fields import FieldLearner

        def diffs(row: Row) -> list[Diff]:
            try:
                return self._diffs(row)
            except Unreadable:
                return []

        found = list(map(diffs, rows))
        shown = [
            same if row == safe else diffs(safe) for same, row, safe in zip(found, rows, masked, strict=True)
        ]
        inputs = [row.input_key() or row.texts("reference") for row in rows]
        return FieldLearner.of(found, shown, inputs, is_sql=self.form == "sql")

    def frozen(self, learner: "FieldLearner", learnt: "LearntTable") -> Self:
        return replace(self, allow=write_table(learnt.allowances))

    def _closest(self, row: Row) -> Diff:
        diffs = (excused(diff, self._allowances) for diff in self._diffs(row))
        return min(diffs, key=lambda diff: (len(diff.faults), len(diff.differences)))

    def _diffs(self, row: Row) -> list[Diff]:
        """One for each reference that can be read. With none, it raises ``Unreadable``."""
        if not (targets := self.targets(row)):
            way_out = '. If no call is right, write "[]", as text' if self.form == "calls" else ""
            raise Unreadable(f"the row has no {self.needs()}{way_out}")
        form = self.form or reading.form_of(row) or "json"
        diffs, errors = [], []
        for target in targets:
            try:
                diffs.append(self._against(row, target, form))
            except Unreadable as error:
                errors.append(f"in the {self.needs()}, {error}")
        if not diffs:
            raise Unreadable(errors[0])
        return diffs

    def _against(self, row: Row, target: str, form: Form) -> Diff:
        if form == "sql":
            from calibrate.text.structure import sql

            return sql.compare_texts(row.output, target, self.dialect)
        expected = reading.wanted_calls(target) if form == "calls" else json_.parse(target, extract=True)
        try:
            got = (
                reading.every_call(row)
                if form == "calls"
                else json_.parse(row.output, self.extract is not False)
            )
        except Unreadable as error:
            return Diff(error=str(error))
        return compare(got, expected)
