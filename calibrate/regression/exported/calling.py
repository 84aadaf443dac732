"""Calling the user's function on the inputs of a suite."""

import inspect
from collections.abc import Callable, Collection, Iterable, Mapping
from typing import Any

from calibrate import user_code
from calibrate.display import excerpt
from calibrate.errors import InputError
from calibrate.goldens.inherited import new_row

# pytest leaves these frames out of a failure's traceback.
__tracebackhide__ = True


def call(function: Callable[..., Any], case: Mapping[str, Any]) -> Any:
    """Call a plain or ``async`` function as ``calibrate collect`` does.

    It gets the input, or else the context, and any other field that it names, but never the reference.
    """
    return user_code.call(user_code.on_case(function, case))


def outputs(
    function: Callable[..., Any], cases: Iterable[Mapping[str, Any]], samples: int = 1
) -> list[dict[str, Any]]:
    """``samples`` rows for each case, from calls like those of ``call``.

    The function returns text, or a dict with ``output`` and other row fields.
    """
    asked = [case for case in cases for _ in range(samples)]
    calls = [user_code.on_case(function, case) for case in asked]
    answers = [each() for each in calls]
    if any(map(inspect.isawaitable, answers)):
        answers = user_code.call(_in_one_loop, answers)
    return [_row(*each) for each in zip(asked, answers, (each.keywords for each in calls), strict=True)]


def _row(case: Mapping[str, Any], answer: Any, taken: Collection[str]) -> dict[str, Any]:
    given = answer if isinstance(answer, dict) and "output" in answer else {"output": answer}
    row = new_row(case, given, taken)
    if row["output"] is None:
        asked = excerpt(str(case.get("input") or case.get("context")))
        raise InputError(f'the function returned None for "{asked}". Return text, or "" for no answer.')
    return row


async def _in_one_loop(answers: list[Any]) -> list[Any]:
    """A client that the calls share belongs to the loop of its first use."""
    try:
        return [await answer if inspect.isawaitable(answer) else answer for answer in answers]
    finally:
        for answer in filter(inspect.iscoroutine, answers):
            answer.close()
