"""The methods of ``Tolerances`` that tests call: assertions on outputs, and the comparison of two runs."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from calibrate.goldens import Row
from calibrate.stats.gate import checked_rate
from calibrate.tolerances.asserting import assertions
from calibrate.tolerances.asserting.rate_gate import RateGate
from calibrate.tolerances.gate_settings import ALPHA, MARGIN, Budgets, GateSettings
from calibrate.tolerances.verdict import Verdict

if TYPE_CHECKING:
    from types import ModuleType

    from calibrate.regression.gate import Comparison, Rows

# pytest and unittest leave these frames out of a failure's traceback.
__tracebackhide__ = __unittest = True


class Gating(ABC):
    @abstractmethod
    def check(self, output: str, **fields: Any) -> Verdict: ...

    @abstractmethod
    def check_many(self, rows: Iterable[Row | Mapping[str, Any]]) -> Iterator[Verdict]: ...

    def assert_passes(self, output: str, **fields: Any) -> Verdict:
        """Raise ``AssertionError`` for a bad output, and ``ScorerError`` for one that has no score."""
        verdict = self.check(output, **fields)
        assertions.require_pass(verdict)
        return verdict

    def assert_pass_rate(
        self,
        rows: Iterable[Row | Mapping[str, Any]],
        min_pass_rate: float,
        *,
        strict_checks: bool = False,
        min_input_pass_rate: float | None = None,
    ) -> list[Verdict]:
        """Raise ``AssertionError`` unless that share of the rows passes, and ``ScorerError`` for no score.

        No rate forgives a leak check, or an input that fails all of three or more samples. With
        ``strict_checks``, every row must also pass the required fixed checks. ``min_input_pass_rate`` is the
        share of each input's samples that must pass.
        """
        if min_input_pass_rate is not None:
            checked_rate(min_input_pass_rate, "min_input_pass_rate")
        gate = RateGate(checked_rate(min_pass_rate), min_input_pass_rate, strict_checks)
        verdicts = list(self.check_many(rows))
        assertions.require_rate(verdicts, gate)
        return verdicts

    def compare(
        self,
        old_rows: "Rows",
        new_rows: "Rows",
        *,
        alpha: float = ALPHA,
        margin: float = MARGIN,
        ignore: Sequence[str] = (),
        min_pass_rate: float | None = None,
        budgets: Budgets | None = None,
    ) -> "Comparison":
        """Whether the new run is worse than the old. Each is rows, dicts, a DataFrame or a file's path.

        ``margin`` is the smallest drop in the mean chance of passing that matters. ``ignore`` lists texts,
        such as a footer, that are no part of any answer. ``min_pass_rate`` and ``budgets``, such as
        ``{"latency": {"p95": 2.0}, "cost": {"ratio": 1.5}}``, hold even if no output has changed.
        """
        settings = GateSettings(alpha, margin, ignore, min_pass_rate=min_pass_rate, budgets=budgets)
        return _gate().compare(self, old_rows, new_rows, settings)

    def assert_no_regression(
        self,
        rows: "Rows",
        baseline: str | Path,
        *,
        alpha: float = ALPHA,
        margin: float = MARGIN,
        ignore: Sequence[str] = (),
        goldens: str | Path | None = None,
        min_pass_rate: float | None = None,
        budgets: Budgets | None = None,
    ) -> "Comparison | None":
        """Raise ``AssertionError`` unless ``compare`` passes the rows against the baseline's.

        Under ``pytest --calibrate-update``, or outside CI with no baseline file, the rows are recorded in it
        instead. ``goldens`` names labelled rows to use beside the fit's.
        """
        settings = GateSettings(alpha, margin, ignore, goldens, min_pass_rate=min_pass_rate, budgets=budgets)
        return _gate().assert_no_regression(self, rows, baseline, settings)


def _gate() -> "ModuleType":
    """The gate lies a layer above, and a test that only asserts on outputs never loads it."""
    from calibrate.regression import gate

    return gate
