"""What the pytest and vitest exports share: a baseline test that can fail, and a replay of the golden set."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from calibrate.display import count, some
from calibrate.errors import InputError
from calibrate.exporters.plan import Plan
from calibrate.goldens import Row
from calibrate.project import Entry
from calibrate.regression.baseline import require_own_file
from calibrate.regression.checks import lenient_checks
from calibrate.regression.exported.replay import fingerprint
from calibrate.regression.pairing import INSTRUCTION_CONTEXTS
from calibrate.regression.people.labels import all_golden_rows
from calibrate.regression.sensitivity import sensitivity_of, sensitivity_of_suite
from calibrate.runs.cases import golden_cases, input_cases, input_rows
from calibrate.tolerances.verdict import within_bounds

#: A test is written only if it would catch a model with every answer wrong this often. That is reckoned from
#: the golden set's faults, which are subtler than a collapse, so a rule that beats chance needs less.
MIN_POWER, MIN_POWER_IF_PROVEN = 0.5, 0.25

_MISSES = {("pass", False): ", a known false fail", ("fail", True): ", a known false pass"}


class Recorded(NamedTuple):
    key: str
    passed: bool
    #: The row's id, and whether the verdict is a known miss.
    about: str


class RegressionTest(NamedTuple):
    baseline: Path
    #: The file of inputs and the file of labelled rows, where they are not the fit's golden set.
    inputs: Path | None
    labelled: Path | None
    has_inputs: bool
    rule: str
    recorded: list[Recorded]
    #: What it can notice.
    account: str
    warnings: list[str]
    #: The suite's keys for the caller, and for the gate.
    jobs: int | None
    timeout: float | None
    settings: Mapping[str, Any]


def regression_test(plan: Plan) -> RegressionTest:
    tolerances = plan.tolerances
    baseline = plan.baseline or own_baseline(plan)
    require_own_file(baseline, [tolerances.goldens, plan.goldens])
    plan.require_goldens()
    has_labels = plan.goldens and any(row.label for row in input_rows(tolerances, plan.goldens))
    labelled = plan.goldens if has_labels else None
    inputs = _distinct(input_cases(tolerances, plan.goldens)) if plan.goldens or tolerances.goldens else 0
    if inputs or plan.function:
        _require_power(plan, inputs, labelled)
    recorded, warnings = _record(plan, labelled)
    for name, ids in lenient_checks(tolerances.checks, all_golden_rows(tolerances, labelled)).items():
        warnings.append(
            f'The check "{name}" rejects good golden rows ({some(ids)}), '
            "so it counts in the statistics, and one new failure of it does not fail the test."
        )
    account = (
        sensitivity_of_suite(tolerances, inputs)
        if inputs
        else "There are no inputs yet: --goldens FILE names some."
    )
    rule = fingerprint(tolerances)
    keys = (plan.suite.jobs, plan.suite.timeout, plan.suite.gate) if plan.suite else (None, None, {})
    return RegressionTest(
        baseline, plan.goldens, labelled, inputs > 0, rule, recorded, account, warnings, *keys
    )


def suite_to_run(plan: Plan) -> Entry | None:
    """The suite, if the test is to do just what ``calibrate run`` does."""
    suite, file_baseline = plan.suite, own_baseline(plan)
    if not (suite and suite.function and plan.follows_suite):
        return None
    # An earlier export may have recorded a baseline beside the test, which a new export must not orphan.
    has_its_own = (
        plan.tolerances.path
        and file_baseline.exists()
        and file_baseline.resolve() != suite.baseline.resolve()
    )
    return None if has_its_own else suite


def own_baseline(plan: Plan) -> Path:
    """Named after the test, so that two tests of one golden set do not share it."""
    stem = re.sub(r"^test_|[._](test|spec)$", "", plan.out.stem)
    return plan.out.with_name(f"{stem}.baseline.jsonl")


def _distinct(cases: Sequence[Mapping[str, Any]]) -> int:
    """How many inputs a comparison will count."""
    contexts: dict[object, int] = defaultdict(int)
    for case in cases:
        contexts[tuple(map(str.strip, Row.from_dict({**case, "output": ""}).input_key()))] += 1
    return sum(amount if amount >= INSTRUCTION_CONTEXTS else 1 for amount in contexts.values())


def _require_power(plan: Plan, inputs: int, labelled: Path | None) -> None:
    tolerances, sensitivity = plan.tolerances, sensitivity_of(plan.tolerances)
    if not tolerances.rule.clauses:
        strict = {check.name for check in tolerances.checks if check.required}
        if not strict:
            raise InputError("every check is advisory, so the test could never fail. Require one of them.")
        goldens = all_golden_rows(tolerances, labelled)
        if not inputs or strict - lenient_checks(tolerances.checks, goldens).keys():
            return
    proven = tolerances.fitted.status in ("usable", "promising")
    if sensitivity.power(inputs, 1) >= (MIN_POWER_IF_PROVEN if proven else MIN_POWER):
        return
    remedy = "The rule errs too often for more inputs to help. Label more rows, and fit again."
    if needed := sensitivity.inputs_needed(0.5):
        remedy = (
            f"With {count(needed, 'input')} it would notice half of the answers going wrong. They need no "
            "labels: name a file of them with --goldens FILE. A better rule, from more labels, needs fewer."
        )
    raise InputError(
        f"with {count(inputs, 'input')} and this rule, the test could not tell a healthy model from a "
        f"wholly broken one. Nothing was written.\n{remedy}"
    )


def _record(plan: Plan, labelled: Path | None) -> tuple[list[Recorded], list[str]]:
    if not labelled and not (plan.tolerances.goldens and plan.tolerances.goldens.exists()):
        return [], []
    cases = [case for case in golden_cases(plan.tolerances, labelled) if case.row.label]
    recorded, unscored = {}, []
    for case, verdict in zip(cases, plan.tolerances.replay([case.row for case in cases]), strict=True):
        if (passed := within_bounds(verdict)) is None:
            unscored.append(verdict.masked_row.id)
        else:
            about = some([verdict.masked_row.id]) + _MISSES.get((case.row.label or "", passed), "")
            recorded[case.key] = Recorded(case.key, passed, about)
    warning = f"The replay leaves out {count(len(unscored), 'row')} with no score: {some(unscored)}."
    return list(recorded.values()), [warning] if unscored else []
