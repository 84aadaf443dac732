"""What an imported row's own fields do to those of the set's row with the same texts."""

import math
import re
from collections.abc import Iterator
from typing import Any

from calibrate.goldens.aliases import named_keys, plain, stand_ins
from calibrate.goldens.bookkeeping import (
    BOOKKEEPING,
    CRITERIA_VOTES,
    DECIDED_BY,
    DISPUTED,
    OTHER_VALUES,
    SENT_LABEL,
    SENT_VIEW,
)
from calibrate.goldens.fields import is_empty, is_missing
from calibrate.goldens.jsonl import Record, as_json
from calibrate.goldens.row import HISTORY, LABELS, TOOL_CALLS, Row
from calibrate.importers.tools.tool import table

_NOT_COPIED = (SENT_LABEL, SENT_VIEW, DISPUTED, CRITERIA_VOTES, DECIDED_BY)
_NOT_OWN = frozenset((*BOOKKEEPING, HISTORY, TOOL_CALLS, LABELS))
#: These say when or in which run a row was made, and differ each time that a log is written.
_OF_A_RUN = re.compile(
    r"(^|_)(at|time|timestamp|ts|date|created|updated|uuid|fingerprint|latency|duration"
    r"|(run|request|response|trace|span|session|experiment|call)_id)$"
)


def are_other_cases(old: Row, new: Row) -> bool:
    """Whether an own field tells apart two rows with the same texts, as ``plan`` may."""
    return bool(telling_apart(old, new))


def telling_apart(old: Row, new: Row) -> list[str]:
    """The own fields that make the rows other cases."""
    return [name for name, one, other in _clashes(old, new) if _differ(name, one, other)]


def case_key(row: Row) -> str:
    """Equal for rows whose own fields are the same, their numbers and times aside."""
    texts = (pair for pair in row.extra.items() if pair[0] not in _NOT_OWN and isinstance(pair[1], str))
    return repr(sorted(pair for pair in texts if not _OF_A_RUN.search(plain(pair[0]))))


def changes_from(old: Row, new: Row) -> Record:
    """The fields that ``old`` lacks, and newer numbers."""
    known = named_keys(old.to_dict())
    return {
        key: value
        for key, value in new.extra.items()
        if key not in _NOT_COPIED
        and (
            key not in old.extra or _fills(old.extra[key], value) or _is_new_score(key, old.extra[key], value)
        )
        and not (key == LABELS and old.labels)
        and not stand_ins(named_keys({key: value}) | known)
    }


def other_values(old: Row, new: Row) -> dict[str, list[Any]]:
    """Each value of ``new`` that ``old`` has no place for, after those that it already keeps aside."""
    kept = table(old.extra.get(OTHER_VALUES))
    return {
        name: [*kept.get(name, ()), value]
        for name, _, value in _clashes(old, new)
        if value not in kept.get(name, ())
    }


def _clashes(old: Row, new: Row) -> Iterator[tuple[str, Any, Any]]:
    """The name and both values of each own field that the rows fill differently."""
    for name, value in new.extra.items():
        had = old.extra.get(name)
        if name in _NOT_OWN or had == value or _is_blank(had) or _is_blank(value):
            continue
        stored = as_json({name: value})[name]
        if stored != had and not _is_new_score(name, had, value):
            yield name, had, stored


def _differ(name: str, one: Any, other: Any) -> bool:
    if _OF_A_RUN.search(plain(name)) or _is_new_score(name, one, other):
        return False
    if isinstance(one, dict) and isinstance(other, dict):
        return any(_differ(key, one[key], other[key]) for key in one.keys() & other.keys())
    # A table has "true" where JSON has true.
    return str(one).casefold() != str(other).casefold()


def _is_blank(value: Any) -> bool:
    return is_missing(value) or value in ("", [], {})


def _fills(old: Any, new: Any) -> bool:
    return _is_blank(old) and not _is_blank(new)


def _is_new_score(key: str, old: Any, new: Any) -> bool:
    """A column of numbers is a score, and the newer one counts."""
    is_number = isinstance(new, (int, float)) and not math.isnan(new)
    return is_number and key not in BOOKKEEPING and (is_empty(old) or isinstance(old, (int, float)))
