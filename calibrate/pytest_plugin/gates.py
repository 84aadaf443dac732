"""Pass rates over many cases. Each is reported as a test of its own, after the last case has run."""

from typing import Any, NamedTuple

import pytest

from calibrate.display import count, exact_percent
from calibrate.stats.input_rates import Sample
from calibrate.tolerances.asserting.assertions import failed_inputs
from calibrate.tolerances.asserting.rate_gate import RateGate, Result

_SHOWN_CASES = 10
_LAST_FAILED = "cache/lastfailed"

Case = dict[str, Any]


class Group(NamedTuple):
    """The function, class or module whose cases share a rate."""

    nodeid: str
    min_pass_rate: float
    min_input_pass_rate: float | None


class RateTests:
    def __init__(self) -> None:
        #: By test, its cases: with subtests, one for each.
        self._tests: dict[str, dict[int, Case]] = {}
        self._passed: set[Group] = set()

    def add(self, nodeid: str, part: int, case: Case) -> None:
        self._tests.setdefault(nodeid, {})[part] = case

    def forget(self, nodeid: str) -> None:
        self._tests.pop(nodeid, None)

    def lines(self) -> list[str]:
        gates = [(group, _gate(group, cases)) for group, cases in self._groups().items()]
        return [
            f"{group.nodeid}: {gate.total.against(gate.rate)}" for group, gate in gates if gate.total.rows
        ]

    def report(self, session: pytest.Session) -> None:
        """Send each gate through pytest's own hooks, so that the exit status and JUnit XML both show it."""
        groups, hook = self._groups(), session.config.hook
        session.testscollected += len(groups)
        for group, cases in groups.items():
            whole_file = "" if "::" in group.nodeid else "::all"
            nodeid = f"{group.nodeid}{whole_file}[pass rate {exact_percent(group.min_pass_rate)}]"
            file, _, name = nodeid.partition("::")
            location = (file, None, name.replace("::", "."))
            gate = _gate(group, cases)
            failure, undecided = _failure(gate, cases)
            if not failure:
                self._passed.add(group)
            hook.pytest_runtest_logstart(nodeid=nodeid, location=location)
            for when in ("setup", "call", "teardown"):
                failed = bool(failure) and when == "call"
                report = pytest.TestReport(
                    nodeid,
                    location,
                    keywords={},
                    outcome="failed" if failed else "passed",
                    longrepr=failure if failed else None,
                    when=when,
                    user_properties=[("calibrate.pass_rate", gate.total.share)] if gate.total.rows else [],
                    calibrate_problem="unscored" if failed and undecided else None,
                )
                hook.pytest_runtest_logreport(report=report)
            hook.pytest_runtest_logfinish(nodeid=nodeid, location=location)

    def keep_for_last_failed(self, config: pytest.Config) -> None:
        """Have ``--lf`` run all of a rate's cases again, unless the rate was met and none of them failed.

        pytest cannot collect the rate's own test, and the rate of a few cases says nothing about the rest.
        """
        if (cache := getattr(config, "cache", None)) is None or not self._tests:
            return
        failed = cache.get(_LAST_FAILED, {})
        groups = {
            nodeid: Group(*case["gate"]) for nodeid, test in self._tests.items() for case in test.values()
        }
        again = {group for nodeid, group in groups.items() if nodeid in failed or group not in self._passed}
        if again:
            cache.set(_LAST_FAILED, failed | {nodeid: True for nodeid in groups if groups[nodeid] in again})

    def _groups(self) -> dict[Group, list[Case]]:
        """In an order that xdist's scheduling does not change."""
        groups: dict[Group, list[Case]] = {}
        for _, cases in sorted(self._tests.items()):
            for case in cases.values():
                groups.setdefault(Group(*case["gate"]), []).append(case)
        return groups


def _gate(group: Group, cases: list[Case]) -> RateGate:
    gate = RateGate(group.min_pass_rate, group.min_input_pass_rate)
    for case in cases:
        sample = Sample(*case["sample"]) if case["sample"] else None
        gate.add(Result(case["passed"], case["checked"], case["leaked"], sample=sample))
    return gate


def _failure(gate: RateGate, cases: list[Case]) -> tuple[str | None, bool]:
    """Why the rate's test does not pass, and whether that leaves it undecided."""
    problem, total = gate.problem(), gate.total
    of_all = f"of {count(total.rows, 'case')}"
    # A case with no score is already an error of its own.
    if problem is None or (problem == "unscored" and total.reaches(gate.rate)):
        return None, False
    if problem == "unchecked":
        return "No rule or required check applied to any case, so the rate was not judged.", True
    if problem == "leak":
        return gate.leak_failure("case"), False
    if problem == "input":
        return failed_inputs(gate), False
    if total.reaches(gate.rate) is None:
        return f"{total.unscored:,} {of_all} could not be scored, so the rate was not judged.", True
    missed = [
        f"{case['name']}\n{case['why']}".strip() for case in cases if case["checked"] and not case["passed"]
    ]
    rest = [f"and {len(missed) - _SHOWN_CASES:,} more"] if len(missed) > _SHOWN_CASES else []
    head = f"Too few cases passed: {total.against(gate.rate)}."
    return "\n".join([head, *missed[:_SHOWN_CASES], *rest]), False
