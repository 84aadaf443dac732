"""The history file: a line of figures for each accepted baseline, with no text of its rows."""

import json
import math
from collections.abc import Sequence
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from calibrate.display import some
from calibrate.errors import InputError
from calibrate.files import shown

CONFLICT_MARKS = ("<<<<<<<", "|||||||", "=======", ">>>>>>>")
#: For a ``.gitattributes`` beside the baseline: git then keeps the lines that each branch added.
MERGE_BY_UNION = b"*.history.jsonl merge=union\n"


class Record(NamedTuple):
    #: In UTC. A baseline that is older than its history has none.
    date: str | None
    inputs: int
    pass_rate: float | None = None
    #: Means for an output. Latency is in seconds.
    latency: float | None = None
    cost: float | None = None
    model: str | None = None
    #: Whether it is a first baseline, or a review found it no worse.
    reviewed: bool = False
    #: Whether it was accepted although its answers did not pass.
    accepted_drop: bool = False
    #: In the chance of passing, from the baseline before: by one rule, on the inputs that both have.
    change: float | None = None
    #: A hash. Pass rates can be compared only between lines that share it.
    rule_and_inputs: str | None = None

    @property
    def is_anchor(self) -> bool:
        """Whether drift is measured from this baseline on."""
        return self.reviewed or self.accepted_drop


class History(NamedTuple):
    #: From the oldest.
    records: Sequence[Record] = ()
    #: What is wrong with the file, in sentences.
    problems: Sequence[str] = ()

    @property
    def since_anchor(self) -> Sequence[Record]:
        """The baselines that were accepted after the last one that was reviewed."""
        last = max((n for n, record in enumerate(self.records) if record.is_anchor), default=-1)
        return self.records[last + 1 :]


def history_file(baseline: Path) -> Path:
    return baseline.with_suffix(".history.jsonl")


def anchor_file(baseline: Path) -> Path:
    """The outputs that drift is measured from. While they are the baseline's own, there is no file."""
    return baseline.with_suffix(".anchor.jsonl")


def read_history(baseline: Path) -> History:
    """Every line that can be read, on both sides of a merge conflict."""
    path, anchor = history_file(baseline), anchor_file(baseline)
    try:
        lines = _lines(path)
    except InputError as error:
        return History((), [str(error)])
    parsed = {n: _parsed(line) for n, line in enumerate(lines, 1) if line.strip() and not _is_mark(line)}
    records = sorted(dict.fromkeys(filter(None, parsed.values())), key=lambda record: record.date or "")
    problems = []
    if any(map(_is_mark, lines)):
        problems.append(f"{shown(path)} has a merge conflict. Both sides were read, and an update mends it.")
    if damaged := [str(n) for n, record in parsed.items() if record is None]:
        where = f"line{'s' * (len(damaged) > 1)} {some(damaged)}"
        problems.append(
            f"{shown(path)}, {where}: this cannot be read, and is left out. Mend it, or delete it."
        )
    if anchor.exists() and not lines:
        problems.append(
            f"{shown(path)} is missing or empty. Restore it from git, or an update starts another."
        )
    if not anchor.exists() and History(records).since_anchor:
        problems.append(
            f"{shown(anchor)} is missing, so drift is measured from the baseline. Restore it, and commit it."
        )
    return History(records, problems)


def with_records(baseline: Path, records: Sequence[Record]) -> bytes:
    """The file's content with these added. Only the marks of a merge conflict are dropped."""
    kept = [line for line in _lines(history_file(baseline)) if not _is_mark(line)]
    added = [json.dumps(record._asdict()).encode() for record in records]
    return b"".join(line + b"\n" for line in (*kept, *added))


def _lines(path: Path) -> list[bytes]:
    try:
        return path.read_bytes().splitlines()
    except FileNotFoundError:
        return []
    except OSError as error:
        raise InputError(f"{shown(path)} cannot be read: {error.strerror}. Check its permissions.") from None


def _is_mark(line: bytes) -> bool:
    return line.decode(errors="replace").startswith(CONFLICT_MARKS)


def _parsed(line: bytes) -> Record | None:
    """Keys of a later version are passed over."""
    try:
        given = json.loads(line)
        record = Record(**{name: given[name] for name in Record._fields if name in given})
        if record.date is not None:
            datetime.fromisoformat(record.date)
        is_finite = all(math.isfinite(value) for value in record if isinstance(value, int | float))
    except (ValueError, TypeError, OverflowError, RecursionError):
        return None
    kinds = Record.__annotations__
    # JSON may give a whole number where a float is meant.
    is_typed = all(
        isinstance(value, kinds[name]) or (type(value) is int and isinstance(0.0, kinds[name]))
        for name, value in record._asdict().items()
    )
    return record if is_finite and is_typed else None
