"""From two runs to the measurements of what changed."""

import heapq
from collections.abc import Iterable, Sequence, Set
from dataclasses import replace

import numpy as np

from calibrate.goldens import Row
from calibrate.regression import checks
from calibrate.regression.boilerplate.finding import Boilerplate
from calibrate.regression.chances import set_chances
from calibrate.regression.comparison import Comparison
from calibrate.regression.gaps import Gaps
from calibrate.regression.guards.facts import answer_lost_a_fact, passages_lost_the_answer
from calibrate.regression.guards.inspection import inspect_outputs
from calibrate.regression.guards.outputs import GUARDS, NO_ANSWER
from calibrate.regression.labels import all_golden_rows, apply_labels
from calibrate.regression.measurements import RULE_SHARE, Critical, Example
from calibrate.regression.pairing import paired, require_pairs
from calibrate.regression.rows import ComparedInput, RunRow, StoredRun
from calibrate.regression.scoring import RunScorer
from calibrate.regression.tally import Shows, tally
from calibrate.stats.paired import Change, paired_change
from calibrate.tolerances import Check, Tolerances
from calibrate.tolerances.gate_settings import GateSettings

#: Boilerplate is found in at most this many changed inputs, and the guards read as many.
SAMPLED_INPUTS = 1000
#: The texts of this many of the inputs that got worse are kept.
KEPT_EXAMPLES = 50


def measure(
    tolerances: Tolerances,
    old: StoredRun,
    new: StoredRun,
    settings: GateSettings,
    reviewed: Iterable[Row] = (),
) -> Comparison:
    """``reviewed`` are labelled outputs of earlier comparisons."""
    tolerances.require_fresh()
    goldens = all_golden_rows(tolerances, settings.goldens)
    everything = paired(old, new)
    require_pairs(old, new, everything)
    apply_labels(
        everything,
        StoredRun(goldens, tolerances.masking_checks),
        StoredRun(reviewed, tolerances.masking_checks),
    )
    gaps = Gaps.of(everything)
    answered = gaps.without_failed_calls(everything)

    sample = _evenly([each for each in answered if each.changed], SAMPLED_INPUTS)
    texts = [(list(map(old.masked, each.old)), list(map(new.masked, each.new))) for each in sample]
    boilerplate = Boilerplate(texts, len(answered), settings.ignore)
    scorer = RunScorer(tolerances, old, new, boilerplate, text=settings.text)
    scorer.score(answered)

    answered = gaps.without_unscored(answered)
    compared, added = [each for each in answered if each.old], [each for each in answered if not each.old]
    set_chances(compared, added)
    compared.sort(key=lambda each: each.difference)

    inspected, inspected_added = _for_the_guards(compared, added, scorer.suspects)
    tone_read = inspect_outputs([*inspected, *inspected_added], old, new, boilerplate)
    faults = {name for each in (*inspected, *inspected_added) for row in each.new for name in row.faults}
    failed = {name for each in answered for row in each.new for name in row.failed_checks}
    forgivable = [check for check in tolerances.checks if check.name in failed and check.forgivable]
    leaking = [check for check in tolerances.checks if check.name in failed and not check.forgivable]
    retrieved = [each for each in compared if each.passages_changed]
    before, after = old.usage.means(), new.usage.means()
    comparison = Comparison(
        tolerances,
        settings,
        compared,
        added,
        _change(compared, settings.alpha),
        crossings=tally(lambda row: row.passed is False, compared, added),
        checks={check.name: tally(_fails(check.name), compared, added) for check in forgivable},
        guards={name: tally(_trips({name}), inspected, inspected_added) for name in GUARDS if name in faults},
        unanswered=tally(_trips(NO_ANSWER), inspected, inspected_added),
        lenient=frozenset(checks.lenient_checks(forgivable, goldens)),
        leaks={check.name: _new_leaks(check, answered, old, new, goldens) for check in leaking},
        budgets=_newly_over_budget(answered),
        critical=_critical(answered, old, new),
        passages_changed=[each.id for each in retrieved],
        passages_lost=[each.id for each in retrieved if _lost_its_answer(each, old, new)],
        boilerplate=boilerplate.sentences,
        usage={name: (before[name], after[name]) for name in before if name in after},
        gaps=gaps,
        applied=scorer.applied,
        tone_read=tone_read,
    )
    shown = comparison.worsened[:KEPT_EXAMPLES]
    return replace(comparison, examples=[_example(each, old, new, settings.text) for each in shown])


def _evenly(inputs: Sequence[ComparedInput], most: int) -> Sequence[ComparedInput]:
    if len(inputs) <= most:
        return inputs
    # At random, since a run may repeat its kinds of input in a cycle.
    return [inputs[index] for index in np.sort(np.random.default_rng(0).choice(len(inputs), most, False))]


def _change(inputs: Sequence[ComparedInput], alpha: float) -> Change:
    if not inputs:
        return Change("same", 1.0, 0.0, (-1.0, 1.0))
    differences, sizes = np.array([(each.difference, each.size) for each in inputs]).T
    return paired_change(differences, alpha, sizes, share=RULE_SHARE)


def _for_the_guards(
    compared: Sequence[ComparedInput], added: Sequence[ComparedInput], suspects: Sequence[ComparedInput]
) -> tuple[list[ComparedInput], list[ComparedInput]]:
    """Of a long run: the suspects, those that moved most either way, and a sample. None favours a run."""
    # New inputs are held against the old run as a whole, so its unchanged outputs are then read too.
    candidates = [each for each in compared if added or each.changed]
    moved = heapq.nlargest(SAMPLED_INPUTS // 2, candidates, key=lambda each: each.size)
    critical = [each for each in (*candidates, *added) if each.is_critical]
    sampled = [*_evenly(candidates, SAMPLED_INPUTS), *_evenly(added, SAMPLED_INPUTS)]
    first = [*_evenly(suspects, SAMPLED_INPUTS), *_evenly(critical, SAMPLED_INPUTS)]
    chosen = set(map(id, (*first, *moved, *sampled)))
    return [each for each in candidates if id(each) in chosen], [each for each in added if id(each) in chosen]


def _trips(guards: Set[str]) -> Shows:
    return lambda row: not guards.isdisjoint(row.faults)


def _fails(check: str) -> Shows:
    return lambda row: check in row.failed_checks


def _new_leaks(
    check: Check, inputs: Sequence[ComparedInput], old: StoredRun, new: StoredRun, goldens: Sequence[Row]
) -> list[str]:
    allowed, ids = checks.allowed_strings(check, goldens), []
    for each in inputs:
        failing = [new.given(row) for row in each.new if check.name in row.failed_checks]
        if failing and checks.leaks_anew(check, [old.given(row) for row in each.old], failing, allowed):
            ids.append(each.id)
    return ids


def _newly_over_budget(inputs: Sequence[ComparedInput]) -> dict[str, list[str]]:
    ids: dict[str, list[str]] = {}
    for each in inputs:
        for name in dict.fromkeys(name for row in each.new for name in row.over_budget):
            if not any(name in row.over_budget for row in each.old):
                ids.setdefault(name, []).append(each.id)
    return ids


def _critical(inputs: Sequence[ComparedInput], old: StoredRun, new: StoredRun) -> Critical:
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
        if worse:
            found.ids.append(each.id)
        by_a_person = any(row.label == "fail" for row in worse)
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
    return answer_lost_a_fact(old.masked(best), new.masked(row))


def _lost_its_answer(each: ComparedInput, old: StoredRun, new: StoredRun) -> bool:
    earlier = {row.context for row in each.old}
    if all(row.label == "pass" or row.context in earlier for row in each.new):
        return False
    after = [new.masked(row) for row in each.new]
    return all(passages_lost_the_answer(old.masked(row), after) for row in each.old[:3])


def _example(each: ComparedInput, old: StoredRun, new: StoredRun, text: bool) -> Example:
    worst = each.worst_new
    faults = [f"the output {GUARDS[name].fault}" for name in worst.faults]
    reason = "; ".join(filter(None, [*faults, worst.reason]))
    if not text:
        return Example(each, "", False, None, "", reason)
    row = new.masked(worst)
    before = old.masked(each.best_old).output if each.old else None
    asked = row.input or "\n\n".join(row.texts("context"))
    return Example(each, asked, not row.input, before, row.output, reason)
