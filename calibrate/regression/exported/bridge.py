"""The steps of an exported test, for a test runner in another language."""

import warnings
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from calibrate.errors import InputError
from calibrate.goldens.jsonl import as_json
from calibrate.observers import LISTENERS, UPDATE
from calibrate.regression.exported.replay import assert_judged_as_before
from calibrate.regression.gate import assert_no_regression
from calibrate.runs.cases import input_cases
from calibrate.tolerances import Tolerances, load_tolerances
from calibrate.tolerances.asserting.assertions import reject_misspelt
from calibrate.tolerances.gate_settings import GateSettings

if TYPE_CHECKING:
    from calibrate.calling.remote import RemoteFunction

Request = dict[str, Any]

_HOW_TO_UPDATE = f"{UPDATE}=1 npx vitest run"
_SETTINGS = ("alpha", "margin", "ignore", "goldens", "min_pass_rate", "budgets")


def answer(request: Request, assert_suite_passes: Callable[[Path, str, str], None]) -> dict[str, Any]:
    """The step's ``result``, or its ``failure`` if outputs are at fault, and ``notes`` to show."""
    is_of_a_suite = isinstance(request, dict) and {"project", "suite"} <= request.keys()
    if not is_of_a_suite and not (
        isinstance(request, dict) and request.get("step") in _STEPS and "tolerances" in request
    ):
        raise InputError("this request is not from an export of this version. Export again.")
    notes: list[str] = []
    reply: dict[str, Any] = {}
    LISTENERS.append(notes.append)
    with warnings.catch_warnings(record=True, action="default") as warned:
        try:
            if is_of_a_suite:
                assert_suite_passes(Path(request["project"]), request["suite"], _HOW_TO_UPDATE)
            else:
                tolerances = load_tolerances(request["tolerances"]).only(*request.get("metrics", ()))
                reply["result"] = _STEPS[request["step"]](tolerances, request)
        except AssertionError as error:
            reply["failure"] = str(error)
        finally:
            LISTENERS.remove(notes.append)
    return as_json(reply | {"notes": notes + [f"Warning: {warning.message}" for warning in warned]})


def answer_with_calls(request: Request, function: "RemoteFunction") -> dict[str, Any]:
    """The rows of the test runner's own function, called as ``calibrate run`` calls Python's."""
    with warnings.catch_warnings(record=True, action="default") as warned:
        rows = function.outputs(
            request["cases"], request["samples"], request.get("jobs"), request.get("timeout")
        )
    return as_json({"result": rows, "notes": [f"Warning: {warning.message}" for warning in warned]})


def _inputs(tolerances: Tolerances, request: Request) -> Any:
    tolerances.require_fresh()  # before the model is called, which may cost money
    return input_cases(tolerances, request.get("inputs"))


def _judge(tolerances: Tolerances, request: Request) -> Any:
    for row in request["rows"]:
        reject_misspelt(row, tolerances._columns())
    return [
        verdict.to_dict() | {"explained": verdict.explain()}
        for verdict in tolerances.check_many(request["rows"])
    ]


def _regression(tolerances: Tolerances, request: Request) -> None:
    rows, baseline = request["rows"], request["baseline"]
    options = {name: request[name] for name in _SETTINGS if name in request}
    assert_no_regression(tolerances, rows, baseline, GateSettings(**options), how_to_update=_HOW_TO_UPDATE)


def _replay(tolerances: Tolerances, request: Request) -> str | None:
    return assert_judged_as_before(tolerances, request["rule"], request["recorded"], request.get("goldens"))


_STEPS: dict[str, Callable[[Tolerances, Request], Any]] = {
    "inputs": _inputs,
    "judge": _judge,
    "regression": _regression,
    "replay": _replay,
}
