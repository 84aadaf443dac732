"""The pytest plugin. It loads in every run, so its parts are imported only once an output is judged.

PYTEST_DONT_REWRITE
"""

from __future__ import annotations

import os
from collections.abc import Generator, Sequence
from typing import TYPE_CHECKING, Any

import pytest

from calibrate.errors import CalibrateError, ScorerError
from calibrate.observers import LISTENERS, OBSERVERS, UPDATE

if TYPE_CHECKING:
    from calibrate.pytest_plugin.judged import Judged
    from calibrate.pytest_plugin.leaks import Leaks
    from calibrate.pytest_plugin.summary import SessionSummary
    from calibrate.tolerances import Tolerances, Verdict


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("calibrate", "thresholds on LLM output")
    group.addoption("--calibrate-tolerances", metavar="FILE", help="The file behind the tolerances fixture.")
    group.addoption(
        "--calibrate-record",
        metavar="FILE",
        help="Add the outputs that tests judged to this JSON Lines file, as rows to label.",
    )
    group.addoption(
        "--calibrate-update", action="store_true", help="Record the baselines of the tests that run."
    )
    parser.addini("calibrate_tolerances", "The default file behind the tolerances fixture.")


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line(
        "markers",
        "calibrate(path, metrics, min_pass_rate, min_input_pass_rate, strict_checks): "
        "choose the tolerances of these tests, or let a share of their cases fail.",
    )
    plugin = Plugin(config)
    config.pluginmanager.register(plugin, "calibrate-session")
    OBSERVERS.append(plugin.observe)
    config.add_cleanup(lambda: OBSERVERS.remove(plugin.observe))
    LISTENERS.append(plugin.listen)
    config.add_cleanup(lambda: LISTENERS.remove(plugin.listen))
    if config.getoption("calibrate_update"):
        environment = pytest.MonkeyPatch()
        environment.setenv(UPDATE, "1")
        config.add_cleanup(environment.undo)


class Plugin:
    """What a test judged travels on its reports, so that it reaches the summary from an xdist worker too."""

    def __init__(self, config: pytest.Config) -> None:
        self._config = config
        self._judged: Judged | None = None
        #: What the running test's leak checks caught. It outlasts `_judged`, to mask the teardown's report.
        self._leaks: Leaks | None = None
        #: How many reports the running test has had: with subtests, one for each.
        self._reports = 0
        self._summary: SessionSummary | None = None
        self._loaded: dict[Any, Tolerances] = {}
        self._recording = config.getoption("calibrate_record") is not None
        self._worker = hasattr(config, "workerinput")
        if self._recording and not self._worker:
            self._started()

    @pytest.fixture
    def tolerances(self, request: pytest.FixtureRequest) -> Tolerances:
        """The tolerances named by the calibrate marker, --calibrate-tolerances or the ini option."""
        from calibrate.pytest_plugin.options import tolerances_for

        try:
            return tolerances_for(request.node, self._loaded)
        except ScorerError:
            raise
        except CalibrateError as error:
            problem = str(error)
        pytest.fail(f"calibrate: {problem}", pytrace=False)

    def observe(self, tolerances: Tolerances, verdicts: Sequence[Verdict]) -> None:
        from calibrate.pytest_plugin.judged import Judged

        self._judged = self._judged or Judged(self._config.rootpath, keep_rows=self._recording)
        self._judged.add(tolerances, verdicts)
        if any(check.is_leak for check in tolerances.checks):
            from calibrate.pytest_plugin.leaks import Leaks

            self._leaks = self._leaks or Leaks()
            self._leaks.add(tolerances, verdicts)

    def listen(self, line: str) -> None:
        if self._judged:
            self._judged.lines.append(line)

    def pytest_runtest_logstart(self, nodeid: str) -> None:
        self._judged, self._leaks, self._reports = None, None, 0
        if self._summary:
            self._summary.start_attempt(nodeid)

    # These wrappers have the old form, which pytest 7 loads too.
    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_runtest_makereport(
        self, item: pytest.Item, call: pytest.CallInfo[None]
    ) -> Generator[None, Any, None]:
        report = (yield).get_result()
        error = call.excinfo.value if call.excinfo else None
        if call.when == "setup":  # a test that is run again still has its last attempt's properties
            item.user_properties[:] = report.user_properties = _not_ours(item.user_properties)
        # What a fixture judged counts with the test's own call.
        if call.when == "setup" and report.passed:
            return
        judged, self._judged = self._judged, None
        if judged or isinstance(error, ScorerError):
            from calibrate.pytest_plugin.annotation import annotate

            self._reports += 1
            annotate(report, item, error, judged, self._leaks, self._reports)
        elif self._leaks:
            self._leaks.mask_report(report, error)

    @pytest.hookimpl(tryfirst=True)
    def pytest_report_teststatus(self, report: Any) -> tuple[str, str, str] | None:
        return (
            ("error", "E", "ERROR") if getattr(report, "calibrate_problem", None) and report.failed else None
        )

    @pytest.hookimpl(hookwrapper=True)
    def pytest_runtest_logreport(self, report: Any) -> Generator[None, Any, None]:
        """pytest writes a failure into JUnit XML during this hook, and prints it at the end of the run."""
        if self._worker or not (self._summary or hasattr(report, "calibrate")):
            yield
            return
        summary, longrepr = self._started(), report.longrepr
        summary.add(report)
        if summary.will_run_again(report.nodeid) or _needs_strict_junit(self._config):
            report.user_properties = _not_ours(report.user_properties)
        report.longrepr = getattr(report, "calibrate_junit", longrepr)
        yield
        report.longrepr = longrepr

    @pytest.hookimpl(hookwrapper=True, trylast=True)
    def pytest_runtestloop(self, session: pytest.Session) -> Generator[None, Any, None]:
        outcome = yield
        if self._summary and not outcome.excinfo:
            self._summary.gates.report(session)

    @pytest.hookimpl(trylast=True)
    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        if self._summary and not self._summary.finish():
            session.exitstatus = session.exitstatus or pytest.ExitCode.USAGE_ERROR

    def pytest_terminal_summary(self, terminalreporter: Any) -> None:
        if self._summary and (lines := self._summary.lines()):
            terminalreporter.section("calibrate")
            for line in lines:
                terminalreporter.line(line)

    def _started(self) -> SessionSummary:
        from calibrate.pytest_plugin.summary import SessionSummary

        self._summary = self._summary or SessionSummary(self._config)
        return self._summary


def _needs_strict_junit(config: pytest.Config) -> bool:
    """Jenkins xUnit refuses a whole file in which a test case has properties."""
    is_written = bool(config.getoption("xmlpath", None))
    return is_written and "JENKINS_URL" in os.environ and config.getini("junit_family") == "xunit2"


def _not_ours(properties: Sequence[Any]) -> list[Any]:
    return [pair for pair in properties if not str(pair[0]).startswith("calibrate.")]
