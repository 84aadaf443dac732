"""Which encoding turns a file's bytes into text. What is not UTF-8 is left to chardet."""

import codecs
import re
from io import BytesIO
from typing import BinaryIO

from calibrate.errors import InputError

_CHUNK = 1 << 20
_HEAD = 1024
_SAMPLE = 1 << 16
_UTF_8 = "utf-8-sig"
_WIDE = ["utf-16", "utf-16-le", "utf-16-be", "utf-32", "utf-32-le", "utf-32-be"]
# What Excel saves with on Windows in each part of the world, on a Mac and for MS-DOS.
_LATIN = ["cp1252", "cp1250", "cp1254", "mac-roman", "cp850"]
_OTHER_SCRIPTS = ["cp1251", "cp1253", "cp1255", "cp1256", "koi8-r", "cp932", "gb18030", "big5", "cp949"]
# Three letters in a row beyond ASCII, of one byte or two. chardet may take a lone à for Cyrillic.
_WORD_IN_ANOTHER_SCRIPT = re.compile(rb"[\x80-\xff]{3}|(?:[\x80-\xff][\x40-\xff]){3}")


class Guess(str):
    """A code page that was detected, not named. Given again, it holds unless the file is now Unicode."""


def encoding_of(file: BinaryIO, named: str | None = None) -> str:
    """The codec for the whole of ``file``, unless the user has ``named`` one. Decode strictly with it."""
    if named:
        try:
            is_utf8 = "é".encode(named, "replace") == "é".encode()
        except (LookupError, ValueError):
            raise InputError(f'there is no encoding "{named}".\nName one such as utf-8 or cp1251.') from None
        if not isinstance(named, Guess):
            return _UTF_8 if is_utf8 else named
    head = file.read(_HEAD)
    file.seek(0)
    if head.count(0) > 2 or head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return _detect(head, _WIDE)
    if sample := _lines_that_are_not_utf8(file):
        code_pages = _LATIN + _OTHER_SCRIPTS if _WORD_IN_ANOTHER_SCRIPT.search(sample) else _LATIN
        return named or Guess(_detect(sample, code_pages))
    return _UTF_8


def unicode_text(data: bytes, name: object) -> str:
    """Settings as text. A guess will not do for them: a misread word would switch its check off unseen."""
    try:
        encoding = encoding_of(BytesIO(data))
        if not isinstance(encoding, Guess):
            return data.decode(encoding)
    except UnicodeError:
        encoding = "damaged UTF-16"
    except InputError as error:
        raise error.at(name) from None
    raise InputError(f"this is not Unicode text; it looks like {encoding}.\nSave it as UTF-8.", file=name)


def _detect(sample: bytes, encodings: list[str]) -> str:
    import chardet

    found = chardet.detect(
        sample, include_encodings=encodings, max_bytes=len(sample), compat_names=False, no_match_encoding=None
    )["encoding"]
    if found is None:
        raise InputError("this is not a text file.\nCheck the path, or save it as UTF-8 text.")
    return codecs.lookup(found).name


def _lines_that_are_not_utf8(file: BinaryIO) -> bytes:
    """A sample of them, or none if the file is UTF-8. A file that is partly UTF-8 has no right encoding."""
    decoder = codecs.getincrementaldecoder("utf-8")()
    line, has_utf8 = 1, False
    try:
        while chunk := file.read(_CHUNK):
            has_utf8 |= not decoder.decode(chunk).isascii()
            line += chunk.count(b"\n")
        decoder.decode(b"", final=True)
    except UnicodeDecodeError as error:
        # Plain lines are left out, since chardet would take their language for the file's.
        beyond_ascii = [each for each in error.object.splitlines() if not each.isascii()]
        sample = b"\n".join(beyond_ascii)
        as_utf8 = sample.decode(errors="replace")
        # Some pairs of bytes in any code page are valid UTF-8 by chance.
        is_mostly_utf8 = sum(not c.isascii() for c in as_utf8) >= 3 * as_utf8.count("\ufffd")
        whole_lines = sum("\ufffd" not in each.decode(errors="replace") for each in beyond_ascii)
        if has_utf8 or is_mostly_utf8 or 2 * whole_lines >= len(beyond_ascii):
            line += error.object.count(b"\n", 0, error.start)
            raise InputError(
                "the file is UTF-8, but this line is in another encoding.\n"
                "Retype the line's accented letters, and save the file as UTF-8.",
                place=f"line {line}",
            ) from None
        return sample[: sample.find(b"\n", _SAMPLE) + 1 or None]
    return b""
