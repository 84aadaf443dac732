"""Reading one source from end to end, and saying how it was read."""

import shlex
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain, islice

from calibrate.display import count, excerpt
from calibrate.errors import InputError
from calibrate.goldens.columns import title
from calibrate.goldens.formats.source import Record, Source
from calibrate.goldens.labels import LabelWords, word
from calibrate.goldens.layout import Layout
from calibrate.goldens.limits import check_value
from calibrate.goldens.row import Row

#: Columns are guessed from this many rows, so that the rest can stream.
SAMPLE = 500
_MOST_LABELS = 50


class Reader:
    """The rows of a source, to be iterated once. ``notes`` says what was guessed."""

    def __init__(
        self,
        source: Source,
        map: Mapping[str, str] | None = None,
        pass_label: Sequence[str] = (),
        fail_label: Sequence[str] = (),
        *,
        need_output: bool = True,
    ) -> None:
        self.source = source
        self._words = LabelWords(pass_label, fail_label)
        self._records = source.records()
        self._head = list(islice(self._records, SAMPLE))
        self.notes: list[str] = []
        if not self._head:
            return
        for place, record in self._head:
            try:
                for key, value in record.items():
                    check_value(key, value)
            except InputError as error:
                raise source.error(place, error) from None
        sample = [record for _, record in self._head]
        try:
            self.layout = Layout(source, sample, map or {}, self._words, need_output=need_output)
        except InputError as error:
            raise InputError(f"{source.name}: {error}") from None
        if self._words.one_sided:
            self._words.infer_other(self._all_labels())
        self.notes = [*source.notes, *self.layout.notes, *self._label_note()]

    def __iter__(self) -> Iterator[Row]:
        for place, record in chain(self._head, self._records):
            try:
                row = self.layout.row(record)
            except InputError as error:
                unknown = [label for label in self._labels(record) if not self._words.knows(label)]
                raise self.source.error(
                    place, self._unknown_label(unknown[0]) if unknown else error
                ) from None
            yield row

    def _all_labels(self) -> Counter[str]:
        """The label column's values, from a pass of its own over the source."""
        found: Counter[str] = Counter()
        for _, record in self.source.records():
            found.update(self._labels(record))
            if len(found) > _MOST_LABELS:
                break
        return found

    def _labels(self, record: Record) -> list[str]:
        """The record's label and votes, as they are written."""
        votes = self.layout.value(record, "votes")
        values = [self.layout.value(record, "label"), *(votes.values() if isinstance(votes, dict) else ())]
        return [
            str(value).strip() for value in values if isinstance(value, (str, int, float)) and word(value)
        ]

    def _unknown_label(self, label: str) -> str:
        values = self._all_labels()
        held = ", ".join(f'"{excerpt(v, 40)}" ({count(n, "row")})' for v, n in values.most_common(8))
        column = title(self.layout.fields.get("label") or self.layout.fields.get("votes", ("label",)))
        return (
            f'the label "{excerpt(label, 40)}" is neither pass nor fail.\n'
            + (f'"{excerpt(column)}" holds {held}{" and more" * (len(values) > 8)}.\n' if held else "")
            + f"Say what it means with --pass-label {shlex.quote(excerpt(label, 40))} or --fail-label, "
            "or empty the cell. If this column is not the label, name another with --map label=COLUMN."
        )

    def _label_note(self) -> list[str]:
        values = (value for _, record in self._head for value in self._labels(record))
        seen = {word(value): value for value in values if self._words.knows(value)}
        meanings = {shown: self._words.read(shown) for shown in seen.values()}
        if all(word(shown) == meaning for shown, meaning in meanings.items()):
            return []
        parts = [
            f"{', '.join(shown)} as {meaning or 'unlabelled'}"
            for meaning in ("pass", "fail", None)
            if (shown := [f'"{excerpt(text, 40)}"' for text in sorted(meanings) if meanings[text] == meaning])
        ]
        swap = (
            " If 0 means pass, add --pass-label 0."
            if seen.keys() & {"0", "1"} and not self._words.named
            else ""
        )
        return [f"Labels: read {'; '.join(parts)}.{swap}"]
