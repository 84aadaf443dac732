"""Tolerances: a rule and fixed checks, ready to judge outputs."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice
from pathlib import Path
from typing import Any

from calibrate.errors import InputError, ScorerError, StaleError, nearest
from calibrate.files import write_atomic
from calibrate.goldens import Row, as_rows
from calibrate.scorers import Score, score_metrics
from calibrate.tolerances import document
from calibrate.tolerances.check import Check
from calibrate.tolerances.rule import Rule
from calibrate.tolerances.threshold import Threshold
from calibrate.tolerances.verdict import Verdict

BATCH_ROWS = 512


class Tolerances:
    """Get one from ``load_tolerances`` or a fit, or build one in code: ``Tolerances([Check(...)])``."""

    def __init__(
        self,
        checks: Iterable[Check] = (),
        *,
        rule: Rule | None = None,
        thresholds: Mapping[str, Threshold] | None = None,
        evidence: Mapping[str, Any] | None = None,
        goldens: Path | None = None,
        path: Path | None = None,
    ) -> None:
        self.rule = rule or Rule()
        self.thresholds = dict(thresholds or {})
        self.checks = _named_apart(checks, taken=[*self.rule.metrics, *self.rule.bounds])
        #: What the fit knew: counts, status and held-out figures.
        self.evidence = dict(evidence or {})
        #: The golden set that it was fitted on, and the file that it was loaded from.
        self.goldens, self.path = goldens, path
        self._fresh = False
        if not self.rule.metrics and not self.checks:
            raise InputError("there is no rule and no check, so everything would pass. Add a check or fit.")

    def check(self, output: str, **fields: Any) -> Verdict:
        """Judge one output. Any row field is a keyword: ``reference``, ``context``, ``input``, ``tags``…"""
        return self.check_batch([Row.from_dict({**fields, "output": output})])[0]

    def check_many(self, rows: Iterable[Row | Mapping[str, Any]]) -> Iterator[Verdict]:
        """Judge rows lazily, in batches, in order."""
        stream = as_rows(rows)
        while batch := list(islice(stream, BATCH_ROWS)):
            yield from self.check_batch(batch)

    def assert_passes(self, output: str, **fields: Any) -> Verdict:
        """Raise ``AssertionError`` for a bad output, and ``ScorerError`` for one that has no score."""
        __tracebackhide__ = True
        verdict = self.check(output, **fields)
        if verdict.passed is None:
            raise ScorerError(f"The output could not be scored, so it was not judged.\n{verdict.explain()}")
        if not verdict.passed:
            raise AssertionError(f"The output is outside its tolerances.\n{verdict.explain()}")
        return verdict

    def check_batch(self, rows: Sequence[Row]) -> list[Verdict]:
        """Judge rows together."""
        self.require_fresh()
        return self.judge(rows, score_metrics([self.thresholds[n].metric for n in self.rule.metrics], rows))

    def judge(self, rows: Sequence[Row], scores: Mapping[str, Sequence[Score]]) -> list[Verdict]:
        """Judge rows whose tuned metrics are already scored."""
        names = self.rule.metrics
        fixed = [check.findings(rows) for check in self.checks]
        verdicts = []
        for index, row in enumerate(rows):
            own = {name: scores[name][index] for name in names}
            checked = [finding for column in fixed if (finding := column[index])]
            values = {name: score.value for name, score in own.items()} | {f.name: f.value for f in checked}
            verdicts.append(Verdict(row, values, (*self.rule.findings(own), *checked)))
        return verdicts

    def require_fresh(self) -> None:
        """Raise ``StaleError`` if a scorer that the rule uses has changed since the fit."""
        if self._fresh:
            return
        with document.place(self.path or "tolerances"):
            changes = [change for name in self.rule.metrics for change in self.thresholds[name].changes()]
        if changes:
            raise StaleError(
                f"{self.path or 'The tolerances'}: {'; '.join(changes)}.\n"
                "No output was judged. Run `calibrate fit` on the golden set again to recalibrate."
            )
        self._fresh = True

    def only(self, *metrics: str) -> "Tolerances":
        """These metrics' own thresholds in place of the rule. The fixed checks stay."""
        bounds = {}
        for name in metrics:
            if name not in self.thresholds:
                raise InputError(
                    f'"{name}" was not in the fit.{nearest(name, self.thresholds)} '
                    f"The fitted metrics are: {', '.join(self.thresholds) or 'none'}."
                )
            if (own := self.thresholds[name].bounds) is None:
                raise InputError(f'"{name}" has no threshold: it did not separate the labels. Pick another.')
            bounds[name] = own
        if bounds == self.rule.bounds:
            return self
        # The held-out figures were measured for the fitted rule, and say nothing about this one.
        kept = {
            k: v for k, v in self.evidence.items() if k not in ("status", "held_out", "guarantee", "rule")
        }
        rule = Rule("single" if len(bounds) == 1 else "all", bounds)
        return Tolerances(
            self.checks,
            rule=rule,
            thresholds=self.thresholds,
            evidence=kept,
            goldens=self.goldens,
            path=self.path,
        )

    def to_document(self, folder: Path) -> dict[str, Any]:
        """The file's content as plain values, with the golden set's path relative to ``folder``."""
        evidence = self.evidence
        if self.goldens:
            evidence = {"goldens": relative_path(self.goldens, folder), **evidence}
        return document.to_document(self.rule, self.thresholds, self.checks, evidence)

    def save(self, path: str | Path) -> None:
        """Write a ``tolerances.toml``."""
        write_atomic(Path(path), document.to_toml(self.to_document(Path(path).parent)))

    def __repr__(self) -> str:
        return f"Tolerances(rule={str(self.rule)!r}, checks={list(self.checks)})"


def load_tolerances(path: str | Path) -> Tolerances:
    """Read a fitted ``tolerances.toml``, or a file with only ``[[checks]]``."""
    path = Path(path)
    if path.is_dir() and (path / "tolerances.toml").exists():
        path = path / "tolerances.toml"
    content = document.read_toml(path)
    with document.place(path):
        rule, thresholds, checks, evidence = document.parse(content)
        stored = evidence.pop("goldens", None)
        goldens = (path.parent / str(stored)).resolve() if stored else None
        return Tolerances(
            checks, rule=rule, thresholds=thresholds, evidence=evidence, goldens=goldens, path=path
        )


def relative_path(target: Path, folder: Path) -> str:
    """``target`` as seen from ``folder``, so that another checkout finds it."""
    try:
        return Path(os.path.relpath(target.resolve(), folder.resolve())).as_posix()
    except ValueError:  # another drive, on Windows
        return target.resolve().as_posix()


def _named_apart(checks: Iterable[Check], taken: Iterable[str]) -> tuple[Check, ...]:
    """Number the checks that share a name, so that each keeps its own entry in a verdict's scores."""
    names, result = set(taken), []
    for check in checks:
        name, suffix = check.name, 1
        while name in names:
            suffix += 1
            name = f"{check.name}_{suffix}"
        names.add(name)
        result.append(check if name == check.name else check.renamed(name))
    return tuple(result)
