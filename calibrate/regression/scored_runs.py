"""The slow half of a comparison: pairing, scoring and inspecting two runs. A review does it only once."""

import heapq
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from calibrate.goldens import Row
from calibrate.regression import checks
from calibrate.regression.answers.agreement import Spreads, has_several_answers, has_varied, is_resampled
from calibrate.regression.answers.fields import FieldTables
from calibrate.regression.answers.samples import read_spread
from calibrate.regression.boilerplate.finding import Boilerplate, SharedSentence
from calibrate.regression.chances import set_chances
from calibrate.regression.gaps import Gaps
from calibrate.regression.guards.facts import passages_lost_the_answer
from calibrate.regression.guards.inspection import inspect_outputs
from calibrate.regression.limits.budgets import Spending, measure_budget, newly_over_a_check, unbudgeted_leaps
from calibrate.regression.limits.drift import Drift
from calibrate.regression.pairing import paired, require_pairs
from calibrate.regression.people.estimate import ChangedOutputs
from calibrate.regression.people.labels import Labels, all_golden_rows, apply_labels
from calibrate.regression.results.store import Results, costly_metrics
from calibrate.regression.rows import ComparedInput, StoredRun
from calibrate.regression.rule_parts import weakness_of
from calibrate.regression.scoring.jobs import JobPlanner
from calibrate.regression.scoring.scorer import RunScorer
from calibrate.tolerances import Check, Tolerances
from calibrate.tolerances.fields import field_reader
from calibrate.tolerances.gate_settings import GateSettings

#: Boilerplate is found in at most this many changed inputs, and the guards read as many.
SAMPLED_INPUTS = 1000
#: So many are enough to tell whether a third of a run's answers contradict the old ones.
_INPUTS_FOR_A_SHARE = 250


@dataclass(frozen=True, repr=False, eq=False)
class ScoredRuns:
    """What two runs show before any label outranks a score."""

    tolerances: Tolerances
    settings: GateSettings
    old: StoredRun
    new: StoredRun
    #: The labels of earlier reviews.
    labels: Labels
    #: The inputs with a scored output in both runs, and those with one in the new run alone.
    compared: list[ComparedInput]
    added: list[ComparedInput]
    #: The required checks that reject good golden rows too.
    lenient: frozenset[str]
    #: By the name of a check, the ids of the inputs with a new leak, and of those newly over a limit.
    leaks: Mapping[str, list[str]]
    budgets: Mapping[str, list[str]]
    spendings: list[Spending]
    #: A cost or a latency that is many times the old run's, and has no limit.
    leaps: list[Spending]
    #: How each input's samples differ, where that can count.
    spreads: Spreads
    boilerplate: list[SharedSentence]
    gaps: Gaps
    #: Whether the rule or a required check applied to any new row, and whether tone could be read.
    applied: bool
    tone_read: bool
    #: What costly scorers said of these runs.
    results: Results
    #: How each field or tool fared in each run, if the tolerances compare structure.
    fields: FieldTables | None
    #: Set where the old run is a baseline, and others were accepted since the last reviewed one.
    drift: Drift | None = None

    @cached_property
    def changed_answers(self) -> int:
        """For how many inputs the model said something else, boilerplate aside."""
        return sum(each.answer_changed for each in self.compared)

    @property
    def steady(self) -> bool:
        """Where most answers are unchanged, the model does not sample, and a change is no accident."""
        return _is_steady(self.changed_answers, self.compared)

    @cached_property
    def changed_outputs(self) -> ChangedOutputs:
        return ChangedOutputs(self.compared, self.old, self.new, steady=self.steady)


def score_runs(
    tolerances: Tolerances,
    old: StoredRun,
    new: StoredRun,
    settings: GateSettings,
    reviewed: Iterable[Row] = (),
    *,
    of_baseline: bool = True,
) -> ScoredRuns:
    """``reviewed`` are the rows of review files. A baseline's history needs every output's verdict."""
    tolerances.require_fresh()
    with Results.current(tolerances).in_use() as results:
        results.load([*old.results, *new.results])
        needs_pass_rate = of_baseline or settings.min_pass_rate is not None
        return _score_runs(tolerances, old, new, settings, reviewed, results, needs_pass_rate)


def _score_runs(
    tolerances: Tolerances,
    old: StoredRun,
    new: StoredRun,
    settings: GateSettings,
    reviewed: Iterable[Row],
    results: Results,
    needs_pass_rate: bool,
) -> ScoredRuns:
    goldens = all_golden_rows(tolerances, settings.goldens)
    everything = paired(old, new)
    require_pairs(old, new, everything)
    labels = Labels(reviewed, old, new, tolerances.masking_checks)
    apply_labels(everything, StoredRun(goldens, tolerances.masking_checks))
    gaps = Gaps.of(everything)
    answered = gaps.without_failed_calls(everything)

    changed = [each for each in answered if each.changed]
    sample = _evenly(changed, SAMPLED_INPUTS)
    texts = [(list(map(old.masked, each.old)), list(map(new.masked, each.new))) for each in sample]
    boilerplate = Boilerplate(texts, len(answered), settings.ignore)
    planner = JobPlanner(tolerances, old, new, boilerplate, labels.of)
    scorer = RunScorer(tolerances, old, new, planner, results, text=settings.text)
    scorer.score(answered, needs_pass_rate=needs_pass_rate)

    _label_the_unscored(answered, labels)
    answered = gaps.without_unscored(answered, results.has_failed_on)
    compared, added = [each for each in answered if each.old], [each for each in answered if not each.old]
    set_chances(compared)
    inspected = _for_the_guards(compared, added, planner.suspects)
    tone_read = inspect_outputs(inspected, old, new, boilerplate)
    for each in compared:
        each.lost_its_answer = _lost_its_answer(each, old, new)
    failed = {name for each in answered for row in each.new for name in row.failed_checks}
    leaking = [check for check in tolerances.checks if check.name in failed and not check.forgivable]
    return ScoredRuns(
        tolerances,
        settings,
        old,
        new,
        labels,
        compared,
        added,
        lenient=frozenset(checks.lenient_checks(_checks_in_question(tolerances, answered), goldens)),
        leaks={check.name: _new_leaks(check, answered, old, new, goldens) for check in leaking},
        budgets=newly_over_a_check(answered),
        spendings=[measure_budget(budget, answered, old, new) for budget in settings.budgets],
        leaps=unbudgeted_leaps(tolerances, settings.budgets, answered, old, new),
        spreads=_spreads(tolerances, compared, old, new, boilerplate),
        boilerplate=[each.scaled(len(sample), len(changed)) for each in boilerplate.sentences],
        gaps=gaps,
        applied=scorer.applied,
        tone_read=tone_read,
        results=results,
        fields=scorer.fields.tables if scorer.fields else None,
    )


def _checks_in_question(tolerances: Tolerances, inputs: Sequence[ComparedInput]) -> list[Check]:
    """The checks that a new row fails. A costly one is tried on the golden set only for a changed output."""
    costly = {metric.name for metric in costly_metrics(tolerances)}
    failed = {
        name
        for each in inputs
        for row in each.new
        for name in row.failed_checks
        if name not in costly or each.changed
    }
    return [check for check in tolerances.checks if check.name in failed and check.forgivable]


def _spreads(
    tolerances: Tolerances,
    inputs: Sequence[ComparedInput],
    old: StoredRun,
    new: StoredRun,
    boilerplate: Boilerplate,
) -> Spreads:
    steady, resampled = _is_steady(sum(each.answer_changed for each in inputs), inputs), is_resampled(inputs)
    calling = [each for each in inputs if each.calls_changed]
    if tolerances.rule.clauses and not (steady or resampled or calling or weakness_of(tolerances)):
        return {}  # Chance cannot be told from change, and there is a rule to go by.
    # Calls may differ in a generated id, which says nothing of how freely the model words its replies.
    reworded = (len({old.given(row).output for row in each.old}) > 1 for each in filter(has_varied, inputs))
    in_detail = steady or (resampled and _is_steady(sum(reworded), inputs))
    only_the_share = tolerances.rule.clauses and not (steady or resampled)
    most = _INPUTS_FOR_A_SHARE if only_the_share else SAMPLED_INPUTS
    sampled = _evenly(list(filter(has_several_answers, inputs)), most)
    read = {each.new[0].position: each for each in (*sampled, *_evenly(calling, SAMPLED_INPUTS))}
    rule = field_reader(tolerances, deciding=True)
    return {
        at: read_spread(each, old, new, boilerplate, rule, in_detail=in_detail) for at, each in read.items()
    }


def _is_steady(changed: int, inputs: Sequence[ComparedInput]) -> bool:
    return 2 * changed < len(inputs)


def _label_the_unscored(inputs: Sequence[ComparedInput], labels: Labels) -> None:
    """An output with a label is compared, though it has no score."""
    for row in (row for each in inputs for row in each.new if row.passed is None):
        row.label = labels.of(row)


def _evenly(inputs: Sequence[ComparedInput], most: int) -> Sequence[ComparedInput]:
    if len(inputs) <= most:
        return inputs
    # At random, since a run may repeat its kinds of input in a cycle.
    return [inputs[index] for index in np.sort(np.random.default_rng(0).choice(len(inputs), most, False))]


def _for_the_guards(
    compared: Sequence[ComparedInput], added: Sequence[ComparedInput], suspects: Sequence[ComparedInput]
) -> list[ComparedInput]:
    """Of a long run: the suspects, those that moved most either way, and a sample. None favours a run."""
    # New inputs are held against the old run as a whole, so its unchanged outputs are then read too.
    candidates = [each for each in compared if added or each.changed]
    moved = heapq.nlargest(SAMPLED_INPUTS // 2, candidates, key=lambda each: each.size)
    critical = [each for each in (*candidates, *added) if each.is_critical]
    sampled = [*_evenly(candidates, SAMPLED_INPUTS), *_evenly(added, SAMPLED_INPUTS)]
    first = [*_evenly(suspects, SAMPLED_INPUTS), *_evenly(critical, SAMPLED_INPUTS)]
    chosen = set(map(id, (*first, *moved, *sampled)))
    return [each for each in (*candidates, *added) if id(each) in chosen]


def _new_leaks(
    check: Check, inputs: Sequence[ComparedInput], old: StoredRun, new: StoredRun, goldens: Sequence[Row]
) -> list[str]:
    allowed, ids = checks.allowed_strings(check, goldens), []
    for each in inputs:
        failing = [new.given(row) for row in each.new if check.name in row.failed_checks]
        if failing and checks.leaks_anew(check, [old.given(row) for row in each.old], failing, allowed):
            ids.append(each.id)
    return ids


def _lost_its_answer(each: ComparedInput, old: StoredRun, new: StoredRun) -> bool:
    if not each.passages_changed or {row.context for row in each.new} <= {row.context for row in each.old}:
        return False
    after = [new.masked(row) for row in each.new]
    return all(passages_lost_the_answer(old.masked(row), after) for row in each.old[:3])
