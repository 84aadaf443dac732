"""Whether a scorer, a model or the golden set has changed since the fit."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, Literal

from calibrate.display import count
from calibrate.errors import InputError
from calibrate.files import shown
from calibrate.goldens import Row, labels_digest
from calibrate.scorers import Metric
from calibrate.scorers.custom.column import Column
from calibrate.tolerances import Tolerances
from calibrate.tolerances.approved import ApprovedAnswers, baseline_rows
from calibrate.tolerances.moved import Moved, moved_verdicts
from calibrate.tolerances.storage import format_1
from calibrate.tolerances.storage.evidence import mark, seal
from calibrate.tolerances.tolerances import golden_rows

GoldensState = Literal["unchanged", "changed", "missing", "unreadable", "unknown"]


@dataclass(frozen=True)
class Staleness:
    lines: list[str]
    #: Changes to the scorers behind the verdicts. All but the corrected stop ``check`` and test runs.
    scorers: list[str] = field(default_factory=list)
    #: Changes to advisory checks, and to metrics that the rule does not use.
    other_scorers: list[str] = field(default_factory=list)
    goldens: GoldensState = "unknown"
    edited: bool = False
    corrected: list[str] = field(default_factory=list)
    #: The golden rows whose verdict the corrections are known to have moved.
    moved: list[dict[str, str]] = field(default_factory=list)
    #: Whether the baseline no longer has the answers that labelled rows were compared with.
    baseline_changed: bool = False

    @property
    def stops_tests(self) -> bool:
        return any(change not in self.corrected for change in self.scorers)

    @property
    def changed(self) -> bool:
        return bool(self.scorers or self.other_scorers or self.baseline_changed) or self.goldens not in (
            "unchanged",
            "unknown",
        )

    def to_dict(self) -> dict[str, Any]:
        return {
            "changed": self.changed,
            "stops_tests": self.stops_tests,
            "scorers": self.scorers,
            "other_scorers": self.other_scorers,
            "goldens": self.goldens,
            "baseline_changed": self.baseline_changed,
            "edited": self.edited,
            "corrected": self.corrected,
            "moved": self.moved,
        }


def describe(tolerances: Tolerances, *, replay: bool = True) -> Staleness:
    """Compare the fit's record with today. No user's code runs, and only a correction has rows scored."""
    if not tolerances.thresholds:
        return Staleness(
            [f"Only {count(len(tolerances.checks), 'fixed check')}: there is no fit to go stale."]
        )
    scorers, others = tolerances.changes(), tolerances.changes(unused=True)
    state, about_goldens = _goldens(tolerances)
    rerecorded = state == "unchanged" and baseline_changed(tolerances)
    if rerecorded and tolerances.baseline:
        about_goldens += [
            f"Baseline {shown(tolerances.baseline)}: changed. Tests still run.",
            "  Labelled rows were compared with answers that it no longer has, so their verdicts may move.",
        ]
    status = tolerances.fitted.status
    lines = [f"Rule: {tolerances.rule}" + (f" ({status})" if status else "")]
    if tolerances.edited:
        lines.append("The rule or a check was edited after the fit, so the fit's figures no longer apply.")
    corrected, moved = [change for change in scorers if change in tolerances.corrected], Moved([])
    if scorers != corrected:
        lines += ["Scorers: changed. No output can be judged until you recalibrate.", *_items(scorers)]
    elif corrected:
        moved = Moved(["Without the golden set of the fit, verdicts that moved cannot be listed."])
        if state == "unchanged" and replay and not rerecorded:
            moved = moved_verdicts(tolerances, golden_rows(tolerances))
        lines += ["Scorers: corrected by an upgrade. Tests still run.", *_items(corrected), *moved.lines]
    if others:
        lines += ["Scorers that decide no verdict: changed. Tests still run.", *_items(others)]
    if not scorers and not others:
        lines.append("Scorers and models: unchanged.")
    return Staleness(
        lines + about_goldens, scorers, others, state, tolerances.edited, corrected, moved.rows, rerecorded
    )


def baseline_changed(tolerances: Tolerances) -> bool:
    """Whether the rows of an unchanged golden set would now get other approved answers than in the fit."""
    if tolerances.fitted.answers is None:
        return False
    try:
        recorded = baseline_rows(tolerances.baseline)
    except InputError:
        return True
    approved = ApprovedAnswers(golden_rows(tolerances), recorded, tolerances.fitted.tags)
    return approved.digest() != tolerances.fitted.answers


def _goldens(tolerances: Tolerances) -> tuple[GoldensState, list[str]]:
    path, evidence = tolerances.goldens, tolerances.fitted
    if path is None or evidence.hash is None:
        return "unknown", ["Golden set: the fit recorded no file, so there is nothing to compare."]
    name = f"Golden set {shown(path)}"
    if not path.exists():
        return "missing", [f"{name}: missing. If it moved, mend `goldens` under [evidence]. Tests still run."]
    try:
        rows = golden_rows(tolerances)
    except InputError as error:
        return "unreadable", [f"{name}: cannot be read. Tests still run.", f"  {error}"]
    labels = [row.label for row in rows]
    waiting = [f"  {count(labels.count(None), 'row')} still to label."] if None in labels else []
    if labels_digest(format_1.rows_as_fitted(evidence, rows)) == evidence.hash:
        if evidence.columns not in (None, columns_digest(rows, _metrics(tolerances))):
            return "changed", [f"{name}: changed. Tests still run.", "  A column's numbers moved.", *waiting]
        return "unchanged", [f"{name}: unchanged.", *waiting]
    before, now = (evidence.passing, evidence.failing), (labels.count("pass"), labels.count("fail"))
    what = "A labelled row was edited, or labels were swapped."
    if now != before and None not in before:
        what = f"It had {before[0]} passing and {before[1]} failing rows, and now has {now[0]} and {now[1]}."
    return "changed", [f"{name}: changed. Tests still run.", f"  {what}", *waiting]


def columns_digest(rows: Iterable[Row], metrics: Iterable[Metric]) -> str | None:
    """The labels' digest leaves out a row's own fields, some of which ``column:`` metrics read."""
    labelled = [row for row in rows if row.label]
    columns = [metric.score(labelled) for metric in metrics if isinstance(metric.scorer, Column)]
    lines = (
        repr((mark(row), [column[index].value for column in columns])) for index, row in enumerate(labelled)
    )
    return seal(sorted(lines)) if columns else None


def _metrics(tolerances: Tolerances) -> list[Metric]:
    tuned = [t.metric for t in tolerances.thresholds.values() if t.signature.get("column")]
    return tuned + [check.metric for check in tolerances.checks]


def _items(changes: list[str]) -> list[str]:
    return [f"  - {change}" for change in changes]
