"""Users' regular expressions, which run under a time limit."""

from functools import lru_cache
from typing import Any

from calibrate.display import excerpt
from calibrate.errors import InputError

SECONDS = 1.0


@lru_cache(maxsize=256)
def compiled(pattern: str) -> Any:
    """A pattern of the ``regex`` library, whose methods take ``timeout`` and raise ``TimeoutError``."""
    import regex

    try:
        return regex.compile(pattern)
    except (regex.error, RecursionError, OverflowError, ValueError) as error:
        raise InputError(
            f'"{excerpt(pattern)}" is not a regular expression: {error}. '
            "Put a backslash before a symbol that stands for itself."
        ) from None
