"""The quick half of a comparison: from two scored runs and their labels to the measurements."""

from collections.abc import Sequence, Set
from dataclasses import replace
from typing import TypeVar

import numpy as np

from calibrate.regression.answers.agreement import measure_agreement
from calibrate.regression.answers.fairness import Borrowing, is_unapproved, measure_borrowing
from calibrate.regression.answers.references import reading_the_reference
from calibrate.regression.answers.words import DIFFERENCES, changes_in_words
from calibrate.regression.chances import as_unchanged, scored_samples, with_labels
from calibrate.regression.guards.facts import answer_lost_a_fact
from calibrate.regression.guards.table import GUARDS, GUESSES_AT_TRUTH, NO_ANSWER
from calibrate.regression.measurements import Critical, Example, Measurements
from calibrate.regression.origin import Origin
from calibrate.regression.people.estimate import FEWEST_LABELS, Estimate
from calibrate.regression.people.labels import Labels
from calibrate.regression.rows import ComparedInput, RunRow, StoredRun
from calibrate.regression.rule_parts import weakness_of
from calibrate.regression.scored_runs import ScoredRuns
from calibrate.regression.tally import FaultTally, Shows, tally
from calibrate.regression.usage import changes_of_setup, paired_means
from calibrate.scorers.structure.outputs import calls_made, form_of_reply
from calibrate.stats.counts import count_test
from calibrate.stats.paired import Change, paired_change
from calibrate.tolerances import Check
from calibrate.tolerances.fields import field_reader
from calibrate.tolerances.gate_settings import RULE_SHARE

#: The texts of this many of the inputs that got worse are kept.
KEPT_EXAMPLES = 50
#: So many samples settle a critical input. The first was picked for failing, so three prove little.
CRITICAL_SAMPLES = 5

Result = TypeVar("Result", bound=Measurements)


def measure(kind: type[Result], runs: ScoredRuns, labels: Labels, origin: Origin) -> Result:
    old, new = runs.old, runs.new
    compared, added = ([with_labels(each, labels) for each in group] for group in (runs.compared, runs.added))
    answered = [*compared, *added]
    compared.sort(key=lambda each: each.difference)
    inspected, inspected_added = ([each for each in group if each.inspected] for group in (compared, added))

    faults = {name for each in (*inspected, *inspected_added) for row in each.new for name in row.faults}
    people = _people(runs, labels, compared)
    guards = {name: tally(_trips({name}), inspected, inspected_added) for name in GUARDS if name in faults}
    was_reviewed = people and people.reviewed and people.vouching >= FEWEST_LABELS
    outranked = GUESSES_AT_TRUTH & faults if was_reviewed else set()
    for name in outranked:
        guards[name] = guards[name]._replace(newly=(), paired_test=count_test([]))
    failed = {name for each in answered for row in each.new for name in row.failed_checks}
    forgivable = [check for check in runs.tolerances.checks if check.name in failed and check.forgivable]
    scored = list(map(scored_samples, compared))
    agreement = measure_agreement(compared, runs.spreads)
    has_sound_rule = bool(runs.tolerances.rule.clauses) and not weakness_of(runs.tolerances)
    found = kind(
        runs,
        labels,
        origin,
        compared,
        added,
        _change(scored, runs),
        people=people,
        crossings=tally(lambda row: row.passed is False, scored, added),
        checks={check.name: _tally_check(check, runs, compared, scored, added) for check in forgivable},
        guards=guards,
        unanswered=tally(_trips(NO_ANSWER - outranked), inspected, inspected_added),
        critical=_critical(answered, old, new, steady=runs.steady),
        passages_changed=[each.id for each in compared if each.passages_changed],
        passages_lost=[each.id for each in compared if each.lost_its_answer and not _is_excused(each)],
        usage=paired_means(old.usage, new.usage),
        setup=changes_of_setup(old.usage, new.usage),
        agreement=None if has_sound_rule else agreement,
        answers=agreement,
        borrowing=_borrowing(runs, compared, scored),
    )
    shown = found.worsened[:KEPT_EXAMPLES]
    return replace(found, examples=[_example(each, runs) for each in shown])


def _is_excused(each: ComparedInput) -> bool:
    """Whether a person passed every output that has new passages."""
    earlier = {row.context for row in each.old}
    return all(row.label == "pass" or row.context in earlier for row in each.new)


def _people(runs: ScoredRuns, labels: Labels, inputs: Sequence[ComparedInput]) -> Estimate | None:
    is_reviewed = labels.is_under_way or labels.of_these_runs
    if not is_reviewed and not any(row.label for each in inputs for row in each.new):
        return None
    estimate, _ = runs.changed_outputs.estimate(labels)
    return estimate if estimate.labels or (estimate.reviewed and estimate.unread) else None


def _change(inputs: Sequence[ComparedInput], runs: ScoredRuns) -> Change:
    if not inputs:
        return Change("same", 1.0, 0.0, (-1.0, 1.0))
    differences, sizes = np.array([(each.difference, each.size) for each in inputs]).T
    has_only_verdicts = runs.tolerances.rule.stage is not None
    return paired_change(differences, runs.settings.alpha, sizes, share=RULE_SHARE, mid_p=has_only_verdicts)


def _borrowing(
    runs: ScoredRuns, inputs: Sequence[ComparedInput], scored: Sequence[ComparedInput]
) -> Borrowing | None:
    if not any(each.new[0].basis for each in inputs):
        return None
    trusted = [as_unchanged(each) if is_unapproved(each) else each for each in scored]
    change = _change(trusted, runs)
    return measure_borrowing(inputs, change, runs.tolerances.fitted, steady=runs.steady)


def _tally_check(
    check: Check,
    runs: ScoredRuns,
    inputs: Sequence[ComparedInput],
    scored: Sequence[ComparedInput],
    added: Sequence[ComparedInput],
) -> FaultTally:
    """An output that is the reference cannot fail a check against it, so the test leaves it out."""
    found = tally(_fails(check.name), inputs, added)
    if not any(each.new[0].basis for each in inputs) or check.name not in reading_the_reference(
        runs.tolerances
    ):
        return found
    return found._replace(paired_test=tally(_fails(check.name), scored, ()).paired_test)


def _trips(guards: Set[str]) -> Shows:
    return lambda row: not guards.isdisjoint(row.faults)


def _fails(check: str) -> Shows:
    return lambda row: check in row.failed_checks


def _critical(inputs: Sequence[ComparedInput], old: StoredRun, new: StoredRun, *, steady: bool) -> Critical:
    found = Critical([], [])
    for each in inputs:
        if not each.is_critical:
            continue
        earlier = {(row.wording, row.context) for row in each.old}
        worse = [
            row
            for row in each.new
            if (row.wording, row.context) not in earlier and _got_worse(each, row, old, new)
        ]
        by_a_person = any(row.label == "fail" for row in worse)
        is_chance = not steady and len(each.new) >= CRITICAL_SAMPLES and 2 * len(worse) < len(each.new)
        if by_a_person or (worse and not is_chance):
            found.ids.append(each.id)
        if by_a_person or (len(each.new) >= 3 and 2 * len(worse) > len(each.new)):
            found.repeatedly.append(each.id)
    return found


def _got_worse(each: ComparedInput, row: RunRow, old: StoredRun, new: StoredRun) -> bool:
    if row.label == "pass":
        return False
    if not each.old:
        return row.passed is False or bool(row.faults)
    best = each.best_old
    if best.label == "fail":
        return False
    if (best.passed and row.passed is False) or set(row.faults) - set(best.faults):
        return True
    # Where the rule has read the fields of a reply that has nothing else, what it excuses is not lost.
    if row.wrong_fields is not None and form_of_reply(new.masked(row).output):
        return False
    return answer_lost_a_fact(old.masked(best), new.masked(row))


def _example(each: ComparedInput, runs: ScoredRuns) -> Example:
    old, new, worst = runs.old, runs.new, each.worst_new
    faults = [f"the output {GUARDS[name].fault}" for name in worst.faults]
    difference = None if worst.wrong_fields and worst.reason else DIFFERENCES.get(worst.difference)
    reason = "; ".join(filter(None, [*faults, worst.reason, difference]))
    if not runs.settings.text:
        return Example(each, "", False, None, "", reason)
    row = new.masked(worst)
    before = old.masked(each.best_old) if each.old else None
    has_structure = any(calls_made(side) or form_of_reply(side.output) for side in (before, row) if side)
    if before and worst.difference in ("call", "value") and not worst.wrong_fields:
        reason += changes_in_words(row, before, field_reader(runs.tolerances, deciding=True))
    asked = row.input or "\n\n".join(row.texts("context"))
    rows = (before, row) if has_structure else None
    return Example(each, asked, not row.input, before.output if before else None, row.output, reason, rows)
