"""A result as a baseline's row holds it, and the two hashes under which it is found again."""

import hashlib
import json
import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from calibrate.goldens import Row
from calibrate.goldens.bookkeeping import BOOKKEEPING, RESULTS
from calibrate.goldens.credentials import with_credentials_masked
from calibrate.goldens.row import TOOL_CALLS
from calibrate.regression.rows import without_call_ids
from calibrate.regression.usage import is_usage, seconds_in
from calibrate.scorers import Metric, Score, registry
from calibrate.scorers.custom.function import Function
from calibrate.tolerances import Check
from calibrate.tolerances.masking import masked, masked_row
from calibrate.user_code.reads import may_read_id

_HASH_DIGITS = 20
#: Twelve bits tell apart rows that differ only in a masked text, and are too few to give that text back.
_MASKED_DIGITS = 3


class Key(NamedTuple):
    #: A hash of the scorer's name, version and settings, its model or code included.
    signature: str
    #: A hash of all that the scorer reads of the row.
    read: str


def signature_of(metric: Metric) -> str:
    """Settings that change no value, such as a time-out, are no part of it."""
    scorer = metric.scorer.pinned()
    signature = replace(metric, scorer=scorer).signature()
    return _hash({name: value for name, value in signature.items() if name not in scorer.neutral_settings})


def row_hash(metric: Metric, row: Row, checks: Sequence[Check]) -> str:
    """A hash of what the metric reads. ``checks`` say what is masked, and must not be guessed from it."""
    whole, safe = (_hash(_what_is_read(metric, each)) for each in (row, _masked(row, checks)))
    return whole if whole == safe else safe + whole[:_MASKED_DIGITS]


def safe_reason(reason: str, row: Row, checks: Sequence[Check]) -> str:
    """A reason may retell a leak in other words, so that of a row with one is left out."""
    return masked(reason, checks) if _masked(row, checks) == row else ""


def to_entry(metric_name: str, key: Key, score: Score) -> dict[str, Any]:
    reason = {"reason": score.reason} if score.reason else {}
    return {"metric": metric_name, **key._asdict(), "value": score.value, **reason}


def from_entries(entries: object) -> dict[Key, Score]:
    """The results in a row's field. A damaged entry is left out, and its row is then scored again."""
    found = {}
    for entry in entries if isinstance(entries, list) else ():
        match entry:
            case {"signature": str(signature), "read": str(read), "value": float(value)}:
                if math.isfinite(value):
                    found[Key(signature, read)] = Score(value, str(entry.get("reason") or ""))
    return found


def with_entries(row: Row, entries: Sequence[dict[str, Any]]) -> Row:
    return replace(row, extra={**row.extra, RESULTS: list(entries)}) if entries else row


def _masked(row: Row, checks: Sequence[Check]) -> Row:
    return masked_row(with_credentials_masked(row), checks)


def _what_is_read(metric: Metric, row: Row) -> list[Any]:
    """Timings and the ids of tool calls differ in every run, so a timing counts only if it is named."""
    keys = metric.scorer.extra_keys()
    named = {key.casefold() for key in keys or ()}

    def is_read(name: str, value: object) -> bool:
        return name.casefold() in named or not (name in BOOKKEEPING or _is_measurement(name, value))

    fields = {
        name: without_call_ids(value) if name == TOOL_CALLS else value
        for name, value in row.extra.items()
        if (is_read(name, value) if keys is None else name.casefold() in named)
    }
    read = [row.output, row.no_output, *map(row.texts, ("input", "reference", "context")), fields]
    if metric.scorer_name == "judge":
        return read
    scores = {name: value for name, value in row.scores.items() if is_read(name, value)}
    return [*read, row.id if _may_read_id(metric) else None, row.tags, row.label, dict(row.labels), scores]


def _may_read_id(metric: Metric) -> bool:
    """A log gives each run's rows new ids. Only the user's own code can read them."""
    if isinstance(metric.scorer, Function):
        return may_read_id(metric.scorer.function)
    return registry.spelled(metric.scorer_name) not in registry.BUILT_IN


def _is_measurement(name: str, value: object) -> bool:
    return is_usage(name, value) or (type(value) in (int, float) and seconds_in(name) is not None)


def _hash(content: object) -> str:
    text = json.dumps(_with_text_keys(content), sort_keys=True, default=repr)
    return hashlib.sha256(text.encode()).hexdigest()[:_HASH_DIGITS]


def _with_text_keys(value: object) -> object:
    if isinstance(value, dict):
        return {str(key): _with_text_keys(item) for key, item in value.items()}
    return list(map(_with_text_keys, value)) if isinstance(value, list | tuple) else value
