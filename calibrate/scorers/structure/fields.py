"""An output compared with its reference part by part."""

from dataclasses import dataclass

from calibrate.goldens.row import TOOL_CALLS, Row
from calibrate.scorers.base import YES, PairScorer, Score
from calibrate.scorers.structure.tool_calls import calls_of
from calibrate.text import json_
from calibrate.text.calls import calls_written
from calibrate.text.json_ import NotJson
from calibrate.text.structure import Diff, compare, describe


@dataclass(frozen=True, kw_only=True)
class Fields(PairScorer):
    """The output's JSON or tool calls agree with the reference's, part by part."""

    reads = "reply"
    default_bounds = YES
    usual_fields = ("reference",)

    def extra_keys(self) -> tuple[str, ...]:
        return (TOOL_CALLS,)

    def diff(self, row: Row) -> Diff | None:
        """How the row differs from its closest reference, with each difference marked excused or not.

        ``None`` if the row has no reference that can be read.
        """
        diffs = [diff for target in self.targets(row) if (diff := _against(self.viewed(row), target))]
        return min(diffs, key=lambda diff: len(diff.faults), default=None)

    def score_row(self, row: Row) -> Score:
        diff = self.diff(row)
        if diff is None:
            return Score(None, "the row has no reference in JSON")
        return Score(float(diff.passed), diff.error or "; ".join(map(describe, diff.faults[:5])))


def _against(row: Row, target: str) -> Diff | None:
    has_calls = TOOL_CALLS in row.extra or '"arguments"' in target
    try:
        expected = calls_written(target) if has_calls else json_.parse(target, extract=True)
    except NotJson:
        return None
    try:
        return compare(calls_of(row) if has_calls else json_.parse(row.output, extract=True), expected)
    except NotJson as error:
        return Diff(error=str(error))
