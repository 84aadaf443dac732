"""Measuring drift: the anchor's outputs are scored again, so a refit or a change of inputs does not count."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from calibrate.errors import InputError
from calibrate.files import shown
from calibrate.goldens import Row
from calibrate.importers.read import iter_stored_rows
from calibrate.observers import unobserved
from calibrate.regression.decision import decide
from calibrate.regression.history.log import History, anchor_file, read_history
from calibrate.regression.history.ownership import require_own_history, unmarked
from calibrate.regression.limits.budgets import Spending
from calibrate.regression.limits.drift import Drift, Drifted, Outcome
from calibrate.regression.measure import Result, measure
from calibrate.regression.measurements import Example, Measurements
from calibrate.regression.origin import Origin
from calibrate.regression.pairing import UnpairedError
from calibrate.regression.people.labels import Labels, reviewed_rows
from calibrate.regression.rows import StoredRun
from calibrate.regression.scored_runs import score_runs
from calibrate.stats.trend import has_fallen
from calibrate.tolerances import Tolerances
from calibrate.tolerances.gate_settings import RULE_SHARE, GateSettings

_EXAMPLES = 3


def with_drift(found: Result, baseline: Path) -> Result:
    """A comparison with a baseline, with the run's drift from that baseline's anchor."""
    history, drift = read_history(baseline), Drift()
    if anchor_file(baseline).exists():
        rows = map(found.runs.new.given, found.runs.new.rows)
        with found.runs.results.in_use():
            anchored = measured(found.tolerances, anchor_rows(baseline), rows, found.settings, baseline)
        if anchored:
            drift = drift_of(anchored, history, found)
            if found.runs.results:
                gaps = found.gaps.with_unjudged_of(anchored.gaps)
                found = replace(found, runs=replace(found.runs, gaps=gaps))
        else:
            unpaired = f"{shown(anchor_file(baseline))} has none of these inputs, so no drift was measured."
            history = history._replace(problems=[*history.problems, unpaired])
    if not drift.outcome and not history.problems:
        return found
    return replace(found, runs=replace(found.runs, drift=drift._replace(problems=history.problems)))


def anchor_rows(baseline: Path) -> list[Row]:
    require_own_history(baseline)
    path = anchor_file(baseline)
    try:
        return list(map(unmarked, iter_stored_rows(Path(shown(path)))))
    except InputError as error:
        raise InputError(
            f"{error}\nThis file holds the last reviewed run. Restore it from git, or delete it to measure "
            "drift from the baseline."
        ) from None


def measured(
    tolerances: Tolerances, old: Iterable[Row], new: Iterable[Row], settings: GateSettings, baseline: Path
) -> Measurements | None:
    """Two runs, with the labels of the baseline's reviews. ``None`` if they share no input."""
    before, after = (StoredRun(rows, tolerances.masking_checks) for rows in (old, new))
    labelled = reviewed_rows([baseline])
    # A test's report counts the outputs that it checked, and this is not a second check of them.
    try:
        with unobserved():
            runs = score_runs(tolerances, before, after, settings, labelled)
    except UnpairedError:
        return None
    return measure(Measurements, runs, runs.labels, Origin((baseline,)))


def drift_of(found: Measurements, history: History, step: Measurements) -> Drift:
    """``found`` compares the anchor with a run, and ``step`` the baseline with that run."""
    steps = history.since_anchor
    # A baseline whose scores did not move gave chance no further try.
    changes = [record.change or 0.0 for record in steps if record.change != 0]
    if not step.worse and not step.better:
        changes = changes[:-1]  # The run is the baseline again, which is then no evidence of its own.
    outcome = _outcome(found, changes[1:], len(changes))
    drift = Drift(
        len(steps), outcome, ids=tuple(each.id for each in found.worsened), over_budget=over_ratio(found)
    )
    if drift.is_beyond_chance and found.settings.text:
        drift = drift._replace(examples=list(map(_drifted, found.examples[:_EXAMPLES])))
    if not found.has_pass_rate:
        return drift
    rates = found.overall.old_pass_rate, found.overall.new_pass_rate
    return drift._replace(pass_rates=rates, change=found.change.mean)


def _drifted(example: Example) -> Drifted:
    name = example.compared.id if example.input_is_context or not example.input else example.input
    return Drifted(name, example.old, example.new)


def over_ratio(found: Measurements) -> list[Spending]:
    return [
        each for each in found.runs.spendings if each.budget.statistic == "ratio" and each.outcome == "over"
    ]


def is_no_worse_by_review(found: Measurements) -> bool:
    people = found.people
    if people is None or not people.reviewed or not (people.outcome == "no worse" or not people.unread):
        return False
    return not any(failure.kind in ("regression", "review") for failure in decide(found).failures)


def _outcome(found: Measurements, changes: Sequence[float], steps: int) -> Outcome:
    by_scores = _by_scores(found, changes, steps)
    if not (found.people and found.people.reviewed):
        return by_scores
    # A review that has begun must decide. Its first few labels would otherwise lift the drift.
    runs = found.runs
    unlabelled = measure(Measurements, runs, Labels([], runs.old, runs.new, ()), found.origin)
    if by_scores == "within" and (by_scores := _by_scores(unlabelled, changes, steps)) == "within":
        return by_scores
    if is_no_worse_by_review(found):
        return "settled"
    return "fell" if found.people.outcome == "worse" else by_scores


def _by_scores(found: Measurements, changes: Sequence[float], steps: int) -> Outcome:
    decision, alpha = decide(found), found.settings.alpha
    if decision.verdict == "worse":
        of_scores = found.change.p_value if found.change.mean < 0 else 1.0
        p_value = min(of_scores / RULE_SHARE, found.crossings.paired_test.p_value / (1 - RULE_SHARE))
        if has_fallen(p_value, changes, steps, alpha):
            return "fell" if any(each.kind == "regression" for each in decision.failures) else "changed"
    if agreement := found.agreement:
        tests = [
            test
            for test in (agreement.facts_test, agreement.recall_test)
            if test.shows(alpha, found.settings.margin)
        ]
        if decision.failures and any(has_fallen(2 * test.p_value, (), steps, alpha) for test in tests):
            return "changed"
    return "within"
