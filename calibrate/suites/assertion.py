"""A suite as one test, for an exported pytest file."""

import warnings
from contextlib import chdir
from pathlib import Path

from calibrate.errors import BaselineWarning
from calibrate.project import Project
from calibrate.regression import gate, reports
from calibrate.regression.decision import PASSED
from calibrate.suites.preparing import prepare
from calibrate.suites.running import Run
from calibrate.tolerances.assertions import RegressionError

# pytest and unittest leave these frames out of a failure's traceback.
__tracebackhide__ = __unittest = True


def assert_passes(folder: Path, name: str) -> None:
    """Raise unless ``calibrate run NAME`` would exit with 0.

    There is no journal, since nothing shows what a test's fixtures have changed.
    """
    entry = Project.require(folder, "Give its folder as project=").named(name)
    update, how_to_update = gate.is_updating(), gate.PYTEST_UPDATE
    with chdir(entry.root):
        if not update and not entry.baseline.exists() and gate.is_in_ci():
            raise RegressionError(gate.without_baseline(entry.baseline, how_to_update).headline)
        result = Run(prepare(entry, update=update, how_to_update=how_to_update), how_to_update).result()
        outcome = result.outcome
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
