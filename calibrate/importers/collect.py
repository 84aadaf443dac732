"""Running the user's own function over inputs, and saving each output as soon as it arrives."""

import asyncio
import inspect
import os
from collections import Counter
from collections.abc import Callable, Collection, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from copy import deepcopy
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any

from calibrate.display import excerpt
from calibrate.errors import InputError
from calibrate.goldens.bookkeeping import COLLECTED_FOR, COLLECTED_WITH, LABEL_FIELDS
from calibrate.goldens.credentials import row_without_credentials, safe_message
from calibrate.goldens.draft import Draft
from calibrate.goldens.ids import Ids
from calibrate.goldens.inherited import new_row
from calibrate.goldens.row import LABELS, TOOL_CALLS, Row
from calibrate.goldens.store import GoldenFile
from calibrate.importers.inputs import input_key
from calibrate.importers.merge import without_stand_ins
from calibrate.importers.shapes import envelope_sign
from calibrate.importers.tools.conversation import exchange, turns_in
from calibrate.user_code import loaded_digest, on_case

#: After this many failures in a row, the fault is not in the inputs.
GIVE_UP_AFTER = 5


@dataclass
class Collected:
    #: Outputs that an earlier run had saved.
    had: int
    added: int = 0
    #: The input and the error of each call that failed.
    failures: list[tuple[str, str]] = field(default_factory=list)
    gave_up: bool = False
    #: The names of the credentials that were not saved.
    dropped: list[str] = field(default_factory=list)
    #: Outputs from before the function was edited, which went to ``earlier_path``.
    moved: int = 0


def named_by(function: Callable[..., Any]) -> list[str]:
    """The parameters that get a column, which are all but the first."""
    try:
        return list(inspect.signature(function).parameters)[1:]
    except (TypeError, ValueError):  # A function written in C may have no signature.
        return []


def collect(
    function: Callable[..., Any],
    name: str,
    inputs: Sequence[Row],
    file: GoldenFile,
    *,
    samples: int = 1,
    jobs: int = 1,
    keep: Collection[str] = (),
    on_progress: Callable[[Collected], None] = lambda _: None,
) -> Collected:
    """Call ``function`` until ``file`` has ``samples`` outputs of its present code for each input."""
    named, code = named_by(function), loaded_digest(name)

    def key(row: Row) -> str:
        return str(
            row.extra.get(COLLECTED_FOR) or input_key(row_without_credentials(row, keep)[0], named, keep)
        )

    def is_superseded(row: Row) -> bool:
        is_older = row.extra.get("collected_by") == name and row.extra.get(COLLECTED_WITH, code) != code
        return is_older and not (row.label or row.votes or row.labels or row.note) and key(row) in wanted

    wanted = set(map(key, inputs))
    own = [row for row in file.rows() if row.extra.get("collected_by") == name]
    have = Counter(key(row) for row in own if row.extra.get(COLLECTED_WITH) == code)
    # Every input gets its first sample before any gets a second, so that a run cut short is still varied.
    todo = [(row, n) for n in range(1, samples + 1) for row in inputs if n > have[key(row)]]
    result = Collected(had=len(inputs) * samples - len(todo))
    _check_callable(function, name, inputs[0])
    failed_in_a_row = 0

    def finish(row: Row, sample: int, output: Any) -> None:
        nonlocal failed_in_a_row
        try:
            new, dropped = row_without_credentials(_answered(row, output), keep)
        except InputError as error:
            asked = _bound(function, row_without_credentials(row)[0]).args[0]
            cause = excerpt(safe_message(str(error), (row.extra, os.environ)), 220)
            result.failures.append((safe_message(str(asked)), cause))
            failed_in_a_row += 1
            result.gave_up = failed_in_a_row >= GIVE_UP_AFTER and not (result.added or result.had)
        else:
            origin: dict[str, Any] = {"collected_by": name, "sample": sample, COLLECTED_WITH: code}
            origin |= {} if key(new) == key(row) else {COLLECTED_FOR: key(row)}
            new = replace(new, extra={**new.extra, **origin})
            result.dropped += [name for name in dropped if name not in result.dropped]
            with file.edit() as draft:
                if not result.added:
                    result.moved = _move_aside(draft, file.path, is_superseded)
                draft.append(Ids(old.id for old in draft.rows).claim(new))
            result.added += 1
            failed_in_a_row = 0
        on_progress(result)

    on_progress(result)
    queue = (task for task in todo if not result.gave_up)
    is_async = inspect.iscoroutinefunction(function)

    async def work() -> None:
        for row, sample in queue:
            call = partial(_call, function, row)
            output = call() if is_async else await asyncio.wrap_future(threads.submit(call))
            finish(row, sample, await _awaited(output))

    async def work_together() -> None:
        await asyncio.gather(*(work() for _ in range(jobs)))

    with ThreadPoolExecutor(jobs) as threads, asyncio.Runner() as runner:
        if is_async or jobs > 1:
            runner.run(work_together())
        else:  # In the main thread and outside any event loop, so that the function may start its own.
            for row, sample in queue:
                finish(row, sample, runner.run(_awaited(_call(function, row))))
    return result


def earlier_path(path: Path) -> Path:
    return path.with_name(f"{path.stem}.earlier.jsonl")


def _move_aside(draft: Draft, path: Path, is_superseded: Callable[[Row], bool]) -> int:
    """The rows are saved beside the set before they leave it, so that a crash loses none."""
    places = [at for at, row in enumerate(draft.rows) if is_superseded(row)]
    if places:
        with GoldenFile(earlier_path(path), create=True, like=[path]).edit() as earlier:
            ids = Ids(row.id for row in earlier.rows)
            for at in places:
                earlier.append(ids.claim(draft.rows[at]))
    for at in reversed(places):
        draft.remove(at)
    return len(places)


async def _awaited(output: Any) -> Any:
    try:
        return await output if inspect.isawaitable(output) else output
    except (Exception, SystemExit) as error:
        return error


def _call(function: Callable[..., Any], row: Row) -> Any:
    try:
        return _bound(function, row)()
    except (Exception, SystemExit) as error:
        return error


def _check_callable(function: Callable[..., Any], name: str, example: Row) -> None:
    trial = _bound(function, example)
    try:
        with suppress(ValueError):  # Some built-in functions have no signature.
            inspect.signature(function).bind(*trial.args, **trial.keywords)
    except TypeError as error:
        raise InputError(
            f"{name} cannot be called with an input: {error}.\n"
            "Its first parameter gets the input. Name the others after columns, or give them defaults."
        ) from None


def _bound(function: Callable[..., Any], row: Row) -> partial[Any]:
    """Each call gets a copy, so that a function that adds to ``history`` changes no other call or row."""
    return on_case(
        function, {key: deepcopy(value) for key, value in row.to_dict().items() if key != "output"}
    )


def _answered(asked: Row, result: Any) -> Row:
    """The row of a call's result: a text or other JSON, an API's reply, or a dict with a row's fields."""
    if isinstance(result, BaseException):
        raise InputError(f"{type(result).__name__}: {str(result)[:2000]}")
    if not isinstance(result, (str, dict, list, int, float)):
        raise InputError(f"it returned {type(result).__name__}, not text")
    given: dict[str, Any] = {"output": result}
    if isinstance(result, dict) and "output" in result and not envelope_sign(result["output"]):
        given = result
    elif not isinstance(result, str) and (sign := envelope_sign(result)):
        reply = exchange(turns_in(result))
        if "output" not in reply:
            raise InputError(f"it returned an API's envelope ({sign}). Return the reply's text")
        given = {key: reply[key] for key in ("output", TOOL_CALLS) if key in reply}
    (row,) = without_stand_ins([Row.from_dict(new_row(asked.to_dict() | {"id": ""}, _unlabelled(given)))])
    return row


def _unlabelled(fields: dict[str, Any]) -> dict[str, Any]:
    """What a function says of its own output is no person's label."""
    return {f"original_{key}" if key in (*LABEL_FIELDS, LABELS) else key: v for key, v in fields.items()}
