"""A call of the user's function as data: what it is asked, and what came of it."""

import inspect
import os
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from copy import deepcopy
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

from calibrate.display import count, excerpt, some
from calibrate.errors import InputError
from calibrate.goldens.bookkeeping import LASTING_FAULT, NO_OUTPUT
from calibrate.goldens.credentials import safe_message, without_credentials
from calibrate.goldens.inherited import new_row
from calibrate.goldens.jsonl import Record
from calibrate.importers.tools.example import FAILED

#: An input's fields, by their names in a golden set.
Case = Mapping[str, Any]

_SHOWN_CAUSES = 5


class Request(NamedTuple):
    case: Case
    #: Which of the input's samples, from 1.
    sample: int = 1


@dataclass(frozen=True)
class Call:
    """A request, with the fields of its reply or the cause of its failure."""

    request: Request
    #: The parameters of the function that a case's fields go to.
    named: Sequence[str]
    reply: Record | None = None
    cause: str = ""
    error: BaseException | None = None
    #: Whether it failed for a reason that no retry would mend.
    is_lasting: bool = False

    def record(self) -> Record:
        """The row, as a dict. That of a failed call says so, and has no output to judge."""
        failed = {"output": "", NO_OUTPUT: FAILED} | ({LASTING_FAULT: True} if self.is_lasting else {})
        return new_row(self.request.case, self.reply or failed, self.named)


def requests_for(cases: Sequence[Case], samples: int) -> list[Request]:
    """Every input gets its first sample before any gets a second, so that a run cut short is still varied."""
    return [Request(case, sample) for sample in range(1, samples + 1) for case in cases]


def named_by(function: Callable[..., Any]) -> list[str]:
    """The parameters that get a field, which are all but the first."""
    try:
        return list(inspect.signature(function).parameters)[1:]
    except (TypeError, ValueError):  # A function written in C may have no signature.
        return []


def bound(function: Callable[..., Any], case: Case) -> partial[Any]:
    """The call for one case: the input, or else the context, and the fields that the function names.

    It never gets the reference. It gets copies, so that adding to ``history`` changes no other call or row.
    """
    known = {"context": None} | {key: v for key, v in case.items() if key not in ("reference", "output")}
    given = {name: known[name] for name in named_by(function) if name in known}
    copies = {name: deepcopy(v) if isinstance(v, dict | list | set) else v for name, v in given.items()}
    return partial(function, _question(case), **copies)


def require_callable(function: Callable[..., Any], name: str, cases: Sequence[Case]) -> None:
    """Refuse a function whose parameters no case can fill."""
    refusal = None
    for trial in (bound(function, case) for case in cases):
        try:
            with suppress(ValueError):  # Some built-in functions have no signature.
                inspect.signature(trial.func).bind(*trial.args, **trial.keywords)
            return
        except TypeError as error:
            refusal = error
    if refusal:
        raise InputError(
            f"{name} cannot be called with an input: {refusal}.\n"
            "Its first parameter gets the input. Name the others after columns, or give them defaults."
        )


def safe_cause(text: str, case: Case) -> str:
    """An error's words, fit to show: short, and without the credentials that a client may quote."""
    return excerpt(safe_message(text[:2000], (case, os.environ)), 220)


def describe_failures(
    name: str,
    failed: Sequence[Call],
    *,
    gave_up: bool = False,
    text: bool = True,
    mask: Callable[[str, Call], str] = lambda text, _: text,
) -> str:
    """Each cause once, with the first input that met it. Without ``text``, only the errors' classes."""
    by_cause: dict[str, list[Call]] = {}
    for call in failed:
        by_cause.setdefault(call.cause, []).append(call)
    stopped = " None was succeeding, so the run stopped." if gave_up else ""
    lines = [f"{count(len(failed), 'call')} of {name} failed.{stopped}"]
    if not text and (kinds := sorted({type(call.error).__name__ for call in failed if call.error})):
        lines.append(f"  They raised: {some(kinds)}")
    for cause, (first, *others) in list(by_cause.items())[: _SHOWN_CAUSES if text else 0]:
        asked = safe_message(str(_question(without_credentials(first.request.case)[0])))
        more = f" and {len(others):,} more" if others else ""
        lines.append(f'  "{excerpt(mask(asked, first), 50)}"{more}: {mask(cause, first)}')
    return "\n".join(lines)


def _question(case: Case) -> Any:
    first = case.get("input") or case.get("context") or ""
    return "\n\n".join(first) if isinstance(first, list | tuple) else first
