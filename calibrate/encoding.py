"""Which encoding turns a file's bytes into text."""

import codecs
import math
import re
from io import BytesIO
from typing import BinaryIO

from calibrate.errors import InputError

_CHUNK = 1 << 20
_HEAD = 200
_SAMPLE = 1 << 16
_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}
_WIDE = ["utf_16_le", "utf_16_be", "utf_32_le", "utf_32_be"]
# What Excel saves with on Windows, on a Mac, for MS-DOS, and in central Europe.
_LATIN = ["cp1252", "mac_roman", "cp850", "cp1250"]
_OTHER_SCRIPTS = ["cp1251", "koi8_r", "cp1253", "cp1255", "cp1256", "cp932", "gb18030", "big5", "cp949"]


def encoding_of(file: BinaryIO, named: str | None = None) -> str:
    """The codec for the whole of ``file``, which is read in pieces, unless the user has ``named`` one."""
    if named:
        try:
            return "utf-8-sig" if "é".encode(named, "replace") == "é".encode() else named
        except (LookupError, ValueError):
            raise InputError(f'there is no encoding "{named}".\nName one such as utf-8 or cp1251.') from None
    head = file.read(_HEAD)
    file.seek(0)
    for mark, encoding in _MARKS.items():
        if head.startswith(mark):
            return encoding
    if head.count(0) > 2:
        sample, candidates = head, _WIDE
    elif sample := _lines_that_are_not_utf8(file):
        candidates = _OTHER_SCRIPTS if _is_in_words(sample) else []
    else:
        return "utf-8-sig"
    from charset_normalizer import from_bytes

    if candidates and (best := from_bytes(sample, cp_isolation=candidates).best()):
        return codecs.lookup(best.encoding).name
    if candidates is _WIDE:
        raise InputError("this is not a text file.\nCheck the path, or save it as UTF-8 text.")
    return max(_LATIN, key=lambda encoding: _plausibility(sample, encoding))


def unicode_text(data: bytes, name: object) -> str:
    """Settings as text. A guess will not do for them: a misread word would switch its check off unseen."""
    try:
        encoding = encoding_of(BytesIO(data))
        if encoding.startswith("utf"):
            return data.decode(encoding)
    except UnicodeError:
        encoding = "damaged UTF-16"
    except InputError as error:
        raise error.at(name) from None
    raise InputError(f"this is not Unicode text; it looks like {encoding}.\nSave it as UTF-8.", file=name)


def _lines_that_are_not_utf8(file: BinaryIO) -> bytes:
    """Some of them, or none if the file is UTF-8. A file that is partly UTF-8 has no right encoding."""
    decoder = codecs.getincrementaldecoder("utf-8")()
    line, has_utf8 = 1, False
    try:
        while chunk := file.read(_CHUNK):
            has_utf8 |= not decoder.decode(chunk).isascii()
            line += chunk.count(b"\n")
        decoder.decode(b"", final=True)
    except UnicodeDecodeError as error:
        sample = b"\n".join(part for part in error.object.splitlines() if not part.isascii())
        as_utf8 = sample.decode(errors="replace")
        if has_utf8 or sum(not c.isascii() for c in as_utf8) >= 2 * as_utf8.count("\ufffd"):
            line += error.object.count(b"\n", 0, error.start)
            raise InputError(
                "the file is UTF-8, but this line is in another encoding.\n"
                "Retype the line's accented letters, and save the file as UTF-8.",
                place=f"line {line}",
            ) from None
        return sample
    return b""


# charset-normalizer tells scripts apart, but not the Latin code pages: it reads Windows-1252's "mañana" as
# "mańana", and "£5" as "Ł5". Among those, the one that puts characters where real text has them wins.
_LETTERS = "àáâãäåæçèéêëìíîïñòóôõöøùúûüýßœąćčďęěłńňőřśšťůűźżž"
_PLAUSIBLE = (
    rf"(?<=[A-Za-z{_LETTERS}])[{_LETTERS}]|[{_LETTERS}](?=[a-z])|(?<= )[àé](?= )"
    rf"|(?<![a-z])[{_LETTERS.replace('ß', '').upper()}](?=[a-z]{{2}})|(?<=[A-Z])[ÄÖÜÉÑ]"
    r"|(?<=\w)’|(?<!\w)[‘“„«¿¡€£§]|[”“»…€°®™©²³](?![a-z])|(?<=[\d ])[–—•×±°\xa0]|—"
)
_IMPLAUSIBLE = "[ìòù](?=[a-z])|ø[áíé]"
_HEAD_START_OF_WINDOWS_1252 = 1.2
_LONGEST_MEAN_RUN_OF_ACCENTS = 1.8


def _is_in_words(sample: bytes) -> bool:
    """Whether the bytes beyond ASCII come in runs, as another script's do, and not singly, as accents."""
    runs = re.findall(rb"[\x80-\xff]+", sample)
    return sum(map(len, runs)) > _LONGEST_MEAN_RUN_OF_ACCENTS * len(runs)


def _plausibility(sample: bytes, encoding: str) -> float:
    try:
        text = sample[:_SAMPLE].decode(encoding)
    except UnicodeDecodeError:
        return -math.inf
    score = len(re.findall(_PLAUSIBLE, text)) - len(re.findall(_IMPLAUSIBLE, text))
    return score * (_HEAD_START_OF_WINDOWS_1252 if encoding == "cp1252" else 1)
