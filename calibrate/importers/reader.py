"""A source's records as rows, with notes on what was guessed and what was left out."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain, islice
from os import PathLike
from pathlib import Path
from typing import Any

from calibrate.display import count
from calibrate.errors import InputError
from calibrate.goldens.aliases import plain, suggests
from calibrate.goldens.bookkeeping import NO_OUTPUT
from calibrate.goldens.jsonl import Record
from calibrate.goldens.labels import LabelWords
from calibrate.goldens.limits import check_value
from calibrate.goldens.row import Row, without_results
from calibrate.importers import gaps
from calibrate.importers.columns import sample_columns, title
from calibrate.importers.formats.detect import open_source
from calibrate.importers.formats.document import from_frame
from calibrate.importers.formats.source import Records, RecordSource
from calibrate.importers.layout import Layout
from calibrate.importers.tools.detect import adapt
from calibrate.importers.tools.example import INNER_STEP, NO_ROOT, UNREAD
from calibrate.importers.unread import Unread

#: Columns are guessed from this many rows, so that the rest can stream.
SAMPLE = 500
#: Of a source that is read whole, the sample also has this many values of a column that fills later.
_LATE_VALUES = 50


class Reader:
    """A source's rows, to iterate once. ``notes`` says what was guessed, and at the end what was left out.

    ``every_row`` is for judging a run: no example is left out, and a failed call is a row with ``no_output``.
    """

    def __init__(
        self,
        origin: Any,
        map: Mapping[str, str] | None = None,
        pass_label: Sequence[str] = (),
        fail_label: Sequence[str] = (),
        encoding: str | None = None,
        need_output: bool = True,
        whole: bool = False,
        every_row: bool = False,
    ) -> None:
        map = map or {}
        is_path = isinstance(origin, (str, PathLike))
        source = open_source(Path(origin), map.values(), encoding) if is_path else _from_frame(origin)
        # A piped or gzipped file's copy lasts as long as the source that was opened.
        self._opened = source
        self.source = source = _with_columns(source, map)
        self._need_output = need_output
        self._every_row = every_row
        self._records = source.records()
        if source.cells and not every_row:
            self._records = (pair for pair in self._records if not _is_blank(pair[1]))
        self._head = list(self._records if whole else islice(self._records, SAMPLE))
        sampled = self._head[:SAMPLE] + _late(self._head)
        self._spellings = {} if source.cells else _spellings([record for _, record in sampled])
        self.notes: list[str] = list(source.notes)
        if not self._head:
            return
        for place, record in sampled:
            try:
                for key, value in record.items():
                    check_value(key, value)
            except InputError as error:
                raise error.at(source.name, source.where(place)) from None
        sample = [record for _, record in self._respelled(iter(sampled))]
        try:
            words = LabelWords(pass_label, fail_label)
            self.layout = Layout(source, sample, map, words, self._again, need_output=need_output)
        except InputError as error:
            raise error.at(source.name) from None
        self.notes += self.layout.notes + self.layout.labels.notes(sample)

    def __iter__(self) -> Iterator[Row]:
        if not self._head:
            return
        source, unread = self.source, Unread(self.layout.fields, self.layout.unmapped)
        left_out: dict[tuple[str, str], tuple[int, int | str]] = {}
        filler: list[int | str] = []
        for place, record in self._respelled(chain(_drained(self._head), self._records)):
            if why := self._why_left_out(record):
                times, first = left_out.get(why, (0, place))
                left_out[why] = times + 1, first
                continue
            try:
                row = self._row(record)
            except InputError as error:
                cause = self.layout.labels.unknown(record) or error
                raise cause.at(source.name, source.where(place)) from None
            if self._every_row and not row.output and self._is_filler(record):
                filler.append(place)
            unread.look_at(row, source, place)
            unread.count_parts(record.get(UNREAD), source, place)
            yield _told_apart(row) if source.is_log else row
        for (noun, reason), (times, first) in left_out.items():
            self.notes.append(f"Left out {count(times, noun)} {reason}, from {source.where(first)}.")
        if filler:
            self.notes.append(
                f"Warning: judged {count(len(filler), 'row')} with totals or no texts as empty outputs, "
                f"from {source.where(filler[0])}. Remove such rows from a run."
            )
        self.notes += unread.notes()

    def _is_filler(self, record: Record) -> bool:
        is_table = self.source.cells and not (self.source.is_log and self._need_output)
        return is_table and gaps.is_filler(record, self.layout)

    def _row(self, record: Record) -> Row:
        is_judged = self._every_row and self._need_output
        if is_judged:
            return gaps.row_to_judge(record, self.layout, self.source)
        return without_results(self.layout.row(record))

    def _why_left_out(self, record: Record) -> tuple[str, str] | None:
        layout, source = self.layout, self.source
        if record.get(NO_OUTPUT) == INNER_STEP:
            return "step", "whose tool calls and final reply are in another record"
        if self._every_row:
            return None
        if not (self._need_output and gaps.is_failed_call(record, layout, source)):
            return ("unlabelled row", "with totals or no texts") if self._is_filler(record) else None
        if record.get(NO_OUTPUT) == NO_ROOT:
            return "trace", "with no root that holds its answer"
        is_labelled = layout.value(record, "label") not in (None, "")
        return "labelled result" if is_labelled else "result", "with an error or no reply"

    def _again(self) -> Iterator[Record]:
        return (record for _, record in self._respelled(self.source.records()))

    def _respelled(self, records: Records) -> Records:
        usual = self._spellings
        return ((at, {usual.get(k, k): v for k, v in r.items()}) for at, r in records) if usual else records


def _from_frame(frame: Any) -> RecordSource:
    """A table with no column of outputs may be a tool's, such as the spans that Phoenix lists."""
    source = from_frame(frame)
    return source if "output" in map(str, frame.columns) else adapt(source)


def _with_columns(source: RecordSource, mapping: Mapping[str, str]) -> RecordSource:
    """A tool's examples with the logged keys that the user maps; or else its file as it is written."""
    names, examples = {plain(name) for name in mapping.values() if name}, source.examples
    if not (source.raw and examples and names):
        return source

    def has_all(candidate: RecordSource) -> bool:
        sample = [record for _, record in islice(candidate.records(), SAMPLE)]
        return names <= {plain(title(column)) for column in sample_columns(sample)}

    with_keys = replace(source, records=lambda: ((at, each.record(mapping)) for at, each in examples()))
    return next(filter(has_all, (source, with_keys, source.raw)), source)


def _is_blank(record: Record) -> bool:
    return not any(str(cell).strip() for cell in record.values())


def _drained(records: list[tuple[int | str, Record]]) -> Records:
    """Each record is let go as it is read, so that a large file is never in memory twice."""
    records.reverse()
    while records:
        yield records.pop()


def _late(records: Sequence[tuple[int | str, Record]]) -> list[tuple[int | str, Record]]:
    """Records after the first that show what a column holds, where the first have nothing in it."""
    early = {
        key for _, record in records[:SAMPLE] for key, value in record.items() if value not in (None, "")
    }
    seen: Counter[str] = Counter()
    found = []
    for place, record in islice(records, SAMPLE, None):
        if early.issuperset(record):
            continue
        keys = [key for key in record.keys() - early if record[key] not in (None, "")]
        if any(seen[key] < _LATE_VALUES for key in keys):
            seen.update(keys)
            found.append((place, record))
    return found


def _told_apart(row: Row) -> Row:
    """An id that comes from the texts alone would be shared by conversations that end alike."""
    return replace(row, id=row.content_key()[:12]) if row.trace and row.has_derived_id else row


def _spellings(sample: Sequence[Record]) -> dict[str, str]:
    """Keys that some rows spell another way, such as "Label" among "label", each with the usual spelling."""
    usual: dict[str, str] = {}
    found = {}
    for key, _ in Counter(key for record in sample for key in record).most_common():
        first = usual.setdefault(plain(key), key)
        if first != key and suggests(key) and not any(key in record and first in record for record in sample):
            found[key] = first
    return found
