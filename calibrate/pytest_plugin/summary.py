"""The section at the end of a run: pass rates, near misses, and what could not be judged."""

import json
from collections import Counter
from typing import Any

import pytest

from calibrate.display import count, excerpt, percent, printable
from calibrate.pytest_plugin.gates import RateTests
from calibrate.pytest_plugin.recorder import Recorder

_SHOWN = 10

_PROBLEMS = {
    "stale": "{} not judged: a scorer has changed since the fit. Run `calibrate fit` again to recalibrate.",
    "unscored": "{} not judged: a scorer failed. That says nothing about the outputs.",
}


class SessionSummary:
    def __init__(self, config: pytest.Config) -> None:
        record = config.getoption("calibrate_record")
        self.recorder = None if record is None else Recorder(record, config.invocation_params.dir)
        self.gates = RateTests()
        self._limit = None if config.getoption("verbose") > 0 else _SHOWN
        self._counts: dict[str, Counter[str]] = {}
        self._near: list[tuple[float, str]] = []
        self._lines: list[str] = []
        self._problems: Counter[str] = Counter()

    def add(self, report: Any) -> None:
        notes = json.loads(report.calibrate)
        for name, counts in notes.get("counts", {}).items():
            self._counts.setdefault(name, Counter()).update(counts)
        for near in notes.get("near", ()):
            row = f", row {excerpt(near['id'], 40)}" if near["id"] else ""
            self._near.append((near["margin"], f"  {near['text']}  {report.nodeid}{row}"))
        if notes.get("gate"):
            subtest = f" {report.head_line.partition(' ')[2]}" if hasattr(report, "context") else ""
            self.gates.add(report.nodeid, notes["part"], notes["gate"] | {"name": report.nodeid + subtest})
        self._lines += notes.get("lines", ())
        if problem := getattr(report, "calibrate_problem", None):
            self._problems[problem] += 1
        if self.recorder:
            self.recorder.add(report.nodeid, notes.get("rows", ()))

    def lines(self) -> list[str]:
        rates = [_rate(name, counts) for name, counts in sorted(self._counts.items()) if counts]
        lines = self._first(rates, len(rates)) + self.gates.lines() + sorted(self._lines)
        if self._near:
            total = sum(counts["near"] for counts in self._counts.values())
            lines.append("Near misses, where a small change would turn the verdict:")
            lines += self._first([text for _, text in sorted(self._near)], total)
        lines += [_PROBLEMS[kind].format(count(tests, "test")) for kind, tests in self._problems.items()]
        if self.recorder:
            lines.append(self.recorder.message)
        return [printable(line) for line in lines]

    def _first(self, lines: list[str], total: int) -> list[str]:
        shown = lines[: self._limit]
        hint = " (-v lists more)" if self._limit else ""
        return shown + ([f"  and {total - len(shown):,} more{hint}"] if total > len(shown) else [])


def _rate(name: str, counts: Counter[str]) -> str:
    total = counts["passed"] + counts["failed"] + counts["unscored"]
    share = percent(counts["passed"] / total)
    line = f"{name}: {counts['passed']:,} of {count(total, 'output')} passed ({share})"
    return line + (f", {counts['unscored']:,} unscored" if counts["unscored"] else "")
