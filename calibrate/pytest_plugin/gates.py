"""Pass rates over many cases. Each is reported as a test of its own, after the last case has run."""

from typing import Any

import pytest

from calibrate.display import count
from calibrate.tolerances.assertions import passes_needed, rate_line

_SHOWN_CASES = 10

Case = dict[str, Any]


class Gates:
    def __init__(self) -> None:
        self._groups: dict[tuple[str, float], dict[str, Case]] = {}

    def add(self, nodeid: str, case: Case) -> None:
        """A case that is run again replaces its earlier result."""
        self._groups.setdefault((case["group"], case["rate"]), {})[nodeid] = case

    def lines(self) -> list[str]:
        return [
            f"{group}: {rate_line(_passes(cases), len(cases), rate)}"
            for (group, rate), cases in sorted(self._groups.items())
        ]

    def report(self, session: pytest.Session) -> None:
        """Send each gate through pytest's own hooks, so that the exit status and JUnit XML both show it."""
        session.testscollected += len(self._groups)
        hook = session.config.hook
        for (group, rate), cases in sorted(self._groups.items()):
            nodeid = f"{group}{'' if '::' in group else '::all'}[pass rate {rate * 100:.4g}%]"
            file, _, name = nodeid.partition("::")
            location = (file, None, name.replace("::", "."))
            missed, undecided = _failure(cases, rate), _undecided(cases, rate)
            hook.pytest_runtest_logstart(nodeid=nodeid, location=location)
            for when in ("setup", "call", "teardown"):
                failure = (undecided or missed) if when == "call" else None
                report = pytest.TestReport(
                    nodeid,
                    location,
                    keywords={},
                    outcome="failed" if failure else "passed",
                    longrepr=failure,
                    when=when,
                    user_properties=[("calibrate.pass_rate", _passes(cases) / len(cases))],
                    calibrate_problem="unscored" if failure and undecided else None,
                )
                hook.pytest_runtest_logreport(report=report)
            hook.pytest_runtest_logfinish(nodeid=nodeid, location=location)


def _passes(cases: dict[str, Case]) -> int:
    return sum(case["passed"] for case in cases.values())


def _undecided(cases: dict[str, Case], rate: float) -> str | None:
    """A rate that is missed only for want of scores says nothing against the outputs."""
    unscored = sum(bool(case["problem"]) for case in cases.values())
    if not _passes(cases) < passes_needed(len(cases), rate) <= _passes(cases) + unscored:
        return None
    return f"{unscored:,} of {count(len(cases), 'case')} could not be scored, so the rate was not judged."


def _failure(cases: dict[str, Case], rate: float) -> str | None:
    if _passes(cases) >= passes_needed(len(cases), rate):
        return None
    missed = [
        f"{nodeid}\n{case['why']}".strip() for nodeid, case in sorted(cases.items()) if not case["passed"]
    ]
    rest = [f"and {len(missed) - _SHOWN_CASES:,} more"] if len(missed) > _SHOWN_CASES else []
    head = f"Too few cases passed: {rate_line(_passes(cases), len(cases), rate)}."
    return "\n".join([head, *missed[:_SHOWN_CASES], *rest])
