"""What the methods of ``Tolerances`` call. They lie a layer lower, and import only this module, late."""

from calibrate.regression.baseline import assert_no_regression
from calibrate.regression.comparison import Comparison
from calibrate.regression.measure import Rows, compare

__all__ = ["Comparison", "Rows", "assert_no_regression", "compare"]
