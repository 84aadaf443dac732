"""The section at the end of a run: pass rates, near misses, and what could not be judged."""

import json
from collections import Counter
from typing import Any

import pytest

from calibrate.display import count, excerpt, percent, printable
from calibrate.pytest_plugin.gates import RateTests
from calibrate.pytest_plugin.leaks import rename_tests
from calibrate.pytest_plugin.recorder import Recorder

_SHOWN = 10

_PROBLEMS = {
    "stale": "{} not judged: a scorer has changed since the fit. Run `calibrate fit` again to recalibrate.",
    "unscored": "{} not judged: a scorer failed, or no check applied. That says nothing about the outputs.",
}


class SessionSummary:
    def __init__(self, config: pytest.Config) -> None:
        record = config.getoption("calibrate_record")
        self.recorder = None if record is None else Recorder(record, config.invocation_params.dir)
        self.gates = RateTests()
        self._limit = None if config.getoption("verbose") > 0 else _SHOWN
        self._config = config
        #: By test, the notes on each report of its latest attempt.
        self._notes: dict[str, list[dict[str, Any]]] = {}
        self._rerun: set[str] = set()
        #: The masked names of the tests whose parameters hold what a leak check caught.
        self._names: dict[str, str] = {}
        self._leaked_before: list[str] = []

    def start_attempt(self, nodeid: str) -> None:
        """Only a test's last attempt counts."""
        earlier = self._notes.pop(nodeid, [])
        self._leaked_before += [notes["name"] for notes in earlier if notes.get("leaked")]
        self._rerun.discard(nodeid)
        self.gates.forget(nodeid)

    def will_run_again(self, nodeid: str) -> bool:
        return nodeid in self._rerun

    def add(self, report: Any) -> None:
        if report.outcome == "rerun":
            self._rerun.add(report.nodeid)
        if not hasattr(report, "calibrate"):
            return
        notes = json.loads(report.calibrate)
        if notes["name"] != report.nodeid:
            self._names[report.nodeid] = notes["name"]
        if case := notes.pop("gate", None):
            subtest = f" {report.head_line.partition(' ')[2]}" if hasattr(report, "context") else ""
            self.gates.add(report.nodeid, notes["part"], case | {"name": notes["name"] + subtest})
        if self.recorder:
            self.recorder.add(notes["name"], notes.pop("rows", ()))
        notes["problem"] = getattr(report, "calibrate_problem", None)
        self._notes.setdefault(report.nodeid, []).append(notes)

    def finish(self) -> bool:
        """Write what outlasts the run, after pytest has written its own. False if the recording failed."""
        self.gates.keep_for_last_failed(self._config)
        if self._names:
            rename_tests(self._config, self._names)
        return self.recorder is None or self.recorder.save()

    def lines(self) -> list[str]:
        every = [notes for test in self._notes.values() for notes in test]
        files: dict[str, Counter[str]] = {}
        for notes in every:
            for name, counts in notes.get("counts", {}).items():
                files.setdefault(name, Counter()).update(counts)
        rates = [_rate(name, counts) for name, counts in sorted(files.items()) if counts]
        lines = self._first(rates, len(rates)) + self.gates.lines()
        lines += sorted(line for notes in every for line in notes.get("lines", ()))
        if near := sorted(
            _near_miss(each, notes["name"]) for notes in every for each in notes.get("near", ())
        ):
            lines.append("Near misses, where a small change would turn the verdict:")
            lines += self._first([text for _, text in near], sum(each["near"] for each in files.values()))
        problems = Counter(notes["problem"] for notes in every if notes["problem"])
        lines += [_PROBLEMS[kind].format(count(tests, "test")) for kind, tests in problems.items()]
        lines += [
            f"An earlier attempt of {name} failed a leak check." for name in sorted({*self._leaked_before})
        ]
        if self.recorder:
            lines.append(self.recorder.message)
        return [printable(line) for line in lines]

    def _first(self, lines: list[str], total: int) -> list[str]:
        shown = lines[: self._limit]
        hint = " (-v lists more)" if self._limit else ""
        return shown + ([f"  and {total - len(shown):,} more{hint}"] if total > len(shown) else [])


def _near_miss(near: dict[str, Any], test: str) -> tuple[float, str]:
    row = f", row {excerpt(near['id'], 40)}" if near["id"] else ""
    return near["margin"], f"  {near['text']}  {test}{row}"


def _rate(name: str, counts: Counter[str]) -> str:
    parts = []
    if total := counts["passed"] + counts["failed"] + counts["unscored"]:
        share = percent(counts["passed"] / total)
        parts.append(f"{counts['passed']:,} of {count(total, 'output')} passed ({share})")
    if counts["unscored"]:
        parts.append(f"{counts['unscored']:,} unscored")
    if counts["unchecked"]:
        parts.append(f"{count(counts['unchecked'], 'output')} met no required check")
    return f"{name}: {', '.join(parts)}"
