"""A golden set's lines while they are being changed. A line that is not changed keeps its very bytes."""

import copy
import json
import re
from collections.abc import Mapping
from typing import Any

from calibrate.errors import InputError
from calibrate.goldens.formats.json_ import parse_line
from calibrate.goldens.formats.source import Record
from calibrate.goldens.limits import MAX_LINE_CHARACTERS
from calibrate.goldens.row import Row, with_unique_ids

# Line breaks to some tools, and halves of a character, which UTF-8 cannot hold.
_ESCAPED = re.compile("[\x85\u2028\u2029\ud800-\udfff]")


class Draft:
    """Rows are addressed by their position in ``rows``."""

    def __init__(self, mark: bytes, lines: list[bytes], parsed: list[Row | None]) -> None:
        self._mark = mark
        self._lines = lines
        self._return = b"\r" if lines[0].endswith(b"\r") else b""
        self._line_of = [at for at, row in enumerate(parsed) if row is not None]
        self.rows = with_unique_ids([row for row in parsed if row is not None])
        self.changed = False

    def copy(self) -> "Draft":
        twin = copy.copy(self)
        twin._lines, twin._line_of, twin.rows = list(self._lines), list(self._line_of), list(self.rows)
        return twin

    def record(self, index: int) -> Record:
        """The row as it is written, unknown fields and all."""
        return parse_line(self._lines[self._line_of[index]].decode()) or {}

    def update(self, index: int, changes: Mapping[str, Any]) -> Row:
        """Set fields of a row; ``None`` removes one."""
        before = self.record(index)
        removed = {key for key, value in changes.items() if value is None}
        record = {k: v for k, v in (before | as_json(changes)).items() if k not in removed}
        # An id that came from the content, or that repeats, goes on being read as it was.
        row = Row.from_dict(record | {"id": self.rows[index].id})
        if record != before:
            at = self._line_of[index]
            self._lines[at] = _encode(record) + (b"\r" if self._lines[at].endswith(b"\r") else b"")
            self.rows[index] = row
            self.changed = True
        return row

    def append(self, row: Row) -> None:
        line = _encode(as_json(row.to_dict()))
        # What cannot be read back must never be written.
        Row.from_dict(parse_line(line.decode()) or {})
        if self._lines[-1]:
            self._lines[-1] += self._return
            self._lines.append(b"")
        self._line_of.append(len(self._lines) - 1)
        self._lines.insert(-1, line + self._return)
        self.rows.append(row)
        self.changed = True

    def content(self) -> bytes:
        return self._mark + b"\n".join(self._lines)


def as_json(values: Mapping[str, Any]) -> Record:
    """``values`` as any JSON reader can take them: NaN becomes null, and an infinity or a date text."""
    text = json.dumps(dict(values), default=str)
    record: Record = json.loads(text, parse_constant=lambda name: None if name == "NaN" else name)
    return record


def _encode(record: Record) -> bytes:
    text = json.dumps(record, ensure_ascii=False)
    text = _ESCAPED.sub(lambda match: f"\\u{ord(match[0]):04x}", text)
    if len(text) >= MAX_LINE_CHARACTERS - 1:
        raise InputError(f"a row is longer than {MAX_LINE_CHARACTERS:,} characters, the limit.\nShorten it.")
    return text.encode()
