"""The rows of an exported test: a function's outputs for some cases."""

import warnings
from collections.abc import Iterable

from calibrate.calling.caller import Caller
from calibrate.calling.calls import Case, Request, describe_failures
from calibrate.errors import BaselineWarning, InputError
from calibrate.goldens.jsonl import Record

# pytest leaves these frames out of a failure's traceback.
__tracebackhide__ = True


def outputs_of(caller: Caller, cases: Iterable[Case], samples: int) -> list[Record]:
    """A failed call gives a row with no output, and a warning. It is an error if calls keep failing."""
    requests = [Request(case, sample) for case in cases for sample in range(1, samples + 1)]
    calls = caller.call_all(requests)
    if failed := [call for call in calls if not call.reply]:
        gave_up = len(calls) < len(requests)
        account = describe_failures(caller.name, failed, gave_up=gave_up)
        if gave_up or len(failed) == len(calls):
            raise InputError(account)
        warnings.warn(account, BaselineWarning, stacklevel=3)
    return [call.record() for call in calls]
