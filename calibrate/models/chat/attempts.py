"""One call to a judge: each attempt held to its time-out, and each retry told."""

import logging
from collections.abc import Callable
from threading import Event
from typing import TypeVar

from calibrate import signals
from calibrate.models.chat.faults import NoAnswer
from calibrate.waits import LONGEST_WAIT_SECONDS

T = TypeVar("T")


def within(seconds: float, call: Callable[[], T]) -> T:
    """The call's result, or ``NoAnswer`` once the time is out.

    An HTTP client's own time-out is between two bytes, so a server that trickles them never meets it.
    """
    try:
        return signals.within(seconds, call)
    except signals.Overdue:
        raise NoAnswer.timed_out(seconds) from None


def with_retries(attempt: Callable[[], T], retries: int, stopped: Event) -> T:
    """Try again after an outage, when the server asks or else later each time, until ``stopped`` is set."""
    import tenacity

    back_off = tenacity.wait_exponential(multiplier=0.5, max=8) + tenacity.wait_random(0, 0.25)

    def fault(state: tenacity.RetryCallState) -> NoAnswer:
        error = state.outcome.exception() if state.outcome else None
        assert isinstance(error, NoAnswer)
        return error

    def wait(state: tenacity.RetryCallState) -> float:
        return back_off(state) if (asked := fault(state).wait) is None else asked

    def tell(state: tenacity.RetryCallState) -> None:
        told = fault(state).summary, state.attempt_number, retries, state.upcoming_sleep
        logging.getLogger("calibrate").warning("%s. Retry %d of %d follows in %.1f s.", *told)

    def is_worth_a_retry(error: BaseException) -> bool:
        return isinstance(error, NoAnswer) and error.may_pass and (error.wait or 0) <= LONGEST_WAIT_SECONDS

    return tenacity.Retrying(
        retry=tenacity.retry_if_exception(is_worth_a_retry),
        stop=tenacity.stop_after_attempt(retries + 1) | tenacity.stop_when_event_set(stopped),
        wait=wait,
        sleep=tenacity.sleep_using_event(stopped),
        before_sleep=tell,
        reraise=True,
    )(attempt)
