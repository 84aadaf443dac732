"""The runs of one ``calibrate run``, with their journals and progress bars."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import replace
from itertools import groupby
from pathlib import Path
from typing import Any

from calibrate.calling.calls import requests_for
from calibrate.cli.common.calls import printing_to_stderr, progress_bar
from calibrate.cli.common.console import note
from calibrate.display import count
from calibrate.errors import CalibrateError
from calibrate.goldens import Row
from calibrate.importers.read import iter_stored_rows
from calibrate.project import Entry, Project
from calibrate.regression import gate
from calibrate.suites.candidates.running import CandidateRun, RunWithNoBaseline
from calibrate.suites.candidates.table import Candidates
from calibrate.suites.dependencies import Dependencies
from calibrate.suites.journal import Journal, open_journal
from calibrate.suites.preparing import ReadySuite, command_for, prepare
from calibrate.suites.running import Result, Run
from calibrate.suites.second_sample import SecondSample


class Runner:
    """Its methods need the project's folder to be the current one."""

    def __init__(
        self, project: Project, journals: ExitStack, reports: Collection[Path], *, names_function: bool
    ) -> None:
        self._project, self._journals, self._names_function = project, journals, names_function
        self._dependencies = Dependencies(project, reports)
        self._runs: list[tuple[Run, Result]] = []
        self._is_alone = True

    def how_to_update(self, entry: Entry) -> str:
        flags = ["--function", str(entry.function)] if self._names_function else []
        return command_for("run", entry, "--update", *flags)

    def suites(self, entries: Sequence[Entry], update: bool) -> Iterator[tuple[Entry, Result]]:
        """Each suite's result, as soon as it has one."""
        for entry, suite in zip(entries, self._prepare(entries, update), strict=True):
            yield entry, self._run(Run, suite)[0] if suite else self._without_baseline(entry)

    def candidates(self, entries: Sequence[Entry]) -> list[Candidates]:
        """``entries`` has each suite once for each function."""
        pairs = zip(entries, self._prepare(entries, update=False), strict=True)
        return [self._table(list(group)) for _, group in groupby(pairs, key=lambda pair: pair[0].name)]

    def add_second_sample(self, entry: Entry, usual_contradictions: int) -> Result | None:
        """To a baseline that a review accepted. ``None`` unless the function is as it was in that run."""
        [suite] = self._prepare([entry], update=True)
        if not suite or not (journal := self._journal(replace(suite, follows_a_review=True))):
            return None
        saved = [journal.reply_to(request) or {} for request in requests_for(suite.cases, 1)]
        accepted = {row.output for row in iter_stored_rows(entry.baseline)}
        if not all(reply.get("output") in accepted for reply in saved):
            return None
        note(f"{entry.name}: calling {entry.function} once more on {count(len(saved), 'input')}.", "dim")
        return self._call(SecondSample, suite, journal, usual_contradictions=usual_contradictions)[0]

    def end(self) -> None:
        for run, result in self._runs:
            run.end(result)

    def _prepare(self, entries: Sequence[Entry], update: bool) -> list[ReadySuite | None]:
        """``None`` for a suite that CI has no baseline for."""
        self._is_alone = len(entries) == 1
        with printing_to_stderr():  # A module may print as it is imported.
            return [
                prepare(entry, update, self.how_to_update(entry), self._dependencies.watching)
                if update or entry.baseline.exists() or not gate.is_in_ci()
                else None
                for entry in entries
            ]

    def _without_baseline(self, entry: Entry) -> Result:
        return Result(
            entry.name, entry.baseline, gate.without_baseline(entry.baseline, self.how_to_update(entry))
        )

    def _table(self, candidates: Sequence[tuple[Entry, ReadySuite | None]]) -> Candidates:
        first = candidates[0][0]
        has_baseline, settings = first.baseline.exists(), first.settings()
        among = len(candidates) - (not has_baseline)
        results: list[Result] = []
        how_to_accept: dict[str, str] = {}
        stand_in: list[Row] = []
        for entry, suite in candidates:
            rows: list[Row] = []
            if suite is None or not (has_baseline or stand_in or entry is first):
                result = self._without_baseline(entry)
            else:
                suite = replace(suite, is_candidate=True, stands_in=not has_baseline and not stand_in)
                if has_baseline:
                    result, rows = self._run(CandidateRun, suite, among=among)
                else:
                    result, rows = self._run(RunWithNoBaseline, suite, among=among, first=stand_in)
                    stand_in = stand_in or rows
            comparison = result.outcome.comparison
            has_leaked = comparison is not None and any(comparison.runs.leaks.values())
            if rows and not result.resumes and not has_leaked:
                how_to_accept[str(entry.function)] = self.how_to_update(entry)
            results.append(replace(result, name=str(entry.function)))
        old = first.baseline.name if has_baseline else str(first.function)
        return Candidates(first.name, old, results, settings.alpha, how_to_accept, has_baseline)

    def _run(self, kind: type[Run], suite: ReadySuite, **more: Any) -> tuple[Result, list[Row]]:
        """The result, and the rows if the run got as far as the gate."""
        journal = self._journal(suite)
        self._announce(suite, journal)
        return self._call(kind, suite, journal, **more)

    def _call(
        self, kind: type[Run], suite: ReadySuite, journal: Journal | None, **more: Any
    ) -> tuple[Result, list[Row]]:
        entry = suite.entry
        try:
            with progress_bar(f"Calling {entry.function}") as progress:
                run = kind(
                    suite, self.how_to_update(entry), journal, progress, self._dependencies.watching, **more
                )
                result = run.result()
        except CalibrateError as error:
            if self._is_alone:
                raise
            return Result(entry.name, entry.baseline, gate.Outcome(error.exit_code, f"Error: {error}")), []
        self._runs.append((run, result))
        has_rows = result.outcome.comparison or (suite.stands_in and run.is_finished)
        return result, run.rows() if has_rows else []

    def _journal(self, suite: ReadySuite) -> Journal | None:
        entry = suite.entry
        waiting = f"Another run of {entry.name} is under way. Waiting for it to end."
        is_the_suites = entry.function == self._project.suites[entry.name].function
        opening = open_journal(suite, self._dependencies, lambda: note(waiting), is_the_suites=is_the_suites)
        return self._journals.enter_context(opening)

    def _announce(self, suite: ReadySuite, journal: Journal | None) -> None:
        entry = suite.entry
        each = f", {suite.samples} samples of each" if suite.samples > 1 else ""
        note(f"{entry.name}: calling {entry.function} on {count(len(suite.cases), 'input')}{each}.", "dim")
        if journal and (notice := journal.notice()):
            note(notice)
