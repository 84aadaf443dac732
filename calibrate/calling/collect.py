"""Running the user's own function over inputs, and saving each output as soon as it arrives."""

from collections import Counter
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from calibrate.calling.caller import Caller
from calibrate.calling.calls import Call, Request, named_by
from calibrate.goldens.bookkeeping import COLLECTED_FOR, COLLECTED_WITH
from calibrate.goldens.credentials import row_without_credentials
from calibrate.goldens.draft import Draft
from calibrate.goldens.ids import Ids
from calibrate.goldens.row import Row
from calibrate.goldens.store import GoldenFile
from calibrate.importers.inputs import input_key
from calibrate.importers.merge import without_stand_ins
from calibrate.user_code import loaded_digest


@dataclass
class Collected:
    #: Outputs that an earlier run had saved.
    had: int
    added: int = 0
    failed: list[Call] = field(default_factory=list)
    gave_up: bool = False
    #: The names of the credentials that were not saved.
    dropped: list[str] = field(default_factory=list)
    #: Outputs from before the function was edited, which went to ``earlier_path``.
    moved: int = 0


def collect(
    caller: Caller, inputs: Sequence[Row], file: GoldenFile, *, samples: int = 1, keep: Collection[str] = ()
) -> Collected:
    """Call the function until ``file`` has ``samples`` outputs of its present code for each input."""
    name, named, code = caller.name, named_by(caller.function), loaded_digest(caller.name)

    def key(row: Row) -> str:
        return str(
            row.extra.get(COLLECTED_FOR) or input_key(row_without_credentials(row, keep)[0], named, keep)
        )

    def is_superseded(row: Row) -> bool:
        is_older = row.extra.get("collected_by") == name and row.extra.get(COLLECTED_WITH, code) != code
        return is_older and not (row.label or row.votes or row.labels or row.note) and key(row) in wanted

    wanted = set(map(key, inputs))
    collected = [row for row in file.rows() if row.extra.get("collected_by") == name]
    have = Counter(key(row) for row in collected if row.extra.get(COLLECTED_WITH) == code)
    # Every input gets its first sample before any gets a second, so that a run cut short is still varied.
    todo = [Request(row.to_dict(), n) for n in range(1, samples + 1) for row in inputs if n > have[key(row)]]
    result = Collected(had=len(inputs) * samples - len(todo))

    def save(call: Call) -> None:
        asked = Row.from_dict(call.request.case)
        (answered,) = without_stand_ins([Row.from_dict(call.record() | {"id": (call.reply or {}).get("id")})])
        new, dropped = row_without_credentials(answered, keep)
        origin: dict[str, Any] = {"collected_by": name, "sample": call.request.sample, COLLECTED_WITH: code}
        origin |= {} if key(new) == key(asked) else {COLLECTED_FOR: key(asked)}
        new = replace(new, extra={**new.extra, **origin})
        result.dropped += [each for each in dropped if each not in result.dropped]
        with file.edit() as draft:
            if not result.added:
                result.moved = _move_aside(draft, file.path, is_superseded)
            draft.append(Ids(old.id for old in draft.rows).claim(new))
        result.added += 1

    calls = caller.call_all(todo, save, works=result.had > 0)
    result.failed = [call for call in calls if not call.reply]
    result.gave_up = len(calls) < len(todo)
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
