"""From a file to ``Tolerances``."""

import os
from pathlib import Path

from calibrate.errors import UnprovenWarning
from calibrate.tolerances.notices import warn_once
from calibrate.tolerances.storage.file import parse
from calibrate.tolerances.storage.toml_ import place, read_toml
from calibrate.tolerances.tolerances import Tolerances

# pytest and unittest leave these frames out of a failure's traceback.
__tracebackhide__ = __unittest = True


def load_tolerances(path: str | Path) -> Tolerances:
    """Read a fitted ``tolerances.toml``, or a file with only ``[[checks]]``."""
    tolerances = read_tolerances(path)
    if tolerances.fitted.status == "unproven":
        lack = "did not show that the rule does better than chance"
        if tolerances.fitted.failing == 0:
            lack = "had no failing output, so nobody knows how many bad outputs the rule lets through"
        message = f"{tolerances.path} is unproven: its labels {lack}. Label more outputs, and fit again."
        warn_once(UnprovenWarning(message), tolerances.path)
    return tolerances


def read_tolerances(path: str | Path) -> Tolerances:
    """``load_tolerances`` with no warning, for looking at a file rather than judging with it."""
    path = Path(path)
    if path.is_dir() and (path / "tolerances.toml").exists():
        path = path / "tolerances.toml"
    content = read_toml(path)
    with place(path):
        rule, thresholds, checks, pins, evidence, stored, edited = parse(content)
        goldens = Path(os.path.realpath(path.resolve().parent / stored)) if stored else None
        tolerances = Tolerances(
            checks, rule=rule, thresholds=thresholds, evidence=evidence, goldens=goldens, path=path
        )
    tolerances.edited, tolerances._pins = edited, pins
    return tolerances
