"""What exported files import, so its names are here to stay."""

from collections.abc import Iterable, Sequence
from typing import Any

from calibrate.regression.exported.calling import call, outputs
from calibrate.regression.exported.replay import assert_judged_as_before
from calibrate.runs.cases import Case, golden_cases, input_cases
from calibrate.tolerances import Tolerances

__all__ = [
    "Case",
    "assert_judged_as_before",
    "call",
    "golden_cases",
    "input_cases",
    "outputs",
    "promptfoo_tests",
]


def promptfoo_tests(
    tolerances: Tolerances,
    cases: Iterable[Case],
    natives: Iterable[Sequence[Any]],
    shared: list[dict[str, Any]],
) -> list[dict[str, Any]]:
    """The tests that an exported promptfoo config leaves out, for the secrets in their rows."""
    from calibrate.exporters.promptfoo import private_tests

    return private_tests(tolerances, cases, natives, shared)
