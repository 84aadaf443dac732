"""What a new fit moved, and which golden rows it judges differently."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Literal, NamedTuple

from calibrate.display import count, excerpt
from calibrate.errors import CalibrateError
from calibrate.goldens import Row
from calibrate.tolerances import Tolerances, Verdict
from calibrate.tolerances.check import has_tag
from calibrate.tolerances.masking import masked_row
from calibrate.tolerances.moved import WORDS, flip_lines, verdicts_at_the_fit
from calibrate.tolerances.tolerances import rule_metrics


class Change(NamedTuple):
    """A line for a person to read. A short screen has the summaries, and a few of the flipped rows."""

    text: str
    kind: Literal["summary", "detail", "row"] = "detail"


def describe_changes(old: Tolerances, new: Tolerances, rows: Sequence[Row]) -> list[Change]:
    """Nothing when the two would judge alike and rest on the same evidence."""
    changes = [
        *map(Change, _rule(old, new)),
        *(Change(line, "summary") for line in (*_evidence(old, new), *_checks(old, new))),
        *map(Change, _thresholds(old, new)),
    ]
    if _identity(old) != _identity(new):
        changes += _flips(old, new, [row for row in rows if row.label])
    return changes


def _identity(tolerances: Tolerances) -> object:
    rule = tolerances.rule
    signatures = [tolerances.thresholds[name].signature for name in sorted(rule.names)]
    checks = [check.to_table() for check in tolerances.checks]
    return str(rule), signatures, checks, _stale(tolerances)


def _stale(tolerances: Tolerances) -> list[str]:
    try:
        return tolerances.changes()
    except CalibrateError as error:
        return [error.summary.rstrip(".")]


def _rule(old: Tolerances, new: Tolerances) -> list[str]:
    return [] if str(old.rule) == str(new.rule) else [f"Rule was: {old.rule}", f"Rule now: {new.rule}"]


def _checks(old: Tolerances, new: Tolerances) -> list[str]:
    before, after = ([repr(check) for check in tolerances.checks] for tolerances in (old, new))
    removed = [f"Removed: {excerpt(check, 200)}" for check in before if check not in after]
    return removed + [f"Added: {excerpt(check, 200)}" for check in after if check not in before]


def _evidence(old: Tolerances, new: Tolerances) -> list[str]:
    def facts(tolerances: Tolerances) -> dict[str, str]:
        evidence = tolerances.fitted
        accuracy = evidence.held_out.balanced_accuracy
        known = {
            "Labelled rows": evidence.rows,
            "Held-out balanced accuracy": None if accuracy is None else f"{accuracy:.0%}",
            "Status": evidence.status,
        }
        return {name: str(value) for name, value in known.items() if value is not None}

    before = facts(old)
    return [
        f"{name}: {before[name]} -> {now}" for name, now in facts(new).items() if before.get(name, now) != now
    ]


def _thresholds(old: Tolerances, new: Tolerances) -> list[str]:
    lines = []
    for name, now in new.thresholds.items():
        if (was := old.thresholds.get(name)) is None:
            continue
        keys = dict.fromkeys([*was.signature, *now.signature])
        pairs = {key: [excerpt(str(t.signature.get(key, "unset")), 200) for t in (was, now)] for key in keys}
        moved = [f"{key} {before} -> {after}" for key, (before, after) in pairs.items() if before != after]
        if was.bounds != now.bounds:
            moved.append(f"was {was.bounds or 'without a threshold'}, now {now.bounds or 'without one'}")
        if moved:
            lines.append(f"{name}: {'; '.join(moved)}")
    if added := [name for name in new.thresholds if name not in old.thresholds]:
        lines.append(f"New metrics: {', '.join(added)}")
    if dropped := [name for name in old.thresholds if name not in new.thresholds]:
        lines.append(f"Metrics no longer fitted: {', '.join(dropped)}")
    return lines


def _flips(old: Tolerances, new: Tolerances, rows: Sequence[Row]) -> list[Change]:
    stale, before = _stale(old), None
    if stale and (old.fitted.hash, old.fitted.tags) == (new.fitted.hash, new.fitted.tags):
        rows = [row for row in rows if has_tag(row, old.fitted.tags)]
        before = verdicts_at_the_fit(old, rows)
    if stale and before is None:
        return [Change(f"The old rule cannot be replayed to find flipped rows: {stale[0]}.")]
    try:
        if costly := _costly(new if stale else old, new):
            text = f"Flipped rows are not listed, since that would run {', '.join(costly)} on every row."
            return [Change(text, "summary")]
        pairs = zip(before or [each.passed for each in old.replay(rows)], new.replay(rows), strict=True)
    except CalibrateError as error:
        return [Change(f"The old rule cannot be replayed to find flipped rows: {error.summary}")]
    flipped = [(was, now) for was, now in pairs if was != now.passed]
    if not flipped:
        return [Change("No golden row flips.", "summary")]
    checks = (*old.checks, *new.masking_checks)
    flipped = [(was, replace(now, row=masked_row(now.row, checks))) for was, now in flipped]
    flipped.sort(key=lambda pair: _right(pair[1]))
    fixed = sum(_right(now) for _, now in flipped)
    heading = f"Flipped: {count(len(flipped), 'golden row')}, {fixed} for the better."
    return [Change(heading, "summary"), *(Change(line, "row") for line in flip_lines(flipped))]


def _costly(old: Tolerances, new: Tolerances) -> list[str]:
    """Scorers that a replay must not run again, since they may cost money or have effects.

    One that the new fit has just run on these rows is fine if it keeps its results.
    """
    fitted = [t.metric.scorer for t in new.thresholds.values()] + [c.metric.scorer for c in new.checks]
    metrics = rule_metrics(old) + rule_metrics(new)
    metrics += [check.metric for check in (*old.checks, *new.checks)]
    return sorted(
        {
            m.name
            for m in metrics
            if m.scorer.costly and not (m.scorer in fitted and getattr(m.scorer, "cache", True))
        }
    )


def _right(verdict: Verdict) -> bool:
    return WORDS[verdict.passed] == verdict.row.label
