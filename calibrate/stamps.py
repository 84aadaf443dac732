"""Checksums, and the stamp that shows whether someone has edited a generated file."""

import hashlib
from pathlib import Path

_STAMP = "# calibrate checksum: "


def checksum(text: str) -> str:
    """A short hash that ignores the line endings git may have changed."""
    return hashlib.sha256(text.replace("\r\n", "\n").encode(errors="surrogatepass")).hexdigest()[:12]


def file_checksum(path: Path) -> str:
    return checksum(path.read_text("utf-8", errors="replace"))


def stamped(text: str) -> str:
    """``text`` with a last ``#`` comment that lets ``is_edited`` recognise it."""
    return f"{text}{_STAMP}{checksum(text)}\n"


def is_stamped(text: str) -> bool:
    return _STAMP in text


def is_edited(text: str) -> bool:
    """Whether ``text`` is anything but an untouched result of ``stamped``."""
    body, _, stamp = text.rpartition(_STAMP)
    return stamp.strip() != checksum(body)
