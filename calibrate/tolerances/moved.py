"""Which golden verdicts have moved since the fit, because an upgrade corrected a scorer."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from calibrate.display import count, excerpt
from calibrate.errors import CalibrateError
from calibrate.goldens import Row
from calibrate.tolerances.check import has_tag
from calibrate.tolerances.storage.evidence import are_marked
from calibrate.tolerances.tolerances import Tolerances, rule_metrics
from calibrate.tolerances.verdict import Verdict

WORDS = {True: "pass", False: "fail", None: "unscored"}

_SHOWN = 20
_KINDS = {"false_pass": ("fail", "False passes"), "false_fail": ("pass", "False fails")}


@dataclass(frozen=True)
class Moved:
    lines: list[str]
    #: The id and both verdicts of each row that is known to have moved.
    rows: list[dict[str, str]] = field(default_factory=list)


def moved_verdicts(tolerances: Tolerances, goldens: Sequence[Row]) -> Moved:
    """``goldens`` are the rows of the fit, unchanged."""
    metrics = rule_metrics(tolerances) + [check.metric for check in tolerances.checks]
    if costly := [metric.name for metric in metrics if metric.scorer.costly]:
        return Moved([f"Verdicts that moved are not listed, since that would run {', '.join(costly)}."])
    if tolerances.fitted.rule is None:
        return Moved(["The file has no record of this rule's golden verdicts, so none can be compared."])
    rows = [row for row in goldens if row.label and has_tag(row, tolerances.fitted.tags)]
    try:
        verdicts = tolerances.score_and_judge(rows)
    except CalibrateError as error:
        return Moved([f"The golden rows could not be judged again: {error.summary}"])
    before = verdicts_at_the_fit(tolerances, rows)
    if before is None:
        return _from_counts(tolerances, verdicts)
    moved = [(was, now) for was, now in zip(before, verdicts, strict=True) if was != now.passed]
    if not moved:
        return Moved(["No golden verdict moved."])
    lines = [f"{count(len(moved), 'golden verdict')} moved:", *flip_lines(moved)]
    return Moved(lines, [_entry(*pair) for pair in moved])


def flip_lines(flips: Sequence[tuple[bool | None, Verdict]]) -> list[str]:
    """A line for each earlier verdict and today's."""
    return _capped([_line(now, f"{WORDS[was]} -> {WORDS[now.passed]}") for was, now in flips])


def verdicts_at_the_fit(tolerances: Tolerances, rows: Sequence[Row]) -> list[bool | None] | None:
    """Each row's verdict as the file records it, or ``None`` if that does not give the fit's counts."""
    fitted = tolerances.fitted
    marked = zip(rows, are_marked(rows, fitted.misjudged), are_marked(rows, fitted.unscored), strict=True)
    verdicts = [None if unscored else (row.label == "pass") != wrong for row, wrong, unscored in marked]
    outcomes = [(str(row.label), passed) for row, passed in zip(rows, verdicts, strict=True)]
    counts = {key: outcomes.count((label, label == "fail")) for key, (label, _) in _KINDS.items()}
    return verdicts if counts | {"unscored": verdicts.count(None)} == fitted.rule else None


def _from_counts(tolerances: Tolerances, verdicts: Sequence[Verdict]) -> Moved:
    """A row is known to have moved only where the fit counted no error of its kind."""
    counts = tolerances.fitted.rule or {}
    lines = ["The file holds only counts of the fit's errors. Any row that is newly wrong is among these:"]
    known = []
    for key, (label, title) in _KINDS.items():
        wrong = [each for each in verdicts if each.row.label == label and each.passed != (label == "pass")]
        before, now = counts.get(key), sum(each.passed is not None for each in wrong)
        lines.append(f"{title}: {before} at the fit, {now} now.")
        if before == 0 and not counts.get("unscored"):
            lines += flip_lines([(label == "pass", each) for each in wrong])
            known += [_entry(label == "pass", each) for each in wrong]
        else:
            lines += _capped([_line(each, f"now {WORDS[each.passed]}") for each in wrong])
    return Moved(lines, known)


def _entry(was: bool | None, now: Verdict) -> dict[str, str]:
    return {"id": now.id, "was": WORDS[was], "now": WORDS[now.passed]}


def _line(verdict: Verdict, outcome: str) -> str:
    row = verdict.masked_row
    return f'  {excerpt(row.id, 30)}: {outcome}, labelled {row.label}: "{excerpt(row.output, 50)}"'


def _capped(lines: list[str]) -> list[str]:
    return lines[:_SHOWN] + ([f"  and {len(lines) - _SHOWN:,} more"] if len(lines) > _SHOWN else [])
