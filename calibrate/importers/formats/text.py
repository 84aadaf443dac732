"""A text file in any encoding, read whole or as lines of bounded length."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

from calibrate.display import excerpt
from calibrate.encoding import Guess, encoding_of
from calibrate.errors import InputError
from calibrate.goldens.limits import MAX_LINE_CHARACTERS, TOO_LONG

_HEAD = 1 << 16
_SHOWN = 70
#: No leak check has run yet, so numbers, addresses and keys are left out of a line that is shown.
_MAY_BE_PRIVATE = re.compile(r"(?<![\w@.+/-])(?=[\w@.+/-]*[0-9@]|[\w@.+/-]{20})[\w@.+/-]+", re.ASCII)


class TextFile:
    def __init__(self, path: Path, name: str, encoding: str | None = None) -> None:
        self.path = path
        self.name = name
        try:
            with path.open("rb") as file:
                self.encoding = encoding_of(file, encoding)
        except InputError as error:
            raise error.at(name) from None
        self.notes = [self._guess_note()] if isinstance(self.encoding, Guess) else []

    def _guess_note(self) -> str:
        """Names the encoding with some words of a decoded line, by which the user can tell if it is right."""
        number, line = next(pair for pair in enumerate(self.lines(), 1) if not pair[1].isascii())
        words = _MAY_BE_PRIVATE.sub("*", line)
        first = next((place for place, letter in enumerate(words) if not letter.isascii()), 0)
        start = max(first - _SHOWN // 3, 0)
        shown = "…" * bool(start) + excerpt(words[start:], _SHOWN)
        return (
            f'Read as {self.encoding} text, in which line {number} has "{shown}". '
            "If letters look wrong, name another encoding with --encoding."
        )

    def head(self) -> str:
        with self._open(errors="replace") as file:
            return file.read(_HEAD)

    def read(self) -> str:
        with self._open() as file:
            return file.read()

    def lines(self) -> Iterator[str]:
        """The lines, each ending in a plain newline."""
        with self._open() as file:
            for number, line in enumerate(iter(lambda: file.readline(MAX_LINE_CHARACTERS + 1), ""), 1):
                if len(line) > MAX_LINE_CHARACTERS:
                    raise InputError(TOO_LONG, file=self.name, place=f"line {number}")
                yield line

    @contextmanager
    def _open(self, errors: str = "strict") -> Iterator[TextIO]:
        try:
            with self.path.open(encoding=self.encoding, errors=errors) as file:
                yield file
        except UnicodeError:
            raise InputError(
                f"this is not valid {self.encoding} text throughout.\n"
                "Save it again as UTF-8, or name its encoding with --encoding.",
                file=self.name,
            ) from None
