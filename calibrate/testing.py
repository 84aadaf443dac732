"""What exported files import, so its names are here to stay."""

from calibrate.regression.calling import call, outputs
from calibrate.regression.replay import assert_judged_as_before
from calibrate.runs.cases import Case, golden_cases, input_cases

__all__ = ["Case", "assert_judged_as_before", "call", "golden_cases", "input_cases", "outputs"]
