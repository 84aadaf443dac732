"""File formats, recognised by content. A library is imported only for a file that needs it."""

import gzip
import math
import re
import weakref
import zlib
from collections.abc import Collection
from contextlib import ExitStack
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import Any

from calibrate.encoding import Guess
from calibrate.errors import InputError
from calibrate.files import missing
from calibrate.goldens import limits
from calibrate.importers.formats import json_
from calibrate.importers.formats.delimited import read_delimited
from calibrate.importers.formats.document import from_document
from calibrate.importers.formats.source import RecordSource
from calibrate.importers.formats.text import TextFile
from calibrate.importers.tools.detect import adapt, adapt_document

_GZIP = b"\x1f\x8b"
_CHUNK = 1 << 20
#: Logs shrink tenfold or so. A small file that would fill the disk is refused early.
_MOST_TIMES_PACKED = 200
_YAML_START = re.compile(r"(?:\s*#.*\n)*\s*(?:---\s|%YAML|- +[\w\"' ]+:\s|\w+: *\n\s*- )")


def open_source(path: Path, wanted: Collection[str] = (), encoding: str | None = None) -> RecordSource:
    """The records of a file. ``wanted`` are column names that the user expects, which help find a header."""
    name = str(path)
    try:
        if path.is_dir():
            raise InputError(f"{name} is a folder.\nGive the path of a file in it.")
        if path.is_char_device():
            raise InputError(
                f"{name} is a device, not a file.\nGive the path of a file, or pipe the rows in."
            )
        with ExitStack() as copies:
            # A source is read more than once, so what comes through a pipe, or is packed, is copied.
            if not path.is_file():
                with path.open("rb") as pipe:
                    path = _copy(pipe, path.suffix, copies)
            if _magic(path).startswith(_GZIP):
                path = _unpacked(path, name, copies)
            source = _recognise(path, name, wanted, encoding)
            weakref.finalize(source.records, copies.pop_all().close)
    except FileNotFoundError:
        raise missing(Path(name)) from None
    except OSError as error:
        raise InputError(
            f"{name} could not be read: {error.strerror or error}.\nCheck the path and its permissions."
        ) from None
    return source


def _magic(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(4)


def _copy(stream: Any, suffix: str, copies: ExitStack, most: float = math.inf) -> Path:
    with NamedTemporaryFile(prefix="calibrate-", suffix=suffix, delete=False) as copy:
        copies.callback(Path(copy.name).unlink)
        while chunk := stream.read(_CHUNK):
            if copy.tell() > most:
                raise InputError(
                    f"it unpacks to over {_MOST_TIMES_PACKED} times its size, which is the limit.\n"
                    "Check that it is the right file, and unpack it yourself."
                )
            copy.write(chunk)
    return Path(copy.name)


def _unpacked(path: Path, name: str, copies: ExitStack) -> Path:
    most = max(limits.MAX_DOCUMENT_BYTES, _MOST_TIMES_PACKED * path.stat().st_size)
    try:
        with gzip.open(path) as packed:
            return _copy(packed, Path(name.lower().removesuffix(".gz")).suffix, copies, most)
    except InputError as error:
        raise error.at(name) from None
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise InputError(f"{name} is a damaged gzip file ({error}).\nSave or copy it again.") from None


def _recognise(path: Path, name: str, wanted: Collection[str], encoding: str | None) -> RecordSource:
    magic = _magic(path)
    if magic == b"PAR1":
        from calibrate.importers.formats.parquet import read_parquet

        return adapt(read_parquet(path, name))
    if magic == b"\xd0\xcf\x11\xe0":
        raise InputError(f"{name} is an old or password-protected Excel file.\nSave it as plain xlsx or CSV.")
    if magic == b"PK\x03\x04":
        from calibrate.importers.formats.archive import read_archive

        return adapt(read_archive(path, name, wanted))
    if magic.startswith((b"%PDF", b"\x89PNG", _GZIP, b"\x28\xb5\x2f\xfd", b"\xfd7zX")):
        raise InputError(
            f"{name} is not a text file or an xlsx workbook.\n"
            "Save the rows as CSV, xlsx, JSON, JSON Lines, YAML or Parquet."
        )
    file = TextFile(path, name, encoding)
    source = _recognise_text(file, wanted)
    for form in filter(None, (source, source.raw)):
        form.encoding = str(file.encoding) if isinstance(file.encoding, Guess) else None
    return source


def _recognise_text(file: TextFile, wanted: Collection[str]) -> RecordSource:
    name, suffix, head = file.name, file.path.suffix.lower(), file.head()
    if head.lstrip().startswith("```"):
        raise InputError(
            f"{name} is wrapped in a Markdown code fence.\nRemove the first and last lines of ```."
        )
    is_table = suffix in (".csv", ".tsv", ".tab")
    if suffix in (".yaml", ".yml") or (not is_table and _YAML_START.match(head[:2000])):
        from calibrate.importers.formats import yaml_

        return adapt(yaml_.read_yaml(file))
    if suffix in (".json", ".jsonl", ".ndjson") or re.match(r'\s*(\[\s*)?\{\s*"', head):
        if json_.is_lines(file, suffix):
            return adapt(json_.read_lines(file))
        document = json_.load(file)
        return adapt_document(name, document) or adapt(from_document(name, document, file.notes))
    return adapt(read_delimited(file, wanted))
