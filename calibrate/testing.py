"""What exported files import, so its names are here to stay."""

import warnings
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

from calibrate import user_code
from calibrate.calling.calls import Request, bound, describe_failures
from calibrate.errors import BaselineWarning, InputError
from calibrate.regression.exported.replay import assert_judged_as_before
from calibrate.runs.cases import Case, golden_cases, input_cases
from calibrate.tolerances import Tolerances

# pytest leaves these frames out of a failure's traceback.
__tracebackhide__ = True

__all__ = [
    "Case",
    "assert_judged_as_before",
    "call",
    "golden_cases",
    "input_cases",
    "outputs",
    "promptfoo_tests",
]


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

    caller = Caller(function, user_code.short_name(function), jobs, timeout)
    requests = [Request(case, sample) for case in cases for sample in range(1, samples + 1)]
    calls = caller.call_all(requests)
    if failed := [each for each in calls if not each.reply]:
        account = describe_failures(caller.name, failed, gave_up=len(calls) < len(requests))
        if len(failed) == len(calls) or len(calls) < len(requests):
            raise InputError(account)
        warnings.warn(account, BaselineWarning, stacklevel=2)
    return [each.record() for each in calls]


def promptfoo_tests(
    tolerances: Tolerances,
    cases: Iterable[Case],
    natives: Iterable[Sequence[Any]],
    shared: list[dict[str, Any]],
) -> list[dict[str, Any]]:
    """The tests that an exported promptfoo config leaves out, for the secrets in their rows."""
    from calibrate.exporters.promptfoo import private_tests

    return private_tests(tolerances, cases, natives, shared)
