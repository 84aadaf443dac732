"""Which faults may pass, and how long to wait before another attempt."""

import re
from collections.abc import Callable
from typing import Any, Literal

from tenacity import RetryCallState, retry_if_result, wait_exponential, wait_random

from calibrate.calling.attempts import Attempt
from calibrate.waits import LONGEST_WAIT_SECONDS, asked_wait, causes

Fault = Literal["rate limit", "outage"]

#: A rate limit's attempts span a minute, which is the usual window of one.
_ATTEMPTS: dict[Fault | None, int] = {"rate limit": 8, "outage": 4}
_BACK_OFF = wait_exponential(multiplier=0.5, max=30)
_JITTER = wait_random(0, 0.25)

_OUTAGES = (408, 500, 502, 503, 504, 529)
_RATE_LIMIT = re.compile(
    r"too ?many ?requests|rate.?limit|throttl|resource.?exhausted|(?:^|error|status|code|http)\W{0,3}429\b",
    re.I,
)
_OUTAGE = re.compile(
    r"overloaded|(?:service|temporarily) ?unavailable|bad ?gateway|internal ?server ?error|timed out"
    r"|connection (?:reset|aborted|error)|(?:error|status|code|http)\W{0,3}(?:50[0234]|529)\b",
    re.I,
)
# Clients define their own classes for these, which do not derive from Python's.
_OUTAGE_CLASS = re.compile(r"Timeout|Connect(?:ion)?Error|NetworkError|RemoteProtocolError|Disconnected")
# OpenAI reports an empty account with a 429.
_NO_CREDIT = "insufficient_quota"


def passing_fault(error: BaseException | None) -> Fault | None:
    """The kind of a fault that another attempt may not meet. A status code outranks an error's words."""
    for cause in causes(error):
        words = f"{type(cause).__name__} {str(cause)[:2000]}"
        if _NO_CREDIT in words:
            return None
        if status := _status(cause):
            return "rate limit" if status == 429 else "outage" if status in _OUTAGES else None
        if isinstance(cause, NameError | AttributeError | LookupError | ImportError | TypeError):
            return None  # a slip in the code, even if it quotes a name such as `rate_limit`
        if _RATE_LIMIT.search(words) or _RATE_LIMIT.search(str(cause)[:10]):
            return "rate limit"
        if _OUTAGE.search(words) or any(_OUTAGE_CLASS.search(kind.__name__) for kind in type(cause).__mro__):
            return "outage"
    return None


def policy(successes: Callable[[], int]) -> dict[str, Any]:
    """tenacity's keywords for one call, whose attempts return an ``Attempt``.

    ``successes`` counts the run's finished calls. While it grows, a rate limit is letting other calls
    through, and this one has only lost its turn. So its attempts are counted afresh.
    """
    seen, forgiven = successes(), 0

    def stop(state: RetryCallState) -> bool:
        nonlocal seen, forgiven
        error = _last(state).error
        fault = passing_fault(error)
        if fault == "rate limit" and successes() > seen:
            seen, forgiven = successes(), state.attempt_number - 1
        is_too_long = (asked_wait(error) or 0) > LONGEST_WAIT_SECONDS
        return is_too_long or state.attempt_number - forgiven >= _ATTEMPTS[fault]

    def wait(state: RetryCallState) -> float:
        asked = asked_wait(_last(state).error)
        return (_BACK_OFF(state) if asked is None else asked) + _JITTER(state)

    retry = retry_if_result(lambda attempt: passing_fault(attempt.error) is not None)
    return {"retry": retry, "stop": stop, "wait": wait, "retry_error_callback": _last}


def _last(state: RetryCallState) -> Attempt:
    assert state.outcome
    return state.outcome.result()


def _status(error: BaseException) -> int | None:
    holders = (error, getattr(error, "response", None))
    codes = (getattr(holder, name, None) for holder in holders for name in ("status_code", "status", "code"))
    return next((int(code) for code in codes if isinstance(code, int) and 400 <= code < 600), None)
