"""What a check found about one output."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any

from calibrate.display import number, printable
from calibrate.goldens.row import Row
from calibrate.stats.bounds import Bounds
from calibrate.tolerances.masking import masked_name, masked_reasons, masked_row

if TYPE_CHECKING:
    from calibrate.tolerances.check import Check

_SHOWN_CHARACTERS = 2000


@dataclass(frozen=True, slots=True)
class Finding:
    """One score held against its bounds: the blend, a tuned metric or a fixed check."""

    name: str
    value: float | None
    bounds: Bounds
    #: The scorer's explanation. It may quote the row's text.
    detail: str = ""
    required: bool = True
    fixed: bool = False
    #: In words, the value and bounds are divided by this, as they are in the printed rule.
    scale: float = 1
    #: Whether it is the finding, passed or not, of a required leak check that no pass rate may forgive.
    leak: bool = False
    #: The sentence that the scorer objects to most, if it knows one. It is not masked, so never show it.
    sentence: str = field(default="", repr=False, compare=False)
    #: Whether it is the second stage's, which decides in place of the rule's clauses.
    second_stage: bool = False

    @property
    def passed(self) -> bool | None:
        return None if self.value is None else bool(self.bounds.contains(self.value))

    def comparison(self) -> str:
        """The score and its bound, with none of the row's text."""
        stage = " in the second stage" if self.second_stage else ""
        if self.value is None:
            return f"{self.name} could not be scored{stage}"
        if self.scale != 1:
            divided = Finding(self.name, self.value / self.scale + 0.0, self.bounds.divided(self.scale))
            return divided.comparison()
        shown = number(self.value)
        if self.bounds.contains(float(shown)) != self.passed:
            shown = repr(self.value)
        bounds = str(self.bounds)
        for side in self.bounds.to_table().values():
            if float(rounded := f"{side:.10g}") != side and abs(self.value - side) <= abs(side) * 1e-9:
                bounds = bounds.replace(rounded, repr(side))
        return f"{self.name} is {shown} ({'meets' if self.passed else 'needs'} {bounds}{stage})"

    def __str__(self) -> str:
        return self.comparison() + (f": {printable(self.detail)}" if self.detail else "")


@dataclass(frozen=True, slots=True)
class Verdict:
    """The result for one row. It is true only when the output passed.

    All that it says is masked. ``row`` is the row as it was given, and ``masked_row`` the one to show.
    """

    row: Row
    scores: Mapping[str, float | None]
    findings: tuple[Finding, ...]
    #: The tolerances' checks. What the leak checks among them catch is masked.
    checks: tuple["Check", ...] = field(default=(), compare=False)
    #: Whether another tool applies the rest of the rule, so that the output is judged even with no finding.
    is_part: bool = field(default=False, compare=False)
    #: Which stage gave the verdict, 1 or 2. ``None`` if the rule has no second stage.
    stage: int | None = None
    #: In the second stage, the findings of the clauses that were too near their cut to decide.
    deferred: tuple[Finding, ...] = ()

    def __post_init__(self) -> None:
        details = [finding.detail for finding in self.findings]
        if (shown := masked_reasons(details, self.row, self.checks)) != details:
            findings = (replace(each, detail=text) for each, text in zip(self.findings, shown, strict=True))
            object.__setattr__(self, "findings", tuple(findings))

    @property
    def id(self) -> str:
        return self.row.id

    @property
    def masked_row(self) -> Row:
        """The row to print or report."""
        return masked_row(self.row, self.checks)

    @property
    def passed(self) -> bool | None:
        """``None`` when nothing failed, but something required has no score or nothing required applied."""
        return within_bounds(self) if is_checked(self) else None

    @property
    def failed(self) -> tuple[str, ...]:
        """The criteria and required checks that it missed. Without criteria, the rule's own clauses."""
        return tuple(found.name for found in self.findings if found.required and found.passed is False)

    @property
    def reason(self) -> str:
        """What went wrong, in words that a person or a model can act on; for a pass, the scores."""
        notes = [
            str(finding) if finding.required else f"(advisory) {finding}"
            for finding in self.findings
            if not finding.passed
        ]
        if within_bounds(self):
            notes = [finding.comparison() for finding in self.findings if finding.passed] + notes
        if notes and not is_checked(self):
            notes.append("no required check applies")
        return "; ".join(notes) or "no check applies to this row's tags"

    @property
    def reason_without_text(self) -> str:
        """The scores and bounds of ``reason``, with nothing that quotes the row."""
        shown = [finding for finding in self.findings if within_bounds(self) or not finding.passed]
        notes = [("" if f.required or f.passed else "(advisory) ") + f.comparison() for f in shown]
        return "; ".join(notes) or self.reason

    def to_dict(self) -> dict[str, Any]:
        """The line that ``check --json`` prints."""
        return {
            "id": masked_name(self.id, self.row, self.checks),
            "passed": self.passed,
            "failed": list(self.failed),
            "scores": dict(self.scores),
            "reason": self.reason,
            **({"stage": self.stage} if self.stage else {}),
        }

    def explain(self, *, text: bool = True) -> str:
        """Every score beside its bound, then the row's texts unless ``text`` is false."""
        marks = {True: "pass", False: "FAIL", None: "????"}
        lines = [
            f"  {marks[finding.passed]}  {finding if text else finding.comparison()}"
            + ("" if finding.required else " (advisory)")
            for finding in self.findings
        ]
        listed = {finding.name for finding in self.findings}
        parts = [f"{k} {number(v)}" for k, v in self.scores.items() if k not in listed and v is not None]
        if parts:
            lines.append(f"  scores:    {', '.join(parts)}")
        if text:
            row = self.masked_row
            texts = [(name, t) for name in ("input", "reference", "context") for t in row.texts(name)]
            lines += [_labelled(name, value) for name, value in [*texts, ("output", row.output)]]
        return "\n".join(lines)

    def __bool__(self) -> bool:
        return self.passed is True

    def __repr__(self) -> str:
        return f"Verdict(passed={self.passed}, reason={self.reason!r})"


def is_checked(verdict: Verdict) -> bool:
    """Whether the rule or a required check applied to the output."""
    return verdict.is_part or any(finding.required for finding in verdict.findings)


def within_bounds(verdict: Verdict) -> bool | None:
    """Like ``passed``, but true where nothing required applied: for a verdict that is not the last word."""
    outcomes = [finding.passed for finding in verdict.findings if finding.required]
    if False in outcomes:
        return False
    return None if None in outcomes else True


def _labelled(name: str, text: str) -> str:
    left_out = len(text) - _SHOWN_CHARACTERS
    shown = text if left_out <= 0 else f"{text[:_SHOWN_CHARACTERS]}… ({left_out:,} more characters)"
    return f"  {name + ':':<11}" + (printable(shown).replace("\n", "\n" + " " * 13) or "(empty)")
