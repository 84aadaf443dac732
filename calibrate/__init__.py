"""Set test thresholds on LLM output from a few labelled examples."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from calibrate.api import FitResult, fit
    from calibrate.arrays import fit_threshold
    from calibrate.errors import CalibrateError, InputError, ScorerError, StaleError
    from calibrate.estimator import ToleranceClassifier
    from calibrate.goldens import Row
    from calibrate.importers.read import read_goldens
    from calibrate.tolerances import Check, Tolerances, Verdict, load_tolerances
    from calibrate.tolerances.asserting.similar import assert_similar

__version__ = "0.1.0"

__all__ = [
    "CalibrateError",
    "Check",
    "FitResult",
    "InputError",
    "Row",
    "ScorerError",
    "StaleError",
    "ToleranceClassifier",
    "Tolerances",
    "Verdict",
    "assert_similar",
    "fit",
    "fit_threshold",
    "load_tolerances",
    "read_goldens",
]

# Names load on first use, so that a test run never pays for the fit's libraries.
_HOMES = {
    "api": ("FitResult", "fit"),
    "arrays": ("fit_threshold",),
    "estimator": ("ToleranceClassifier",),
    "errors": ("CalibrateError", "InputError", "ScorerError", "StaleError"),
    "goldens": ("Row",),
    "importers.read": ("read_goldens",),
    "tolerances": ("Check", "Tolerances", "Verdict", "load_tolerances"),
    "tolerances.asserting.similar": ("assert_similar",),
}


def __getattr__(name: str) -> Any:
    for module, names in _HOMES.items():
        if name in names:
            return getattr(import_module(f"calibrate.{module}"), name)
    raise AttributeError(f"module 'calibrate' has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
