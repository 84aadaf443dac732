"""What leak checks caught, masked in pytest's own output: source, arguments, captured text and names."""

import os
from collections.abc import Callable, Mapping, Sequence
from itertools import groupby
from typing import Any
from xml.etree import ElementTree

import pytest

from calibrate.files import write_atomic
from calibrate.tolerances import Check, Tolerances, Verdict
from calibrate.tolerances.masking import masked, masked_name, masked_reasons

#: What this many outputs leaked is also known in part, as pytest prints a long text with its middle cut out.
_KEPT = 200


class Leaks:
    """The leak checks that one test used, and the outputs in which they caught something."""

    def __init__(self) -> None:
        self._checks: dict[Check, None] = {}
        self._verdicts: list[Verdict] = []

    def add(self, tolerances: Tolerances, verdicts: Sequence[Verdict]) -> None:
        checks = [check for check in tolerances.masking_checks if check.is_leak]
        self._checks |= dict.fromkeys(checks)
        names = {check.name for check in checks}
        for verdict in verdicts:
            caught = any(f.name in names and (f.detail or not f.passed) for f in verdict.findings)
            if caught and len(self._verdicts) < _KEPT:
                self._verdicts.append(verdict)

    def masked_id(self, nodeid: str) -> str:
        test, bracket, parameters = nodeid.partition("[")
        for verdict in self._verdicts:
            parameters = masked_name(parameters, verdict.row, verdict.checks)
        return test + bracket + parameters

    def mask_report(self, report: Any, error: BaseException | None) -> None:
        report.sections = [(title, self._masked(text)) for title, text in report.sections]
        # An assertion's message is masked already. Masked again, it could lose its scores to a pattern.
        is_masked = hasattr(error, "without_context")
        safe = {line.strip() for line in str(error).splitlines()} if is_masked else set()

        def is_safe(line: str) -> bool:
            return line.removeprefix("E").strip().removeprefix("AssertionError: ") in safe

        def mask(text: str) -> str:
            runs = [(keep, "\n".join(lines)) for keep, lines in groupby(text.split("\n"), is_safe)]
            return "\n".join(run if keep else self._masked(run) for keep, run in runs)

        if hasattr(report.longrepr, "chain"):
            _mask_traceback(report.longrepr, mask)
        elif isinstance(report.longrepr, tuple):
            report.longrepr = (*report.longrepr[:2], mask(report.longrepr[2]))
        elif report.longrepr is not None:
            report.longrepr = mask(str(report.longrepr))

    def _masked(self, text: str) -> str:
        text = masked(text, self._checks)
        for verdict in self._verdicts:
            (text,) = masked_reasons([text], verdict.row, verdict.checks)
        return text


def _mask_traceback(longrepr: Any, mask: Callable[[str], str]) -> None:
    """In place, so that the traceback keeps its colours and its line in the short summary."""
    for traceback, crash, _ in longrepr.chain:
        if crash:
            crash.message = mask(crash.message)
        for entry in traceback.reprentries:
            for part in filter(None, (entry, getattr(entry, "reprlocals", None))):
                if part.lines:
                    part.lines = mask("\n".join(part.lines)).split("\n")
            if arguments := getattr(entry, "reprfuncargs", None):
                arguments.args = [(name, mask(str(value))) for name, value in arguments.args]
    if longrepr.reprcrash:
        longrepr.reprcrash.message = mask(longrepr.reprcrash.message)


def rename_tests(config: pytest.Config, names: Mapping[str, str]) -> None:
    """Give tests their masked ids in the JUnit XML and the last summaries, once pytest is done with them."""
    parameters = {old.partition("[")[2]: new.partition("[")[2] for old, new in names.items()}

    def renamed(name: str) -> str:
        test, bracket, given = name.partition("[")
        return test + bracket + parameters.get(given, given)

    terminal = config.pluginmanager.get_plugin("terminalreporter")
    for reports in terminal.stats.values() if terminal else ():
        for report in reports:
            if isinstance(report, pytest.TestReport) and report.nodeid in names:
                report.nodeid = names[report.nodeid]
                report.location = (*report.location[:2], renamed(report.location[2]))
    if given := config.getoption("xmlpath", None):
        path = (config.invocation_params.dir / os.path.expanduser(os.path.expandvars(given))).resolve()  # noqa: PTH111
        if path.is_file():
            root = ElementTree.parse(path).getroot()
            for case in root.iter("testcase"):
                case.set("name", renamed(case.get("name", "")))
            write_atomic(path, ElementTree.tostring(root, "utf-8", xml_declaration=True))
