"""A suite as one test, for an exported pytest or vitest file."""

import warnings
from contextlib import chdir
from pathlib import Path

from calibrate.errors import BaselineWarning
from calibrate.project import Entry, Project
from calibrate.regression import gate, reports
from calibrate.regression.decision import PASSED
from calibrate.suites.dependencies import Dependencies
from calibrate.suites.journal import open_journal
from calibrate.suites.preparing import prepare
from calibrate.suites.reports import call_lines
from calibrate.suites.running import Result, Run
from calibrate.tolerances.asserting.assertions import RegressionError

# pytest and unittest leave these frames out of a failure's traceback.
__tracebackhide__ = __unittest = True


def assert_passes(folder: Path, name: str, how_to_update: str = gate.PYTEST_UPDATE) -> None:
    """Raise unless ``calibrate run NAME`` would exit with 0."""
    project = Project.require(folder, "Give its folder as project=")
    entry, update = project.named(name), gate.is_updating()
    with chdir(entry.root):
        if not update and not entry.baseline.exists() and gate.is_in_ci():
            raise RegressionError(gate.without_baseline(entry.baseline, how_to_update).headline)
        result = _result(project, entry, update, how_to_update)
        outcome = result.outcome
        if result.resumes:
            raise RegressionError(
                "\n".join([str(outcome.comparison or outcome.headline), *call_lines(result)])
            )
        if result.failed_calls:
            warnings.warn(result.failed_calls, BaselineWarning, stacklevel=3)
        if outcome.status != PASSED:
            if outcome.comparison:
                raise gate.not_passed(outcome.comparison, entry.baseline, how_to_update)
            raise RegressionError(outcome.headline)
        lines = reports.terminal(outcome.comparison) if outcome.comparison else []
        gate.tell("\n  ".join([f"{name}: {outcome.headline}", *filter(None, lines)]))
        if outcome.recorded and not update:
            warnings.warn(outcome.headline, BaselineWarning, stacklevel=3)


def _result(project: Project, entry: Entry, update: bool, how_to_update: str) -> Result:
    dependencies = Dependencies(project)
    suite = prepare(entry, update, how_to_update, dependencies.watching)
    with open_journal(suite, dependencies, on_wait=lambda: None) as journal:
        if journal and (notice := journal.notice()):
            gate.tell(f"{entry.name}: {notice}")
        run = Run(suite, how_to_update, journal, watch=dependencies.watching)
        result = run.result()
        run.end(result)
    return result
