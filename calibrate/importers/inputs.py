"""The inputs to call a function on, told apart from what belongs to an earlier output."""

import json
from collections.abc import Collection, Iterable
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from calibrate.display import some
from calibrate.errors import InputError, nearest
from calibrate.files import missing
from calibrate.goldens import aliases
from calibrate.goldens.bookkeeping import ABOUT_AN_OUTPUT, OLD_FIELDS
from calibrate.goldens.credentials import without_credentials
from calibrate.goldens.row import HISTORY, LABELS, TOOL_CALLS, Row
from calibrate.importers.formats.text import TextFile
from calibrate.importers.read import open_reader
from calibrate.stamps import checksum

if TYPE_CHECKING:
    from calibrate.importers.reader import Reader

_NEVER_PASSED_ON = (*ABOUT_AN_OUTPUT, TOOL_CALLS, LABELS, "original_label", "original_votes")


def read_inputs(
    path: Path,
    map: dict[str, str],
    encoding: str | None,
    *,
    named: Collection[str] = (),
    keep: Collection[str] = (),
) -> tuple[list[Row], list[str]]:
    """The distinct inputs of a file, as rows with no output or label; and how the file was read.

    Beside an old output, any own field may be one of its results. It is listed under ``OLD_FIELDS``,
    unless it is ``named`` as a parameter of the function, is in ``keep``, or says what is expected.
    """
    if path.suffix.lower() == ".txt":
        if not path.is_file():
            raise missing(path)
        file = TextFile(path, str(path), encoding)
        rows = [Row("", input=line.strip()) for line in file.lines() if line.strip()]
        notes, has_results = list(file.notes), False
    else:
        reader = open_reader(path, map={"label": "", "votes": ""} | map, encoding=encoding, need_output=False)
        rows = list(reader)
        notes, has_results = list(reader.notes), bool(rows) and _has_results(reader, rows)
    usable = [row for row in rows if row.input or row.context]
    if not usable:
        raise InputError(
            f"{path} has no inputs.\n"
            "Name their column with --map input=COLUMN, or give a .txt file with one a line."
        )
    if len(usable) < len(rows):
        notes.append(f"Left out {len(rows) - len(usable):,} of its rows, which have no input.")
    extra_columns = list(
        dict.fromkeys(key for row in usable for key in row.extra if key not in _NEVER_PASSED_ON)
    )
    require_columns(keep, extra_columns, path)
    # Credentials go on to the function, which may need one, and are dropped from what is saved.
    plain = {key for row in usable for key in without_credentials(row.extra)[0]} if has_results else set()
    old = [
        key
        for key in extra_columns
        if key in plain and key not in (*named, *keep) and not _is_about_the_input(key)
    ]
    if old:
        notes.append(
            f"Not copied to the new rows, since they may be about the old outputs: {some(old, 12)}. "
            "For a column that is about the input, add --keep COLUMN."
        )
    distinct: dict[str, Row] = {}
    for row in usable:
        extra = {key: value for key, value in row.extra.items() if key not in _NEVER_PASSED_ON}
        extra |= {OLD_FIELDS: old} if old else {}
        bare = Row("", "", row.input, row.reference, row.context, tags=row.tags, extra=extra)
        distinct.setdefault(input_key(bare, named, keep), bare)
    return list(distinct.values()), notes


def require_columns(keep: Collection[str], columns: Iterable[str], path: Path) -> None:
    """``keep`` may also name a part of a column, as "meta.token" does."""
    names = list(dict.fromkeys(columns))
    known = {*names, "input", TOOL_CALLS}
    for name in keep:
        if not any(name == column or name.startswith(f"{column}.") for column in known):
            raise InputError(
                f'{path} has no own column "{name}" to keep.{nearest(name, names)}\n'
                f"Its own columns are: {some(names, 25) or 'none'}."
            )


def input_key(row: Row, named: Collection[str], keep: Collection[str] = ()) -> str:
    """What makes two calls the same: the texts, the earlier turns and the fields that the function names."""
    asked = replace(row, output="", extra={HISTORY: row.extra.get(HISTORY)}).content_key()
    given = without_credentials({name: row.extra[name] for name in named if name in row.extra}, keep)[0]
    return checksum(json.dumps([asked, given], sort_keys=True, default=str))


def _has_results(reader: "Reader", rows: list[Row]) -> bool:
    """Whether the file is a record of outputs. A lone "answer" column holds references."""
    fields = reader.layout.fields
    is_an_output = fields.get("output") != fields.get("reference")
    return reader.source.is_log or any(
        (row.output and is_an_output) or row.scores or any(map(_is_a_result, row.extra)) for row in rows
    )


def _is_a_result(key: str) -> bool:
    return key in (TOOL_CALLS, "collected_by") or aliases.field_of(key) == "output"


def _is_about_the_input(key: str) -> bool:
    return key.casefold() in (HISTORY, "retrieved_ids", "critical") or aliases.plain(key).startswith(
        "expected_"
    )
