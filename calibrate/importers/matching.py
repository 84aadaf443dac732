"""Which of a set's rows each incoming row is."""

from collections import defaultdict
from collections.abc import Callable, Collection, Hashable, Sequence
from dataclasses import replace
from itertools import count, islice, pairwise

from calibrate.goldens.credentials import row_without_credentials
from calibrate.goldens.row import HISTORY, TOOL_CALLS, Row
from calibrate.importers.own_fields import are_other_cases, case_key
from calibrate.importers.tools.tool import tables

#: What an old row and a new one must share, given a row and its content key. ``None`` matches nothing.
_Key = Callable[[Row, str], Hashable]
#: Of the old rows with a new row's texts, so many are compared with it field by field.
_MOST_TRIED = 50
#: How an output begins that is nothing but tool calls.
_CALLS = f'{{"{TOOL_CALLS}": '


def places_in(
    olds: Sequence[Row],
    rows: Sequence[Row],
    *,
    keep_repeats: bool,
    are_votes: bool = False,
    keep: Collection[str] = (),
) -> list[int]:
    """The index of each of ``rows``, which hold no credentials, in the set. Those that it lacks follow it."""
    olds = [
        row_without_credentials(old, keep)[0] if old.trace or _is_object(old.input) else old for old in olds
    ]
    old_keys, keys = ([row.content_key() for row in some] for some in (olds, rows))
    if not keep_repeats:
        first = {key: index for index, key in reversed(list(enumerate(old_keys)))}
        new = (key for key in dict.fromkeys(keys) if key not in first)
        first |= dict(zip(new, count(len(olds))))
        return [first[key] for key in keys]
    free, found = dict(enumerate(old_keys)), dict[int, int]()
    has_traces = any(row.trace for row in (*olds, *rows))

    def pair(of_old: _Key, of_new: _Key, fits: Callable[[Row, Row], bool]) -> None:
        waiting = [at for at in range(len(rows)) if at not in found]
        candidates = defaultdict(list)
        for index, key in reversed(free.items()) if waiting else ():
            candidates[of_old(olds[index], key)].append(index)
        candidates.pop(None, None)
        for at in waiting:
            indexes = candidates.get(of_new(rows[at], keys[at]), [])
            for back, index in enumerate(islice(reversed(indexes), _MOST_TRIED), 1):
                if fits(olds[index], rows[at]):
                    found[at] = indexes.pop(-back)
                    del free[index]
                    break

    def is_same(old: Row, new: Row) -> bool:
        """A vote, or a row under the id that the user gave it, is about the old row whatever else differs."""
        is_a_vote = are_votes or new.votes or new.labelled_by
        return bool(is_a_vote) or (old.id == new.id and _has_own_id(new)) or not are_other_cases(old, new)

    pair(_with_id(_content), _with_id(_content), lambda old, new: _agree(old, new) or _has_own_id(new))
    pair(_with_own_fields, _with_own_fields, _agree)
    pair(_content, _content, _agree)
    pair(_content, _content, is_same)
    for of_old, of_new in _SAME_BUT_FOR_A_TRACE if has_traces else ():
        pair(of_old, of_new, is_same)
    appended = count(len(olds))
    return [found[at] if at in found else next(appended) for at in range(len(rows))]


def by_case(rows: Sequence[Row]) -> list[list[Row]]:
    """Rows with the same texts, in groups that no own field tells apart."""
    groups: list[list[Row]] = []
    latest: dict[str, list[Row]] = {}
    for row in rows:
        key = case_key(row)
        tried = [*([latest[key]] if key in latest else []), *groups[-_MOST_TRIED:]]
        group = next((each for each in tried if all(_agree(old, row) for old in each[:_MOST_TRIED])), [])
        if not group:
            groups.append(group)
        group.append(row)
        latest[key] = group
    return groups


def other_readings(unmatched: Sequence[Row], added: Sequence[Row]) -> list[Row]:
    """Labelled rows that hold an earlier turn of an added conversation, or its calls as logged."""
    exchanges = {_exchange(row.input, row.output) for row in added if row.output.startswith(_CALLS)}
    for row in added:
        texts = [str(turn.get("content")) for turn in tables(row.extra.get(HISTORY))]
        exchanges.update(pairwise(texts))
    bare = (row for row in unmatched if row.label and not row.trace)
    return [row for row in bare if _exchange(row.input, row.output) in exchanges]


def _exchange(question: str | None, reply: str) -> tuple[str | None, str]:
    return question, _CALLS if reply.startswith(_CALLS) else reply


def _is_object(text: str | None) -> bool:
    return bool(text and text.startswith("{"))


def _agree(old: Row, new: Row) -> bool:
    return not are_other_cases(old, new)


def _has_own_id(row: Row) -> bool:
    """An id that came from the texts may have a suffix, and a conversation's is its content key."""
    stem = row.id.partition("-")[0]
    return not replace(row, id=stem).has_derived_id and stem != row.content_key()[:12]


def _with_own_fields(row: Row, key: str) -> Hashable:
    return key, case_key(row)


def _content(_: Row, key: str) -> Hashable:
    return key


def _bare(row: Row, key: str) -> Hashable:
    return None if row.trace else key


def _traced(row: Row, _: str) -> Hashable:
    return replace(row, extra={}).content_key() if row.trace else None


def _with_id(of: _Key) -> _Key:
    return lambda row, key: (texts := of(row, key)) and (row.id, texts)


# A set may have been made from this log without its earlier turns, or a sheet from a set that has them.
# Many conversations end alike, so only the id can say which of them a bare row is about.
_SAME_BUT_FOR_A_TRACE: tuple[tuple[_Key, _Key], ...] = (
    (_with_id(_traced), _with_id(_bare)),
    (_with_id(_bare), _with_id(_traced)),
    (_bare, _traced),
)
