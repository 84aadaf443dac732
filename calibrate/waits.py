"""How long a server asks to be left alone."""

import re
import time
from collections.abc import Iterator
from contextlib import suppress
from email.utils import parsedate_to_datetime

#: A server that asks for more is not tried again.
LONGEST_WAIT_SECONDS = 120

_ASKED_WAIT = re.compile(r"(?:retry|try again)[ -](?:after|in):? *(\d+(?:\.\d+)?) ?(ms|milli|m)?", re.I)
_UNIT_SECONDS = {"ms": 0.001, "milli": 0.001, "m": 60, "": 1}


def asked_wait(error: BaseException | None) -> float | None:
    """The seconds that the server asked for, in a Retry-After header or in the error's words."""
    for cause in causes(error):
        headers = getattr(getattr(cause, "response", None), "headers", None) or getattr(cause, "headers", {})
        given = {str(k).lower(): v for k, v in headers.items()} if hasattr(headers, "items") else {}
        after = given.get("retry-after", getattr(cause, "retry_after", None))
        with suppress(KeyError, TypeError, ValueError):
            return max(0, float(given["retry-after-ms"]) / 1000)
        with suppress(TypeError, ValueError):
            return max(0, float(str(after)))
        with suppress(TypeError, ValueError):
            return max(0, parsedate_to_datetime(str(after)).timestamp() - time.time())
        if said := _ASKED_WAIT.search(str(cause)[:2000]):
            return float(said[1]) * _UNIT_SECONDS[(said[2] or "").lower()]
    return None


def causes(error: BaseException | None) -> Iterator[BaseException]:
    """An application may wrap its client's error in one of its own."""
    for _ in range(5):
        if not isinstance(error, Exception):
            return
        yield error
        error = error.__cause__ or (None if error.__suppress_context__ else error.__context__)
