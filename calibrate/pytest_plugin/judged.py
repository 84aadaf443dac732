"""The verdicts of one test."""

import os
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from calibrate.goldens.bookkeeping import LABEL_FIELDS
from calibrate.tolerances import Finding, Rule, Tolerances, Verdict
from calibrate.tolerances.asserting.rate_gate import broke_a_check, leaked
from calibrate.tolerances.verdict import is_checked

_KEPT = 100
_NEAR = 0.05
_WORST_FIRST = ("unscored", "failed", "unchecked", "passed")
_OUTCOMES = {True: "passed", False: "failed", None: "unscored"}
# These were about another output, or about another run's view of this one.
_NOT_RECORDED = ("id", "note", *LABEL_FIELDS)


class Judged:
    def __init__(self, root: Path, *, keep_rows: bool) -> None:
        self._root, self._keep_rows = root, keep_rows
        self._counts: dict[str, Counter[str]] = {}
        self._near: list[dict[str, Any]] = []
        self._rows: list[dict[str, Any]] = []
        self.first: list[Verdict] = []
        #: What a failed assertion was about: the worst verdict of the latest batch.
        self.last: Verdict | None = None
        self.checked = self.leaked = self.broke_a_check = self.has_context = False
        #: What a baseline had to say.
        self.lines: list[str] = []

    def add(self, tolerances: Tolerances, verdicts: Sequence[Verdict]) -> None:
        counts: Counter[str] = Counter()
        if tolerances.judges_outputs or not tolerances.awaits_fit:  # Otherwise there is no pass rate.
            counts = self._counts.setdefault(self._name(tolerances.path), counts)
        for verdict in verdicts:
            counts[_outcome(verdict)] += 1
            self.checked |= is_checked(verdict)
            self.leaked |= leaked(verdict)
            self.has_context |= bool(verdict.row.context)
            self.broke_a_check |= broke_a_check(verdict)
            if near := near_miss(tolerances.rule, verdict):
                counts["near"] += 1
                if len(self._near) < _KEPT:
                    id = verdict.masked_row.id
                    self._near.append({"margin": near[0], "text": near[1].comparison(), "id": id})
            if self._keep_rows:
                row = verdict.masked_row.to_dict()
                self._rows.append({key: value for key, value in row.items() if key not in _NOT_RECORDED})
        self.last = min(verdicts, key=lambda v: _WORST_FIRST.index(_outcome(v)), default=self.last)
        self.first += verdicts[: _KEPT - len(self.first)]

    def to_dict(self) -> dict[str, Any]:
        near = self._near if len(self.first) > 1 else [entry | {"id": None} for entry in self._near]
        return {
            "counts": self._counts,
            "near": near,
            "rows": self._rows,
            "lines": self.lines,
            "leaked": self.leaked,
        }

    def properties(self) -> list[tuple[str, Any]]:
        """The scores for JUnit XML. They hold none of the rows' text."""
        if len(self.first) == 1:
            return _properties("calibrate", self.first[0])
        counts = sum(self._counts.values(), Counter[str]())
        total = sum(counts[outcome] for outcome in _OUTCOMES.values())
        each = [pair for n, v in enumerate(self.first, 1) for pair in _properties(f"calibrate.{n}", v)]
        rate = [("calibrate.outputs", total), ("calibrate.pass_rate", counts["passed"] / (total or 1))]
        return rate + each

    def _name(self, path: Path | None) -> str:
        if path is None:
            return "checks in code"
        path = Path(os.path.realpath(path))
        return (path.relative_to(self._root) if path.is_relative_to(self._root) else path).as_posix()


def _outcome(verdict: Verdict) -> str:
    return _OUTCOMES[verdict.passed] if is_checked(verdict) else "unchecked"


def near_miss(rule: Rule, verdict: Verdict) -> tuple[float, Finding] | None:
    """The margin and the finding, if a small change of score would turn the verdict either way."""
    if verdict.passed is None:
        return None
    deciding = [f for f in verdict.findings if f.required and f.passed is verdict.passed]
    margins = [(_margin(rule, finding), finding) for finding in deciding]
    closest = (min if verdict.passed else max)(margins, key=lambda pair: pair[0], default=None)
    return closest if closest and closest[0] <= _NEAR else None


def _margin(rule: Rule, finding: Finding) -> float:
    """The distance to the nearest bound, as a share of the bound or of the room that good outputs have."""
    sides = list(finding.bounds.to_table().values())
    # A yes-or-no check sits on its bound whenever it passes.
    if finding.value is None or (finding.fixed and finding.value in (0, 1)):
        return 1.0
    typical = {clause.name: clause.typical_score for clause in rule.clauses}.get(finding.name)
    if typical is not None:
        scale = 2 * abs(typical - sides[0])
    else:
        scale = sides[1] - sides[0] if len(sides) == 2 else abs(sides[0])
    return min(abs(finding.value - side) for side in sides) / scale if scale else 1.0


def _properties(prefix: str, verdict: Verdict) -> list[tuple[str, Any]]:
    values = {finding.name: finding.value for finding in verdict.findings} | dict(verdict.scores)
    scores = [(f"{prefix}.score.{name}", value) for name, value in values.items() if value is not None]
    failed = [(f"{prefix}.failed", ", ".join(verdict.failed))] if verdict.failed else []
    stage = [(f"{prefix}.stage", verdict.stage)] if verdict.stage else []
    return [(f"{prefix}.verdict", _outcome(verdict)), *stage, *failed, *scores]
