"""What exported files import, so its names are here to stay."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from calibrate import user_code
from calibrate.calling.calls import bound
from calibrate.regression.exported.replay import assert_judged_as_before
from calibrate.runs.cases import Case, golden_cases, input_cases
from calibrate.tolerances import Tolerances

# pytest leaves these frames out of a failure's traceback.
__tracebackhide__ = True

__all__ = [
    "Case",
    "assert_judged_as_before",
    "assert_suite_passes",
    "call",
    "golden_cases",
    "input_cases",
    "outputs",
    "promptfoo_tests",
]


def assert_suite_passes(name: str, project: str | Path = ".") -> None:
    """Run a suite of the ``calibrate.toml`` in or above a folder, and raise unless it would exit with 0."""
    from calibrate.suites.assertion import assert_passes

    assert_passes(Path(project).resolve(), name)


def call(function: Callable[..., Any], case: Mapping[str, Any]) -> Any:
    """What a plain or ``async`` function returns for one case.

    It gets the input, or else the context, and any other field that it names, but never the reference.
    """
    return user_code.call(bound(function, case))


def outputs(
    function: Callable[..., Any],
    cases: Iterable[Mapping[str, Any]],
    samples: int = 1,
    *,
    jobs: int | None = None,
    timeout: float | None = None,
) -> list[dict[str, Any]]:
    """``samples`` rows for each case, from calls like those of ``calibrate run``.

    A call that fails gives a row with no output, and a warning. If they all fail, that is an error.
    """
    from calibrate.calling.caller import Caller
    from calibrate.calling.outputs import outputs_of

    return outputs_of(Caller(function, user_code.short_name(function), jobs, timeout), cases, samples)


def promptfoo_tests(
    tolerances: Tolerances,
    cases: Iterable[Case],
    natives: Iterable[Sequence[Any]],
    shared: list[dict[str, Any]],
) -> list[dict[str, Any]]:
    """The tests that an exported promptfoo config leaves out, for the secrets in their rows."""
    from calibrate.exporters.promptfoo import private_tests

    return private_tests(tolerances, cases, natives, shared)
