"""Verdicts as test results, for any test runner."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import islice
from typing import Any, TypeVar

from calibrate.display import count, excerpt, some
from calibrate.errors import InputError, ScorerError, nearest
from calibrate.goldens.row import FIELDS
from calibrate.stats.input_rates import InputRate
from calibrate.tolerances.asserting.rate_gate import RateGate, Result, broke_a_check, leaked
from calibrate.tolerances.verdict import Verdict, is_checked, within_bounds

# pytest and unittest leave these frames out of a failure's traceback.
__tracebackhide__ = __unittest = True

_SHOWN_ROWS = 10

E = TypeVar("E", bound=Exception)


class RegressionError(AssertionError):
    """A run is worse than its baseline."""


def reject_misspelt(fields: Mapping[str, Any], columns: Collection[str]) -> None:
    """Other keywords are the user's own fields, but ``tag=`` must not silently switch a check off."""
    for key, value in fields.items():
        if key in FIELDS or key.casefold() in columns:
            continue
        from difflib import get_close_matches

        wanted = ["input", "reference", "context", "tags", *["scores"] * isinstance(value, Mapping)]
        missing = [name for name in wanted if name not in fields and abs(len(name) - len(key)) <= 1]
        if close := get_close_matches(key.lower(), missing, n=1, cutoff=0.75):
            raise InputError(
                f'a row has no field "{key}". Did you mean "{close[0]}"? '
                "If it is a field of your own, pass the row to check_many."
            )


def not_judged(verdict: Verdict) -> ScorerError:
    if not is_checked(verdict):
        return _nothing_applied([verdict])
    return _about_one(ScorerError, "The output could not be scored, so it was not judged.", verdict)


def require_pass(verdict: Verdict) -> None:
    if verdict.passed is None:
        raise not_judged(verdict)
    if not verdict.passed:
        failed = ", ".join(map(excerpt, verdict.failed))
        raise _about_one(
            AssertionError, f"The output is outside its tolerances. It fails: {failed}.", verdict
        )


def require_rate(verdicts: Sequence[Verdict], gate: RateGate) -> None:
    if not verdicts:
        raise InputError("there are no rows, so there is no pass rate. Give at least one.")
    for verdict in verdicts:
        gate.add(Result.of(verdict))
    of_all = f"of {count(gate.total.rows, 'output')}"
    match gate.problem():
        case "unchecked":
            raise _nothing_applied(verdicts)
        case "unscored":
            head = f"{gate.total.unscored:,} {of_all} could not be scored, so no rate was judged."
            raise _about_some(ScorerError, head, verdicts, lambda verdict: within_bounds(verdict) is None)
        case "leak":
            head = gate.leak_failure("output")
            raise _about_some(AssertionError, head, verdicts, leaked)
        case "check":
            head = f"{gate.broke_a_check:,} {of_all} failed a fixed check, which every one must pass."
            raise _about_some(AssertionError, head, verdicts, broke_a_check)
        case "rate":
            head = f"Too few outputs passed: {gate.total.against(gate.rate)}."
            raise _about_some(AssertionError, head, verdicts, _failed)
        case "input":
            raise _about_some(AssertionError, failed_inputs(gate), verdicts, _failed)


def failed_inputs(gate: RateGate) -> str:
    """Why outputs that reach their pass rate still fail, with the first inputs at fault."""
    lines = map(_input_line, islice(gate.failed_inputs(), _SHOWN_ROWS))
    advice = "To set the rate that each input needs, give min_input_pass_rate."
    head = f"The pass rate is met, but {gate.input_failure()}:"
    return "\n".join([head, *lines, *[advice] * (gate.min_input_pass_rate is None)])


def explained(verdicts: Sequence[Verdict], explain: Callable[[Verdict], str] = Verdict.explain) -> str:
    rows = "".join(f"\nrow {excerpt(v.masked_row.id)}\n{explain(v)}" for v in verdicts[:_SHOWN_ROWS])
    rest = len(verdicts) - _SHOWN_ROWS
    return rows + (f"\nand {rest:,} more" if rest > 0 else "")


def explain_without_context(verdict: Verdict) -> str:
    """For JUnit XML, which CI publishes. A context is often a private document."""
    return replace(verdict, row=replace(verdict.row, context=None)).explain()


def _failed(verdict: Verdict) -> bool:
    return verdict.passed is False


def _input_line(each: InputRate) -> str:
    return f"  {each.counts.passed:,} of {each.counts.rows:,} passed: {each.name}"


def _nothing_applied(verdicts: Sequence[Verdict]) -> ScorerError:
    scopes = list(dict.fromkeys(tag for c in verdicts[0].checks if c.required for tag in c.tags))
    why = "Every check is advisory: make one required, or fit a rule."
    if not verdicts[0].checks:
        why = "Add a check, or label some outputs and fit a rule."
    elif scopes:
        hint = _first_hint((tag for verdict in verdicts for tag in verdict.row.tags), scopes)
        why = f"The required checks need one of these tags: {some(scopes)}.{hint}"
    return ScorerError(f"No rule or required check applied, so nothing was judged. {why}")


def _first_hint(tags: Iterable[str], scopes: Sequence[str]) -> str:
    return next(filter(None, (nearest(tag, scopes) for tag in islice(tags, _SHOWN_ROWS))), "")


def _about_one(kind: type[E], head: str, verdict: Verdict) -> E:
    return error_with_context(
        kind, f"{head}\n{verdict.explain()}", f"{head}\n{explain_without_context(verdict)}"
    )


def _about_some(kind: type[E], head: str, verdicts: Sequence[Verdict], keep: Callable[[Verdict], bool]) -> E:
    shown = list(filter(keep, verdicts))
    return error_with_context(kind, head + explained(shown), head + explained(shown, explain_without_context))


def error_with_context(kind: type[E], message: str, without_context: str) -> E:
    """The pytest plugin puts ``without_context`` in JUnit XML in place of the message."""
    error = kind(message)
    vars(error)["without_context"] = without_context
    return error
